"""Labels from records of ST status: dated events, dated name changes and yearly names."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from forewarn.sources.codes import among, is_flagged
from forewarn.sources.events.gaps import unrecorded_years
from forewarn.sources.events.spells import (
    Labels,
    events_of,
    exits,
    last_complete_year,
    last_observed_year,
    net_by_day,
    spell_events,
    with_state_before,
)
from forewarn.sources.formats.cells import map_distinct
from forewarn.sources.layouts.layout import PERIOD, Layout, Role, Tables, with_role
from forewarn.sources.screening import merge_repeats
from forewarn.sources.selection import Selection
from forewarn.tables import LEFT

logger = logging.getLogger(__name__)

NORMAL, DELISTED = "A", "X"
DISTRESSED_STATE = r"(?i)\*?ST$|PT|暂停|退市整理"
# A source covers an exchange if it knows this much as large a share of its firms as of the
# best-covered exchange's. A few stray records must not vouch for thousands of firms.
LEAST_COVERAGE = 0.1


def st_sources(tables: Tables, firms: pd.DataFrame, selection: Selection) -> Iterator[Labels]:
    """The labels that each source gives, best first. A source is judged only when asked for."""
    readers = {
        Role.ST_EVENTS: _st_events,
        Role.NAME_CHANGES: _name_changes,
        Role.NAME_HISTORY: _name_history,
        Role.YEARLY_NAMES: _yearly_names,
    }
    for role, read in readers.items():
        for layout, rows in with_role(tables, role).items():
            if len(rows) and (labels := read(layout, rows, firms, selection)):
                yield labels


def firms_of_covered_exchanges(recorded: pd.Series, firms: pd.DataFrame) -> frozenset[str]:
    """The firms for which a list of events would have had a record, had anything happened."""
    known = among(firms["firm_id"], recorded)
    share = known.groupby(firms["exchange"], dropna=False).transform("mean")
    return frozenset(firms.loc[share > LEAST_COVERAGE * share.max(), "firm_id"])


def _flagged(names: pd.Series) -> pd.Series:
    return map_distinct(names.fillna(""), is_flagged, "bool")


def _st_events(
    layout: Layout, rows: pd.DataFrame, firms: pd.DataFrame, selection: Selection
) -> Labels:
    before, after = rows["change"].str[0], rows["change"].str[1]
    changes = rows.assign(
        before=before != NORMAL, after=after.where(after != DELISTED, before) != NORMAL
    )
    labels = _dated("dated ST events", layout, changes[before != DELISTED], firms, selection)
    gone = rows[after == DELISTED]
    events = pd.concat([labels.events, events_of(gone["firm_id"], gone["date"], LEFT)])
    last_year, records = last_observed_year(rows["date"]), rows[["firm_id", "date"]]
    return replace(labels, events=events, observed_through=last_year, records=records)


def _name_changes(
    layout: Layout, rows: pd.DataFrame, firms: pd.DataFrame, selection: Selection
) -> Labels:
    changes = rows.assign(before=_flagged(rows["name_before"]), after=_flagged(rows["name"]))
    return _dated("dated short-name changes", layout, changes, firms, selection)


def _name_history(
    layout: Layout, rows: pd.DataFrame, firms: pd.DataFrame, selection: Selection
) -> Labels:
    # End dates overlap and repeat, so they only order the names that began on the same day.
    rows = rows.sort_values(list(rows.filter(["date", "name_until"])), kind="stable")
    states = rows.drop_duplicates(["firm_id", "date"], keep="last")
    changes = with_state_before(states.assign(after=_flagged(states["name"])))
    labels = _dated("dated short-name history", layout, changes, firms, selection)
    if changes["firm_id"].duplicated(keep=False).all():
        return labels
    # It lists even firms that never changed their name, so it knows nothing of an absent one.
    return replace(labels, covered=frozenset(changes["firm_id"]))


def _dated(
    source: str, layout: Layout, changes: pd.DataFrame, firms: pd.DataFrame, selection: Selection
) -> Labels:
    days = net_by_day(changes)
    # A change that starts from another state than the last one ended in follows a lost record.
    previous = days.groupby("firm_id")[["date", "after"]].shift()
    breaks = days.assign(since=previous["date"])
    breaks = breaks[previous["after"].notna() & (previous["after"] != days["before"])]
    breaks = breaks.assign(gap=_first_gap(breaks, changes["date"]))
    broken = breaks.loc[breaks["gap"].isna(), "firm_id"]
    unseen = breaks[breaks["gap"].notna() & breaks["before"]]
    lost = among(changes["firm_id"], broken).sum()
    selection.count(layout.name, "firm with a missing record, left unlabelled", lost)
    return Labels(
        source,
        spell_events(days, firms),
        firms_of_covered_exchanges(changes["firm_id"], firms) - frozenset(broken),
        last_observed_year(changes["date"]),
        records=changes[["firm_id", "date"]],
        unseen_spells=tuple(
            zip(unseen["firm_id"], unseen["gap"].astype(int), unseen["date"], strict=True)
        ),
    )


def _first_gap(breaks: pd.DataFrame, dates: pd.Series) -> pd.Series:
    """The first year between two records of a firm that the whole source misses, if any."""
    gaps = unrecorded_years(dates, range(dates.min().year, dates.max().year + 1))
    first = [
        next((year for year in gaps if since.year <= year <= date.year), None)
        for since, date in zip(breaks["since"], breaks["date"], strict=True)
    ]
    return pd.Series(first, breaks.index, dtype=float)


def _yearly_names(
    layout: Layout, rows: pd.DataFrame, firms: pd.DataFrame, selection: Selection
) -> Labels | None:
    text = rows.reindex(columns=["name", "state"]).astype("str")
    flags = pd.DataFrame(
        {"name": _flagged(text["name"]), "state": text["state"].str.match(DISTRESSED_STATE)}
    )
    flags = flags.astype(float).where(text.notna())
    flags = flags.apply(lambda column: column.where(is_historical(rows["firm_id"], column)))
    flagged = (flags == 1).any(axis=1)
    states = rows[PERIOD].assign(name=flagged.map({True: "an ST name", False: "a normal name"}))
    snapshot = flags.isna().all(axis=1)
    states = selection.drop(layout.name, states, snapshot, "name as of the download day")
    if states.empty:
        logger.warning("%s give no labels: no firm's ST mark ever changes in them.", layout.name)
        return None
    states = merge_repeats(layout, states, selection)
    changes = states.assign(date=states["period_end"], after=states["name"] == "an ST name")
    last_year = last_complete_year(states["period_end"])
    return Labels(
        "year-end short names",
        pd.concat([spell_events(with_state_before(changes), firms), exits(states, last_year)]),
        frozenset(states["firm_id"]),
        last_year,
        states=changes[["firm_id", "date"]],
    )


def is_historical(firm_id: pd.Series, values: pd.Series) -> pd.Series:
    """False for each file, or for all, in which no firm's value changes over its rows."""
    file = pd.Series(values.index.get_level_values("file"), values.index)
    by_firm = values.groupby([file, firm_id])
    varies = (by_firm.transform("nunique") > 1).groupby(file).transform("any")
    # A file of one year shows nothing alone, and is judged together with the others.
    one_year = (by_firm.transform("size") == 1).groupby(file).transform("all")
    kept = varies | one_year
    return kept & (values[kept].groupby(firm_id[kept]).nunique() > 1).any()
