import lightgbm as lgb
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.models.cascade.tree_shap import LEAST_ROWS, tree_shap


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.integers(0, 10_000), st.sampled_from([2, 8, 20]))
def test_the_values_are_lightgbms_own_with_gaps_and_ties(seed, leaves):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(2 * LEAST_ROWS, 5)).round(1).astype(np.float32)
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=len(X)) > 0.5
    X[rng.random(len(X)) < 0.2 + 0.3 * y, 0] = np.nan
    options = {"objective": "binary", "num_leaves": leaves, "verbosity": -1, "num_threads": 1}
    booster = lgb.train(options, lgb.Dataset(X, y), 8)
    # Gaps in features that had none in training, too.
    X[rng.random(X.shape) < 0.1] = np.nan
    expected = booster.predict(X, pred_contrib=True, num_threads=1)
    np.testing.assert_allclose(tree_shap(booster, X), expected, atol=1e-12)
