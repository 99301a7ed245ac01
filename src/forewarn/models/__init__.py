"""Distress models, as scikit-learn estimators that follow ``forewarn.columns``.

Each is imported when first used, so that a process loads only the libraries that it needs.
"""

from forewarn.models._base import LogOddsClassifier, one_thread, set_everywhere
lazy from forewarn.models._base_rate import BaseRateClassifier
lazy from forewarn.models._single_score import SingleScoreClassifier
lazy from forewarn.models.cascade.classifier import BaggingCascadeClassifier, paper_cascade
lazy from forewarn.models.factor_bp.classifier import FactorBPClassifier, paper_factor_bp
lazy from forewarn.models.factor_bp.factors import FactorScores
lazy from forewarn.models.hybrid.classifier import (
    HYBRID_ABLATIONS,
    XGBoostCNNBiLSTMClassifier,
    paper_hybrid,
)
lazy from forewarn.models.restated.classifier import RestatedClassifier
lazy from forewarn.models.subspace.classifier import FusionSubspaceClassifier

__all__ = [
    "HYBRID_ABLATIONS",
    "BaggingCascadeClassifier",
    "BaseRateClassifier",
    "FactorBPClassifier",
    "FactorScores",
    "FusionSubspaceClassifier",
    "LogOddsClassifier",
    "RestatedClassifier",
    "SingleScoreClassifier",
    "XGBoostCNNBiLSTMClassifier",
    "one_thread",
    "paper_cascade",
    "paper_factor_bp",
    "paper_hybrid",
    "set_everywhere",
]
