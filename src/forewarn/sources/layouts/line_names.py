"""The one table of the Chinese names of statement lines, and of the columns around them."""

import re
from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from forewarn.sources.formats.units import FOREIGN, squeezed, stated_unit, without_unit
from forewarn.sources.layouts.layout import Drop, Layout, Role
from forewarn.sources.layouts.lines import losses_positive, split_merged_lines, with_quarters_added


def _names(**fields: str) -> dict[str, tuple[str, ...]]:
    return {field: tuple(names.split()) for field, names in fields.items()}


# Each field's names in order of preference: a report gives the first that it has filled.
BALANCE = _names(
    cash="货币资金",
    receivables="应收账款 应收账款净额 应收帐款",
    notes_receivable="应收票据 应收票据净额",
    notes_and_receivables="应收票据及应收账款",
    other_receivables="其他应收款合计 其他应收款 其他应收款净额",
    prepayments="预付款项 预付账款 预付款项净额",
    inventory="存货 存货净额",
    current_assets="流动资产合计 流动资产",
    fixed_assets="固定资产净额 固定资产 固定资产合计 固定资产及清理合计",
    construction_in_progress="在建工程 在建工程净额 在建工程合计",
    intangibles="无形资产 无形资产净额",
    goodwill="商誉 商誉净额",
    total_assets="资产总计 资产合计 资产总额 总资产",
    short_loans="短期借款",
    notes_payable="应付票据",
    payables="应付账款 应付帐款",
    notes_and_payables="应付票据及应付账款",
    other_payables="其他应付款合计 其他应付款",
    taxes_payable="应交税费",
    wages_payable="应付职工薪酬",
    current_debt_due="一年内到期的非流动负债",
    current_liabilities="流动负债合计 流动负债",
    long_loans="长期借款",
    noncurrent_liabilities="非流动负债合计",
    total_liabilities="负债合计 负债总计 负债总额 总负债",
    share_capital="实收资本 股本",
    capital_reserve="资本公积 资本公积金",
    surplus_reserve="盈余公积 盈余公积金",
    undistributed_profit="未分配利润",
    parent_equity="归属于母公司股东权益合计 归属于母公司股东的权益合计 归属于母公司股东权益 "
    "归属于母公司股东的权益 归属于母公司股东的净资产 股东权益不含少数股东权益",
    equity="股东权益合计 股东权益合计(净资产) 股东权益",
)
INCOME = _names(
    total_revenue="营业总收入",
    revenue="营业收入 主营业务收入",
    total_cost="营业总成本",
    cost_of_sales="营业成本 主营业务成本",
    selling_expense="销售费用",
    admin_expense="管理费用",
    research_expense="研发费用",
    finance_expense="财务费用",
    impairment="资产减值损失",
    credit_impairment="信用减值损失",
    investment_income="投资收益 投资净收益",
    operating_profit="营业利润",
    nonoperating_income="营业外收入",
    nonoperating_expense="营业外支出",
    pretax_profit="利润总额",
    income_tax="所得税费用 所得税",
    net_profit="净利润",
    parent_profit="归属于母公司股东的净利润 归属于母公司的净利润 归母净利润",
    recurring_profit="扣除非经常性损益后的净利润 净利润(扣除非经常性损益后) 扣非净利润 "
    "归属于母公司股东的扣除非经常性损益的净利润 扣除非经常性损益后归属于母公司股东的净利润 "
    "扣除非经常性损益后净利润 扣非后归属于母公司股东的净利润 扣非归母净利润",
)
CASH_FLOW = _names(
    cash_from_sales="销售商品、提供劳务收到的现金",
    operating_cash_flow="经营活动产生的现金流量净额 经营活动现金流量净额 经营现金流量净额",
    net_cash_flow="现金及现金等价物净增加额 现金及现金等价物的净增加额",
    cash_equivalents="期末现金及现金等价物余额",
    depreciation="固定资产折旧、油气资产折耗、生产性生物资产折旧 "
    "固定资产折旧、油气资产折耗、生产性物资折旧 固定资产折旧",
)
ABOUT = _names(
    firm_id="证券代码 股票代码 代码 公司代码 a股代码 wind代码 stkcd code symbol ts_code",
    period_end="报告期 报告日 报告日期 报表日期 截止日期 统计截止日期 "
    "会计期间 会计年度 年份 年度 日期",
    published_on="公告日期 信息发布日期 披露日期",
    currency="币种",
    scope="报表类型 类型",
    unit="单位 金额单位",
    audit_opinion="审计意见 审计意见类别 审计意见类型",
    # What shows a table of key figures, and what shows one of forecasts or flash reports.
    summary="主营业务利润 净利润同比增长率",
    not_a_report="预告类型 预测指标 业绩变动",
)
# The supplement of a cash flow statement repeats these, not always with the same figures.
SUPPLEMENT = frozenset(
    ["net_profit", "finance_expense", "impairment", "credit_impairment", *CASH_FLOW]
)
NOT_A_REPORT = "预告|快报|预测"

