"""What dated signals and early results say of each firm on the day it is scored.

Every function takes ``rows``: ``firm_id``, ``fiscal_year`` and ``scored_on``, which can be any day.
It answers on their index, from the records dated up to that day and no later.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forewarn.indicators.reports import PublicReports
from forewarn.rules import Rule, failed_tests, limits_in_force
from forewarn.sources.codes import listing_place
from forewarn.sources.signal_config import SignalTable
from forewarn.tables import ANNOUNCED_FIGURES, FLASH_REPORT, ITEMS, KEY

YEAR = pd.Timedelta(days=365)
LATEST, COUNT, RECENCY = "latest", "count", "recency"
EQUITY = ["parent_equity", "equity_per_share"]


def _last_record(records: pd.DataFrame, keys: pd.DataFrame, days: pd.Series) -> pd.DataFrame:
    """For each row of ``keys``, the last of its records up to its day. Records are in order."""
    by = list(keys)
    asked = keys.assign(day=days.astype("datetime64[us]")).astype(records.dtypes[by])
    order = np.argsort(asked["day"].to_numpy(), kind="stable")
    found = pd.merge_asof(asked.iloc[order], records, left_on="day", right_on="date", by=by)
    return found.set_axis(order).sort_index().set_axis(keys.index)


def _covered(table: pd.DataFrame, rows: pd.DataFrame, signal: SignalTable) -> pd.DataFrame:
    """Whether the table is complete for each row's firm: ``now``, and over the past ``year``."""
    day, place = rows["scored_on"], listing_place(rows["firm_id"])["exchange"]
    states = table[["signal", "date", "since", "until", "exchanges"]].drop_duplicates("date")
    keys = pd.DataFrame({"signal": signal.name}, rows.index)
    now, before = (_last_record(states, keys, day - back) for back in (0 * YEAR, YEAR))
    # Until the first record, only the user can say that there was none.
    first = pd.Timestamp(signal.since) if signal.since else pd.NaT
    last = pd.Timestamp(signal.until or pd.Timestamp.max.date())
    since, until = now["since"].fillna(first), now["until"].fillna(last)
    known = (day >= since) & (day <= until) & _names(now["exchanges"], place)
    whole_year = (day - YEAR >= since) & _names(before["exchanges"], place)
    return pd.DataFrame({"now": known, "year": known & whole_year})


def _names(exchanges: pd.Series, place: pd.Series) -> pd.Series:
    named = exchanges.isna()
    for some in exchanges.dropna().unique():
        named |= (exchanges == some) & place.isin(some.split())
    return named


def _records(table: pd.DataFrame) -> pd.DataFrame:
    """In order of date. Of one day's values, the highest counts as the latest."""
    records = table.dropna(subset="firm_id").sort_values(["date", "value"], na_position="first")
    by_firm = records.groupby("firm_id")
    return records.assign(so_far=by_firm.cumcount() + 1, value=by_firm["value"].ffill())


def _measures(signals: pd.DataFrame, rows: pd.DataFrame, signal: SignalTable) -> pd.DataFrame:
    table = signals[signals["signal"] == signal.name].sort_values("date")
    records, covered = _records(table), _covered(table, rows, signal)
    day, firms = rows["scored_on"], rows[["firm_id"]]
    last, year_ago = (_last_record(records, firms, day - back) for back in (0 * YEAR, YEAR))
    known, age = covered["now"], day - last["date"]
    count = last["so_far"].fillna(0) - year_ago["so_far"].fillna(0)
    lapsed = age.isna() | (age.dt.days > (signal.lasts_days or np.inf))
    return pd.DataFrame(
        {
            LATEST: last["value"].mask(lapsed, 0).where(known),
            COUNT: count.where(covered["year"]),
            RECENCY: (1 / (1 + age / YEAR)).fillna(0).where(known),
            "date": last["date"].where(known),
        }
    )


def column_names(signal: SignalTable) -> dict[str, str]:
    """The name of the column of each of a signal's measures."""
    measures = [LATEST, COUNT, RECENCY] if signal.value else [COUNT, RECENCY]
    return {measure: f"{signal.name}_{measure}" for measure in measures}


def signal_features(
    rows: pd.DataFrame, signals: pd.DataFrame, described: Sequence[SignalTable]
) -> pd.DataFrame:
    """The signals as features. A firm with no record has 0, where the table would have had one.

    Parameters
    ----------
    rows
        The firm-years, with ``scored_on``.
    signals
        The market's table of that name.
    described
        The parameter ``sources.signals``.

    Returns
    -------
    DataFrame
        ``firm_id``, ``fiscal_year``, and for each signal: ``<name>_latest``, its last value, if it
        has values; ``<name>_count``, its records in the past 365 days; and ``<name>_recency``,
        which is 1 / (1 + years since the last record), so that 0 can mean never. All are missing
        on days that the table does not cover, as far as its records up to the day show.
    """
    table = rows[KEY]
    for signal in described:
        measures, names = _measures(signals, rows, signal), column_names(signal)
        table = table.assign(**{name: measures[measure] for measure, name in names.items()})
    return table


