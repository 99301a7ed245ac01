"""The report's tables on K-means grades. Their Chinese is in ``translations/kmeans.yml``."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone
from sklearn.metrics import silhouette_score

from forewarn.events import events_by_year, nearest_event
from forewarn.exhibits import Exhibit
from forewarn.indicators import Indicator
from forewarn.panel.grades import GRADES, HealthGrades, TooFewRows
from forewarn.tables import DESIGNATED, KEY, RESTORED, Provenance

# The silhouette compares every pair of rows.
SILHOUETTE_ROWS = 3000

_SILHOUETTE = "Below about 0.25, the grades are slices of one cloud and not separate groups."
_PROFILES = "Medians. The grades are model-labelled by K-means, and are not ST designations."
_TESTS = (
    "Descriptive only: the clusters were made to differ, and a firm's years are not independent."
)
_STATES = ("In distress at the year end", "Event in the next year", "Neither")


def _silhouettes(table: pd.DataFrame, grader: HealthGrades) -> pd.DataFrame:
    """Each number of grades that the rows allow, so that the choice can be judged."""
    rows = []
    for n in GRADES:
        chosen = n == grader.n_grades
        try:
            fitted = grader if chosen else clone(grader).set_params(n_grades=n).fit(table)
        except TooFewRows:
            continue
        codes = fitted.predict(table).cat.codes.to_numpy()
        scaled, codes = fitted.transform(table)[codes >= 0], codes[codes >= 0]
        score = silhouette_score(scaled, codes, sample_size=SILHOUETTE_ROWS, random_state=0)
        rows.append((n, score, np.mean(codes == n - 1), fitted.n_outliers_, "chosen" * chosen))
    share, outliers = "Share in the warning cluster", "Outliers set aside"
    return pd.DataFrame(rows, columns=["Grades", "Silhouette", share, outliers, "Outcome"])


def _differences(table: pd.DataFrame, grades: pd.Series, grader: HealthGrades) -> pd.DataFrame:
    """ANOVA on the values as clustered, and Kruskal-Wallis on the raw ones."""
    scaled, raw = grader.transform(table), table[grader.columns_].to_numpy(float)
    members = [(grades == grade).to_numpy() for grade in grades.cat.categories]
    anova = stats.f_oneway(*(scaled[rows] for rows in members))
    ranks = stats.kruskal(*(raw[rows] for rows in members), nan_policy="omit")
    return pd.DataFrame(
        {
            "ANOVA F": anova.statistic,
            "ANOVA p-value": anova.pvalue,
            "Kruskal-Wallis H": ranks.statistic,
            "Kruskal-Wallis p-value": ranks.pvalue,
        },
        index=grader.columns_,
    )


def cross_table(grades: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Firm-years by grade and by what the record of events says of them."""
    state = nearest_event(grades, events_by_year(events, DESIGNATED, RESTORED), later=False)
    coming = nearest_event(grades, events_by_year(events, DESIGNATED), later=True)["date"]
    conditions = [state["kind"] == DESIGNATED, coming.dt.year == grades["fiscal_year"] + 1]
    recorded = pd.Categorical(np.select(conditions, _STATES[:2], _STATES[2]), _STATES)
    counts = grades.groupby(["grade", recorded], observed=False).size().unstack()
    return counts.set_axis(list(_STATES), axis=1).reset_index(names="Grade")


def cluster_exhibits(
    table: pd.DataFrame, grader: HealthGrades, known: Mapping[str, Indicator]
) -> list[Exhibit]:
    """The silhouette, sizes, profiles and tests of difference of the clusters of ``table``."""
    grades = grader.predict(table)
    named = [known[column] for column in grader.columns_ if column in known]
    chinese = {indicator.english: indicator.chinese for indicator in named}

    def by_indicator(figures: pd.DataFrame) -> pd.DataFrame:
        figures = figures.rename(index={indicator.id: indicator.english for indicator in named})
        return figures.set_axis(list(figures.columns), axis=1).reset_index(names="Indicator")

    counts = grades.value_counts(sort=False)
    sizes = pd.DataFrame({"Firm-years": counts, "Share": counts / counts.sum()})
    medians = table[grader.columns_].astype(float).groupby(grades, observed=False).median().T
    tests = by_indicator(_differences(table, grades, grader))
    users_note = ""
    if users := ", ".join(grader.users_columns()):
        users_note = f"Variables of your own are among those clustered: {users}."
    return [
        Exhibit("K-means silhouette", _silhouettes(table, grader), _SILHOUETTE),
        Exhibit("K-means cluster sizes", sizes.reset_index(names="Grade"), users_note),
        Exhibit("K-means cluster profiles", by_indicator(medians), _PROFILES, chinese=chinese),
        Exhibit("Tests of difference between the clusters", tests, _TESTS, chinese=chinese),
    ]


def cross_exhibit(grades: pd.DataFrame, events: pd.DataFrame, provenance: Provenance) -> Exhibit:
    """The note names the source, because ST may itself be only derived from the rules."""
    title = f"K-means grades against {'ST' if provenance.event == 'st' else 'the recorded events'}"
    source = provenance.label_source
    note = f"Firm-years. The events played no part in the clustering. Their source: {source}."
    return Exhibit(title, cross_table(grades[[*KEY, "grade"]], events), note)
