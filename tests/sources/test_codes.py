import pytest

from forewarn.sources import read_market
from forewarn.sources.annual_reports import parse_name
from tests.sources.markets import dropped, write

STATEMENT = "报告日期,2019-12-31\n资产总计,5000"


@pytest.mark.parametrize(
    "name",
    ["sh000001.csv", "000001.SH.csv", "a_SH_000001.csv", "000002/sh000001/a.csv", "sh880001.csv"],
)
def test_an_index_in_a_name_is_no_firm(tmp_path, name):
    write(tmp_path, name, STATEMENT)
    write(tmp_path, "cash000651.csv", STATEMENT)
    write(tmp_path, "sh600519.csv", STATEMENT)
    market = read_market(tmp_path)
    assert market.statements["firm_id"].tolist() == ["000651", "600519"]
    assert dropped(market, "Balance sheet by line names")["not an A-share code"] == 1


@pytest.mark.parametrize(
    ("name", "firm"),
    [
        ("sh000001_2019.pdf", "SH000001"),
        ("000001.SH/2019.pdf", "000001.SH"),
        ("sz000001_2019.pdf", "000001"),
        ("600519.SH_2019.pdf", "600519"),
    ],
)
def test_a_report_under_an_indexs_code_is_no_firms(name, firm):
    assert parse_name(name).firm_id == firm


def test_a_wrong_mark_loses_no_event_where_the_digits_can_mean_only_one_firm(tmp_path):
    write(tmp_path, "sz600519.csv", STATEMENT)
    write(tmp_path, "st.csv", "Stkcd,Chgtype,Execudt\n600519.SZ,AB,2020-05-06")
    market = read_market(tmp_path)
    assert market.statements["firm_id"].tolist() == market.events["firm_id"].tolist() == ["600519"]
