"""From a few lines of configuration to an unfitted model."""

import pkgutil
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

import pandas as pd
from pydantic import Field
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from forewarn.columns import FINANCIAL, TEXT
from forewarn.config import Config
from forewarn.errors import ForewarnError
from forewarn.features.inputs import AVAILABLE, OWN, FeatureConfig
from forewarn.features.text.terms import TermSelector
from forewarn.indicators import INDICATORS

# Data that gives under this share of a model's indicators is the user's own table, not statements.
FEW_INDICATORS = 0.25
_SYSTEMS = {
    "forewarn.models.BaggingCascadeClassifier",
    "forewarn.models.FusionSubspaceClassifier",
    "forewarn.models.FactorBPClassifier",
    "forewarn.models.XGBoostCNNBiLSTMClassifier",
}


class ModelConfig(Config):
    """One entry of the ``models`` parameter.

    ``estimator`` is the import path of a classifier, or of a function that returns one, and
    ``settings`` are its arguments. A setting can itself be ``{estimator: ..., settings: ...}``.
    A ``raw`` model treats gaps and text itself. ``trials`` is the budget for tuning.
    ``further_targets`` joins the model with what restated history teaches, which by default only
    the four systems do. With ``own_if_needed``, the user's own variables join ``features`` where
    the data gives too few of them.
    """

    estimator: str
    settings: dict[str, Any] = Field(default_factory=dict)
    features: FeatureConfig = FeatureConfig()
    raw: bool = False
    trials: int = Field(default=0, ge=0)
    further_targets: bool | None = None
    own_if_needed: bool = False
    # The package extra that the model needs, which is also the module to look for.
    extra: str | None = None

    @property
    def takes_targets(self) -> bool:
        """Whether the model is to be given the further targets."""
        return self.estimator in _SYSTEMS if self.further_targets is None else self.further_targets

    def features_for(self, tables: Mapping[str, pd.DataFrame]) -> FeatureConfig:
        """The features, as far as the tables of the feature sets have them."""
        features = self.features.resolved(tables)
        if not self.own_if_needed or OWN in features.indicators:
            return features
        wanted = set(features.indicators)
        asked = [name for name, known in INDICATORS.items() if wanted & {name, *known.sets}]
        if tables[FINANCIAL].reindex(columns=asked).notna().any().mean() >= FEW_INDICATORS:
            return features
        return features.model_copy(update={"indicators": [*features.indicators, OWN]})

    def missing_extra(self) -> str | None:
        needed = [self.extra, "optuna" if self.trials else None]
        return next((extra for extra in needed if extra and find_spec(extra) is None), None)


def _instance(estimator: str, settings: dict[str, Any] | None = None) -> BaseEstimator:
    arguments = {
        name: _instance(**value) if isinstance(value, dict) and "estimator" in value else value
        for name, value in (settings or {}).items()
    }
    instance = pkgutil.resolve_name(estimator)(**arguments)
    if hasattr(instance, "check_settings"):
        instance.check_settings()
    return instance


def build_estimator(name: str, config: ModelConfig) -> BaseEstimator:
    """The classifier alone. Any mistake in its entry is reported here, before any work."""
    if extra := config.missing_extra():
        raise ForewarnError(
            f"The model '{name}' needs {extra}, which is not installed. Run: pip install {extra}"
        )
    try:
        estimator = _instance(config.estimator, config.settings)
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise ForewarnError(f"models.{name} ({config.estimator}): {error}") from error
    if not hasattr(estimator, "predict_proba"):
        raise ForewarnError(f"models.{name}: {config.estimator} has no predict_proba.")
    if config.trials and not hasattr(estimator, "search_space"):
        raise ForewarnError(f"models.{name}.trials: {config.estimator} has no search_space.")
    return estimator


def build_model(name: str, config: ModelConfig, imputer: BaseEstimator) -> Pipeline:
    """The classifier behind everything else that learns, so that one fit refits them all."""
    steps = [] if config.raw else [("impute", clone(imputer))]
    if steps and (config.features.sets == AVAILABLE or TEXT in config.features.sets):
        steps.append(("terms", TermSelector(max_terms=config.features.max_terms)))
    return Pipeline([*steps, ("classify", build_estimator(name, config))])
