"""The market as one model sees it on one day: who can be scored, and on which figures."""

import datetime
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pandas as pd

from forewarn.columns import SENTIMENT, TEXT, Column
from forewarn.errors import ForewarnError
from forewarn.features.inputs import FeatureConfig
from forewarn.features.recipe import Recipe
from forewarn.features.text.config import TextConfig
from forewarn.features.text.features import text_tables
from forewarn.indicators.formulas import years_read
from forewarn.indicators.reports import scoring_dates
from forewarn.panel.kmeans_labels import at_risk_of_warning, grade_rows, rows_to_grade
from forewarn.panel.rows import MANY_SHARE, annual_reports, firm_years, with_status
from forewarn.panel.status import (
    FORECAST,
    TEST_FAILED,
    interim_due,
    latest_interim,
    overdue,
    statuses,
)
from forewarn.sources.codes import among
from forewarn.tables import KEY, Market
from forewarn.watchlist.any_day import date_of
from forewarn.watchlist.compatibility import recipe_of
from forewarn.watchlist.forecaster import INTERIM_DUE, Forecaster
from forewarn.watchlist.population import (
    NO_REPORT,
    list_day,
    public_on,
    rows_where,
    standings,
)

SCORED = (FORECAST, TEST_FAILED)
# Where this many events are due, none come in under 2% of the years.
EVENTS_DUE = 4


def _latest_period(market: Market, behind: pd.DataFrame) -> pd.Series:
    """By firm. Those that are ``behind`` are not scored on what follows their missing report."""
    periods = pd.concat(
        [table[["firm_id", "period_end"]] for table in (market.statements, market.ratios)]
    )
    missing_year = periods["firm_id"].map(behind.set_index("firm_id")["fiscal_year"] + 1)
    unused = periods["period_end"].dt.year > missing_year
    return periods[~unused].groupby("firm_id")["period_end"].max()


