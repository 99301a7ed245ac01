"""The years in which a label source cannot vouch for a firm, though it covers that firm."""

import logging
from collections.abc import Collection, Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from forewarn.sources.codes import among, is_flagged
from forewarn.sources.events.spells import Labels, last_complete_year
from forewarn.tables import DESIGNATED, LEFT, RESTORED, as_table

logger = logging.getLogger(__name__)

ST_BEGAN = 1998
# A silence in which this many records were due is chance once in 20, and once in 20,000.
UNLIKELY, IMPOSSIBLE = 3, 10
# What is usual in a year is judged from this many of the nearest years that have records.
NEIGHBOURS = 6
# Few spells of ST last through this many whole years.
LONG_SPELL = 8
_DAYS_A_MONTH = 31

NO_RECORDS = "the label source has no full record of the year"
NO_ROW = "the label source has no row for the firm in the year, or an incomplete one"
LOST_RECORD = "the firm's state is unknown since a gap in the label source"
BETWEEN_GAPS = "a spell of ST could have begun and ended in the gaps on either side"
VANISHED = "the firm's reports stop with no record of why, as when its code changes"


def _nearest(recorded: Collection[int], year: float) -> list[int]:
    return sorted(set(recorded) - {year}, key=lambda other: (abs(other - year), other))[:NEIGHBOURS]


def silent_years(dates: pd.Series, years: range, due: float = UNLIKELY) -> list[int]:
    """Those ``years`` that lie in a run without records, in which ``due`` or more were to come.

    >>> dates = pd.Series(pd.to_datetime(["2010", "2012", "2015"] * 2))
    >>> silent_years(dates, range(2010, 2016))
    [2013, 2014]
    """
    counts = dates.dt.year.value_counts()
    # Years with a record are a biased sample. Counting a lone record as none undoes that exactly.
    counts = counts.where(counts > 1, 0)
    runs = (list(run) for known, run in groupby(years, counts.index.__contains__) if not known)
    return [
        year
        for run in runs
        if counts[_nearest(counts.index, sum(run) / len(run))].mean() * len(run) >= due
        for year in run
    ]


def _due_in_silences(days: np.ndarray, others: list[np.ndarray]) -> np.ndarray:
    """How many records other years have before, between and after a year's sorted days.

    A silence of a month or less counts for nothing, as holidays move.
    """
    edges = np.array([0, *np.unique(days), 12 * _DAYS_A_MONTH + 1])
    counts = [o.searchsorted(edges[1:]) - o.searchsorted(edges[:-1], "right") for o in others]
    return np.median(counts, axis=0) * (np.diff(edges) > _DAYS_A_MONTH)


def _cut_years(dates: pd.Series, silent: Collection[int]) -> Iterator[int]:
    """The years with a long silence in a season that is busy in the other years."""
    days = (dates.dt.month - 1) * _DAYS_A_MONTH + dates.dt.day
    by_year = {int(year): np.sort(part) for year, part in days.groupby(dates.dt.year)}
    for year, own in by_year.items():
        others = [by_year[other] for other in _nearest(by_year, year)]
        sizes = [len(other) for other in others]
        if not others or (rate := float(np.median(sizes))) < UNLIKELY:
            continue
        due = _due_in_silences(own, others)
        # A season that merely came late leaves the year with as many records as those beside it.
        shortfall = min(sizes[:2]) - len(own)
        # Where the source starts or breaks off, a cut is likely from the outset.
        if (
            (year == min(by_year) and due[0] >= min(UNLIKELY, rate / 2))
            or (year - 1 in silent and due[0] >= UNLIKELY)
            or (year + 1 in silent and due[-1] >= UNLIKELY)
            or (due.max() >= max(IMPOSSIBLE, rate / 4) and shortfall >= IMPOSSIBLE)
        ):
            yield year


def unrecorded_years(dates: pd.Series, years: range) -> list[int]:
    """Those ``years`` that a list of dated records misses, whole or in part."""
    silent = silent_years(dates, years)
    cut = set(_cut_years(dates, silent)).intersection(years)
    if ((dates.dt.year == ST_BEGAN) & (dates.dt.month == 4)).any():
        cut.discard(ST_BEGAN)  # There was no ST before that April.
    return sorted({*silent, *cut})


