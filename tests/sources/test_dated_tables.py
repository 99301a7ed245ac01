"""Prices, names, announcements and signals, from files as their vendors write them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from forewarn.errors import ForewarnError
from forewarn.features.signals import signal_features
from forewarn.sources import SourceConfig, read_market
from forewarn.sources.signal_config import SignalTable
from forewarn.watchlist.population import public_on
from tests.sources.markets import dropped, write

ASSETS = "Stkcd,Accper,A001000000\n"


def rows(table, *columns):
    shown = table[list(columns)].assign(
        **table[list(columns)].select_dtypes("datetime").astype(str)
    )
    return shown.astype(object).where(shown.notna(), None).to_numpy().tolist()


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, "assets.csv", f"{ASSETS}1,2019-12-31,9\n1,2020-03-31,9\n2,2019-12-31,9")
    return tmp_path


PRICES = {
    "CSMAR": """Stkcd,Trdmnt,Mclsprc,Mretwd,Msmvttl
        1,2019-11,10,,5000
        1,2019-12,8,-0.2,4000
        200001,2019-12,1,0,7""",
    "CSMAR with a row of units": """Stkcd,Trdmnt,Mclsprc,Mretwd,Msmvttl
        证券代码,交易月份,月收盘价,月个股回报率,月个股总市值
        没有单位,没有单位,元/股,没有单位,万元
        1,2019-11,10,,500
        1,2019-12,8,-0.2,400""",
    "CSMAR through Excel": """Stkcd,Trdmnt,Mclsprc,Mretwd,Msmvttl
        1,Nov-19,10,,5000
        1,Dec-19,8,-0.2,4000""",
    "Tushare": """ts_code,trade_date,close,total_share,total_mv
        000001.SZ,20191231,8,50,400
        000001.SZ,20191202,9,50,450
        000001.SZ,20191129,10,50,500""",
    "Eastmoney": """SECURITY_CODE,TRADE_DATE,CLOSE_PRICE,TOTAL_SHARES,TOTAL_MARKET_CAP
        000001,2019-11-29 00:00:00,10,500000,5000000
        000001,2019-12-31 00:00:00,8,500000,4000000""",
}


@pytest.mark.parametrize("vendor", PRICES)
def test_every_vendor_gives_the_same_prices_in_yuan(folder, vendor):
    write(folder, "prices.csv", PRICES[vendor])
    market = read_market(folder)
    assert rows(
        market.prices.round({"total_return": 9}), "date", "total_return", "market_value"
    ) == [
        ["2019-11-30", None, 5e6],
        ["2019-12-31", -0.2, 4e6],
    ]
    # The prices end before March, so December's is not carried there.
    assert rows(market.statements, "market_value") == [[4e6], [None], [None]]


def test_a_split_is_no_fall_in_price(folder):
    write(folder, "prices.csv", PRICES["Tushare"].replace("20191231,8,50", "20191231,4,100"))
    assert read_market(folder).prices["total_return"].isna().all()


def test_a_suspended_share_keeps_its_last_value_and_a_given_value_stays(folder):
    months = "1,2019-12,4\n1,2020-04,7\n2,2019-12,5\n2,2020-03,6\n3,2020-03,1"
    write(folder, "prices.csv", f"Stkcd,Trdmnt,Msmvttl\n{months}")
    write(folder, "years.csv", "Stkcd,Trdynt,Ysmvttl\n2,2019,8")
    market = read_market(folder)
    assert market.statements["market_value"].tolist() == [4000, 4000, 8000]
    assert market.firms["firm_id"].tolist() == ["000001", "000002"]


@pytest.mark.parametrize("order", [1, -1])
def test_names_run_from_the_listing(folder, order):
    changes = ["1,2006-10-09,G甲,甲", "1,2006-10-09,甲,ST甲", "1,2009-01-05,ST甲,乙"]
    write(
        folder,
        "names.csv",
        "证券代码,变更日期,变更前简称,变更后简称\n" + "\n".join(changes[::order]),
    )
    write(folder, "co.csv", "Stkcd,Stknme,Listdt\n1,乙,1999-03-01\n2,丙,1999-03-01")
    assert rows(read_market(folder).names, "firm_id", "date", "name") == [
        ["000001", "1999-03-01", "G甲"],
        ["000001", "2006-10-09", "ST甲"],
        ["000001", "2009-01-05", "乙"],
    ]


@pytest.mark.parametrize(("earlier", "names"), [("甲", ["甲", "乙"]), ("乙", [])])
def test_yearly_names_count_unless_they_are_todays(tmp_path, earlier, names):
    years = f"1,2001,{earlier},1\n1,2002,乙,1\n1,2003,乙,1"
    write(tmp_path, "a.csv", f"Stkcd,Accper,ShortName,B002000000\n{years}")
    assert read_market(tmp_path).names["name"].tolist() == names


# A loss of 20m to 40m for 2020 on revenue of 80m, as far as each vendor gives it.
PRE_ANNOUNCEMENTS = {
    "CSMAR": (
        "StockCode,PubliDate,AccPeriod,ForecFinReportType\n1,2021-01-29,2020-12-31,转亏",
        [None, None],
    ),
    "Tushare": (
        """ts_code,ann_date,end_date,type,p_change_min,net_profit_min,net_profit_max
        000001.SZ,20210129,20201231,首亏,-150,-4000,-2000""",
        [-3e7, None],
    ),
    "Eastmoney": (
        "SECURITY_CODE,NOTICE_DATE,REPORT_DATE,PREDICT_FINANCE_CODE,PREDICT_TYPE,"
        """PREDICT_AMT_LOWER,PREDICT_AMT_UPPER
        000001,2021-01-29,2020-12-31,004,首亏,-40000000,-20000000
        000001,2021-01-29,2020-12-31,003,首亏,-0.4,-0.2
        000001,2021-01-29,2020-12-31,006,略增,80000000,""",
        [-3e7, 8e7],
    ),
    "akshare": (
        """股票代码,预测指标,业绩变动,预测数值,预告类型,公告日期
        1,营业收入,,80000000,略增,2021-01-29
        1,归属于上市公司股东的净利润,预计2020年1-12月亏损,-30000000,首亏,2021-01-29""",
        [-3e7, 8e7],
    ),
}
FLASH_REPORTS = {
    "CSMAR": """StockCode,AccPeriod,PubliDate,F1,F2
        证券代码,业绩报告期,业绩快报披露日,营业收入,净利润
        没有单位,没有单位,没有单位,万元,万元
        1,2020-12-31,2021-02-26,8000,-3000""",
    "Tushare": """ts_code,ann_date,end_date,revenue,n_income,total_assets,yoy_net_profit
        000001.SZ,20210226,20201231,80000000,-30000000,9,5""",
    "Eastmoney": "SECURITY_CODE,REPORT_DATE,UPDATE_DATE,TOTAL_OPERATE_INCOME,PARENT_NETPROFIT,"
    "PARENT_NETPROFIT_SQ\n000001,2020-12-31,2021-02-26,80000000,-30000000,5",
    "akshare": """股票代码,营业收入-营业收入,净利润-净利润,净利润-去年同期,公告日期
        1,80000000,-30000000,5,2021-02-26""",
}
NOTICE = ("firm_id", "period_end", "date", "kind", "loss", "parent_profit", "revenue")


@pytest.mark.parametrize("vendor", PRE_ANNOUNCEMENTS)
def test_pre_announcements(folder, vendor):
    text, amounts = PRE_ANNOUNCEMENTS[vendor]
    write(folder, "early.csv", text)
    assert rows(read_market(folder).announcements, *NOTICE) == [
        ["000001", "2020-12-31", "2021-01-29", "pre-announcement", 1, *amounts]
    ]


@pytest.mark.parametrize("vendor", FLASH_REPORTS)
def test_a_flash_report_is_not_taken_for_a_statement(folder, vendor):
    write(folder, "yjkb_20201231.csv", FLASH_REPORTS[vendor])
    market = read_market(folder)
    assert rows(market.announcements, *NOTICE) == [
        ["000001", "2020-12-31", "2021-02-26", "flash report", 1, -3e7, 8e7]
    ]
    assert len(market.statements) == 3


@pytest.mark.parametrize(
    ("vendor", "top"), [("Tushare", -2e7), ("Eastmoney", -2e7), ("akshare", -3e7)]
)
def test_the_kindest_end_of_a_range_is_kept(folder, vendor, top):
    write(folder, "early.csv", PRE_ANNOUNCEMENTS[vendor][0])
    assert read_market(folder).announcements["highest_profit"].tolist() == [top]


@pytest.mark.parametrize(
    ("vendor", "row"),
    [
        ("Eastmoney", "000001,2021-01-29,2020-12-31,008,略增,50000000,70000000"),
        ("akshare", "1,扣除后营业收入,,60000000,略增,2021-01-29"),
    ],
)
def test_revenue_after_deductions(folder, vendor, row):
    write(folder, "early.csv", f"{PRE_ANNOUNCEMENTS[vendor][0]}\n{row}")
    assert rows(read_market(folder).announcements, "revenue", "deducted_revenue") == [[8e7, 6e7]]


@pytest.mark.parametrize(
    ("vendor", "cells"),
    [
        ("CSMAR", ["F3", "每股净资产", "元"]),
        ("Tushare", ["bps"]),
        ("Eastmoney", ["PARENT_BVPS"]),
        ("akshare", ["每股净资产"]),
    ],
)
def test_net_assets_per_share(folder, vendor, cells):
    lines = zip(FLASH_REPORTS[vendor].splitlines(), [*cells, "-1.25"], strict=True)
    write(folder, "yjkb_20201231.csv", "\n".join(map(",".join, lines)))
    assert read_market(folder).announcements["equity_per_share"].tolist() == [-1.25]


def test_an_undated_notice_is_never_public(folder):
    write(folder, "express.csv", FLASH_REPORTS["Tushare"].replace("20210226", ""))
    market = read_market(folder)
    assert market.announcements.empty
    assert dropped(market, "Tushare express") == {"read": 1, "no day of publication": 1}


def test_a_period_is_never_guessed(folder):
    write(folder, "flash.csv", FLASH_REPORTS["akshare"])
    with pytest.raises(ForewarnError, match=r"flash.csv does not say which period.*file's name"):
        read_market(folder)


RECORD = ("signal", "firm_id", "date", "value")


PROBE = {"name": "probe", "file": "notices.csv", "firm": "代码", "date": "公告时间"}


def read_signal(folder, records, **settings):
    write(folder, "notices.csv", f"代码,公告时间,公告标题\n{records}")
    return read_market(folder, SourceConfig(signals=[PROBE | settings]))


def probes(market, firms, days, **settings):
    """The count and the recency of each firm on each day."""
    keys = pd.MultiIndex.from_product([firms, pd.to_datetime(days)], names=["firm_id", "scored_on"])
    asked = keys.to_frame(index=False).assign(fiscal_year=2019)
    return signal_features(asked, market.signals, [SignalTable(**PROBE | settings)]).iloc[:, 2:]


def known(market, firm, *days, **settings):
    """For each day, 2 if the count and the recency are known, 1 if only the recency is, else 0."""
    return probes(market, [firm], list(days), **settings).notna().sum(axis=1).tolist()


def test_rows_that_a_signal_leaves_out_still_show_what_it_covers(folder):
    records = "1,2019-01-07,年报\n2.SZ,2019-03-04,关于收到立案告知书的公告\n1,2019-11-03,季报"
    market = read_signal(folder, records, where={"公告标题": "立案"})
    days = "2019-01-06", "2019-01-07", "2020-10-31", "2020-11-30"
    assert known(market, "000001", *days) == [0, 1, 2, 0]
    assert dropped(market, "Signal probe") == {"read": 3, "left out by where": 2}


def test_the_user_can_vouch_for_days_without_records(folder):
    span = {"since": "2015-01-01", "until": "2022-12-31"}
    market = read_signal(folder, "1,2019-01-07,x", **span)
    days = "2014-12-31", "2015-06-01", "2016-06-01", "2022-12-31", "2023-01-01"
    assert known(market, "000002", *days, **span) == [0, 1, 2, 2, 0]


def write_firms(folder, firms):
    write(folder, "assets.csv", ASSETS + "\n".join(f"{firm},2019,9" for firm in firms))


def monthly(first_firm, *years):
    return [f"{first_firm + n},{year}-{n:02}-15,x" for n in range(1, 13) for year in years]


FIRMS = [*range(1, 13), *range(600001, 600013)]


def test_a_signal_is_unknown_once_its_next_record_is_overdue(tmp_path):
    write_firms(tmp_path, FIRMS)
    market = read_signal(tmp_path, "\n".join(monthly(0, 2016, 2018)))
    days = "2017-02-15", "2017-02-16", "2018-06-01", "2019-01-31", "2019-04-30"
    assert known(market, "000001", *days) == [2, 0, 1, 2, 0]


def test_an_exchange_is_unknown_before_and_after_its_records(tmp_path):
    write_firms(tmp_path, FIRMS)
    records = monthly(0, *range(2014, 2021)) + monthly(600000, 2016, 2017)
    market = read_signal(tmp_path, "\n".join(records))
    days = "2015-06-01", "2016-06-01", "2017-06-01", "2019-06-01"
    assert known(market, "600012", *days) == [0, 1, 2, 0]
    assert known(market, "000012", *days) == [2, 2, 2, 2]


@pytest.mark.parametrize("seed", range(8))
def test_later_records_and_firms_change_no_earlier_feature(tmp_path, seed):
    """Tables of any density, with holes, an exchange that joins, and rows that do not count."""
    rng, start = np.random.default_rng(seed), pd.Timestamp("2012-01-01")
    years = rng.choice(10, 7, replace=False)
    size = rng.choice([8, 40, 400])
    days = start + pd.to_timedelta(rng.choice(years, size) * 365 + rng.integers(1, 365, size), "D")
    firms = np.where(days.year > 2012 + seed, rng.choice(FIRMS, size), rng.choice(FIRMS[:12], size))
    titles = rng.choice(["立案", "年报"], size)
    table = pd.DataFrame({"firm": [1, *firms], "day": [start, *days], "title": ["立案", *titles]})
    settings = {"where": {"公告标题": "立案"}}
    settings |= [{}, {"since": "2011-01-01"}, {"until": "2020-06-30"}][seed % 3]

    def read(records, listed):
        write_firms(tmp_path, listed)
        return read_signal(tmp_path, records.to_csv(index=False, header=False), **settings)

    whole, asked = read(table, FIRMS), ["000001", "000002", "600001"]
    for day in start + pd.to_timedelta(rng.integers(0, 4000, 4), "D"):
        earlier = read(table[table["day"] <= day], FIRMS[:8] + FIRMS[12:14])
        up_to = pd.date_range(end=day, periods=40, freq="97D")
        expected = probes(earlier, asked, up_to, **settings)
        # A backtest sees the whole table, and a list only what is public.
        for market in (whole, public_on(whole, day)):
            pd.testing.assert_frame_equal(probes(market, asked, up_to, **settings), expected)


def test_unknown_firms_in_a_signal_get_one_message(folder, caplog):
    market = read_signal(folder, "1,2019-01-07,x\n999999,2019-01-08,x\nBABA,2019-01-09,x")
    assert market.signals["firm_id"].dropna().tolist() == ["000001"]
    (message,) = (line for line in caplog.messages if "probe" in line)
    assert "no other table has: 999999, BABA (notices.csv, row 3, column 代码)" in message
    assert not market.firms["firm_id"].isin(["999999", "BABA"]).any()


@pytest.mark.parametrize(
    ("records", "settings", "message"),
    [
        ("1,2019-01-07,x\n1,last spring,x", {}, "notices.csv, row 3, column 公告时间.*not a date"),
        ("1,2019-01-07,x\n1,,x", {}, "row 3, column 公告时间: the empty cell"),
        ("1,2019,x", {}, "'2019' is not a day"),
        ("1,2019Q1,x", {}, "'2019Q1' is not a day"),
        ("600000,2019-01-07,x", {}, "600000.*It has no other firm"),
        ("1,2019-01-07,x", {"where": {"公告标题": "立案"}}, "No row of notices.csv has the words"),
        ("1,2019-01-07,x", {"value": "比例"}, "sources.signals describes notices.csv"),
    ],
)
def test_a_bad_signal_gets_a_plain_message(folder, records, settings, message):
    with pytest.raises(ForewarnError, match=message):
        read_signal(folder, records, **settings)


def test_the_manuals_signals(folder):
    page = (Path(__file__).parents[2] / "docs/signals.md").read_text(encoding="utf-8")
    settings = yaml.safe_load(page.split("```yaml")[1].split("```")[0])["sources"]
    write(folder, "pledges/week7.csv", "序号,股票代码,交易日期,质押比例\n1,000002,2021-02-19,35")
    titles = "1,2021-03-04 00:00:00,关于收到立案告知书的公告\n2,2021-03-05 00:00:00,年度报告"
    write(folder, "notices.csv", f"代码,公告时间,公告标题\n{titles}")
    signals = read_market(folder, SourceConfig(**settings)).signals
    assert rows(signals.dropna(subset="firm_id"), *RECORD) == [
        ["pledged", "000002", "2021-02-19", 35],
        ["investigation", "000001", "2021-03-04", None],
    ]


def test_a_signal_beside_a_panel_of_other_firms(tmp_path):
    write(tmp_path, "panel.csv", "Company,FY,x\nACME,2019,1\n7,2019,2")
    write(tmp_path, "cuts.csv", "Company,On\n7,2019-05-06")
    config = SourceConfig(
        tables=[{"file": "panel.csv", "firm": "Company", "year": "FY"}],
        signals=[{"name": "cut", "file": "cuts.csv", "firm": "Company", "date": "On"}],
    )
    signals = read_market(tmp_path, config).signals
    assert signals[["firm_id", "date"]].to_numpy().tolist() == [["7", pd.Timestamp("2019-05-06")]]


def test_a_month_that_lost_its_zero_is_refused(folder):
    write(folder, "prices.csv", "Stkcd,Trdmnt,Mclsprc\n1,2019.09,3\n1,2019.1,4")
    with pytest.raises(ForewarnError, match=r"row 3, column Trdmnt: .* January or October"):
        read_market(folder)


def test_appended_downloads_may_repeat_their_header_but_not_reorder_it(folder):
    first = "ts_code,trade_date,close,total_mv\n000001.SZ,20191129,10,5\n"
    write(folder, "prices.csv", f"{first}\ufeff{first.replace('1129,10', '1231,8')}")
    assert read_market(folder).prices["close"].tolist() == [10, 8]
    write(folder, "prices.csv", first + first.replace("close,total_mv", "total_mv,close"))
    with pytest.raises(ForewarnError, match="row 3"):
        read_market(folder)
