"""Distress models, as scikit-learn estimators that follow ``forewarn.columns``."""

from importlib import import_module
from typing import Any

from forewarn.models._base import LogOddsClassifier, one_thread, set_everywhere

# Each is imported when first used, so that a process loads only the libraries that it needs.
_MODULES = {
    "BaggingCascadeClassifier": "_cascade",
    "BaseRateClassifier": "_base_rate",
    "paper_cascade": "_cascade",
    "FactorBPClassifier": "_factor_bp",
    "paper_factor_bp": "_factor_bp",
    "FactorScores": "_factors",
    "FusionSubspaceClassifier": "_subspace",
    "SingleScoreClassifier": "_single_score",
    "XGBoostCNNBiLSTMClassifier": "_hybrid",
    "paper_hybrid": "_hybrid",
    "HYBRID_ABLATIONS": "_hybrid",
}

__all__ = ["LogOddsClassifier", "one_thread", "set_everywhere", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
