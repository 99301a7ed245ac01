"""The one runner: turns experiments into independent fits, and runs those not yet kept."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from forewarn.evaluation.backtest import Fit, fit_and_score, with_progress
from forewarn.evaluation.workers import Job, Workers
from forewarn.features.inputs import build_features
from forewarn.models import one_thread
from forewarn.models.building import ModelConfig, build_model
from forewarn.replication.experiments import Experiment, Study, Variant
from forewarn.replication.kept import Fitted, KeptFits, digest, model_digest
from forewarn.replication.measures import SAME_YEARS, auc, measure, roc
from forewarn.replication.splits import Split, random_splits, walk_splits, walked_years
from forewarn.tables import KEY
from forewarn.watchlist.forecaster import log_odds

logger = logging.getLogger(__name__)

RANDOM, WALK = "Paper's protocol", "Walk-forward"
# Ten folds need an event each.
MIN_EVENTS = 10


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
class Trial:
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
        self.figures[number] = measure(rows) | dict(
            zip(Fitted._fields[1:], fitted[1:], strict=True)
        )
        self.curves[number] = roc(rows)
        rows = rows.set_axis(index[split.fit.test]).reset_index()
        self.figures[number][SAME_YEARS] = auc(rows[rows["fiscal_year"].isin(self.walked)])
        if number < self.held:
            self.scores[number] = rows

    def pooled(self) -> pd.DataFrame:
        return pd.concat([self.scores[n] for n in sorted(self.scores)], ignore_index=True)


class Runner:
    """Variants that several tables share are fitted once."""

    def __init__(self, study: Study, imputer: BaseEstimator) -> None:
        self.study, self._imputer = study, imputer
        self._rows = study.tables["financial"][KEY]
        self._index = pd.MultiIndex.from_frame(self._rows)
        self._tables: dict[str, pd.DataFrame] = {}
        self._digests: dict[str, str] = {}
        self._splits: dict[tuple, list[Split]] = {}
        self._trials: dict[tuple, Trial] = {}

    def _table(self, config: ModelConfig) -> str:
        name = config.features.model_dump_json()
        if name not in self._tables:
            X = build_features(
                self._rows, self.study.tables, config.features, self.study.indicators
            )
            self._tables[name], self._digests[name] = X, digest(X)
        return name

    def obstacle(self, variant: Variant) -> str | None:
        """Why this variant cannot run on this data, if it cannot."""
        if extra := variant.model.missing_extra():
            return f"{extra} is not installed"
        if np.bincount(variant.target.rows["label"].astype(int), minlength=2).min() < MIN_EVENTS:
            return f"{variant.target.name} has fewer than {MIN_EVENTS} rows of one outcome"
        if self._tables[self._table(variant.model)].isna().all(axis=None):
            return "the data has none of its inputs"
        return None

    def _design(self, experiment: Experiment, variant: Variant, source: str) -> tuple:
        """Which splits these are. They are made when first asked for."""
        protocol, budget, share = experiment.protocol, self.study.budget, 1.0
        if variant.train_share and protocol.train_share:
            share = variant.train_share / protocol.train_share
            protocol = protocol._replace(train_share=variant.train_share)
            budget = budget._replace(max_rows=budget.max_rows and round(share * budget.max_rows))
        make = partial(walk_splits, share=share)
        if source == RANDOM:
            make = partial(random_splits, protocol=protocol)
        design = (variant.target, *make.keywords.values())
        if design not in self._splits:
            self._splits[design] = make(
                self._index, variant.target, budget=budget, seed=self.study.seed
            )
        return design

    def trial(self, experiment: Experiment, variant: Variant, source: str) -> Trial:
        design = self._design(experiment, variant, source)
        key = (variant.model.model_dump_json(), design, experiment.threshold)
        if key not in self._trials:
            model = build_model(experiment.name, variant.model, self._imputer)
            table, splits = self._table(variant.model), self._splits[design]
            inputs = digest(model_digest(model), variant.model.trials, self._digests[table])
            held = len(splits)
            if source == RANDOM:
                held = experiment.protocol.n_splits if variant.target.folds is None else 0
            walked = walked_years(variant.target, self.study.budget) if source == RANDOM else []
            self._trials[key] = Trial(
                experiment, variant, model, table, splits, inputs, held, walked
            )
        return self._trials[key]

    def run(self, experiments: Sequence[Experiment], kept: KeptFits, workers: Workers) -> None:
        for experiment in experiments:
            for variant in experiment.variants:
                if not self.obstacle(variant):
                    self.trial(experiment, variant, RANDOM)
                    self.trial(experiment, variant, WALK)
        waiting = self._resume(kept)
        if not waiting:
            return
        if not self.study.budget.light:
            _announce(waiting, workers.size())
        jobs = (self._job(trial, number) for trial, number in waiting)
        results = workers.run(jobs, self._tables)
        for position, fitted in with_progress(results, len(waiting), "replicate"):
            trial, number = waiting[position]
            kept.put(trial.key(number), fitted)
            trial.record(number, fitted, self._index)

    def _resume(self, kept: KeptFits) -> list[tuple[Trial, int]]:
        """Record the fits that are kept, and return the others."""
        fits = [(trial, n) for trial in self._trials.values() for n in range(len(trial.splits))]
        waiting = []
        for trial, number in fits:
            if fitted := kept.get(trial.key(number)):
                trial.record(number, fitted, self._index)
            else:
                waiting.append((trial, number))
        if done := len(fits) - len(waiting):
            logger.info("replicate: %d of %d fits are kept from earlier runs", done, len(fits))
        return waiting

    def _job(self, trial: Trial, number: int) -> Job:
        fit, trials = trial.splits[number].fit, trial.variant.model.trials
        return Job(partial(_fit, trial.model, fit, trials, self.study.seed), trial.table)


def roughly(seconds: float) -> str:
    """
    >>> roughly(20), roughly(1500), roughly(30_000), roughly(3e6)
    ('a minute', '25 minutes', '8 hours', '35 days')
    """
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return "a minute"


def _announce(waiting: list[tuple[Trial, int]], workers: int) -> None:
    seconds: dict[str, float] = defaultdict(float)
    for trial, number in waiting:
        # Below a few thousand rows, a fit's fixed costs rule.
        size = (len(trial.splits[number].fit.train) + 2000) / 12_000
        seconds[trial.experiment.name] += trial.variant.cost * size / workers
    logger.info(
        "replicate: expect roughly %s on %d worker(s), give or take a factor of three",
        roughly(sum(seconds.values())),
        workers,
    )
    for name, own in seconds.items():
        logger.info("  %s: %s", name, roughly(own))
    logger.info("Stop at any time: finished fits are kept. docs/replicate.md shows shorter runs.")
