import logging
from functools import partial

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import (
    BacktestConfig,
    scored_years,
    stratified_folds,
    walk_forward_folds,
)
from forewarn.exhibits import Exhibit
from forewarn.indicators import Indicator, with_own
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
from forewarn.panel.labels import KMEANS, LabelConfig, label, observed_through, outcomes
from forewarn.panel.sample_selection import sample_selection
from forewarn.tables import KEY, Provenance

logger = logging.getLogger(__name__)


def describe_target(provenance: Provenance, rows: pd.DataFrame, config: LabelConfig) -> Provenance:
    """The provenance of the labels that the models learn."""
    if config.source != KMEANS:
        return provenance
    if not provenance.dated:
        raise ForewarnError(
            "K-means labels follow firms from year to year, and this table has neither. Name its "
            "firm and year columns in sources.tables, or set labels.source to events."
        )
    source = f"entry into the worst of {config.kmeans.grades} K-means clusters"
    last_year = last_graded_year(rows, config.observed_through)
    changes = {"event": "other", "label_source": source, "observed_through": last_year}
    return provenance.model_copy(update=changes)


def find_clusters(
    rows: pd.DataFrame,
    indicators: pd.DataFrame,
    config: LabelConfig,
    own: list[Indicator],
    seed: int,
) -> tuple[dict[str, HealthGrades], pd.DataFrame]:
    """The final fit's clusters and each firm-year's grade. Recorded events need neither."""
    if config.source != KMEANS:
        return {}, rows[KEY].iloc[:0].assign(grade=pd.Series(dtype="str"))
    table = rows_to_grade(rows, indicators)
    grader = fit_grades(table, config.kmeans, seed, with_own(own))
    return {KMEANS: grader}, grade_rows(table, grader)


def find_outcomes(
    rows: pd.DataFrame,
    clusters: pd.DataFrame,
    firms: pd.DataFrame,
    events: pd.DataFrame,
    target: Provenance,
    config: LabelConfig,
    scoring_date: str,
) -> pd.DataFrame:
    last_year = observed_through(target, config.observed_through)
    logger.info("Labels: %s, observed through %d", target.label_source, last_year)
    if config.source == KMEANS:
        return grade_outcomes(clusters, events, scoring_date, last_year)
    return outcomes(rows, firms, events, scoring_date, last_year)


def learn_vintages(
    rows: pd.DataFrame,
    indicators: pd.DataFrame,
    events: pd.DataFrame,
    final: pd.DataFrame,
    config: LabelConfig,
    backtest: BacktestConfig,
    own: list[Indicator],
    scoring_date: str,
    seed: int,
) -> pd.DataFrame:
    """K-means outcomes once for each scoring year. Empty for recorded events."""
    if config.source != KMEANS:
        return final.iloc[:0].assign(vintage=0)
    last_year = last_graded_year(rows, config.observed_through)
    return outcome_vintages(
        rows_to_grade(rows, indicators),
        scored_years(final["fiscal_year"], backtest),
        partial(fit_grades, config=config.kmeans, seed=seed, known=with_own(own)),
        partial(grade_outcomes, events=events, scoring_date=scoring_date, last_year=last_year),
    )


def plan_folds(
    table: pd.DataFrame,
    vintages: pd.DataFrame,
    target: Provenance,
    horizons: list[int],
    config: BacktestConfig,
    seed: int,
) -> pd.DataFrame:
    if target.dated:
        return walk_forward_folds(vintages if len(vintages) else table, horizons, config)
    logger.warning("The table has no years, so it gets random folds, which are not out of time")
    rows = table.assign(label=label(table, 1)).dropna(subset="label")
    return stratified_folds(rows, horizon=1, n_splits=5, n_repeats=3, seed=seed)


def count_sample(
    read: pd.DataFrame, rows: pd.DataFrame, clusters: pd.DataFrame, table: pd.DataFrame
) -> pd.DataFrame:
    return sample_selection(
        read, at_risk_of_warning(rows, clusters) if len(clusters) else rows, table
    )


def describe_clusters(
    graders: dict[str, HealthGrades],
    clusters: pd.DataFrame,
    indicators: pd.DataFrame,
    firms: pd.DataFrame,
    events: pd.DataFrame,
    provenance: Provenance,
    own: list[Indicator],
) -> list[Exhibit]:
    if not graders:
        return []
    table = clusters[KEY].merge(indicators, on=KEY)
    exhibits = cluster_exhibits(table, graders[KMEANS], with_own(own))
    if provenance.observed_through is None:
        return exhibits
    covered = clusters["firm_id"].isin(firms.loc[firms["labelled"], "firm_id"])
    covered &= clusters["fiscal_year"] < provenance.observed_through
    return [*exhibits, cross_exhibit(clusters[covered], events, provenance)]
