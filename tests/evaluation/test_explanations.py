import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit, logit
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from forewarn.features.imputer import PanelImputer
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.models import BaggingCascadeClassifier
from forewarn.watchlist import explanations
from forewarn.watchlist.explanations import (
    BASELINE,
    by_indicator,
    combine_horizons,
    explain_fit,
    explain_risk,
    importance,
)
from forewarn.watchlist.forecaster import FittedModel, blend

A, A1, B, C = "financial__a__t0", "financial__a__t1", "financial__b__t0", "financial__c__t0"


class Known(BaseEstimator):
    """A model whose log-odds are a given function."""

    def __init__(self, formula):
        self.formula = formula

    def fit(self, X, y):
        return self

    def __sklearn_is_fitted__(self):
        return True

    def predict_proba(self, X):
        chance = expit(np.asarray(self.formula(X), float))
        return np.column_stack([1 - chance, chance])


def known(formula):
    return Pipeline([("classify", Known(formula))])


def firms(columns):
    table = pd.DataFrame(columns)
    keys = [table.index.astype("str"), [2020] * len(table)]
    return table.set_axis(pd.MultiIndex.from_arrays(keys, names=["firm_id", "fiscal_year"]))


@pytest.fixture(scope="module")
def messy():
    """Gaps, a category, an empty column, and a label that needs two inputs together."""
    rng = np.random.default_rng(0)
    X = firms({name: rng.normal(size=600) for name in (A, A1, B)})
    y = (X[A] * X[B] + rng.normal(size=600) / 4 > 0.5).to_numpy(int)
    X[A1] = X[A1].mask(rng.random(600) < 0.2)
    return X.assign(**{C: rng.choice(["x", "y__z"], 600), "financial__d__t0": np.nan}), y


def fitted(classifier, X, y):
    return Pipeline([("impute", PanelImputer()), ("classify", classifier)]).fit(X, y)


def test_the_cascades_contributions_add_up_through_its_levels(messy):
    X, y = messy
    weak = {"n_estimators": 8, "colsample_bytree": 0.6}
    cascade = BaggingCascadeClassifier(
        booster=weak,
        n_rounds=3,
        n_members=2,
        max_levels=3,
        tolerance=0,
        adaptive=False,
        random_state=0,
    )
    fit = fitted(cascade, X, y)
    parts = explain_fit(fit, X)
    assert len(fit[-1].levels_) > 1
    assert list(parts) == [*X, BASELINE]
    np.testing.assert_allclose(parts.sum(axis=1), logit(fit.predict_proba(X)[:, 1]), atol=1e-6)
    assert set(by_indicator(parts).abs().mean().nlargest(2).index) == {A, B}


def test_a_product_is_split_as_shapley_would():
    # The typical firm is (0, 0). For the last one, 2a gives 2, and each factor half of ab = 3.
    X = firms({A: [-1.0, 0.0, 1.0], B: [-2.0, 0.0, 3.0], C: [5.0, 6.0, 7.0]})
    parts = explain_fit(known(lambda X: -4 + 2 * X[A] + X[A] * X[B]), X)
    assert parts.iloc[-1].to_dict() == pytest.approx({A: 3.5, B: 1.5, C: 0, BASELINE: -4})


def test_firms_beyond_the_budget_get_nearly_the_same_parts(monkeypatch):
    rng = np.random.default_rng(1)
    X = firms({name: rng.uniform(-1, 1, 999) for name in (A, B, C)})
    monkeypatch.setattr(explanations, "PATH_ROWS", 60)
    parts = explain_fit(known(lambda X: X[A] - 2 * X[B]), X)
    error = (parts[[A, B, C]] - (X - X.median()) * [1, -2, 0]).abs().max(axis=1)
    assert error.max() < 0.2
    assert error[(X[A] - 2 * X[B]).nlargest(10).index].max() < 1e-9
    assert (parts[C] == 0).all()


def test_a_document_is_set_against_the_median_one_and_a_gap_gets_credit():
    X = firms({A: [1.0, np.nan, 1.0], TOKENS_COLUMN: ["loss loss loss", np.nan, "loss"]})
    model = known(lambda X: X[TOKENS_COLUMN].fillna("").str.count("loss") + 3 * X[A].isna())
    np.testing.assert_allclose(explain_fit(model, X), [[0, 2, 1], [3, -1, 1], [0, 0, 1]], atol=1e-9)


def test_a_blend_over_two_horizons_adds_up_and_repeats(messy, monkeypatch):
    X, y = messy
    monkeypatch.setattr(explanations, "PATH_ROWS", 400)
    custom = BaggingCascadeClassifier(LogisticRegression(), n_rounds=2, n_members=1, random_state=0)
    inputs = {"wide": X, "narrow": X[[B, C]]}
    members = [
        FittedModel("wide", {}, [], {0: fitted(custom, X, y), 2: known(lambda X: X[A] ** 2 - 3)}),
        FittedModel("narrow", {}, [], {h: known(lambda X: X[B] - X[C].eq("x")) for h in (0, 2)}),
    ]
    first, second = (
        blend([m.fits[h].predict_proba(inputs[m.name])[:, 1] for m in members]) for h in (0, 2)
    )
    parts = explain_risk(members, inputs, [0, 2])
    np.testing.assert_allclose(expit(parts.sum(axis=1)), 1 - (1 - first) * (1 - second), atol=1e-7)
    pd.testing.assert_frame_equal(parts, explain_risk(members, inputs, [0, 2]))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(arrays(float, (2, 4, 3), elements=st.floats(-4, 3)))
def test_combined_horizons_add_up_to_the_combined_risk(values):
    by_horizon = [pd.DataFrame(part, columns=[A, B, BASELINE]) for part in values]
    survival = expit(-values.sum(axis=2)).prod(axis=0)
    total = combine_horizons(by_horizon).sum(axis=1)
    np.testing.assert_allclose(total, np.log((1 - survival) / survival), atol=1e-6)


def test_importance_adds_years_and_lets_a_groups_inputs_offset():
    parts = pd.DataFrame({A: [1, -1], A1: [2, -2], B: [-2, 2], C: [8, 6], BASELINE: [0, 9]})
    table = importance(parts, {A: "g", A1: "g", B: "g", C: "h"})
    shares = dict(zip(table["name"], table["share"], strict=True))
    assert shares == pytest.approx({A: 3 / 6, B: 2 / 6, C: 1 / 6, "g": 0.5, "h": 0.5})
