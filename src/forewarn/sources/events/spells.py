"""From records of a firm's state to the events that start and end its spells of distress."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forewarn.tables import DESIGNATED, LEFT, RESTORED, date_in_year

# A year counts as fully reported once it has this share of the firms that it should have, or
# lacks no more than a few.
COMPLETE_YEAR, FEW_FIRMS = 0.9, 2


@dataclass(frozen=True)
class Labels:
    """Events, and the firms and calendar years for which no event means that none happened.

    The last four attributes are what ``gaps`` needs to find the years that the source misses.

    Attributes
    ----------
    records
        For a list of dated records: the ``firm_id`` and ``date`` of each, event or not.
    states
        For a source with a row a year: the ``firm_id`` and the ``date`` that each row speaks of.
        Where there is a column ``decided``, the other rows show only that the firm was there.
    silent
        Years that are known to be missing.
    unseen_spells
        Spells whose start was lost: the firm, the first year in which it can have been, and the
        day of the record that shows the firm in distress.
    """

    source: str
    events: pd.DataFrame
    covered: frozenset[str]
    observed_through: int
    records: pd.DataFrame | None = None
    states: pd.DataFrame | None = None
    silent: tuple[int, ...] = ()
    unseen_spells: tuple[tuple[str, int, pd.Timestamp], ...] = ()

    @property
    def last_year(self) -> int:
        """The last year of which the source has anything, complete or not."""
        return self.observed_through if self.records is None else self.records["date"].max().year


def events_of(firm_id: pd.Series, date: object, kind: object) -> pd.DataFrame:
    events = pd.DataFrame({"firm_id": firm_id, "date": date, "kind": kind})
    events = events.astype({"firm_id": "str", "date": "datetime64[us]", "kind": "str"})
    return events.reset_index(drop=True)


def with_state_before(states: pd.DataFrame, healthy_at_first: bool = False) -> pd.DataFrame:
    """Add ``before`` to records of ``firm_id``, ``date`` and ``after``.

    A firm's first record is no change, unless firms are known to be ``healthy_at_first``.
    """
    states = states.sort_values("date", kind="stable").reset_index(drop=True)
    before = states.groupby("firm_id")["after"].shift()
    at_first = states["after"] & (not healthy_at_first)
    return states.assign(before=before.fillna(at_first).astype(bool))


def net_by_day(changes: pd.DataFrame) -> pd.DataFrame:
    """One change per firm and day, whichever order a file lists that day's changes in."""
    steps = changes.assign(step=changes["after"].astype(int) - changes["before"].astype(int))
    days = steps.groupby(["firm_id", "date"], as_index=False).agg(
        step=("step", "sum"), before=("before", "all"), ever=("before", "any")
    )
    # In and out again on one day changes nothing, and does not say from which state.
    days = days[(days["step"] != 0) | (days["before"] == days["ever"])]
    still = (days["step"] == 0) & days["before"]
    return days.assign(before=(days["step"] < 0) | still, after=(days["step"] > 0) | still)


def spell_events(changes: pd.DataFrame, firms: pd.DataFrame) -> pd.DataFrame:
    """The events in records of ``firm_id``, ``date``, and distress ``before`` and ``after``.

    A firm that is first seen in distress has been in it since an unknown day. It is taken to be
    so from its listing, which gives no year a label that it may not deserve.
    """
    changes = changes.sort_values("date", kind="stable")
    first = changes.drop_duplicates("firm_id")
    already = first[first["before"]]
    listed_on = firms.set_index("firm_id")["listed_on"].reindex(already["firm_id"]).to_numpy()
    since = already["date"].where(already["date"] <= listed_on, listed_on)
    moves = changes[changes["before"] != changes["after"]]
    return pd.concat(
        [
            events_of(already["firm_id"], since.fillna(pd.Timestamp("1900-01-01")), DESIGNATED),
            events_of(
                moves["firm_id"], moves["date"], np.where(moves["after"], DESIGNATED, RESTORED)
            ),
        ]
    )


def exits(rows: pd.DataFrame, last_year: int) -> pd.DataFrame:
    """A firm whose yearly rows stop before ``last_year`` leaves in the year after its last."""
    last = rows.groupby("firm_id", as_index=False)["period_end"].max()
    gone = last[last["period_end"].dt.year < last_year]
    return events_of(gone["firm_id"], a_year_later(gone["period_end"]), LEFT)


def a_year_later(period_end: pd.Series) -> pd.Series:
    return date_in_year(period_end.dt.year + 1, "12-31")


def last_complete_year(period_end: pd.Series) -> int:
    """The last year of a yearly table that is not a download's part-year.

    >>> last_complete_year(pd.Series(pd.to_datetime(["2019"] * 50 + ["2020", "2021"])))
    2019
    """
    counts = period_end.dt.year.value_counts().sort_index()
    # A cohort that nobody joins shrinks every year, and is not incomplete for that.
    usual = (counts / counts.shift()).shift().expanding().median().clip(upper=1).fillna(1)
    due = usual * counts.shift(fill_value=0)
    steady = counts[(counts >= COMPLETE_YEAR * due) | (counts >= due - FEW_FIRMS)]
    latest = steady.index[0]
    for year, count in steady.items():
        # One thin year must not let the next one pass.
        if count > steady[latest] / 2 or count >= steady[latest] - FEW_FIRMS:
            latest = year
    return int(latest)


def last_observed_year(dates: pd.Series) -> int:
    """The year of a source's last record if that is in December, else the year before."""
    last = dates.max()
    return int(last.year - (last.month < 12))
