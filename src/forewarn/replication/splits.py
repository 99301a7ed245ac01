"""The training and test rows of a task, under a paper's protocol and walking forward."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from forewarn.evaluation.backtest import Fit, plan_fits
from forewarn.evaluation.store import digest
from forewarn.models._sampling import thinned
from forewarn.replication.config import Budget
from forewarn.replication.experiments import Protocol, Task
from forewarn.tables import KEY


class Split(NamedTuple):
    """``offset`` and ``base_rate`` undo, and come from before, the thinning of healthy rows."""

    fit: Fit
    truth: np.ndarray
    offset: float
    base_rate: float
    digest: str


def _split(fit: Fit, truth: np.ndarray, max_rows: int | None, seed: int) -> Split:
    drawn, offset = thinned(fit.labels, max_rows, np.random.RandomState(seed))
    # The full preset holds thousands of these.
    small = Fit(
        fit.horizon,
        fit.train[drawn].astype(np.int32),
        fit.labels[drawn].astype(np.int8),
        fit.test.astype(np.int32),
        final=False,
    )
    return Split(small, truth.astype(np.int8), offset, fit.labels.mean(), digest(small, seed))


def random_splits(
    index: pd.Index, task: Task, protocol: Protocol, budget: Budget, seed: int
) -> list[Split]:
    """Stratified draws of firm-years, which put one firm, and one year, on both sides."""
    position = index.get_indexer(pd.MultiIndex.from_frame(task.rows[KEY]))
    y = task.rows["label"].to_numpy(int)
    draws = islice(protocol.splitter(seed).split(y, y), budget.splits)
    return [
        _split(
            Fit(task.horizon, position[train], y[train], position[test], final=False),
            y[test],
            budget.max_rows,
            seed,
        )
        for train, test in draws
    ]


def walked_years(task: Task, budget: Budget) -> list[int]:
    """The backtest's latest labelled years."""
    years = [] if task.folds is None else task.folds["fold"].unique()
    return sorted(years, reverse=True)[: budget.years]


def walk_splits(
    index: pd.Index, task: Task, share: float, budget: Budget, seed: int
) -> list[Split]:
    """Each of ``walked_years``, trained on ``share`` of the rows known by then."""
    if task.folds is None:
        return []
    folds, splits = task.folds[task.folds["fold"].isin(walked_years(task, budget))], []
    for fit, scored in plan_fits(index, folds):
        if share < 1:
            train, _, labels, _ = train_test_split(
                fit.train, fit.labels, train_size=share, stratify=fit.labels, random_state=seed
            )
            fit = fit._replace(train=train, labels=labels)
        splits.append(_split(fit, folds["label"].to_numpy()[scored], budget.max_rows, seed))
    return splits
