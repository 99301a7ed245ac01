"""Unknown is never healthy: years and firms that the label source misses."""

import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.panel.labels import HORIZONS, label, observed_through, outcomes
from forewarn.panel.rows import annual_reports, firm_years
from forewarn.sources import SourceConfig, read_market
from forewarn.sources.events.gaps import unrecorded_years
from forewarn.sources.simulation import DemoConfig, write_demo_market
from tests.sources.markets import write


def labels(market):
    """A row for each firm-year at risk, and a column for each horizon."""
    reports = annual_reports(market.statements, market.ratios)
    rows = firm_years(market.firms, reports, market.events, "04-30")
    last_year = market.provenance.observed_through
    table = outcomes(rows, market.firms, market.events, "04-30", last_year, market.unobserved)
    keys = pd.MultiIndex.from_frame(table[["firm_id", "fiscal_year"]])
    return pd.DataFrame({h: label(table, h) for h in HORIZONS}).set_axis(keys)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """A slim copy of a demo market, a reader that takes other events for it, and its events."""
    whole, folder = tmp_path_factory.mktemp("whole"), tmp_path_factory.mktemp("slim")
    write_demo_market(whole, DemoConfig(firms=400, first_year=2010, file_format="csv"))
    shutil.copy(whole / "TRD_Co.csv", folder)
    income = pd.read_csv(whole / "FS_Comins.csv", dtype=str)
    income = income.loc[income["Accper"].str.endswith("12-31") & (income["Typrep"] == "A")]
    income[["Stkcd", "Accper", "B002000000"]].to_parquet(folder / "income.parquet")
    records = pd.read_csv(whole / "SPT_Trdchg.csv", dtype=str)

    def read(kept):
        kept.to_parquet(folder / "events.parquet")
        return read_market(folder)

    return read, records, cache(lambda: labels(read(records)))


def wrongly_healthy(found, truth):
    return found.index[((found == 0) & (truth.reindex(found.index) != 0)).any(axis=1)].tolist()


def test_a_whole_source_has_no_gap(demo):
    read, records, _ = demo
    assert read(records).unobserved.empty


@pytest.mark.parametrize("seed", range(9))
def test_removing_years_of_events_makes_no_label_healthy(demo, seed):
    read, records, truth = demo
    rng = np.random.default_rng(seed)
    starts = rng.integers(2008, 2024, rng.integers(1, 3))
    years = {str(start + n) for start in starts for n in range(rng.integers(1, 4))}
    found = labels(read(records[~records["Execudt"].str[:4].isin(years)]))
    assert wrongly_healthy(found, truth()) == []


def test_a_source_that_starts_after_the_spring(demo, caplog):
    read, records, truth = demo
    found = labels(read(records[records["Execudt"] >= "2016-07-01"]))
    assert wrongly_healthy(found, truth()) == []
    assert found[1].dropna().index.get_level_values(1).min() == 2016
    assert "Outcomes in 2011-2016 are left unlabelled" in caplog.text


def test_years_far_from_a_gap_keep_their_labels(demo):
    read, records, truth = demo
    found = labels(read(records[~records["Execudt"].between("2017", "2019")]))
    far = truth().query("fiscal_year < 2015 or fiscal_year > 2019")[1]
    kept = found[1].reindex(far.index) == far
    assert kept.mean() > 0.95
    assert kept[far == 1].mean() > 0.8


def write_market(folder, changes, years=range(2010, 2020)):
    firms = [f"{n:06}" for n in (*range(1, 41), *range(600001, 600041))]
    reports = [f"{firm},{year},1" for firm in firms for year in years]
    write(folder, "income.csv", "Stkcd,Accper,B002000000\n" + "\n".join(reports))
    # Twelve firms of each exchange change their name in every year, one in each month.
    rows = [
        f"{firm:06},{year}-{month:02}-15,甲,甲"
        for year in range(2010, 2021)
        for month in range(1, 13)
        for firm in (month, 600000 + month, 20 + month)
        if changes(firm, year, month)
    ]
    write(folder, "names.csv", "证券代码,变更日期,变更前简称,变更后简称\n" + "\n".join(rows))
    unobserved = read_market(folder).unobserved
    return unobserved.groupby("year")["firm_id"].agg(lambda ids: "".join(sorted(set(ids.str[0]))))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (lambda firm, year, month: True, {}),
        (lambda firm, year, month: firm < 600000 or year < 2019, {2019: "6", 2020: "6"}),
        (lambda firm, year, month: year != 2014 or not 2 < month < 8, {2014: "06"}),
        (
            lambda firm, year, month: not (2018, 11) <= (year, month) < (2020, 1),
            {2018: "06", 2019: "06"},
        ),
    ],
)
def test_gaps_of_one_exchange_and_of_part_of_a_year(tmp_path, changes, expected):
    assert write_market(tmp_path, changes).to_dict() == expected


