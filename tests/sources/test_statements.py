import numpy as np
import pandas as pd
import pytest

from forewarn.sources import read_market
from forewarn.tables import ITEMS
from tests.sources.markets import dropped, events, write


def column(frame, name):
    return frame[name].replace(np.nan, None).tolist()


def test_every_dropped_row_is_counted(tmp_path):
    write(
        tmp_path,
        "a.csv",
        """Stkcd,Accper,Typrep,A001000000
        1,2019-12-31,A,10
        1,2019-12-31,A,10
        1,2019-12-31,B,11
        1,2020-01-01,A,12
        1,2020-03-31,A,13
        1,2020-05-31,A,14
        1,2020-12-31,A,15
        2,2019-12-31,A,
        200002,2019-12-31,A,16
        T00018,2019-12-31,A,17""",
    )
    write(tmp_path, "b.csv", "Stkcd,Accper,B002000000\n1,2019-12-31,3")
    market = read_market(tmp_path)
    assert market.statements["total_assets"].tolist() == [10, 13]
    assert list(market.statements) == ["firm_id", "period_end", "available_on", *ITEMS]
    counts = dropped(market, "CSMAR FS_Combas")
    assert next(iter(counts.items())) == ("read", 10)
    assert list(counts.values())[1:] == [1] * 8


def test_a_report_counts_from_its_publication_or_else_the_deadline(tmp_path):
    write(
        tmp_path, "a.csv", "Stkcd,Accper,A001000000\n1,2017,1\n1,2018,1\n1,2019,1\n1,2020-06-30,1"
    )
    write(tmp_path, "b.csv", "Stkcd,Accper,Reptyp,Annodt\n1,2018,4,2018-03-01\n1,2019,4,2020-06-20")
    write(tmp_path, "audit.csv", "Stkcd,Accper,Annodt,Audittyp\n1,2017,2018-02-01,保留意见加事项段")
    statements = read_market(tmp_path).statements
    days = statements["available_on"].dt.strftime("%Y-%m-%d").tolist()
    assert days == ["2018-04-30", "2019-04-30", "2020-06-20", "2020-08-31"]
    assert column(statements, "audit_opinion") == [2, None, None, None]


def test_an_undated_annual_report_is_as_late_as_its_audit(tmp_path):
    write(tmp_path, "a.csv", "Stkcd,Accper,A001000000\n1,2019,1")
    write(tmp_path, "audit.csv", "Stkcd,Accper,Annodt,Audittyp\n1,2019,2020-06-29,无法表示意见")
    (report,) = read_market(tmp_path).statements.itertuples()
    assert (f"{report.available_on:%F}", report.audit_opinion) == ("2020-06-29", 3)


def test_a_disclaimer_is_told_from_an_adverse_opinion(tmp_path):
    opinions = ["否定意见", "无法表示意见", "拒绝发表意见", "保留意见", "未经审计"]
    rows = "\n".join(f"1,{2011 + at},1,{opinion}" for at, opinion in enumerate(opinions))
    write(tmp_path, "a.csv", f"Stkcd,Accper,A001000000,Audittyp\n{rows}")
    statements = read_market(tmp_path).statements
    assert column(statements, "audit_opinion") == [3, 3, 3, 2, None]
    assert column(statements, "audit_disclaimed") == [0, 1, 1, 0, None]


def test_a_cross_table_query_is_several_tables(tmp_path):
    write(
        tmp_path,
        "跨表查询.csv",
        """code,stknme,listingDate,EndDate,FS_Combas-A001000000,FI_T5-F050201B,TRD_Year-Ysmvttl
        4,*ST 国华,1991-01-14,2010,50,0.25,7
        4,*ST 国华,1991-01-14,2011,,,""",
    )
    market = read_market(tmp_path)
    assert market.statements[["total_assets", "market_value"]].to_numpy().tolist() == [[50, 7000]]
    assert market.ratios["roa"].tolist() == [0.25]
    assert market.firms["listed_on"].tolist() == [pd.Timestamp("1991-01-14")]
    assert market.provenance.label_source is None


