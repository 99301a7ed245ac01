"""The backtest by model and horizon."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import REST_OF_YEAR
from forewarn.evaluation.metrics import (
    COUNTS,
    AlertConfig,
    FirmBootstrap,
    alert_shares,
    compare_models,
    repeats,
)


def backtest_rows(scores: pd.DataFrame, config: AlertConfig) -> pd.DataFrame:
    """The labelled rows of the backtest, with an ``alert`` on the riskiest of each year's."""
    rows = scores[scores["reported"] & (scores["horizon"] != REST_OF_YEAR)].dropna(subset="label")
    cross_section = [rows[key] for key in ("model", "horizon", "fiscal_year")]
    return rows.assign(alert=alert_shares(rows["probability"], cross_section, config))


def measurable(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, unless they hold no event."""
    if not rows["label"].any():
        raise ForewarnError(
            "The backtest's years hold no event whose outcome is known, so nothing can be "
            "measured. Choose an earlier backtest.first_year or shorter horizons, or add "
            "later events."
        )
    return rows


def leaderboard(
    rows: pd.DataFrame,
    firms: pd.DataFrame,
    leader: str,
    seed: int,
    config: AlertConfig,
) -> pd.DataFrame:
    """Every measure of ``backtest_rows`` by ``population``, horizon and model.

    The populations are "all" and "main board", whose alerts are set again among its own firms.
    """
    populations = [rows.assign(population="all")]
    main = rows[rows["firm_id"].isin(firms.loc[firms["board"] == "main", "firm_id"])]
    if 0 < len(main) < len(rows):
        main = backtest_rows(main, config)
        populations.append(main.assign(population="main board"))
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
