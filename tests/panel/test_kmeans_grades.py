import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.errors import ForewarnError
from forewarn.indicators import INDICATORS
from forewarn.panel.grades import GRADES, KMeansConfig, fit_grades, in_warning, kmeans_grades
from forewarn.panel.kmeans_exhibits import cluster_exhibits
from forewarn.watchlist.model_file import load_model, save_model

SICKER = {"roa": -0.05, "operating_margin": -0.1, "debt_ratio": 0.15, "current_ratio": -0.4}


def planted(sizes, seed=0):
    """Groups that get sicker in steps of ten standard deviations, in random order."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    noise = rng.normal(0, 0.1, (len(truth), len(SICKER)))
    return pd.DataFrame((truth[:, None] + noise) * list(SICKER.values()), columns=SICKER), truth


@pytest.mark.parametrize("sizes", [(340, 60), (100, 300), (200, 60, 140), (60, 150, 70, 120)])
def test_planted_clusters_are_recovered_and_named_by_health(sizes):
    table, truth = planted(sizes)
    grades = kmeans_grades(table, KMeansConfig(grades=len(sizes)))
    assert list(grades) == [GRADES[len(sizes)][k] for k in truth]
    assert in_warning(grades).sum() == sizes[-1]


def test_health_decides_the_names():
    table, truth = planted((300, 100))
    grades = kmeans_grades(table, KMeansConfig(health={"debt_ratio": 1}))
    assert list(in_warning(grades)) == list(1 - truth)


def test_outliers_cannot_form_the_cluster():
    rng = np.random.default_rng(0)
    table, truth = planted((200, 200))
    noise = pd.DataFrame(rng.normal(size=(400, 40))).add_prefix("own")
    noise.iloc[:8] = 1e9
    table = table.join(noise)
    grader = fit_grades(table, KMeansConfig(indicators=["bp", "own"]))
    assert grader.n_outliers_ == 8
    assert (in_warning(grader.predict(table)) == truth)[8:].mean() > 0.97


def test_the_sick_minority_is_kept_where_a_split_into_halves_is_as_tight():
    rng = np.random.default_rng(0)
    sick = np.arange(1000) < 80
    roa = rng.normal(0, 1, 1000) - 12 * sick
    halves = rng.choice([-1, 1], (1000, 1)) + rng.normal(0, 0.3, (1000, 8))
    table = pd.DataFrame(halves).add_prefix("own").assign(roa=roa)
    config = KMeansConfig(indicators=["bp", "own"])
    assert (in_warning(kmeans_grades(table, config)) == sick).mean() > 0.99


@pytest.mark.parametrize(
    ("prefix", "config", "clustered"),
    [
        ("", {}, False),
        ("", {"indicators": ["bp", "pledged"]}, True),
        ("my_", {"health": {"my_roa": 1}}, True),
    ],
)
def test_own_variables_are_clustered_only_if_asked_for_or_alone(prefix, config, clustered):
    table = planted((150, 50))[0].add_prefix(prefix).assign(pledged=np.arange(200))
    grader = fit_grades(table, KMeansConfig(**config))
    notes = " ".join(exhibit.note for exhibit in cluster_exhibits(table, grader, INDICATORS))
    assert ("pledged" in grader.columns_) == ("pledged" in notes) == clustered


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.floats(1e-3, 1e9), st.floats(-100, 100), st.integers(0, 100))
def test_units_and_row_order_change_no_grade(factor, shift, seed):
    table, _ = planted((80, 30, 20))
    changed = table.assign(roa=(table["roa"] + shift) * factor).sample(frac=1, random_state=seed)
    config = KMeansConfig(grades=3)
    assert kmeans_grades(changed, config, seed).sort_index().equals(kmeans_grades(table, config))


def test_a_row_without_most_indicators_has_no_grade():
    table, truth = planted((150, 50))
    table.iloc[0, 1:], table.iloc[1, 0], table.iloc[2, 0] = np.nan, np.nan, np.inf
    warning = in_warning(kmeans_grades(table, KMeansConfig()))
    assert np.isnan(warning[0])
    assert list(warning[1:]) == list(truth[1:])


def test_the_same_seed_and_a_saved_copy_give_the_same_grades(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list(SICKER))
    grader = fit_grades(table, KMeansConfig(grades=4), seed=3)
    save_model(grader, tmp_path / "clusters.skops")
    assert load_model(tmp_path / "clusters.skops").predict(table).equals(grader.predict(table))
    assert np.array_equal(fit_grades(table, KMeansConfig(grades=4), 3).centres_, grader.centres_)


@pytest.mark.parametrize(
    ("change", "config", "message"),
    [
        (lambda table: table.head(9), {}, "needs 10 distinct"),
        (lambda table: table * 0, {}, "no indicator that varies"),
        (lambda table: table.add_prefix("own_"), {}, "Set labels.kmeans.health"),
        (lambda table: table, {"health": {"rao": 1}}, "health names rao"),
        (lambda table: table, {"indicators": ["pb"]}, "Unknown indicator or set: pb"),
    ],
)
def test_what_cannot_be_graded_is_refused(change, config, message):
    with pytest.raises(ForewarnError, match=message):
        fit_grades(change(planted((60, 40))[0]), KMeansConfig(**config))


def test_the_tables_describe_the_planted_clusters():
    table, truth = planted((150, 50))
    exhibits = cluster_exhibits(table, fit_grades(table, KMeansConfig()), INDICATORS)
    silhouettes, sizes, profiles, tests = (exhibit.table for exhibit in exhibits)
    assert silhouettes.set_index("Grades")["Silhouette"].idxmax() == 2
    assert list(sizes["Firm-years"]) == [150, 50]
    roa = profiles.set_index("Indicator").loc["Net profit to assets"]
    assert list(roa) == pytest.approx(list(table["roa"].groupby(truth).median()))
    # Two groups that do not overlap have H = 3 n1 n2 / (n + 1).
    assert list(tests["Kruskal-Wallis H"]) == pytest.approx([3 * 150 * 50 / 201] * 4)