def signal_reasons(
    rows: pd.DataFrame,
    signals: pd.DataFrame,
    described: Sequence[SignalTable],
    language: str = "en",
) -> pd.DataFrame:
    """The table of ``signal_features``, with the record behind each value as a sentence.

    An example is "CSRC investigation opened 2021-03-04". A value of 0, or none, has no sentence.
    """
    table = rows[KEY]
    for signal in described:
        measures = _measures(signals, rows, signal)
        words, day = signal.words(language), measures["date"].dt.strftime("%Y-%m-%d")
        sentence = words + " " + day
        if signal.value:
            value = measures[LATEST].map(_written).astype("str") + signal.unit
            held = measures[LATEST].fillna(0) != 0
            sentence = sentence.mask(held, words + " " + value + " (" + day + ")")
        for measure, name in column_names(signal).items():
            table = table.assign(**{name: sentence.where(measures[measure].fillna(0) != 0)})
    return table


def _written(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _pending(announcements: pd.DataFrame) -> pd.DataFrame:
    """The notices of annual results in order, each with all that was announced up to it."""
    annual = announcements[announcements["period_end"].dt.month == 12]
    annual = annual.assign(
        year=annual["period_end"].dt.year.astype("int64"), flash=annual["kind"] == FLASH_REPORT
    ).sort_values(["date", "flash"])
    annual["highest_profit"] = annual["highest_profit"].fillna(annual["parent_profit"])
    # A notice that gives only the sign of the profit still replaces an earlier amount.
    profit = _as_last_given(annual, ["parent_profit", "highest_profit", "loss"])
    figures = annual.groupby(["firm_id", "year"])[list(ANNOUNCED_FIGURES)].ffill()
    figures = figures.assign(**profit)
    # A positive equity says nothing once the profit that went with it is revised down.
    equity = _as_last_given(annual.assign(then=figures["parent_profit"]), EQUITY, "then")
    revised = figures["parent_profit"] < equity.pop("then")
    equity = equity.mask(equity.ge(0).where(revised, False, axis=0))
    return annual.assign(**figures.assign(**equity))


def _as_last_given(notices: pd.DataFrame, columns: list[str], *beside: str) -> pd.DataFrame:
    """The columns, and those ``beside`` them, from the report's last notice that gave any."""
    given = notices[columns].notna().any(axis=1)
    report = [notices["firm_id"], notices["year"]]
    values = notices[[*columns, *beside]].where(given, axis=0)
    return values.groupby([*report, given.groupby(report).cumsum()]).ffill()


def _implied_equity(notice: pd.DataFrame, reports: PublicReports, later: pd.Series) -> pd.Series:
    """The latest public equity, less what is not yet booked of the smallest announced loss."""
    items = ["parent_equity", "parent_profit"]
    before_profit = reports.report(later - 1, 12, items)["parent_equity"]
    for month in (3, 6, 9):
        interim = reports.report(later, month, items)
        before_profit = (interim["parent_equity"] - interim["parent_profit"]).fillna(before_profit)
    # The firm's own word on its equity counts the new capital and forgiven debt that this misses.
    unsaid = notice[EQUITY].isna().all(axis=1)
    return (before_profit + notice["highest_profit"]).where(unsaid & (notice["parent_profit"] < 0))


def announced_results(
    rows: pd.DataFrame,
    announcements: pd.DataFrame,
    reports: PublicReports,
    firms: pd.DataFrame,
    rules: Sequence[Rule],
) -> pd.DataFrame:
    """The annual results that are announced but not yet reported, and the tests they would fail.

    Parameters
    ----------
    rows
        The firm-years, with ``scored_on``.
    announcements, firms
        The market's tables of those names.
    reports
        The reports that are public for ``rows``. A report replaces its announcements.
    rules
        The exchanges' rules. One that is announced after ``scored_on`` is left aside.

    Returns
    -------
    DataFrame
        ``firm_id``, ``fiscal_year``; then ``announced_year`` (the next fiscal year, or this one
        while its report is awaited), ``announced_on``, ``kind``, the latest figure of each of
        ``ANNOUNCED_FIGURES`` and ``loss``, and the ``implied_equity`` that a loss leaves where no
        equity is announced, all missing where nothing is pending; a flag for each of the
        exchanges' tests; and ``would_fail``. Any other figure that was not announced fails none.
    """
    notices, day = _pending(announcements), rows["scored_on"]
    found = []
    for later in (0, 1):
        keys = rows[["firm_id"]].assign(year=rows["fiscal_year"] + later)
        notice = _last_record(notices, keys, day)
        found.append(notice.where(reports.report(later, 12).isna().all(axis=1), axis=0))
    ahead = found[1]["date"].notna()
    notice = found[1].where(ahead, found[0], axis=0)
    figures = notice.reindex(columns=list(ITEMS)).astype(float)
    implied = _implied_equity(notice, reports, ahead.astype(int))
    # The tests ask only for the sign of a profit, and of the equity.
    figures["parent_equity"] = notice[EQUITY].bfill(axis=1)["parent_equity"].fillna(implied)
    figures["parent_profit"] = figures["parent_profit"].fillna(-notice["loss"])
    figures["revenue"] = notice[["revenue", "deducted_revenue"]].min(axis=1)

    def report(later: int) -> pd.DataFrame:
        if not later:
            return figures
        return reports.report(later + 1, 12).where(ahead, reports.report(later, 12), axis=0)

    year = rows["fiscal_year"] + ahead
    facts = firms.set_index("firm_id").reindex(rows["firm_id"]).set_axis(rows.index)
    limits = limits_in_force(rules, facts["board"], year, day)
    failed = failed_tests(limits, report, year - facts["listed_on"].dt.year)
    return rows[KEY].assign(
        announced_year=year.where(notice["date"].notna()),
        announced_on=notice["date"],
        **notice[["kind", *ANNOUNCED_FIGURES, "loss"]],
        implied_equity=implied,
        **failed,
        would_fail=failed.any(axis=1),
    )
