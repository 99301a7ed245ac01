import pandas as pd

from forewarn.evaluation.folds import BacktestConfig, plan_folds
from forewarn.features.inputs import with_earlier_years
from forewarn.indicators import Indicator, with_own
from forewarn.panel.labels import HORIZONS
from forewarn.panel.lag_panels import lag_panel, with_labels
from forewarn.tables import Provenance


def add_earlier_years(indicators: pd.DataFrame, own_indicators: list[Indicator]) -> pd.DataFrame:
    return with_earlier_years(indicators, with_own(own_indicators))


def build_panels(outcomes: pd.DataFrame, panel: pd.DataFrame) -> list[pd.DataFrame]:
    return [lag_panel(outcomes, panel, horizon) for horizon in HORIZONS]


def plan_backtest(
    outcomes: pd.DataFrame,
    vintages: pd.DataFrame,
    target: Provenance,
    horizons: list[int],
    config: BacktestConfig,
    seed: int,
    *lag_panels: pd.DataFrame,
) -> pd.DataFrame:
    """The folds, on the panels' labels. K-means labels are learned, and come in ``vintages``."""
    labelled = with_labels(outcomes, dict(zip(HORIZONS, lag_panels, strict=True)))
    return plan_folds(vintages if len(vintages) else labelled, target.dated, horizons, config, seed)
