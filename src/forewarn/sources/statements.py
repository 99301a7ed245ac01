"""The ``statements`` and ``ratios`` tables, joined from every table that has periods."""

from collections.abc import Iterable

import pandas as pd

from forewarn.sources.layout import OWN, PERIOD, Role, Tables, with_role
from forewarn.sources.selection import Selection
from forewarn.tables import ITEMS, statutory_deadline

NO_PERIODS = pd.DataFrame(
    {"firm_id": pd.Series(dtype="str"), "period_end": pd.Series(dtype="datetime64[us]")}
)
OWN_ROLES = (Role.PANEL, Role.FLAT)


def build_reports(tables: Tables, selection: Selection) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``statements`` and ``ratios``, each with ``available_on``."""
    published = _publication_dates(tables, selection)
    statements = _statements(tables, selection)
    return _with_availability(statements, published), _with_availability(_ratios(tables), published)


def _join_periods(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One row per firm and period. Where two layouts give a field, the earlier layout wins."""
    parts = [part for part in parts if part.shape[1] > len(PERIOD)]
    periods = pd.concat([NO_PERIODS, *(part[PERIOD] for part in parts)])
    periods = periods.drop_duplicates().sort_values(PERIOD, ignore_index=True)
    fields: dict[str, pd.Series] = {}
    for part in parts:
        for name, values in periods.merge(part, how="left", on=PERIOD).items():
            fields[name] = fields[name].fillna(values) if name in fields else values
    return pd.DataFrame(fields) if fields else periods


def _statements(tables: Tables, selection: Selection) -> pd.DataFrame:
    """Every period with a statement. A year needs both statements if the folder has both kinds."""
    parts = with_role(tables, Role.BALANCE, Role.INCOME, Role.ITEMS)
    for role, statement in (Role.BALANCE, "balance sheet"), (Role.INCOME, "income statement"):
        if not (found := with_role(tables, role)):
            continue
        reported = pd.concat(rows[PERIOD] for rows in found.values()).drop_duplicates()
        for layout, rows in parts.items():
            if layout.role is not role:
                matches = rows[PERIOD].merge(reported, how="left", indicator=True)["_merge"]
                alone = (rows["period_end"].dt.month == 12) & (matches != "both").to_numpy()
                reason = f"year without its {statement}"
                parts[layout] = selection.drop(layout.name, rows, alone, reason)
    parts |= with_role(tables, *OWN_ROLES)
    joined = _join_periods(rows.filter([*PERIOD, *ITEMS]) for rows in parts.values())
    return joined.reindex(columns=[*PERIOD, *ITEMS])


def _ratios(tables: Tables) -> pd.DataFrame:
    parts = list(with_role(tables, Role.RATIOS).values())
    for rows in with_role(tables, *OWN_ROLES).values():
        names = {field: field.removeprefix(OWN) for field in rows if field.startswith(OWN)}
        parts.append(rows[[*PERIOD, *names]].rename(columns=names))
    ratios = _join_periods(parts)
    # A category that is empty in one part of a table comes out of that part as numbers.
    return ratios.astype({name: "str" for name in ratios if ratios[name].dtype == object})


def _publication_dates(tables: Tables, selection: Selection) -> pd.DataFrame:
    """``published_on`` by firm and period. Where sources differ, the latest is the safe one."""
    parts = [NO_PERIODS.assign(published_on=NO_PERIODS["period_end"])]
    for layout, rows in tables.items():
        if "published_on" in rows:
            early = rows["published_on"] <= rows["period_end"]
            selection.count(layout.name, "publication date before the period's end", early.sum())
            parts.append(rows.loc[~early, [*PERIOD, "published_on"]])
    return pd.concat(parts).groupby(PERIOD, as_index=False).max()


def _with_availability(rows: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Add ``available_on``: the day of publication if known, else the statutory deadline."""
    known = rows[PERIOD].merge(published, how="left")["published_on"]
    available_on = known.fillna(statutory_deadline(rows["period_end"]))
    return pd.concat(
        [rows[PERIOD], available_on.rename("available_on"), rows.drop(columns=PERIOD)], axis=1
    )
