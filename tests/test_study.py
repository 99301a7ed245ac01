"""The library's front door does what the same words do in a pipeline."""

from functools import cache

import numpy as np
import pytest

import forewarn
from forewarn.errors import ForewarnError
from forewarn.sources.simulation import DemoConfig, write_demo_market
from tests.in_memory import parameters

SMALL = {"demo": {"firms": 250, "first_year": 2008}, "n_jobs": 1}


@cache
def study():
    return forewarn.load(**SMALL)


def test_input_dir_names_the_folder(tmp_path):
    write_demo_market(tmp_path, DemoConfig(firms=60, first_year=2018))
    assert len(forewarn.load(input_dir=tmp_path).market.firms) == 60


@pytest.mark.parametrize(
    ("horizons", "asked", "tested"),
    [
        ("1-5", {}, [2]),
        ("1-5", {"every_horizon": True}, [1, 2, 3, 4, 5]),
        ("1-5", {"horizon": "1-5"}, [1, 2, 3, 4, 5]),
        ([2, 3], {}, [2, 3]),
        ([2, 3], {"horizon": 4}, [4]),
    ],
)
def test_a_test_of_variables_takes_the_horizons_asked_for(horizons, asked, tested):
    own = forewarn.Study(study().market, parameters(horizons=horizons), study().recipe)
    found = own.regression("goodwill_share", controls=["size"], effects=[], **asked)
    assert found.fits["horizon"].unique().tolist() == tested


def test_an_ablation_takes_the_models_asked_for():
    asked = {"variables": "goodwill_share", "first_year": 2020, "seeds": 1}
    found = study().ablation(models=["logit", "lda"], **asked)
    assert found.tests["model"].tolist() == ["logit", "lda"]
    with pytest.raises(ForewarnError, match="altman_z2 is a fixed score"):
        study().ablation(model="altman_z2", **asked)


def test_a_division_by_zero_in_a_users_variable_leaves_it_missing():
    keys = study().panel(1)[0].index.to_frame(index=False)
    ratio = np.resize([1.0, np.inf, 2.0, -np.inf], len(keys))
    own = forewarn.load(
        features=keys.assign(ratio=ratio),
        steps=[lambda panel: panel.assign(inverse=1 / panel["made_a_loss"])],
        **SMALL,
    )
    X, _ = own.panel(1)
    np.testing.assert_array_equal(X["ratio"], np.resize([1, np.nan, 2, np.nan], len(X)))
    assert X["inverse"].max() == 1


def test_a_panel_is_of_one_horizon():
    with pytest.raises(ForewarnError, match="one horizon"):
        study().panel([1, 2])
