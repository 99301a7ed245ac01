"""K-means labels, as tasks for the factor-BP paper's experiment."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import BacktestConfig, backtest_years, walk_forward_folds
from forewarn.indicators import Indicator
from forewarn.panel.grades import HealthGrades, KMeansConfig, TooFewRows, fit_grades, in_warning
from forewarn.panel.kmeans_labels import grade_outcomes, grade_rows, outcome_vintages
from forewarn.panel.labels import label
from forewarn.replication.experiments import SAME_YEAR, Task
from forewarn.tables import KEY


@dataclass(frozen=True)
class KMeansTasks:
    """Random splits use one clustering of all years, as the paper does. The walk refits it.

    ``table`` holds the indicators of the firm-years to grade, and ``years`` limits the walk.
    """

    table: pd.DataFrame
    events: pd.DataFrame
    config: KMeansConfig
    backtest: BacktestConfig
    known: Mapping[str, Indicator]
    scoring_date: str
    years: int | None
    seed: int

    def make(self) -> tuple[list[Task], list[str]]:
        """The tasks, and the user's variables among those clustered."""
        year = self.table["fiscal_year"]

        @cache
        def grader(through: int) -> HealthGrades:
            return fit_grades(self.table[year <= through], self.config, self.seed, self.known)

        grades = grade_rows(self.table, grader(year.max()))
        rows = grades.assign(label=in_warning(grades["grade"]))
        users = grader(year.max()).users_columns()
        if year.nunique() == 1:
            return [Task.of(SAME_YEAR, 1, rows, None)], users
        scored = [t for t in backtest_years(year, self.backtest) if t > year.min()]
        folds = [self._same_year_fold(grader, t) for t in scored[::-1][: self.years]]
        same_year = Task.of(SAME_YEAR, 1, rows, pd.concat(folds) if folds else None)
        entry = self._entry(grader, grades, [t for t in scored if t < year.max()])
        return [same_year, entry], users

    def _same_year_fold(self, grader: Callable[[int], HealthGrades], year: int) -> pd.DataFrame:
        """The clusters and the training rows end with the year before."""
        rows = self.table[self.table["fiscal_year"] <= year]
        fold = rows[KEY].assign(horizon=1, fold=year, training=rows["fiscal_year"] < year)
        try:
            return fold.assign(label=in_warning(grader(year - 1).predict(rows)), reported=True)
        except TooFewRows:
            return fold.assign(label=float("nan"), reported=False)

    def _entry(
        self, grader: Callable[[int], HealthGrades], grades: pd.DataFrame, years: list[int]
    ) -> Task:
        outcomes_of = partial(
            grade_outcomes,
            events=self.events,
            scoring_date=self.scoring_date,
            last_year=self.table["fiscal_year"].max(),
        )
        outcomes, folds = outcomes_of(grades), None
        if years := years[::-1][: self.years]:
            vintages = outcome_vintages(
                self.table, years, lambda rows: grader(rows["fiscal_year"].max()), outcomes_of
            )
            limits = {"first_year": self.backtest.first_year and min(years), "last_year": None}
            # Too few entries to walk forward leave the random splits.
            with suppress(ForewarnError):
                folds = walk_forward_folds(vintages, [1], self.backtest.model_copy(update=limits))
        rows = outcomes.assign(label=label(outcomes, 1))
        return Task.of("Entering the cluster next year", 1, rows, folds)
