"""The ``events`` table, from the best label source in the folder."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from forewarn.sources.cells import map_distinct
from forewarn.sources.codes import is_flagged
from forewarn.sources.layout import Role
from forewarn.sources.statements import Tables, with_role
from forewarn.tables import DESIGNATED, LEFT, RESTORED, date_in_year

MARKET_OPENED = pd.Timestamp("1990-12-01")


def events_of(firm_id: pd.Series, date: pd.Series, kind: object) -> pd.DataFrame:
    events = pd.DataFrame({"firm_id": firm_id, "date": date, "kind": kind})
    return events.astype({"firm_id": "str", "date": "datetime64[us]", "kind": "str"})


@dataclass(frozen=True)
class Labels:
    """Events, and the firms and years for which their absence means that nothing happened."""

    events: pd.DataFrame
    covered: set[str] = field(default_factory=set)
    source: str | None = None
    observed_through: int | None = None


def read_labels(tables: Tables, firms: pd.DataFrame) -> Labels:
    for layout, rows in with_role(tables, Role.PANEL).items():
        last = rows.sort_values("period_end").groupby("firm_id").tail(1)
        year = last["period_end"].dt.year
        failed = last["status"] == "failed"
        kind = np.where(failed, DESIGNATED, LEFT)
        events = events_of(last["firm_id"], date_in_year(year + 1, "12-31"), kind)
        events = events[failed | (year < year.max())]
        return Labels(events, set(last["firm_id"]), layout.name, int(year.max()) + 1)
    for rows in with_role(tables, Role.ST_EVENTS).values():
        left = rows[rows["change"].str[1] == "X"]
        states = rows.assign(
            before=rows["change"].str[0] != "A", after=rows["change"].str[1] != "A"
        )
        states.loc[rows["change"].str[1] == "X", "after"] = states["before"]
        return _spells(
            states, firms, "dated ST events", events_of(left["firm_id"], left["date"], LEFT)
        )
    for rows in with_role(tables, Role.NAME_CHANGES).values():
        states = rows.assign(
            before=map_distinct(rows["name_before"], is_flagged, "bool"),
            after=map_distinct(rows["name"], is_flagged, "bool"),
        )
        return _spells(states, firms, "dated short-name changes")
    return Labels(events_of(pd.Series(), pd.Series(), LEFT))


def _spells(states: pd.DataFrame, firms: pd.DataFrame, source: str, *more: pd.DataFrame) -> Labels:
    states = states.sort_values("date", kind="stable")
    first = states.drop_duplicates("firm_id")
    already = first.loc[first["before"], "firm_id"]
    listed_on = already.map(firms.set_index("firm_id")["listed_on"]).fillna(MARKET_OPENED)
    moves = states[states["before"] != states["after"]]
    kind = np.where(moves["after"], DESIGNATED, RESTORED)
    events = [
        events_of(already, listed_on, DESIGNATED),
        events_of(moves["firm_id"], moves["date"], kind),
    ]
    exchanges = firms.loc[firms["firm_id"].isin(states["firm_id"]), "exchange"]
    covered = set(firms.loc[firms["exchange"].isin(exchanges), "firm_id"])
    last = states["date"].max()
    return Labels(pd.concat([*events, *more]), covered, source, last.year - (last.month < 12))
