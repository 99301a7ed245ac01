"""Grades of financial health, found by K-means: labels for a sector with too few ST firms."""

from collections.abc import Mapping
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from forewarn.config import Config
from forewarn.errors import ForewarnError
from forewarn.features.inputs import OWN, select
from forewarn.indicators import INDICATORS, Indicator
from forewarn.tables import KEY

# Healthiest first. The last is the warning cluster.
GRADES = {
    2: ("healthy", "warning"),
    3: ("healthy", "ordinary", "warning"),
    4: ("no alert", "light alert", "medium alert", "severe alert"),
}
HEALTH: dict[str, Literal[1, -1]] = {"roa": 1, "operating_margin": 1, "debt_ratio": -1}
# A cluster with a smaller share of the rows is taken for outliers.
MIN_SHARE = 0.03
MIN_ROWS_PER_GRADE = 5
_MAX_REFITS = 10
# K-means starts from the rows cut at these quantiles of health, the sickest tenth among them.
_START = {2: [0.1], 3: [0.1, 0.7], 4: [0.1, 0.4, 0.8]}
# A random start replaces that one only if its sum of squares is below this share of the other's.
_CLEARLY_TIGHTER = 0.9


class TooFewRows(ForewarnError):
    """The rows cannot fill the grades."""


class KMeansConfig(Config):
    """The arguments of ``HealthGrades``, and the ids or sets of the indicators it clusters.

    By default those are the set ``bp``. Only data with none of it is clustered on its own columns.
    """

    grades: int = Field(default=2, ge=2, le=4)
    indicators: list[str] | None = Field(default=None, min_length=1)
    health: dict[str, Literal[1, -1]] = Field(default=HEALTH, min_length=1)
    clip: float = Field(default=5, gt=0)


