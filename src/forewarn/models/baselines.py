"""Rival models, each from its own library. ``docs/baselines.md`` says how they were set.

Each function takes the library's own settings, and ``ranks``, ``max_rows`` and ``calibrate`` of
``LibraryClassifier``.
"""

from collections.abc import Callable
from typing import Any

from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier
lazy from xgboost import XGBClassifier

from forewarn.models._library import GaussianSVC, LibraryClassifier, Neighbours

_ONE_THREAD_LIGHTGBM = {"n_jobs": 1, "verbosity": -1, "force_col_wise": True}
_SVM = {"C": 1.0, "gamma": 0.2}
_SVM_INPUTS = {"ranks": True, "max_rows": 3000, "calibrate": True}
# Small trees, each on few columns, with strong shrinkage: what rare events call for.
_BOOSTING = {
    "n_estimators": 200,
    "learning_rate": 0.04,
    "colsample_bytree": 0.3,
    "reg_lambda": 20,
    "max_bin": 63,
    "max_rows": 15_000,
}


def _baseline(kind: Callable[..., BaseEstimator], settings: dict[str, Any]) -> LibraryClassifier:
    around = {key: settings[key] for key in ("ranks", "max_rows", "calibrate") if key in settings}
    own = {key: settings[key] for key in settings.keys() - around}
    # LightGBM and XGBoost take any keyword, and would ignore a misspelt one.
    if isinstance(kind, type) and not kind.__module__.startswith(("sklearn", "forewarn")):
        known = {*kind().get_params(), *_ONE_THREAD_LIGHTGBM, *_BOOSTING}
        if unknown := sorted(own.keys() - known):
            raise TypeError(f"{kind.__name__} has no setting '{unknown[0]}'")
    return LibraryClassifier(kind(**own), **around)


def logit(**settings: Any) -> LibraryClassifier:
    """The penalty is ``alpha``, or its inverse ``C``."""
    own = {"max_iter": 1000, "ranks": True} | ({} if "C" in settings else {"alpha": 50})
    return _baseline(LogisticRegression, own | settings)


def lda(**settings: Any) -> LibraryClassifier:
    """Shrinkage copes with ratios that repeat one another."""
    own = {"solver": "lsqr", "shrinkage": 0.2, "ranks": True, "max_rows": 5000, "calibrate": True}
    return _baseline(LinearDiscriminantAnalysis, own | settings)


def decision_tree(**settings: Any) -> LibraryClassifier:
    own = {"criterion": "entropy", "max_depth": 4, "min_weight_fraction_leaf": 0.01}
    return _baseline(DecisionTreeClassifier, own | {"max_rows": 15_000} | settings)


def knn(**settings: Any) -> LibraryClassifier:
    own = {"n_neighbors": 100, "weights": "distance", "algorithm": "brute", "max_rows": 5000}
    return _baseline(Neighbours, own | {"ranks": True, "calibrate": True} | settings)


def neural_network(**settings: Any) -> LibraryClassifier:
    """Weight decay stands in for early stopping, which scikit-learn bases on accuracy."""
    own = {"hidden_layer_sizes": (32,), "alpha": 1.0, "max_iter": 500, "tol": 1e-3}
    return _baseline(MLPClassifier, own | {"ranks": True, "max_rows": 10_000} | settings)


def random_forest(**settings: Any) -> LibraryClassifier:
    own = {"n_estimators": 200, "criterion": "entropy", "min_samples_leaf": 5, "max_rows": 5000}
    return _baseline(RandomForestClassifier, own | settings)


def adaboost(**settings: Any) -> LibraryClassifier:
    own = {
        "estimator": DecisionTreeClassifier(max_depth=2, max_features="sqrt"),
        "n_estimators": 100,
        "learning_rate": 0.2,
    }
    return _baseline(AdaBoostClassifier, own | {"max_rows": 4000, "calibrate": True} | settings)


def xgboost(**settings: Any) -> LibraryClassifier:
    return _baseline(XGBClassifier, _BOOSTING | {"max_depth": 3, "n_jobs": 1} | settings)


def regularised_lightgbm(**settings: Any) -> LibraryClassifier:
    own = _ONE_THREAD_LIGHTGBM | _BOOSTING | {"num_leaves": 8}
    return _baseline(LGBMClassifier, own | settings)


def plain_lightgbm(**settings: Any) -> LibraryClassifier:
    """LightGBM at its defaults."""
    return _baseline(LGBMClassifier, _ONE_THREAD_LIGHTGBM | settings)


def svm(**settings: Any) -> LibraryClassifier:
    return _baseline(GaussianSVC, _SVM | _SVM_INPUTS | settings)


def _svm_ensemble(*, C: float, gamma: float, **bagging: Any) -> BaggingClassifier:
    return BaggingClassifier(GaussianSVC(C=C, gamma=gamma), **bagging)


def bagged_svm(**settings: Any) -> LibraryClassifier:
    """Ten SVMs, each on a bootstrap of the rows."""
    return _baseline(_svm_ensemble, _SVM | _SVM_INPUTS | settings)


def subspace_svm(**settings: Any) -> LibraryClassifier:
    """Ten SVMs, each on all rows and a share ``max_features`` of the columns, drawn evenly."""
    own = {"bootstrap": False, "max_features": 0.5}
    return _baseline(_svm_ensemble, _SVM | _SVM_INPUTS | own | settings)
