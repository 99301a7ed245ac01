"""Each check passes the demo market, and catches the damage that it is meant for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forewarn.panel import quality
from forewarn.panel.rows import annual_reports, firm_years
from forewarn.tables import KEY
from tests.in_memory import demo_market


@pytest.fixture(scope="module")
def market():
    return demo_market(firms=200, first_year=2010, last_year=2021)


def findings(market):
    reports = annual_reports(market.statements, market.ratios.iloc[:0])
    rows = firm_years(market.firms, reports, market.events, "04-30")
    found = [
        *quality.statement_findings(market.statements),
        *quality.survivor_findings(market.firms, rows, market.events, reports),
    ]
    return quality.findings_table(found).set_index("check")


def flagged(market, statements):
    table = findings(replace(market, statements=statements))
    return set(table.index[table["flagged"]])


def test_a_sound_market_passes_every_check(market):
    table = findings(market)
    assert len(table) == 7
    assert not table["flagged"].any()


@pytest.mark.parametrize(
    ("item", "check"),
    [("equity", "balance"), ("current_assets", "parts"), ("income_tax", "profit")],
)
def test_broken_identities(market, item, check):
    broken = market.statements.assign(**{item: market.statements[item] * 10})
    assert flagged(market, broken) == {check}


def test_a_year_in_another_unit(market):
    statements = market.statements.copy()
    amounts = statements.select_dtypes("float").columns
    statements.loc[statements["period_end"].dt.year == 2015, amounts] /= 10_000
    assert flagged(market, statements) == {"unit_jump"}
    assert "(2015)" in findings(replace(market, statements=statements))["examples"]["unit_jump"]


def test_a_download_of_survivors(market):
    statements = market.statements
    alive = statements.loc[statements["period_end"] == "2021-12-31", "firm_id"]
    survivors = statements[statements["firm_id"].isin(alive)]
    assert flagged(market, survivors) == {"only_survivors", "events_without_statements"}


def test_an_export_without_the_years_under_st(market):
    onsets = market.events.query("kind == 'designated'")
    under_st = set(zip(onsets["firm_id"], onsets["date"].dt.year, strict=True))
    statements = market.statements
    keys = pd.MultiIndex.from_arrays([statements["firm_id"], statements["period_end"].dt.year])
    assert "st_years_missing" in flagged(market, statements[~keys.isin(under_st)])


def test_columns_that_know_the_answer():
    rng = np.random.default_rng(0)
    labels = pd.Series((rng.random(1000) < 0.1) * 1.0)
    noise = pd.Series(rng.normal(size=1000))
    values = pd.DataFrame(
        {
            "useful": noise - labels,
            "copy": noise / 10 - labels,
            "status": labels.map({0: "listed", 1: "gone"}),
            "blank when failed": noise.mask((labels == 1) & (rng.random(1000) < 0.4)),
            "id": labels.index.astype("str"),
        }
    )
    profile = quality.column_profile(values, labels.mask(labels.index < 100))
    too_predictive, gaps = quality.leak_findings(profile)
    assert set(too_predictive.examples.split(", ")) == {"copy", "status"}
    assert gaps.examples == "blank when failed"
    assert profile["auc"][0] == pytest.approx(0.76, abs=0.05)


def cohort():
    """Sixty firms over ten years. The first twenty have an event in 2020."""
    keys = pd.MultiIndex.from_product([range(60), range(2010, 2020)], names=KEY)
    rows = keys.to_frame(index=False)
    fails = rows["firm_id"] < 20
    rows = rows.astype({"firm_id": "str"})
    outcomes = rows.assign(
        designated_on=pd.Series(pd.Timestamp("2020-05-01"), rows.index).where(fails),
        left_on=pd.NaT,
        labelled=True,
        observed_through=2020,
    )
    return rows, outcomes, fails


def test_a_column_that_says_whether_the_firm_ever_fails():
    rows, outcomes, fails = cohort()
    columns = {
        "outcome": fails.map({True: "failed", False: "alive"}),
        "sector": rows["firm_id"].str[-1],
        "age": rows["fiscal_year"] % 7 + fails,
    }
    profile = quality.profile_indicators(rows.assign(**columns), outcomes, 1)
    # 20 events tie with the 180 healthy years of their own firms, and beat the other 400.
    assert profile["auc"][0] == pytest.approx((90 + 400) / 580)
    found = {finding.check: finding.examples for finding in quality.leak_findings(profile)}
    assert (found["too_predictive"], found["knows_the_end"]) == ("", "outcome")


def test_an_indicator_alone_is_measured_on_the_backtests_rows():
    rows, outcomes, _ = cohort()
    backtest = pd.concat(
        [rows[rows["fiscal_year"] == 2019].assign(horizon=1), rows.assign(horizon=2)]
    )
    profile = quality.profile_indicators(
        rows.assign(year=rows["fiscal_year"]), outcomes, 1, backtest
    )
    assert profile[["auc", "auc_all_years"]].iloc[0].tolist() == pytest.approx([0.5, 560 / 580])


def test_gaps_in_the_labels_are_flagged_with_their_years():
    outcomes = pd.DataFrame({"unobserved_in": [2017, 2018, np.nan, 2017]})
    (finding,) = quality.label_findings(outcomes)
    assert (finding.found, finding.checked, finding.examples) == (3, 4, "2017-2018")


def test_the_coverage_table_adds_up_to_the_check(market):
    reports = annual_reports(market.statements, market.ratios)
    rows = firm_years(market.firms, reports, market.events, "04-30")
    table = quality.coverage(market.firms, rows, market.events)
    check = findings(market).loc["events_without_statements"]
    assert table["events"].sum() == check["checked"]
    assert (table["events"] - table["covered"]).sum() == check["found"]