def _centre_and_spread(values: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Medians and interquartile ranges. A flag, whose quartiles may agree, gets its range."""
    lowest, low, median, high, highest = values.quantile([0.01, 0.25, 0.5, 0.75, 0.99]).to_numpy()
    return median, np.where(high > low, high - low, highest - lowest)


def _numbers(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    values = table.reindex(columns=columns).astype(float)
    return values.mask(np.isinf(values))


class HealthGrades(BaseEstimator):
    """K-means on robustly scaled indicators, with the clusters ordered by financial health.

    Parameters
    ----------
    n_grades : {2, 3, 4}
    columns : list of str, optional
        What is clustered; by default every numeric column. Those that most rows lack are left out.
    health : dict, optional
        Column to 1 if higher is healthier, or -1. These order the clusters, and need not be
        clustered themselves.
    clip : float
        Values count at most this many interquartile ranges from the median.
    random_state : int, optional

    Attributes
    ----------
    columns_ : list of str
    centres_ : ndarray of shape (n_grades, n_columns)
        Scaled, and healthiest first.
    n_outliers_ : int
        Rows that were set aside while the centres were found. They are graded like any other.
    """

    def __init__(
        self,
        n_grades: int = 2,
        *,
        columns: list[str] | None = None,
        health: Mapping[str, int] | None = None,
        clip: float = 5,
        random_state: int | None = None,
    ) -> None:
        self.n_grades = n_grades
        self.columns = columns
        self.health = health
        self.clip = clip
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        numeric = X.select_dtypes(["number", "bool"]).drop(columns=KEY, errors="ignore")
        values = _numbers(X, [c for c in numeric if self.columns is None or c in self.columns])
        values = values.loc[:, values.notna().mean() >= 0.5]
        centre, spread = _centre_and_spread(values)
        varies = spread > 0
        self.columns_ = list(values.columns[varies])
        self.centre_, self.spread_ = centre[varies], spread[varies]
        if not self.columns_:
            raise TooFewRows(
                "K-means has no indicator that varies and is known for half of the firm-years. "
                "Widen the sample, or choose others in labels.kmeans.indicators."
            )
        scaled = self.transform(X)
        gradable = ~np.isnan(scaled[:, 0])
        self.centres_ = self._find_centres(scaled[gradable], self._health(X[gradable]))
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        """Scaled values with gaps at the median. A row that lacks most is missing throughout."""
        values = _numbers(X, self.columns_).to_numpy()
        scaled = np.nan_to_num((values - self.centre_) / self.spread_).clip(-self.clip, self.clip)
        return np.where(np.isnan(values).mean(axis=1, keepdims=True) > 0.5, np.nan, scaled)

    def _kmeans(self, scaled: np.ndarray, health: np.ndarray) -> KMeans:
        """Ratios split about as tightly into two halves as into the sick and the rest.

        Random starts alone would so move the warning cluster from 8% of firms to 60% and back.
        """
        cuts = np.ceil(np.array(_START[self.n_grades]) * len(scaled)).astype(int)
        bands = np.split(scaled[np.argsort(health, kind="stable")], cuts)
        start = np.array([band.mean(axis=0) for band in bands])
        # Threads would add the centres up in an order that differs from run to run.
        with threadpool_limits(1):
            guided = KMeans(self.n_grades, init=start, n_init=1).fit(scaled)
            free = KMeans(self.n_grades, n_init=5, random_state=self.random_state).fit(scaled)
        return free if free.inertia_ < _CLEARLY_TIGHTER * guided.inertia_ else guided

    def _find_centres(self, scaled: np.ndarray, health: np.ndarray) -> np.ndarray:
        """Healthiest first. A tiny cluster is set aside, and the rest are clustered again."""
        inliers, needed = np.arange(len(scaled)), self.n_grades * MIN_ROWS_PER_GRADE
        for _ in range(_MAX_REFITS):
            if len(pd.DataFrame(scaled[inliers]).drop_duplicates()) < needed:
                break
            found = self._kmeans(scaled[inliers], health[inliers])
            sizes = np.bincount(found.labels_, minlength=self.n_grades)
            if not (small := sizes < max(MIN_SHARE * len(scaled), 2)).any():
                self.n_outliers_ = len(scaled) - len(inliers)
                mean_health = np.bincount(found.labels_, health[inliers]) / sizes
                return found.cluster_centers_[np.argsort(-mean_health, kind="stable")]
            inliers = inliers[~small[found.labels_]]
        raise TooFewRows(
            f"K-means cannot make {self.n_grades} grades of {len(scaled)} firm-years: it needs "
            f"{needed} distinct ones, and {MIN_SHARE:.0%} of them in each grade. Widen the "
            "sample, or lower labels.kmeans.grades or labels.kmeans.clip."
        )

    def users_columns(self) -> list[str]:
        """Those of the clustered columns that are not forewarn's own indicators."""
        return [column for column in self.columns_ if column not in INDICATORS]

    def _health(self, X: pd.DataFrame) -> np.ndarray:
        """Each row's mean percentile on the measures of health."""
        signs = pd.Series(self.health or HEALTH)
        measures = _numbers(X.select_dtypes(["number", "bool"]), list(signs.index)) * signs
        percentile = measures.loc[:, measures.nunique() > 1].rank(pct=True).mean(axis=1)
        if percentile.isna().all():
            raise ForewarnError(
                f"The clusters are named by {', '.join(signs.index)}, which the data lacks. Set "
                "labels.kmeans.health to columns of yours, each with 1 if higher is healthier, "
                "or -1."
            )
        return percentile.fillna(0.5).to_numpy()

    def predict(self, X: pd.DataFrame) -> pd.Series:
        """Each row's grade, ordered from healthiest; missing where it lacks most indicators."""
        check_is_fitted(self)
        scaled = self.transform(X)
        # A gap says nothing, where its median would pull the row towards the largest cluster.
        known = _numbers(X, self.columns_).notna().to_numpy()
        distances = [((scaled - centre) ** 2 * known).sum(axis=1) for centre in self.centres_]
        codes = np.where(np.isnan(scaled[:, 0]), -1, np.argmin(distances, axis=0))
        grades = pd.Categorical.from_codes(codes, GRADES[self.n_grades], ordered=True)
        return pd.Series(grades, index=X.index, name="grade")


def in_warning(grades: pd.Series) -> pd.Series:
    """1 in the warning cluster, which is the worst grade; 0 in another; missing without a grade."""
    return (grades == grades.cat.categories[-1]).astype(float).where(grades.notna())


def papers_or_own(
    paper_set: str, table: pd.DataFrame, known: Mapping[str, Indicator] = INDICATORS
) -> str:
    """A paper's set of indicators, or the set ``own`` if the table has no value of any of them."""
    has_any = table[select([paper_set], table.columns, known)].notna().any(axis=None)
    return paper_set if has_any else OWN


def fit_grades(
    table: pd.DataFrame,
    config: KMeansConfig,
    seed: int = 0,
    known: Mapping[str, Indicator] = INDICATORS,
) -> HealthGrades:
    """The clusters of a table with one row per firm-year and one column per indicator."""
    if unknown := [name for name in config.health if name not in table and name not in known]:
        raise ForewarnError(
            f"labels.kmeans.health names {unknown[0]}, which is neither an indicator nor a column "
            "of yours. docs/indicators.md lists the indicators."
        )
    wanted = config.indicators or [papers_or_own("bp", table, known)]
    columns = select(wanted, table.columns.drop(KEY, errors="ignore"), known)
    grader = HealthGrades(
        config.grades, columns=columns, health=config.health, clip=config.clip, random_state=seed
    )
    return grader.fit(table)


def kmeans_grades(
    table: pd.DataFrame,
    config: KMeansConfig,
    seed: int = 0,
    known: Mapping[str, Indicator] = INDICATORS,
) -> pd.Series:
    """Each row's grade, from one clustering of them all, as in the paper.

    A row's grade depends on its own indicators and on later years' rows. To predict it from the
    same indicators is circular; ``forewarn.panel.kmeans_labels`` makes labels for a forecast.
    """
    return fit_grades(table, config, seed, known).predict(table)
