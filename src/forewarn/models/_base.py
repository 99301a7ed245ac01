"""What the binary classifiers have in common."""

import sys
from contextlib import AbstractContextManager
from functools import cache, lru_cache
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ConfigDict, TypeAdapter, ValidationError
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from threadpoolctl import ThreadpoolController

Seed = int | np.random.RandomState | None


@cache
def _adapter(hint: Any) -> TypeAdapter:
    return TypeAdapter(hint, config=ConfigDict(arbitrary_types_allowed=True))


def one_thread() -> AbstractContextManager:
    """Holds BLAS and OpenMP to one thread, so that sums are added in one order on any machine."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the pools takes as long as a small fit, and only an import can add one."""
    return ThreadpoolController()


def set_everywhere(estimator: BaseEstimator, **settings: Any) -> BaseEstimator:
    """Set the given settings wherever the estimator has them, at any depth."""
    found = {path: path.split("__")[-1] for path in estimator.get_params()}
    return estimator.set_params(**{p: settings[n] for p, n in found.items() if n in settings})


class LogOddsClassifier(ClassifierMixin, BaseEstimator):
    """A binary classifier whose subclass gives ``decision_function`` as calibrated log-odds."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def check_settings(self) -> None:
        """Refuse a setting that does not fit its annotation in ``__init__``."""
        hints = get_type_hints(type(self).__init__, include_extras=True)
        for name, value in self.get_params(deep=False).items():
            try:
                _adapter(hints[name]).validate_python(value)
            except ValidationError as error:
                problem = error.errors()[0]
                key = ".".join([name, *(part for part in problem["loc"] if isinstance(part, str))])
                raise ValueError(
                    f"{key} cannot be {problem['input']!r}: {problem['msg']}"
                ) from None

    def _encode_target(self, y: np.ndarray) -> np.ndarray:
        """Set ``classes_`` and return y as 0 and 1."""
        check_classification_targets(y)
        if (kind := type_of_target(y)) != "binary":
            raise ValueError(f"Only binary classification is supported. The target is {kind}.")
        self.classes_, encoded = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The training rows hold one class only; both outcomes are needed.")
        return encoded

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The chances of staying healthy and of distress, shape (n_rows, 2)."""
        log_odds = self.decision_function(X)
        return np.column_stack([expit(-log_odds), expit(log_odds)])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likelier class. With rare events, rank on ``predict_proba`` instead."""
        likelier = (self.decision_function(X) > 0).astype(int)
        return self.classes_[likelier]


def base_log_odds(y: np.ndarray) -> float:
    """The log-odds of the rate of events, with half an event added (Jeffreys) to keep it finite."""
    return float(logit((y.sum() + 0.5) / (len(y) + 1)))


def platt_line(
    scores: np.ndarray, y: np.ndarray, weight: np.ndarray | None = None
) -> tuple[float, float]:
    """The slope and intercept that turn held-out scores into log-odds (Platt scaling)."""
    line = LogisticRegression().fit(scores[:, None], y, sample_weight=weight)
    return float(line.coef_[0, 0]), float(line.intercept_[0])


def rising_line(
    scores: np.ndarray, y: np.ndarray, weight: np.ndarray | None = None, *, rescale: bool = False
) -> tuple[float, float]:
    """Platt's line. Scores that point the wrong way get a nearly flat one, and keep their order.

    ``rescale`` is for scores of unknown width: the line's penalty would flatten narrow ones.
    """
    spread = (float(scores.std()) or 1.0) if rescale else 1.0
    slope, intercept = platt_line(scores / spread, y, weight)
    if slope > 0:
        return slope / spread, intercept
    return 1e-3, float(logit(np.average(y, weights=weight)))