def _between_gaps(dates: pd.Series, years: range, outlived: bool) -> list[int]:
    """The short runs of years beside a sure gap, through which a spell could pass unseen.

    The last run counts if the folder has ``outlived`` the source, as today's names then say
    nothing of it.
    """
    sure = [year for year in silent_years(dates, years, IMPOSSIBLE) if year > dates.min().year]
    silent = {*silent_years(dates, years), *[years.stop] * outlived}
    runs = (list(run) for unknown, run in groupby(years, silent.__contains__) if not unknown)
    return [
        year
        for run in runs
        if len(run) < LONG_SPELL
        and (beside := {run[0] - 1, run[-1] + 1}) <= silent
        and beside.intersection(sure)
        for year in run
    ]


def _gaps(labels: Labels, firms: pd.DataFrame, years: range) -> pd.DataFrame:
    """``firm_id`` and ``year`` for the gaps of the whole source, and of an exchange or board."""
    exchange = firms.set_index("firm_id")["exchange"].fillna("")
    parts = []
    whole = [*labels.silent]
    if labels.records is not None:
        whole += unrecorded_years(labels.records["date"], years)
    for _, group in exchange.groupby(exchange):
        gaps = set(whole)
        if labels.records is not None:
            dates = labels.records.loc[among(labels.records["firm_id"], group.index), "date"]
            gaps |= set(silent_years(dates, years, IMPOSSIBLE))
        parts.append(_every(group.index, sorted(gaps)))
    if labels.records is not None:
        # A board can rightly have no record until its rules begin, so only its end is judged.
        for _, group in firms.groupby(["exchange", "board"])["firm_id"]:
            dates = labels.records.loc[among(labels.records["firm_id"], group), "date"]
            if len(dates):
                after = range(dates.max().year + 1, years.stop)
                parts.append(_every(group, silent_years(dates, after, IMPOSSIBLE)))
    return pd.concat(parts)


def _every(firm_ids: Collection[str], years: Collection[int]) -> pd.DataFrame:
    keys = pd.MultiIndex.from_product([firm_ids, years], names=["firm_id", "year"])
    return keys.to_frame(index=False).astype({"firm_id": "str", "year": "int64"})


def _from(first_year: pd.Series, last_year: pd.Series | int, years: range) -> pd.DataFrame:
    """``firm_id`` and ``year`` for each firm of the index, from its first year to its last."""
    spans = pd.DataFrame({"first": first_year, "last": last_year}).dropna()
    rows = _every(spans.index, years)
    span = spans.reindex(rows["firm_id"]).set_axis(rows.index)
    return rows[rows["year"].between(span["first"], span["last"])]


def _without_a_row(states: pd.DataFrame, years: range) -> pd.DataFrame:
    """The years that a yearly source skips or leaves undecided, up to each firm's last row."""
    present = states[["firm_id"]].assign(year=states["date"].dt.year)
    known = present[states["decided"]] if "decided" in states else present
    last = present.groupby("firm_id")["year"].max()
    rows = _from(last.clip(upper=years.start), last, years)
    return rows[~pd.MultiIndex.from_frame(rows).isin(pd.MultiIndex.from_frame(known))]


def _named_in_distress(
    labels: Labels, records: pd.DataFrame, firms: pd.DataFrame, gaps: pd.DataFrame
) -> pd.Series:
    """For each firm with an ST name today that its records do not explain: the gap that may."""
    events = labels.events[labels.events["kind"] != LEFT].sort_values("date", kind="stable")
    state = events.groupby("firm_id")["kind"].last()
    # The delisting mark alone says nothing: a firm that was taken over can have it too.
    marked = firms["name"].fillna("").str.replace("退", "").map(is_flagged).astype(bool)
    unexplained = set(firms.loc[marked, "firm_id"]) - set(state.index[state == DESIGNATED])
    last_seen = records.groupby("firm_id")["date"].max().dt.year.reindex(gaps["firm_id"])
    since = among(gaps["firm_id"], unexplained) & (gaps["year"] >= last_seen.fillna(0).to_numpy())
    return gaps[since].groupby("firm_id")["year"].min()


