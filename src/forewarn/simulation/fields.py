"""The CSMAR fields that the demo exports, with the Chinese names of an xlsx file's second row."""

STATEMENT_FIELDS = {
    "FS_Combas": {
        "cash": ("A001101000", "货币资金"),
        "receivables": ("A001111000", "应收账款净额"),
        "prepayments": ("A001112000", "预付款项净额"),
        "other_receivables": ("A001121000", "其他应收款净额"),
        "inventory": ("A001123000", "存货净额"),
        "current_assets": ("A001100000", "流动资产合计"),
        "fixed_assets": ("A001212000", "固定资产净额"),
        "construction_in_progress": ("A001213000", "在建工程净额"),
        "intangibles": ("A001218000", "无形资产净额"),
        "goodwill": ("A001220000", "商誉净额"),
        "total_assets": ("A001000000", "资产总计"),
        "short_loans": ("A002101000", "短期借款"),
        "notes_payable": ("A002107000", "应付票据"),
        "payables": ("A002108000", "应付账款"),
        "wages_payable": ("A002112000", "应付职工薪酬"),
        "taxes_payable": ("A002113000", "应交税费"),
        "other_payables": ("A002120000", "其他应付款"),
        "current_debt_due": ("A002125000", "一年内到期的非流动负债"),
        "current_liabilities": ("A002100000", "流动负债合计"),
        "long_loans": ("A002201000", "长期借款"),
        "noncurrent_liabilities": ("A002200000", "非流动负债合计"),
        "total_liabilities": ("A002000000", "负债合计"),
        "share_capital": ("A003101000", "实收资本(或股本)"),
        "capital_reserve": ("A003102000", "资本公积"),
        "surplus_reserve": ("A003103000", "盈余公积"),
        "undistributed_profit": ("A003105000", "未分配利润"),
        "parent_equity": ("A003100000", "归属于母公司所有者权益合计"),
        "equity": ("A003000000", "所有者权益合计"),
    },
    "FS_Comins": {
        "total_revenue": ("B001100000", "营业总收入"),
        "revenue": ("B001101000", "营业收入"),
        "total_cost": ("B001200000", "营业总成本"),
        "cost_of_sales": ("B001201000", "营业成本"),
        "selling_expense": ("B001209000", "销售费用"),
        "admin_expense": ("B001210000", "管理费用"),
        "research_expense": ("B001216000", "研发费用"),
        "finance_expense": ("B001211000", "财务费用"),
        "impairment": ("B001212000", "资产减值损失"),
        "investment_income": ("B001302000", "投资收益"),
        "operating_profit": ("B001300000", "营业利润"),
        "nonoperating_income": ("B001400000", "营业外收入"),
        "nonoperating_expense": ("B001500000", "营业外支出"),
        "pretax_profit": ("B001000000", "利润总额"),
        "income_tax": ("B002100000", "所得税费用"),
        "net_profit": ("B002000000", "净利润"),
        "parent_profit": ("B002000101", "归属于母公司所有者的净利润"),
    },
    "FS_Comscfd": {
        "cash_from_sales": ("C001001000", "销售商品、提供劳务收到的现金"),
        "operating_cash_flow": ("C001000000", "经营活动产生的现金流量净额"),
        "net_cash_flow": ("C005000000", "现金及现金等价物净增加额"),
        "cash_equivalents": ("C006000000", "期末现金及现金等价物余额"),
    },
}
# Code: (Chinese name, numerator, denominator).
RATIO_FIELDS = {
    "FI_T1": {
        "F010101A": ("流动比率", "current_assets", "current_liabilities"),
        "F011201A": ("资产负债率", "total_liabilities", "total_assets"),
    },
    "FI_T5": {
        "F050201B": ("总资产净利润率(ROA)A", "net_profit", "total_assets"),
        "F050501B": ("净资产收益率A", "net_profit", "equity"),
    },
    "FI_T10": {"F100401A": ("市净率", "market_value", "equity")},
}
CHINESE_NAMES = {
    "Stkcd": "证券代码",
    "Stknme": "证券简称",
    "Accper": "统计截止日期",
    "Typrep": "报表类型",
    "Reptyp": "报告类型",
    "Annodt": "报告公布日期",
    "Audittyp": "审计意见类型",
    "Trdynt": "交易年份",
    "Ysmvttl": "年个股总市值",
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
    **{code: name for table in STATEMENT_FIELDS.values() for code, name in table.values()},
    **{code: name for table in RATIO_FIELDS.values() for code, (name, _, _) in table.items()},
}


def unit_of(code: str) -> str:
    """The entry in an xlsx file's third row."""
    if code == "Ysmvttl":
        return "千元"
    return "元" if code.startswith(("A00", "B00", "C00", "F0201")) else "没有单位"
