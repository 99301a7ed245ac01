"""A classifier of real events, averaged with a forecast that is learned from further targets."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from forewarn.columns import FINANCIAL, Column, recency_weights
from forewarn.exhibits import Exhibit
from forewarn.indicators.registry import follows_rules
from forewarn.models._base import (
    LogOddsClassifier,
    Seed,
    base_log_odds,
    finite_log_odds,
    generator,
    one_thread,
)
from forewarn.models.restated.learner import HALF_LIFE, History, Learner, WeightedSum

# A target with fewer rows of either outcome gets no ensemble of its own.
MIN_EVENTS = 10

# The part of the further forecast that comes from trouble alone, up to horizon 2.
TROUBLE_SHARE = 0.25

EVENT, RESTATED, OTHER, TROUBLE = "event", "restated", "other", "trouble"
_TARGET_NAMES = {
    EVENT: "Real events",
    RESTATED: "Reports that would fail the coming tests",
    OTHER: "Real events that no test explains",
    TROUBLE: "Commoner trouble",
}


class RestatedClassifier(LogOddsClassifier):
    """Averages a classifier's log-odds with those of a forecast made from further targets.

    That forecast is the chance that a coming report fails the exchange's tests, or that an event
    comes for another reason. Commoner trouble helps to rank both, as their examples are few.
    ``run_folds`` builds this around any model; ``docs/accuracy.md`` has the method.

    Parameters
    ----------
    estimator : classifier
        Learns from the real events alone.
    horizon : int
    random_state : int, optional

    Attributes
    ----------
    estimator_ : classifier
    weight_ : float
        The estimator's share of the log-odds. It is a half where the rules have not changed, and
        less as the tests of the training years differ from the coming ones.
    causes_ : list of WeightedSum
        The log-odds of each way to the event. Without enough examples it is empty.
    trouble_ : WeightedSum or None
        The log-odds of an event as the forecast of trouble alone gives them.
    events_ : dict
        The number of examples of each target.
    """

    def __init__(
        self, estimator: BaseEstimator, *, horizon: int = 1, random_state: Seed = None
    ) -> None:
        self.estimator = estimator
        self.horizon = horizon
        self.random_state = random_state

    def fit(
        self,
        X: pd.DataFrame,
        y: ArrayLike,
        history: History | None = None,
        targets: pd.DataFrame | None = None,
    ) -> Self:
        """Fit the estimator on X and y, and the further forecast on ``history``.

        Parameters
        ----------
        X, y
        history : callable, optional
            Gives the columns of X for some of the index of ``targets``. Only a sample is asked for.
        targets : DataFrame, optional
            For any firm-years, 1, 0 or missing under ``event``, ``trouble``, ``fails_today`` (the
            coming tests) and ``failed_then`` (those of the report's own year).
        """
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.classes_, self.events_ = self.estimator_.classes_, {EVENT: int(np.asarray(y).sum())}
        self.columns_ = [name for name in X.select_dtypes(["number", "bool"]) if _timeless(name)]
        self.weight_ = 1.0
        self.causes_: list[WeightedSum] = []
        self.trouble_: WeightedSum | None = None
        if history is not None and targets is not None and self.columns_:
            with one_thread():
                self._fit_causes(lambda keys: history(keys)[self.columns_], targets)
        return self

    def _fit_causes(self, history: History, targets: pd.DataFrame) -> None:
        labels = _labels(targets, self.horizon)
        if list(labels) == [OTHER]:
            return
        rng = generator(self.random_state)
        learner = Learner(history, labels, self.horizon, rng)
        behind = [name for name in (OTHER, TROUBLE) if name in labels and _enough(labels[name])]
        if behind and labels[OTHER].nunique() == 2:
            self.causes_ = [learner.calibrated(OTHER, *behind)]
        else:
            self.causes_ = [WeightedSum([], [], base_log_odds(labels[OTHER].dropna().to_numpy()))]
        self.weight_ = 0.5
        if RESTATED in labels:
            self._add_tests(learner, labels, targets)
        self.events_ |= {name: int(labels[name].sum()) for name in labels if name != EVENT}

    def _add_tests(self, learner: Learner, labels: pd.DataFrame, targets: pd.DataFrame) -> None:
        today, then = targets["fails_today"], targets["failed_then"]
        self.causes_.append(learner.calibrated(RESTATED, RESTATED))
        # Not every firm that fails a test on these figures was designated.
        self.causes_[-1].intercept += float(np.log(_recent_share(targets[EVENT].where(then == 1))))
        agreement = _recent_share((today * then).where(today + then > 0))
        self.weight_ = agreement / (1 + agreement)
        if EVENT in labels:
            self.trouble_, self.trouble_share_ = learner.calibrated(EVENT, TROUBLE), TROUBLE_SHARE

    def _values(self, X: pd.DataFrame) -> np.ndarray:
        return np.ascontiguousarray(X[self.columns_].to_numpy(np.float32))

    def decision_function(self, X: pd.DataFrame) -> np.ndarray:
        """The log-odds of distress."""
        check_is_fitted(self)
        if isinstance(self.estimator_, LogOddsClassifier):
            direct = self.estimator_.decision_function(X)
        else:
            direct = finite_log_odds(self.estimator_.predict_proba(X)[:, 1])
        if not self.causes_:
            return direct
        values = self._values(X)
        further = _any_of(*(cause.log_odds(values) for cause in self.causes_))
        if self.trouble_:
            further += self.trouble_share_ * (self.trouble_.log_odds(values) - further)
        return self.weight_ * direct + (1 - self.weight_) * further

    @available_if(lambda self: hasattr(self.estimator, "contributions"))
    def contributions(self, X: pd.DataFrame) -> np.ndarray:
        """What each column adds to the log-odds, then the baseline: (n_rows, n_features + 1).

        Each row sums to ``decision_function``.
        """
        check_is_fitted(self)
        total = self.weight_ * self.estimator_.contributions(X)
        if self.causes_:
            values = self._values(X)
            further = _shared_out([cause.contributions(values) for cause in self.causes_])
            if self.trouble_:
                further += self.trouble_share_ * (self.trouble_.contributions(values) - further)
            total[:, [*X.columns.get_indexer(self.columns_), -1]] += (1 - self.weight_) * further
        return total

    def exhibits(self) -> list[Exhibit]:
        """The estimator's own, and what the score was learned from."""
        check_is_fitted(self)
        names = [_TARGET_NAMES[name] for name in self.events_]
        table = pd.DataFrame({"Target": names, "Examples": list(self.events_.values())})
        note = f"The model of real events gives {self.weight_:.0%} of the log-odds."
        own: list[Exhibit] = getattr(self.estimator_, "exhibits", list)()
        return [*own, Exhibit("What the score learned from", table, note)]


def _timeless(name: str) -> bool:
    """A financial column, unless it follows its own year's rules and so would teach those."""
    column = Column.parse(name)
    return column.feature_set == FINANCIAL and not follows_rules(column.name)


def _enough(labels: pd.Series) -> bool:
    return bool(min(labels.eq(0).sum(), labels.eq(1).sum()) >= MIN_EVENTS)


def _labels(targets: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """The targets with enough examples. Unless the tests are among them, every event is other."""
    labels = {OTHER: targets[EVENT]}
    if _enough(targets["fails_today"]):
        labels[RESTATED] = targets["fails_today"]
        labels[OTHER] = targets[EVENT].mask(targets["failed_then"] == 1)
    if _enough(targets["trouble"]):
        labels[TROUBLE] = targets["trouble"].mask(labels[OTHER] == 1, 1)
    if {RESTATED, TROUBLE} <= set(labels) and horizon <= 2 and _enough(targets[EVENT]):
        labels[EVENT] = targets[EVENT]
    return pd.DataFrame(labels)


def _recent_share(flags: pd.Series) -> float:
    """The share of ones among the flags that are known, with one more added. Later ones lead."""
    known = flags.dropna().to_frame()
    weight = recency_weights(known, len(known), HALF_LIFE) if len(known) else np.empty(0)
    return float((weight @ known.iloc[:, 0] + 1) / (weight.sum() + 1))


def _any_of(first: np.ndarray, second: np.ndarray | float = -np.inf) -> np.ndarray:
    """The log-odds that either of two independent things happens.

    >>> np.exp(_any_of(np.zeros(1), np.zeros(1))).round(6).tolist()
    [3.0]
    """
    return np.logaddexp(np.logaddexp(first, second), first + second)


def _shared_out(causes: list[np.ndarray]) -> np.ndarray:
    """Contributions to ``_any_of``: each cause's own, scaled to its Shapley value."""
    if len(causes) == 1:
        return causes[0]
    bases, ends = [parts[:, -1] for parts in causes], [parts.sum(axis=1) for parts in causes]
    total = np.zeros_like(causes[0])
    for own, other in ((0, 1), (1, 0)):
        start, end, beside = bases[own], ends[own], (bases[other], ends[other])
        share = np.mean([_any_of(end, at) - _any_of(start, at) for at in beside], axis=0)
        rate = np.divide(share, end - start, out=np.zeros_like(share), where=end != start)
        total += rate[:, None] * causes[own]
    total[:, -1] = _any_of(*bases)
    return total