def test_csmar_impairment_is_a_positive_loss_in_every_year(tmp_path):
    rows = "1,2018,5,\n2,2018,-1,\n1,2019,-5,-2\n2,2019,1,\n3,2019,-4,"
    write(tmp_path, "a.csv", f"Stkcd,Accper,B001212000,B001307000\n{rows}")
    assert read_market(tmp_path).statements["impairment"].tolist() == [5, 7, -1, -1, 4]


def test_eastmoney_refiling_a_year_in_a_later_format_changes_nothing(tmp_path):
    write(
        tmp_path,
        "income.csv",
        "SECURITY_CODE,REPORT_DATE,MANAGE_EXPENSE,RESEARCH_EXPENSE,ASSET_IMPAIRMENT_LOSS,"
        "ASSET_IMPAIRMENT_INCOME,CREDIT_IMPAIRMENT_INCOME\n"
        "1,2017-12-31,10,,5,,\n2,2017-12-31,6,4,,-3,-2\n3,2018-12-31,6,4,5,-5,",
    )
    write(
        tmp_path,
        "balance.csv",
        "SECURITY_CODE,REPORT_DATE,ACCOUNTS_RECE,NOTE_RECE,NOTE_ACCOUNTS_RECE\n"
        "1,2017-12-31,8,1,9\n2,2017-12-31,,1,9\n3,2018-12-31,,,",
    )
    write(tmp_path, "more.csv", "SECURITY_CODE,REPORT_DATE,TOTAL_ASSETS\n3,2018-12-31,1")
    write(tmp_path, "cash.csv", "SECUCODE,REPORT_DATE,NETCASH_OPERATE\n000003.SZ,2018-12-31,2")
    statements = read_market(tmp_path).statements
    pd.testing.assert_series_equal(*(statements.iloc[i, 1:] for i in (0, 1)), check_names=False)
    assert column(statements, "impairment") == [5, 5, 5]
    assert column(statements, "research_expense") == [None, None, 4]
    assert column(statements, "operating_cash_flow") == [None, None, 2]


@pytest.mark.parametrize(
    ("field", "finance", "other"),
    [("Nnindcd", "J66", "I65"), ("Nindcd", "I01", "J01"), ("Indcd", "0001", "0003")],
)
def test_finance_in_each_industry_scheme(tmp_path, field, finance, other):
    write(tmp_path, "co.csv", f"Stkcd,{field}\n1,{finance}\n2,{other}")
    assert read_market(tmp_path).firms["financial"].tolist() == [True, False]


def test_the_exchanges_lists_give_listings_and_delistings(tmp_path):
    write(tmp_path, "1.csv", "A股代码,A股简称,A股上市日期,所属行业\n1,平安银行,1991-04-03,J 金融业")
    write(tmp_path, "2.csv", "证券代码,上市日期,终止上市日期\n300104,2010-08-12,2020-07-21")
    write(tmp_path, "3.csv", "A_STOCK_CODE,LIST_DATE\n600018,20061026\n688001,20190722")
    write(tmp_path, "4.csv", "公司代码,上市日期,暂停上市日期\n600018,2000-07-19,2006-10-20")
    market = read_market(tmp_path)
    assert market.firms[["exchange", "board", "financial"]].to_numpy().tolist() == [
        ["SZSE", "main", True],
        ["SZSE", "chinext", False],
        ["SSE", "main", False],
        ["SSE", "star", False],
    ]
    assert events(market) == [("300104", "2020-07-21", "left")]


def test_the_us_panel_fails_after_its_last_row(tmp_path):
    rows = [
        ("A", "failed", 2000),
        ("A", "failed", 2002),
        ("B", "alive", 2000),
        ("NA", "alive", 2003),
    ]
    items = {f"X{number}": number for number in range(1, 19)}
    panel = pd.DataFrame(rows, columns=["company_name", "status_label", "year"]).assign(**items)
    panel.to_csv(tmp_path / "us.csv", index=False)
    market = read_market(tmp_path)
    assert events(market) == [("B", "2001-12-31", "left"), ("A", "2003-12-31", "designated")]
    assert (market.provenance.event, market.provenance.observed_through) == ("other", 2004)
    assert market.statements["total_assets"].tolist() == [10] * 4
    assert market.firms["labelled"].all()
    assert market.ratios.empty


