"""Which firm-years are at risk, and what later became of them."""

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.events import events_by_year, nearest_event
from forewarn.indicators.reports import scoring_dates
from forewarn.tables import DESIGNATED, KEY, LEFT, RESTORED

AT_RISK, IN_DISTRESS = "at risk", "already in distress"


def annual_reports(statements: pd.DataFrame, ratios: pd.DataFrame) -> pd.DataFrame:
    """One row per firm and fiscal year with annual figures, and the day they first came out."""
    columns = ["firm_id", "period_end", "available_on"]
    reports = pd.concat([statements[columns], ratios[columns]])
    reports = reports[reports["period_end"].dt.month == 12]
    if reports.empty:
        raise ForewarnError(
            "No annual statements or ratios were found. Add the balance sheets and income "
            "statements to the input folder; docs/data.md lists the tables."
        )
    reports["fiscal_year"] = reports["period_end"].dt.year.astype("int64")
    return reports.groupby(KEY, as_index=False)["available_on"].min()


def latest_reported_year(reports: pd.DataFrame) -> int:
    """The latest fiscal year for which most firms have reported."""
    counts = reports["fiscal_year"].value_counts().sort_index()
    latest = counts.index[0]
    for year, count in counts.items():
        # Against the last full year, or one thin year would let the next one pass.
        if count > counts[latest] / 2:
            latest = year
    return int(latest)


def _owed_reports(reports: pd.DataFrame, firms: pd.DataFrame, scoring_date: str) -> pd.DataFrame:
    """The firm-years that an analyst would know of on their scoring dates.

    A listed firm that is late with its report is among them. Leaving it out would drop some of
    the sickest firms, and waiting to see whether the report ever came would use the future.
    """
    public = reports[reports["available_on"] <= scoring_dates(reports["fiscal_year"], scoring_date)]
    listed = firms.loc[firms["listed_on"].notna(), "firm_id"]
    owed = reports[reports["firm_id"].isin(listed)]
    owed = owed.assign(fiscal_year=owed["fiscal_year"] + 1)
    owed = owed[owed["available_on"] <= scoring_dates(owed["fiscal_year"], scoring_date)]
    return pd.concat([public[KEY], owed[KEY]]).drop_duplicates()


def firm_years(
    firms: pd.DataFrame, reports: pd.DataFrame, events: pd.DataFrame, scoring_date: str
) -> pd.DataFrame:
    """Every known firm-year, with ``status``: ``AT_RISK``, or the first reason why it is not.

    Rows that are not at risk stay, because later years look back at them.
    """
    rows = _owed_reports(reports, firms, scoring_date)
    rows = rows[rows["fiscal_year"] <= latest_reported_year(reports)]
    rows = rows.sort_values(KEY, ignore_index=True)
    facts = firms.set_index("firm_id").reindex(rows["firm_id"]).set_axis(rows.index)
    state = nearest_event(rows, events_by_year(events, DESIGNATED, RESTORED, LEFT), later=False)
    left = nearest_event(rows, events_by_year(events, LEFT), later=False)
    reasons = [
        (facts["financial"].eq(True), "financial firm"),
        (facts["listed_on"].dt.year > rows["fiscal_year"], "not yet listed"),
        (~rows["firm_id"].isin(firms["firm_id"]), "not yet listed"),
        (left["date"].notna(), "no longer listed"),
        (state["kind"] == DESIGNATED, IN_DISTRESS),
    ]
    rows["status"] = pd.Series(AT_RISK, index=rows.index).case_when(reasons)
    return rows.assign(at_risk=rows["status"] == AT_RISK)
