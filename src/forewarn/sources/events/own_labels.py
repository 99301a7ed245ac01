"""Labels that a panel carries itself, or that the user lists."""

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.codes import among
from forewarn.sources.events.gaps import IMPOSSIBLE, silent_years
from forewarn.sources.events.spells import (
    Labels,
    a_year_later,
    events_of,
    exits,
    last_complete_year,
    last_observed_year,
    spell_events,
    with_state_before,
)
from forewarn.sources.events.st_labels import firms_of_covered_exchanges
from forewarn.sources.layouts.fields import UNKNOWN
from forewarn.sources.layouts.layout import Layout, Role, Tables, with_role
from forewarn.tables import DESIGNATED


def own_labels(layout: Layout, tables: Tables, firms: pd.DataFrame) -> Labels:
    """The labels of a table with an ``event`` or ``event_on`` field."""
    rows = tables[layout]
    if "event_on" in rows:
        return _dated_events(layout, tables, firms)
    known = _known_outcomes(layout, rows)
    if layout.positive and not (rows["event"] == 1).any():
        raise ForewarnError(
            f"The column {layout.column('event')} of {layout.name} never has the value "
            f"{' or '.join(layout.positive)}. Check positive under sources.tables."
        )
    last_year = last_complete_year(known["period_end"])
    states = known.assign(
        date=known["period_end"], after=known["event"] == 1, decided=known["event"] != UNKNOWN
    )
    covered = frozenset(states.loc[states["decided"], "firm_id"])
    later = layout.timing != "same_year"
    if later:
        states = states.assign(date=a_year_later(known["period_end"]))
    left = exits(rows, last_year)
    by_firm = layout.timing == "after_last_row"
    if by_firm:
        failed = rows[among(rows["firm_id"], states.loc[states["after"], "firm_id"])]
        events = exits(failed, rows["period_end"].max().year + 1).assign(kind=DESIGNATED)
        left = left[~among(left["firm_id"], events["firm_id"])]
        latest = states.sort_values("date").drop_duplicates("firm_id", keep="last")
        covered -= set(latest.loc[~latest["decided"], "firm_id"]) - set(events["firm_id"])
    else:
        decided = states[states["decided"]]
        events = spell_events(with_state_before(decided, healthy_at_first=later), firms)
    years = range(known["period_end"].min().year + 1, last_year + later + 1)
    # A 0 is often written for a year whose outcomes nobody has looked up.
    marked = events["date"] if by_firm else states.loc[states["after"], "date"]
    return Labels(
        f"the column {layout.column('event')} of {layout.name}",
        pd.concat([events, left]),
        covered,
        years.stop - 1,
        states=None if by_firm else states[["firm_id", "date", "decided"]],
        silent=tuple(silent_years(marked, years, IMPOSSIBLE)),
    )


def _known_outcomes(layout: Layout, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows up to the last labelled year. An empty outcome is unknown, never 0."""
    empty, unknown, year = rows["event"].isna(), rows["event"] == UNKNOWN, rows["period_end"]
    if layout.role is Role.FLAT and not (empty | unknown).all():
        return rows[~(empty | unknown)]
    # Where most outcomes are still unknown, the few that are known tend to be the failures.
    is_open = empty.groupby(year).transform("any") | (unknown.groupby(year).transform("mean") > 0.5)
    last = year[~is_open].max()
    if (gaps := empty & ~(rows["period_end"] > last)).any():
        file, row = gaps.idxmax()
        raise ForewarnError(
            f"{file}, row {row}, column {layout.column('event')} is empty. Only the latest years "
            "may lack an outcome: write 0 where there was no event, or unknown."
        )
    if is_open.all():
        raise ForewarnError(
            f"The column {layout.column('event')} of {layout.name} is mostly unknown in every "
            "year. Write 0 where there was no event."
        )
    return rows[rows["period_end"] <= last]


def _dated_events(layout: Layout, tables: Tables, firms: pd.DataFrame) -> Labels:
    rows = tables[layout]
    dated = rows.dropna(subset="event_on")
    if dated.empty:
        raise ForewarnError(
            f"The column {layout.column('event_on')} of {layout.name} has no dates. "
            "Check event_date under sources.tables."
        )
    # Nothing says when such a spell ends, so a firm's first event is its only one.
    first = dated.groupby("firm_id", as_index=False)["event_on"].min()
    events = [events_of(first["firm_id"], first["event_on"], DESIGNATED)]
    if panels := [
        panel[["firm_id", "period_end"]] for panel in with_role(tables, Role.PANEL).values()
    ]:
        years = pd.concat(panels)
        if firms["exchange"].isna().all():  # A-shares have delisting dates.
            left = exits(years, last_complete_year(years.drop_duplicates()["period_end"]))
            events.append(left[~among(left["firm_id"], first["firm_id"])])
    listed = layout.role is Role.EVENT_LIST
    return Labels(
        f"the column {layout.column('event_on')} of {layout.name}",
        pd.concat(events),
        firms_of_covered_exchanges(rows["firm_id"], firms)
        if listed
        else frozenset(rows["firm_id"]),
        last_observed_year(dated["event_on"]),
        records=dated[["firm_id"]].assign(date=dated["event_on"]).drop_duplicates(),
    )
