import logging

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.evaluation.metrics import AlertConfig
from forewarn.evaluation.validation import backtest_rows, leaderboard
from forewarn.indicators import Indicator, with_own
from forewarn.models.forecaster import Forecaster
from forewarn.reporting.watchlist import rank_firms

logger = logging.getLogger(__name__)


def measure_backtest(
    scores: pd.DataFrame, firms: pd.DataFrame, model: Forecaster, config: AlertConfig, seed: int
) -> pd.DataFrame:
    rows = backtest_rows(scores, config)
    if not rows["label"].any():
        raise ForewarnError(
            "The backtest's years hold no event whose outcome is known, so nothing can be "
            "measured. Choose an earlier backtest.first_year or shorter horizons, or add "
            "later events."
        )
    return leaderboard(rows, firms, model.name, seed)


def build_watchlist(
    *, model: Forecaster, outcomes: pd.DataFrame, own: list[Indicator], **tables: pd.DataFrame
) -> pd.DataFrame:
    latest = outcomes[outcomes["fiscal_year"] == model.fiscal_year]
    ranked = latest[~(latest["designated_early"] | latest["left_early"])]
    hazards = model.hazards(ranked, tables, with_own(own))
    return rank_firms(hazards, model.provenance["event"] == "st")


def export_watchlist(watchlist: pd.DataFrame) -> bytes:
    return watchlist.to_csv(index=False).encode("utf-8-sig")
