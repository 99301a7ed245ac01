"""K-means labels: the event is entering the warning cluster."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.events import events_by_year, nearest_event
from forewarn.indicators.reports import scoring_dates
from forewarn.panel.grades import HealthGrades, TooFewRows, in_warning
from forewarn.panel.rows import AT_RISK, IN_DISTRESS
from forewarn.tables import KEY, LEFT, date_in_year


def rows_to_grade(rows: pd.DataFrame, indicators: pd.DataFrame) -> pd.DataFrame:
    """The indicators of the sample's listed firm-years. ST plays no part, so ST firms are in."""
    return rows.loc[rows["status"].isin([AT_RISK, IN_DISTRESS]), KEY].merge(indicators, on=KEY)


def grade_rows(table: pd.DataFrame, grader: HealthGrades) -> pd.DataFrame:
    """``firm_id``, ``fiscal_year`` and ``grade``."""
    return table[KEY].assign(grade=grader.predict(table))


def at_risk_of_warning(rows: pd.DataFrame, grades: pd.DataFrame) -> pd.DataFrame:
    """The firm-years, with ``status`` and ``at_risk`` as K-means labels define them."""
    graded = rows[KEY].merge(grades, on=KEY, how="left", indicator=True).set_axis(rows.index)
    warning = in_warning(graded["grade"])
    reasons = [
        (graded["_merge"] == "left_only", rows["status"]),
        (warning.isna(), "too few indicators for a grade"),
        (warning == 1, "already in the warning cluster"),
    ]
    status = pd.Series(AT_RISK, index=rows.index).case_when(reasons)
    return rows.assign(status=status, at_risk=status == AT_RISK)


def last_graded_year(table: pd.DataFrame, chosen: int | None) -> int:
    latest = int(table["fiscal_year"].max())
    if chosen is not None and chosen > latest:
        raise ForewarnError(
            f"labels.observed_through is {chosen}, but K-means labels come from the reports, which "
            f"end with fiscal {latest}. Choose that year or an earlier one."
        )
    return latest if chosen is None else chosen


def _year_end(year: pd.Series) -> pd.Series:
    return date_in_year(year.dropna().astype(int), "12-31").reindex(year.index)


def grade_outcomes(
    grades: pd.DataFrame, events: pd.DataFrame, scoring_date: str, last_year: int
) -> pd.DataFrame:
    """The table of ``labels.outcomes``, for the firm-years graded outside the warning cluster.

    ``designated_on`` is the end of the next fiscal year in that cluster. A year without a grade
    could hide an entry, so a firm counts as having left with the last year before such a gap.
    """
    graded = grades.dropna(subset="grade").sort_values(KEY, ignore_index=True)
    year, warning = graded["fiscal_year"], in_warning(graded["grade"]) == 1
    unbroken_run = (graded.groupby("firm_id")["fiscal_year"].diff() != 1).cumsum()
    entry = year.where(warning).groupby(unbroken_run).bfill()
    run_end = year.groupby(unbroken_run).transform("max")
    left = nearest_event(graded, events_by_year(events, LEFT), later=True)["date"]
    table = graded[KEY].assign(
        designated_on=_year_end(entry),
        left_on=_year_end(run_end.where(run_end < last_year)),
        designated_early=np.False_,
        left_early=left <= scoring_dates(year, scoring_date),
        labelled=np.True_,
        observed_through=last_year,
    )
    return table[~warning].reset_index(drop=True)


def outcome_vintages(
    table: pd.DataFrame,
    years: Iterable[int],
    fit: Callable[[pd.DataFrame], HealthGrades],
    outcomes_of: Callable[[pd.DataFrame], pd.DataFrame],
) -> pd.DataFrame:
    """Each scoring year's outcomes, under clusters fitted on the rows up to that year.

    Those clusters also grade the later years, which tells how that year's forecasts turned out.
    A year with too few rows behind it has no vintage.
    """
    vintages = []
    for year in years:
        try:
            grader = fit(table[table["fiscal_year"] <= year])
        except TooFewRows:
            if year == table["fiscal_year"].max():
                raise
            continue
        outcomes = outcomes_of(grade_rows(table, grader))
        vintages.append(outcomes[outcomes["fiscal_year"] <= year].assign(vintage=year))
    return pd.concat(vintages, ignore_index=True)
