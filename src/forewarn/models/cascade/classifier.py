"""The bagging cascade of LightGBM."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from forewarn.columns import firm_groups, recency_weights
from forewarn.exhibits import Exhibit
from forewarn.models._base import LogOddsClassifier, Seed, one_thread, platt_line
from forewarn.models._sampling import bootstrap_counts, draw_rows, undersample
from forewarn.models.cascade.members import (
    BoosterSettings,
    BoosterTrainer,
    EstimatorTrainer,
    LinearTrainer,
    Member,
    Trainer,
    merged,
)

# The members draw their healthy rows from a pool this many times what one of them takes. Binning
# and out-of-bag scoring then cost in proportion to the events, not to the market.
POOL_SIZE = 4
# In log-odds. Below this, a member's departure from its average is too small to divide by.
_FAINT = 0.25

_CHINESE = {
    "Level": "层",
    "Log loss": "对数损失",
    "Error rate": "错误率",
    "Outcome": "结果",
    "kept": "保留",
    "discarded": "舍弃",
}

# The members of one level: for each position in a round, those that took it.
Level = list[list[Member]]


class _Sample(NamedTuple):
    """The pooled rows. ``importance`` is ``weight`` with the pool's undersampling undone."""

    y: np.ndarray
    weight: np.ndarray
    importance: np.ndarray
    offset: float
    bags: np.ndarray


