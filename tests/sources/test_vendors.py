import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.errors import ForewarnError
from forewarn.sources import SourceConfig, read_market
from forewarn.sources.code_lists import read_portfolio
from tests.sources import vendors
from tests.sources.markets import dropped, events, seeded, write, xlsx, zipped


def amounts(market):
    rows = market.statements.drop(columns="available_on").dropna(axis=1, how="all")
    rows = rows.assign(period_end=rows["period_end"].dt.strftime("%Y-%m-%d"))
    return rows.set_index(["firm_id", "period_end"]).rename_axis(["firm", "end"])


def only(folder, *items):
    return read_market(folder).statements[list(items)].replace(np.nan, None).to_numpy().tolist()


@pytest.mark.parametrize("vendor", vendors.VENDORS)
@seeded(2)
@given(seed=st.integers(0, 2**32), zipping=st.booleans())
def test_any_market_reads_the_same_from_every_vendor(tmp_path_factory, vendor, seed, zipping):
    truth = vendors.market(seed)
    files = vendor(truth)
    folder = tmp_path_factory.mktemp("market")
    market = read_market(vendors.save(folder, {"all.zip": zipped(files)} if zipping else files))
    if vendor is vendors.compustat:
        truth = truth[truth.index.get_level_values("end").str.endswith("12-31")]
    pd.testing.assert_frame_equal(amounts(market), truth, check_like=True, check_exact=True)
    assert market.firms["firm_id"].tolist() == vendors.FIRMS


def test_many_files_of_one_firm_each_are_one_line(tmp_path):
    firms = [f"{600000 + number}" for number in range(20)]
    vendors.save(tmp_path / "163", vendors.netease(vendors.market(0, firms)))
    write(tmp_path, "163/lrb.csv", "报告日期,2019-12-31\n营业收入,5")
    files = read_market(tmp_path).files
    assert files[["file", "rows"]].to_numpy().tolist() == [["163/*", 240], ["163/lrb.csv", 0]]
    assert files["note"].str[:13].tolist() == ["60 files", "names no firm"]


def test_small_files_under_one_header_keep_their_own_units_and_names(tmp_path):
    head = "ts_code,end_date,total_assets"
    for number in 1, 2, 3:
        write(tmp_path, f"{number}.csv", f"{head}\n{number},20191231,{number}")
    assert only(tmp_path, "total_assets") == [[1], [2], [3]]
    for unit in "单位：万元", "单位：万元,,", ",,万元":
        write(tmp_path, "2.csv", f"{head}\n{unit}\n2,20191231,2")
        assert only(tmp_path, "total_assets") == [[1], [2e4], [3]]
    write(tmp_path, "3.csv", f"{head}\n3,20191231,three")
    with pytest.raises(ForewarnError, match=r"3\.csv, row 2, column total_assets"):
        read_market(tmp_path)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.csv", xlsx),
        ("a", xlsx),
        ("a.xlsx", lambda table: table.to_parquet()),
        ("a.xls", lambda table: table.to_csv(sep="\t").encode()),
        ("a.txt", lambda table: gzip.compress(table.to_csv().encode())),
        ("a.xlsx", lambda table: zipped({"b.csv": table.to_csv()})),
    ],
)
def test_a_file_is_read_by_its_content(tmp_path, name, save):
    table = pd.DataFrame({"代码": ["000001"], "报告期": ["2019年报"], "资产总计": [5.0]})
    vendors.save(tmp_path, {name: save(table), "program.dat": bytes(range(256))})
    assert only(tmp_path, "total_assets") == [[5]]


def test_key_figures_give_the_parents_profit_and_only_fill_gaps(tmp_path):
    write(
        tmp_path,
        "lrb600298.csv",
        "报告日期,2019-12-31\n营业收入(万元),90\n净利润(万元),8\n未分配利润,1",
    )
    write(
        tmp_path,
        "zycwzb600298.csv",
        """报告日期,2019-12-31
        每股净资产(元),3
        主营业务收入(万元),91
        主营业务利润(万元),20
        净利润(万元),7
        净利润(扣除非经常性损益后)(万元),6""",
    )
    items = "revenue", "net_profit", "parent_profit", "recurring_profit"
    assert only(tmp_path, *items) == [[90e4, 8e4, 7e4, 6e4]]


