"""The day of a list, what was public on it, and where each firm stood."""

import datetime
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.events import events_by_year
from forewarn.panel.rows import (
    AT_RISK,
    GONE,
    IN_DISTRESS,
    NOT_YET_LISTED,
    annual_reports,
    latest_reported_year,
    with_status,
)
from forewarn.panel.sample import SampleConfig, only_firms, restrict_sample
from forewarn.tables import DEADLINES, DESIGNATED, LEFT, RESTORED, Market, statutory_deadline
from forewarn.watchlist.forecaster import Forecaster

NEWLY_DESIGNATED = "designated by the scoring date"
NEWLY_GONE = "left the market by the scoring date"
LIFTED = "distress lifted since the fiscal year ended"
NEWLY_LISTED = "listed after the fiscal year ended"
NO_STATEMENTS = "no annual report in the folder"
NO_REPORT = "no report for the year"


class ListDay(NamedTuple):
    """``due_year`` is the latest year whose report is due, and ``year`` the latest most have.

    The folder is ``early`` if all of it is older than the deadline, so that no firm is yet late.
    """

    day: pd.Timestamp
    year: int
    due_year: int
    early: bool = False


def list_day(model: Forecaster, market: Market, as_of: datetime.date | None) -> ListDay:
    """The list's day, by default the latest that the folder supports."""
    opens = model.opens or model.scoring_date
    year = latest_reported_year(annual_reports(market.statements, market.ratios))
    if year < model.fiscal_year:
        raise ForewarnError(
            f"The data ends with fiscal {year}, but the model learned from outcomes up to the end "
            f"of {model.fiscal_year}, so it has seen these firms' future. Add later statements, "
            "or read that year in the training run's scores.parquet."
        )
    if as_of:
        day, early = _checked(model, pd.Timestamp(as_of), year), False
    else:
        day, news = pd.Timestamp(f"{year + 1}-{opens}"), _latest_news(market, year)
        deadline = pd.Timestamp(f"{year + 1}-{DEADLINES[12][1]}")
        early = news < deadline and not (market.events["date"] >= deadline).any()
        day = max(day, news) if model.opens else day
    due_year = day.year - 1 - (f"{day:%m-%d}" < opens)
    return ListDay(day, min(year, due_year), due_year, early)


def _checked(model: Forecaster, day: pd.Timestamp, year: int) -> pd.Timestamp:
    first_day = pd.Timestamp(f"{model.fiscal_year + 1}-{model.opens or model.scoring_date}")
    if day < first_day:
        raise ForewarnError(
            f"as_of is {day.date()}, but the model learned from what was public on "
            f"{first_day.date()}, so it has seen that day's future. Choose that day or a later "
            "one, or train on a folder that ends earlier."
        )
    if day.year > year + 2:
        raise ForewarnError(
            f"as_of is {day.date()}, but the annual reports end with fiscal {year}. Add the later "
            f"ones, or choose a day up to {year + 2}-12-31."
        )
    if not model.opens and f"{day:%m-%d}" < model.scoring_date:
        raise ForewarnError(
            f"as_of is {day.date()}, but the model was fitted for {model.scoring_date} alone, and "
            "would misread the reports of that day. Choose a day from then to the end of a year, "
            "or train a model with backtest.any_day on recorded events."
        )
    return day


def _latest_news(market: Market, year: int) -> pd.Timestamp:
    """The latest report's day, or a later notice's, short of a deadline that the folder misses."""
    reports = pd.concat(
        t[["period_end", "available_on"]] for t in (market.statements, market.ratios)
    )
    current = reports["period_end"].dt.year <= year + 1
    last = reports.loc[current & (reports["available_on"].dt.year <= year + 2)].max()
    quarterly = market.statements["period_end"].dt.month.ne(12).any()
    next_period = last["period_end"] + (
        pd.offsets.QuarterEnd() if quarterly else pd.offsets.YearEnd()
    )
    deadline = min(statutory_deadline(pd.Series([next_period]))[0], pd.Timestamp(f"{year + 3}"))
    notices = pd.concat([market.announcements["date"], market.signals["date"]])
    return max([last["available_on"], *notices[notices < deadline].nlargest(1)])


def rows_where(table: pd.DataFrame, kept: pd.Series) -> pd.DataFrame:
    """Numbered anew. Indexing the table would first copy every document, kept or not."""
    if (mask := kept.to_numpy(bool)).all():
        return table.reset_index(drop=True)
    return pd.DataFrame({name: own.array[mask] for name, own in table.items()}, copy=False)


