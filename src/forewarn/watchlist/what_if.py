"""Changes to firms' statements, carried through profit, equity and assets."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.indicators import INDICATORS
from forewarn.indicators.reports import with_identities
from forewarn.sources.code_lists import UNTITLED, read_holdings
from forewarn.sources.formats.cells import CellError, decimal_mark, numbers
from forewarn.sources.formats.units import stated_unit
from forewarn.tables import BALANCE_ITEMS, Market

_PROFITS = (
    "operating_profit",
    "ebit",
    "pretax_profit",
    "net_profit",
    "parent_profit",
    "recurring_profit",
)
_EQUITY = ("undistributed_profit", "retained_earnings", "parent_equity", "equity")
_CURRENT_ASSETS = ("cash", "receivables", "other_receivables", "prepayments", "inventory")
_ASSETS = (*_CURRENT_ASSETS, "fixed_assets", "construction_in_progress", "intangibles", "goodwill")
_EXPENSES = (
    "cost_of_sales",
    "selling_expense",
    "admin_expense",
    "research_expense",
    "finance_expense",
)
_LOANS = {"short_loans": "current_liabilities", "long_loans": "noncurrent_liabilities"}
# Total assets beyond this are not in thousands or millions.
_IN_SINGLE_UNITS = 1e7
CHANGEABLE = ("net_profit", "revenue", *_EXPENSES, *_ASSETS, *_LOANS)


class Change(NamedTuple):
    """By an amount in the statements' unit, or by a share of the item if it is ``relative``."""

    firm_id: str
    item: str
    by: float
    relative: bool


def parse_change(firm_id: str, item: object, by: object, decimal: str = ".") -> Change:
    """
    >>> parse_change("000001", "Revenue", "-30%")
    Change(firm_id='000001', item='revenue', by=-0.3, relative=True)
    """
    name, text = str(item).strip().lower().replace(" ", "_"), str(by).strip().replace("％", "%")
    if name not in CHANGEABLE:
        close = get_close_matches(name, CHANGEABLE, n=1)
        raise ForewarnError(
            f"The what-if for {firm_id} changes '{item}', which is not an item that it can change. "
            + (f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(CHANGEABLE)}.")
        )
    try:
        number = float(numbers(pd.Series([text.replace("%", "")]), decimal).iloc[0])
    except CellError:
        number = np.nan
    relative = "%" in text
    if not np.isfinite(number):
        raise ForewarnError(
            f"The what-if for {firm_id} changes {name} by '{by}'. Give an amount, as -200000000, "
            "or a percentage, as -30%."
        )
    return Change(firm_id, name, number / 100 if relative else number, relative)


def read_changes(path: Path, firms: pd.DataFrame) -> list[Change]:
    """From a csv or Excel file with the columns ``code``, ``item`` and ``change``."""
    sheets, grids = read_holdings(path, firms)
    return [change for name, rows in sheets.items() for change in _changes(name, rows, grids[name])]


def _changes(sheet: str, rows: pd.DataFrame, grid: pd.DataFrame) -> list[Change]:
    table = rows.rename(columns=str.lower)
    if sorted(table.columns[table.columns.isin(["item", "change"])]) != ["change", "item"]:
        raise ForewarnError(
            f"The what-if file {sheet} needs the columns code, item and change, once each and "
            "filled in."
        )
    untitled = table.filter(regex=UNTITLED).dropna(how="all")
    if len(untitled):
        raise ForewarnError(
            f"In the what-if file {sheet}, the row of {table.at[untitled.index[0], 'firm_id']} has "
            "more cells than there are titles. Write amounts without commas, as -200000000."
        )
    # Amounts and percentages share a column, so a unit for the whole of it cannot be applied.
    for cell in grid.stack().dropna():
        if cell not in rows.columns and stated_unit(cell):
            raise ForewarnError(
                f"The what-if file {sheet} states a unit apart from its changes, in '{cell}'. "
                "Delete that, and write each change in full, as -15000000, -1500万 or -30%."
            )
    table = table[["firm_id", "item", "change"]]
    if (lacking := table.isna().any(axis=1)).any():
        raise ForewarnError(
            f"In the what-if file {sheet}, row {lacking.idxmax()} lacks its code, item or change. "
            "Fill it in or delete the row."
        )
    decimal = decimal_mark([table["change"]]) or "."
    return [parse_change(firm, item, by, decimal) for firm, item, by in table.to_numpy()]


