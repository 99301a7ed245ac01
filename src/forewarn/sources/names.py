"""The ``names`` table: what each firm was called, and from when."""

import pandas as pd

from forewarn.sources.codes import among
from forewarn.sources.events.st_labels import is_historical
from forewarn.sources.layouts.layout import Role, Tables, with_role
from forewarn.tables import as_table

DAY = ["firm_id", "date"]
LONG_AGO = pd.Timestamp("1900-01-01")


def _of_the_day(changes: pd.DataFrame, side: str, other: str) -> pd.DataFrame:
    """The name with which each day of changes ends or begins, in whichever order they come."""
    names = pd.MultiIndex.from_frame(changes[[*DAY, side]])
    passing = names.isin(pd.MultiIndex.from_frame(changes[[*DAY, other]]))
    ordered = changes.assign(passing=passing).sort_values([*DAY, "passing"], kind="stable")
    return ordered.drop_duplicates(DAY)[DAY].assign(name=ordered[side])


def _changes(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.reindex(columns=[*DAY, "name_before", "name"]).dropna().reset_index(drop=True)
    first = _of_the_day(rows, "name_before", "name").drop_duplicates("firm_id")
    return pd.concat([first.assign(date=LONG_AGO), _of_the_day(rows, "name", "name_before")])


def _history(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values(list(rows.filter(["date", "name_until"])), kind="stable")


def _yearly(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.reindex(columns=["firm_id", "period_end", "name"])
    return rows[is_historical(rows["firm_id"], rows["name"])].rename(columns={"period_end": "date"})


def build_names(tables: Tables, firms: pd.DataFrame) -> pd.DataFrame:
    """Each firm's names from the best source that has any. Names as of a download are not used."""
    readers = {
        Role.NAME_CHANGES: _changes,
        Role.NAME_HISTORY: _history,
        Role.YEARLY_NAMES: _yearly,
        # Last, because it knows only the changes that came with a change of status.
        Role.ST_EVENTS: _changes,
    }
    names = as_table("names", [])
    for role, read in readers.items():
        for rows in with_role(tables, role).values():
            found = as_table("names", [read(rows)]).dropna()
            names = pd.concat([names, found[~among(found["firm_id"], names["firm_id"])]])
    names = names.drop_duplicates(DAY, keep="last").sort_values(DAY, ignore_index=True)
    names = names[names["name"] != names.groupby("firm_id")["name"].shift()]
    listed_on = names[["firm_id"]].merge(firms, how="left")["listed_on"].set_axis(names.index)
    # The first name dates from the listing, unless that is unknown or comes after the second.
    start = listed_on.mask(names.groupby("firm_id")["date"].shift(-1) <= listed_on).fillna(LONG_AGO)
    dates = names["date"].where(names["firm_id"].duplicated(), start)
    return as_table("names", [names.assign(date=dates)])