def public_on(market: Market, day: pd.Timestamp) -> Market:
    """The market without anything later than the day, so that nothing later can reach a list."""
    tables = {}
    for name, table in vars(market).items():
        if dates := [
            date for date in ("available_on", "date") if date in getattr(table, "columns", ())
        ]:
            tables[name] = rows_where(table, table[dates[0]] <= day)
    reporting = pd.concat([tables["statements"]["firm_id"], tables["ratios"]["firm_id"]])
    listed_on, firm_id = market.firms["listed_on"], market.firms["firm_id"]
    firms = market.firms[(listed_on <= day) | (listed_on.isna() & firm_id.isin(reporting.unique()))]
    names = tables["names"].sort_values("date", kind="stable").groupby("firm_id")["name"].last()
    # A bracketed 退 is a vendor's note of a delisting, which may have come later.
    downloaded = firms["name"].str.replace(r"[(（]退[)）]$", "", regex=True)
    firms = firms.assign(name=firms["firm_id"].map(names).astype("str").fillna(downloaded))
    return replace(market, firms=firms.reset_index(drop=True), **tables)


def _last_event(rows: pd.DataFrame, events: pd.DataFrame, *kinds: str) -> pd.DataFrame:
    last = events_by_year(events, *kinds).drop_duplicates("firm_id", keep="last")
    return last.set_index("firm_id").reindex(rows["firm_id"]).set_axis(rows.index)


def _within_sample(model: Forecaster, rows: pd.DataFrame, firms: pd.DataFrame) -> pd.DataFrame:
    if listed := model.sample.get("firms"):
        rows = only_firms(rows, listed)
    industries = SampleConfig(industries=tuple(model.sample.get("industries", ())))
    return restrict_sample(rows, firms, industries)


def standings(model: Forecaster, market: Market, year: int) -> pd.DataFrame:
    """A row for each firm of a ``public_on`` market, with its ``status`` and ``since`` when.

    ``fiscal_year`` is the list's, or the next for a firm that has filed it early. ``last_report``
    is the fiscal year of the firm's latest annual report.
    """
    reports = annual_reports(market.statements, market.ratios)
    filed = reports[reports["fiscal_year"] <= year + 1].groupby("firm_id")["fiscal_year"].max()
    last_report = market.firms["firm_id"].map(filed)
    rows = market.firms[["firm_id"]].assign(
        fiscal_year=last_report.fillna(year).clip(lower=year).astype("int64"),
        last_report=last_report,
    )
    rows = _within_sample(model, with_status(rows, market.firms, market.events), market.firms)
    # K-means labels leave ST out of account.
    events = market.events[market.events["kind"] == LEFT] if model.grader else market.events
    state, left = _last_event(rows, events, DESIGNATED, RESTORED), _last_event(rows, events, LEFT)
    in_scope = rows["status"].isin([AT_RISK, IN_DISTRESS, NOT_YET_LISTED, GONE])
    undated, this_year = (
        market.firms["listed_on"].isna(),
        state["fiscal_year"] > rows["fiscal_year"],
    )
    distressed = state["kind"] == DESIGNATED
    reasons = [
        # In a panel, a firm has left when its rows stop, which says nothing of its listing.
        (left["date"].notna() & undated & (last_report < year) & ~distressed, NO_REPORT),
        (left["fiscal_year"] > rows["fiscal_year"], NEWLY_GONE),
        (left["date"].notna(), GONE),
        # That a bank is under ST says more than that it is a bank.
        (~in_scope & ~(distressed & market.firms["financial"]), rows["status"]),
        (distressed & this_year, NEWLY_DESIGNATED),
        (distressed, IN_DISTRESS),
        (this_year, LIFTED),
        (rows["status"] == NOT_YET_LISTED, NEWLY_LISTED),
        (last_report.isna(), NO_STATEMENTS),
        (undated & (last_report < year - 1), NO_REPORT),
    ]
    status = pd.Series(AT_RISK, rows.index).case_when(reasons)
    since = state["date"].where(status.isin([NEWLY_DESIGNATED, IN_DISTRESS, LIFTED]))
    since = since.fillna(left["date"]).mask(status == NEWLY_LISTED, market.firms["listed_on"])
    return rows.assign(status=status, at_risk=status == AT_RISK, since=since)
