"""The backtest's headline table."""

import pandas as pd

from forewarn.evaluation.folds import REST_OF_YEAR
from forewarn.evaluation.metrics import AlertConfig, FirmBootstrap, alerts, compare_models


def backtest_rows(scores: pd.DataFrame, config: AlertConfig) -> pd.DataFrame:
    """The labelled rows of the backtest, each with the ``alert`` that it got on its scoring date.

    Beyond the first year, firms already designated or gone take up none of the review capacity.
    """
    scores = scores[scores["reported"] & (scores["horizon"] != REST_OF_YEAR)]
    reviewed = scores["probability"].mask(scores["apart"] & (scores["horizon"] > 1))
    cross_section = [scores[key] for key in ("model", "horizon", "fiscal_year")]
    return scores.assign(alert=alerts(reviewed, cross_section, config)).dropna(subset="label")


def leaderboard(rows: pd.DataFrame, firms: pd.DataFrame, leader: str, seed: int) -> pd.DataFrame:
    """Every measure by ``population`` ("all" or "main board"), horizon and model."""
    populations = [rows.assign(population="all")]
    on_main_board = rows["firm_id"].isin(firms.loc[firms["board"] == "main", "firm_id"])
    if 0 < on_main_board.sum() < len(rows):
        populations.append(rows[on_main_board].assign(population="main board"))
    bootstrap = FirmBootstrap(rows["firm_id"], seed)
    return compare_models(pd.concat(populations), ["population", "horizon"], bootstrap, leader)
