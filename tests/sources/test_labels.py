import pytest

from forewarn.errors import ForewarnError
from forewarn.sources import RuleAgreement, read_market, rule_agreement
from tests.sources.markets import dropped, events, write

ST_EVENTS = "Stkcd,Chgtype,Execudt\n"
NAME_CHANGES = "证券代码,变更日期,变更前简称,变更后简称\n"
PROFITS = "Stkcd,Accper,B002000000\n"


def labelled(market):
    return market.firms.loc[market.firms["labelled"], "firm_id"].tolist()


def test_moves_within_distress_start_no_spell(tmp_path):
    changes = ["AB", "BD", "DA", "AD", "DS", "SD", "DT", "TX"]
    rows = "\n".join(f"1,{change},{2001 + i}-05-01" for i, change in enumerate(changes))
    write(tmp_path, "st.csv", f"{ST_EVENTS}{rows}\n2,AX,2002-06-01")
    write(tmp_path, "list.csv", "ts_code,list_date,delist_date\n000003.SZ,19910703,20201231")
    market = read_market(tmp_path)
    assert events(market) == [
        ("000001", "2001-05-01", "designated"),
        ("000002", "2002-06-01", "left"),
        ("000001", "2003-05-01", "restored"),
        ("000001", "2004-05-01", "designated"),
        ("000001", "2008-05-01", "left"),
        ("000003", "2020-12-31", "left"),
    ]
    assert market.provenance.observed_through == 2007


def test_a_firm_first_seen_in_distress_never_looked_healthy(tmp_path):
    write(tmp_path, "names.csv", f"{NAME_CHANGES}1,2007-12-26,*ST三元,三元股份")
    write(tmp_path, "co.csv", "Stkcd,Listdt\n1,2003-09-15")
    market = read_market(tmp_path)
    assert [event[1:] for event in events(market)] == [
        ("2003-09-15", "designated"),
        ("2007-12-26", "restored"),
    ]
    assert market.provenance.observed_through == 2007


def test_a_lost_record_leaves_the_firm_unlabelled(tmp_path):
    rows = "1,2001-01-05,甲,乙\n1,2005-01-05,ST乙,乙\n2,2002-01-05,丙,ST丙"
    write(tmp_path, "names.csv", NAME_CHANGES + rows)
    assert labelled(read_market(tmp_path)) == ["000002"]


@pytest.mark.parametrize("order", [1, -1])
def test_changes_on_one_day_may_come_in_either_order(tmp_path, order):
    rows = ["1,2006-10-09,G 甲,甲", "1,2006-10-09,甲,＊ＳＴ甲", "1,2009-01-05,*ST甲,甲退"]
    write(tmp_path, "names.csv", NAME_CHANGES + "\n".join(rows[::order]))
    market = read_market(tmp_path)
    assert (events(market), labelled(market)) == (
        [("000001", "2006-10-09", "designated")],
        ["000001"],
    )


def test_each_exchange_takes_its_best_source_or_none(tmp_path):
    write(tmp_path, "co.csv", "Stkcd,Listdt\n1,1999\n2,1999\n600000,1999\n600001,1999\n920002,2022")
    write(tmp_path, "names.csv", f"{NAME_CHANGES}1,2010-12-01,甲,ST甲")
    assert labelled(read_market(tmp_path)) == ["000001", "000002"]
    write(
        tmp_path,
        "tushare.csv",
        """ts_code,name,start_date,end_date
        000002.SZ,乙,19990101,
        000002.SZ,ST乙,20050101,
        600000.SH,GST丙,20060501,20070101
        600000.SH,丙,19990101,
        600000.SH,丙,19990101,20060430
        600001.SH,丁,20100301,""",
    )
    market = read_market(tmp_path)
    assert [event[0] for event in events(market)] == ["600000", "000001"]
    assert labelled(market) == ["000001", "000002", "600000", "600001"]
    about = market.provenance
    assert about.label_source == "dated short-name changes (SZSE); dated short-name history (SSE)"
    assert about.observed_through == 2009


def test_a_reply_cut_at_tushares_cap_is_refused(tmp_path):
    write(tmp_path, "a.csv", "ts_code,name,start_date\n" + "000001.SZ,甲,20000101\n" * 10_000)
    with pytest.raises(ForewarnError, match="exactly 10,000 rows"):
        read_market(tmp_path)


def test_years_before_the_label_source_are_not_passed_off_as_healthy(tmp_path):
    firms = range(1, 31)
    write(
        tmp_path,
        "a.csv",
        PROFITS + "\n".join(f"{f},{y},1" for f in firms for y in range(2005, 2012)),
    )
    write(tmp_path, "st.csv", ST_EVENTS + "\n".join(f"{f},AB,{2010 + f % 2}-12-01" for f in firms))
    market = read_market(tmp_path)
    assert market.statements["period_end"].min().year == 2005
    assert market.unobserved["year"].value_counts().to_dict() == dict.fromkeys(
        range(2006, 2010), 30
    )


