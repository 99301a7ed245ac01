"""Fits a fresh copy of a model on each fold, and scores the rows that the fold holds out."""

import logging
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from forewarn.evaluation.tuning import tune
from forewarn.evaluation.workers import Job, Workers
from forewarn.models import BaseRateClassifier, one_thread, set_everywhere
from forewarn.tables import KEY

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_REPORTS = 10
SCORE_COLUMNS = [*KEY, "horizon", "label", "apart", "reported"]

T = TypeVar("T")


class Fit(NamedTuple):
    """One fold, as positions in X."""

    horizon: int
    train: np.ndarray
    labels: np.ndarray
    test: np.ndarray
    final: bool
    scarce: bool = False


def with_progress(results: Iterable[T], total: int, task: str) -> Iterator[T]:
    """Pass the results on, and log how far along they are now and then."""
    logger.info("%s: %d fits", task, total)
    last_report = time.monotonic()
    for done, result in enumerate(results, 1):
        if time.monotonic() - last_report > SECONDS_BETWEEN_REPORTS and done < total:
            logger.info("%s: %d of %d done", task, done, total)
            last_report = time.monotonic()
        yield result


def fit_and_score(
    model: Pipeline, X: pd.DataFrame, fit: Fit, trials: int, seed: int
) -> tuple[np.ndarray, Pipeline | None]:
    """The held-out rows' probabilities, and the fitted model if this is the final fit."""
    with one_thread():
        horizon, training = max(fit.horizon, 1), X.iloc[fit.train]
        model = set_everywhere(clone(model), random_state=seed, horizon=horizon)
        if fit.scarce:
            model = Pipeline([("classify", BaseRateClassifier())])
        elif trials:
            model = tune(model, training, fit.labels, horizon=horizon, trials=trials, seed=seed)
        model.fit(training, fit.labels)
        scores = model.predict_proba(X.iloc[fit.test])[:, 1] if len(fit.test) else np.empty(0)
    return scores.astype(float), model if fit.final else None


def plan_fits(index: pd.Index, folds: pd.DataFrame) -> list[tuple[Fit, np.ndarray]]:
    """Each fold, with the positions in ``folds`` of the rows it scores. Large ones come first."""
    position = index.get_indexer(pd.MultiIndex.from_frame(folds[KEY]))
    if (position < 0).any():
        raise ValueError("The folds name firm-years that X does not have.")
    training, labels = folds["training"].to_numpy(), folds["label"].to_numpy()
    final_fold, fits = folds["fold"].max(), []
    for (horizon, fold), rows in folds.groupby(["horizon", "fold"]).indices.items():
        train, test = rows[training[rows]], rows[~training[rows]]
        fit = Fit(
            int(horizon),
            position[train],
            labels[train].astype(int),
            position[test],
            fold == final_fold,
            "scarce" in folds and bool(folds["scarce"].iat[rows[0]]),
        )
        fits.append((fit, test))
    return sorted(fits, key=lambda pair: -len(pair[0].train))


def _alike_together(fits: list[tuple[Fit, np.ndarray]]) -> list[list[tuple[Fit, np.ndarray]]]:
    """Where no event comes before the scoring date, the rest of the year is horizon 1 again."""
    groups: dict[tuple[object, ...], list[tuple[Fit, np.ndarray]]] = {}
    for fit, scored in fits:
        rows = (part.tobytes() for part in (fit.train, fit.labels, fit.test))
        key = (max(fit.horizon, 1), fit.final, fit.scarce, *rows)
        groups.setdefault(key, []).append((fit, scored))
    return list(groups.values())


def measured_folds(folds: pd.DataFrame) -> pd.DataFrame:
    """The folds that count in the backtest's figures: those that score a row with a label."""
    measured = folds["reported"] & ~folds["training"] & folds["label"].notna()
    return folds[measured.groupby([folds["horizon"], folds["fold"]]).transform("any")]


def run_folds(
    name: str,
    model: Pipeline,
    X: pd.DataFrame,
    folds: pd.DataFrame,
    *,
    seed: int = 0,
    n_jobs: int = 1,
    cluster: str | None = None,
    trials: int = 0,
) -> tuple[pd.DataFrame, dict[int, Pipeline]]:
    """The scores of every held-out row, and the final fit of each horizon."""
    fits = _alike_together(plan_fits(X.index, folds))
    work = partial(fit_and_score, model, trials=trials, seed=seed)
    jobs = (Job(partial(work, fit=alike[0][0]), "X") for alike in fits)
    results = Workers(n_jobs, cluster).run(jobs, {"X": X})
    probability, final = np.full(len(folds), np.nan), {}
    for number, (scores, fitted) in with_progress(results, len(fits), name):
        for fit, scored in fits[number]:
            probability[scored] = scores
            if fitted is not None:
                final[fit.horizon] = fitted
    table = folds[SCORE_COLUMNS].assign(probability=probability)[~folds["training"]]
    table = table.astype({"firm_id": "str", "fiscal_year": "int64", "horizon": "int64"})
    table.insert(0, "model", name)
    return table.sort_values(["horizon", *KEY], ignore_index=True), dict(sorted(final.items()))
