import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from forewarn.models import BaggingCascadeClassifier, paper_cascade
from forewarn.models._base import bounded_logit
from forewarn.models._ranks import normal_scores, quantile_knots
from forewarn.models._sampling import bag_counts, draw_rows
from forewarn.models.baselines import plain_lightgbm
from forewarn.models.cascade.classifier import _traced
from forewarn.watchlist.model_file import load_model, save_model

STUMPS = {"num_leaves": 2, "colsample_bytree": 1.0, "n_estimators": 25, "learning_rate": 0.3}


def rare_events(n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 5))
    return X, (rng.random(n) < expit(-4.5 + 1.5 * X[:, 0] - X[:, 1])).astype(int)


def dated(X, y):
    """The rows as firms of five years each."""
    keys = pd.MultiIndex.from_arrays(np.divmod(range(len(y)), 5), names=["firm_id", "fiscal_year"])
    return pd.DataFrame(X, keys), y


def band_of_a_sum(n, seed=0):
    """Stumps cannot draw this shape at one level, but can given the level before's output."""
    X = np.random.default_rng(seed).normal(size=(n, 4))
    total = X[:, 0] + X[:, 1]
    return X, ((total > 0) & (total < 1.8)).astype(int)


@pytest.fixture(scope="module")
def deep():
    model = BaggingCascadeClassifier(
        booster=STUMPS, n_rounds=3, n_members=2, adaptive=False, random_state=0
    )
    return model.fit(*band_of_a_sum(1500))


@parametrize_with_checks([BaggingCascadeClassifier(n_rounds=2, max_levels=2, adaptive=False)])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_levels_are_added_while_they_help_and_the_last_is_discarded(deep):
    X, y = band_of_a_sum(2000, seed=1)
    shallow = clone(deep).set_params(max_levels=1).fit(*band_of_a_sum(1500))
    assert len(deep.levels_) > 1
    assert deep.score(X, y) > shallow.score(X, y) + 0.05
    plain = BaggingCascadeClassifier(adaptive=False, random_state=0).fit(*rare_events(3000))
    assert plain.exhibits()[0].table["Outcome"].tolist() == ["kept", "discarded"]
    assert len(plain.levels_) == 1


def test_large_members_join_where_the_signal_needs_them_and_take_the_weight():
    X, y = dated(*band_of_a_sum(1500))
    model = BaggingCascadeClassifier(n_rounds=3, max_levels=1, random_state=0)
    weights = clone(model).fit(X, y).exhibits()[1].table.set_index("Kind")["Weight"]
    assert weights["large trees"] > 0.8
    assert weights.sum() == pytest.approx(1)
    assert model.fit(*dated(*rare_events(3000))).member_kinds_ == ["base", "linear"]


def test_a_flat_table_is_learned_as_well_as_by_plain_lightgbm():
    X, y = make_classification(3000, 12, n_informative=6, weights=[0.9], random_state=0)

    def precision(model):
        risk = model.fit(X[:1500], y[:1500]).predict_proba(X[1500:])[:, 1]
        return average_precision_score(y[1500:], risk)

    rival = precision(plain_lightgbm().set_params(random_state=0))
    assert precision(BaggingCascadeClassifier(random_state=0)) > rival - 0.02
    assert precision(BaggingCascadeClassifier(adaptive=False, random_state=0)) < rival - 0.04


def test_calibration_never_reverses_the_ranking():
    """With 18 events and no signal, the out-of-bag scores often point the wrong way."""
    model, slopes = BaggingCascadeClassifier(n_rounds=3, max_levels=1, adaptive=False), []
    for seed in range(6):
        X = np.random.default_rng(seed).normal(size=(400, 5))
        slopes.append(model.set_params(random_state=seed).fit(X, np.arange(400) < 18).line_[0])
    assert 0 < min(slopes) < 0.01


def test_a_bounded_logit_is_the_plain_one_until_a_bound_binds():
    X, y = rare_events(2000)
    weight = np.random.default_rng(0).uniform(0.5, 2, len(y))
    plain = LogisticRegression(alpha=10, tol=1e-10).fit(X, y, weight)
    slopes, intercept = bounded_logit(X, y, weight, penalty=10, tolerance=1e-9)
    np.testing.assert_allclose(
        [*slopes, intercept], [*plain.coef_[0], *plain.intercept_], atol=1e-4
    )
    slopes, _ = bounded_logit(X[:, :2], y, lowest=0)
    assert slopes == pytest.approx([LogisticRegression().fit(X[:, :1], y).coef_[0, 0], 0], abs=0.01)


def test_contributions_add_up_through_every_level(deep):
    X, _ = band_of_a_sum(300, seed=2)
    X[::7, 1] = np.nan
    parts = deep.contributions(X)
    assert parts.shape == (300, 5)
    np.testing.assert_allclose(parts.sum(axis=1), deep.decision_function(X), atol=1e-8)
    size = np.abs(parts[:, :4]).mean(axis=0)
    assert size[:2].min() > 5 * size[2:].max()


def test_credit_for_a_lower_level_goes_to_its_sources():
    # The lower member departs from its baseline by 3 - 1 = 2, and earns a credit of 1 above.
    traced = _traced(np.array([[0.1, 0.2, 1.0, -5.0]]), [np.array([[3.0, -1.0, -9.0]])])
    rate = 2 / (2**2 + 0.25**2)
    rest = 1 - 2 * rate
    expected = [0.1 + 3 * rate + 0.75 * rest, 0.2 - rate + 0.25 * rest, -5.0]
    np.testing.assert_allclose(traced, [expected])


