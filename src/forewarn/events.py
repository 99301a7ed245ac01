"""Looks up the events before and after each firm-year."""

import pandas as pd

from forewarn.tables import KEY


def events_by_year(events: pd.DataFrame, *kinds: str) -> pd.DataFrame:
    """Events of the given kinds in date order, each with its calendar year as ``fiscal_year``."""
    chosen = events[events["kind"].isin(kinds)].sort_values("date", kind="stable")
    return chosen.assign(fiscal_year=chosen["date"].dt.year.astype("int64"))


def nearest_event(rows: pd.DataFrame, events: pd.DataFrame, *, later: bool) -> pd.DataFrame:
    """For each row, the firm's first event after its fiscal year, or its last one up to then."""
    ordered = rows[KEY].sort_values("fiscal_year", kind="stable")
    matched = pd.merge_asof(
        ordered,
        events.astype({"firm_id": ordered["firm_id"].dtype}),
        on="fiscal_year",
        by="firm_id",
        direction="forward" if later else "backward",
        allow_exact_matches=not later,
    )
    return matched.set_axis(ordered.index).loc[rows.index]
