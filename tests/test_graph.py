"""The graph is the way that the data takes, and the library goes the same way."""

import pandas as pd
import pytest
from kedro.pipeline import Pipeline

from forewarn.errors import ForewarnError
from forewarn.pipeline_registry import register_pipelines
from forewarn.tables import KEY
from tests.in_memory import compute
from tests.watchlist.markets import market, study_of

SETTINGS = {
    "horizons": 2,
    "backtest": {"first_year": 2019, "min_events": 2},
    "models": {"cascade": {"settings": {"n_rounds": 2, "n_members": 1, "max_levels": 1}}},
}
LOGIT = SETTINGS | {"models": {"cascade": {"estimator": "forewarn.models.baselines.logit"}}}


@pytest.fixture(scope="module")
def made():
    names = ["backtest_scores", "watchlist", "set_apart", "panel_t2", "indicators", "model"]
    names += ["inputs_of_cascade", "imputed_panel", "fitted_imputer", "accuracy_by_date"]
    return compute(names, market(), **SETTINGS)


def test_a_lag_panel_holds_the_earlier_years(made):
    panel, roa = made["panel_t2"], made["indicators"].set_index(KEY)["roa"]
    for lag in (1, 2):
        earlier = roa.reindex(list(zip(panel["firm_id"], panel["fiscal_year"] - lag, strict=True)))
        assert panel[f"roa__t{lag}"].equals(earlier.reset_index(drop=True))


def test_the_imputed_panel_is_what_the_final_fit_learned_from(made):
    imputer, table = made["fitted_imputer"], made["imputed_panel"].set_index(KEY)
    assert imputer is made["model"].members[0].fits[2]["impute"]
    assert table.index.get_level_values("fiscal_year").max() == made["model"].fiscal_year - 2
    filled = imputer.transform(made["inputs_of_cascade"].loc[table.index])
    pd.testing.assert_frame_equal(table.drop(columns=["horizon", "label"]), filled)


def test_the_dates_are_compared_on_the_same_rows(made):
    table = made["accuracy_by_date"]
    assert table["scoring_date"].tolist() == ["04-30", "08-31", "10-31"]
    assert set(table["events"]) == {
        made["backtest_scores"].query("model == 'cascade'")["label"].sum()
    }
    assert table["auc"].nunique() == 3


def test_the_library_gives_the_pipelines_results(made):
    study = study_of(market(), **SETTINGS)
    expected = made["backtest_scores"].query("model == 'cascade'")
    pd.testing.assert_frame_equal(study.backtest("cascade").scores, expected, check_exact=True)
    X, y = study.panel(2)
    pd.testing.assert_frame_equal(
        X.assign(label=y).reset_index(), made["panel_t2"].drop(columns="horizon"), check_like=True
    )
    model = study_of(market(), **SETTINGS | {"backtest": {"min_events": 2}}).fit("cascade")
    pd.testing.assert_frame_equal(model.watchlist(study), made["watchlist"], check_exact=True)
    pd.testing.assert_frame_equal(model.set_apart(study), made["set_apart"])


def forget_profit(panel):
    return panel.assign(**dict.fromkeys(panel.filter(like="roa"), 0.0))


def test_a_step_on_the_panel_changes_the_scores_and_is_applied_again_when_scoring():
    settings = LOGIT | {"backtest": SETTINGS["backtest"] | {"any_day": False}}
    names, own = ["shown_rankings", "forecasts", "model"], register_pipelines(steps=[forget_profit])
    plain, stepped = (compute(names, market(), registry=r, **settings) for r in (None, own))
    latest = [
        run["shown_rankings"].query("fiscal_year == 2021").set_index("firm_id")["probability"]
        for run in (plain, stepped)
    ]
    assert (latest[0] != latest[1]).mean() > 0.9
    listed = stepped["forecasts"].set_index("firm_id")["risk"]
    assert listed.tolist() == pytest.approx(latest[1][listed.index].tolist())
    with pytest.raises(
        ForewarnError, match=r"trained with the panel steps \['forget_profit \w+'\]"
    ):
        compute(["edition"], market(), "score", given={"model": stepped["model"]})

    def edited(panel):
        return panel.assign(**dict.fromkeys(panel.filter(like="roa"), 1.0))

    edited.__name__ = "forget_profit"
    later = register_pipelines(steps=[edited])
    with pytest.raises(ForewarnError, match="with the same code"):
        compute(["edition"], market(), "score", registry=later, given={"model": stepped["model"]})


def test_a_step_that_drops_rows_is_refused():
    with pytest.raises(ForewarnError, match="must return the panel's rows"):
        compute(["panel"], market(), registry=register_pipelines(steps=[pd.DataFrame.dropna]))


def test_training_reads_the_lag_panels(made):
    edited = made["panel_t2"].assign(roa=7.0, label=lambda table: 1 - table["label"])
    found = compute(
        ["inputs_of_cascade", "folds"], market(), given={"panel_t2": edited}, **SETTINGS
    )
    X = found["inputs_of_cascade"].loc[pd.MultiIndex.from_frame(edited[KEY])]
    assert set(X["financial__roa__t0"]) == {7}
    assert found["folds"]["label"].mean() > 0.9


def test_several_pipelines_add_up_to_one_comparison():
    pipelines = register_pipelines(models=["mine"])
    both = Pipeline([])
    for name in ("cascade", "mine"):
        both += pipelines[name]
    fitted = {name for name in both.all_outputs() if name.startswith("model_of_")}
    assert fitted == {"model_of_cascade", "model_of_mine"}
