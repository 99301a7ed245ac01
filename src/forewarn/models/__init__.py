"""Distress models, as scikit-learn estimators that follow ``forewarn.columns``."""

from importlib import import_module
from typing import Any

from forewarn.models._base import LogOddsClassifier, one_thread, set_everywhere

# Each is imported when first used, so that a process loads only the libraries that it needs.
_MODULES = {
    "BaggingCascadeClassifier": "cascade.classifier",
    "BaseRateClassifier": "_base_rate",
    "paper_cascade": "cascade.classifier",
    "FactorBPClassifier": "factor_bp.classifier",
    "paper_factor_bp": "factor_bp.classifier",
    "FactorScores": "factor_bp.factors",
    "FusionSubspaceClassifier": "subspace.classifier",
    "RestatedClassifier": "restated.classifier",
    "SingleScoreClassifier": "_single_score",
    "XGBoostCNNBiLSTMClassifier": "hybrid.classifier",
    "paper_hybrid": "hybrid.classifier",
    "HYBRID_ABLATIONS": "hybrid.classifier",
}

__all__ = ["LogOddsClassifier", "one_thread", "set_everywhere", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