def test_a_board_whose_records_stop_while_its_exchange_goes_on(tmp_path):
    last_years = dict.fromkeys(range(1, 13), 2020) | dict.fromkeys(range(300001, 300013), 2018)
    reports = [f"{firm},{year},1" for firm in last_years for year in range(2010, 2020)]
    write(tmp_path, "income.csv", "Stkcd,Accper,B002000000\n" + "\n".join(reports))
    rows = [f"{n},{y}-12-15,甲,甲" for n, last in last_years.items() for y in range(2010, last + 1)]
    write(tmp_path, "names.csv", "证券代码,变更日期,变更前简称,变更后简称\n" + "\n".join(rows))
    unobserved = read_market(tmp_path).unobserved
    assert (set(unobserved["firm_id"].str[0]), set(unobserved["year"])) == ({"3"}, {2019, 2020})


def test_a_late_season_and_the_first_months_of_1998_are_no_gaps():
    usual = [
        f"{y}-{m:02}-{d:02}" for y in range(2000, 2006) for m in (1, 2, 3, 4) for d in range(1, 9)
    ]
    late = [f"{year}-04-{day}" for year in (1998, 1999) for day in range(23, 31)] * 4
    dates = pd.Series(pd.to_datetime(usual + late))
    assert unrecorded_years(dates, range(1998, 2006)) == []
    assert unrecorded_years(dates + pd.DateOffset(years=1), range(1999, 2007)) == [1999]


def test_a_short_list_of_events_may_skip_years_by_chance(tmp_path):
    reports = "\n".join(f"{firm},{year},1" for firm in range(1, 5) for year in range(2005, 2015))
    write(tmp_path, "income.csv", f"Stkcd,Accper,B002000000\n{reports}")
    write(tmp_path, "st.csv", "Stkcd,Chgtype,Execudt\n1,AB,2008-05-05\n2,AB,2014-12-01")
    assert read_market(tmp_path).unobserved.empty


@pytest.mark.parametrize(
    ("listed", "years"), [("", [2013, 2014]), ("1,1999", [2011, 2012, 2013, 2014])]
)
def test_a_code_whose_reports_stop_without_a_word(tmp_path, listed, years):
    """Firm 7 goes on as 1872. Firm 8 is delisted, and firm 9 designated, when its reports stop."""
    spans = dict.fromkeys(range(1, 5), (2010, 2014)) | dict.fromkeys([7, 8, 9], (2010, 2012))
    spans[1872] = (2013, 2014)
    reports = [f"{n},{y},1" for n, (first, last) in spans.items() for y in range(first, last + 1)]
    write(tmp_path, "income.csv", "Stkcd,Accper,B002000000\n" + "\n".join(reports))
    records = "1,AB,2010-01-05\n8,AX,2013-06-01\n9,AB,2013-05-05\n1872,AB,2014-12-01"
    write(tmp_path, "st.csv", f"Stkcd,Chgtype,Execudt\n{records}")
    if listed:
        write(tmp_path, "co.csv", f"Stkcd,Listdt\n{listed}")
    unobserved = read_market(tmp_path).unobserved
    assert unobserved[["firm_id", "year"]].to_numpy().tolist() == [["000007", y] for y in years]


def read_panel(folder, rows, timing):
    write(folder, "panel.csv", "F,Y,x,E\n" + "\n".join(f"f{n},{y},1,{int(e)}" for n, y, e in rows))
    table = {"file": "panel.csv", "firm": "F", "year": "Y", "event": "E", "event_timing": timing}
    return read_market(folder, SourceConfig(tables=[table]))


PANEL = [(n, year, n == year - 2010) for n in range(50) for year in range(2010, 2016)]


@pytest.mark.parametrize(
    ("timing", "last_year"), [("same_year", 2014), ("next_year", 2015), ("after_last_row", 2015)]
)
def test_a_thin_last_year_is_not_observed(tmp_path, timing, last_year):
    market = read_panel(tmp_path, [row for row in PANEL if row[1] < 2015 or row[0] < 5], timing)
    assert market.provenance.observed_through == last_year
    assert "left" not in market.events["kind"].tolist()


def test_a_cohort_that_shrinks_steadily_is_complete(tmp_path):
    rows = [(n, 2010 + age, n == age) for age in range(6) for n in range(int(200 * 0.85**age))]
    assert read_panel(tmp_path, rows, "same_year").provenance.observed_through == 2015


@pytest.mark.parametrize(("timing", "year"), [("same_year", 2013), ("next_year", 2014)])
def test_a_year_that_a_panel_skips_for_a_firm(tmp_path, timing, year):
    market = read_panel(tmp_path, [row for row in PANEL if row[:2] != (30, 2013)], timing)
    assert market.unobserved[["firm_id", "year"]].to_numpy().tolist() == [["f30", year]]


def test_zeros_written_for_a_year_that_nobody_looked_up(tmp_path):
    rows = [(n, y, n // 12 == y - 2010 < 5) for n in range(80) for y in range(2010, 2016)]
    assert set(read_panel(tmp_path, rows, "next_year").unobserved["year"]) == {2016}


@pytest.mark.parametrize(("last", "most"), [("2014-12-01", 2014), ("2015-11-20", 2015)])
def test_the_user_may_vouch_only_for_a_year_that_the_source_reaches(tmp_path, last, most):
    write(tmp_path, "st.csv", f"Stkcd,Chgtype,Execudt\n1,AB,{last}")
    provenance = read_market(tmp_path).provenance
    assert (observed_through(provenance, None), observed_through(provenance, most)) == (2014, most)
    with pytest.raises(ForewarnError, match="would count as healthy"):
        observed_through(provenance, most + 1)
