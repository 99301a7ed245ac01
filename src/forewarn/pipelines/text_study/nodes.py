import logging

import pandas as pd

from forewarn.columns import FINANCIAL, TEXT
from forewarn.evaluation import feature_sets
from forewarn.evaluation.metrics import AlertConfig
from forewarn.exhibits import Exhibit
from forewarn.features.imputer import PanelImputer
from forewarn.features.inputs import AVAILABLE, available_sets, build_features
from forewarn.features.text.config import TextConfig
from forewarn.indicators import Indicator, with_own
from forewarn.models.building import ModelConfig, build_model
from forewarn.tables import KEY, Provenance

logger = logging.getLogger(__name__)


def compare_feature_sets(
    *,
    config: ModelConfig,
    text_config: TextConfig,
    alerts: AlertConfig,
    folds: pd.DataFrame,
    provenance: Provenance,
    imputer: PanelImputer,
    own: list[Indicator],
    seed: int,
    n_jobs: int,
    **tables: pd.DataFrame,
) -> list[Exhibit]:
    """The model on every combination of the feature sets. Nothing if there is no text."""
    if available_sets(tables) == [FINANCIAL]:
        return []
    with_text = tables[TEXT] if len(tables[TEXT]) else tables[FINANCIAL]
    plan = feature_sets.study_folds(folds, with_text[KEY], text_config, dated=provenance.dated)
    if plan.empty:
        logger.warning(feature_sets.TOO_LITTLE_TEXT[0])
        return [feature_sets.not_compared()]
    features = config.features.model_copy(update={"sets": AVAILABLE})
    model = build_model("subspace", config.model_copy(update={"features": features}), imputer)
    X = build_features(plan[KEY].drop_duplicates(), tables, features, with_own(own))
    scores = feature_sets.score_combinations(model, X, plan, seed=seed, n_jobs=n_jobs)
    table = feature_sets.measure_combinations(scores, alerts, seed)
    return [feature_sets.comparison(table, plan, dated=provenance.dated)]
