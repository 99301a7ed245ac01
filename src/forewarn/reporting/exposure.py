"""How much of a portfolio is in each grade, and on alert."""

import pandas as pd

from forewarn.panel.rows import IN_DISTRESS
from forewarn.panel.status import FORECAST, OVERDUE, TEST_FAILED
from forewarn.reporting.words import Words
from forewarn.watchlist.population import NEWLY_DESIGNATED

DISTRESSED = (IN_DISTRESS, NEWLY_DESIGNATED)
UNRANKED, TOTAL = "not ranked", "total"


def exposure(watchlist: pd.DataFrame, set_apart: pd.DataFrame, words: Words) -> pd.DataFrame:
    """The ``holdings``, ``position``, its ``share`` and the part ``on_alert``, for each ``band``.

    The bands are the firms in distress, the facts, the forecasts' grades from the worst, the other
    firms set apart, and the total. Amounts are in the portfolio's own unit. Without positions, the
    table is empty.
    """
    if "position" not in watchlist:
        return pd.DataFrame(columns=["band", "holdings", "position", "share", "on_alert"])
    band = watchlist["grade"].where(watchlist["status"] == FORECAST, watchlist["status"])
    distressed = set_apart["status"].isin([words.phrase(status) for status in DISTRESSED])
    apart = set_apart.assign(band=distressed.map({True: IN_DISTRESS, False: UNRANKED}), alert=False)
    held = pd.concat([watchlist.assign(band=band), apart])
    position = held["position"].astype(float)
    amounts = pd.DataFrame(
        {"holdings": 1, "position": position, "on_alert": position * held["alert"]}
    )
    table = amounts.groupby(held["band"].to_numpy()).sum()
    grades = sorted(set(band) - {TEST_FAILED, OVERDUE}, reverse=True)
    table = table.reindex([IN_DISTRESS, TEST_FAILED, OVERDUE, *grades, UNRANKED]).dropna()
    table.loc[TOTAL] = table.sum()
    table.insert(2, "share", table["position"] / (position.sum() or float("nan")))
    return table.reset_index(names="band")
