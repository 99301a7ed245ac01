"""Unknown is never healthy: boards and ranges of codes that a list of events leaves out."""

import pytest

from forewarn.checkup import check_folder
from forewarn.rules import Rule
from forewarn.sources import SourceConfig, read_market
from tests.sources.markets import write

# The first code of each range of forty firms, and their year of listing.
RANGES = {1: 2005, 2001: 2005, 300001: 2009, 600001: 2005, 603001: 2005, 605001: 2018}
LISTED = {first + n: year for first, year in RANGES.items() for n in range(40)}
# Every third firm's equity turns negative in one of these years. ChiNext has no test before 2020.
FAILS_IN = {firm: 2011 + firm % 8 for firm in LISTED if firm % 3 == 0 and firm < 605000}
DESIGNATED = [firm for firm in FAILS_IN if not 300000 < firm < 600000]


def write_market(folder, kept=lambda firm: True):
    stocks = [f"{firm},{year}-06-01" for firm, year in LISTED.items()]
    write(folder, "co.csv", "Stkcd,Listdt\n" + "\n".join(stocks))
    reports = [
        f"{firm},{year},1,{-1 if FAILS_IN.get(firm) == year else 1}"
        for firm, listed in LISTED.items()
        for year in range(max(listed, 2010), 2020)
    ]
    write(folder, "reports.csv", "Stkcd,Accper,B002000000,A003000000\n" + "\n".join(reports))
    events = [f"{firm},AB,{FAILS_IN[firm] + 1}-12-01" for firm in DESIGNATED if kept(firm)]
    write(folder, "st.csv", "Stkcd,Chgtype,Execudt\n" + "\n".join(events))


def unlabelled(market):
    return set(market.firms.loc[~market.firms["labelled"], "firm_id"].astype(int))


def test_a_board_without_tests_and_a_young_range_keep_their_labels(tmp_path, caplog):
    write_market(tmp_path)
    assert unlabelled(read_market(tmp_path)) == set()
    assert "too few" not in caplog.text


def test_a_board_is_missed_once_the_rules_test_it(tmp_path):
    write_market(tmp_path)
    rule = Rule(
        announced="2000-01-01",
        first_fiscal_year=2000,
        boards=["main", "chinext"],
        negative_equity=True,
    )
    assert unlabelled(read_market(tmp_path, rules=[rule])) >= set(range(300001, 300041))


@pytest.mark.parametrize(
    ("first", "last", "also"),
    [
        (1, 40, []),
        (600001, 600040, [603001, 603002]),
        # The file breaks off, perhaps among the records of its last firm.
        (600020, 605040, [600018, 600019]),
    ],
)
def test_a_range_without_the_records_that_were_due(tmp_path, caplog, first, last, also):
    write_market(tmp_path, lambda firm: not first <= firm <= last)
    missing = sorted({firm for firm in LISTED if first <= firm <= last} | set(also))
    assert sorted(unlabelled(read_market(tmp_path))) == missing
    said = f"{len(missing)} of the 240 firms with reports: {missing[0]:06} to {missing[-1]:06}."
    assert said in caplog.text
    checkup = check_folder(tmp_path)
    assert said in checkup.flagged[0]
    assert any(line.startswith("Designations of the firms") for line in checkup.wanted)


def test_a_sample_that_numbers_its_distressed_firms_first_lacks_nothing(tmp_path):
    write_market(tmp_path)
    first = (*range(1, 31), *range(600001, 600031))
    events = [f"{firm},AB,{2012 + firm % 8}-12-01" for firm in first]
    write(tmp_path, "st.csv", "Stkcd,Chgtype,Execudt\n" + "\n".join(events))
    assert unlabelled(read_market(tmp_path)) == set()


def test_the_next_source_fills_a_missing_range(tmp_path):
    write_market(tmp_path, lambda firm: firm > 40)
    names = [f"{firm},{FAILS_IN[firm] + 1}-12-01,甲,ST甲" for firm in DESIGNATED]
    write(tmp_path, "names.csv", "证券代码,变更日期,变更前简称,变更后简称\n" + "\n".join(names))
    market = read_market(tmp_path)
    assert unlabelled(market) == set()
    assert sorted(market.events["firm_id"].astype(int)) == DESIGNATED


def test_your_own_list_of_events_is_judged_too(tmp_path):
    write_market(tmp_path, lambda firm: firm > 40)
    own = tmp_path / "st.csv"
    own.write_text(own.read_text().replace("Stkcd,Chgtype,Execudt", "code,what,day"))
    config = SourceConfig(tables=[{"file": "st.csv", "firm": "code", "event_date": "day"}])
    assert unlabelled(read_market(tmp_path, config)) == set(range(1, 41))
