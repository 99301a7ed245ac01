"""From a model's scores to the list that a reader gets, in the reader's language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from forewarn.evaluation.metrics import AlertConfig, alerts
from forewarn.features.signals import RECENCY, announced_results, signal_reasons
from forewarn.indicators import Indicator
from forewarn.indicators.reports import PublicReports
from forewarn.panel.rows import GONE, NOT_YET_LISTED
from forewarn.panel.status import FORECAST, OVERDUE, TEST_FAILED
from forewarn.reporting import reasons
from forewarn.reporting.announced import announced_sentences, signal_titles
from forewarn.reporting.config import Language
from forewarn.reporting.peers import Peers
from forewarn.reporting.sentences import Sentences
from forewarn.reporting.words import Words, in_yuan
from forewarn.rules import TESTS
from forewarn.sources.code_lists import read_portfolio
from forewarn.sources.signal_config import SignalTable
from forewarn.tables import KEY
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.explanations import importance
from forewarn.watchlist.grades import grade
from forewarn.watchlist.population import NO_REPORT
from forewarn.watchlist.scoring import Scoring

_SUFFIXES = {"SSE": ".SH", "SZSE": ".SZ", "BSE": ".BJ"}
# No reason speaks of an older annual report.
_YEARS_QUOTED = 5
IDENTITY = ["firm_id", "ticker", "name", "industry"]
WATCHED = (FORECAST, TEST_FAILED, OVERDUE)


def readers_words(
    language: Language,
    known: Mapping[str, Indicator],
    signals: Sequence[SignalTable],
    st_event: bool,
) -> Words:
    """Words that also know the titles of the signals' columns."""
    titles = signal_titles(signals, Words(language))
    named = {name: Indicator(id=name, formula="0", english=title) for name, title in titles.items()}
    return Words(language, {**known, **named}, st_event)


def _notices(scoring: Scoring, words: Words) -> pd.DataFrame:
    """For each firm, sentences on its signals and on ``announced`` results that fail a test."""
    market, rows = scoring.view.market, scoring.view.population.assign(scored_on=scoring.day)
    table = signal_reasons(rows, market.signals, scoring.view.recipe.signals, words.language)
    table = table.assign(announced=pd.Series(dtype="str"))
    if len(failing := rows[rows["announced_failure"]]):
        reports, rules = PublicReports(market.statements, failing), scoring.view.given_recipe.rules
        results = announced_results(failing, market.announcements, reports, market.firms, rules)
        table["announced"] = announced_sentences(results, words)
    return table


