from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from forewarn.models import FusionSubspaceClassifier
from forewarn.models._sampling import deal_groups
from forewarn.models.subspace.evidence import fused_log_odds, optimised_weights
from forewarn.models.subspace.fusion_lasso import augmented_lasso, fusion_matrix, fusion_rows
from forewarn.watchlist.model_file import load_model, save_model

COLUMNS = [
    *("financial__roa__t0", "sentiment__net_tone__t1"),
    *(f"text__word{number}__t0" for number in range(8)),
]


def rare_events(n, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, len(COLUMNS))), columns=COLUMNS)
    return X, (rng.random(n) < expit(-3.5 - 1.6 * X.iloc[:, 0] + X.iloc[:, 1])).to_numpy(int)


def fused(p, w, r):
    return expit(fused_log_odds(logit(np.array([p], float)), np.array(w), np.array(r)))[0]


def by_recursion(p, w, r):
    """The rule as Yang and Xu state it, one member at a time."""
    masses = [weight * np.array([own, 1 - own]) for own, weight in zip(p, w, strict=True)]
    support, unassigned = masses[0] / (1 + w[0] - r[0]), (1 - r[0]) / (1 + w[0] - r[0])
    for mass, reliability in zip(masses[1:], r[1:], strict=True):
        support = (1 - reliability) * support + unassigned * mass + support * mass
        unassigned *= 1 - reliability
        total = support.sum() + unassigned
        support, unassigned = support / total, unassigned / total
    return support[0] / support.sum()


@pytest.fixture(scope="module")
def model():
    return FusionSubspaceClassifier(n_members=5, screen_sets=False, random_state=0).fit(
        *rare_events(700)
    )


@parametrize_with_checks([FusionSubspaceClassifier(n_members=2, n_folds=2, subspace_ratio=0.6)])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_evidential_reasoning_gives_the_worked_example():
    p, w, r = [0.8, 0.6, 0.3], [0.9, 0.6, 0.3], [0.8, 0.7, 0.6]
    so_far = [fused(p[:k], w[:k], r[:k]) for k in (1, 2, 3)]
    assert so_far == pytest.approx([0.8, 0.790295, 0.729992], abs=1e-6)
    assert fused(p, r, r) == pytest.approx(0.689418, abs=1e-6)
    # With full reliability it is Dempster's rule: 0.144 / (0.144 + 0.056).
    assert fused(p, w, [1.0] * 3) == pytest.approx(0.72, abs=1e-5)
    assert fused([0.6] * 10, [0.9] * 10, [0.9] * 10) == pytest.approx(0.9645, abs=1e-4)
    # Faint weights give the mean, weighted by w / (1 - r) = 4.5, 2 and 0.75.
    assert fused(p, np.array(w) * 1e-9, r) == pytest.approx(5.025 / 7.25)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.floats(0.01, 0.99)] * 3), min_size=1, max_size=8))
def test_the_closed_form_is_the_recursion(members):
    p, w, r = zip(*members, strict=True)
    assert fused(p, w, r) == pytest.approx(by_recursion(p, w, r), abs=1e-12)


def test_a_member_that_only_guesses_loses_its_weight():
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 2, 2000)
    y = rng.random(2000) < expit(truth)
    log_odds = np.column_stack([truth, rng.normal(0, 2, 2000)])
    informed, guessing = optimised_weights(log_odds, y, np.ones(2000), np.array([0.8, 0.8]))
    assert guessing < informed / 10


def test_the_fusion_matrix_by_hand():
    correlation = np.array([[1, 0.5, -0.75], [0.5, 1, 0], [-0.75, 0, 1]])
    np.testing.assert_allclose(fusion_matrix(correlation), [[4, -1, 3], [-1, 1, 0], [3, 0, 3]])


@pytest.mark.parametrize(("sparsity", "fusion"), [(0.5, 0), (4, 3), (15, 40)])
def test_the_augmented_lasso_is_the_direct_minimum(sparsity, fusion):
    rng = np.random.default_rng(0)
    n, p = 60, 6
    X = scale(rng.normal(size=(n, p)) @ (np.eye(p) + 0.5 * rng.normal(size=(p, p))))
    y = scale(X[:, 0] - X[:, 1] + rng.normal(size=n), with_std=False)
    adaptive, rho = rng.uniform(0.5, 3, p), np.corrcoef(X.T)

    def objective(halves):
        b = halves[:p] - halves[p:]
        ties = sum(
            abs(rho[i, j]) / (1 - abs(rho[i, j])) * (b[i] - np.sign(rho[i, j]) * b[j]) ** 2
            for i, j in combinations(range(p), 2)
        )
        size = adaptive @ (halves[:p] + halves[p:])
        return ((y - X @ b) ** 2).sum() / 2 + sparsity * size + fusion / p * ties

    halves = minimize(objective, np.zeros(2 * p), bounds=[(0, None)] * 2 * p, tol=1e-14).x
    ours = augmented_lasso(X, y, fusion_rows(X, fusion), adaptive, np.array([sparsity]), 1e-12)
    assert np.abs(ours).max() > 0.1
    np.testing.assert_allclose(ours[:, 0], halves[:p] - halves[p:], atol=1e-5)


def test_fusion_shares_the_weight_between_copies_of_a_feature():
    X, y = rare_events(600)
    X = X.assign(**{COLUMNS[2]: X[COLUMNS[0]], COLUMNS[3]: 1.0})
    weights = (
        FusionSubspaceClassifier(n_members=1, screen_sets=False, random_state=0)
        .fit(X, y)
        .feature_weights_
    )
    assert weights[2] == pytest.approx(weights[0], rel=0.1)
    assert weights[0] > 0.2
    assert weights[3] == 0


