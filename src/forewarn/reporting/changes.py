"""What changed since the last list, and the report or event behind each change."""

from typing import Any

import numpy as np
import pandas as pd

from forewarn.panel.rows import GONE
from forewarn.panel.status import FORECAST, OVERDUE, TEST_FAILED
from forewarn.reporting.cells import dates
from forewarn.reporting.exposure import DISTRESSED
from forewarn.reporting.watchlist import WATCHED
from forewarn.reporting.words import Words
from forewarn.watchlist.population import NEWLY_GONE

# What a list keeps for the next one to be compared with.
_KEPT = {
    "firm_id": "str",
    "status": "str",
    "risk": float,
    "grade": "str",
    "alert": bool,
    "warning": "str",
    "news": "str",
    "latest_report": "datetime64[us]",
    "as_of": "datetime64[us]",
}


def as_last_list(market_list: pd.DataFrame | None) -> pd.DataFrame:
    """Without an earlier list, the same columns and no rows."""
    table = pd.DataFrame(columns=list(_KEPT)) if market_list is None else market_list
    return table[list(_KEPT)].astype(_KEPT)


def _as_forecasts(table: pd.DataFrame) -> pd.DataFrame:
    """A firm that has failed a test has no risk or grade to move from or to."""
    return table.assign(**table[["risk", "grade"]].where(table["status"] == FORECAST, axis=0))


def _kinds(now: pd.DataFrame, then: pd.DataFrame) -> pd.Series:
    """Each firm's gravest change, if it has one. The categories are in that order."""

    def became(*statuses: str) -> pd.Series:
        return now["status"].isin(statuses) & ~then["status"].isin(statuses)

    was_alert, watched = then["alert"].eq(True), then["status"].isin(WATCHED)
    graded = now["grade"].notna() & then["grade"].notna()
    kinds = {
        "designated": became(*DISTRESSED) & then["status"].notna(),
        "overdue": became(OVERDUE),
        "test_failed": became(TEST_FAILED),
        "new_alert": now["alert"] & ~was_alert,
        "left": now["status"].isin([GONE, NEWLY_GONE]) & watched,
        "set_apart": ~now["status"].isin(WATCHED) & watched,
        "grade_worse": graded & (now["grade"] > then["grade"]),
        "alert_cleared": was_alert & ~now["alert"],
        "grade_better": graded & (now["grade"] < then["grade"]),
    }
    # A cleared alert matters more than the grade that it ends in.
    kinds["grade_worse"] &= ~kinds["alert_cleared"]
    found = pd.Series(None, now.index, "str").case_when(
        [(held, kind) for kind, held in kinds.items()]
    )
    return found.astype(pd.CategoricalDtype(list(kinds), ordered=True))


def _detail(now: dict[Any, Any], then: dict[Any, Any], kind: str, words: Words) -> str:
    if kind in ("designated", "left", "set_apart"):
        status = words.phrase(now["status"])
        if pd.isna(now["since"]):
            return status
        since = dates(pd.Series([now["since"]]))[0]
        return words(
            "behind_status" if kind == "set_apart" else "behind_day", status=status, day=since
        )
    period = now["latest_report"]
    report = words(f"period_{period.month}", year=period.year)
    if kind == "overdue":
        return words("behind_overdue", report=report)
    is_new = not period <= then["latest_report"]
    facts = [
        words("behind_report", report=report) if is_new else np.nan,
        now["warning"] if now["warning"] != then["warning"] else np.nan,
        now["news"] if now["news"] != then["news"] else np.nan,
    ]
    if all(map(pd.isna, facts)):
        return words("behind_nothing")
    if kind in ("test_failed", "new_alert", "grade_worse"):
        facts.append(now["triggers"] if kind == "test_failed" else now["reason_1"])
    return words.joined(str(fact) for fact in facts if pd.notna(fact))


def changes(
    market_list: pd.DataFrame,
    last_list: pd.DataFrame,
    words: Words,
    portfolio: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """A row for each firm whose standing changed, the gravest first. Empty without a last list.

    ``kind`` is a key, ``change`` its words, and ``detail`` what lies behind it.
    """
    now = market_list.iloc[: len(market_list) if len(last_list) else 0]
    if portfolio is not None and len(portfolio):
        now = now[now["firm_id"].isin(portfolio.loc[portfolio["known"], "firm_id"])]
    then = now[["firm_id"]].merge(last_list, how="left").set_axis(now.index)
    now, then = _as_forecasts(now), _as_forecasts(then)
    kinds = _kinds(now, then).dropna().sort_values(kind="stable").astype("str")
    now, then = now.loc[kinds.index], then.loc[kinds.index]
    rows = zip(now.to_dict("records"), then.to_dict("records"), kinds, strict=True)
    details = [_detail(*row, words) for row in rows]
    table = now[["firm_id", "ticker", "name"]].assign(
        kind=kinds,
        change=pd.array(words.each("changed", kinds), "str"),
        detail=pd.array(details, "str"),
        risk_before=then["risk"],
        risk=now["risk"],
        grade_before=then["grade"],
        grade=now["grade"],
        last_list=last_list["as_of"].max(),
    )
    return table.reset_index(drop=True)