def _unseen_spells(labels: Labels, years: range) -> Iterator[pd.DataFrame]:
    """With no record to start its spell, a firm would pass for healthy until one ends it."""
    restored = labels.events[labels.events["kind"] == RESTORED]
    for firm, year, seen_on in labels.unseen_spells:
        ends = restored.loc[(restored["firm_id"] == firm) & (restored["date"] >= seen_on), "date"]
        yield _every([firm], range(year, ends.min().year + 1 if len(ends) else years.stop))


def _vanished(
    firms: pd.DataFrame, events: pd.DataFrame, annual: pd.DataFrame, years: range
) -> pd.DataFrame:
    """The years of codes that stop reporting, with no event to say what became of them."""
    latest = last_complete_year(annual["period_end"])
    last_report = annual.groupby("firm_id")["period_end"].max().dt.year
    last_event = events.groupby("firm_id")["date"].max().dt.year.reindex(last_report.index)
    on_list = firms.set_index("firm_id")["listed_on"].notna()
    listed = on_list.reindex(last_report.index, fill_value=False)
    gone = last_report.index.isin(events.loc[events["kind"] == LEFT, "firm_id"])
    # A listed firm may be one report behind. Two would have brought it a designation.
    stopped = (last_report < latest - listed) & ~gone & ~(last_event > last_report)
    # Vendors file a firm's whole history under its new code, and forget the old one.
    forgotten = ~listed & last_event.isna() & on_list.any()
    return _from((last_report + 1).mask(forgotten, years.start)[stopped], years.stop, years)


def _missed_by(
    labels: Labels, firms: pd.DataFrame, years: range, st: bool, outlived: bool
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each reason that lies in the source, with the firms and years that it leaves unobserved."""
    gaps = _gaps(labels, firms, years)
    yield NO_RECORDS, gaps
    if labels.states is not None:
        yield NO_ROW, _without_a_row(labels.states, years)
    if st and (records := labels.records) is not None:
        yield (
            BETWEEN_GAPS,
            _every(firms["firm_id"], _between_gaps(records["date"], years, outlived)),
        )
        named = _from(_named_in_distress(labels, records, firms, gaps), years.stop, years)
        yield LOST_RECORD, pd.concat([named, *_unseen_spells(labels, years)])


def unobserved_years(
    sources: list[Labels],
    firms: pd.DataFrame,
    events: pd.DataFrame,
    periods: pd.DataFrame,
    st: bool,
) -> pd.DataFrame:
    """The ``unobserved`` table. ``periods`` has the ``firm_id`` and ``period_end`` of reports."""
    annual = periods[periods["period_end"].dt.month == 12]
    first_report = annual.groupby("firm_id")["period_end"].min().dt.year
    parts = []
    for labels in sources:
        covered = firms[among(firms["firm_id"], labels.covered)]
        if covered.empty or annual.empty:
            continue
        years = range(ST_BEGAN if st else first_report.min() + 1, labels.observed_through + 1)
        outlived = periods["period_end"].max().year > labels.observed_through
        found = dict(_missed_by(labels, covered, years, st, outlived))
        found[VANISHED] = _vanished(firms, events, annual, years)
        parts += [
            rows[among(rows["firm_id"], labels.covered)].assign(reason=reason)
            for reason, rows in found.items()
        ]
    table = as_table("unobserved", parts).drop_duplicates(["firm_id", "year"])
    # No label is about a year before a firm is both listed and reporting.
    listed = firms.set_index("firm_id")["listed_on"].dt.year.reindex(first_report.index)
    table = table[table["year"] > np.fmax(first_report, listed).reindex(table["firm_id"]).array]
    _warn(table)
    return table.sort_values(["firm_id", "year"], ignore_index=True)


def year_spans(years: Collection[int]) -> str:
    """Years as people write them.

    >>> year_spans([2019, 2012, 2017, 2018])
    '2012, 2017-2019'
    """
    steps = groupby(enumerate(sorted(set(years))), lambda pair: pair[1] - pair[0])
    runs = [[year for _, year in run] for _, run in steps]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)


def _warn(table: pd.DataFrame) -> None:
    for reason, rows in table.groupby("reason", sort=False):
        firms = rows["firm_id"].unique()
        who = ", ".join(firms) if len(firms) <= 3 else f"{len(firms):,} firms"
        logger.warning(
            "Outcomes in %s are left unlabelled for %s: %s. See docs/labels.md",
            year_spans(rows["year"]),
            who,
            reason,
        )