class MarketDay:
    """All that a list needs before any fit is asked.

    Attributes
    ----------
    day, year, due_year
        As in ``ListDay``.
    market
        All that was public on the day.
    population
        A row for each firm. Its ``status`` is one of ``panel.status``, or why it is set apart.
    rows
        The scored firms, each with the ``fiscal_year`` and ``interim`` month of its reports.
    panel, text
        Give the feature sets for a fiscal year's rows, the first with reports through a month.
    """

    def __init__(
        self,
        model: Forecaster,
        market: Market,
        recipe: Recipe,
        text: TextConfig,
        as_of: datetime.date | None = None,
    ) -> None:
        self.model, self.given_recipe, self._text_config = model, recipe, text
        self.st_event = model.provenance["event"] == "st"
        self.day, self.year, self.due_year, self._early = list_day(model, market, as_of)
        market = replace(market, documents=self._of_use(market.documents))
        self.market, self.recipe = public_on(market, self.day), recipe_of(model, recipe)
        self.panel, self.text = cache(self._make_panel), cache(self._make_text)
        self.population = self._place_firms()
        self.rows = self.population[self.population["status"].isin(SCORED)]
        if self.rows.empty:
            raise ForewarnError(
                f"No firm can be ranked on {self.day.date()}: all are financial, unlisted, in "
                "distress, without their report or outside the model's sample. Check the stock "
                "list and the events, and bring the whole market."
            )

    def _of_use(self, documents: pd.DataFrame) -> pd.DataFrame:
        """Those that this list or last year's can read, so that a corpus is not copied whole."""
        lags = self.model.text_lags
        # A firm can be ranked on the year before, and a measure of change looks one further back.
        first_year = self.year - 3 - max(lags) if lags else self.year + 2
        recent = documents["fiscal_year"] >= first_year
        return rows_where(documents, recent & (documents["available_on"] <= self.day))

    def again(self, market: Market, day: datetime.date) -> MarketDay:
        """The same model and definitions on other data, or on another day."""
        return MarketDay(self.model, market, self.given_recipe, self._text_config, day)

    def _place_firms(self) -> pd.DataFrame:
        rows = standings(self.model, self.market, self.year).assign(scored_on=self.day)
        rows["reported"] = rows["last_report"] >= self.year
        # Firms that have filed the next year early count too, in judging how many are missing.
        everyone = rows.assign(fiscal_year=self.year)
        late = overdue(everyone, self.market.statements) & (rows["fiscal_year"] == self.year)
        late &= not self._early
        # The rest lack their report because the download does, and are ranked on their last.
        behind = rows["at_risk"] & ~rows["reported"] & ~late
        lapsed = behind & (rows["last_report"] < self.year - 1)
        rows = rows.assign(
            fiscal_year=rows["fiscal_year"] - behind,
            status=rows["status"].mask(lapsed, NO_REPORT),
            at_risk=rows["at_risk"] & ~lapsed,
        )
        facts = statuses(rows, self.market, self.given_recipe.rules, self.st_event, late)
        if self.model.grader:
            table = self._indicators(self.year, INTERIM_DUE[self.model.scoring_date])
            rows = at_risk_of_warning(
                rows, grade_rows(rows_to_grade(rows, table), self.model.grader)
            )
        head = rows[KEY].assign(
            status=facts["status"].where(rows["at_risk"] | late, rows["status"]),
            since=rows["since"],
            interim=latest_interim(rows, self.market.statements),
        )
        head["latest_report"] = head["firm_id"].map(_latest_period(self.market, rows[behind]))
        identity = self.market.firms[["name", "industry", "exchange"]]
        return pd.concat([head, identity, facts.drop(columns=[*KEY, "status"])], axis=1)

    @cached_property
    def _firm_years(self) -> pd.DataFrame:
        """The backtest's rows, and those whose reports came out after their scoring date."""
        market = self.market
        reports = annual_reports(market.statements, market.ratios)
        known = firm_years(market.firms, reports, market.events, self.model.scoring_date)
        recent = reports[reports["fiscal_year"].between(self.year - 1, self.year + 1)]
        rows = pd.concat([known[KEY], recent[KEY]]).drop_duplicates()
        rows = rows[rows["fiscal_year"] >= self.year - 1 - self._years_read()]
        return with_status(rows.sort_values(KEY, ignore_index=True), market.firms, market.events)

    def _years_read(self) -> float:
        """How far back a scored row's inputs can reach. A panel step could read any year."""
        lags = [Column.parse(name).lag for member in self.model.members for name in member.columns]
        lags.append(FeatureConfig().lags)
        return np.inf if self.recipe.steps else max(lags) + years_read(self.recipe.indicators)

    def date_of_fit(self, interim: int) -> str:
        """The day of the year as of which the fit for that interim month learned."""
        return date_of(interim) if interim else self.model.opens or date_of(interim)

    def _make_panel(self, year: int, interim: int) -> pd.DataFrame:
        return self.recipe.panel_of(self._indicators(year, interim))

    def _indicators(self, year: int, interim: int) -> pd.DataFrame:
        """Earlier years look as they did in training, and ``year`` as it does on the day."""
        rows = self._firm_years
        then = scoring_dates(rows["fiscal_year"], self.date_of_fit(interim))
        scored_on = then.where(rows["fiscal_year"] < year, self.day).clip(upper=self.day)
        rows = rows.assign(scored_on=scored_on, part_filed=rows["fiscal_year"] > self.year)
        return self.recipe.indicator_table(rows, self.market, interim)[0]

    def _make_text(self, year: int) -> dict[str, pd.DataFrame]:
        if not (lags := self.model.text_lags):
            return {}
        documents = self.market.documents
        years = documents["fiscal_year"]
        due = scoring_dates(years, self.model.scoring_date)
        # A measure of change looks one year further back. Dropping the other years' documents
        # would copy the text, so they only lose their dates.
        wanted = years.between(year - max(lags) - 1, year)
        public = documents["available_on"].mask(years == year, due).where(wanted)
        config = self._text_config.model_copy(update={"version": self.model.text_version})
        tables = text_tables(documents.assign(available_on=public), self.model.scoring_date, config)
        return dict(zip((SENTIMENT, TEXT), tables, strict=True))

    def lacks_recent_events(self) -> bool:
        """Whether the events fall silent over a stretch that had several in the years before."""
        dates, year = self.market.events["date"], self.market.provenance.observed_through
        if not (year and self.st_event):
            return False
        last = max([pd.Timestamp(f"{year}-12-31"), *dates.nlargest(1)])
        earlier = (dates + pd.DateOffset(years=back) for back in (1, 2, 3))
        due = np.mean([own.between(last, self.day, "right").sum() for own in earlier])
        return bool(due >= EVENTS_DUE)

    def has_new_rules(self) -> bool:
        """Whether the firms' boards have rules, public on the day, that the model did not learn."""
        boards, day = set(self.market.firms["board"]), self.day.date()
        public = (rule for rule in self.given_recipe.rules if rule.announced <= day)
        unlearned = any(boards & set(own.boards) and not self.model.learned(own) for own in public)
        return unlearned and self.st_event

    def uncovered_firms(self) -> int:
        """How many of the scored firms the folder's events say nothing about."""
        firms = self.market.firms
        return int(among(self.rows["firm_id"], firms.loc[~firms["labelled"], "firm_id"]).sum())

    def lacks_interim_reports(self) -> bool:
        """Whether many firms are without the one that is due, in data that has such reports."""
        rows = self.rows[self.rows["fiscal_year"] == self.due_year].assign(scored_on=self.day)
        has_any = self.market.statements["period_end"].dt.month.ne(12).any()
        return bool(has_any and (rows["interim"] < interim_due(rows)).mean() > MANY_SHARE)
