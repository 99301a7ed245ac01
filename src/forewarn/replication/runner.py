"""The one runner: turns experiments into independent fits, and runs those not yet stored."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from forewarn.evaluation.backtest import Fit, fit_and_score, with_progress
from forewarn.evaluation.store import FitStore, digest, model_digest
from forewarn.evaluation.workers import Job, Workers
from forewarn.features.inputs import build_features
from forewarn.models import one_thread
from forewarn.models.building import ModelConfig, build_model
from forewarn.replication.experiments import Experiment, Setup, Variant
from forewarn.replication.measures import SAME_YEARS, SAME_YEARS_EVENTS, auc, measure, roc
from forewarn.replication.splits import Split, random_splits, walk_splits, walked_years
from forewarn.tables import KEY
from forewarn.watchlist.forecaster import log_odds

logger = logging.getLogger(__name__)

RANDOM, WALK = "Paper's protocol", "Walk-forward"
# Ten folds need an event each.
MIN_EVENTS = 10


class Fitted(NamedTuple):
    """The held-out rows' probabilities, and what the fit took. A model may not count parameters."""

    scores: np.ndarray
    fit_seconds: float
    score_seconds: float
    parameters: float


def _fit(model: Pipeline, fit: Fit, trials: int, seed: int, X: pd.DataFrame) -> Fitted:
    started = time.perf_counter()
    _, fitted = fit_and_score(model, X, fit._replace(test=fit.test[:0], final=True), trials, seed)
    assert fitted is not None
    trained = time.perf_counter()
    with one_thread():
        scores = fitted.predict_proba(X.iloc[fit.test])[:, 1].astype(float)
    per_thousand = (time.perf_counter() - trained) * 1000 / len(scores)
    parameters = getattr(fitted[-1], "n_parameters_", np.nan)
    return Fitted(scores, trained - started, per_thousand, parameters)


@dataclass
class Evaluation:
    """One model on one set of splits. Results are filed by split, in whatever order they come."""

    experiment: Experiment
    variant: Variant
    model: Pipeline
    table: str
    splits: list[Split]
    digest: str
    # The splits whose scores are held in memory. Of the rest, only the figures are.
    held: int
    # The fiscal years that the walk scores: only on these do the two protocols compare.
    walked: list[int]
    scores: dict[int, pd.DataFrame] = field(default_factory=dict)
    figures: dict[int, dict[str, float]] = field(default_factory=dict)
    curves: dict[int, np.ndarray] = field(default_factory=dict)

    def key(self, number: int) -> str:
        return digest(self.digest, self.splits[number].digest)

    def record(self, number: int, fitted: Fitted, index: pd.Index) -> None:
        split, threshold = self.splits[number], self.experiment.threshold
        probability = fitted.scores
        if split.offset:
            probability = expit(log_odds(probability) + split.offset)
        alert = probability >= (split.base_rate if threshold == "base rate" else threshold)
        rows = pd.DataFrame({"label": split.truth, "probability": probability, "alert": alert})
        costs = {name: float(getattr(fitted, name)) for name in Fitted._fields[1:]}
        self.figures[number] = measure(rows) | costs
        self.curves[number] = roc(rows)
        rows = rows.set_axis(index[split.fit.test]).reset_index()
        if self.walked:
            same = rows[rows["fiscal_year"].isin(self.walked)]
            self.figures[number] |= {SAME_YEARS: auc(same), SAME_YEARS_EVENTS: same["label"].sum()}
        if number < self.held:
            self.scores[number] = rows

    def pooled(self) -> pd.DataFrame:
        return pd.concat([self.scores[n] for n in sorted(self.scores)], ignore_index=True)


