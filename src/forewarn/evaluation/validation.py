"""The backtest by model and horizon."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from forewarn.evaluation.folds import REST_OF_YEAR
from forewarn.evaluation.metrics import (
    COUNTS,
    AlertConfig,
    FirmBootstrap,
    alerts,
    compare_models,
    repeats,
)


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
    table = compare_models(pd.concat(populations), ["population", "horizon"], bootstrap, leader)
    return per_repeat(table, rows)


def per_repeat(measures: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Random folds score each row several times, which must not multiply the counts."""
    first = rows.iloc[0]
    times = repeats(rows[(rows["model"] == first["model"]) & (rows["horizon"] == first["horizon"])])
    return measures.assign(**measures[COUNTS] / times)


def curves(rows: pd.DataFrame, score: str = "probability") -> pd.DataFrame:
    """By model and horizon, the corners of the ROC, precision-recall and capture curves."""
    tables = []
    for (model, horizon), own in rows.groupby(["model", "horizon"], sort=False):
        if 0 < (rate := own["label"].mean()) < 1:
            false_rate, recall, _ = roc_curve(own["label"], own[score])
            reviewed = rate * recall + (1 - rate) * false_rate
            precision = rate * recall / np.where(reviewed > 0, reviewed, np.nan)
            points = {"false_rate": false_rate, "recall": recall, "precision": precision}
            keys = {"model": model, "horizon": horizon}
            tables.append(pd.DataFrame(keys | points | {"reviewed": reviewed}))
    return pd.concat(tables, ignore_index=True)
