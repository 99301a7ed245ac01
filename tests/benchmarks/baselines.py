"""The figures of docs/baselines.md.

usage: python -m tests.benchmarks.baselines ASHARE US
"""

import sys
import time
from pathlib import Path

import pandas as pd

from forewarn.models.lineup import BASELINES, COMPARED_ONLY
from forewarn.watchlist.ranking import as_shown
from tests.benchmarks.accuracy import figures
from tests.benchmarks.tasks import Task, backtest, entry, inputs


def row(name, scores, *others):
    ratio = scores["probability"].sum() / scores["label"].sum()
    print("", name, figures(scores), f"{ratio:.2f}", *others, "", sep=" | ", flush=True)


def compare(task):
    print(task, "| AUC / AP | predicted over observed | CPU seconds")
    scores = {}
    for name in BASELINES:
        if inputs(task, entry(name)).isna().all(axis=None):
            print("", name, "skipped", "", sep=" | ")
            continue
        started = time.process_time()
        scores[name], _ = backtest(task, name, entry(name), n_jobs=1)
        row(name, scores[name], f"{time.process_time() - started:.0f}")
    candidates = [name for name in scores if name not in COMPARED_ONLY]
    row("chosen year by year", as_shown(pd.concat(scores.values()), candidates))


if __name__ == "__main__":
    ashare, us = map(Path, sys.argv[1:])
    compare(Task(ashare, 2, 2012, 2019))
    compare(Task(us, 1, 2015, 2018))
