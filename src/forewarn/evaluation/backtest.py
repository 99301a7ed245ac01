"""Fits a fresh copy of a model on each fold, and scores the rows that the fold holds out."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from forewarn.columns import is_text
from forewarn.evaluation.store import FitStore, digest, model_digest
from forewarn.evaluation.targets import FoldTargets
from forewarn.evaluation.tuning import tune
from forewarn.evaluation.workers import Job, Workers
from forewarn.models import BaseRateClassifier, RestatedClassifier, one_thread, set_everywhere
from forewarn.tables import KEY

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_REPORTS = 10
SCORE_COLUMNS = [*KEY, "horizon", "label", "apart", "reported"]

# The held-out rows' probabilities, and the fitted model of a final fit.
Result = tuple[np.ndarray, Pipeline | None]
Results = Iterator[tuple[int, Result]]


class Fit(NamedTuple):
    """One fold, as positions in X."""

    horizon: int
    train: np.ndarray
    labels: np.ndarray
    test: np.ndarray
    final: bool
    scarce: bool = False
    fold: int = 0
    # The further targets, indexed by position in X.
    further: pd.DataFrame | None = None


def with_progress[T](results: Iterable[T], total: int, task: str) -> Iterator[T]:
    """Pass the results on, and log how far along they are now and then."""
    logger.info("%s: %d fits", task, total)
    last_report = time.monotonic()
    for done, result in enumerate(results, 1):
        if time.monotonic() - last_report > SECONDS_BETWEEN_REPORTS and done < total:
            logger.info("%s: %d of %d done", task, done, total)
            last_report = time.monotonic()
        yield result


def fit_and_score(model: Pipeline, X: pd.DataFrame, fit: Fit, trials: int, seed: int) -> Result:
    """The held-out rows' probabilities, and the fitted model if this is the final fit."""
    with one_thread():
        horizon = max(fit.horizon, 1)
        model = set_everywhere(clone(model), random_state=seed, horizon=horizon)
        if fit.scarce:
            model = Pipeline([("classify", BaseRateClassifier())])
        elif trials:
            training = X.iloc[fit.train]
            model = tune(model, training, fit.labels, horizon=horizon, trials=trials, seed=seed)
        if fit.further is None:
            model.fit(X.iloc[fit.train], fit.labels)
        else:
            model = _fit_restated(model, X, fit, seed)
        scores = model.predict_proba(X.iloc[fit.test])[:, 1] if len(fit.test) else np.empty(0)
    return scores.astype(float), model if fit.final else None


def _fit_restated(model: Pipeline, X: pd.DataFrame, fit: Fit, seed: int) -> Pipeline:
    """The fitted model, with its classifier inside one that also learns the further targets."""
    assert fit.further is not None
    steps, training = model[:-1], X.iloc[fit.train]
    if len(steps):
        training = steps.fit_transform(training, fit.labels)
    # The further targets are learned without text, so its documents need not be read twice.
    no_text = dict.fromkeys(filter(is_text, X.select_dtypes(exclude="number")))

    def history(keys: pd.Index) -> pd.DataFrame:
        rows = X.loc[keys].assign(**no_text)
        return steps.transform(rows) if len(steps) else rows

    classifier = RestatedClassifier(model[-1], horizon=max(fit.horizon, 1), random_state=seed)
    classifier.fit(training, fit.labels, history, fit.further.set_axis(X.index[fit.further.index]))
    return Pipeline([*steps.steps, (model.steps[-1][0], classifier)])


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
            int(fold),
        )
        fits.append((fit, test))
    return sorted(fits, key=lambda pair: -len(pair[0].train))


def _alike_together(fits: list[tuple[Fit, np.ndarray]]) -> list[list[tuple[Fit, np.ndarray]]]:
    """Where no event comes before the scoring date, the rest of the year is horizon 1 again."""
    groups: dict[tuple[object, ...], list[tuple[Fit, np.ndarray]]] = {}
    for fit, scored in fits:
        rows = (part.tobytes() for part in (fit.train, fit.labels, fit.test))
        key = (max(fit.horizon, 1), fit.fold, fit.scarce, *rows)
        groups.setdefault(key, []).append((fit, scored))
    return list(groups.values())


def measured_folds(folds: pd.DataFrame) -> pd.DataFrame:
    """The folds that count in the backtest's figures: those that score a row with a label."""
    measured = folds["reported"] & ~folds["training"] & folds["label"].notna()
    return folds[measured.groupby([folds["horizon"], folds["fold"]]).transform("any")]


