from forewarn.features.imputer import ImputationConfig, PanelImputer


def make_imputer(config: ImputationConfig) -> PanelImputer:
    """Unfitted: the backtest fits a clone on each year's training rows."""
    return PanelImputer(**dict(config))
