"""The members of a cascade level, and how they are trained."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, Self

import lightgbm as lgb
import numpy as np
from pydantic import Field
from sklearn.base import BaseEstimator, clone

from forewarn.config import Config
from forewarn.models._base import base_log_odds, bounded_logit, finite_log_odds, set_everywhere
from forewarn.models._ranks import normal_scores, quantile_knots
from forewarn.models._sampling import Draw
from forewarn.models.cascade.tree_shap import tree_shap

_LINEAR_PENALTY = 50


class BoosterSettings(Config):
    """LightGBM's settings, under its own names. Events are few, so the trees are small."""

    n_estimators: int = Field(default=40, ge=1)
    learning_rate: float = Field(default=0.15, gt=0)
    num_leaves: int = Field(default=8, ge=2)
    max_depth: int = -1
    min_child_samples: int = Field(default=10, ge=1)
    subsample: float = Field(default=1.0, gt=0, le=1)
    colsample_bytree: float = Field(default=0.3, gt=0, le=1)
    min_split_gain: float = Field(default=0.0, ge=0)
    reg_alpha: float = Field(default=0.0, ge=0)
    reg_lambda: float = Field(default=10.0, ge=0)
    max_bin: int = Field(default=31, ge=2)


def large_booster(n_columns: int) -> BoosterSettings:
    """For a signal that small trees cannot exhaust. A tree's columns are few enough to afford."""
    return BoosterSettings(
        n_estimators=100,
        learning_rate=0.1,
        num_leaves=20,
        colsample_bytree=min(0.7, 40 / n_columns),
        reg_lambda=1,
        max_bin=255,
    )