def test_a_supplement_above_the_income_statement_does_not_replace_it(tmp_path):
    lines = "经营活动产生的现金流量净额,1\n净利润,2\n财务费用,3\n其他,0\n营业收入,9\n财务费用,4"
    write(tmp_path, "600298.csv", f"安琪酵母,2019年\n{lines}\n利润总额,6\n四、净利润,5")
    assert only(tmp_path, "finance_expense", "net_profit") == [[4, 5]]


def test_eastmoneys_cash_flow_is_no_income_statement(tmp_path):
    head = "SECURITY_CODE,REPORT_DATE,NETPROFIT,FINANCE_EXPENSE"
    write(tmp_path, "income.csv", f"{head},OPERATE_INCOME\n1,2019,5,4,9")
    write(tmp_path, "cash.csv", f"{head},NETCASH_OPERATE\n1,2019,5,3,1")
    assert only(tmp_path, "finance_expense", "operating_cash_flow") == [[4, 1]]


@pytest.mark.parametrize(
    ("latest_notice", "public"), [("2021-08-19", "2021-08-10"), ("2022-08-19", "2021-08-31")]
)
def test_eastmoneys_dates_count_only_in_a_download_made_in_season(tmp_path, latest_notice, public):
    rows = ["1,2021-03-31,2021-04-20,9", "1,2021-06-30,2021-08-10,9"]
    lines = ["SECURITY_CODE,REPORT_DATE,NOTICE_DATE,TOTAL_ASSETS", *rows]
    write(tmp_path, "b.csv", "\n".join([*lines, f"2,2021-06-30,{latest_notice},9"]))
    days = read_market(tmp_path).statements.query("firm_id == '000001'")["available_on"]
    assert days.astype(str).tolist() == ["2021-04-30", public]


def test_one_firms_reversal_of_an_impairment_is_not_a_loss(tmp_path):
    write(tmp_path, "600298.csv", "科目,2018,2019,2020\n资产减值损失(损失以“-”号填列),5,-9,2")
    assert only(tmp_path, "impairment") == [[5], [9], [-2]]


def test_a_date_of_publication_counts_unless_it_is_a_later_reports(tmp_path):
    rows = "20181231,1,20200402,CNY\n20191231,1,20200402,CNY\n20171231,1,,USD"
    write(tmp_path, "600298.csv", f"报告日,资产总计,公告日期,币种\n{rows}")
    days = read_market(tmp_path).statements["available_on"].dt.strftime("%Y-%m-%d")
    assert days.tolist() == ["2019-04-30", "2020-04-02"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("报告日期,2019,2018\n资产总计,5,five", r"row 2 \(资产总计\), column 3: 'five' is not a"),
        ("报告日期,2019,2018\n存货,1,2\n资产总计,5", "row 3 is damaged"),
        ("报告日期,2019,2018-13-31\n资产总计,5,6", "column 3: '2018-13-31' is not a date"),
        ("科目,2019\n存货,5\n科目,2018\n营业收入,6", "row 3 starts a table of other periods"),
        ("母公司资产负债表\n科目,2019\n存货,5", "parent company only: 1"),
        ("报告日期,2019\n资产总计,5\n资产总计,6", "differs from the other 资产总计"),
        ("报告日,资产总计\n2019,5\n,6", "row 3, column 报告日: the empty cell"),
        ("报告日,资产总计,币种\n2019,5,CNY.", "column 币种: 'CNY.' is not a currency"),
        ("科目,期末余额,期初余额\n应收票据,2019,7\n存货,5,6", "has none of the fields"),
        ("报告日,资产总计(万美元)\n2019,5", "no usable row .*not in yuan: 1"),
        ("证券代码,净利润[报告期] 去年年报[单位] 元\n1,5", "去年年报 names no date"),
        ("业绩快报\n报告期,净利润\n2019,5", "holds forecasts or flash reports"),
        ("Stkcd,Accper,F999\n证券代码,会计期间,净利润\n1,2019,5", "has none of the fields"),
    ],
)
def test_what_cannot_be_read_by_its_line_names_is_named(tmp_path, text, message):
    write(tmp_path, "600298.csv", text)
    with pytest.raises(ForewarnError, match=message):
        read_market(tmp_path)


