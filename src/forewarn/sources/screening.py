"""Which rows of a table are kept: A-shares, consolidated, at quarter ends, once each."""

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.codes import B_SHARE, stock_code
from forewarn.sources.formats.cells import map_distinct
from forewarn.sources.layouts.layout import PERIOD, Layout, Role
from forewarn.sources.layouts.own import as_one_year
from forewarn.sources.selection import Selection
from forewarn.tables import date_in_year

ANNUAL = (Role.RATIOS, Role.YEARLY_NAMES, Role.PANEL)
INDISPENSABLE = (Role.BALANCE, Role.INCOME, Role.PANEL, Role.FLAT, Role.ST_EVENTS)
# Two formats can round the same figure differently in its last digits.
SAME_FIGURE = 1e-9


def screen(
    layout: Layout, rows: pd.DataFrame, codes: str | None, selection: Selection
) -> pd.DataFrame:
    """The usable rows of all the files of one layout. ``codes`` matches A-shares, if they are."""
    first_file = rows.index.levels[0][0]
    selection.count(layout.name, "read", len(rows))
    if layout.role is Role.FLAT:
        rows = as_one_year(rows)
    if codes:
        rows = _a_shares(layout.name, rows, codes, selection)
    elif "period_end" in rows:
        # Elsewhere a fiscal year may end in any month. Counting it from December is never early.
        rows = rows.assign(period_end=date_in_year(rows["period_end"].dt.year, "12-31"))
    if "period_end" not in rows:
        rows = selection.drop(layout.name, rows, rows.duplicated(), "repeated row")
    else:
        rows = _periods(layout, rows, selection)
        if layout.role is not Role.YEARLY_NAMES:  # Names are judged file by file.
            rows = merge_repeats(layout, rows, selection)
    if rows.empty and layout.role in INDISPENSABLE:
        raise ForewarnError(
            f"{first_file} has no usable row ({selection.describe(layout.name)}). "
            "Export it again as docs/data.md describes, or take it out of the input folder."
        )
    return layout.derive(rows) if layout.derive else rows


def _a_shares(name: str, rows: pd.DataFrame, codes: str, selection: Selection) -> pd.DataFrame:
    rows = rows.assign(firm_id=map_distinct(rows["firm_id"], stock_code, "str"))
    rows = selection.drop(name, rows, rows["firm_id"].str.fullmatch(B_SHARE), "B-share")
    odd = ~rows["firm_id"].str.fullmatch(codes)
    return selection.drop(name, rows, odd, "not an A-share code")


def _periods(layout: Layout, rows: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    end = rows["period_end"].dt
    about = rows.reindex(columns=["scope", "currency"]).astype("str")
    rows = rows.drop(columns=[*about, "report"], errors="ignore")
    reasons = {
        "parent company only": about["scope"].fillna("A") != "A",
        "not in yuan": about["currency"].fillna("CNY").str.upper() != "CNY",
        "opening figures dated 1 January": end.is_year_start,
        "not a quarter end": ~end.is_quarter_end,
        "interim period": (end.month != 12) & (layout.role in ANNUAL),
        "no values": rows.drop(columns=PERIOD).isna().all(axis=1),
    }
    keep = np.ones(len(rows), dtype=bool)
    for reason, unwanted in reasons.items():
        selection.count(layout.name, reason, (unwanted & keep).sum())
        keep &= ~unwanted.to_numpy()
    return rows[keep]


def merge_repeats(layout: Layout, rows: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """One row per firm and period. Overlapping downloads may repeat a value but not change it."""
    repeated = rows.duplicated(PERIOD, keep=False)
    if not repeated.any():
        return rows
    repeats = rows[repeated]
    first = repeats.groupby(PERIOD).transform("first")
    for column in first:
        ours, theirs = repeats[column], first[column]
        same = np.isclose(ours, theirs, SAME_FIGURE, 0) if ours.dtype == float else ours == theirs
        if (differs := ours.notna() & ~same).any():
            raise _conflict(repeats, int(differs.argmax()), column, layout)
    merged = pd.concat([repeats[PERIOD], first], axis=1)
    merged = selection.drop(layout.name, merged, merged.duplicated(PERIOD), "repeated row")
    return pd.concat([rows[~repeated], merged])


def _conflict(repeats: pd.DataFrame, at: int, field: str, layout: Layout) -> ForewarnError:
    firm, end = repeats.iloc[at][PERIOD]
    versions = repeats.loc[(repeats["firm_id"] == firm) & (repeats["period_end"] == end), field]
    places = " but ".join(
        f"{file}, row {row} has {value}"
        for (file, row), value in versions.dropna().drop_duplicates().head(2).items()
    )
    remedy = "Keep one row per firm and period, the first published."
    if "scope" in layout.optional:
        remedy += " If they are the consolidated and parent reports, export Typrep too."
    return ForewarnError(
        f"Firm {firm} has two values in column {layout.column(field)} for {end:%Y-%m-%d}: "
        f"{places}. {remedy}"
    )
