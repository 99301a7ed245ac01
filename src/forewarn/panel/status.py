"""What sets a firm's place on a list before any model does: facts, which are no forecasts."""

from collections.abc import Sequence

import pandas as pd

from forewarn.features.indicators import triggers
from forewarn.features.signals import announced_results
from forewarn.indicators.reports import PublicReports, scoring_dates
from forewarn.panel.rows import as_for_many
from forewarn.rules import Rule
from forewarn.tables import DEADLINES, KEY, Market

FORECAST, TEST_FAILED, OVERDUE = "forecast", "test failed", "report overdue"


def latest_interim(rows: pd.DataFrame, statements: pd.DataFrame, years_later: int = 1) -> pd.Series:
    """The month that ends each row's latest interim report public by ``scored_on``, or 0."""
    ends = statements["period_end"].dt
    interim = statements[["firm_id", "available_on"]].assign(
        fiscal_year=ends.year.astype("int64") - years_later, month=ends.month
    )
    found = rows[[*KEY, "scored_on"]].reset_index(names="row").merge(interim[ends.month < 12])
    public = found[found["available_on"] <= found["scored_on"]]
    return public.groupby("row")["month"].max().reindex(rows.index, fill_value=0).astype(int)


def interim_due(rows: pd.DataFrame) -> pd.Series:
    """The month that ends the latest interim report due by each row's ``scored_on``, or 0."""
    due = pd.Series(0, rows.index)
    for month in (3, 6, 9):
        deadline = scoring_dates(rows["fiscal_year"], DEADLINES[month][1])
        due = due.mask(deadline <= rows["scored_on"], month)
    return due


def overdue(rows: pd.DataFrame, statements: pd.DataFrame) -> pd.Series:
    """Whether each row at risk lacks a report that is due, and that the other firms have.

    ``rows`` say whether their annual report is ``reported``. An interim report counts only for a
    firm that gave it the year before, as not every source holds them for every firm.
    """
    due = interim_due(rows)
    behind = latest_interim(rows, statements) < due
    late_interim = behind & ~as_for_many(behind, rows)
    late_interim &= latest_interim(rows[late_interim], statements, 0).reindex(rows.index) >= due
    late_annual = ~rows["reported"] & ~as_for_many(~rows["reported"], rows)
    return rows["at_risk"] & (late_annual | late_interim)


def _later_equity(reports: PublicReports) -> pd.Series:
    """The last equity shown by an interim report, unless the annual one has shown it since.

    The latest report may lack its balance sheet, or follow an annual report that is missing.
    """

    def latest(*years_later: int) -> pd.Series:
        shown = [reports.report(k, m, ["parent_equity"]) for k in years_later for m in (3, 6, 9)]
        return pd.concat(shown, axis=1).ffill(axis=1).iloc[:, -1]

    return latest(1, 2).fillna(latest(0).where(reports.tested(0)["parent_equity"].isna()))


def statuses(
    rows: pd.DataFrame,
    market: Market,
    rules: Sequence[Rule],
    st_event: bool,
    late: pd.Series | None = None,
) -> pd.DataFrame:
    """For each row its ``status``, whether it is ``warned``, and a flag for each test and warning.

    The exchange's tests settle nothing about any event other than ST. ``late`` says which rows are
    overdue, where ``overdue`` cannot tell from the rows alone.
    """
    reports = PublicReports(market.statements, rows)
    failed = triggers(rows, reports, market.firms, rules)
    # Facts that fail no test yet, but make a forecast an alert.
    warnings = pd.DataFrame({"interim_negative_equity": _later_equity(reports) < 0})
    warnings["announced_failure"] = False
    if st_event and len(market.announcements):
        announced = announced_results(rows, market.announcements, reports, market.firms, rules)
        warnings["announced_failure"] = announced["would_fail"]
    facts = [
        (overdue(rows, market.statements) if late is None else late, OVERDUE),
        (failed.any(axis=1) & st_event, TEST_FAILED),
    ]
    status = pd.Series(FORECAST, rows.index).case_when(facts)
    head = rows[KEY].assign(status=status, warned=warnings.any(axis=1))
    return pd.concat([head, failed, warnings], axis=1)
