import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.errors import ForewarnError
from forewarn.evaluation.backtest import measured_folds
from forewarn.models.building import ModelConfig
from forewarn.pipeline_registry import register_pipelines
from forewarn.watchlist.ranking import MIN_RECORD, as_shown, rankings, with_blend
from forewarn.watchlist.training import gather_scores
from tests.replication import setups

STATUSES = pd.DataFrame(
    {"firm_id": ["000000"], "fiscal_year": 2010, "status": "forecast", "warned": False}
)


def _scores(model, probability, label=0.0, horizon=2, year=2010, apart=False):
    firms = [f"{n:06}" for n in range(len(probability))]
    columns = {"model": model, "firm_id": firms, "fiscal_year": year, "horizon": horizon}
    columns |= {"label": label, "apart": apart, "reported": True, "probability": probability}
    return pd.DataFrame(columns)


def _record(winners, events=MIN_RECORD):
    """By year, the winner ranks perfectly and the other model backwards."""
    label = np.repeat([1.0, 0.0], events)
    return pd.concat(
        _scores(model, label if model == winner else 1 - label, label, year=year)
        for year, winner in winners.items()
        for model in "ab"
    )


def _leaders(ranked):
    return as_shown(ranked, ["a", "b"]).groupby("fiscal_year")["model"].first().to_dict()


def test_the_blend_is_the_mean_of_the_members_log_odds():
    scores = pd.concat([_scores("a", [0.5, 0.1]), _scores("b", [0.9, 0.9]), _scores("c", [0, 0])])
    blended = with_blend(scores, ["a", "b"]).query("model == 'blend'")
    assert blended["probability"].tolist() == pytest.approx([0.75, 0.5])


def test_the_risk_runs_from_the_scoring_date_to_the_end_of_the_second_year():
    # Healthy; designated in the first year; in the second; and before the scoring date.
    first = _scores("a", [0.1, 0.5, 0.2], [0, 1, 0], horizon=0)
    second = _scores("a", [0.1, 0.5, 0.5, 0.9], [0, np.nan, 1, np.nan], apart=[False] * 3 + [True])
    ranked = rankings(pd.concat([first, second]), st_event=True)
    assert ranked["probability"].tolist() == pytest.approx([0.19, 0.75, 0.6])
    assert ranked["label"].tolist() == [0, 1, 1]
    still_open = rankings(pd.concat([first, second.assign(label=np.nan)]), st_event=True)
    assert still_open["label"].isna().all()


def test_a_firm_that_left_in_the_first_year_counts_as_no_event():
    # Healthy; left in the first year; and not covered by the label source.
    first = _scores("a", [0.1] * 3, [0, 0, np.nan], horizon=0)
    second = _scores("a", [0.1] * 3, [0, np.nan, np.nan])
    ranked = rankings(pd.concat([first, second]), st_event=False)
    assert ranked["label"].fillna(-1).tolist() == [0, 0, -1]


def test_a_year_counts_only_once_its_outcome_is_known():
    leaders = _leaders(_record(dict.fromkeys(range(2010, 2014), "b")))
    assert leaders == {2010: "a", 2011: "a", 2012: "b", 2013: "b"}


def test_a_few_lucky_events_do_not_unseat_the_first_model():
    leaders = _leaders(_record(dict.fromkeys(range(2010, 2014), "b"), MIN_RECORD - 1))
    assert leaders == {2010: "a", 2011: "a", 2012: "a", 2013: "b"}


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.text("ab", min_size=3, max_size=3), st.text("ab", min_size=2, max_size=2))
def test_outcomes_not_yet_known_never_change_the_choice(known, later):
    one, other = (dict(enumerate(known + rest, 2010)) for rest in (later, "aa"))
    assert _leaders(_record(one)) == _leaders(_record(other))


def test_only_the_systems_that_ran_are_blended():
    configs = {"hybrid": ModelConfig(estimator="x", extra="no_such_extra")}
    scores = {
        "cascade": [0.5],
        "subspace": [0.9],
        "hybrid": [],
        "logit": [0.01],
        "altman_z2": [0.2],
    }
    table, lineup = gather_scores(
        ["cascade", "subspace", "hybrid", "logit"],
        configs,
        {name: _scores(name, own).assign(inputs=1) for name, own in scores.items()},
        STATUSES,
    )
    assert table.loc[table["model"] == "blend", "probability"].item() == pytest.approx(0.75)
    candidates = lineup.loc[lineup["candidate"], "model"].tolist()
    assert candidates == ["cascade", "subspace", "blend", "logit"]
    skipped = lineup.set_index("model")["skipped"].dropna().to_dict()
    assert skipped == {"hybrid": "no_such_extra is not installed"}


def test_a_run_whose_only_model_has_no_inputs_is_refused():
    with pytest.raises(ForewarnError, match="none of its inputs"):
        gather_scores(
            ["a"],
            {"a": ModelConfig(estimator="x")},
            {"a": _scores("a", []).assign(inputs=1)},
            STATUSES,
        )


def test_no_pipeline_takes_its_watchlist_from_a_rule_of_thumb():
    for name in ("__default__", "baselines", "cascade"):
        outputs = register_pipelines()[name].all_outputs()
        assert {"scores_of_altman_z2", "scores_of_lightgbm"} <= outputs
        assert not {"model_of_altman_z2", "model_of_lightgbm", "model_of_ohlson_o"} & outputs


def test_rivals_are_fitted_only_where_they_are_measured():
    folds = setups.folds(setups.panel(3))
    folds.loc[folds["fiscal_year"] == 2007, "label"] = np.nan
    folds.loc[folds["fold"] == 2005, "reported"] = False
    pd.testing.assert_frame_equal(measured_folds(folds), folds[folds["fold"] == 2006])
