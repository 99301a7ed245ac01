import pandas as pd

from forewarn.evaluation.metrics import AlertConfig
from forewarn.exhibits import Exhibit
from forewarn.features.imputer import PanelImputer
from forewarn.features.text.config import TextConfig
from forewarn.indicators import Indicator, with_own
from forewarn.models.building import ModelConfig
from forewarn.research import feature_sets
from forewarn.tables import Provenance


def compare_feature_sets(
    *,
    config: ModelConfig,
    text_config: TextConfig,
    alerts: AlertConfig,
    folds: pd.DataFrame,
    provenance: Provenance,
    imputer: PanelImputer,
    own_indicators: list[Indicator],
    seed: int,
    n_jobs: int,
    **tables: pd.DataFrame,
) -> list[Exhibit]:
    """The model on every combination of the feature sets. Nothing if there is no text."""
    return feature_sets.compare_feature_sets(
        config,
        text_config,
        folds=folds,
        tables=tables,
        dated=provenance.dated,
        imputer=imputer,
        indicators=with_own(own_indicators),
        alerts=alerts,
        seed=seed,
        n_jobs=n_jobs,
    )
