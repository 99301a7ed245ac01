"""The CSMAR fields that the demo exports, with the Chinese names of an xlsx file's second row."""

from forewarn.indicators import INDICATORS
from forewarn.sources.layouts import csmar

STATEMENT_FIELDS = {
    "FS_Combas": csmar.BALANCE,
    "FS_Comins": csmar.INCOME,
    "FS_Comscfd": csmar.CASH_FLOW,
}
# Indicator: (numerator, denominator).
RATIO_FIELDS = {
    "FI_T1": {
        "current_ratio": ("current_assets", "current_liabilities"),
        "debt_ratio": ("total_liabilities", "total_assets"),
    },
    "FI_T5": {"roa": ("net_profit", "total_assets"), "roe": ("net_profit", "equity")},
    "FI_T10": {"price_to_book": ("market_value", "equity")},
}
ITEM_NAMES = {
    "cash": "货币资金",
    "receivables": "应收账款净额",
    "prepayments": "预付款项净额",
    "other_receivables": "其他应收款净额",
    "inventory": "存货净额",
    "current_assets": "流动资产合计",
    "fixed_assets": "固定资产净额",
    "construction_in_progress": "在建工程净额",
    "intangibles": "无形资产净额",
    "goodwill": "商誉净额",
    "total_assets": "资产总计",
    "short_loans": "短期借款",
    "notes_payable": "应付票据",
    "payables": "应付账款",
    "wages_payable": "应付职工薪酬",
    "taxes_payable": "应交税费",
    "other_payables": "其他应付款",
    "current_debt_due": "一年内到期的非流动负债",
    "current_liabilities": "流动负债合计",
    "long_loans": "长期借款",
    "noncurrent_liabilities": "非流动负债合计",
    "total_liabilities": "负债合计",
    "share_capital": "实收资本(或股本)",
    "capital_reserve": "资本公积",
    "surplus_reserve": "盈余公积",
    "undistributed_profit": "未分配利润",
    "parent_equity": "归属于母公司所有者权益合计",
    "equity": "所有者权益合计",
    "total_revenue": "营业总收入",
    "revenue": "营业收入",
    "total_cost": "营业总成本",
    "cost_of_sales": "营业成本",
    "selling_expense": "销售费用",
    "admin_expense": "管理费用",
    "research_expense": "研发费用",
    "finance_expense": "财务费用",
    "impairment": "资产减值损失",
    "investment_income": "投资收益",
    "operating_profit": "营业利润",
    "nonoperating_income": "营业外收入",
    "nonoperating_expense": "营业外支出",
    "pretax_profit": "利润总额",
    "income_tax": "所得税费用",
    "net_profit": "净利润",
    "parent_profit": "归属于母公司所有者的净利润",
    "cash_from_sales": "销售商品、提供劳务收到的现金",
    "operating_cash_flow": "经营活动产生的现金流量净额",
    "net_cash_flow": "现金及现金等价物净增加额",
    "cash_equivalents": "期末现金及现金等价物余额",
}
ITEM_CODES = csmar.BALANCE | csmar.INCOME | csmar.CASH_FLOW
CHINESE_NAMES = {
    "Stkcd": "证券代码",
    "Symbol": "证券代码",
    "Enddate": "统计截止日期",
    "ManaDiscAnal": "管理层讨论与分析内容",
    "Stknme": "证券简称",
    "Accper": "统计截止日期",
    "Typrep": "报表类型",
    "Reptyp": "报告类型",
    "Annodt": "报告公布日期",
    "Audittyp": "审计意见类型",
    "Trdmnt": "交易月份",
    "Mclsprc": "月收盘价",
    "Mretwd": "考虑现金红利再投资的月个股回报率",
    "Msmvttl": "月个股总市值",
    "Listdt": "上市日期",
    "Nnindcd": "行业代码C",
    "Markettype": "市场类型",
    "Statco": "公司活动情况",
    "Statdt": "情况变动日",
    "Stknmebc": "变动前股票简称",
    "Stknmeac": "变动后股票简称",
    "Chgtype": "变动类型",
    "Annoudt": "变动公布日期",
    "Execudt": "执行日期",
    "F020102": "归属于上市公司股东的扣除非经常性损益的净利润",
    **{ITEM_CODES[item]: name for item, name in ITEM_NAMES.items()},
    **{each.csmar_code: each.chinese for each in INDICATORS.values() if each.csmar_code},
}


def unit_of(code: str) -> str:
    """The entry in an xlsx file's third row."""
    if code == "Msmvttl":
        return "千元"
    return "元" if code.startswith(("A00", "B00", "C00", "F0201")) else "没有单位"
