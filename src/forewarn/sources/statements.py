"""The ``statements`` and ``ratios`` tables, joined from every table that has periods."""

from collections.abc import Iterable

import pandas as pd

from forewarn.sources.layout import Layout, Role
from forewarn.sources.screening import PERIOD
from forewarn.sources.selection import Selection
from forewarn.tables import ITEMS, statutory_deadline

Tables = dict[Layout, pd.DataFrame]
NO_PERIODS = pd.DataFrame(
    {"firm_id": pd.Series(dtype="str"), "period_end": pd.Series(dtype="datetime64[us]")}
)


def with_role(tables: Tables, *roles: Role) -> Tables:
    return {layout: rows for layout, rows in tables.items() if layout.role in roles}


def join_periods(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One row per firm and period. Where two layouts give a field, the earlier layout wins."""
    return pd.concat([NO_PERIODS, *parts], ignore_index=True).groupby(PERIOD).first().reset_index()


def build_statements(tables: Tables, selection: Selection) -> pd.DataFrame:
    """Every period with a statement. A year needs both statements if the folder has both kinds."""
    parts = with_role(tables, Role.BALANCE, Role.INCOME, Role.ITEMS, Role.PANEL)
    for role, statement in (Role.BALANCE, "balance sheet"), (Role.INCOME, "income statement"):
        if not (found := with_role(tables, role)):
            continue
        reported = pd.MultiIndex.from_frame(pd.concat(rows[PERIOD] for rows in found.values()))
        for layout, rows in parts.items():
            if layout.role is not role:
                alone = ~pd.MultiIndex.from_frame(rows[PERIOD]).isin(reported)
                alone &= rows["period_end"].dt.month == 12
                reason = f"year without its {statement}"
                parts[layout] = selection.drop(layout.name, rows, alone, reason)
    joined = join_periods(rows.filter([*PERIOD, *ITEMS]) for rows in parts.values())
    return joined.reindex(columns=[*PERIOD, *ITEMS])


def build_ratios(tables: Tables) -> pd.DataFrame:
    return join_periods(with_role(tables, Role.RATIOS).values())


def publication_dates(tables: Tables, selection: Selection) -> pd.DataFrame:
    """``published_on`` by firm and period, where it is possible."""
    parts = [
        selection.drop(
            layout.name,
            rows,
            rows["published_on"] <= rows["period_end"],
            "published before the period ended",
        )
        for layout, rows in with_role(tables, Role.PUBLICATION).items()
    ]
    dates = join_periods(parts).reindex(columns=[*PERIOD, "published_on"])
    return dates.astype({"published_on": "datetime64[us]"})


def with_availability(rows: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Add ``available_on``: the day of publication if known, else the statutory deadline."""
    known = rows[PERIOD].merge(published, how="left")["published_on"]
    available_on = known.fillna(statutory_deadline(rows["period_end"]))
    return pd.concat(
        [rows[PERIOD], available_on.rename("available_on"), rows.drop(columns=PERIOD)], axis=1
    )
