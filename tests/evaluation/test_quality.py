"""Each check passes the demo market, and catches the damage that it is meant for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forewarn.panel import quality
from forewarn.panel.rows import annual_reports, firm_years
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