class Runner:
    """Variants that several tables share are fitted once."""

    def __init__(self, setup: Setup, imputer: BaseEstimator) -> None:
        self.setup, self._imputer = setup, imputer
        self._rows = setup.tables["financial"][KEY]
        self._index = pd.MultiIndex.from_frame(self._rows)
        self._tables: dict[str, pd.DataFrame] = {}
        self._digests: dict[str, str] = {}
        self._splits: dict[tuple, list[Split]] = {}
        self._evaluations: dict[tuple, Evaluation] = {}

    def _table(self, config: ModelConfig) -> str:
        features = config.features_for(self.setup.tables)
        name = features.model_dump_json()
        if name not in self._tables:
            X = build_features(self._rows, self.setup.tables, features, self.setup.indicators)
            self._tables[name], self._digests[name] = X, digest(X)
        return name

    def obstacle(self, variant: Variant) -> str | None:
        """Why this variant cannot run on this data, if it cannot."""
        if extra := variant.model.missing_extra():
            return f"{extra} is not installed"
        if np.bincount(variant.task.rows["label"].astype(int), minlength=2).min() < MIN_EVENTS:
            return f"{variant.task.name} has fewer than {MIN_EVENTS} rows of one outcome"
        if self._tables[self._table(variant.model)].isna().all(axis=None):
            return "the data has none of its inputs"
        return None

    def _design(self, experiment: Experiment, variant: Variant, source: str) -> tuple:
        """Which splits these are. They are made when first asked for."""
        protocol, budget, share = experiment.protocol, self.setup.budget, 1.0
        if variant.train_share and protocol.train_share:
            share = variant.train_share / protocol.train_share
            protocol = protocol._replace(train_share=variant.train_share)
            budget = budget._replace(max_rows=budget.max_rows and round(share * budget.max_rows))
        make = partial(walk_splits, share=share)
        if source == RANDOM:
            make = partial(random_splits, protocol=protocol)
        design = (variant.task, *make.keywords.values())
        if design not in self._splits:
            self._splits[design] = make(
                self._index, variant.task, budget=budget, seed=self.setup.seed
            )
        return design

    def evaluation(self, experiment: Experiment, variant: Variant, source: str) -> Evaluation:
        design = self._design(experiment, variant, source)
        key = (variant.model.model_dump_json(), design, experiment.threshold)
        if key not in self._evaluations:
            model = build_model(experiment.name, variant.model, self._imputer)
            table, splits = self._table(variant.model), self._splits[design]
            inputs = digest(model_digest(model), variant.model.trials, self._digests[table])
            held = len(splits)
            if source == RANDOM:
                held = experiment.protocol.n_splits if variant.task.folds is None else 0
            walked = walked_years(variant.task, self.setup.budget) if source == RANDOM else []
            self._evaluations[key] = Evaluation(
                experiment, variant, model, table, splits, inputs, held, walked
            )
        return self._evaluations[key]

    def run(
        self, experiments: Sequence[Experiment], store: FitStore | None, workers: Workers
    ) -> None:
        for experiment in experiments:
            for variant in experiment.variants:
                if not self.obstacle(variant):
                    self.evaluation(experiment, variant, RANDOM)
                    self.evaluation(experiment, variant, WALK)
        waiting = self._resume(store)
        if not waiting:
            return
        if not self.setup.budget.light:
            _announce(waiting, workers.size())
        jobs = (self._job(evaluation, number) for evaluation, number in waiting)
        results = workers.run(jobs, self._tables)
        for position, fitted in with_progress(results, len(waiting), "replicate"):
            evaluation, number = waiting[position]
            if store is not None:
                store.put(evaluation.key(number), **fitted._asdict())
                store.fitted += 1
            evaluation.record(number, fitted, self._index)

    def _resume(self, store: FitStore | None) -> list[tuple[Evaluation, int]]:
        """Record the fits that are stored, and return the others."""
        fits = [
            (evaluation, n)
            for evaluation in self._evaluations.values()
            for n in range(len(evaluation.splits))
        ]
        waiting = []
        for evaluation, number in fits:
            if store is not None and (stored := store.get(evaluation.key(number))):
                store.reused += 1
                evaluation.record(
                    number, Fitted._make(stored[name] for name in Fitted._fields), self._index
                )
            else:
                waiting.append((evaluation, number))
        if done := len(fits) - len(waiting):
            logger.info("replicate: %d of %d fits are reused from earlier runs", done, len(fits))
        return waiting

    def _job(self, evaluation: Evaluation, number: int) -> Job:
        fit, trials = evaluation.splits[number].fit, evaluation.variant.model.trials
        return Job(partial(_fit, evaluation.model, fit, trials, self.setup.seed), evaluation.table)


def roughly(seconds: float) -> str:
    """
    >>> roughly(20), roughly(1500), roughly(30_000), roughly(3e6)
    ('a minute', '25 minutes', '8 hours', '35 days')
    """
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return "a minute"


def _announce(waiting: list[tuple[Evaluation, int]], workers: int) -> None:
    seconds: dict[str, float] = defaultdict(float)
    for evaluation, number in waiting:
        # Below a few thousand rows, a fit's fixed costs rule.
        size = (len(evaluation.splits[number].fit.train) + 2000) / 12_000
        seconds[evaluation.experiment.name] += evaluation.variant.cost * size / workers
    logger.info(
        "replicate: expect roughly %s on %d worker(s), give or take a factor of three",
        roughly(sum(seconds.values())),
        workers,
    )
    for name, needed in seconds.items():
        logger.info("  %s: %s", name, roughly(needed))
    logger.info("Stop at any time: finished fits are stored. docs/replicate.md shows shorter runs.")
