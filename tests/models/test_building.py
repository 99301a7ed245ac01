import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer

from forewarn.features.imputer import PanelImputer
from forewarn.indicators import INDICATORS
from forewarn.models.building import ModelConfig
from forewarn.models.lineup import SYSTEMS
from tests.in_memory import parameters


def test_only_the_four_systems_take_further_targets_unless_asked():
    models = parameters().models
    assert {name for name, entry in models.items() if entry.takes_targets} == set(SYSTEMS)
    assert not ModelConfig(estimator="forewarn.models.paper_cascade").takes_targets
    assert models["logit"].model_copy(update={"further_targets": True}).takes_targets
    assert not models["cascade"].model_copy(update={"further_targets": False}).takes_targets


@pytest.mark.parametrize(("ratios", "sets"), [(46, ["paper"]), (2, ["paper", "own"])])
def test_the_plain_rival_takes_own_variables_only_where_they_are_all_there_is(ratios, sets):
    paper = [name for name, known in INDICATORS.items() if "paper" in known.sets]
    table = pd.DataFrame(1.0, [0], ["mine", *paper[:ratios]])
    assert parameters().models["lightgbm"].features_for({"financial": table}).indicators == sets


@pytest.mark.parametrize("strategy", ["median", "mean"])
def test_on_an_array_the_imputer_is_scikit_learns(strategy):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((101, 4)) < [0, 0.2, 0.3, 0.5], np.nan, rng.normal(size=(101, 4)))
    ours = PanelImputer(strategy=strategy).fit(X)
    expected = SimpleImputer(strategy=strategy, add_indicator=True).fit_transform(X)
    np.testing.assert_allclose(ours.transform(X), expected, atol=1e-6)
    assert ours.get_feature_names_out()[3:5].tolist() == ["x3", "x1__missing"]
