"""From the sample's firm-years to their outcomes, by recorded events or by K-means clusters."""

import logging
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.exhibits import Exhibit
from forewarn.indicators import Indicator
from forewarn.panel.grades import HealthGrades, fit_grades
from forewarn.panel.kmeans_exhibits import cluster_exhibits, cross_exhibit
from forewarn.panel.kmeans_labels import (
    at_risk_of_warning,
    grade_outcomes,
    grade_rows,
    last_graded_year,
    outcome_vintages,
    rows_to_grade,
)
from forewarn.panel.labels import KMEANS, LabelConfig, observed_through, outcomes
from forewarn.tables import KEY, Market, Provenance

logger = logging.getLogger(__name__)


class Labelling(NamedTuple):
    """``target`` describes the labels. All after ``rows`` is empty for recorded events."""

    target: Provenance
    outcomes: pd.DataFrame
    # The sample's firm-years, at risk as these labels define it.
    rows: pd.DataFrame
    # The outcomes under the clusters of each scoring year.
    vintages: pd.DataFrame
    clusters: pd.DataFrame
    graders: dict[str, HealthGrades]
    exhibits: list[Exhibit]

    @property
    def to_learn(self) -> pd.DataFrame:
        """The outcomes from which folds are made."""
        return self.vintages if len(self.vintages) else self.outcomes


def by_events(
    rows: pd.DataFrame, market: Market, config: LabelConfig, scoring_date: str
) -> Labelling:
    last_year = observed_through(market.provenance, config.observed_through)
    logger.info("Labels: %s, observed through %d", market.provenance.label_source, last_year)
    table = outcomes(rows, market.firms, market.events, scoring_date, last_year, market.unobserved)
    clusters = rows[KEY].iloc[:0].assign(grade=pd.Series(dtype="str"))
    vintages = table.iloc[:0].assign(vintage=0)
    return Labelling(market.provenance, table, rows, vintages, clusters, {}, [])


def by_clusters(
    rows: pd.DataFrame,
    market: Market,
    config: LabelConfig,
    scoring_date: str,
    *,
    indicators: pd.DataFrame,
    known: Mapping[str, Indicator],
    scored_years: Callable[[pd.Series], Iterable[int]],
    seed: int,
) -> Labelling:
    """``scored_years`` says which of the fiscal years need clusters of their own."""
    if not market.provenance.dated:
        raise ForewarnError(
            "K-means labels follow firms from year to year, and this table has neither. Name its "
            "firm and year columns in sources.tables, or set labels.source to events."
        )
    last_year = last_graded_year(rows, config.observed_through)
    source = f"entry into the worst of {config.kmeans.grades} K-means clusters"
    logger.info("Labels: %s, observed through %d", source, last_year)
    changes = {"event": "other", "label_source": source, "observed_through": last_year}
    fit = partial(fit_grades, config=config.kmeans, seed=seed, known=known)
    follow = partial(
        grade_outcomes, events=market.events, scoring_date=scoring_date, last_year=last_year
    )
    table = rows_to_grade(rows, indicators)
    grader = fit(table)
    clusters = grade_rows(table, grader)
    final = follow(clusters)
    return Labelling(
        target=market.provenance.model_copy(update=changes),
        outcomes=final,
        rows=at_risk_of_warning(rows, clusters),
        vintages=outcome_vintages(table, scored_years(final["fiscal_year"]), fit, follow),
        clusters=clusters,
        graders={KMEANS: grader},
        exhibits=[*cluster_exhibits(table, grader, known), *_against_events(clusters, market)],
    )


def _against_events(clusters: pd.DataFrame, market: Market) -> list[Exhibit]:
    firms, provenance = market.firms, market.provenance
    if provenance.observed_through is None:
        return []
    covered = clusters["firm_id"].isin(firms.loc[firms["labelled"], "firm_id"])
    covered &= clusters["fiscal_year"] < provenance.observed_through
    return [cross_exhibit(clusters[covered], market.events, provenance)]


def label_rows(
    rows: pd.DataFrame,
    market: Market,
    config: LabelConfig,
    scoring_date: str,
    **clustering: Any,
) -> Labelling:
    """By the configured source. ``clustering`` holds the further arguments of ``by_clusters``."""
    if config.source == KMEANS:
        return by_clusters(rows, market, config, scoring_date, **clustering)
    return by_events(rows, market, config, scoring_date)
