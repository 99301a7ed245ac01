"""The layouts of Tushare's statements. Of a period's versions, the first published is kept."""

import pandas as pd

from forewarn.sources.layouts.layout import PERIOD, Columns, Drop, Layout, Role
from forewarn.sources.layouts.lines import losses_positive, split_merged_lines

KEYS = {"firm_id": "ts_code", "period_end": "end_date"}
VERSION = {"report_type": "report_type", "update_flag": "update_flag"}
DATED: Columns = {**VERSION, "published_on": ("f_ann_date", "ann_date")}
# The other report types are single quarters, next year's comparatives and the parent's figures.
CONSOLIDATED, BEFORE_A_CHANGE = "1", "5"
ORDINARY_FIRM = "1"

BALANCE: Columns = {
    "cash": "money_cap",
    "receivables": "accounts_receiv",
    "notes_receivable": "notes_receiv",
    "notes_and_receivables": "accounts_receiv_bill",
    "other_receivables": ("oth_rcv_total", "oth_receiv"),
    "prepayments": "prepayment",
    "inventory": "inventories",
    "current_assets": "total_cur_assets",
    "fixed_assets": ("fix_assets", "fix_assets_total"),
    "construction_in_progress": ("cip", "cip_total"),
    "intangibles": "intan_assets",
    "goodwill": "goodwill",
    "total_assets": "total_assets",
    "short_loans": "st_borr",
    "notes_payable": "notes_payable",
    "payables": "acct_payable",
    "notes_and_payables": "accounts_pay",
    "other_payables": ("oth_pay_total", "oth_payable"),
    "taxes_payable": "taxes_payable",
    "wages_payable": "payroll_payable",
    "current_debt_due": "non_cur_liab_due_1y",
    "current_liabilities": "total_cur_liab",
    "long_loans": "lt_borr",
    "noncurrent_liabilities": "total_ncl",
    "total_liabilities": "total_liab",
    "capital_reserve": "cap_rese",
    "surplus_reserve": "surplus_rese",
    "undistributed_profit": "undistr_porfit",
    "parent_equity": "total_hldr_eqy_exc_min_int",
    "equity": "total_hldr_eqy_inc_min_int",
}
INCOME = {
    "total_revenue": "total_revenue",
    "revenue": "revenue",
    "total_cost": "total_cogs",
    "cost_of_sales": "oper_cost",
    "selling_expense": "sell_exp",
    "admin_expense": "admin_exp",
    "finance_expense": "fin_exp",
    "impairment": "assets_impair_loss",
    "investment_income": "invest_income",
    "operating_profit": "operate_profit",
    "nonoperating_income": "non_oper_income",
    "nonoperating_expense": "non_oper_exp",
    "pretax_profit": "total_profit",
    "income_tax": "income_tax",
    "net_profit": "n_income",
    "parent_profit": "n_income_attr_p",
}
# Other tables have these too, so they do not make a table a statement.
SHARES = {"share_capital": "total_share"}
SHARED_COSTS = {"research_expense": "rd_exp", "credit_impairment": "credit_impa_loss"}
CASH_FLOW = {
    "cash_from_sales": "c_fr_sale_sg",
    "operating_cash_flow": "n_cashflow_act",
    "net_cash_flow": "n_incr_cash_cash_equ",
    "cash_equivalents": "c_cash_equ_end_period",
    "depreciation": "depr_fa_coga_dpba",
}


def preference(rows: pd.DataFrame) -> pd.Series:
    """Where each row's report type comes among those that are read; missing for the others."""
    kind = rows.reindex(columns=["report_type"])["report_type"].astype("str")
    return kind.fillna(CONSOLIDATED).map({BEFORE_A_CHANGE: 0, CONSOLIDATED: 1})


def first_published(rows: pd.DataFrame, drop: Drop) -> pd.DataFrame:
    """The figures before a change if there are any, else the earliest, else the one not updated."""
    rows = rows.assign(report_type=preference(rows))
    rows = drop(rows, rows["report_type"].isna(), "not the consolidated report of a period")
    order = [name for name in ("report_type", "published_on", "update_flag") if name in rows]
    rank = rows.groupby(order, dropna=False).ngroup()
    period = [rows[key] for key in PERIOD]
    if "published_on" in rows:
        # The earlier figures may carry the day of the change.
        rows = rows.assign(published_on=rows["published_on"].groupby(period).transform("min"))
    rows = drop(rows, rank > rank.groupby(period).transform("min"), "later version")
    return rows.drop(columns=list(VERSION), errors="ignore")


def _with_format(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(format=rows["format"].replace(ORDINARY_FIRM, "通用"))


LAYOUTS = [
    Layout(
        "Tushare balancesheet",
        Role.BALANCE,
        KEYS,
        BALANCE,
        {**DATED, **SHARES},
        split_merged_lines,
        first_published,
    ),
    Layout(
        "Tushare income",
        Role.INCOME,
        KEYS,
        INCOME,
        {**DATED, **SHARED_COSTS},
        losses_positive,
        first_published,
    ),
    Layout("Tushare cashflow", Role.ITEMS, KEYS, CASH_FLOW, DATED, prepare=first_published),
    Layout(
        "Tushare fina_indicator",
        Role.ITEMS,
        KEYS,
        {"recurring_profit": "profit_dedt"},
        DATED,
        prepare=first_published,
        beside=True,
    ),
    Layout(
        "Tushare fina_audit",
        Role.ITEMS,
        KEYS,
        {"audit_opinion": "audit_result"},
        DATED,
        prepare=first_published,
        beside=True,
    ),
    Layout(
        "Tushare kind of firm",
        Role.FIRMS,
        {"firm_id": "ts_code", "format": "comp_type"},
        derive=_with_format,
    ),
]
