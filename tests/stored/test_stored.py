"""What earlier releases stored must still open, and give the same answers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from forewarn.indicators import INDICATORS
from forewarn.parameters import parse_parameters
from forewarn.pipeline_registry import register_pipelines
from forewarn.pipelines.features import FEATURE_SETS
from forewarn.watchlist.explanations import explain_risk
from forewarn.watchlist.forecaster import log_odds
from forewarn.watchlist.model_file import FORMAT_VERSION, load_model
from tests.running import latest_run

FOLDERS = [Path(__file__).with_name(f"format_{n + 1}") for n in range(FORMAT_VERSION)]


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
        found = replace(model, members=[member]).hazards(rows, tables, INDICATORS)[2]
        np.testing.assert_allclose(found, expected[member.name], rtol=1e-4)
        parts = explain_risk([member], {member.name: member.inputs(rows, tables, INDICATORS)}, [2])
        np.testing.assert_allclose(parts.sum(axis=1), log_odds(found), atol=1e-3)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_run_can_still_be_replayed(folder):
    run = latest_run(folder)
    assert parse_parameters(run.parameters).horizons == [2]
    assert set(run.nodes) <= {node.name for node in register_pipelines()["cascade"].nodes}
