"""Indicators, lags and imputation, checked by hand."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.features.imputer import PanelImputer
from forewarn.features.indicators import indicator_table
from forewarn.features.inputs import FeatureConfig, build_features
from forewarn.indicators import INDICATORS, Indicator, with_own
from forewarn.indicators.formulas import Formulas, is_arithmetic
from forewarn.indicators.reports import scoring_dates
from forewarn.rules import exchange_rules
from forewarn.tables import ITEMS, empty_table, statutory_deadline

BALANCE = {"total_assets": 200, "total_liabilities": 120, "current_assets": 90}
REPORTS = {
    "2017-12-31": BALANCE | {"revenue": 40e6, "net_profit": 4},
    "2018-03-31": {"revenue": 10e6, "net_profit": 1},
    "2018-06-30": {"revenue": 20e6, "net_profit": 3},
    "2018-12-31": BALANCE
    | {"current_liabilities": 60, "inventory": 30, "revenue": 50e6, "net_profit": -10}
    | {"income_tax": 1, "finance_expense": 3, "undistributed_profit": 20},
    "2019-03-31": {"revenue": 12e6, "net_profit": -5},
    "2019-06-30": {"revenue": 30e6, "net_profit": -9},
    "2019-12-31": BALANCE | {"revenue": 500e6, "net_profit": -1},
    "2020-12-31": BALANCE | {"revenue": 500e6, "net_profit": -1},
}


def indicators(scoring_date="04-30", own=(), sources=(), **vendor):
    def dated(table):
        ends = pd.Series(pd.to_datetime(table.index), table.index)
        return table.assign(firm_id="a", period_end=ends, available_on=statutory_deadline(ends))

    rows = pd.DataFrame({"firm_id": "a", "fiscal_year": range(2017, 2021), "at_risk": True})
    firms = pd.DataFrame({"firm_id": ["a"], "board": "main", "listed_on": pd.Timestamp(2010, 5, 1)})
    events = pd.DataFrame(
        {"firm_id": "a", "date": [pd.Timestamp(2020, 5, 1)], "kind": "designated"}
    )
    market = SimpleNamespace(
        firms=firms,
        statements=dated(pd.DataFrame(REPORTS).T.reindex(columns=ITEMS)).reset_index(drop=True),
        ratios=dated(pd.DataFrame(vendor, index=["2018-12-31"])),
        events=events,
        signals=empty_table("signals"),
        announcements=empty_table("announcements"),
    )
    rows["scored_on"] = scoring_dates(rows["fiscal_year"], scoring_date)
    table, failed = indicator_table(
        rows, market, sources, indicators=with_own(own), rules=exchange_rules()
    )
    return table.set_index("fiscal_year"), failed.set_index("fiscal_year")


def test_annual_indicators():
    expected = {
        "current_ratio": 1.5,
        "quick_ratio": 1,
        "debt_ratio": 0.6,
        "roe": -10 / 80,
        "revenue_growth": 0.25,
        "altman_z2": 6.56 * 0.15 + 3.26 * 0.1 + 6.72 * -0.03 + 1.05 * 80 / 120,
        "age": 8,
    }
    row = indicators()[0].loc[2018]
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    assert np.isnan(row["price_to_book"])


@pytest.mark.parametrize(
    ("scoring_date", "so_far", "trailing"),
    [("04-30", -5, -10 - 5 - 1), ("08-31", -9, -10 - 9 - 3), ("10-31", -9, -10 - 9 - 3)],
)
def test_the_latest_public_interim_report_is_used(scoring_date, so_far, trailing):
    row = indicators(scoring_date)[0].loc[2018]
    assert row[["interim_roa", "trailing_roa"]].tolist() == pytest.approx(
        [so_far / 200, trailing / 200]
    )


def test_triggers_follow_the_rules_known_on_the_scoring_date():
    table, failed = indicators()
    # The reform came after fiscal 2019 was scored, and spares a loss on this much revenue.
    assert table["one_loss_from_trigger"].tolist() == [0, 1, 1, 0]
    assert failed["two_losses"].tolist() == [False, False, True, False]
    assert table["earlier_spells"].tolist() == [0, 0, 0, 1]


def test_the_vendors_value_wins_where_there_is_one():
    assert indicators(debt_ratio=0.5)[0]["debt_ratio"].tolist() == pytest.approx(
        [0.6, 0.5, 0.6, 0.6]
    )


@pytest.mark.parametrize("formula", ["revenu / 2", "revenue /", "prior(revenue, -1)", "mine"])
def test_a_bad_formula_is_named(formula):
    with pytest.raises(ForewarnError, match="indicator 'mine'"):
        indicators(own=[Indicator(id="mine", formula=formula, english="Mine")])


SOURCE = pd.DataFrame({"firm_id": "a", "fiscal_year": [2017, 2018], "pledged": [0.1, 0.2]})


def test_a_source_counts_from_the_day_it_was_public():
    dated = SOURCE.assign(available_on=pd.to_datetime(["2018-04-30", "2019-05-01"]))
    assert indicators(sources=[dated])[0]["pledged"].dropna().to_dict() == {2017: 0.1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"firm_id": 1}, "firm_id as text"),
        ({"firm_id": "b"}, "none of the statements' firms"),
        ({"fiscal_year": 2017}, "one row per"),
        ({"available_on": "soon"}, "as dates"),
        ({"roa": 1.0}, "another name for roa"),
    ],
)
def test_a_bad_source_is_explained(change, message):
    with pytest.raises(ForewarnError, match=message):
        indicators(sources=[SOURCE.assign(**change)])


def test_the_paper_has_46_indicators():
    assert sum("paper" in indicator.sets for indicator in INDICATORS.values()) == 46


def test_lags_go_by_year_and_not_by_row():
    table = pd.DataFrame({"firm_id": "a", "fiscal_year": [2010, 2012, 2013], "roa": [1.0, 2, 3]})
    X = build_features(table, {"financial": table}, FeatureConfig(), INDICATORS)
    assert list(X) == [f"financial__roa__t{k}" for k in range(3)]
    np.testing.assert_array_equal(X, [[1, np.nan, np.nan], [2, np.nan, 1], [3, 2, np.nan]])


def test_gaps_are_filled_from_the_training_rows():
    training = pd.DataFrame(
        {
            "often": [1, 2, 9] * 6 + [np.nan] * 2,
            "seldom": [4] * 18 + [5, np.nan],
            "constant": 1.0,
            "kind": ["x"] * 8 + ["y"] * 12,
        }
    )
    new = pd.DataFrame({"often": [np.nan, 100], "seldom": np.nan, "kind": [None, "z"]})
    assert PanelImputer().fit(training).transform(new).to_dict("list") == {
        "often": [2, 100],
        "seldom": [4, 4],
        "often__missing": [1, 0],
        "kind__is_y": [1, 0],
        "kind__is_x": [0, 0],
    }


def test_a_vendors_market_value_is_not_filled_up_with_equity_values():
    rows = pd.DataFrame({"firm_id": ["a", "b", "b"], "fiscal_year": [2018, 2018, 2019]})
    reports = SimpleNamespace(annual=pd.DataFrame({"market_value": [1.0, 2.0, 3.0]}))
    supplied = pd.DataFrame({"market_capitalisation": [9, np.nan, np.nan]})
    found = Formulas(rows, reports, INDICATORS, supplied)["market_capitalisation"]
    assert found.fillna(0).tolist() == [9, 0, 3]


@pytest.mark.parametrize(
    "formula",
    [
        "cash.to_csv('x')",
        "().__class__",
        "[x for x in cash]",
        "interim.to_pickle",
        "9**9**9",
        "(lambda: 1)()",
        "cash[0]",
    ],
)
def test_only_arithmetic_passes_for_a_stored_formula(formula):
    assert not is_arithmetic(formula)


def test_every_bundled_formula_is_arithmetic():
    assert [name for name, own in INDICATORS.items() if not is_arithmetic(own.formula)] == []
