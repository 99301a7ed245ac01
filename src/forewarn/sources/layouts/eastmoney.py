"""The layouts of Eastmoney's statements, as akshare passes them on.

Eastmoney refiles a period when a later report repeats it, under that later report's line items.
Which field holds a figure so tells of the future, and each item is rebuilt from all of them.
"""

import pandas as pd

from forewarn.sources.layouts.layout import Columns, Drop, Layout, Role
from forewarn.sources.layouts.lines import split_merged_lines, with_quarters_added
from forewarn.tables import statutory_deadline

FIRM = {"firm_id": ("SECURITY_CODE", "SECUCODE")}
PERIOD: Columns = {**FIRM, "period_end": "REPORT_DATE"}
FILED = {"currency": "CURRENCY", "published_on": "NOTICE_DATE"}
AUDITED = {**FILED, "audit_opinion": "OPINION_TYPE"}
SPAN = {"report": "REPORT_TYPE"}
# A year-to-date report is called 一季报, 中报, 三季报 or 年报.
SINGLE_QUARTERS = ("一季度", "二季度", "三季度", "四季度")

BALANCE = {
    "cash": "MONETARYFUNDS",
    "receivables": "ACCOUNTS_RECE",
    "notes_receivable": "NOTE_RECE",
    "notes_and_receivables": "NOTE_ACCOUNTS_RECE",
    "other_receivables": "TOTAL_OTHER_RECE",
    "sundry_receivables": "OTHER_RECE",
    "prepayments": "PREPAYMENT",
    "inventory": "INVENTORY",
    "current_assets": "TOTAL_CURRENT_ASSETS",
    "fixed_assets": "FIXED_ASSET",
    "construction_in_progress": "CIP",
    "intangibles": "INTANGIBLE_ASSET",
    "goodwill": "GOODWILL",
    "total_assets": "TOTAL_ASSETS",
    "short_loans": "SHORT_LOAN",
    "notes_payable": "NOTE_PAYABLE",
    "payables": "ACCOUNTS_PAYABLE",
    "notes_and_payables": "NOTE_ACCOUNTS_PAYABLE",
    "other_payables": "TOTAL_OTHER_PAYABLE",
    "sundry_payables": "OTHER_PAYABLE",
    "taxes_payable": "TAX_PAYABLE",
    "wages_payable": "STAFF_SALARY_PAYABLE",
    "current_debt_due": "NONCURRENT_LIAB_1YEAR",
    "current_liabilities": "TOTAL_CURRENT_LIAB",
    "long_loans": "LONG_LOAN",
    "noncurrent_liabilities": "TOTAL_NONCURRENT_LIAB",
    "total_liabilities": "TOTAL_LIABILITIES",
    "share_capital": "SHARE_CAPITAL",
    "capital_reserve": "CAPITAL_RESERVE",
    "surplus_reserve": "SURPLUS_RESERVE",
    "undistributed_profit": "UNASSIGN_RPOFIT",
    "parent_equity": "TOTAL_PARENT_EQUITY",
    "equity": "TOTAL_EQUITY",
}
INCOME = {
    "total_revenue": "TOTAL_OPERATE_INCOME",
    "revenue": "OPERATE_INCOME",
    "total_cost": "TOTAL_OPERATE_COST",
    "cost_of_sales": "OPERATE_COST",
    "selling_expense": "SALE_EXPENSE",
    "admin_expense": "MANAGE_EXPENSE",
    "research_expense": "RESEARCH_EXPENSE",
    "finance_expense": "FINANCE_EXPENSE",
    "asset_loss": "ASSET_IMPAIRMENT_LOSS",
    "credit_loss": "CREDIT_IMPAIRMENT_LOSS",
    "asset_gain": "ASSET_IMPAIRMENT_INCOME",
    "credit_gain": "CREDIT_IMPAIRMENT_INCOME",
    "investment_income": "INVEST_INCOME",
    "nonoperating_income": "NONBUSINESS_INCOME",
    "nonoperating_expense": "NONBUSINESS_EXPENSE",
    "operating_profit": "OPERATE_PROFIT",
    "pretax_profit": "TOTAL_PROFIT",
    "income_tax": "INCOME_TAX",
    "net_profit": "NETPROFIT",
    "parent_profit": "PARENT_NETPROFIT",
    "recurring_profit": "DEDUCT_PARENT_NETPROFIT",
}
CASH_FLOW = {
    "cash_from_sales": "SALES_SERVICES",
    "operating_cash_flow": "NETCASH_OPERATE",
    "net_cash_flow": "CCE_ADD",
    "cash_equivalents": "END_CCE",
    "depreciation": "FA_IR_DEPR",
}
# Research costs were part of administration until the third-quarter reports of 2018.
RESEARCH_SHOWN_FROM = pd.Timestamp("2018-09-30")


def _balance(rows: pd.DataFrame) -> pd.DataFrame:
    line = rows.reindex(columns=list(BALANCE))
    return split_merged_lines(rows).assign(
        other_receivables=line["other_receivables"].fillna(line["sundry_receivables"]),
        other_payables=line["other_payables"].fillna(line["sundry_payables"]),
    )


def _dated_in_season(rows: pd.DataFrame, drop: Drop) -> pd.DataFrame:
    """Keeps the dates only of reports that were not yet due at the download.

    Any other may bear the date of a later report that repeated its figures.
    """
    if "published_on" not in rows:
        return rows
    in_season = statutory_deadline(rows["period_end"]) > rows["published_on"].max()
    return rows.assign(published_on=rows["published_on"].where(in_season))


def _by_period(rows: pd.DataFrame, drop: Drop) -> pd.DataFrame:
    rows = _dated_in_season(rows, drop)
    if "report" not in rows or not (single := rows["report"].isin(SINGLE_QUARTERS)).any():
        return rows
    flows = [name for name in (*INCOME, *CASH_FLOW) if name in rows and name != "cash_equivalents"]
    return with_quarters_added(rows, single, flows, drop)


def _income(rows: pd.DataFrame) -> pd.DataFrame:
    line = rows.reindex(columns=list(INCOME))
    loss = line[["asset_loss", "credit_loss"]].sum(axis=1, min_count=1)
    gain = line[["asset_gain", "credit_gain"]].sum(axis=1, min_count=1)
    refiled = line["research_expense"].where(rows["period_end"] < RESEARCH_SHOWN_FROM)
    return rows.assign(
        impairment=loss.fillna(-gain),
        admin_expense=line["admin_expense"] + refiled.fillna(0),
        research_expense=line["research_expense"].where(refiled.isna()),
    )


LAYOUTS = [
    Layout(
        "Eastmoney balance sheet",
        Role.BALANCE,
        PERIOD,
        BALANCE,
        AUDITED,
        _balance,
        _dated_in_season,
    ),
    Layout(
        "Eastmoney income statement",
        Role.INCOME,
        PERIOD,
        INCOME,
        AUDITED | SPAN,
        _income,
        _by_period,
        supplement=frozenset(["net_profit", "finance_expense"]),
    ),
    Layout(
        "Eastmoney cash flow",
        Role.ITEMS,
        PERIOD,
        CASH_FLOW,
        {**FILED, **SPAN, "net_profit": "NETPROFIT"},
        prepare=_by_period,
    ),
    Layout(
        "Eastmoney firm details",
        Role.FIRMS,
        {**FIRM, "format": "ORG_TYPE"},
        optional={"name": "SECURITY_NAME_ABBR"},
    ),
]
