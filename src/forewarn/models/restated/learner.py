"""Small ensembles for several targets, which share their rows, bins and folds."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from forewarn.columns import firm_groups, recency_weights
from forewarn.models._base import bounded_logit
from forewarn.models._directions import directions
from forewarn.models._sampling import (
    CALIBRATION_MEMORY,
    Draw,
    deal_groups,
    for_horizon,
    healthy_share,
)
from forewarn.models.cascade.members import (
    BoosterSettings,
    BoosterTrainer,
    LinearTrainer,
    Member,
    Rows,
    merged,
)

N_FOLDS = 3
HEALTHY_PER_EVENT = 10
# A common target gains little from more events than this, and they cost time.
MAX_EVENTS = 800
HALF_LIFE = 5
LINEAR_SHARE = 0.3
# How hard the weights of the ensembles in a score are held to equal shares.
WEIGHT_PENALTY = 10
BOOSTER = BoosterSettings()

History = Callable[[pd.Index], pd.DataFrame]


class WeightedSum:
    """A score in log-odds: an intercept, and members each with its weight."""

    def __init__(self, members: list[Any], weights: list[float], intercept: float) -> None:
        self.members, self.weights, self.intercept = members, weights, intercept

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        terms = (w * m.log_odds(X) for m, w in zip(self.members, self.weights, strict=True))
        return sum(terms, np.full(len(X), self.intercept))

    def contributions(self, X: np.ndarray) -> np.ndarray:
        total = np.zeros((len(X), X.shape[1] + 1))
        total[:, -1] = self.intercept
        for member, weight in zip(self.members, self.weights, strict=True):
            total += weight * member.contributions(X)
        return total


class Ensemble(NamedTuple):
    """A target's members, and their log-odds for each pooled row from the fold that left it out."""

    members: list[Member]
    weights: list[float]
    out_of_fold: np.ndarray


class _Sample(NamedTuple):
    """One target's rows in the pool, and each one's chance of having been drawn."""

    rows: np.ndarray
    y: np.ndarray
    chance: np.ndarray


def _sample(labels: np.ndarray, lot: np.ndarray, horizon: int) -> _Sample:
    """Every target reads the same ``lot``, so their samples overlap as far as they can."""
    known = ~np.isnan(labels)
    events = min(1.0, MAX_EVENTS / max(labels[known].sum(), 1))
    healthy = events * healthy_share(labels[known], for_horizon(HEALTHY_PER_EVENT, horizon))
    chance = np.where(labels == 1, events, healthy)
    rows = np.flatnonzero(known & (lot < chance))
    return _Sample(rows, labels[rows].astype(int), chance[rows])


class Learner:
    """Learns columns of ``labels`` on demand, by a booster and a logit for each fold of firms."""

    def __init__(
        self, history: History, labels: pd.DataFrame, horizon: int, rng: np.random.Generator
    ) -> None:
        lot = rng.random(len(labels))
        samples = {
            name: _sample(column.to_numpy(float), lot, horizon) for name, column in labels.items()
        }
        pool = np.unique(np.concatenate([sample.rows for sample in samples.values()]))
        self._samples = {
            name: sample._replace(rows=pool.searchsorted(sample.rows))
            for name, sample in samples.items()
        }
        self._X, self._rng = history(labels.index[pool]), rng
        any_event = labels.iloc[pool].eq(1).any(axis=1).to_numpy(int)
        self._folds = deal_groups(any_event, firm_groups(self._X, len(pool)), rng, N_FOLDS)
        bounds = directions(list(self._X), horizon)
        values = np.ascontiguousarray(np.where(bounds.usable, self._X.to_numpy(np.float32), 0))
        rows = Rows(values, any_event, recency_weights(self._X, len(pool), HALF_LIFE), bounds.signs)
        self._fitted: dict[str, Ensemble] = {}
        self._trainers = BoosterTrainer(rows, BOOSTER), LinearTrainer(rows)

    def _ensemble(self, target: str) -> Ensemble:
        sample, y = self._samples[target], np.zeros(len(self._folds), int)
        y[sample.rows] = sample.y
        members, weights, out_of_fold = [], [], np.zeros(len(y))
        for trainer, share in zip(self._trainers, (1 - LINEAR_SHARE, LINEAR_SHARE), strict=True):
            own = []
            for fold in range(N_FOLDS):
                rows = sample.rows[self._folds[sample.rows] != fold]
                draw = Draw(rows, np.ones(len(rows)), 0.0, int(self._rng.integers(2**31)))
                held = np.flatnonzero(self._folds == fold)
                member, log_odds = trainer.for_target(y).train(draw, held)
                own.append(member)
                out_of_fold[held] += share * log_odds
            members += (own := merged(own))
            weights += [share / len(own)] * len(own)
        return Ensemble(members, weights, out_of_fold)

    def calibrated(self, target: str, *learned: str) -> WeightedSum:
        """The chance of the target, from the ``learned`` ones as their record weighs them."""
        self._fitted |= {name: self._ensemble(name) for name in learned if name not in self._fitted}
        ensembles = [self._fitted[name] for name in learned]
        rows, y, chance = self._samples[target]
        recency = recency_weights(self._X.iloc[rows], len(rows), HALF_LIFE * CALIBRATION_MEMORY)
        scores = np.column_stack([ensemble.out_of_fold[rows] for ensemble in ensembles])
        slopes, intercept = bounded_logit(
            scores,
            y,
            recency / chance,
            penalty=WEIGHT_PENALTY,
            prior=1 / len(ensembles),
            lowest=0,
        )
        pairs = list(zip(slopes.tolist(), ensembles, strict=True))
        return WeightedSum(
            [member for ensemble in ensembles for member in ensemble.members],
            [slope * weight for slope, ensemble in pairs for weight in ensemble.weights],
            intercept,
        )