def test_tushare_gives_the_first_published_figures_and_their_day(tmp_path):
    write(
        tmp_path,
        "balancesheet.csv",
        """ts_code,f_ann_date,end_date,report_type,comp_type,total_assets,update_flag
        000001.SZ,20200420,20181231,1,2,90,1
        000001.SZ,20190420,20181231,1,2,100,1
        000002.SZ,20190320,20181231,1,1,60,1
        000002.SZ,20200320,20181231,5,1,70,0
        000002.SZ,20190320,20171231,4,1,50,0""",
    )
    market = read_market(tmp_path)
    assert market.statements["total_assets"].tolist() == [100, 70]
    days = market.statements["available_on"].dt.strftime("%Y-%m-%d")
    assert days.tolist() == ["2019-04-20", "2019-03-20"]
    assert market.firms["financial"].tolist() == [True, False]
    assert dropped(market, "Tushare balancesheet")["later version"] == 2


def test_compustat_is_dated_by_datadate_and_can_list_its_own_deletions(tmp_path):
    write(
        tmp_path,
        "funda.csv",
        """gvkey,datadate,fyear,conm,sic,at,csho,prcc_f,dldte,dlrsn
        1004,20190531,2018,AIR CO,3720,50,2,7,20210615,02
        1005,20190331,2018,BANK CO,6020,60,,,20210101,01
        1005,20191231,2019,BANK CO,6020,70,,,20210101,01""",
    )
    deletions = {"file": "funda.csv", "firm": "gvkey", "event_date": "dldte"}
    market = read_market(tmp_path, SourceConfig(tables=[deletions | {"where": {"dlrsn": [2, 3]}}]))
    assert amounts(market)["total_assets"].to_dict() == {
        ("001004", "2019-12-31"): 50,
        ("001005", "2019-12-31"): 70,
    }
    assert market.statements["market_value"].iloc[0] == 14
    assert market.firms["financial"].tolist() == [False, True]
    assert events(market) == [("001004", "2021-06-15", "designated")]


def test_beijings_old_codes_join_their_new_ones(tmp_path):
    write(tmp_path, "old.csv", "Stkcd,Accper,A001000000\n830799,2022,5\n830799,2023,6")
    write(tmp_path, "new.csv", "Stkcd,Accper,A001000000\n920799,2023,6\n920799,2024,7")
    write(tmp_path, "list.csv", "ts_code,list_date,delist_date\n830799.BJ,20200727,20251009")
    write(tmp_path, "bse_mapping.csv", "name,o_code,n_code\n甲,830799.BJ,920799.BJ")
    market = read_market(tmp_path)
    assert market.firms["firm_id"].tolist() == ["920799"]
    assert market.statements["total_assets"].tolist() == [5, 6, 7]
    assert market.events.empty
    write(tmp_path, ".holdings.csv", "830799.BJ\n920799\n830000")
    held = read_portfolio(tmp_path / ".holdings.csv", market.firms)
    assert held["firm_id"].tolist() == ["920799", "920799", "830000"]
    assert held["known"].tolist() == [True, True, False]
    write(tmp_path, "back.csv", "旧代码,新代码\n920799,830799")
    with pytest.raises(ForewarnError, match="go round in a circle"):
        read_market(tmp_path)
