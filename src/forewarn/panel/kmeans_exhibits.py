"""The report's tables on K-means grades."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone
from sklearn.metrics import silhouette_score

from forewarn.events import events_by_year, nearest_event
from forewarn.exhibits import Exhibit
from forewarn.indicators import INDICATORS, Indicator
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
_CHINESE = {
    "K-means silhouette": "K 均值轮廓系数",
    "Grades": "等级数",
    "Silhouette": "轮廓系数",
    "Share in the warning cluster": "预警类占比",
    "Outliers set aside": "剔除的离群样本数",
    "Outcome": "结果",
    "chosen": "选用",
    "K-means cluster profiles": "K 均值各类特征",
    "Indicator": "指标",
    "K-means cluster sizes": "K 均值各类规模",
    "Grade": "等级",
    "Firm-years": "公司年度数",
    "Share": "占比",
    "Tests of difference between the clusters": "各类差异检验",
    "ANOVA F": "方差分析 F 值",
    "ANOVA p-value": "方差分析 p 值",
    "Kruskal-Wallis H": "Kruskal-Wallis H 值",
    "Kruskal-Wallis p-value": "Kruskal-Wallis p 值",
    "K-means grades against ST": "K 均值等级与 ST 交叉表",
    "K-means grades against the recorded events": "K 均值等级与实际事件交叉表",
    **dict(zip(_STATES, ("年末处于困境", "次年发生事件", "两者皆非"), strict=True)),
    **dict(zip(GRADES[3], ("健康", "一般", "预警"), strict=True)),
    **dict(zip(GRADES[4], ("无警", "轻警", "中警", "重警"), strict=True)),
    _SILHOUETTE: "低于约 0.25 时，各等级只是同一总体的切分，并非彼此分离的群体。",
    _PROFILES: "中位数。等级由 K 均值模型标注，并非 ST 认定。",
    _TESTS: "仅供描述：聚类本就使各类不同，且同一公司的各年度并不独立。",
}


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
    chinese = _CHINESE | {indicator.english: indicator.chinese for indicator in named}

    def by_indicator(figures: pd.DataFrame) -> pd.DataFrame:
        figures = figures.rename(index={indicator.id: indicator.english for indicator in named})
        return figures.set_axis(list(figures.columns), axis=1).reset_index(names="Indicator")

    counts = grades.value_counts(sort=False)
    sizes = pd.DataFrame({"Firm-years": counts, "Share": counts / counts.sum()})
    medians = table[grader.columns_].astype(float).groupby(grades, observed=False).median().T
    tests = by_indicator(_differences(table, grades, grader))
    users_note = ""
    if users := ", ".join(column for column in grader.columns_ if column not in INDICATORS):
        users_note = f"Variables of your own are among those clustered: {users}."
        chinese[users_note] = f"参与聚类的变量包括自定义变量：{users}。"
    return [
        Exhibit("K-means silhouette", _silhouettes(table, grader), _SILHOUETTE, chinese=chinese),
        Exhibit(
            "K-means cluster sizes", sizes.reset_index(names="Grade"), users_note, chinese=chinese
        ),
        Exhibit("K-means cluster profiles", by_indicator(medians), _PROFILES, chinese=chinese),
        Exhibit("Tests of difference between the clusters", tests, _TESTS, chinese=chinese),
    ]


def cross_exhibit(grades: pd.DataFrame, events: pd.DataFrame, provenance: Provenance) -> Exhibit:
    """The note names the source, because ST may itself be only derived from the rules."""
    title = f"K-means grades against {'ST' if provenance.event == 'st' else 'the recorded events'}"
    source = provenance.label_source
    note = f"Firm-years. The events played no part in the clustering. Their source: {source}."
    chinese = _CHINESE | {note: f"公司年度数。事件未参与聚类。事件来源：{source}。"}
    return Exhibit(title, cross_table(grades[[*KEY, "grade"]], events), note, chinese=chinese)