class BaggingCascadeClassifier(LogOddsClassifier):
    """Levels of bagged boosters, each fed the out-of-bag probabilities of the one before.

    Levels are added while the out-of-bag score improves, and the one that does not is discarded.
    ``paper_cascade`` gives the paper's own settings; ``docs/cascade.md`` explains the others.

    Parameters
    ----------
    estimator : classifier, optional
        The base learner, in place of LightGBM.
    booster : dict, optional
        LightGBM settings that replace those of ``BoosterSettings``.
    n_rounds, n_members : int
        Bootstrap rounds per level (the paper's T), and base learners per round.
    linear_share : float
        The weight of one further member per round, a logit on ranks. 0 leaves it out.
    max_levels : int
    healthy_per_event : float or None
        Each member gets all events in its bag and this many healthy rows for each. None keeps all.
    resample : {"firms", "rows"}
        A firm's years are alike, so drawing rows lets a firm's label reach its own later inputs.
    stopping : {"log_loss", "accuracy"}
        With log loss, a level is given up as soon as its rounds so far show no gain.
    tolerance : float
        The share by which a level must cut the loss, or the error rate, to be kept.
    half_life : float or None
        The years over which a training row's weight halves.
    calibrate : bool
        Whether to fit Platt's line to the out-of-bag log-odds.
    random_state : int, optional
    n_jobs : int, optional
        Threads, one member each. The result does not depend on it.

    Attributes
    ----------
    levels_ : list
        The levels kept.
    level_losses_ : list of float
        The out-of-bag loss of each level tried, the discarded one last.
    oob_probabilities_ : ndarray of shape (n_rows, n_members)
        What the last level kept would hand on; missing for rows that no member could draw.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(400, weights=[0.9], class_sep=2, random_state=0)
    >>> model = BaggingCascadeClassifier(random_state=0).fit(X[:300], y[:300])
    >>> model.score(X[300:], y[300:]) > 0.9
    True
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        booster: BoosterSettings | None = None,
        n_rounds: Annotated[int, Field(ge=2)] = 5,
        n_members: PositiveInt = 4,
        linear_share: Annotated[float, Field(ge=0, lt=1)] = 0.3,
        max_levels: PositiveInt = 5,
        healthy_per_event: PositiveFloat | None = 5,
        resample: Literal["firms", "rows"] = "firms",
        stopping: Literal["log_loss", "accuracy"] = "log_loss",
        tolerance: Annotated[float, Field(ge=0, lt=1)] = 0.005,
        half_life: PositiveFloat | None = 5,
        calibrate: bool = True,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.booster = booster
        self.n_rounds = n_rounds
        self.n_members = n_members
        self.linear_share = linear_share
        self.max_levels = max_levels
        self.healthy_per_event = healthy_per_event
        self.resample = resample
        self.stopping = stopping
        self.tolerance = tolerance
        self.half_life = half_life
        self.calibrate = calibrate
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = (
            self.estimator is None or get_tags(self.estimator).input_tags.allow_nan
        )
        return tags

    def _checked(self, X: ArrayLike, *y: ArrayLike) -> Any:
        finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
        options = {"dtype": np.float32, "order": "C", "ensure_all_finite": finite}
        return validate_data(self, X, *y, reset=bool(y), **options)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.check_settings()
        values, target = self._checked(X, y)
        target = self._encode_target(target)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        pool, sample = self._sample(X, target, rng)
        shares = [(1 - self.linear_share) / self.n_members] * self.n_members
        self.member_weights_ = np.array(shares + [self.linear_share] * (self.linear_share > 0))
        with one_thread(), ThreadPoolExecutor(effective_n_jobs(self.n_jobs)) as threads:
            out_of_bag = self._grow(values[pool], sample, rng, threads)
        self.oob_probabilities_ = np.full((len(target), out_of_bag.shape[1]), np.nan, np.float32)
        self.oob_probabilities_[pool] = expit(out_of_bag)
        self.line_ = (1.0, 0.0)
        if self.calibrate:
            self.line_ = platt_line(out_of_bag @ self.member_weights_, sample.y, sample.importance)
        return self

    def _sample(
        self, X: ArrayLike, y: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, _Sample]:
        pool, share = undersample(y, self.healthy_per_event, rng, POOL_SIZE)
        groups = pd.factorize(firm_groups(X, len(y))[pool])[0]
        if self.resample == "rows":
            groups = np.arange(len(pool))
        elif not groups.any():
            raise ValueError("The training rows hold one firm, so none can be left out of a bag.")
        weight = recency_weights(X, len(y), self.half_life)[pool]
        importance = weight / np.where(y[pool] == 1, 1, share)
        bags = bootstrap_counts(groups, self.n_rounds, rng)
        return pool, _Sample(y[pool], weight, importance, float(np.log(share)), bags)

    def _grow(
        self, values: np.ndarray, sample: _Sample, rng: np.random.Generator, threads: Executor
    ) -> np.ndarray:
        """Add levels, and return the out-of-bag log-odds of the last one kept, by member."""
        self.levels_: list[Level] = []
        self.level_losses_: list[float] = []
        inputs, to_beat = values, np.full(self.n_rounds, np.inf)
        while len(self.levels_) < self.max_levels:
            level, log_odds, losses = self._fit_level(inputs, sample, to_beat, rng, threads)
            self.level_losses_.append(float(losses.mean()))
            if self.levels_ and not losses.sum() < to_beat[: len(losses)].sum():
                break
            self.levels_.append(level)
            out_of_bag = log_odds / (sample.bags == 0).sum(axis=0)[:, None]
            inputs, to_beat = _joined(values, out_of_bag), losses * (1 - self.tolerance)
        return out_of_bag

    def _trainers(self, X: np.ndarray, sample: _Sample, threads: Executor) -> list[Trainer]:
        rows = (X, sample.y, sample.weight)
        linear = [threads.submit(LinearTrainer, *rows)] if self.linear_share else []
        base: Trainer
        if self.estimator is None:
            settings = BoosterSettings.model_validate(self.booster or {})
            base = threads.submit(BoosterTrainer, *rows, settings).result()
        else:
            base = EstimatorTrainer(X, sample.y, self.estimator)
        return [base] * self.n_members + [future.result() for future in linear]

    def _fit_level(
        self,
        X: np.ndarray,
        sample: _Sample,
        to_beat: np.ndarray,
        rng: np.random.Generator,
        threads: Executor,
    ) -> tuple[Level, np.ndarray, np.ndarray]:
        """The members, each row's summed out-of-bag log-odds by member, and each round's loss."""
        trainers = self._trainers(X, sample, threads)
        rounds, summed, losses = [], np.zeros((len(X), len(trainers))), []
        for counts in sample.bags:
            held = np.flatnonzero(counts == 0)
            draws = [draw_rows(counts, sample.y, self.healthy_per_event, rng) for _ in trainers]
            trained = list(threads.map(Trainer.train, trainers, draws, [held] * len(draws)))
            rounds.append([member for member, _ in trained])
            log_odds = np.column_stack([own for _, own in trained]) + sample.offset
            summed[held] += log_odds
            losses.append(self._loss(log_odds, sample.y[held], sample.importance[held]))
            if self.stopping == "log_loss" and sum(losses) >= to_beat[: len(losses)].sum():
                break
        self.offset_ = sample.offset
        level = [merged(members) for members in zip(*rounds, strict=True)]
        return level, summed, np.array(losses)

    def _loss(self, log_odds: np.ndarray, y: np.ndarray, importance: np.ndarray) -> float:
        if not len(y):
            return 0.0
        z = log_odds @ self.member_weights_
        if self.stopping == "accuracy":
            return float(np.average((z >= 0) != y, weights=importance))
        # Recalibrated first, or a level would win by rescaling what Platt's line rescales anyway.
        if self.calibrate and 0 < y.sum() < len(y):
            z = np.polyval(platt_line(z, y, importance), z)
        return float(np.average(np.logaddexp(0, z) - y * z, weights=importance))

    def _by_member(self, level: Level, output: Callable[[Any], np.ndarray]) -> list[np.ndarray]:
        """For each of the members' positions, the mean of their output over the rounds."""

        def mean(members: list[Member]) -> np.ndarray:
            return sum(map(output, members[1:]), output(members[0])) / len(members)

        with ThreadPoolExecutor(effective_n_jobs(self.n_jobs)) as threads:
            return list(threads.map(mean, level))

    def _level_log_odds(self, level: Level, inputs: np.ndarray) -> np.ndarray:
        by_member = self._by_member(level, lambda member: member.log_odds(inputs))
        return np.column_stack(by_member) + self.offset_

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The log-odds of distress."""
        check_is_fitted(self)
        values = self._checked(X)
        log_odds = self._level_log_odds(self.levels_[0], values)
        for level in self.levels_[1:]:
            log_odds = self._level_log_odds(level, _joined(values, log_odds))
        return np.polyval(self.line_, (log_odds * self.member_weights_).sum(axis=1))

    @available_if(lambda self: self.estimator is None)
    def contributions(self, X: ArrayLike) -> np.ndarray:
        """What each column adds to the log-odds, then the baseline: (n_rows, n_features + 1).

        Each row sums to ``decision_function``. Credit for a lower level's probability is passed
        down to the columns behind it.
        """
        check_is_fitted(self)
        values = inputs = self._checked(X)
        lower: list[np.ndarray] = []
        for level in self.levels_:
            own = self._by_member(level, lambda member, X=inputs: member.contributions(X))  # type: ignore[misc]
            lower = [_traced(parts, lower) for parts in own]
            inputs = _joined(values, self._level_log_odds(level, inputs))
        slope, intercept = self.line_
        total = slope * np.tensordot(self.member_weights_, lower, axes=1)
        total[:, -1] += slope * self.offset_ + intercept
        return total

    def exhibits(self) -> list[Exhibit]:
        """Each level's out-of-bag loss, and whether it was kept."""
        check_is_fitted(self)
        number = np.arange(len(self.level_losses_)) + 1
        loss = "Log loss" if self.stopping == "log_loss" else "Error rate"
        kept = np.where(number <= len(self.levels_), "kept", "discarded")
        table = pd.DataFrame({"Level": number, loss: self.level_losses_, "Outcome": kept})
        title, note = "Cascade levels", "Out of bag. A discarded level may have fewer rounds."
        chinese = {title: "级联层", note: "袋外损失。被舍弃的层可能未跑满全部轮次。"}
        return [Exhibit(title, table, note, chinese=chinese | _CHINESE)]

    def search_space(self, trial: Any) -> dict[str, Any]:
        """Settings drawn by an Optuna trial from the paper's Table 2."""
        depth = trial.suggest_int("max_depth", 3, 11)
        booster = {
            "n_estimators": trial.suggest_int("n_estimators", 100, 500, step=50),
            "learning_rate": trial.suggest_float("learning_rate", 0.001, 0.2, log=True),
            "max_depth": depth,
            "num_leaves": min(2**depth, PAPER_BOOSTER["num_leaves"]),
            "subsample": trial.suggest_float("subsample", 0.6, 1, step=0.05),
            "colsample_bytree": trial.suggest_float("colsample_bytree", 0.6, 1, step=0.05),
            "min_split_gain": trial.suggest_float("min_split_gain", 0, 0.5, step=0.1),
            "reg_alpha": trial.suggest_float("reg_alpha", 1e-5, 0.1, log=True),
            "reg_lambda": trial.suggest_float("reg_lambda", 1e-5, 0.1, log=True),
        }
        rounds = trial.suggest_int("n_rounds", 10, 50, step=10)
        return {"booster": dict(self.booster or {}) | booster, "n_rounds": rounds}


