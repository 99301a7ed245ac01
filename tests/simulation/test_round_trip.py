"""What the real reader makes of the demo's files is what was simulated."""

import numpy as np
import pandas as pd
import pytest

from forewarn.sources import read_market
from forewarn.sources.simulation import DemoConfig, simulate_market, write_demo_market
from forewarn.sources.simulation.exports import BLANK_WHEN_ZERO, SOMETIMES_BLANK
from forewarn.sources.simulation.fields import ITEM_NAMES
from forewarn.sources.simulation.firms import CODES
from forewarn.tables import DESIGNATED, LEFT, RESTORED

CONFIG = DemoConfig(firms=150, first_year=2015)


@pytest.fixture(scope="module")
def truth():
    return simulate_market(CONFIG)


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo_market(folder, CONFIG)
    return read_market(folder)


def test_every_table_is_recognised_and_known_to_be_simulated(market):
    assert market.files["layout"].notna().all()
    assert market.provenance.simulated
    assert market.provenance.observed_through == 2023


def test_statements_come_back_with_gaps_and_without_the_stray_rows(market, truth):
    items = [*ITEM_NAMES, "recurring_profit", "audit_opinion"]
    read, simulated = market.statements[items], truth.reports[items]
    gaps = [*SOMETIMES_BLANK, *BLANK_WHEN_ZERO]
    pd.testing.assert_frame_equal(read.fillna(simulated[gaps]), simulated, check_exact=True)
    assert 0.01 < read[SOMETIMES_BLANK].isna().mean(axis=None) < 0.03
    published = truth.reports["published_on"].dropna()
    assert market.statements["available_on"][published.index].equals(published)
    dropped = market.selection.query("table == 'CSMAR FS_Combas' and reason != 'read'")
    assert (dropped["rows"] > 0).sum() == 3


def test_prices_come_back_and_end_each_year_at_its_market_value(market, truth):
    pd.testing.assert_frame_equal(market.prices[list(truth.prices)], truth.prices)
    valued = truth.reports["market_value"].dropna()
    assert market.statements["market_value"][valued.index].equals(valued)
    ratio = market.prices["close"] / market.prices.groupby("firm_id")["close"].shift()
    assert (ratio - 1 - market.prices["total_return"]).abs().median() < 0.002


def test_announcements_come_back_ahead_of_their_reports_and_near_them(market, truth):
    key = ["firm_id", "period_end", "kind"]
    both = market.announcements.merge(truth.announcements, on=key, validate="1:1")
    assert len(both) == len(truth.announcements)
    assert both["kind"].nunique() == 2
    for column in ("date", "parent_profit", "revenue"):
        assert both[f"{column}_x"].equals(both[f"{column}_y"])
    final = market.announcements.merge(truth.reports, on=key[:2], suffixes=("", "_audited"))
    assert (final["date"] < final["published_on"]).all()
    same_sign = (final["parent_profit"] < 0) == (final["parent_profit_audited"] < 0)
    assert 0.9 < same_sign.mean() < 1


def test_vendor_ratios_agree_with_the_statements(market):
    rows = market.ratios.merge(market.statements, on=["firm_id", "period_end"])
    expected = rows["current_assets"] / rows["current_liabilities"]
    assert len(rows) > 500
    np.testing.assert_allclose(rows["current_ratio"], expected, atol=1e-6)


def test_firms_and_events_come_back(market, truth):
    firms = truth.firms.sort_values("firm_id", ignore_index=True)
    columns = ["firm_id", "board", "listed_on"]
    pd.testing.assert_frame_equal(market.firms[columns], firms[columns])
    assert market.firms["financial"].tolist() == (firms["industry"] == "J66").tolist()
    kinds = {"AB": DESIGNATED, "AD": DESIGNATED, "BA": RESTORED, "DA": RESTORED}
    kinds |= dict.fromkeys(["AX", "BX", "DX"], LEFT)
    events = truth.events.assign(kind=(truth.events["before"] + truth.events["after"]).map(kinds))
    expected = events[["firm_id", "date", "kind"]].dropna()
    assert sorted(market.events.to_numpy().tolist()) == sorted(expected.to_numpy().tolist())


def test_formats_and_split_files_read_alike(tmp_path, monkeypatch):
    settings = {"firms": 15, "first_year": 2019, "last_year": 2021}
    write_demo_market(tmp_path / "xlsx", DemoConfig(file_format="xlsx", **settings))
    monkeypatch.setattr("forewarn.sources.simulation.files.ROWS_PER_FILE", 100)
    write_demo_market(tmp_path / "csv", DemoConfig(file_format="csv", **settings))
    assert (tmp_path / "csv" / "FS_Combas-1.csv").exists()
    xlsx, csv = read_market(tmp_path / "xlsx"), read_market(tmp_path / "csv")
    for table in (
        "firms",
        "statements",
        "ratios",
        "events",
        "documents",
        "prices",
        "announcements",
    ):
        pd.testing.assert_frame_equal(getattr(xlsx, table), getattr(csv, table))


def test_firms_beyond_the_code_ranges_are_read_only_from_a_simulation(tmp_path, monkeypatch):
    few = {market: codes[:3] for market, codes in CODES.items()}
    monkeypatch.setattr("forewarn.sources.simulation.firms.CODES", few)
    write_demo_market(tmp_path, DemoConfig(firms=40, first_year=2020))
    firms = read_market(tmp_path).firms
    assert firms["board"].count() == 40
    (tmp_path / "SIMULATED.txt").unlink()
    assert len(read_market(tmp_path).firms) <= 9