# The scope of a consolidated report whose flows are those of one quarter.
SINGLE_QUARTER = "Q"


def _by_period(rows: pd.DataFrame, drop: Drop) -> pd.DataFrame:
    if "scope" not in rows or not (rows["scope"] == SINGLE_QUARTER).any():
        return rows
    rows = drop(rows, rows["scope"] == "B", "parent company only")
    flows = [name for name in (*INCOME, *CASH_FLOW) if name in rows and name != "cash_equivalents"]
    return with_quarters_added(rows, rows["scope"] == SINGLE_QUARTER, flows, drop).assign(scope="A")


_OPINION = {"audit_opinion": "审计意见"}
BALANCE_SHEET = Layout(
    "Balance sheet by line names", Role.BALANCE, {}, BALANCE, _OPINION, split_merged_lines
)
INCOME_STATEMENT = Layout(
    "Income statement by line names", Role.INCOME, {}, INCOME, _OPINION, losses_positive, _by_period
)
CASH_FLOW_STATEMENT = Layout(
    "Cash flow by line names",
    Role.ITEMS,
    {},
    CASH_FLOW,
    {"net_profit": "净利润"},
    prepare=_by_period,
)
KEY_FIGURES = Layout(
    "Key figures by line names", Role.ITEMS, {}, BALANCE | INCOME | CASH_FLOW, prepare=_by_period
)
LAYOUTS = [BALANCE_SHEET, INCOME_STATEMENT, CASH_FLOW_STATEMENT, KEY_FIGURES]

_FIELDS = {
    name: (field, rank)
    for field, names in (BALANCE | INCOME | CASH_FLOW | ABOUT).items()
    for rank, name in enumerate(names)
}
_ORDINAL = r"[一二三四五六七八九十\d]+"
_SPELLINGS = {
    rf"^(?:\*|{_ORDINAL}[、.]|\({_ORDINAL}\)|(?:加|减|其中):)+": "",
    r"\((?:或[^)]*|[^)]*填列)?\)|(?<=[^a-z])_[a-z\d]+$|:$": "",
    # Auditors name both outcomes, as in 净利润/(亏损) and 净(亏损)/利润.
    r"\((?:亏损|损失)\)/|/?\((?:净|累计)?(?:亏损|损失)\)(?=$|总额)": "",
    r"\(合计\)": "合计",
    "所有者": "股东",
    "其它": "其他",
    "上市公司": "母公司",
    "归属(?!于)": "归属于",
}
# Terminals put a column's settings in its name: 营业收入 [报告期] 2018年报 [单位] 元.
_SETTING = r"\[([^]]+)\]([^[]*)"
_YEAR = r"(?:19|20)\d\d(?:-\d\d-\d\d|\d{4}|q\d|年?(?:年报|年度|中报|半年报|[一三]季报)|年)?"
_DATED_NAME = rf"^({_YEAR})_?|[_(]?({_YEAR})\)?$"


class Line(NamedTuple):
    """What a row's or column's name says. ``rank`` orders the names of one field."""

    field: str
    rank: int
    power: int | None
    foreign: bool
    period: str | None
    scope: str | None

    @property
    def is_amount(self) -> bool:
        return self.field not in ABOUT


@lru_cache(maxsize=8192)
def line(title: str) -> Line | None:
    """The line that a name stands for, through its ordinal, prefix, unit and settings.

    >>> line(" 其中：归属于母公司所有者的净利润（万元")[:3]
    ('parent_profit', 0, 4)
    >>> [line(name).field for name in ("净利润/(亏损)", "营业(亏损)/利润", "利润（亏损）总额")]
    ['net_profit', 'operating_profit', 'pretax_profit']
    >>> line("营业收入\\n[报告期] 2018年报\\n[单位] 亿元")[:5]
    ('revenue', 0, 8, False, '2018年报')
    """
    text = squeezed(title).lstrip("\ufeff")
    settings = dict(re.findall(_SETTING, text))
    name = without_unit(
        re.sub(_SETTING, "", text) if settings.keys() & {"报告期", "单位"} else text
    )
    period = settings.get("报告期")
    if dated := re.search(_DATED_NAME, name):
        name, period = re.sub(_DATED_NAME, "", name), dated[1] or dated[2]
    for spelling, plain in _SPELLINGS.items():
        name = re.sub(spelling, plain, name)
    power = stated_unit(re.sub(r"(?<=\))_[a-z\d]+$", "", text))
    if name not in _FIELDS or (power or 0) < 0:
        return None
    foreign = bool(re.search(FOREIGN, text))
    return Line(*_FIELDS[name], power, foreign, period and period.upper(), settings.get("报表类型"))
