"""The ranked list of firms, and those that stand apart from it."""

from collections.abc import Sequence

import pandas as pd

from forewarn.evaluation.metrics import AlertConfig, alerts
from forewarn.reporting.reasons import Peers
from forewarn.reporting.words import Words
from forewarn.rules import TESTS
from forewarn.tables import KEY
from forewarn.watchlist.grades import grade
from forewarn.watchlist.scoring import DISTRESSED, RANKED

_SUFFIXES = {"SSE": ".SH", "SZSE": ".SZ", "BSE": ".BJ"}


def _identity(firm_ids: pd.Series, firms: pd.DataFrame) -> pd.DataFrame:
    """Excel strips a CSV file's leading zeros, but not those of a ticker such as 000001.SZ."""
    facts = firms.set_index("firm_id").reindex(firm_ids).reset_index()
    ticker = facts["firm_id"] + facts["exchange"].map(_SUFFIXES).astype("str")
    return facts.assign(ticker=ticker)[["firm_id", "ticker", "name", "industry"]]


def rank_firms(
    forecasts: pd.DataFrame, firms: pd.DataFrame, grades: Sequence[float], config: AlertConfig
) -> pd.DataFrame:
    """The ``forecasts`` from the riskiest down, with each firm's grade, standing and change."""
    table = forecasts.sort_values(["risk", "firm_id"], ascending=[False, True], ignore_index=True)
    now, before = table["risk"], table.pop("previous_risk")
    percentile = Peers(table["firm_id"], firms).percentile(now.set_axis(table["firm_id"]))
    table = pd.concat([_identity(table.pop("firm_id"), firms), table], axis=1)
    table.insert(0, "rank", table.index + 1)
    return table.assign(
        grade=grade(now, grades),
        alert=alerts(now, [table["fiscal_year"]], config),
        peer_percentile=percentile.to_numpy(),
        previous_risk=before,
        change=now - before,
        previous_grade=grade(before, grades),
    )


def triggers_met(rows: pd.DataFrame, triggers: pd.DataFrame, words: Words) -> pd.Series:
    """For each row, the exchange's tests that its annual report fails."""
    failed = rows[KEY].merge(triggers, how="left")[list(TESTS)].eq(True).to_numpy()
    names = pd.Index([words(f"test_{test}") for test in TESTS])
    met = [words.joined(names[row]) if row.any() else None for row in failed]
    return pd.Series(met, rows.index, dtype="str")


def set_apart(
    population: pd.DataFrame,
    firms: pd.DataFrame,
    portfolio: Sequence[str] | None,
    words: Words,
) -> pd.DataFrame:
    """Firms already in distress, the newest first. For a portfolio, every code that has no rank."""
    latest = population[population["fiscal_year"] == population["fiscal_year"].max()]
    table = latest[latest["status"].isin(DISTRESSED)]
    if portfolio is not None:
        table = pd.DataFrame({"firm_id": portfolio}, dtype="str").merge(latest, how="left")
        known = table["firm_id"].isin(firms["firm_id"])
        why = known.map({True: "no report for the year", False: "unknown code"})
        table = table.assign(status=table["status"].fillna(why))
        table = table[table["status"] != RANKED]
    table = table.sort_values(["since", "firm_id"], ascending=[False, True], ignore_index=True)
    status = table["status"].map(words.phrase).astype("str")
    return _identity(table["firm_id"], firms).assign(status=status, since=table["since"])
