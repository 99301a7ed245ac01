"""Which rows of a table are kept: A-shares, consolidated, at quarter ends, once each."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forewarn.errors import ForewarnError
from forewarn.sources.codes import B_SHARE, stock_code
from forewarn.sources.layouts.layout import OWN, PERIOD, Layout, Role
from forewarn.sources.layouts.own import as_one_year
from forewarn.sources.placeholders import STATEMENTS, has_no_statement, with_zeros_blank
from forewarn.sources.scale import check_year_to_date
from forewarn.sources.selection import Selection
from forewarn.tables import date_in_year

ANNUAL = (Role.RATIOS, Role.YEARLY_NAMES, Role.PANEL)
INDISPENSABLE = (Role.BALANCE, Role.INCOME, Role.PANEL, Role.FLAT, Role.ST_EVENTS)
# Two formats can round the same figure differently in its last digits.
SAME_FIGURE = 1e-9
# A year of 52 or 53 weeks can run this far into January.
LATEST_YEAR_END = pd.Timedelta(days=7)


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
    if "period_end" in rows and layout.role is not Role.ANNOUNCEMENTS:
        rows = with_zeros_blank(layout, rows)
    if layout.prepare:
        rows = layout.prepare(rows, partial(selection.drop, layout.name))
    if not (codes or layout.quarterly) and "period_end" in rows:
        rows = _as_fiscal_years(layout, rows, selection)
    if "period_end" not in rows:
        rows = selection.drop(layout.name, rows, _repeated(rows), "repeated row")
    else:
        rows = _periods(layout, rows, selection)
        if layout.role is not Role.YEARLY_NAMES:  # Names are judged file by file.
            rows = merge_repeats(layout, rows, selection)
    if layout.role in STATEMENTS:
        rows = with_zeros_blank(layout, rows)  # Again, for each line can come in a file of its own.
        rows = selection.drop(layout.name, rows, has_no_statement(layout, rows), "no values")
    if rows.empty and layout.role in INDISPENSABLE:
        raise ForewarnError(
            f"{first_file} has no usable row ({selection.describe(layout.name)}). "
            "Export it again as docs/data.md describes, or take it out of the input folder."
        )
    return layout.derive(rows) if layout.derive else rows


def _repeated(rows: pd.DataFrame) -> pd.Series:
    """Comparing whole rows is slow, and few dated ones share their firm and day."""
    if "date" in rows and not (same_day := rows.duplicated(["firm_id", "date"])).any():
        return same_day
    return rows.duplicated()


def _a_shares(name: str, rows: pd.DataFrame, codes: str, selection: Selection) -> pd.DataFrame:
    positions, written = pd.factorize(rows["firm_id"])
    code = written.map(stock_code).astype("str")
    unwanted = {
        "B-share": code.str.fullmatch(B_SHARE)[positions],
        "not an A-share code": ~code.str.fullmatch(codes)[positions],
    }
    return _without(name, rows.assign(firm_id=code.array.take(positions)), unwanted, selection)


def fiscal_years(ends: pd.Series) -> pd.Series:
    """The year in which each period ends, or the one before for the first days of January."""
    # Where most dates are 1 January, they are years that a program has made into dates.
    overrun = pd.Timedelta(0) if ends.dt.is_year_start.mean() > 0.5 else LATEST_YEAR_END
    return (ends - overrun).dt.year


def _as_fiscal_years(layout: Layout, rows: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """Outside China a fiscal year may end in any month. Counting from December is never early."""
    years = fiscal_years(rows["period_end"])
    dated = rows.assign(period_end=date_in_year(years, "12-31"))
    if not dated.duplicated(PERIOD).any():
        return dated
    ends = rows["period_end"].groupby([rows["firm_id"], years])
    if (counts := ends.nunique()).max() > 2 or (counts > 1).sum() > max(1, len(counts) / 2):
        raise ForewarnError(
            f"{layout.name} is quarterly: firm {counts.idxmax()[0]} has {counts.max()} dates in "
            f"{counts.idxmax()[1]}. Set quarterly under sources.tables, to year_to_date or single "
            "as its flows are, or select the annual rows with where."
        )
    earlier = rows["period_end"] < ends.transform("max")
    if "event" in rows:
        earlier &= rows["event"] != 1
    return selection.drop(layout.name, dated, earlier, "year end before a change of fiscal year")


def _with_interim_events(layout: Layout, rows: pd.DataFrame) -> pd.DataFrame:
    """A panel keeps its December rows, and an event marked in another row must not be lost."""
    firm, year = rows["firm_id"], rows["period_end"].dt.year
    december = rows["period_end"].dt.month == 12
    if december.all():
        return rows
    marked = rows["event"] == 1
    if layout.timing != "next_year":
        rows = rows.assign(event=rows["event"].groupby([firm, year]).transform("max"))
    kept = pd.MultiIndex.from_arrays([firm, year])[december & (rows["event"] == 1)]
    lost = marked & (year <= year[december].max())
    for years_back in (0, 1):
        lost &= ~pd.MultiIndex.from_arrays([firm, year - years_back]).isin(kept)
    if lost.any():
        file, row = lost.idxmax()
        raise ForewarnError(
            f"{file}, row {row} marks an event in a quarter, but no December row of the firm can "
            "carry it. Give the day of each event with event_date under sources.tables."
        )
    return rows


def _periods(layout: Layout, rows: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    if "event" in rows:
        rows = _with_interim_events(layout, rows)
    end = rows["period_end"].dt
    unwanted = {
        "parent company only": "scope" in rows and rows["scope"].fillna("A") != "A",
        "not in yuan": "currency" in rows and rows["currency"].fillna("CNY") != "CNY",
        "opening figures dated 1 January": end.is_year_start,
        "not a quarter end": ~end.is_quarter_end,
    }
    rows = rows.drop(columns=["scope", "currency", "report"], errors="ignore")
    rows = _without(layout.name, rows, unwanted, selection)
    check_year_to_date(rows)
    dates = [] if layout.role is Role.PUBLICATION else ["published_on"]
    unwanted = {
        "interim period": layout.role in ANNUAL and rows["period_end"].dt.month != 12,
        "no values": rows.drop(columns=[*PERIOD, *dates], errors="ignore").isna().all(axis=1),
    }
    return _without(layout.name, rows, unwanted, selection)


def _without(
    name: str, rows: pd.DataFrame, unwanted: Mapping[str, ArrayLike], selection: Selection
) -> pd.DataFrame:
    """Drop the marked rows at one go, and count each under its first reason."""
    keep = np.ones(len(rows), dtype=bool)
    for reason, marked in unwanted.items():
        dropped = keep & np.asarray(marked, dtype=bool)
        selection.count(name, reason, dropped.sum())
        keep &= ~dropped
    return rows if keep.all() else rows[keep]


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
    rows = repeats[(repeats["firm_id"] == firm) & (repeats["period_end"] == end)]
    versions = rows[field]
    places = " but ".join(
        f"{file}, row {row} has {value}"
        for (file, row), value in versions.dropna().drop_duplicates().head(2).items()
    )
    remedy = "Keep one row per firm and period, the first published."
    if "scope" in layout.optional:
        remedy += " If they are the consolidated and parent reports, export Typrep too."
    words = [name for name in rows.select_dtypes("str") if name.startswith(OWN)]
    if telling := next((name for name in words if rows[name].nunique() > 1), None):
        column, value = layout.column(telling), rows[telling].dropna().iloc[0]
        remedy = (
            f"{column} tells the rows apart: select one kind, as in where: {{{column}: {value}}}."
        )
    elif layout.all_but is not None and rows.index[0][0].endswith("]"):
        remedy += " To read one sheet only, set sheet under sources.tables."
    return ForewarnError(
        f"Firm {firm} has two values in column {layout.column(field)} for {end:%Y-%m-%d}: "
        f"{places}. {remedy}"
    )