def test_yearly_names_outrank_the_rules_and_ignore_a_file_of_todays_names(tmp_path):
    names = {2001: "甲", 2002: "*ST 甲", 2003: "甲"}
    rows = "\n".join(f"1,{year},{name},1" for year, name in names.items())
    write(tmp_path, "a.csv", f"Stkcd,Accper,ShortName,B002000000\n{rows}")
    write(tmp_path, "b.csv", "Stkcd,Accper,ShortName,A001000000\n1,2001,ST甲,1\n1,2002,ST甲,1")
    market = read_market(tmp_path)
    assert [event[1:] for event in events(market)] == [
        ("2002-12-31", "designated"),
        ("2003-12-31", "restored"),
    ]
    assert market.provenance.label_source == "year-end short names"
    assert market.provenance.observed_through == 2003


def test_a_yearly_listing_state_is_a_label_source(tmp_path):
    rows = "1,2001,ST甲,正常上市\n1,2002,ST甲,*ST"
    write(tmp_path, "a.csv", f"Symbol,EndDate,ShortName,LISTINGSTATE\n{rows}")
    assert events(read_market(tmp_path)) == [("000001", "2002-12-31", "designated")]


def test_todays_names_are_refused(tmp_path):
    write(tmp_path, "a.csv", "Stkcd,Accper,ShortName,B002000000\n1,2001,ST甲,1\n1,2002,ST甲,1")
    market = read_market(tmp_path)
    assert events(market) == []
    assert "not actual designations" in market.provenance.label_source
    assert dropped(market, "CSMAR statement names")["name as of the download day"] == 2


def write_profits(folder):
    """Two main-board firms and a ChiNext firm, each with losses in 2011 and 2012."""
    profits = {2010: 1, 2011: -1, 2012: -1, 2013: 1}
    rows = [f"{firm},{year},{x}" for firm in (1, 2, 300001) for year, x in profits.items()]
    write(folder, "profits.csv", PROFITS + "\n".join(rows))


def test_the_rules_are_the_last_resort(tmp_path):
    write_profits(tmp_path)
    market = read_market(tmp_path)
    assert events(market) == [
        ("000001", "2013-04-30", "designated"),
        ("000002", "2013-04-30", "designated"),
        ("000001", "2014-04-30", "restored"),
        ("000002", "2014-04-30", "restored"),
    ]
    assert market.provenance.observed_through == 2014
    assert events(read_market(tmp_path, rules=[])) == []
    with pytest.raises(ForewarnError, match="no real ST designations"):
        rule_agreement(market)


def test_the_rules_do_not_vouch_for_a_report_that_is_missing(tmp_path):
    rows = [f"{firm},{y},1" for firm in (1, 2) for y in range(2010, 2014) if (firm, y) != (2, 2012)]
    write(tmp_path, "profits.csv", PROFITS + "\n".join(rows))
    unobserved = read_market(tmp_path).unobserved
    assert unobserved[["firm_id", "year"]].to_numpy().tolist() == [["000002", 2013]]


@pytest.mark.parametrize("year", [2011, 2013])
@pytest.mark.parametrize("cells", [",标准无保留意见", "1,"], ids=["no profit", "no opinion"])
def test_nor_for_one_that_lacks_what_the_others_give(tmp_path, year, cells):
    rows = {(firm, y): "1,标准无保留意见" for firm in (1, 2, 3) for y in range(2010, 2014)}
    lines = [f"{firm},{y},9e9,{rest}" for (firm, y), rest in (rows | {(2, year): cells}).items()]
    write(tmp_path, "a.csv", "Stkcd,Accper,B001101000,B002000000,Audittyp\n" + "\n".join(lines))
    market = read_market(tmp_path)
    assert market.unobserved[["firm_id", "year"]].to_numpy().tolist() == [["000002", year + 1]]
    assert events(market) == []


def test_rule_agreement_counts_matches_by_firm_and_year(tmp_path):
    write_profits(tmp_path)
    rows = "1,AD,2013-03-20\n2,AB,2012-08-01\n300001,AB,2014-12-01\n3,AB,2013-05-01"
    write(tmp_path, "st.csv", ST_EVENTS + rows)
    agreement = rule_agreement(read_market(tmp_path))
    assert agreement == RuleAgreement(actual=3, derived=2, matched=1)
    assert (agreement.precision, agreement.recall) == (1 / 2, 1 / 3)
