"""The figures of docs/speed.md.

usage: python -m tests.benchmarks.speed ASHARE US [--only PART ...] [--release CLONE]

All of it takes about an hour on two cores. --release names a clone of an earlier release, which
must be able to run in this environment.
"""

import argparse
import logging
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

import forewarn
from forewarn.models.lineup import SYSTEMS
from forewarn.sources.simulation import DemoConfig, write_demo_market
from tests.benchmarks import rivals
from tests.benchmarks.tasks import Task
from tests.running import PROJECT

GROWTH = (1000, 10_000)


def watched(label, words, project=PROJECT):
    """Prints a command's seconds, and the most memory that it and its workers hold together."""
    paths = os.pathsep.join([str(project / "src"), os.environ.get("PYTHONPATH", "")])
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        options = {"cwd": project, "env": os.environ | {"PYTHONPATH": paths}}
        process = psutil.Popen(words, stdout=log, stderr=subprocess.STDOUT, **options)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
        log.seek(0)
        assert process.returncode == 0, log.read()
    print(f"{label:44} {time.perf_counter() - started:6.1f} s {peak / 1e9:5.2f} GB", flush=True)


def run(label, pipeline, settings, out=None, project=PROJECT):
    """In an empty output folder unless one is given, so that no fit is reused."""
    with tempfile.TemporaryDirectory() as empty:
        given = ",".join(f"{k}={v}" for k, v in (settings | {"output_dir": out or empty}).items())
        words = ["-m", "kedro", "run", f"--pipeline={pipeline}", f"--params={given}"]
        watched(f"{label} {pipeline}", [sys.executable, *words], project)


def of(task):
    years = {"backtest.first_year": task.first_year, "backtest.last_year": task.last_year}
    return {"input_dir": task.folder, "horizons": task.horizon} | years


def megabytes(folder):
    """Hard links count once."""
    files = [path.stat() for path in Path(folder).rglob("*") if path.is_file()]
    return sum({file.st_ino: file.st_size for file in files}.values()) / 1e6


def whole_runs(given):
    projects = {"today": PROJECT} | ({"release": given.release} if given.release else {})
    for name, project in projects.items():
        with tempfile.TemporaryDirectory() as out:
            for label, pipeline in ("first", "cascade"), ("again", "cascade"), ("then", "score"):
                run(f"{name}, {label}", pipeline, {"input_dir": given.ashare.folder}, out, project)
                print(f"{megabytes(out):.0f} MB on disk")
        run(f"{name}, demo", "cascade", {}, project=project)


def pipelines(given):
    for pipeline in (*SYSTEMS, "baselines", "__default__"):
        run("ashare", pipeline, of(given.ashare))
    run("us", "cascade", of(given.us))
    for pipeline in ("ablation", "regression"):
        run("us", pipeline, {"input_dir": given.us.folder, f"{pipeline}.variables": "valuation"})
    run("ashare", "replicate", of(given.ashare))
    watched("ashare check", [Path(sys.executable).with_name("forewarn"), "check", given.ashare[0]])


@contextmanager
def timed(label):
    started = time.perf_counter()
    yield
    print(f"{label:44} {time.perf_counter() - started:6.1f} s", flush=True)


def library(given):
    logging.disable(logging.WARNING)
    for name, folder in {"demo": None, "ashare": given.ashare.folder}.items():
        with timed(f"{name} load"):
            study = forewarn.load(folder)
        with timed(f"{name} backtest"):
            study.backtest("cascade", 2, *given.ashare[2:4])
        with timed(f"{name} fit"):
            model = study.fit("cascade")
        with timed(f"{name} watchlist"):
            firm = model.watchlist(study)["firm_id"].iloc[-1]
        with timed(f"{name} what_if"):
            model.what_if(study, firm, {"revenue": "-30%"})
        with timed(f"{name} ablation"):
            study.ablation("other_receivables_share", first_year=2018)


def growth(given):
    for firms in GROWTH:
        with tempfile.TemporaryDirectory() as folder:
            write_demo_market(Path(folder), DemoConfig(firms=firms))
            for system in SYSTEMS:
                run(f"{firms} firms", system, of(Task(folder, 2, 2017, 2020)))


def recipe(given):
    rivals.against_recipe(given.ashare)


def automl(given):
    for task in given.ashare._replace(first_year=2020, last_year=2021), given.ashare, given.us:
        rivals.against_automl(task, given.autogluon)


def main():
    every = (whole_runs, pipelines, library, growth, recipe, automl)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ashare", type=lambda path: Task(Path(path).resolve(), 2, 2012, 2019))
    parser.add_argument("us", type=lambda path: Task(Path(path).resolve(), 1, 2015, 2018))
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--release", type=lambda path: Path(path).resolve())
    parser.add_argument("--autogluon", default=sys.executable, help="a Python that has AutoGluon")
    given = parser.parse_args()
    for name in given.only:
        parts[name](given)


if __name__ == "__main__":
    main()
