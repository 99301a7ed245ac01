"""Grows a cascade: its levels, the kinds of member in them, and their weights."""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from forewarn.models._base import base_log_odds, bounded_logit, rising_line
from forewarn.models._sampling import draw_rows
from forewarn.models.cascade.members import (
    BoosterSettings,
    BoosterTrainer,
    EstimatorTrainer,
    LinearTrainer,
    Member,
    Rows,
    Trainer,
    large_booster,
    merged,
)
lazy from forewarn.models.cascade.classifier import BaggingCascadeClassifier

# Large members join if a quick one cuts the first round's loss by this share.
LARGE_GAIN = 0.05
# Nor are they tried once the loss is under this share of the base rate's, as little is left to cut.
NEARLY_SOLVED = 0.25
QUICK = {"n_estimators": 25, "learning_rate": 0.2}
# How hard the members' weights are held to their starting values.
WEIGHT_PENALTY = 30

BASE, LARGE, LINEAR = "base", "large", "linear"

# The members of one level: for each position in a round, those that took it.
Level = list[list[Member]]
# One position in one round: its member, and that member's log-odds for the rows out of the bag.
Trained = tuple[Member, np.ndarray]


class Pool(NamedTuple):
    """The rows that members draw from.

    ``importance`` is the rows' weight with the pool's undersampling undone, as adding ``offset``
    undoes it in log-odds. ``bags`` counts each row's draws in each round. ``dated`` rows come
    from several years.
    """

    rows: Rows
    importance: np.ndarray
    offset: float
    bags: np.ndarray
    healthy_per_event: float | None
    dated: bool