def _entries(item: str, amount: float, report: Mapping[str, float]) -> Counter[str]:
    """The double entry behind one change, with no tax. Profit other than a write-off is cash."""
    entries: Counter[str] = Counter()

    def post(value: float, *items: str) -> None:
        entries.update(dict.fromkeys(items, value))

    profit, asset = amount, "cash"
    if item in _LOANS:
        post(amount, item, _LOANS[item], "total_liabilities")
        profit = 0
    elif item in _ASSETS:
        post(-amount, "impairment", "total_cost")
        asset = item
    elif item in _EXPENSES:
        post(amount, item, "total_cost")
        post(amount * (item == "finance_expense"), "ebit")
        profit = amount = -amount
    elif item == "revenue":
        cost = amount * np.nan_to_num(
            report["cost_of_sales"] / report["revenue"], posinf=0, neginf=0
        )
        post(amount, "revenue", "total_revenue")
        post(cost, "cost_of_sales", "total_cost")
        profit = amount = amount - cost
    else:
        post(-amount, "total_cost")
    post(profit, *_PROFITS, *_EQUITY)
    post(profit * (item not in _ASSETS), "operating_cash_flow")
    post(amount, asset, "total_assets", *["current_assets"] * (asset in _CURRENT_ASSETS))
    post(amount * (asset == "cash"), "cash_equivalents", "net_cash_flow")
    return entries


def _posted(report: pd.Series, entries: Mapping[str, float]) -> pd.Series:
    """A line that the report lacks stays blank. Cash that runs out is borrowed."""
    report = report + pd.Series(entries, dtype=float).reindex(report.index, fill_value=0)
    if report["cash"] < 0:
        report["short_loans"] = np.nan_to_num(report["short_loans"])
        return _posted(report, _entries("short_loans", -report["cash"], report))
    return report


def _as_share(change: Change, report: pd.Series) -> Change:
    """A spreadsheet stores -30% as -0.3, and no one asks about less than one yuan."""
    if not report["total_assets"] > _IN_SINGLE_UNITS:
        raise ForewarnError(
            f"The what-if changes {change.item} of {change.firm_id} by {change.by}, which could be "
            "an amount or a share. Write a percentage as text, as -30%, or an amount beyond 1."
        )
    return change._replace(relative=True)


def _changed(reports: pd.DataFrame, change: Change) -> pd.DataFrame:
    """The annual report, first of ``reports``, changes. Later balance sheets inherit that.

    A relative change to revenue or to an expense goes on through the interim reports.
    """
    annual, item = reports.iloc[0], change.item
    if not change.relative and 0 < abs(change.by) <= 1:
        change = _as_share(change, annual)
    if np.isnan(annual[item]) and (change.relative or item in _ASSETS):
        raise ForewarnError(
            f"The what-if changes {item} of {change.firm_id}, whose annual report has none."
        )
    amount = change.by * abs(annual[item]) if change.relative else change.by
    if item != "net_profit" and annual[item] + amount < -1e-6 * abs(amount):
        raise ForewarnError(
            f"The what-if takes {item} of {change.firm_id} below zero: it is {annual[item]:,.0f}."
        )
    if item in _LOANS:
        reports = reports.fillna({item: 0})
    entries = _entries(item, amount, annual)
    inherited = {name: value for name, value in entries.items() if name in BALANCE_ITEMS}
    changed = [_posted(reports.iloc[0], entries)]
    for _, interim in reports.iloc[1:].iterrows():
        later = Counter(inherited)
        if change.relative and item in ("revenue", *_EXPENSES):
            later.update(_entries(item, np.nan_to_num(change.by * interim[item]), interim))
        changed.append(_posted(interim, later))
    return pd.DataFrame(changed).set_axis(reports.index)


def with_changes(market: Market, rows: pd.DataFrame, changes: list[Change]) -> Market:
    """The market as if the annual reports behind ``rows`` had shown the changes."""
    statements, years = market.statements, rows.set_index("firm_id")["fiscal_year"]
    for change in changes:
        if change.firm_id not in years:
            raise ForewarnError(
                f"The what-if names {change.firm_id}, which is not ranked on that day. "
                "set_apart.csv gives the reason for every listed firm that is not."
            )
        year_end = pd.Timestamp(f"{years[change.firm_id]}-12-31")
        own = statements[
            (statements["firm_id"] == change.firm_id) & (statements["period_end"] >= year_end)
        ]
        if year_end not in own["period_end"].array:
            raise ForewarnError(
                f"A what-if needs statement items, and {change.firm_id} has only ratios."
            )
        reports = _changed(with_identities(own.sort_values("period_end")), change)
        statements = pd.concat([statements.drop(own.index), own.assign(**reports)])
    # A vendor's ratios would win over those from the changed statements.
    ratios = market.ratios
    stale = ratios["firm_id"].isin([change.firm_id for change in changes])
    stale &= ratios["period_end"].dt.year == ratios["firm_id"].map(years)
    vendor = ratios.columns.intersection(list(INDICATORS))
    return replace(
        market, statements=statements, ratios=ratios.assign(**ratios[vendor].mask(stale))
    )
