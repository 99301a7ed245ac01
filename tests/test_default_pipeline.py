"""`kedro run` on a small demo market: every system, the main baselines, and one choice."""

import numpy as np
import pytest
from scipy.special import expit, logit

import forewarn
from forewarn.models.lineup import MAIN_BASELINES, SYSTEMS
from forewarn.panel.sample import SampleConfig
from forewarn.pipelines.features import FEATURE_SETS
from forewarn.tables import KEY, Provenance
from forewarn.watchlist.market_day import MarketDay
from forewarn.watchlist.model_file import load_model
from forewarn.watchlist.scoring import Scoring
from forewarn.watchlist.training import choose_model
from tests.running import SMALL, kedro_run, saved_path, saved_table

pytest.importorskip("torch")

SKIPPED = "xgboost"
RAN = [name for name in (*SYSTEMS, *MAIN_BASELINES) if name != SKIPPED]
SETTINGS = {
    f"models.{SKIPPED}.extra": "no_such_extra",
    "models.cascade.settings.n_members": 1,
    "models.subspace.settings.n_members": 2,
    "models.hybrid.settings.max_epochs": 1,
    "models.hybrid.settings.n_folds": 2,
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    kedro_run("__default__", folder, SETTINGS)
    return folder


def _by_model(scores):
    return scores.pivot(index=[*KEY, "horizon"], columns="model", values="probability")


def test_every_model_is_tested_on_the_same_rows(out):
    scores = _by_model(saved_table(out, "backtest_scores"))
    assert set(scores) == {*RAN, "blend"}
    assert len(scores) > 300
    assert scores.notna().all(axis=None)


def test_one_leaderboard_pairs_each_model_with_the_leader(out):
    board = saved_table(out, "metrics").query("population == 'all'").set_index("model")
    assert set(board.index) == {*RAN, "blend"}
    assert board["lead_auc"].tolist() == pytest.approx(board.loc["cascade", "auc"] - board["auc"])
    others = board.drop("cascade")
    assert (others["lead_auc_low"] < others["lead_auc_high"]).all()


def test_a_model_without_its_extra_is_reported_as_skipped(out):
    skipped = saved_table(out, "lineup").set_index("model")["skipped"].dropna()
    assert skipped.to_dict() == {SKIPPED: "no_such_extra is not installed"}
    assert "no_such_extra" in saved_path(out, "report").read_text(encoding="utf-8")


def test_without_a_record_the_cascade_makes_the_watchlist(out):
    assert set(saved_table(out, "shown_rankings")["model"]) == {"cascade"}


def test_a_chosen_blend_scores_as_it_did_in_the_backtest(out):
    rankings = saved_table(out, "rankings")
    tables = {name: saved_table(out, dataset) for name, dataset in FEATURE_SETS.items()}
    study = forewarn.load(demo={key[5:]: n for key, n in SMALL.items() if key.startswith("demo.")})
    model = choose_model(
        {name: load_model(saved_path(out, f"model_of_{name}")) for name in (*SYSTEMS, "logit")},
        rankings[rankings["model"] == "blend"],
        folds=saved_table(out, "folds"),
        outcomes=saved_table(out, "outcomes"),
        panel=tables["financial"],
        target=Provenance(),
        recipe=study.recipe,
        scoring_date="04-30",
        sample=SampleConfig(),
        sample_rows=saved_table(out, "sample_rows"),
        graders={},
        text_version=study.parameters.text.version,
    )
    scores = saved_table(out, "scores")
    latest = _by_model(scores[scores["fiscal_year"] == model.fiscal_year]).droplevel("horizon")
    risks = (
        Scoring(MarketDay(model, study.market, study.recipe, study.parameters.text))
        .risks()
        .set_index(KEY)
    )
    assert [member.name for member in model.members] == list(SYSTEMS)
    latest = latest.loc[risks.index]
    np.testing.assert_allclose(latest["blend"], expit(logit(latest[list(SYSTEMS)]).mean(axis=1)))
    np.testing.assert_allclose(risks["risk"], latest["blend"], rtol=1e-5)
