"""The layout of Compustat's annual file, in its industrial format. Amounts stay in millions."""

import pandas as pd

from forewarn.sources.layouts.layout import Columns, Drop, Layout, Role

# The rows that hold a report as it was filed. The others repeat it for financial services,
# restate it in summary, or leave out subsidiaries.
STANDARD = {"indfmt": "INDL", "datafmt": "STD", "consol": "C", "popsrc": "D"}
FINANCE_SIC = (6000, 6999)

ITEMS: Columns = {
    "cash": "che",
    "receivables": "rect",
    "inventory": "invt",
    "current_assets": "act",
    "fixed_assets": "ppent",
    "intangibles": "intano",
    "goodwill": "gdwl",
    "total_assets": "at",
    "short_loans": "dlc",
    "payables": "ap",
    "taxes_payable": "txp",
    "current_liabilities": "lct",
    "long_loans": "dltt",
    "total_liabilities": "lt",
    "share_capital": "csho",
    "retained_earnings": "re",
    "parent_equity": "seq",
    "equity": "teq",
    "total_revenue": "revt",
    "revenue": "sale",
    "total_cost": "xopr",
    "cost_of_sales": "cogs",
    "research_expense": "xrd",
    "finance_expense": "xint",
    "depreciation": "dp",
    "operating_profit": "oiadp",
    "ebit": "ebit",
    "pretax_profit": "pi",
    "income_tax": "txt",
    "net_profit": "ni",
    "operating_cash_flow": "oancf",
    "net_cash_flow": "chech",
    "market_value": "mkvalt",
}


def _industrial(rows: pd.DataFrame, drop: Drop) -> pd.DataFrame:
    for column, standard in STANDARD.items():
        if column in rows:
            other = rows[column].fillna(standard) != standard
            rows = drop(rows, other, f"{column} is not {standard}").drop(columns=column)
    return rows


def _with_market_value(rows: pd.DataFrame) -> pd.DataFrame:
    """mkvalt is blank before 1998."""
    line = rows.reindex(columns=["market_value", "price", "share_capital"])
    worth = line["market_value"].fillna(line["price"] * line["share_capital"])
    return rows.assign(market_value=worth)


def _with_format(rows: pd.DataFrame) -> pd.DataFrame:
    sic = rows.reindex(columns=["sic"])["sic"]
    kind = sic.between(*FINANCE_SIC).map({True: "finance", False: "通用"})
    return rows.assign(format=kind.where(sic.notna()))


# fyear cannot stand in for datadate: a year that ends in May 2020 is its 2019.
ANNUAL = Layout(
    "Compustat annual",
    Role.PANEL,
    {"firm_id": "gvkey", "period_end": "datadate"},
    ITEMS,
    {"price": "prcc_f", **{column: column for column in STANDARD}},
    _with_market_value,
    _industrial,
    a_share=False,
)
LAYOUTS = [
    ANNUAL,
    Layout(
        "Compustat company",
        Role.FIRMS,
        {"firm_id": "gvkey"},
        {"name": "conm", "sic": ("sic", "sich")},
        derive=_with_format,
        a_share=False,
    ),
]
