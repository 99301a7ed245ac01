"""The weighted-fusion random subspace of support vector machines."""

import math
from concurrent.futures import Executor, ThreadPoolExecutor
from copy import copy
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import roots_sh_legendre
from sklearn import config_context
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from forewarn.columns import FINANCIAL, Column, firm_groups, recency_weights
from forewarn.exhibits import Exhibit
from forewarn.models._base import LogOddsClassifier, Seed, generator, one_thread, rising_line
from forewarn.models._ranks import normal_scores, quantile_knots
from forewarn.models._sampling import deal_groups, thinned, undersample
from forewarn.models.subspace.evidence import fused_log_odds, fusion_slopes, optimised_weights
from forewarn.models.subspace.exhibits import subspace_exhibits
from forewarn.models.subspace.fusion_lasso import fusion_coefficients, telling_sets

ROWS_AT_ONCE = 512
# The points at which an explanation looks at the way from the typical firm to a given one.
PATH_POINTS = 5

Share = Annotated[float, Field(gt=0, le=1)]


class _Sample(NamedTuple):
    """The rows that the members learn from. ``cost`` gives both classes the same total."""

    X: np.ndarray
    y: np.ndarray
    cost: np.ndarray
    firms: np.ndarray


class FusionSubspaceClassifier(LogOddsClassifier):
    """RBF SVMs on features drawn by lasso weight, fused by the evidential reasoning rule.

    ``docs/subspace.md`` gives the formulas, and the departures from the paper.

    Parameters
    ----------
    n_members : int
    subspace_ratio : float
        The share of the features that each member draws (the paper's r).
    fusion_penalty : float or list of float
        How hard correlated features are pulled to one weight, per training row. From a list,
        cross-validation chooses, as it always does for the lasso's own penalty.
    uniform_share : float
        The part of the draw that ignores the weights. 1 is the plain random subspace.
    screen_sets : bool
        Whether sentiment and text are left out unless they clearly add to the financial set.
    C : float
        The cost of an error on the rarer class. The other costs less, by the ratio of their sizes.
    gamma : float
        The kernel is exp(-gamma * the mean squared difference of the standardised features).
    reliability : {"auc", "accuracy"}
    n_folds : int
        Folds of whole firms, behind the penalties, reliabilities, weights and calibration.
    exact_rows : int
        Up to this many training rows, all are used.
    healthy_per_event, max_rows : float, int
        Beyond that, healthy rows are sampled to this many per event, and then all rows to
        ``max_rows``. Costs and calibration make up for the rows left out.
    half_life : float or None
        The years over which a training row's weight halves.
    random_state : int, optional
    n_jobs : int, optional
        Threads, one member each. The result does not depend on it.

    Attributes
    ----------
    coefficients_, feature_weights_ : ndarray of shape (n_features,)
        The fusion lasso's estimate, and its absolute values as shares.
    subspaces_ : ndarray of shape (n_members, n_drawn)
    reliabilities_, member_weights_ : ndarray of shape (n_members,)

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(400, weights=[0.9], class_sep=2, random_state=0)
    >>> model = FusionSubspaceClassifier(random_state=0).fit(X[:300], y[:300])
    >>> model.score(X[300:], y[300:]) > 0.9
    True
    """

    _takes_gaps = True

    def __init__(
        self,
        *,
        n_members: PositiveInt = 10,
        subspace_ratio: Share = 0.3,
        fusion_penalty: NonNegativeFloat
        | Annotated[list[NonNegativeFloat], Field(min_length=1)] = 0.1,
        uniform_share: Share = 0.2,
        screen_sets: bool = True,
        C: PositiveFloat = 1.0,
        gamma: PositiveFloat = 0.2,
        reliability: Literal["auc", "accuracy"] = "auc",
        n_folds: Annotated[int, Field(ge=2)] = 3,
        exact_rows: PositiveInt = 2000,
        healthy_per_event: PositiveFloat = 4,
        max_rows: Annotated[int, Field(ge=100)] = 5000,
        half_life: PositiveFloat | None = 5,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_members = n_members
        self.subspace_ratio = subspace_ratio
        self.fusion_penalty = fusion_penalty
        self.uniform_share = uniform_share
        self.screen_sets = screen_sets
        self.C = C
        self.gamma = gamma
        self.reliability = reliability
        self.n_folds = n_folds
        self.exact_rows = exact_rows
        self.healthy_per_event = healthy_per_event
        self.max_rows = max_rows
        self.half_life = half_life
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _checked(self, X: ArrayLike, *y: ArrayLike) -> Any:
        options = {"dtype": np.float32, "ensure_all_finite": "allow-nan"}
        return validate_data(self, X, *y, reset=bool(y), **options)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.check_settings()
        values, target = self._checked(X, y)
        target = self._encode_target(target)
        rng = generator(self.random_state)
        rows = self._sampled_rows(target, rng)
        y = target[rows]
        recency = recency_weights(X, len(target), self.half_life)
        firms = firm_groups(X, len(target))[rows]
        if np.ptp(firms) == 0:
            raise ValueError("The training rows hold one firm, so none can be held out.")
        cost = _with_totals(recency[rows], y, np.full(2, self.C * np.bincount(target).min()))
        with one_thread(), ThreadPoolExecutor(effective_n_jobs(self.n_jobs)) as threads:
            sample = _Sample(self._fit_scaling(values[rows]), y, cost, firms)
            self.typical_ = sample.X[y == 0].mean(axis=0)
            seed = int(rng.integers(2**31))
            self._fit_members(sample, seed, threads)
            folds = deal_groups(y, firms, rng, self.n_folds)
            fused = self._fit_fusion(self._out_of_fold(sample, folds, seed, threads), sample)
            importance = _with_totals(recency[rows], y, np.bincount(target, recency))
            self.line_ = rising_line(fused, y, importance)
        return self

    def _sampled_rows(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if len(y) <= self.exact_rows:
            return np.arange(len(y))
        rows = undersample(y, self.healthy_per_event, rng)[0]
        return rows[thinned(y[rows], self.max_rows, np.random.RandomState(rng.integers(2**31)))[0]]

    def _fit_scaling(self, values: np.ndarray) -> np.ndarray:
        self.knots_ = quantile_knots(values)
        scores = normal_scores(values, self.knots_)
        spread = scores.std(axis=0)
        self.mean_ = scores.mean(axis=0)
        self.scale_ = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-9)
        return (scores - self.mean_) * self.scale_

    def _sets(self) -> np.ndarray:
        """A number for each column's feature set, 0 for the financial one."""
        names = getattr(self, "feature_names_in_", range(self.n_features_in_))
        return pd.factorize(np.array([FINANCIAL, *(Column.parse(n)[0] for n in names)]))[0][1:]

    def _draw_subspaces(self, sample: _Sample, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The lasso's coefficients, and each member's columns.

        One seed gives every fold the same luck, so that a member is much the same in each.
        """
        rng, sets, signs = np.random.default_rng(seed), self._sets(), 2 * sample.y - 1
        folds = deal_groups(sample.y, sample.firms, rng, self.n_folds)
        if not folds.any():
            folds = np.arange(len(folds)) % self.n_folds
        used = np.flatnonzero(telling_sets(sample.X, signs, folds, sets * self.screen_sets))
        penalties = np.atleast_1d(self.fusion_penalty).tolist()
        coefficients = np.zeros(len(sets))
        coefficients[used] = fusion_coefficients(sample.X[:, used], signs, folds, penalties)
        # The lasso can keep fewer features than a member draws, so the rest need a chance too.
        even = self.uniform_share / len(used)
        chance = (1 - self.uniform_share) * _shares(coefficients[used]) + even
        # The highest keys are a draw without replacement (Gumbel's trick). Columns take their luck
        # set by set, so that a set left out changes nothing for the others.
        luck = rng.gumbel(size=(len(sets), self.n_members))[sets.argsort(kind="stable").argsort()]
        order = np.argsort(-np.log(chance) - luck[used].T, axis=1)
        n_drawn = math.ceil(self.subspace_ratio * len(used) - 1e-9)
        return coefficients, np.sort(used[order[:, :n_drawn]], axis=1)

    def _fit_members(self, sample: _Sample, seed: int, threads: Executor) -> Self:
        self.coefficients_, self.subspaces_ = self._draw_subspaces(sample, seed)
        self.feature_weights_ = _shares(self.coefficients_)
        self.stretch_ = math.sqrt(self.gamma / self.subspaces_.shape[1])
        fits = threads.map(partial(self._fit_member, sample), range(self.n_members))
        duals, self.intercepts_ = map(np.array, zip(*fits, strict=True))
        support = duals.any(axis=0)
        self.support_, self.duals_ = sample.X[support].astype(np.float32), duals[:, support]
        return self

    def _fit_member(self, sample: _Sample, member: int) -> tuple[np.ndarray, float]:
        """The SVM's coefficient on each row, and its intercept."""
        seen, dual = self._seen_by(member, sample.X).astype(np.float32), np.zeros(len(sample.y))
        # One matrix product is far quicker than libsvm's entry by entry.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            svm = SVC(kernel="precomputed").fit(_kernel(seen, seen), sample.y, sample.cost)
        dual[svm.support_] = svm.dual_coef_[0]
        return dual, float(svm.intercept_[0])

    def _out_of_fold(
        self, sample: _Sample, folds: np.ndarray, seed: int, threads: Executor
    ) -> np.ndarray:
        """Margins, shape (n_rows, n_members), from members whose features too were chosen apart."""
        margins = np.zeros((len(folds), self.n_members))
        for fold in np.unique(folds):
            held, rest = folds == fold, _Sample(*(part[folds != fold] for part in sample))
            if np.ptp(rest.y):
                margins[held] = (
                    copy(self)._fit_members(rest, seed, threads)._margins(sample.X[held])
                )
        return margins

    def _seen_by(self, member: int, X: np.ndarray) -> np.ndarray:
        return X[:, self.subspaces_[member]] * self.stretch_

    def _fit_fusion(self, margins: np.ndarray, sample: _Sample) -> np.ndarray:
        """The fused out-of-fold log-odds. Both classes count alike until the last calibration."""
        y, balanced = sample.y, sample.cost / sample.cost.mean()
        self.member_lines_ = np.array([rising_line(own, y, balanced) for own in margins.T]).T
        log_odds = self._member_log_odds(margins)
        if self.reliability == "auc":
            self.reliabilities_ = np.array([roc_auc_score(y, own) for own in log_odds.T])
        else:
            self.reliabilities_ = ((margins > 0) == y[:, None]).mean(axis=0)
        self.member_weights_ = optimised_weights(log_odds, y, balanced, self.reliabilities_)
        return fused_log_odds(log_odds, self.member_weights_, self.reliabilities_)

    def _scaled(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return (normal_scores(self._checked(X), self.knots_) - self.mean_) * self.scale_

    def _machines(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each member's support vectors as it sees them, and their coefficients."""
        return [
            (self._seen_by(member, self.support_[dual != 0]), dual[dual != 0])
            for member, dual in enumerate(self.duals_)
        ]

    def _margins(self, values: np.ndarray) -> np.ndarray:
        margins = np.tile(self.intercepts_, (len(values), 1))
        with one_thread():
            for member, (support, dual) in enumerate(self._machines()):
                for rows in gen_batches(len(values), ROWS_AT_ONCE):
                    kernel = _kernel(self._seen_by(member, values[rows]), support)
                    margins[rows, member] += kernel @ dual
        return margins

    def _member_log_odds(self, margins: np.ndarray) -> np.ndarray:
        return margins * self.member_lines_[0] + self.member_lines_[1]

    def _log_odds(self, values: np.ndarray) -> np.ndarray:
        log_odds = self._member_log_odds(self._margins(values))
        fused = fused_log_odds(log_odds, self.member_weights_, self.reliabilities_)
        return np.polyval(self.line_, fused)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The log-odds of distress."""
        return self._log_odds(self._scaled(X))

    def _gradient(self, values: np.ndarray) -> np.ndarray:
        """The slope of the log-odds in each scaled feature."""
        margins, slopes = np.tile(self.intercepts_, (len(values), 1)), []
        for member, (support, dual) in enumerate(self._machines()):
            seen = self._seen_by(member, values)
            pull = _kernel(seen, support) * dual
            margins[:, member] += (total := pull.sum(axis=1))
            slopes.append(2 * (pull @ support - total[:, None] * seen))
        log_odds = self._member_log_odds(margins)
        rates = fusion_slopes(log_odds, self.member_weights_, self.reliabilities_)
        rates *= self.line_[0] * self.member_lines_[0] * self.stretch_
        gradient = np.zeros(values.shape)
        for drawn, rate, slope in zip(self.subspaces_, rates.T, slopes, strict=True):
            gradient[:, drawn] += rate[:, None] * slope
        return gradient

    def contributions(self, X: ArrayLike) -> np.ndarray:
        """What each column adds to the log-odds, then the baseline: (n_rows, n_features + 1).

        These are integrated gradients, along the line from the average healthy firm to the row.
        Each row sums to ``decision_function``; the baseline takes up the integration's error.
        """
        values = self._scaled(X)
        way, parts = values - self.typical_, np.zeros(values.shape)
        with one_thread():
            for rows in gen_batches(len(values), ROWS_AT_ONCE):
                for point, weight in zip(*roots_sh_legendre(PATH_POINTS), strict=True):
                    gradient = self._gradient(self.typical_ + point * way[rows])
                    parts[rows] += weight * way[rows] * gradient
        return np.column_stack([parts, self._log_odds(values) - parts.sum(axis=1)])

    def weight_table(self) -> pd.DataFrame:
        """Each column's ``feature_set``, ``weight`` and ``coefficient``, heaviest first."""
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        table = {
            "feature_set": [Column.parse(name).feature_set for name in names],
            "weight": self.feature_weights_,
            "coefficient": self.coefficients_,
        }
        return pd.DataFrame(table, names).sort_values("weight", ascending=False, kind="stable")

    def exhibits(self) -> list[Exhibit]:
        """The feature weights by set, each set's heaviest features, and the members' weights."""
        features = self.weight_table()
        members = {
            "Member": np.arange(len(self.subspaces_)) + 1,
            "Reliability": self.reliabilities_,
            "Weight": self.member_weights_,
        }
        return subspace_exhibits(features, pd.DataFrame(members))

    def search_space(self, trial: Any) -> dict[str, Any]:
        """Settings drawn by an Optuna trial. The first two are the paper's grids."""
        return {
            "subspace_ratio": trial.suggest_int("subspace_tenths", 1, 9) / 10,
            "fusion_penalty": trial.suggest_float("fusion_penalty", 0.001, 10, log=True),
            "C": trial.suggest_float("C", 0.1, 30, log=True),
            "gamma": trial.suggest_float("gamma", 0.05, 2, log=True),
        }


def _shares(coefficients: np.ndarray) -> np.ndarray:
    size = np.abs(coefficients)
    return size / size.sum() if size.any() else np.full(len(size), 1 / len(size))


def _with_totals(weight: np.ndarray, y: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The weights, scaled so that each class's add up to its total."""
    return weight * (totals / np.bincount(y, weight))[y]


def _kernel(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """exp(-squared distance), in place: scikit-learn's checks cost more than a small member."""
    kernel = 2 * rows @ others.T
    kernel -= (rows**2).sum(axis=1)[:, None]
    kernel -= (others**2).sum(axis=1)
    return np.exp(kernel, out=kernel)