def test_a_firms_labels_do_not_reach_its_own_next_level_inputs():
    X, y = band_of_a_sum(400)
    index = pd.MultiIndex.from_product([range(100), range(4)], names=["firm_id", "fiscal_year"])
    X, own = pd.DataFrame(X, index), np.arange(400) < 4
    model = BaggingCascadeClassifier(
        max_levels=1, adaptive=False, healthy_per_event=None, random_state=0
    )
    before = clone(model).fit(X, y).oob_probabilities_
    after = clone(model).fit(X, np.where(own, 1 - y, y)).oob_probabilities_
    np.testing.assert_array_equal(after[own], before[own])
    assert (after[~own] != before[~own]).any()


def test_whole_firms_are_resampled_so_that_memorising_them_does_not_pay():
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([range(300), range(5)], names=["firm_id", "fiscal_year"])
    X = pd.DataFrame(rng.normal(size=(300, 3)).repeat(5, axis=0), index)
    y = rng.integers(2, size=300).repeat(5)

    def oob_auc(resample):
        model = BaggingCascadeClassifier(
            KNeighborsClassifier(1), resample=resample, max_levels=1, random_state=0
        )
        return roc_auc_score(y, model.fit(X, y).oob_probabilities_[:, 0])

    assert oob_auc("rows") > 0.95
    assert oob_auc("firms") == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("calibrate", [True, False])
def test_undersampling_is_undone_in_the_probabilities(calibrate):
    model = BaggingCascadeClassifier(healthy_per_event=2, calibrate=calibrate, random_state=0)
    X, y = rare_events(20_000, seed=1)
    predicted = model.fit(*dated(*rare_events(20_000))).predict_proba(X)[:, 1]
    assert model.offset_ < -0.9
    assert predicted.sum() / y.sum() == pytest.approx(1, abs=0.15)


def test_recent_years_weigh_more():
    rng = np.random.default_rng(0)
    years = np.repeat([2000, 2015], 1000)
    index = pd.MultiIndex.from_arrays([range(2000), years], names=["firm_id", "fiscal_year"])
    X = pd.DataFrame(rng.normal(size=(2000, 1)), index)
    y = (X[0] > 0) == (years == 2015)
    assert BaggingCascadeClassifier(random_state=0).fit(X, y).score(X[1000:], y[1000:]) > 0.9


def test_threads_and_saving_change_nothing(deep, tmp_path):
    X, y = band_of_a_sum(1500)
    threaded = clone(deep).set_params(n_jobs=3).fit(X, y)
    save_model(threaded, tmp_path / "model")
    np.testing.assert_array_equal(
        load_model(tmp_path / "model").predict_proba(X), deep.predict_proba(X)
    )


@pytest.mark.parametrize("learner", [LogisticRegression(), DecisionTreeClassifier(max_depth=4)])
def test_any_classifier_can_be_the_base_learner(learner):
    model = paper_cascade(estimator=learner, n_rounds=3, random_state=0).fit(*rare_events(3000))
    X, y = rare_events(3000, seed=1)
    assert roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.8
    assert not hasattr(model, "contributions")


def test_the_papers_settings_train_four_members_a_round_on_all_rows():
    model = paper_cascade(booster={"n_estimators": 3}, random_state=0).fit(*rare_events(1000))
    assert [len(members) for members in model.levels_[0]] == [10] * 4
    assert (model.offset_, model.line_) == (0, (1, 0))
    assert not np.isnan(model.oob_probabilities_).any()


@pytest.mark.parametrize(
    ("setting", "named"),
    [({"n_rounds": 1}, "n_rounds"), ({"booster": {"leaves": 3}}, "booster.leaves")],
)
def test_a_bad_setting_names_itself(setting, named):
    with pytest.raises(ValueError, match=named):
        BaggingCascadeClassifier(**setting).fit(*rare_events(500))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(2, 30), st.integers(2, 6), st.integers(0, 1000))
def test_every_firm_is_drawn_whole_and_left_out_at_least_once(firms, rounds, seed):
    groups = np.arange(firms).repeat(3)
    bags = bag_counts(groups, rounds, np.random.default_rng(seed))
    assert (bags == 0).any(axis=0).all()
    assert (bags.sum(axis=1) == len(groups)).all()
    assert (bags[:, ::3].repeat(3, axis=1) == bags).all()


def test_a_draw_keeps_every_event_in_its_bag():
    y = (np.arange(20_400) < 400).astype(int)
    counts = np.tile([0, 2], 10_200)
    draw = draw_rows(counts, y, 5, np.random.default_rng(0))
    assert y[draw.rows].sum() == 200
    assert (draw.counts == 2).all()
    assert draw.offset == pytest.approx(np.log(1000 / 10_000))


def test_normal_scores_follow_training_ranks():
    knots = quantile_knots(np.column_stack([np.arange(101.0) ** 3, np.full(101, np.nan)]))
    new = np.array([[50.0**3, 1], [1e30, 1], [-1e30, 1], [np.nan, 1]])
    expected = [[0, 0], [2.878, 0], [-2.878, 0], [0, 0]]
    np.testing.assert_allclose(normal_scores(new, knots), expected, atol=1e-3)


def test_a_flag_on_one_row_in_a_thousand_keeps_its_two_values():
    flags = np.column_stack([np.arange(1000) == 0, np.arange(1000) > 0]).astype(float)
    scores = normal_scores(flags, quantile_knots(flags))
    # The one value has the last knot's height, and the other the mean of the other 34.
    np.testing.assert_allclose(scores[:2], [[2.878, -2.878], [-2.878 / 34, 2.878 / 34]], atol=1e-3)
