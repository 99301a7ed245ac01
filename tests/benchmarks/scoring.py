"""Time to score and explain a market with a saved model, by step.

usage: python -m tests.benchmarks.scoring [PIPELINE] [FIRMS]

A model is trained once, for all five horizons, on a demo market of 1,000 firms. It then scores a
demo market with about FIRMS firms to rank, and one a fifth of that size.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

from forewarn.sources.simulation import DemoConfig, write_demo_market
from tests.running import kedro_run, latest_run, saved_path, saved_table

FIRST_YEAR = 2017
# Some of the simulated firms are financial, delisted or under ST.
RANKED_SHARE = 0.88


def child_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def score(folder, out, firms):
    write_demo_market(folder, DemoConfig(firms=firms, first_year=FIRST_YEAR, seed=1))
    start, cpu = time.perf_counter(), child_cpu_seconds()
    kedro_run("score", out, {"input_dir": folder})
    whole = time.perf_counter() - start
    steps = {name.split(".")[-1]: s for name, s in latest_run(out).node_seconds.items()}
    return {
        "firms ranked": len(saved_table(out, "watchlist")),
        **{f"{name}, s": seconds for name, seconds in steps.items() if seconds >= 0.05},
        "whole command, s": whole,
        "whole command, CPU s": child_cpu_seconds() - cpu,
        "report.html, MB": saved_path(out, "report").stat().st_size / 1e6,
    }


def main(pipeline="cascade", firms=5000):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_demo_market(folder / "training", DemoConfig())
        settings = {"input_dir": folder / "training", "horizons": "1-5", "n_jobs": -1}
        kedro_run(pipeline, folder / "out", settings | {"backtest.first_year": 2021})
        sizes = [round(int(firms) / RANKED_SHARE / part) for part in (5, 1)]
        small, large = (score(folder / str(size), folder / "out", size) for size in sizes)
    for step, value in large.items():
        print(f"{step:28}{small.get(step, 0):10,.1f}{value:10,.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
