"""Wall time and peak memory of every pipeline and public estimator, and of the rivals.

usage: python -m tests.benchmarks.speed ASHARE US [--only PART ...] [--data NAME ...]

Everything on every data set takes hours on two cores, so --only and --data pick parts of it.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from forewarn.models.building import build_model
from forewarn.models.lineup import SYSTEMS
from forewarn.sources.simulation import DemoConfig, write_demo_market
from tests.benchmarks import rivals, subspace
from tests.benchmarks.tasks import Task, entry, prepared
from tests.running import PROJECT, latest_run

PIPELINES = (*SYSTEMS, "baselines", "__default__", "replicate")
PARTS = (*PIPELINES, "horizons", "cores", "python", "estimators", "recipes", "automl")
# With this many firms, the simulated market has about as many firm-years as the A-share data.
ASHARE_FIRMS = 3500
SESSION = """
import sys
from pathlib import Path
from kedro.framework.session import KedroSession
from kedro.framework.startup import bootstrap_project
from omegaconf import OmegaConf
bootstrap_project(Path.cwd())
given = OmegaConf.to_container(OmegaConf.from_dotlist(sys.argv[2].split(",")))
with KedroSession.create(runtime_params=given) as session:
    session.run(pipeline_names=[sys.argv[1]])
"""


def watched(words):
    """The seconds that a command takes, and the most memory that it and its workers hold, in GB."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(words, cwd=PROJECT, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
        log.seek(0)
        assert process.returncode == 0, log.read()
    return time.perf_counter() - started, peak / 1e9


def time_pipeline(name, pipeline, task, out, *, python=False, **changes):
    settings = {"output_dir": out, "input_dir": task.folder, "horizons": task.horizon}
    settings |= {"backtest.first_year": task.first_year, "backtest.last_year": task.last_year}
    params = ",".join(f"{k}={v}" for k, v in (settings | changes).items() if v is not None)
    shell = ["-m", "kedro", "run", f"--pipeline={pipeline}", f"--params={params}"]
    seconds, peak = watched(
        [sys.executable, *(["-c", SESSION, pipeline, params] if python else shell)]
    )
    nodes = latest_run(out).node_seconds
    fitting = sum(spent for node, spent in nodes.items() if node.endswith(".backtest"))
    own = nodes.get(f"{pipeline}.backtest", fitting)
    notes = " ".join([*["(Python)"] * python, *(f"{k}={v}" for k, v in changes.items())])
    print(
        f"{name:8} {pipeline:12} {notes:14} {seconds:6.1f} s  {peak:4.1f} GB  "
        f"backtests {fitting:6.1f} s, its own {own:6.1f} s",
        flush=True,
    )


def time_estimators(name, task):
    """One fit on the last year's training rows, with the preprocessing, and its scoring."""
    for system in SYSTEMS:
        *_, (X, y, X_new, _) = rivals.yearly_splits(task, entry(system))
        model = build_model(system, entry(system), prepared(task)["imputer"])
        started = time.perf_counter()
        model.fit(X, y)
        fitted = time.perf_counter()
        model.predict_proba(X_new)
        print(
            f"{name:8} {system:12} fit on {len(X):,} rows {fitted - started:5.2f} s, "
            f"score {len(X_new):,} {time.perf_counter() - fitted:5.2f} s",
            flush=True,
        )


def simulated(folder, firms):
    folder.mkdir()
    write_demo_market(folder, DemoConfig(firms=firms))
    return Task(folder, 2, 2013, 2020)


def measure(name, task, out, parts, autogluon):
    for pipeline in (part for part in PIPELINES if part in parts):
        time_pipeline(name, pipeline, task, out)
    if "horizons" in parts:
        time_pipeline(name, "cascade", task, out, horizons="1-5")
        time_pipeline(name, "score", task, out)
    if "cores" in parts:
        time_pipeline(name, "cascade", task, out, n_jobs=1)
    if "python" in parts:
        time_pipeline(name, "cascade", task, out, python=True)
    if "estimators" in parts:
        time_estimators(name, task)
    if "recipes" in parts:
        rivals.against_recipe(task)
        rivals.against_paper_settings(task)
    if "recipes" in parts and name == "ashare":
        subspace.speed(task.folder)
    if "automl" in parts:
        rivals.against_automl(task, autogluon)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("ashare", "us"):
        parser.add_argument(folder, type=lambda given: Path(given).resolve())
    data = ("demo", "ashare", "us", "x1", "x10")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--data", nargs="+", choices=data, default=data)
    parser.add_argument("--autogluon", help="a Python that has AutoGluon")
    given = parser.parse_args()
    real = {"ashare": Task(given.ashare, 2, 2012, 2019), "us": Task(given.us, 1, 2015, 2018)}
    firms = {"demo": DemoConfig().firms, "x1": ASHARE_FIRMS, "x10": 10 * ASHARE_FIRMS}
    for name in given.data:
        with tempfile.TemporaryDirectory() as scratch:
            task = real.get(name) or simulated(Path(scratch, "raw"), firms[name])
            measure(name, task, Path(scratch, "out"), given.only, given.autogluon)


if __name__ == "__main__":
    main()