def _with_targets(fit: Fit, targets: FoldTargets | None) -> Fit:
    if targets is None or fit.scarce:
        return fit
    further = targets.of_fold(fit.fold, max(fit.horizon, 1), fit.train, fit.labels)
    return fit._replace(further=further)


def _content_keys(model: Pipeline, X: pd.DataFrame, fits: list[Fit], *settings: int) -> list[str]:
    """For each fit, a hash of all that its scores depend on. Other rows of X play no part."""
    rows = pd.util.hash_pandas_object(X, categorize=False).to_numpy()
    shared = digest(model_digest(model), list(X), list(map(str, X.dtypes)), settings)
    keys = []
    for fit in fits:
        parts = [max(fit.horizon, 1), fit.scarce, rows[fit.train], fit.labels, rows[fit.test]]
        if fit.further is not None:
            parts += [rows[fit.further.index], fit.further.to_numpy().tobytes()]
        keys.append(digest(shared, *parts))
    return keys


def _stored(store: FitStore, key: str, final: bool) -> Result | None:
    if (arrays := store.get(key)) is None:
        return None
    fitted = store.get_model(key) if final else None
    return None if final and fitted is None else (arrays["scores"], fitted)


def _reusing(
    store: FitStore, keys: list[str], fits: list[Fit], run: Callable[[list[Fit]], Results]
) -> Results:
    """Each fit's position and result: those in the store first, then the rest as ``run`` ends."""
    missing = []
    for number, (key, fit) in enumerate(zip(keys, fits, strict=True)):
        if result := _stored(store, key, fit.final):
            store.reused += 1
            yield number, result
        else:
            missing.append(number)
    if reused := len(fits) - len(missing):
        logger.info("%d of %d fits are reused", reused, len(fits))
    for at, (scores, fitted) in run([fits[number] for number in missing]) if missing else ():
        if fitted is not None:
            store.put_model(keys[missing[at]], fitted)
        store.put(keys[missing[at]], scores=scores)
        store.fitted += 1
        yield missing[at], (scores, fitted)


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
    targets: pd.DataFrame | None = None,
    store: FitStore | None = None,
    final_fits: bool = True,
) -> tuple[pd.DataFrame, dict[int, Pipeline]]:
    """Fit a copy of the model on each fold.

    Parameters
    ----------
    name
        Fills the ``model`` column of the scores.
    model
        Unfitted, from the columns of X to a probability.
    X
        Indexed by firm and fiscal year. With ``targets`` it should hold every firm-year at risk,
        since rows without a label have further targets too.
    folds
        From ``forewarn.evaluation.folds``.
    seed, n_jobs, cluster
        As the parameters of these names.
    trials
        The budget for tuning in each fold.
    targets
        From ``forewarn.panel.restated.further_targets``, for the scoring date of X. Each fold is
        then taken for the fiscal year that it scores, and learns those public by that date.
    store
        Fits of the same rows, labels, settings and code are taken from it, and new ones put in.
    final_fits
        False saves the time and space of handing them back.

    Returns
    -------
    scores : DataFrame
        The ``probability`` of every held-out row.
    final_fits : dict
        The last fold's fitted pipeline, by horizon.
    """
    alike = _alike_together(plan_fits(X.index, folds))
    known = None if targets is None else FoldTargets(targets, X.index)
    fits = [_with_targets(own[0][0], known) for own in alike]
    fits = [fit._replace(final=fit.final and final_fits) for fit in fits]

    def run(chosen: list[Fit]) -> Results:
        work = partial(fit_and_score, model, trials=trials, seed=seed)
        jobs = (Job(partial(work, fit=fit), "X") for fit in chosen)
        return with_progress(Workers(n_jobs, cluster).run(jobs, {"X": X}), len(chosen), name)

    keys = [] if store is None else _content_keys(model, X, fits, seed, trials)
    probability, final = np.full(len(folds), np.nan), {}
    for number, (scores, fitted) in _reusing(store, keys, fits, run) if store else run(fits):
        for fit, scored in alike[number]:
            probability[scored] = scores
            if fitted is not None:
                final[fit.horizon] = fitted
    table = folds[SCORE_COLUMNS].assign(probability=probability)[~folds["training"]]
    table = table.astype({"firm_id": "str", "fiscal_year": "int64", "horizon": "int64"})
    table.insert(0, "model", name)
    return table.sort_values(["horizon", *KEY], ignore_index=True), dict(sorted(final.items()))
