"""Choosing the label source, and keeping to the firms that it can vouch for."""

from dataclasses import replace

import pandas as pd

from forewarn.sources.codes import among
from forewarn.sources.events.code_ranges import Exposure, left_out
from forewarn.sources.events.own_labels import own_labels
from forewarn.sources.events.spells import Labels, events_of
from forewarn.sources.events.st_labels import st_sources
from forewarn.sources.layouts.layout import Layout, Role, Tables
from forewarn.sources.selection import Selection
from forewarn.tables import LEFT


def labelled_layout(tables: Tables) -> Layout | None:
    """The table that carries its own events, if any. The user's tables come last, and win."""
    carriers = (
        layout for layout, rows in reversed(tables.items()) if {"event", "event_on"} & set(rows)
    )
    return next(carriers, None)


def recorded_labels(tables: Tables, exposure: Exposure, selection: Selection) -> list[Labels]:
    """The user's own events, else the best record of ST for each exchange or range of codes."""
    firms = exposure.firms
    if layout := labelled_layout(tables):
        own = own_labels(layout, tables, firms)
        if layout.role is Role.EVENT_LIST:
            own = replace(own, covered=own.covered - left_out(own, exposure))
        return [own]
    chosen: list[Labels] = []
    waiting = firms
    for labels in st_sources(tables, firms, selection):
        missing = left_out(labels, exposure)
        covered = waiting[among(waiting["firm_id"], labels.covered - missing)]
        shortens = any(labels.observed_through < other.observed_through for other in chosen)
        # A source that ends earlier shortens every label, which Beijing alone is not worth.
        if covered.empty or (shortens and (covered["exchange"] == "BSE").all()):
            continue
        taken = waiting["exchange"].isin(covered["exchange"].unique())
        taken &= ~among(waiting["firm_id"], missing)
        source = labels.source
        if chosen or not taken.all():
            source += f" ({', '.join(sorted(set(covered['exchange'])))})"
        events = labels.events[among(labels.events["firm_id"], waiting.loc[taken, "firm_id"])]
        chosen.append(
            replace(labels, source=source, events=events, covered=frozenset(covered["firm_id"]))
        )
        waiting = waiting[~taken]
        if waiting.empty:
            break
    return chosen


def build_events(sources: list[Labels], firms: pd.DataFrame) -> pd.DataFrame:
    """The sources' events and the stock lists' delistings, in order. A firm leaves once."""
    gone = firms.dropna(subset="left_on")
    delistings = events_of(gone["firm_id"], gone["left_on"], LEFT)
    events = pd.concat([*(labels.events for labels in sources), delistings])
    events = events.sort_values(["date", "firm_id"], kind="stable")
    again = events.duplicated(["firm_id", "kind"]) & (events["kind"] == LEFT)
    return events[~again].reset_index(drop=True)