EASTMONEY = (
    "SECURITY_CODE,REPORT_DATE,OPINION_TYPE,SHARE_CAPITAL,TOTAL_ASSETS,OPERATE_INCOME,NETPROFIT"
)
WIND = "证券代码," + ",".join(
    f"{line} [报告期] {year}年报"
    for year in (2019, 2020)
    for line in ("资产总计", "营业收入", "净利润")
)


@pytest.mark.parametrize(
    "text",
    [
        f"{WIND}\n600298,9,0,-1,0,0,0",
        f"{WIND}\n600298,9,0,-1,9,0,0",
        f"{WIND}\n600298,9,0,-1,0,5,1",
        f"{EASTMONEY}\n1,2019,,1,9,0,-1\n1,2020,标准无保留意见,1,0,0,0",
        f"{EASTMONEY}\n1,2019,,1,9,0,-1\n1,2020,标准无保留意见,1,,,",
        "报表日期,20191231,20201231\n营业收入,0,0\n净利润,-1,0",
    ],
)
def test_a_statement_of_zeros_is_no_report(tmp_path, text):
    write(tmp_path, "600298.csv", text)
    statements = read_market(tmp_path).statements
    assert statements["period_end"].dt.year.tolist() == [2019]
    assert column(statements, "revenue") == [0]


def test_zeros_give_way_to_a_report_but_a_single_line_can_be_zero(tmp_path):
    write(tmp_path, "a.csv", "Stkcd,Accper,A001000000\n1,2019,0")
    write(tmp_path, "b.csv", "Stkcd,Accper,A001000000\n1,2019,9")
    write(tmp_path, "c.csv", "Stkcd,Accper,A001220000\n1,2019,0")
    assert read_market(tmp_path).statements[["total_assets", "goodwill"]].sum(
        min_count=1
    ).tolist() == [9, 0]


def test_a_panels_zeros_are_blank_unless_one_is_rounded(tmp_path):
    write(tmp_path, "a.csv", "gvkey,datadate,at,sale,ni\n1,2018,9,,0\n1,2019,9,0,0\n1,2020,0,,0")
    assert column(read_market(tmp_path).statements, "net_profit") == [0, None]


@pytest.mark.parametrize(
    ("item", "text"),
    [
        ("audit_opinion", "ts_code,end_date,ann_date,audit_result\n1,2020,{},无法表示意见"),
        ("recurring_profit", "ts_code,end_date,ann_date,profit_dedt\n1,2020,{},3"),
        ("audit_opinion", "Stkcd,Accper,Annodt,Audittyp\n1,2020,{},无法表示意见"),
        ("recurring_profit", "代码,报告期,公告日期,扣非净利润,净利润同比增长率\n1,2020,{},3,1"),
    ],
)
@pytest.mark.parametrize(
    ("day", "public", "value"),
    [("03-18", "03-20", 3), ("03-22", "03-22", 3), ("11-20", "03-20", None)],
)
def test_a_side_table_never_counts_early_nor_makes_a_report_overdue(
    tmp_path, item, text, day, public, value
):
    write(tmp_path, "a.csv", "ts_code,end_date,ann_date,total_assets\n1,2020,20210320,90")
    write(tmp_path, "b.csv", text.format(f"2021-{day}"))
    statements = read_market(tmp_path).statements
    assert statements["available_on"].tolist() == [pd.Timestamp(f"2021-{public}")]
    assert column(statements, item) == [value]


def test_a_reissued_opinion_does_not_replace_the_first(tmp_path):
    rows = "1,2020,20211120,无法表示意见\n1,2020,20210320,保留意见"
    write(tmp_path, "a.csv", f"ts_code,end_date,ann_date,audit_result\n{rows}")
    assert column(read_market(tmp_path).statements, "audit_opinion") == [2]


def test_zeros_in_a_file_for_each_line_are_no_report(tmp_path):
    write(tmp_path, "a.csv", "证券代码,营业收入2019,营业收入2020\n1,5,0")
    write(tmp_path, "b.csv", "证券代码,净利润2019,净利润2020\n1,0,0")
    assert column(read_market(tmp_path).statements, "net_profit") == [0]
