"""What the binary classifiers have in common."""

import sys
from contextlib import AbstractContextManager
from functools import cache, lru_cache
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ConfigDict, TypeAdapter, ValidationError
from scipy.optimize import Bounds, minimize
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from threadpoolctl import ThreadpoolController

Seed = int | np.random.RandomState | None

_LEAST_SLOPE = 1e-3
_DOUBT = 1e-6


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


def generator(seed: Seed) -> np.random.Generator:
    """NumPy's newer generator, from whatever scikit-learn takes as a ``random_state``."""
    return np.random.default_rng(check_random_state(seed).randint(2**31))


def set_everywhere(estimator: BaseEstimator, **settings: Any) -> BaseEstimator:
    """Set the given settings wherever the estimator has them, at any depth."""
    found = {path: path.split("__")[-1] for path in estimator.get_params()}
    return estimator.set_params(**{p: settings[n] for p, n in found.items() if n in settings})


class LogOddsClassifier(ClassifierMixin, BaseEstimator):
    """A binary classifier whose subclass gives ``decision_function`` as calibrated log-odds."""

    _takes_gaps = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = self._takes_gaps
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


def base_log_odds(y: np.ndarray, weight: np.ndarray | None = None) -> float:
    """The log-odds of the rate of events, with half an event added (Jeffreys) to keep it finite."""
    weight = np.ones(len(y)) if weight is None else weight
    return float(logit((y @ weight + 0.5) / (weight.sum() + 1)))


def finite_log_odds(probability: np.ndarray) -> np.ndarray:
    """Trees and neighbours answer exactly 0 or 1."""
    return logit(probability.astype(float).clip(_DOUBT, 1 - _DOUBT))


def rising_line(
    scores: np.ndarray, y: np.ndarray, weight: np.ndarray | None = None, *, rescale: bool = False
) -> tuple[float, float]:
    """The slope and intercept that turn held-out scores into log-odds (Platt scaling).

    Scores that point the wrong way get a nearly flat line, and keep their order. ``rescale`` is
    for scores of unknown width: the line's penalty would flatten narrow ones.
    """
    spread = (float(scores.std()) or 1.0) if rescale else 1.0
    (slope,), intercept = bounded_logit(scores[:, None] / spread, y, weight, lowest=_LEAST_SLOPE)
    return float(slope) / spread, intercept


def bounded_logit(
    X: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray | None = None,
    *,
    penalty: float = 1.0,
    prior: ArrayLike = 0.0,
    lowest: ArrayLike = -np.inf,
    highest: ArrayLike = np.inf,
    tolerance: float = 1e-6,
) -> tuple[np.ndarray, float]:
    """A logit's slopes and intercept. scikit-learn's cannot hold the slopes between bounds.

    It minimises the weighted sum of log losses + penalty / 2 * ||slopes - prior||^2.
    """
    weight = np.ones(len(y)) if weight is None else weight
    share, stiffness = weight / weight.sum(), penalty / weight.sum()
    centre = X.mean(axis=0)
    centred = X - centre

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        z = (centred @ line[1:].astype(X.dtype)).astype(float) + line[0]
        error, pull = share * (expit(z) - y), line[1:] - prior
        value = share @ (np.logaddexp(0, z) - y * z) + stiffness / 2 * pull @ pull
        return value, np.r_[error.sum(), error.astype(X.dtype) @ centred + stiffness * pull]

    low, high = (np.broadcast_to(end, X.shape[1]) for end in (lowest, highest))
    start = np.r_[base_log_odds(y, weight), np.clip(prior, low, high)]
    bounds = Bounds(np.r_[-np.inf, low], np.r_[np.inf, high])
    options = {"gtol": tolerance, "ftol": 1e-12}
    line = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return line[1:], float(line[0] - centre @ line[1:])
