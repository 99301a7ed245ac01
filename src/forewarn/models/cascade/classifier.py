"""The bagging cascade of LightGBM."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from forewarn.columns import firm_groups, fiscal_years, recency_weights
from forewarn.exhibits import Exhibit
from forewarn.models._base import LogOddsClassifier, Seed, generator, one_thread, rising_line
from forewarn.models._directions import directions
from forewarn.models._sampling import CALIBRATION_MEMORY, bag_counts, for_horizon, undersample
from forewarn.models.cascade.growth import BASE, LARGE, LINEAR, Growth, Level, Pool, joined
from forewarn.models.cascade.members import BoosterSettings, Member, Rows

# Healthy rows are pooled before anything is binned or scored, so a fit costs in proportion to the
# events and not to the market. Large members take the whole pool, which holds at least this many.
LEAST_POOL = 6000
# In log-odds. Below this, a member's departure from its average is too small to divide by.
_FAINT = 0.25
_KIND_NAMES = {BASE: "small trees", LARGE: "large trees", LINEAR: "logit"}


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
        The starting weight of one further member per round, a logit on ranks. 0 leaves it out.
    adaptive : bool
        Whether the out-of-bag record weighs the kinds of member, and decides if each round gets
        a large booster too. Further levels are then tried only where it does.
    monotone : bool
        Whether a deeper loss, less equity or a worse audit opinion is kept from lowering the risk.
        It binds LightGBM and the logit, on the columns of forewarn's own indicators.
    max_levels : int
    healthy_per_event : float or None
        Each member gets all events in its bag and this many healthy rows for each. None keeps all.
    resample : {"firms", "rows"}
        A firm's years are alike, so drawing rows lets a firm's label reach its own later inputs.
    bootstrap : bool
        Whether a round draws with replacement, or takes all but those that sit it out.
    stopping : {"log_loss", "accuracy"}
        With log loss, a level is given up as soon as its rounds so far show no gain.
    tolerance : float
        The share by which a level must cut the loss, or the error rate, to be kept.
    half_life : float or None
        The years over which a training row's weight halves.
    calibrate : bool
        Whether to fit Platt's line to the out-of-bag log-odds.
    horizon : int
        The backtest sets it. Beyond 2, ``monotone`` binds nothing and half the healthy rows do.
    random_state : int, optional
    n_jobs : int, optional
        Threads, one member each. The result does not depend on it.

    Attributes
    ----------
    levels_ : list
        The levels kept.
    level_losses_ : list of float
        The out-of-bag loss of each level tried, the discarded one last.
    member_kinds_ : list of str
        For each position in a round: "base", "linear" or "large".
    member_weights_ : ndarray of shape (n_members,)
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

    # What models stored in format 1 were fitted with.
    adaptive, monotone, bootstrap = False, False, True

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        booster: BoosterSettings | None = None,
        n_rounds: Annotated[int, Field(ge=2)] = 5,
        n_members: PositiveInt = 1,
        linear_share: Annotated[float, Field(ge=0, lt=1)] = 0.3,
        adaptive: bool = True,
        monotone: bool = True,
        max_levels: PositiveInt = 5,
        healthy_per_event: PositiveFloat | None = 12,
        resample: Literal["firms", "rows"] = "firms",
        bootstrap: bool = False,
        stopping: Literal["log_loss", "accuracy"] = "log_loss",
        tolerance: Annotated[float, Field(ge=0, lt=1)] = 0.005,
        half_life: PositiveFloat | None = 5,
        calibrate: bool = True,
        horizon: PositiveInt = 1,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.booster = booster
        self.n_rounds = n_rounds
        self.n_members = n_members
        self.linear_share = linear_share
        self.adaptive = adaptive
        self.monotone = monotone
        self.max_levels = max_levels
        self.healthy_per_event = healthy_per_event
        self.resample = resample
        self.bootstrap = bootstrap
        self.stopping = stopping
        self.tolerance = tolerance
        self.half_life = half_life
        self.calibrate = calibrate
        self.horizon = horizon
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
        rng = generator(self.random_state)
        pooled, pool = self._pool(X, values, target, rng)
        with one_thread(), ThreadPoolExecutor(effective_n_jobs(self.n_jobs)) as threads:
            growth = Growth(self, pool, rng, threads)
            out_of_bag = growth.grow()
        self.levels_, self.level_losses_ = growth.levels, growth.losses
        self.member_kinds_, self.member_weights_ = growth.kinds, growth.weights
        self.oob_probabilities_ = np.full((len(target), out_of_bag.shape[1]), np.nan, np.float32)
        self.oob_probabilities_[pooled] = expit(out_of_bag)
        self.offset_, self.line_ = pool.offset, (1.0, 0.0)
        if self.calibrate:
            half_life = self.half_life and self.half_life * CALIBRATION_MEMORY
            recent = recency_weights(X, len(target), half_life)[pooled] / pool.rows.weight
            scores = out_of_bag @ growth.weights
            self.line_ = rising_line(scores, pool.rows.y, pool.importance * recent)
        return self

    def _pool(
        self, X: ArrayLike, values: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, Pool]:
        """The positions of the pooled rows, and the pool."""
        per_event = for_horizon(self.healthy_per_event, self.horizon)
        pooled, share = undersample(y, per_event, rng, LEAST_POOL)
        groups = pd.factorize(firm_groups(X, len(y))[pooled])[0]
        if self.resample == "rows":
            groups = np.arange(len(pooled))
        elif not groups.any():
            raise ValueError("The training rows hold one firm, so none can be left out of a bag.")
        names = getattr(self, "feature_names_in_", None) if self.monotone else None
        signs, usable = directions(range(values.shape[1]) if names is None else names, self.horizon)
        weight = recency_weights(X, len(y), self.half_life)[pooled]
        # No member can make use of a column that is constant in training.
        rows = Rows(np.where(usable, values[pooled], 0), y[pooled], weight, signs)
        importance = weight / np.where(rows.y == 1, 1, share)
        bags = bag_counts(groups, self.n_rounds, rng, bootstrap=self.bootstrap)
        dated = (years := fiscal_years(X)) is not None and years.min() < years.max()
        return pooled, Pool(rows, importance, float(np.log(share)), bags, per_event, dated)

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
            log_odds = self._level_log_odds(level, joined(values, log_odds))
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
            inputs = joined(values, self._level_log_odds(level, inputs))
        slope, intercept = self.line_
        total = slope * np.tensordot(self.member_weights_, lower, axes=1)
        total[:, -1] += slope * self.offset_ + intercept
        return total

    def exhibits(self) -> list[Exhibit]:
        """Each level's out-of-bag loss and whether it was kept, and the members' weights."""
        check_is_fitted(self)
        number = np.arange(len(self.level_losses_)) + 1
        loss = "Log loss" if self.stopping == "log_loss" else "Error rate"
        kept = np.where(number <= len(self.levels_), "kept", "discarded")
        table = pd.DataFrame({"Level": number, loss: self.level_losses_, "Outcome": kept})
        note = "Out of bag. A discarded level may have fewer rounds."
        return [Exhibit("Cascade levels", table, note), *self._member_exhibits()]

    def _member_exhibits(self) -> list[Exhibit]:
        # Models stored in format 1 have no kinds, and weights that were set in advance.
        if not (kinds := getattr(self, "member_kinds_", [])):
            return []
        names = _KIND_NAMES | ({} if self.estimator is None else {BASE: "own learner"})
        members = pd.DataFrame({"Kind": map(names.get, kinds), "Weight": self.member_weights_})
        by_kind = members.groupby("Kind", sort=False)["Weight"]
        table = by_kind.agg(**{"Members a round": "size", "Weight": "sum"}).reset_index()
        return [Exhibit("Members of the cascade", table)]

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
        "adaptive": False,
        "monotone": False,
        "n_members": 4,
        "healthy_per_event": None,
        "resample": "rows",
        "bootstrap": True,
        "stopping": "accuracy",
        "tolerance": 0,
        "half_life": None,
        "calibrate": False,
    }
    settings |= changes | {"booster": PAPER_BOOSTER | (changes.get("booster") or {})}
    return BaggingCascadeClassifier(**settings)
