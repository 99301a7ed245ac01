import logging

import pandas as pd

from forewarn.evaluation.folds import BacktestConfig, stratified_folds, walk_forward_folds
from forewarn.panel.labels import LabelConfig, label, observed_through, outcomes
from forewarn.tables import Provenance

logger = logging.getLogger(__name__)


def describe_target(provenance: Provenance) -> Provenance:
    """The provenance of the labels that the models learn."""
    return provenance


def find_outcomes(
    rows: pd.DataFrame,
    firms: pd.DataFrame,
    events: pd.DataFrame,
    provenance: Provenance,
    config: LabelConfig,
    scoring_date: str,
) -> pd.DataFrame:
    last_year = observed_through(provenance, config.observed_through)
    logger.info("Labels: %s, observed through %d", provenance.label_source, last_year)
    return outcomes(rows, firms, events, scoring_date, last_year)


def plan_folds(
    table: pd.DataFrame,
    provenance: Provenance,
    horizons: list[int],
    config: BacktestConfig,
    seed: int,
) -> pd.DataFrame:
    if provenance.dated:
        return walk_forward_folds(table, horizons, config)
    logger.warning("The table has no years, so it gets random folds, which are not out of time")
    rows = table.assign(label=label(table, 1)).dropna(subset="label")
    return stratified_folds(rows, horizon=1, n_splits=5, n_repeats=3, seed=seed)
