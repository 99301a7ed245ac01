import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from sklearn.metrics import roc_auc_score

from forewarn.sources.codes import SIMULATED_A_SHARE
from forewarn.sources.simulation import DemoConfig, simulate_market
from forewarn.sources.simulation.balance import (
    CURRENT_ASSETS,
    LOANS,
    LONG_TERM_ASSETS,
    TRADE_LIABILITIES,
)
from forewarn.sources.simulation.firms import draw_firms
from forewarn.tables import statutory_deadline

small_markets = st.builds(
    DemoConfig,
    firms=st.integers(10, 80),
    first_year=st.integers(2014, 2018),
    last_year=st.integers(2018, 2021),
    seed=st.integers(0, 1000),
)


@pytest.fixture(scope="module")
def market():
    return simulate_market(DemoConfig())


@pytest.fixture(scope="module")
def annual(market):
    reports = market.reports[market.reports["period_end"].dt.month == 12]
    return reports.set_index(["firm_id", reports["period_end"].dt.year.rename("year")])


@pytest.fixture(scope="module")
def designations(market):
    events = market.events.query("before == 'A' and after != 'X'")
    return events.assign(year=events["date"].dt.year).query("year > 2006")


def years_before(annual, events, years):
    return annual.reindex(pd.MultiIndex.from_arrays([events["firm_id"], events["year"] - years]))


@settings(max_examples=6, derandomize=True, deadline=None)
@given(small_markets)
def test_every_report_adds_up_and_events_follow_on(config):
    market = simulate_market(config)
    assets, debts = [*CURRENT_ASSETS, *LONG_TERM_ASSETS], [*TRADE_LIABILITIES, *LOANS]
    for difference in [
        "total_assets - total_liabilities - equity",
        "total_assets - " + " - ".join(assets),
        "total_liabilities - " + " - ".join(debts),
        "total_liabilities - current_liabilities - noncurrent_liabilities",
        "parent_equity - share_capital - capital_reserve - surplus_reserve - undistributed_profit",
        "operating_profit - revenue + total_cost - investment_income",
        "net_profit - operating_profit - nonoperating_income + nonoperating_expense + income_tax",
    ]:
        assert (market.reports.eval(difference) == 0).all(), difference
    assert (market.reports[[*assets, *debts, "revenue"]] >= 0).all(axis=None)
    events = market.events
    assert events["before"].equals(events.groupby("firm_id")["after"].shift(fill_value="A"))
    assert events["date"].max().strftime("%Y-%m") == f"{config.last_year + 1}-12"


def test_cash_and_equity_roll_forward_into_the_first_quarter(market, annual):
    first = market.reports[market.reports["period_end"].dt.month == 3]
    first = first.assign(year=first["period_end"].dt.year).query("year > 2005")
    opening = years_before(annual, first, 1)
    np.testing.assert_array_equal(first["cash"] - first["net_cash_flow"], opening["cash"])
    np.testing.assert_array_equal(first["equity"] - first["net_profit"], opening["equity"])


def test_flows_are_year_to_date(market):
    reports = market.reports
    steps = reports.groupby(["firm_id", reports["period_end"].dt.year])["revenue"].diff()
    assert steps.min() > 0


def test_two_losses_bring_designation_until_the_reform(annual, designations):
    cases = designations.query("reason == 'two_losses'")
    assert cases["year"].max() == 2020
    assert not cases["firm_id"].str.startswith("3").any()
    assert (years_before(annual, cases, 1)["parent_profit"] < 0).all()
    assert (years_before(annual, cases, 2)["parent_profit"] < 0).all()
    assert (years_before(annual, cases, 1)["published_on"] < cases["date"].to_numpy()).all()


def test_the_revenue_test_fires_every_year_after_the_reform(annual, designations):
    cases = designations.query("reason == 'loss_with_revenue_under'")
    assert set(cases["year"]) == {2021, 2022, 2023}
    assert (years_before(annual, cases, 1)["revenue"] < 1e8).all()
    assert designations.loc[designations["firm_id"].str.startswith("3"), "year"].min() == 2021


def test_designations_are_about_as_rare_and_predictable_as_real_ones(annual, designations):
    rows = annual.dropna(subset="published_on").query("year <= 2018")

    def designated_in(years):
        keys = [designations["firm_id"], designations["year"] - years]
        return rows.index.isin(pd.MultiIndex.from_arrays(keys))

    risk = -rows["net_profit"] / rows["total_assets"]
    assert 0.015 < designated_in(2).mean() < 0.035
    assert 0.82 < roc_auc_score(designated_in(2), risk) < 0.95
    assert 0.52 < roc_auc_score(designated_in(4), risk) < 0.75


def test_every_kind_of_history_occurs(market, designations):
    assert set(market.events["before"] + market.events["after"]) >= {"AB", "AD", "DA", "AX", "DX"}
    assert designations["firm_id"].duplicated().any()
    assert designations.query("reason == 'surprise'")["date"].dt.quarter.nunique() == 4


def test_reports_appear_only_while_a_firm_is_listed_or_in_its_prospectus(market):
    reports = market.reports.merge(market.firms, on="firm_id")
    prospectus = reports["period_end"] < reports["listed_on"]
    assert prospectus.any()
    assert prospectus.equals(reports["published_on"].isna())
    assert not (reports["published_on"] > reports["left_on"]).any()
    assert not (reports["published_on"] <= reports["period_end"]).any()
    assert 0 < (reports["published_on"] > statutory_deadline(reports["period_end"])).mean() < 0.01
    assert reports["period_end"].max() == pd.Timestamp("2023-09-30")


def test_codes_stay_unique_in_the_largest_market():
    firms = draw_firms(DemoConfig(firms=50_000), np.random.default_rng(0))
    assert firms["firm_id"].is_unique
    assert firms["firm_id"].str.fullmatch(SIMULATED_A_SHARE).all()


def test_years_out_of_order_are_refused():
    with pytest.raises(ValidationError, match="before first_year"):
        DemoConfig(first_year=2020, last_year=2010)
