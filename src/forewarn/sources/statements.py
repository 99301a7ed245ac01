"""The ``statements`` and ``ratios`` tables, joined from every table that has periods."""

from collections.abc import Iterable

import pandas as pd

from forewarn.sources.layouts.layout import OWN, PERIOD, Layout, Role, Tables, with_role
from forewarn.sources.layouts.line_names import KEY_FIGURES
from forewarn.sources.scale import check_units
from forewarn.sources.selection import Selection
from forewarn.tables import ITEMS, statutory_deadline

NO_PERIODS = pd.DataFrame(
    {"firm_id": pd.Series(dtype="str"), "period_end": pd.Series(dtype="datetime64[us]")}
)
OWN_ROLES = (Role.PANEL, Role.FLAT)


def build_reports(tables: Tables, selection: Selection) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``statements`` and ``ratios``, each with ``available_on``."""
    check_units(tables)
    dated = {
        layout: _possible_dates(layout, rows, selection)
        for layout, rows in tables.items()
        if "published_on" in rows and not _is_beside(layout, tables)
    }
    # The dates of a user's extra columns say nothing about the statements.
    of_statements = [
        rows
        for layout, rows in dated.items()
        if layout.role is Role.PUBLICATION or set(rows) & set(ITEMS)
    ]
    tables, awaited = _in_time(tables, of_statements, selection)
    return (
        _with_availability(_statements(tables, selection), [*of_statements, *awaited]),
        _with_availability(_ratios(tables), [*dated.values(), *awaited]),
    )


def _is_beside(layout: Layout, tables: Tables) -> bool:
    """Key figures are the report itself only in a folder without statements."""
    has_statements = bool(with_role(tables, Role.BALANCE, Role.INCOME))
    return layout.beside or (layout is KEY_FIGURES and has_statements)


def _in_time(
    tables: Tables, of_statements: list[pd.DataFrame], selection: Selection
) -> tuple[Tables, list[pd.DataFrame]]:
    """The tables without what was added to a report too late, and the rows that it waits for.

    A report has one date. So it waits for an opinion or a key figure, but not past its deadline.
    Only an annual report without a date does so, as it cannot have come out before its audit.
    """
    tables, awaited = dict(tables), []
    for layout, rows in tables.items():
        if "published_on" in rows and _is_beside(layout, tables):
            own, deadline = _published(rows, of_statements), statutory_deadline(rows["period_end"])
            later = rows["published_on"] > own.fillna(deadline)
            audited = own.isna() & (rows["period_end"].dt.month == 12) & ("audit_opinion" in rows)
            too_late = later & (rows["published_on"] > deadline) & ~audited
            reason = "published after the statements and their deadline"
            tables[layout] = selection.drop(layout.name, rows, too_late, reason)
            awaited.append(rows[later & ~too_late])
    return tables, awaited


def _join_periods(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One row per firm and period. Where two layouts give a field, the earlier layout wins."""
    parts = [part for part in parts if part.shape[1] > len(PERIOD)]
    keys = pd.concat([NO_PERIODS, *(part[PERIOD] for part in parts)], ignore_index=True)
    # Aligning on one number is several times faster than joining on a text and a date.
    keys.index = keys.groupby(PERIOD).ngroup().to_numpy()
    periods = keys[~keys.index.duplicated()].sort_index().reset_index(drop=True)
    fields, start = dict(periods.items()), 0
    for part in parts:
        rows = keys.index[start : start + len(part)].get_indexer(periods.index)
        for name, column in part.drop(columns=PERIOD).items():
            values = pd.Series(column.array.take(rows, allow_fill=True), copy=False)
            fields[name] = fields[name].fillna(values) if name in fields else values
        start += len(part)
    return pd.DataFrame(fields, copy=False)


def _statements(tables: Tables, selection: Selection) -> pd.DataFrame:
    """Every period with a statement. A year needs both statements if the folder has both kinds."""
    parts = with_role(tables, Role.BALANCE, Role.INCOME, Role.ITEMS)
    for role, statement in (Role.BALANCE, "balance sheet"), (Role.INCOME, "income statement"):
        if not (found := with_role(tables, role)):
            continue
        reported = pd.concat(map(_year_ends, found.values()), ignore_index=True).drop_duplicates()
        for layout, rows in parts.items():
            if layout.role is not role:
                alone = rows["period_end"].dt.month == 12
                matches = _year_ends(rows).merge(reported, how="left", indicator=True)["_merge"]
                alone.loc[alone.to_numpy(copy=True)] = (matches != "both").to_numpy()
                reason = f"year without its {statement}"
                parts[layout] = selection.drop(layout.name, rows, alone, reason)
    parts |= with_role(tables, *OWN_ROLES)
    joined = _join_periods(rows.filter([*PERIOD, *ITEMS]) for rows in parts.values())
    return joined.reindex(columns=[*PERIOD, *ITEMS])


def _year_ends(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.loc[rows["period_end"].dt.month == 12, PERIOD]


def _ratios(tables: Tables) -> pd.DataFrame:
    parts = list(with_role(tables, Role.RATIOS).values())
    for rows in with_role(tables, *OWN_ROLES).values():
        names = {field: field.removeprefix(OWN) for field in rows if field.startswith(OWN)}
        parts.append(rows[[*PERIOD, *names]].rename(columns=names))
    ratios = _join_periods(parts).copy()  # Into one block: there can be thousands of columns.
    # A category that is empty in one part of a table comes out of that part as numbers.
    return ratios.astype({name: "str" for name in ratios if ratios[name].dtype == object})


def _possible_dates(layout: Layout, rows: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    name = layout.name
    early = rows["published_on"] <= rows["period_end"]
    if layout.role is not Role.PUBLICATION and early.any():
        # Only the date is dropped. The report stays, and counts from its deadline.
        name += " (dates)"
        selection.count(name, "read", len(rows))
    return selection.drop(name, rows, early, "publication date before the period's end")


def _published(rows: pd.DataFrame, dated: Iterable[pd.DataFrame]) -> pd.Series:
    """Each row's latest known day of publication."""
    none = NO_PERIODS.assign(published_on=NO_PERIODS["period_end"])
    published = pd.concat([none, *(part[list(none)] for part in dated)], ignore_index=True)
    published = published.groupby(PERIOD, as_index=False).max()
    return rows[PERIOD].merge(published, how="left")["published_on"].set_axis(rows.index)


def _with_availability(rows: pd.DataFrame, dated: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Add ``available_on``: the day of publication, else the statutory deadline."""
    available_on = _published(rows, dated).fillna(statutory_deadline(rows["period_end"]))
    return pd.concat(
        [rows[PERIOD], available_on.rename("available_on"), rows.drop(columns=PERIOD)], axis=1
    )
