import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from forewarn.conf import default_parameters
from forewarn.errors import ForewarnError
from forewarn.models import SingleScoreClassifier, baselines, one_thread, set_everywhere
from forewarn.models._library import GaussianSVC
from forewarn.models._sampling import thinned
from forewarn.models.building import ModelConfig, build_estimator
from forewarn.models.lineup import BASELINES, SYSTEMS
from forewarn.watchlist.model_file import load_model, save_model

ENTRIES = default_parameters()["models"]
LEARNERS = [name for name in BASELINES if not ENTRIES[name].get("raw")]
# Fewer trees, to be quick.
FEWER = {name: {"n_estimators": 10} for name in ("random_forest", "adaboost")}


def _market(rows, seed):
    """Ratios with the tails of real ones. The first two tell."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(rows, 4))
    y = (rng.random(rows) < expit(-4 - 2 * z[:, 0] + 1.5 * z[:, 1])).astype(int)
    return pd.DataFrame(np.sinh(3 * z), columns=["a [x]", "净利率", "c: d", "e"]), y


def _built(name, **changes):
    config = ModelConfig(**ENTRIES[name] | {"settings": FEWER.get(name, {}) | changes})
    return set_everywhere(build_estimator(name, config), random_state=0)


@pytest.fixture(scope="module", params=LEARNERS)
def fitted(request):
    with one_thread():
        yield _built(request.param, max_rows=500).fit(*_market(1200, 0))


def test_every_baseline_has_an_entry():
    assert sorted([*BASELINES, *SYSTEMS]) == sorted(ENTRIES)


def test_none_is_a_straw_man(fitted):
    X, y = _market(2000, 1)
    probability = fitted.predict_proba(X)[:, 1]
    assert roc_auc_score(y, probability) > 0.8
    # Untreated, the thinning of healthy rows would more than double it.
    assert probability.mean() == pytest.approx(y.mean(), rel=0.35)


def test_the_same_seed_gives_the_same_scores(fitted):
    X, y = _market(1200, 0)
    assert (clone(fitted).fit(X, y).predict_proba(X[:50]) == fitted.predict_proba(X[:50])).all()


def test_a_score_does_not_depend_on_the_rows_scored_with_it(fitted):
    X, _ = _market(50, 2)
    among_others = fitted.predict_proba(pd.concat([X[:5], X * 100]))[:5]
    np.testing.assert_allclose(among_others, fitted.predict_proba(X[:5]), atol=1e-9)


def test_a_saved_baseline_scores_the_same(fitted, tmp_path):
    X, _ = _market(50, 2)
    save_model(fitted, tmp_path / "model.skops")
    assert (load_model(tmp_path / "model.skops").predict_proba(X) == fitted.predict_proba(X)).all()


@pytest.mark.parametrize("name", LEARNERS)
def test_two_events_are_enough_to_run(name):
    X, _ = _market(40, 3)
    with one_thread():
        probability = _built(name).fit(X, np.arange(40) < 2).predict_proba(X)[:, 1]
    assert ((probability > 0) & (probability < 1)).all()


def test_the_svm_is_the_librarys():
    X, y = _market(300, 0)
    X = np.arcsinh(X.to_numpy())
    expected = SVC(C=2, gamma=0.3 / 4, class_weight="balanced").fit(X, y).decision_function(X)
    found = GaussianSVC(C=2, gamma=0.3).fit(X, y).decision_function(X)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(1, 300), st.integers(1, 300), st.integers(20, 400))
def test_thinning_cuts_the_commoner_class_and_can_be_undone(healthy, events, max_rows):
    y = np.repeat([0, 1], [healthy, events])
    rows, offset = thinned(y, max_rows, np.random.RandomState(0))
    kept = np.bincount(y[rows])
    assert min(len(y), max_rows - 1) <= len(set(rows)) <= max_rows
    assert kept.min() == min(healthy, events, max_rows // 2)
    assert np.log(kept[1] / kept[0]) + offset == pytest.approx(np.log(events / healthy))


def test_a_rule_of_thumb_keeps_its_authors_direction():
    z, y = np.array([[1.0], [2], [3], [4], [np.nan], [1e9]]), [0, 0, 0, 1, 0, 1]
    order = {
        riskier: np.argsort(
            SingleScoreClassifier(riskier=riskier).fit(z, y).decision_function(z[:4])
        )
        for riskier in ("low", None)
    }
    assert order["low"].tolist() == [3, 2, 1, 0]
    assert order[None].tolist() == [0, 1, 2, 3]


def test_settings_reach_the_library_and_a_misspelt_one_is_refused():
    model = baselines.random_forest(n_estimators=7, max_rows=None)
    assert (model.estimator.n_estimators, model.max_rows) == (7, None)
    with pytest.raises(ForewarnError, match=r"models\.logit.*penalti"):
        _built("logit", penalti=1)


@pytest.mark.filterwarnings("ignore:'C' was deprecated")
def test_the_logit_takes_its_penalty_as_c_too():
    X = np.random.default_rng(0).normal(size=(200, 3))
    default, same, other = (
        baselines.logit(**settings).fit(X, X[:, 0] > 1).decision_function(X)
        for settings in ({}, {"C": 0.02}, {"C": 1})
    )
    assert default == pytest.approx(same)
    assert default != pytest.approx(other)
