"""Rows that stand in for a report: terminals write zeros where a firm has published nothing."""

import pandas as pd

from forewarn.sources.layouts.layout import Layout, Role
from forewarn.tables import BALANCE_ITEMS, FLOW_ITEMS

STATEMENTS = (Role.BALANCE, Role.INCOME)
# Vendors fill these in from other records, so they do not show that there is a statement.
BESIDE = ["share_capital", "audit_opinion", "audit_disclaimed"]
CASH_FLOW = [
    *("cash_from_sales", "operating_cash_flow", "net_cash_flow"),
    *("cash_equivalents", "depreciation"),
]
INCOME = [item for item in FLOW_ITEMS if item not in CASH_FLOW]
# Any other line can truly be 0, and a file may hold nothing but that line.
TOTALS = [
    *("total_assets", "equity", "parent_equity", "operating_cash_flow"),
    *("operating_profit", "pretax_profit", "net_profit", "parent_profit"),
]


def _lines(layout: Layout, rows: pd.DataFrame) -> list[pd.Index]:
    """The columns of each statement that a table holds."""
    amounts = rows.columns[rows.dtypes == "float64"].difference(BESIDE)
    if layout.role in STATEMENTS:
        return [amounts]
    return [amounts.intersection(list(items)) for items in (BALANCE_ITEMS, INCOME, CASH_FLOW)]


def with_zeros_blank(layout: Layout, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with each statement that is nothing but zeros left blank."""
    if not any(rows[total].eq(0).any() for total in TOTALS if total in rows):
        return rows
    no_assets = rows["total_assets"].eq(0) if "total_assets" in rows else False
    for names in _lines(layout, rows):
        lines = rows[names]
        zeros = lines.eq(0).sum(axis=1)
        blank = (zeros == lines.count(axis=1)) & lines.filter(TOTALS).eq(0).any(axis=1)
        blank &= (zeros > 1) | no_assets  # One zero alone can be a rounded figure.
        rows = rows.assign(**{name: lines[name].mask(blank) for name in names})
    return rows


def has_no_statement(layout: Layout, rows: pd.DataFrame) -> pd.Series:
    """Which rows of a balance sheet or an income statement have none of its own lines."""
    names = _lines(layout, rows)[0]
    return rows[names].isna().all(axis=1) & (len(names) > 0)
