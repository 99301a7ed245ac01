from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.features.text.config import TextConfig
from forewarn.research.feature_sets import study_folds
from forewarn.sources import OwnTable, SourceConfig, read_market
from forewarn.tables import KEY
from forewarn.watchlist.model_file import load_model, save_model
from tests.in_memory import compute, demo_market

STUDY = "exhibits_of_feature_sets"


def run(outputs, market, sets="available", **overrides):
    entry = {
        # On so small a market the text would be screened out, and these tests need it in.
        "settings": {"n_members": 2, "screen_sets": False},
        "features": {"sets": sets, "indicators": ["paper", "own"], "lags": 0},
    }
    given = {"horizons": 3, "backtest": {"first_year": 2019}, "models": {"subspace": entry}}
    return compute(outputs, market, "subspace", **given | overrides)


@pytest.fixture(scope="module")
def market():
    return demo_market(firms=300, first_year=2009)


@pytest.fixture(scope="module")
def made(market):
    tables = ["indicators", "sentiment", "tokens", "folds"]
    return run([STUDY, "scores_of_subspace", "model_of_subspace", *tables], market)


def test_the_demos_announcements_never_reach_the_features(market, made):
    assert market.documents["text"].str.contains("风险警示").sum() > 20
    assert not made["tokens"]["tokens"].str.contains("警示").any()


def test_seven_combinations_are_compared_on_the_same_rows(made):
    (exhibit,) = made[STUDY]
    names = ["F1", "F2", "F3", "F1+F2", "F1+F3", "F2+F3", "F1+F2+F3"]
    assert exhibit.table["Feature sets"].tolist() == names
    assert exhibit.table["Events"].nunique() == 1
    assert exhibit.table["AUC"].nunique() == 7
    assert set(exhibit.table) <= set(exhibit.chinese)


@pytest.mark.parametrize("refits", [False, True])
def test_the_comparison_trains_only_on_outcomes_already_known(made, refits):
    config = TextConfig(study_refits=refits)
    plan = study_folds(made["folds"], made["tokens"][KEY], config, dated=True)
    assert plan["fold"].nunique() == 1 + refits
    for _, fold in plan.groupby("fold"):
        years, training = fold["fiscal_year"], fold["training"]
        assert years[training].max() + 3 <= years[~training].min()


def test_later_documents_do_not_change_earlier_scores(market, made):
    later = market.documents["available_on"] > "2020-04-30"
    changed = market.documents.assign(
        text=market.documents["text"].mask(later, "全新的措辞，亏损。")
    )
    ours = run(["scores_of_subspace"], replace(market, documents=changed))["scores_of_subspace"]
    same = ours["probability"] == made["scores_of_subspace"]["probability"]
    assert same.groupby(ours["fiscal_year"]).all().loc[2019:2020].tolist() == [True, False]


def test_a_saved_text_model_scores_a_folder_without_documents(made, tmp_path):
    save_model(made["model_of_subspace"], tmp_path / "model.skops")
    model = load_model(tmp_path / "model.skops")
    assert {name.split("__")[0] for name in model.columns} == {"financial", "sentiment", "text"}
    tables = {
        "financial": made["indicators"],
        "sentiment": made["sentiment"][:0],
        "text": made["tokens"][:0],
    }
    X = model.inputs(made["indicators"].tail(20), tables)
    assert model.fits[3][:-1].transform(X)["text__tokens__t0__missing"].all()
    assert len(np.unique(model.fits[3].predict_proba(X)[:, 1])) == 20


def test_without_documents_nothing_is_compared_and_asking_for_text_fails(market):
    bare = replace(market, documents=market.documents[:0])
    assert run([STUDY], bare)[STUDY] == []
    with pytest.raises(ForewarnError, match="'text' needs documents"):
        run(["scores_of_subspace"], bare, sets=["financial", "text"])


def test_text_for_the_last_years_alone_is_too_little_to_compare(market):
    recent = replace(market, documents=market.documents.query("fiscal_year >= 2019"))
    outputs = run([STUDY, "scores_of_subspace"], recent)
    assert "not compared" in outputs[STUDY][0].note
    assert outputs["scores_of_subspace"]["probability"].notna().all()


def test_a_flat_tables_term_columns_are_the_text_set(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.poisson(3, (200, 4)), columns=["debt", "亏损", "增长", "size"])
    table.assign(st=(table["亏损"] > 3).astype(int)).to_csv(tmp_path / "flat.csv", index=False)
    config = SourceConfig(tables=[OwnTable(file="flat.csv", event="st", terms=["亏损", "增长"])])
    (exhibit,) = run([STUDY], read_market(tmp_path, config), horizons=1, backtest={})[STUDY]
    auc = exhibit.table.set_index("Feature sets")["AUC"]
    assert list(auc.index) == ["F1", "F3", "F1+F3"]
    assert auc["F1"] < 0.65 < 0.95 < auc["F3"]
    assert "not out of time" in exhibit.note