def _joined(values: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    return np.hstack([values, expit(log_odds)], dtype=np.float32)


def _traced(parts: np.ndarray, lower: list[np.ndarray]) -> np.ndarray:
    """Contributions with the credit for each lower member's probability moved to its sources.

    This is the chain rule of DeepSHAP: the credit is split as the sources split that member's
    departure from its baseline. Where they nearly cancel, it is split by their size instead.
    """
    n_features = parts.shape[1] - len(lower) - 1
    traced = np.column_stack([parts[:, :n_features], parts[:, -1]])
    for credit, sources in zip(parts[:, n_features:-1].T, lower, strict=True):
        sources = sources[:, :-1]
        departure, size = sources.sum(axis=1), np.abs(sources).sum(axis=1)
        rate = credit * departure / (departure**2 + _FAINT**2)
        rest = credit - rate * departure
        spread = np.divide(rest, size, out=np.zeros_like(rest), where=size > 0)
        traced[:, :-1] += rate[:, None] * sources + spread[:, None] * np.abs(sources)
        traced[:, -1] += np.where(size > 0, 0, rest)
    return traced


# The paper's 50 trees of 70 leaves, and LightGBM's defaults otherwise.
PAPER_BOOSTER = {
    "n_estimators": 50,
    "num_leaves": 70,
    "min_child_samples": 20,
    "colsample_bytree": 1.0,
    "reg_lambda": 0.0,
    "max_bin": 255,
}


def paper_cascade(**changes: Any) -> BaggingCascadeClassifier:
    """Algorithm 1 as the paper ran it: all rows, drawn one by one, and stopping on accuracy."""
    settings: dict[str, Any] = {
        "n_rounds": 10,
        "linear_share": 0,
        "healthy_per_event": None,
        "resample": "rows",
        "stopping": "accuracy",
        "tolerance": 0,
        "half_life": None,
        "calibrate": False,
    }
    settings |= changes | {"booster": PAPER_BOOSTER | (changes.get("booster") or {})}
    return BaggingCascadeClassifier(**settings)
