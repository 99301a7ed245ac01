"""Earnings pre-announcements (业绩预告) and flash reports (业绩快报), by vendor."""

import re
from collections.abc import Callable

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.formats import cells
from forewarn.sources.layouts.layout import Columns, Layout, Role, Tables, with_role
from forewarn.sources.selection import Selection
from forewarn.tables import ANNOUNCED_FIGURES, FLASH_REPORT, PRE_ANNOUNCEMENT, as_table

Derive = Callable[[pd.DataFrame], pd.DataFrame]
NOTICE = ["firm_id", "period_end", "date", "kind"]
# Whether each type of pre-announcement means a loss. The others, such as 预减, can be either.
LOSS = {
    **dict.fromkeys(["首亏", "续亏", "转亏", "预亏", "增亏", "减亏"], 1.0),
    **dict.fromkeys(["扭亏", "续盈", "预盈", "预增", "略增", "大增"], 0.0),
}
# Eastmoney gives a row to each measure, by code or by name. Its other measures are not used.
MEASURES = {
    r"^0*5$|^扣除非经常性损益后的净利润$": "recurring_profit",
    r"^0*4$|^归属于(上市公司股东|母公司\w*)的净利润$": "parent_profit",
    r"^0*6$|^营业总?收入$": "revenue",
    r"^0*8$|^扣除后的?营业收入$|^营业收入扣除后金额$": "deducted_revenue",
}
# A file's unit, such as 万元, is not that of a figure per share.
AMOUNTS = [name for name in (*ANNOUNCED_FIGURES, "low", "high") if name != "equity_per_share"]
# As in 预计2023年1-12月 or 预计2023年度.
PERIOD_IN_TEXT = r"(20\d\d)年(?:1-(3|6|9|12)月|度)"
PERIOD_IN_NAME = r"(?<!\d)(20\d\d)\D?(03|06|09|12)\D?3[01](?!\d)"


def _texts(raw: pd.Series, day_first: bool | None) -> pd.Series:
    return cells.texts(raw)


def _period_in(text: pd.Series, pattern: str) -> pd.Series:
    year, month = (part for _, part in text.astype("str").str.extract(pattern).items())
    first_day = pd.to_datetime(year + "-" + month.fillna("12"), format="%Y-%m")
    return (first_day + pd.offsets.MonthEnd(0)).astype("datetime64[us]")


def _with_period(rows: pd.DataFrame) -> pd.DataFrame:
    """akshare drops the period that was asked for: find it in the file's name or in the text."""
    given = rows.reindex(columns=["period", "summary"])
    file = pd.Series(rows.index.get_level_values("file"), rows.index)
    period = given["period"].astype("datetime64[us]")
    if period.isna().any():
        period = period.fillna(_period_in(given["summary"], PERIOD_IN_TEXT))
        period = period.fillna(_period_in(file.str.rpartition("/")[2], PERIOD_IN_NAME))
        # One call gives one period, so a file's rows that state it speak for the rest.
        by_file = period.groupby(file)
        period = period.fillna(by_file.transform("first").where(by_file.transform("nunique") == 1))
    if period.isna().any():
        raise ForewarnError(
            f"{period.isna().idxmax()[0]} does not say which period its results are for. Put the "
            "period in the file's name, as in yjyg_20231231.csv, or add a column 报告期."
        )
    return rows.assign(period=period)


def _middle(rows: pd.DataFrame) -> pd.Series:
    return rows.reindex(columns=["low", "high"]).mean(axis=1)


def _top(rows: pd.DataFrame) -> pd.Series:
    """The range of a loss may be given by its size, with the ends the other way round."""
    return rows.reindex(columns=["low", "high"]).max(axis=1)