class ConstantMember:
    """Stands in where a draw holds one class, which only happens on tiny data."""

    def __init__(self, y: np.ndarray) -> None:
        self.value = base_log_odds(y)

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        return np.full(len(X), self.value)

    def contributions(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([np.zeros(X.shape), self.log_odds(X)])


class BoosterMember:
    """A LightGBM model, stored as LightGBM's own text and parsed only if it is asked."""

    def __init__(self, booster: lgb.Booster, offset: float) -> None:
        self.booster, self.offset = booster, offset

    @cached_property
    def text(self) -> str:
        return self.booster.model_to_string()

    @cached_property
    def booster(self) -> lgb.Booster:
        return lgb.Booster(model_str=self.text)

    def __getstate__(self) -> dict[str, Any]:
        return {"text": self.text, "offset": self.offset}

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(self.booster.predict(X, raw_score=True, num_threads=1)) + self.offset

    def contributions(self, X: np.ndarray) -> np.ndarray:
        """TreeSHAP values, and the expected log-odds as the last column."""
        values = tree_shap(self.booster, X)
        values[:, -1] += self.offset
        return values


class LinearMember:
    """A logit on normal scores. It extrapolates smoothly where trees have seen few events."""

    def __init__(self, knots: np.ndarray, slopes: np.ndarray, intercept: float) -> None:
        self.knots, self.slopes, self.intercept = knots, slopes, intercept

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        used = self.slopes != 0
        terms = normal_scores(X[:, used], self.knots[used]) * self.slopes[used]
        return terms.sum(axis=1) + self.intercept

    def contributions(self, X: np.ndarray) -> np.ndarray:
        terms = normal_scores(X, self.knots) * self.slopes
        return np.column_stack([terms, np.full(len(X), self.intercept)])


class EstimatorMember:
    """Any scikit-learn classifier with ``predict_proba``."""

    def __init__(self, estimator: BaseEstimator, offset: float) -> None:
        self.estimator, self.offset = estimator, offset

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        return finite_log_odds(self.estimator.predict_proba(X)[:, 1]) + self.offset


Member = ConstantMember | BoosterMember | LinearMember | EstimatorMember


def merged(members: Sequence[Member]) -> list[Member]:
    """Members with the same mean output. Logits average into one, which scores far quicker."""
    linear = [member for member in members if isinstance(member, LinearMember)]
    if len(linear) < len(members):
        return list(members)
    slopes = np.mean([member.slopes for member in linear], axis=0)
    intercept = float(np.mean([member.intercept for member in linear]))
    return [LinearMember(linear[0].knots, slopes, intercept)]


class Rows(NamedTuple):
    """A level's inputs. ``signs`` says which way the risk may move with each column."""

    X: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    signs: np.ndarray


class Trainer:
    """Trains members on draws from one level's inputs."""

    def __init__(self, rows: Rows) -> None:
        self.X, self.y, self.weight, self.signs = rows

    def for_target(self, y: np.ndarray) -> Self:
        """A trainer for other labels of the same rows, which need not be prepared again."""
        other = copy(self)
        other.y = y
        return other

    def train(self, draw: Draw, held_out: np.ndarray) -> tuple[Member, np.ndarray]:
        """A member, and its log-odds for the held-out rows."""
        if len(np.unique(self.y[draw.rows])) < 2:
            constant = ConstantMember(self.y[draw.rows])
            return constant, constant.log_odds(held_out)
        member = self._fit(draw)
        return member, self._predict(member, held_out) if len(held_out) else np.empty(0)

    def _fit(self, draw: Draw) -> Member:
        raise NotImplementedError

    def _predict(self, member: Any, rows: np.ndarray) -> np.ndarray:
        return member.log_odds(self.X[rows])


class BoosterTrainer(Trainer):
    """Bins the features once, then trains each member on a weighted subset of the bins."""

    def __init__(self, rows: Rows, settings: BoosterSettings) -> None:
        super().__init__(rows)
        # One thread a member, with a fixed layout, makes a member the same on any machine load.
        self._settings = settings.model_dump() | {
            "objective": "binary",
            "subsample_freq": int(settings.subsample < 1),
            "bin_construct_sample_cnt": 40 * settings.max_bin,
            "feature_pre_filter": False,
            "num_threads": 1,
            "force_col_wise": True,
            "verbosity": -1,
        }
        if rows.signs.any():
            # As text, because LightGBM copies its settings many times over for each member.
            self._settings["monotone_constraints"] = ",".join(map(str, rows.signs))
        self._bins = lgb.Dataset(rows.X, rows.y, params=self._settings).construct()

    def with_trees(self, settings: BoosterSettings) -> Self:
        """A trainer of other trees on the same bins."""
        other = copy(self)
        other._settings = self._settings | settings.model_dump(exclude={"max_bin"})
        return other

    def _fit(self, draw: Draw) -> Member:
        subset = self._bins.subset(draw.rows.tolist()).construct()
        subset.set_label(self.y[draw.rows])
        subset.set_weight(draw.counts * self.weight[draw.rows])
        # Otherwise LightGBM writes the model out and reads it back, at a third of the fit's cost.
        booster = lgb.train(
            self._settings | {"seed": draw.seed}, subset, keep_training_booster=True
        )
        return BoosterMember(booster, draw.offset)


class LinearTrainer(Trainer):
    """Takes the normal scores once for all members."""

    def __init__(self, rows: Rows) -> None:
        self._knots = quantile_knots(rows.X)
        scores = np.ascontiguousarray(normal_scores(rows.X, self._knots), np.float32)
        super().__init__(rows._replace(X=scores))

    def _fit(self, draw: Draw) -> Member:
        slopes, intercept = bounded_logit(
            self.X[draw.rows],
            self.y[draw.rows],
            draw.counts * self.weight[draw.rows],
            penalty=_LINEAR_PENALTY,
            lowest=np.where(self.signs > 0, 0, -np.inf),
            highest=np.where(self.signs < 0, 0, np.inf),
            tolerance=1e-3,
        )
        return LinearMember(self._knots, slopes, intercept + draw.offset)

    def _predict(self, member: LinearMember, rows: np.ndarray) -> np.ndarray:
        return self.X[rows] @ member.slopes.astype(np.float32) + member.intercept


class EstimatorTrainer(Trainer):
    """Clones a classifier for each member. Not all take weights, so drawn rows are repeated."""

    def __init__(self, rows: Rows, estimator: BaseEstimator) -> None:
        super().__init__(rows)
        self._estimator = estimator

    def _fit(self, draw: Draw) -> Member:
        member = set_everywhere(clone(self._estimator), random_state=draw.seed)
        rows = np.repeat(draw.rows, draw.counts)
        return EstimatorMember(member.fit(self.X[rows], self.y[rows]), draw.offset)
