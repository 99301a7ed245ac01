"""What earlier releases stored must still open, and give the same answers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from forewarn.parameters import parse_parameters
from forewarn.pipeline_registry import register_pipelines
from forewarn.pipelines.features import FEATURE_SETS
from forewarn.rules import Rule
from forewarn.watchlist.explanations import explain_risk
from forewarn.watchlist.forecaster import log_odds
from forewarn.watchlist.model_file import load_model
from tests.running import latest_run
from tests.stored.variants import answers

FOLDERS = sorted(Path(__file__).parent.glob("format_*"))
pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_model_scores_as_it_did(folder):
    model, expected = (
        load_model(folder / "model.skops"),
        pd.read_parquet(folder / "hazards.parquet"),
    )
    tables = {kind: pd.read_parquet(folder / f"{kind}.parquet") for kind in FEATURE_SETS}
    rows = expected.index.to_frame(index=False)
    assert [member.name for member in model.members] == list(expected)
    for member in model.members:
        X = member.inputs(rows, tables)
        found = member.fits[2].predict_proba(X)[:, 1]
        np.testing.assert_allclose(found, expected[member.name], rtol=1e-4)
        parts = explain_risk([member], {member.name: X}, [2])
        np.testing.assert_allclose(parts.sum(axis=1), log_odds(found), atol=1e-3)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_other_stored_estimator_answers_as_it_did(folder):
    fits, table = (
        load_model(folder / "variants.skops"),
        pd.read_parquet(folder / "variants.parquet"),
    )
    found = answers(fits, table.filter(like="financial__"))
    pd.testing.assert_frame_equal(found, table[list(fits)], rtol=1e-5)
    assert all(type(clone(fit)) is type(fit) for fit in fits.values())


def test_a_users_trees_of_scikit_learn_1_8_answer_as_they_did():
    """Release 0.1.0 stored each ensemble with its rows, which have gaps where it takes them."""
    stored = load_model(FOLDERS[0] / "trees.skops")
    assert len(stored) == 3
    for model, X, expected in stored:
        np.testing.assert_allclose(model.predict_proba(X), expected)


def test_a_model_of_format_1_gets_the_rules_of_its_release():
    rules = [Rule(**entry) for entry in load_model(FOLDERS[0] / "model.skops").rules]
    assert [rule.first_fiscal_year for rule in rules] == [1997, 2012, 2019, 2020, 2020, 2021, 2024]
    assert rules[1].revenue_under == 10_000_000


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_run_can_still_be_replayed(folder):
    run = latest_run(folder)
    assert parse_parameters(run.parameters).horizons == [2]
    [name] = run.pipelines
    assert {"scores", "watchlist", "report"} <= register_pipelines()[name].all_outputs() & {
        *run.pruned
    }