def _by_type(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(kind=PRE_ANNOUNCEMENT, loss=rows["type"].map(LOSS).astype(float))


def _tushare_forecast(rows: pd.DataFrame) -> pd.DataFrame:
    return _by_type(rows).assign(parent_profit=_middle(rows), highest_profit=_top(rows))


def _item(measure: str) -> str | None:
    return next((item for name, item in MEASURES.items() if re.search(name, measure)), None)


def _by_measure(rows: pd.DataFrame) -> pd.DataFrame:
    item, amount = cells.map_distinct(rows["measure"], _item, "str"), _middle(rows)
    rows = _by_type(_with_period(rows))
    amounts = {name: amount.where(item == name) for name in MEASURES.values()}
    amounts["highest_profit"] = _top(rows).where(item == "parent_profit")
    return rows.assign(loss=rows["loss"].where(item == "parent_profit"), **amounts)


def _flash(rows: pd.DataFrame) -> pd.DataFrame:
    return _with_period(rows).assign(kind=FLASH_REPORT)


def _layout(
    name: str, required: Columns, values: Columns, optional: Columns, derive: Derive, unit: int = 0
) -> Layout:
    """``unit`` is the power of ten of the amounts, unless a file states another."""
    parsers = dict.fromkeys(["type", "measure", "summary", "mark"], _texts)
    return Layout(
        name,
        Role.ANNOUNCEMENTS,
        required,
        values,
        optional,
        derive,
        parsers={"period": cells.dates, "day": cells.dates, **parsers},
        alone=True,
        units=dict.fromkeys(AMOUNTS, unit),
    )


_CSMAR: Columns = {"firm_id": ("StockCode", "Stkcd", "Symbol"), "period": ("AccPeriod", "Accper")}
_TUSHARE = {"firm_id": "ts_code", "period": "end_date", "day": "ann_date"}
_EASTMONEY: Columns = {"firm_id": ("SECURITY_CODE", "SECUCODE"), "period": "REPORT_DATE"}
_AKSHARE = {"firm_id": "股票代码", "day": "公告日期"}
# A flash report is told from a statement by a ``mark``: a column that only it has.
LAYOUTS = [
    _layout(
        "CSMAR FIN_F_ForecFin",
        {**_CSMAR, "day": "PubliDate", "type": "ForecFinReportType"},
        {},
        {},
        _by_type,
    ),
    _layout(
        "CSMAR FIN_F_QuiTraFin",
        {"firm_id": "证券代码", "period": "业绩报告期", "day": "业绩快报披露日"},
        {
            "revenue": ("营业收入", "营业总收入"),
            "pretax_profit": "利润总额",
            "parent_profit": ("归属于母公司所有者的净利润", "归属于上市公司股东的净利润", "净利润"),
            "parent_equity": ("归属于母公司所有者权益", "归属于上市公司股东的所有者权益", "净资产"),
            "equity_per_share": "每股净资产",
        },
        {},
        _flash,
    ),
    _layout(
        "Tushare forecast",
        {**_TUSHARE, "type": "type"},
        {"low": "net_profit_min", "high": "net_profit_max", "mark": "p_change_min"},
        {},
        _tushare_forecast,
        unit=4,
    ),
    _layout(
        "Tushare express",
        {**_TUSHARE, "mark": ("yoy_net_profit", "diluted_roe", "perf_summary")},
        {
            "revenue": "revenue",
            "pretax_profit": "total_profit",
            "parent_profit": "n_income",
            "parent_equity": "total_hldr_eqy_exc_min_int",
            "equity_per_share": "bps",
        },
        {},
        _flash,
    ),
    _layout(
        "Eastmoney pre-announcements",
        {
            **_EASTMONEY,
            "day": "NOTICE_DATE",
            "measure": ("PREDICT_FINANCE_CODE", "PREDICT_FINANCE"),
            "type": "PREDICT_TYPE",
        },
        {"low": "PREDICT_AMT_LOWER", "high": "PREDICT_AMT_UPPER"},
        {},
        _by_measure,
    ),
    _layout(
        "Eastmoney flash reports",
        # A corrected report replaces the first, so its figures date from the update.
        {**_EASTMONEY, "day": ("UPDATE_DATE", "NOTICE_DATE"), "mark": "PARENT_NETPROFIT_SQ"},
        {
            "revenue": "TOTAL_OPERATE_INCOME",
            "parent_profit": "PARENT_NETPROFIT",
            "equity_per_share": "PARENT_BVPS",
        },
        {},
        _flash,
    ),
    _layout(
        "akshare stock_yjyg_em",
        {**_AKSHARE, "measure": "预测指标", "type": "预告类型", "low": "预测数值"},
        {},
        {"period": "报告期", "summary": "业绩变动"},
        _by_measure,
    ),
    _layout(
        "akshare stock_yjkb_em",
        {**_AKSHARE, "mark": "净利润-去年同期"},
        {
            "revenue": "营业收入-营业收入",
            "parent_profit": "净利润-净利润",
            "equity_per_share": "每股净资产",
        },
        {"period": "报告期"},
        _flash,
    ),
]


def _notices(name: str, rows: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    rows = as_table("announcements", [rows.rename(columns={"period": "period_end", "day": "date"})])
    rows = selection.drop(name, rows, ~rows["period_end"].dt.is_quarter_end, "not a quarter end")
    rows = selection.drop(name, rows, rows["date"].isna(), "no day of publication")
    empty = rows[[*ANNOUNCED_FIGURES, "loss"]].isna().all(axis=1)
    return selection.drop(name, rows, empty, "no figure that a test uses")


def build_announcements(tables: Tables, selection: Selection) -> pd.DataFrame:
    """The ``announcements`` table: a row for each notice, with revisions as further rows."""
    found = with_role(tables, Role.ANNOUNCEMENTS).items()
    rows = as_table("announcements", (_notices(by.name, part, selection) for by, part in found))
    notices = rows.groupby(NOTICE, as_index=False).first()
    profit = notices["parent_profit"]
    loss = (profit < 0).astype(float).where(profit.notna(), notices["loss"])
    return as_table("announcements", [notices.assign(loss=loss)])
