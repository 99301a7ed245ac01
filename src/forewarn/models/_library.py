"""What a library's classifier needs to compete fairly on a whole market."""

from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from forewarn.models._base import LogOddsClassifier, Seed, rising_line, set_everywhere
from forewarn.models._ranks import normal_scores, quantile_knots
from forewarn.models._sampling import thinned

CALIBRATION_FOLDS = 3
ROWS_AT_ONCE = 2048
# Trees and neighbours answer exactly 0 or 1. Shrinking, unlike clipping, keeps the order.
_DOUBT = 1e-4


def _score(estimator: BaseEstimator, X: np.ndarray) -> np.ndarray:
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(X)
    return logit(_DOUBT + (1 - 2 * _DOUBT) * estimator.predict_proba(X)[:, 1].astype(float))


class LibraryClassifier(LogOddsClassifier):
    """Any classifier, with scaled inputs, a bounded number of rows and true probabilities.

    Parameters
    ----------
    estimator : classifier
    ranks : bool
        Whether it sees each column's normal scores. Raw ratios ruin distances and linear models.
    max_rows : int or None
        Beyond this, healthy rows are sampled, and the probabilities corrected for it.
    calibrate : bool
        Whether to fit Platt's line to out-of-fold scores, for a model whose own are not log-odds.
    random_state : int, optional
        Also seeds the estimator.
    """

    def __init__(
        self,
        estimator: BaseEstimator,
        *,
        ranks: bool = False,
        max_rows: Annotated[int, Field(ge=20)] | None = None,
        calibrate: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.ranks = ranks
        self.max_rows = max_rows
        self.calibrate = calibrate
        self.random_state = random_state

    def _inputs(self, values: np.ndarray) -> np.ndarray:
        return normal_scores(values, self.knots_) if self.ranks else values

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.check_settings()
        values, target = validate_data(self, X, y, dtype=np.float32)
        target = self._encode_target(target)
        rng = check_random_state(self.random_state)
        rows, self.offset_ = thinned(target, self.max_rows, rng)
        values, target = values[rows], target[rows]
        if self.ranks:
            self.knots_ = quantile_knots(values)
        inputs = self._inputs(values)
        estimator = set_everywhere(clone(self.estimator), random_state=rng.randint(2**31))
        self.line_ = self._line(estimator, inputs, target, rng) if self.calibrate else (1.0, 0.0)
        self.estimator_ = estimator.fit(inputs, target)
        return self

    @staticmethod
    def _line(
        estimator: BaseEstimator, X: np.ndarray, y: np.ndarray, rng: np.random.RandomState
    ) -> tuple[float, float]:
        if np.bincount(y).min() < CALIBRATION_FOLDS:
            return 1.0, float(logit(y.mean()))
        scores = np.empty(len(y))
        folds = StratifiedKFold(CALIBRATION_FOLDS, shuffle=True, random_state=rng)
        for train, held in folds.split(X, y):
            scores[held] = _score(clone(estimator).fit(X[train], y[train]), X[held])
        return rising_line(scores, y, rescale=True)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The log-odds of distress."""
        check_is_fitted(self)
        inputs = self._inputs(validate_data(self, X, dtype=np.float32, reset=False))
        return np.polyval(self.line_, _score(self.estimator_, inputs)) + self.offset_


class Neighbours(KNeighborsClassifier):
    """Asks for no more neighbours than a tenth of the rows, or a small sample would be one vote."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.n_neighbors: int = min(self.n_neighbors, len(y) // 10 + 1)
        return super().fit(X, y)


class GaussianSVC(ClassifierMixin, BaseEstimator):
    """``SVC(class_weight="balanced")`` with its RBF kernel as a matrix product, which is faster.

    The kernel is exp(-gamma * the mean squared difference of the columns). It is held in memory
    for all pairs of training rows.
    """

    def __init__(self, *, C: float = 1.0, gamma: float = 0.2) -> None:
        self.C = C
        self.gamma = gamma

    def _kernel(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return rbf_kernel(rows, others, gamma=self.gamma / rows.shape[1])

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.array([0, 1])
        if y.min() == y.max():
            # A bootstrap of tiny data can miss every event. Such a member abstains.
            self.support_, self.duals_, self.intercept_ = X[:1], np.zeros(1), 0.0
            return self
        svm = SVC(kernel="precomputed", C=self.C, class_weight="balanced")
        svm.fit(self._kernel(X, X), y)
        self.support_, self.duals_ = X[svm.support_], svm.dual_coef_[0]
        self.intercept_ = float(svm.intercept_[0])
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        batches = gen_batches(len(X), ROWS_AT_ONCE)
        margins = [self._kernel(X[rows], self.support_) @ self.duals_ for rows in batches]
        return np.concatenate(margins) + self.intercept_

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (self.decision_function(X) > 0).astype(int)
