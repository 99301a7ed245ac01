"""Which rows of a table are kept: A-shares, consolidated, at quarter ends, once each."""

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.codes import A_SHARE, B_SHARE
from forewarn.sources.layout import Layout, Role
from forewarn.sources.selection import Selection

PERIOD = ["firm_id", "period_end"]


def screen(layout: Layout, rows: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """The usable rows of all the files of one layout."""
    name = layout.name
    selection.count(name, "read", len(rows))
    if layout.a_share:
        rows = selection.drop(name, rows, rows["firm_id"].str.fullmatch(B_SHARE), "B-share")
        odd = ~rows["firm_id"].str.fullmatch(A_SHARE)
        rows = selection.drop(name, rows, odd, "not an A-share code")
    if "period_end" in rows:
        return _merge_repeats(name, _periods(layout, rows, selection), selection)
    return selection.drop(name, rows, rows.duplicated(), "repeated row")


def _periods(layout: Layout, rows: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    name = layout.name
    if "scope" in rows:
        parent = rows["scope"].str.upper().fillna("A") != "A"
        rows = selection.drop(name, rows, parent, "parent company only").drop(columns="scope")
    if "currency" in rows:
        foreign = rows["currency"].str.upper().fillna("CNY") != "CNY"
        rows = selection.drop(name, rows, foreign, "not in yuan").drop(columns="currency")
    end = rows["period_end"].dt
    rows = selection.drop(name, rows, end.is_year_start, "opening figures dated 1 January")
    rows = selection.drop(name, rows, ~rows["period_end"].dt.is_quarter_end, "not a quarter end")
    if layout.role in (Role.RATIOS, Role.YEARLY_NAMES):
        rows = selection.drop(name, rows, rows["period_end"].dt.month != 12, "interim period")
    return selection.drop(name, rows, rows.drop(columns=PERIOD).isna().all(axis=1), "no values")


def _merge_repeats(name: str, rows: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """One row per firm and period. Overlapping downloads may repeat a value but not change it."""
    repeated = rows.duplicated(PERIOD, keep=False)
    if not repeated.any():
        return rows
    repeats = rows[repeated]
    first = repeats.groupby(PERIOD).transform("first")
    for column in first:
        ours, theirs = repeats[column], first[column]
        same = np.isclose(ours, theirs, 1e-9, 0) if ours.dtype == float else ours == theirs
        if (differs := ours.notna() & ~same).any():
            raise _conflict(repeats, int(differs.argmax()), column)
    merged = repeats.assign(**first)
    merged = selection.drop(name, merged, merged.duplicated(PERIOD), "repeated row")
    return pd.concat([rows[~repeated], merged])


def _conflict(repeats: pd.DataFrame, at: int, column: str) -> ForewarnError:
    firm, end = repeats.iloc[at][PERIOD]
    versions = repeats.loc[(repeats["firm_id"] == firm) & (repeats["period_end"] == end), column]
    places = "; ".join(
        f"{file}, row {row} has {value}"
        for (file, row), value in versions.dropna().drop_duplicates().items()
    )
    return ForewarnError(
        f"Firm {firm} has conflicting values of {column} for {end:%Y-%m-%d}: {places}. "
        "Keep one version, preferably the first published."
    )