def joined(values: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """The next level's inputs."""
    return np.hstack([values, expit(log_odds)], dtype=np.float32)


class Growth:
    """One fit's working state. ``grow`` fills ``levels``, ``losses``, ``kinds`` and ``weights``."""

    def __init__(
        self,
        model: BaggingCascadeClassifier,
        pool: Pool,
        rng: np.random.Generator,
        threads: Executor,
    ) -> None:
        self._model, self._pool, self._rng, self._threads = model, pool, rng, threads
        self._held = [np.flatnonzero(counts == 0) for counts in pool.bags]
        self._booster = BoosterSettings.model_validate(model.booster or {})
        self._sizes_itself = model.adaptive and model.estimator is None
        self.kinds = [BASE] * model.n_members + [LINEAR] * (model.linear_share > 0)
        self.levels: list[Level] = []
        self.losses: list[float] = []

    def grow(self) -> np.ndarray:
        """Add levels, and return the out-of-bag log-odds of the last one kept, by member."""
        rounds = self._first_level()
        self.weights = self._shares(self._out_of_bag(rounds) if self._model.adaptive else None)
        losses = np.array([self._round_loss(*each) for each in enumerate(rounds)])
        self.losses.append(float(losses.mean()))
        while True:
            self.levels.append([merged([m for m, _ in own]) for own in zip(*rounds, strict=True)])
            out_of_bag, to_beat = self._out_of_bag(rounds), losses * (1 - self._model.tolerance)
            # Where larger trees find nothing more, neither will another level of small ones.
            exhausted = self._sizes_itself and LARGE not in self.kinds
            if exhausted or len(self.levels) == self._model.max_levels:
                return out_of_bag
            rounds, losses = self._next_level(out_of_bag, to_beat)
            self.losses.append(float(losses.mean()))
            if not losses.sum() < to_beat[: len(losses)].sum():
                return out_of_bag

    def _first_level(self) -> list[list[Trained]]:
        trainers = self._trainers(self._pool.rows, self.kinds)
        rounds = [self._round(number, trainers, self.kinds) for number in range(len(self._held))]
        # A dated panel is fitted for every year and horizon, so there large members must earn
        # their time. Elsewhere their weight alone decides.
        if self._sizes_itself and (not self._pool.dated or self._wants_more(trainers, rounds[0])):
            trainers = self._trainers(self._pool.rows, [LARGE])
            for number, trained in enumerate(rounds):
                trained += self._round(number, trainers, [LARGE])
            self.kinds.append(LARGE)
        return rounds

    def _next_level(
        self, below: np.ndarray, to_beat: np.ndarray
    ) -> tuple[list[list[Trained]], np.ndarray]:
        """The rounds and their losses. With log loss, it is given up once it shows no gain."""
        rows = self._pool.rows
        signs = np.r_[rows.signs, np.full(below.shape[1], int(rows.signs.any()))]
        rows = rows._replace(X=joined(rows.X, below), signs=signs)
        gives_up = self._model.stopping == "log_loss"
        trainers, rounds, losses = self._trainers(rows, self.kinds), [], []
        for number in range(len(self._held)):
            rounds.append(self._round(number, trainers, self.kinds))
            losses.append(self._round_loss(number, rounds[-1]))
            if gives_up and sum(losses) >= to_beat[: len(losses)].sum():
                break
        return rounds, np.array(losses)

    def _trainers(self, rows: Rows, kinds: list[str]) -> dict[str, Trainer]:
        def trainer(kind: str) -> Trainer:
            if kind == LINEAR:
                return LinearTrainer(rows)
            if self._model.estimator is not None:
                return EstimatorTrainer(rows, self._model.estimator)
            large = large_booster(rows.X.shape[1])
            return BoosterTrainer(rows, large if kind == LARGE else self._booster)

        distinct = list(dict.fromkeys(kinds))
        return dict(zip(distinct, self._threads.map(trainer, distinct), strict=True))

    def _round(self, number: int, trainers: dict[str, Trainer], kinds: list[str]) -> list[Trained]:
        """A large member takes its whole bag."""
        counts, y = self._pool.bags[number], self._pool.rows.y
        limits = [None if kind == LARGE else self._pool.healthy_per_event for kind in kinds]
        draws = [draw_rows(counts, y, limit, self._rng) for limit in limits]
        held = [self._held[number]] * len(kinds)
        return list(self._threads.map(Trainer.train, map(trainers.get, kinds), draws, held))

    def _wants_more(self, trainers: dict[str, Trainer], first_round: list[Trained]) -> bool:
        """Whether a quick booster of large trees adds to the small ones in the first round."""
        small = np.column_stack([own for _, own in first_round]) @ self._shares()
        alone, blind = self._loss(0, small), np.full(len(small), base_log_odds(self._pool.rows.y))
        if alone < NEARLY_SOLVED * self._loss(0, blind):
            return False
        trainer = trainers[BASE]
        assert isinstance(trainer, BoosterTrainer)
        quick = trainer.with_trees(large_booster(trainer.X.shape[1]).model_copy(update=QUICK))
        ((_, probe),) = self._round(0, {BASE: quick}, [BASE])
        with_large = min(self._loss(0, (small + probe) / 2), self._loss(0, probe))
        return with_large < (1 - LARGE_GAIN) * alone

    def _out_of_bag(self, rounds: list[list[Trained]]) -> np.ndarray:
        """Each row's mean log-odds over the rounds that it sat out, by position."""
        summed = np.zeros((len(self._pool.importance), len(self.kinds)))
        for held, trained in zip(self._held, rounds, strict=True):
            summed[held] += np.column_stack([log_odds for _, log_odds in trained])
        return summed / (self._pool.bags == 0).sum(axis=0)[:, None] + self._pool.offset

    def _shares(self, out_of_bag: np.ndarray | None = None) -> np.ndarray:
        """The members' weights, at the start or as their record moves them. They add up to 1.

        Members of a kind differ only by chance, so they weigh alike.
        """
        kinds, position, size = np.unique(self.kinds, return_inverse=True, return_counts=True)
        linear = self._model.linear_share
        shares = np.where(kinds == LINEAR, linear, (1 - linear) / (kinds != LINEAR).sum())
        if out_of_bag is not None and len(kinds) > 1:
            means = out_of_bag @ (np.eye(len(kinds))[position] / size)
            y, importance = self._pool.rows.y, self._pool.importance
            slopes, _ = bounded_logit(
                means, y, importance, penalty=WEIGHT_PENALTY, prior=shares, lowest=1e-3
            )
            shares = slopes / slopes.sum()
        return (shares / size)[position]

    def _round_loss(self, number: int, trained: list[Trained]) -> float:
        return self._loss(number, np.column_stack([own for _, own in trained]) @ self.weights)

    def _loss(self, number: int, log_odds: np.ndarray) -> float:
        """The loss on the rows that a round left out."""
        if not len(held := self._held[number]):
            return 0.0
        y, importance = self._pool.rows.y[held], self._pool.importance[held]
        z = log_odds + self._pool.offset
        if self._model.stopping == "accuracy":
            return float(np.average((z >= 0) != y, weights=importance))
        # Recalibrated first, or a level would win by rescaling what Platt's line rescales anyway.
        if self._model.calibrate and 0 < y.sum() < len(y):
            z = np.polyval(rising_line(z, y, importance), z)
        return float(np.average(np.logaddexp(0, z) - y * z, weights=importance))
