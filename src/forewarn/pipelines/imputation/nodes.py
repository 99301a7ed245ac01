import pandas as pd
from sklearn.base import clone

from forewarn.evaluation.folds import final_training_rows, headline
from forewarn.features.imputer import ImputationConfig, PanelImputer
from forewarn.tables import KEY, Provenance


def make_imputer(config: ImputationConfig) -> PanelImputer:
    """Unfitted: the backtest fits a clone on each year's training rows."""
    return PanelImputer(**dict(config))


def impute_final_panel(
    imputer: PanelImputer, folds: pd.DataFrame, target: Provenance, *panels: pd.DataFrame
) -> tuple[PanelImputer, pd.DataFrame]:
    """The headline panel, filled as in the final fit. For inspection: no score reads it."""
    horizon = headline(folds["horizon"].unique(), target.event == "st")
    panel = panels[horizon - 1].set_index([*KEY, "horizon", "label"])
    training = pd.MultiIndex.from_frame(final_training_rows(folds, horizon))
    fitted = clone(imputer).fit(panel[panel.index.droplevel([2, 3]).isin(training)])
    return fitted, fitted.transform(panel).reset_index()
