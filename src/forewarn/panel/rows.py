"""Which firm-years are at risk, and which of them owe a report."""

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.events import events_by_year, nearest_event
from forewarn.indicators.reports import scoring_dates
from forewarn.tables import DESIGNATED, KEY, LEFT, RESTORED

AT_RISK, IN_DISTRESS = "at risk", "already in distress"
NOT_YET_LISTED, GONE = "not yet listed", "no longer listed"
NOT_IN_FOLDER = "annual report not public in the folder, as for many firms"
# Late filers are a few in a hundred. Beyond this share and number, the download lacks the reports.
MANY_SHARE, MANY_FIRMS = 0.1, 10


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

    A firm that is late with its report is among them: leaving it out would drop some of the
    sickest. A listing date shows that the report was owed. Without one, only its coming does.
    """
    public = reports[reports["available_on"] <= scoring_dates(reports["fiscal_year"], scoring_date)]
    owed = reports.assign(fiscal_year=reports["fiscal_year"] + 1)
    owed = owed[owed["available_on"] <= scoring_dates(owed["fiscal_year"], scoring_date)]
    listed = owed["firm_id"].isin(firms.loc[firms["listed_on"].notna(), "firm_id"])
    owed = owed[listed | _among(owed[KEY], reports[KEY])]
    return pd.concat([public[KEY], owed[KEY]]).drop_duplicates()


def _among(rows: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    found = pd.MultiIndex.from_frame(rows).isin(pd.MultiIndex.from_frame(others))
    return pd.Series(found, rows.index)


def with_status(rows: pd.DataFrame, firms: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Adds ``status`` at the fiscal year's end: ``AT_RISK``, or the first reason why it is not."""
    facts = firms.set_index("firm_id").reindex(rows["firm_id"]).set_axis(rows.index)
    state = nearest_event(rows, events_by_year(events, DESIGNATED, RESTORED, LEFT), later=False)
    left = nearest_event(rows, events_by_year(events, LEFT), later=False)
    reasons = [
        (facts["financial"].eq(True), "financial firm"),
        (facts["listed_on"].dt.year > rows["fiscal_year"], NOT_YET_LISTED),
        (~rows["firm_id"].isin(firms["firm_id"]), NOT_YET_LISTED),
        (left["date"].notna(), GONE),
        (state["kind"] == DESIGNATED, IN_DISTRESS),
    ]
    status = pd.Series(AT_RISK, index=rows.index).case_when(reasons)
    return rows.assign(status=status, at_risk=status == AT_RISK)


def as_for_many(lacking: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """The rows at risk that are ``lacking`` a report, in years in which too many are to be late."""
    lacking, year = lacking & rows["at_risk"], rows["fiscal_year"]
    count = lacking.groupby(year).transform("sum")
    at_risk = rows["at_risk"].groupby(year).transform("sum")
    return lacking & (count > MANY_SHARE * at_risk) & (count >= at_risk.clip(upper=MANY_FIRMS))


def firm_years(
    firms: pd.DataFrame, reports: pd.DataFrame, events: pd.DataFrame, scoring_date: str
) -> pd.DataFrame:
    """Every known firm-year, its ``status``, and whether it had ``reported`` by ``scored_on``.

    Rows that are not at risk stay, because later years look back at them.
    """
    rows = _owed_reports(reports, firms, scoring_date)
    rows = rows[rows["fiscal_year"] <= latest_reported_year(reports)]
    rows = with_status(rows.sort_values(KEY, ignore_index=True), firms, events)
    scored_on = scoring_dates(rows["fiscal_year"], scoring_date)
    reported = rows[KEY].merge(reports, how="left")["available_on"] <= scored_on
    absent = as_for_many(~reported, rows)
    return rows.assign(
        status=rows["status"].mask(absent, NOT_IN_FOLDER),
        at_risk=rows["at_risk"] & ~absent,
        scored_on=scored_on,
        reported=reported,
    )
