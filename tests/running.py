"""Runs Kedro on a small demo market, as a user would."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

from forewarn.runs.manifest import finished_runs

PROJECT = Path(__file__).parents[1]
SMALL = {
    "demo.firms": 250,
    "demo.first_year": 2011,
    "horizons": 2,
    "backtest.first_year": 2020,
    "backtest.any_day": "false",
    "n_jobs": 1,
}


def command(pipeline, output_dir, settings=None):
    given = SMALL | {"output_dir": output_dir} | (settings or {})
    params = ",".join(f"{key}={value}" for key, value in given.items() if value is not None)
    return [sys.executable, "-m", "kedro", "run", f"--pipeline={pipeline}", f"--params={params}"]


def kedro_run(pipeline, output_dir, settings=None, *, project=PROJECT, succeeds=True):
    """What the run printed. ``settings`` adds to ``SMALL``, and None takes a key out of it."""
    done = subprocess.run(
        command(pipeline, output_dir, settings),
        cwd=project,
        env=os.environ | {"DO_NOT_TRACK": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def latest_run(output_dir):
    return next(finished_runs(output_dir))


def saved_path(output_dir, name, run=None):
    return output_dir / (run or latest_run(output_dir)).datasets[name].path


def saved_table(output_dir, name, run=None):
    return pd.read_parquet(saved_path(output_dir, name, run))
