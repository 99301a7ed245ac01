import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from forewarn.evaluation.metrics import (
    AlertConfig,
    FirmBootstrap,
    alerts,
    point_measures,
    with_intervals,
)
from forewarn.evaluation.validation import backtest_rows, leaderboard


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(0, 10_000), st.integers(2, 20))
def test_each_resample_matches_scikit_learn_even_with_ties(seed, levels):
    rng = np.random.default_rng(seed)
    firm = np.arange(60) // 3
    label = np.arange(60) % 3 == 0
    probability = (rng.integers(levels, size=60) + label) / (levels + 1)
    bootstrap = FirmBootstrap(firm, seed, resamples=2)
    found = bootstrap.ranking(
        pd.DataFrame({"firm_id": firm, "label": label, "probability": probability})
    )
    for k, weight in enumerate(bootstrap._counts[firm].T):
        for name, metric in (
            ("auc", roc_auc_score),
            ("average_precision", average_precision_score),
        ):
            assert found[name][k] == pytest.approx(metric(label, probability, sample_weight=weight))


def test_repeating_a_firms_rows_does_not_narrow_the_interval():
    rng = np.random.default_rng(0)
    scores = pd.DataFrame({"firm_id": range(200), "label": rng.random(200) < 0.2})
    scores["probability"] = rng.random(200)
    once, often = (
        with_intervals(FirmBootstrap(table["firm_id"]).ranking(table))
        for table in (scores, pd.concat([scores] * 9))
    )
    assert once["auc_high"] - once["auc_low"] > 0.1
    assert often == pytest.approx(once)


def test_measures_by_hand():
    scores = pd.DataFrame({"label": [1, 0, 0, 1, 0], "probability": [0.9, 0.8, 0.5, 0.2, 0.1]})
    found = point_measures(scores.assign(alert=[True, True, True, False, False]))
    expected = {
        "precision": 1 / 3,
        "recall": 1 / 2,
        "f1": 2 / 5,
        "type_i_error": 1 / 2,
        "type_ii_error": 2 / 3,
        "brier": (0.01 + 0.64 + 0.25 + 0.64 + 0.01) / 5,
        "ks": 1 / 2,
        "predicted_over_observed": 2.5 / 2,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_alerts_come_from_each_years_capacity_or_from_the_cost_ratio():
    probability, year = pd.Series([0.3, 0.2, 0.01, 0.02]), [pd.Series([1, 1, 2, 2])]
    assert alerts(probability, year, AlertConfig(capacity=0.5)).tolist() == [1, 0, 0, 1]
    assert alerts(probability, year, AlertConfig(cost_ratio=9)).tolist() == [1, 1, 0, 0]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 10_000), st.integers(1, 6))
def test_no_measure_depends_on_the_order_of_tied_rows(seed, levels):
    rng = np.random.default_rng(seed)
    scores = pd.DataFrame(
        {"label": np.arange(40) % 4 == 0, "probability": rng.integers(levels, size=40) / levels}
    ).assign(model="m", horizon=2, fiscal_year=2020, reported=True)
    first, again = (
        point_measures(backtest_rows(rows, AlertConfig(capacity=0.2)))
        for rows in (scores, scores.sample(frac=1, random_state=seed))
    )
    assert again == pytest.approx(first, nan_ok=True)
    assert first["caught"] + first["false_alarms"] == pytest.approx(8)


def test_every_confusion_matrix_holds_the_stated_share():
    risk = np.linspace(1, 0, 120)
    # The riskiest firms were designated in an earlier year, and the next are off the main board.
    scores = pd.DataFrame({"firm_id": range(120), "probability": risk, "label": 1.0 * (risk > 0.5)})
    scores.loc[:19, "label"] = np.nan
    scores = scores.assign(model="m", horizon=3, fiscal_year=2020, reported=True)
    firms = scores[["firm_id"]].assign(board=["chinext"] * 60 + ["main"] * 60)
    config = AlertConfig(capacity=0.1)
    table = leaderboard(backtest_rows(scores, config), firms, "m", 0, config)
    assert (table["caught"] + table["false_alarms"]).tolist() == [10, 6]
    assert table["rows"].tolist() == [100, 60]