def test_members_draw_the_telling_features_unless_the_draw_is_uniform(model):
    assert model.subspaces_.shape == (5, 3)
    assert (model.subspaces_ == 0).any(axis=1).mean() >= 0.8
    plain = clone(model).set_params(uniform_share=1, n_members=20).fit(*rare_events(200))
    assert (plain.subspaces_ == 0).any(axis=1).mean() <= 0.5


def test_on_small_data_each_member_is_exactly_a_cost_sensitive_svc(model):
    X, y = rare_events(700)
    scaled = model._scaled(X)
    for drawn, ours in zip(model.subspaces_, model._margins(scaled).T, strict=True):
        costs = {1: 1, 0: y.sum() / (len(y) - y.sum())}
        svc = SVC(gamma=model.gamma / 3, class_weight=costs).fit(scaled[:, drawn], y)
        np.testing.assert_allclose(ours, svc.decision_function(scaled[:, drawn]), atol=0.01)


def test_sampling_a_large_market_keeps_the_ranking_and_the_base_rate():
    model = FusionSubspaceClassifier(n_members=3, subspace_ratio=0.6, max_rows=800, random_state=0)
    model.fit(*rare_events(20_000))
    X, y = rare_events(5000, seed=1)
    risk = model.predict_proba(X)[:, 1]
    assert len(model.support_) <= 800
    assert risk.sum() == pytest.approx(y.sum(), rel=0.15)
    assert roc_auc_score(y, risk) > roc_auc_score(y, X.iloc[:, 1] - 1.6 * X.iloc[:, 0]) - 0.02


def test_reliabilities_are_not_earned_by_remembering_firms():
    rng = np.random.default_rng(0)
    X, y = np.repeat(rng.normal(size=(80, 8)), 5, axis=0), np.repeat(rng.random(80) < 0.4, 5)
    keys = pd.MultiIndex.from_product([range(80), range(5)], names=["firm_id", "fiscal_year"])
    model = FusionSubspaceClassifier(n_members=3, subspace_ratio=1, gamma=5, C=10, random_state=0)
    assert model.fit(pd.DataFrame(X, keys), y).reliabilities_.max() < 0.7
    assert model.fit(X, y).reliabilities_.min() > 0.95


def test_reliabilities_are_not_earned_by_choosing_features_on_the_held_out_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 100)), np.arange(200) < 40
    model = FusionSubspaceClassifier(n_members=4, subspace_ratio=0.1, uniform_share=0.01)
    means = [model.set_params(random_state=s).fit(X, y).reliabilities_.mean() for s in range(2)]
    assert max(means) < 0.56


def test_a_feature_set_joins_only_if_it_adds_something():
    X, y = rare_events(700)
    model = FusionSubspaceClassifier(n_members=3, subspace_ratio=1, random_state=0)
    without_text = clone(model).fit(X[COLUMNS[:2]], y)
    assert model.fit(X, y).subspaces_.tolist() == [[0, 1]] * 3
    found, expected = model.decision_function(X), without_text.decision_function(X[COLUMNS[:2]])
    assert roc_auc_score(y, found) == pytest.approx(roc_auc_score(y, expected), abs=0.002)


def test_firms_with_events_are_spread_over_the_folds():
    firms = np.repeat(np.arange(30), 2)
    folds = deal_groups((firms < 6).astype(int), firms, np.random.default_rng(0), 3)
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(folds[firms < 6]).tolist() == [4, 4, 4]


def test_the_seed_decides_and_threads_do_not(model):
    X, y = rare_events(700)
    again = clone(model).set_params(n_jobs=2).fit(X, y)
    other = clone(model).set_params(random_state=1).fit(X, y)
    np.testing.assert_array_equal(again.decision_function(X), model.decision_function(X))
    assert not np.array_equal(other.decision_function(X), model.decision_function(X))


def test_a_saved_model_scores_alike(model, tmp_path):
    X, _ = rare_events(50, seed=1)
    save_model(model, tmp_path / "model.skops")
    loaded = load_model(tmp_path / "model.skops")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))


def test_contributions_add_up_from_one_baseline(model):
    X, _ = rare_events(200, seed=1)
    parts = model.contributions(X)
    np.testing.assert_allclose(parts.sum(axis=1), model.decision_function(X))
    # Any mistake in the gradient would be left over in the baseline.
    assert np.ptp(parts[:, -1]) < 0.01
    assert np.corrcoef(parts[:, 0], X[COLUMNS[0]])[0, 1] < -0.9


def test_exhibits_show_the_weights_by_set_and_by_member(model):
    sets, features, members = (exhibit.table for exhibit in model.exhibits())
    weight = sets.set_index("Feature set")["Weight"]
    assert weight.sum() == pytest.approx(1)
    assert weight["financial"] > weight["sentiment"] > weight["text"]
    assert features["Direction"].tolist()[:2] == ["lowers risk", "raises risk"]
    assert features["Feature"].iloc[1] == "Net tone, t-1"
    assert members["Weight"].between(0, 1).tolist() == [True] * 5


def test_the_papers_settings_run():
    paper = {"fusion_penalty": [0.001, 0.1, 10], "reliability": "accuracy", "n_members": 2}
    model = FusionSubspaceClassifier(**paper, screen_sets=False, random_state=0).fit(
        *rare_events(400)
    )
    X, y = rare_events(1000, seed=1)
    assert roc_auc_score(y, model.decision_function(X)) > 0.8


def test_a_bad_setting_is_named():
    with pytest.raises(ValueError, match=r"subspace_ratio cannot be 1\.5"):
        FusionSubspaceClassifier(subspace_ratio=1.5).fit(*rare_events(100))