@dataclass(frozen=True)
class Listing:
    """One day's firms, their ``notices``, and the reader's words."""

    edition: Edition
    population: pd.DataFrame
    notices: pd.DataFrame
    words: Words

    @classmethod
    def of(cls, scoring: Scoring, language: Language) -> Self:
        recipe = scoring.view.recipe
        words = readers_words(language, recipe.indicators, recipe.signals, scoring.st_event)
        return cls(scoring.edition(), scoring.view.population, _notices(scoring, words), words)

    def explain(
        self, contributions: pd.DataFrame, inputs: pd.DataFrame, statements: pd.DataFrame
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """What drives each firm's risk, and the market's."""
        return (
            self.drivers(contributions, inputs, contributions.sum(axis=1), statements),
            importance(contributions, self.words.groups(contributions)),
        )

    def drivers(
        self,
        contributions: pd.DataFrame,
        inputs: pd.DataFrame,
        risks: pd.Series,
        statements: pd.DataFrame,
    ) -> pd.DataFrame:
        """Of the firms that have ``contributions``, against the market's inputs and risks."""
        rows = contributions.index.to_frame(index=False)
        ends, first = statements["period_end"].dt, rows["fiscal_year"].min()
        recent = statements[ends.year >= first - _YEARS_QUOTED * (ends.month == 12)]
        reports = PublicReports(recent, rows.assign(scored_on=pd.Timestamp(self.edition.scored_on)))
        told = rows.merge(self.notices.drop(columns="announced"), on=KEY, how="left")
        sentences = Sentences(told, reports, self.words, in_yuan(self.population))
        return reasons.drivers(contributions, inputs, risks, self.population, sentences)

    def rank(
        self, forecasts: pd.DataFrame, grades: Sequence[float], config: AlertConfig
    ) -> pd.DataFrame:
        """A row for every firm: the overdue first, then the scored by risk, then those set apart.

        Only forecasts take up the alert capacity. A fact is an alert whatever its risk.
        """
        ranked = forecasts.sort_values(
            ["risk", "firm_id"], ascending=[False, True], ignore_index=True
        )
        firms = self.population.set_index("firm_id")
        status, now, before = (
            ranked["firm_id"].map(firms["status"]),
            ranked["risk"],
            ranked.pop("previous_risk"),
        )
        peers = Peers(ranked["firm_id"], self.population)
        ranked = ranked.drop(columns="fiscal_year").assign(
            rank=pd.array(ranked.index + 1, "Int64"),
            grade=grade(now, grades),
            alert=alerts(now.where(status == FORECAST), [pd.Series(0, now.index)], config),
            peer_percentile=peers.percentile(now.to_frame())[:, 0],
            previous_risk=before,
            change=now - before,
            previous_grade=grade(before, grades),
        )
        table = self._facts().merge(ranked, how="left")
        fact = table["status"].isin([TEST_FAILED, OVERDUE]) | table["warning"].notna()
        table["alert"] = table["alert"].eq(True) | fact
        order = table["rank"].mask(table["status"] == OVERDUE, 0)
        return table.loc[order.sort_values(kind="stable").index].reset_index(drop=True)

    def _facts(self) -> pd.DataFrame:
        firms = self.population.sort_values("firm_id")
        watched = firms["status"].isin(WATCHED)
        # Excel strips a CSV file's leading zeros, but not those of a ticker such as 000001.SZ.
        ticker = firms["firm_id"] + firms["exchange"].map(_SUFFIXES).astype("str")
        failed = pd.DataFrame(
            {test: firms[test].map({True: self.words(f"test_{test}")}) for test in TESTS}
        )
        notices = self.notices.loc[firms.index]
        negative = {True: self.words("warning_interim_negative_equity")}
        warnings = notices[["announced"]].assign(
            equity=firms["interim_negative_equity"].map(negative)
        )
        return firms[[*KEY, "name", "industry", "status", "since", "latest_report"]].assign(
            ticker=ticker,
            triggers=self._joined(failed).where(watched),
            warning=self._joined(warnings).where(watched),
            news=self._joined(notices.filter(regex=f"_{RECENCY}$")),
            as_of=pd.Timestamp(self.edition.scored_on),
            covers_until=pd.Timestamp(self.edition.covers_until),
        )

    def _joined(self, sentences: pd.DataFrame) -> pd.Series:
        said = sentences.dropna(how="all")
        joined = [self.words.joined(row[pd.notna(row)]) for row in said.to_numpy(object)]
        return pd.Series(joined, said.index, dtype="str").reindex(sentences.index)

    def with_reasons(
        self,
        table: pd.DataFrame,
        drivers: pd.DataFrame,
        inputs: pd.DataFrame,
        weights: pd.DataFrame,
    ) -> pd.DataFrame:
        gaps = reasons.data_gaps(inputs, weights, self.words)
        table = table.join(reasons.main_reasons(drivers), on="firm_id")
        return table.assign(data_gaps=table["firm_id"].map(gaps))

    def split(
        self,
        market_list: pd.DataFrame,
        last_list: pd.DataFrame,
        portfolio: pd.DataFrame | None = None,
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The watchlist and the firms set apart. A portfolio keeps the market's ranks."""
        if not self.edition.data.dated:
            columns = ["rank", "firm_id", "risk", "grade", "alert"]
            return market_list[columns], market_list[[*IDENTITY, "status", "since"]].iloc[:0]
        last = market_list["firm_id"].map(last_list.set_index("firm_id")["risk"]).astype(float)
        table = market_list.assign(last_risk=last, change_since_last=market_list["risk"] - last)
        held = _holdings(
            holdings_in(None, table) if portfolio is None else portfolio, table.columns
        )
        if len(held):
            table = _only(table, held)
        else:
            long_gone = table["since"].dt.year < self.edition.fiscal_year
            table = table[~(long_gone & table["status"].isin([GONE, NO_REPORT]))]
        own, watched = list(held.columns.drop(["firm_id", "known"])), table["status"].isin(WATCHED)
        apart = table[~watched].sort_values(
            ["since", "firm_id"], ascending=[False, True], kind="stable"
        )
        apart = apart.assign(status=apart["status"].map(self.words.phrase).astype("str"))
        return (
            table[watched].filter([*_columns(table), *own]).reset_index(drop=True),
            apart[[*IDENTITY, "status", "since", *own]].reset_index(drop=True),
        )


def _columns(table: pd.DataFrame) -> list[str]:
    return [
        *("rank", *IDENTITY, "fiscal_year", "risk", *table.filter(regex=r"^(within|hazard)_\dy$")),
        *("grade", "alert", "status", "peer_percentile", "last_risk", "change_since_last"),
        *("previous_risk", "change", "previous_grade", "triggers", "warning"),
        *(*reasons.REASON_COLUMNS, "data_gaps", "latest_report", "as_of", "covers_until"),
    ]


def _holdings(portfolio: pd.DataFrame, taken: pd.Index) -> pd.DataFrame:
    """One row a known firm, with its positions added up, and one for each other holding."""
    table = portfolio.rename(
        columns={name: f"own_{name}" for name in [*taken.drop("firm_id"), "data"]}
    )
    if "position" in table:
        held = table[table["known"]].groupby("firm_id")["position"].transform("sum", min_count=1)
        table = table.assign(position=held.reindex(table.index).fillna(table["position"]))
    return table[~(table["known"] & table.duplicated(["firm_id", "known"]))]


def _only(table: pd.DataFrame, held: pd.DataFrame) -> pd.DataFrame:
    """The holdings' rows of the market's list, and a row that explains each other holding."""
    listed = held["known"] & held["firm_id"].isin(table["firm_id"])
    why = [(held["firm_id"].isna(), "no code"), (~held["known"], "unknown code")]
    others = held.assign(status=pd.Series(NOT_YET_LISTED, held.index).case_when(why))[~listed]
    found = table.merge(held[listed], on="firm_id")
    rest = others.reindex(columns=found.columns).assign(fiscal_year=0, alert=False)
    return pd.concat([found, rest.astype(found.dtypes)], ignore_index=True)


def holdings_in(portfolio: Path | str | None, firms: pd.DataFrame) -> pd.DataFrame:
    """The rows of a portfolio file, or none without one."""
    if portfolio:
        return read_portfolio(portfolio, firms)
    return pd.DataFrame({"firm_id": pd.Series(dtype="str"), "known": pd.Series(dtype=bool)})
