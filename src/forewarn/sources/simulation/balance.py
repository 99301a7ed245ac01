"""A year's balance sheets and cash flows, as arrays of (quarter, firm) in whole yuan.

Equity rolls forward from profit, the business decides the assets, and borrowing fills the gap.
"""

import numpy as np

from forewarn.sources.simulation.firms import Business
from forewarn.sources.simulation.income import ELAPSED, PARENT_SHARE, YEAR_END, Items

# Item: (typical share of the firm's size, change in its log per unit of quality).
CURRENT_ASSETS = {
    "cash": (0.16, 0.25),
    "receivables": (0.12, -0.1),
    "other_receivables": (0.02, -0.4),
    "prepayments": (0.03, 0.0),
    "inventory": (0.15, -0.05),
}
LONG_TERM_ASSETS = {
    "fixed_assets": (0.38, 0.0),
    "construction_in_progress": (0.06, 0.1),
    "intangibles": (0.05, 0.0),
    "goodwill": (0.03, 0.0),
}
TRADE_LIABILITIES = {
    "notes_payable": (0.03, 0.0),
    "payables": (0.11, -0.05),
    "other_payables": (0.04, -0.3),
    "taxes_payable": (0.01, 0.2),
    "wages_payable": (0.01, 0.0),
}
POSITIONS = CURRENT_ASSETS | LONG_TERM_ASSETS | TRADE_LIABILITIES
LOANS = {"short_loans": 0.6, "current_debt_due": 0.1, "long_loans": 0.3}
OPENING_EQUITY = {
    "share_capital": 0.18,
    "capital_reserve": 0.2,
    "surplus_reserve": 0.04,
    "undistributed_profit": 0.1,
    "minority_interest": 0.03,
}
PAYOUT = 0.45
STATUTORY_RESERVE = 0.1
AFTER_MARCH = np.array([[0], [1], [1], [1]])


def draw_habits(count: int, rng: np.random.Generator) -> Items:
    """Each firm's lasting share of its size in each position."""
    habits = {item: share * rng.lognormal(0, 0.45, count) for item, (share, _) in POSITIONS.items()}
    habits["goodwill"] *= rng.random(count) < 0.4
    assets = _total(habits, CURRENT_ASSETS | LONG_TERM_ASSETS)
    return {item: share / assets for item, share in habits.items()}


def opening_balance(business: Business, habits: Items, rng: np.random.Generator) -> Items:
    """The balance sheet from which the first simulated year starts."""
    size = business.size
    funding = size * rng.uniform(0.6, 1.3, len(size))
    equity = {item: (share * funding).round() for item, share in OPENING_EQUITY.items()}
    positions = {item: (share * size).round() for item, share in habits.items()}
    return _close_books(positions | equity) | {"parent_profit": np.zeros(len(size))}


def balance_sheets(
    business: Business,
    habits: Items,
    opening: Items,
    income: Items,
    supported: np.ndarray,
    rng: np.random.Generator,
) -> Items:
    """The four reports of a year. ``supported`` marks the firms whose owners put in new capital."""
    positions = {}
    for item, (_, sensitivity) in POSITIONS.items():
        target = habits[item] * business.size * np.exp(sensitivity * business.quality)
        noise = rng.lognormal(0, 0.06, (4, len(target)))
        positions[item] = ((opening[item] + ELAPSED * (target - opening[item])) * noise).round()
    shortfall = rng.uniform(0.3, 0.7, len(supported)) * business.size - opening["equity"]
    sheets = _close_books(positions | _equity(opening, income, supported * shortfall.clip(min=0)))
    return sheets | _cash_flows(opening, sheets, income)


def _equity(opening: Items, income: Items, new_capital: np.ndarray) -> Items:
    """Dividends and share issues fall in the second quarter, the reserve transfer in the last."""
    distributable = np.minimum(PAYOUT * opening["parent_profit"], opening["undistributed_profit"])
    dividend = AFTER_MARCH * distributable.clip(min=0).round()
    profit = income["parent_profit"]
    reserved = YEAR_END * (STATUTORY_RESERVE * profit.clip(min=0)).round()
    changes = {
        "share_capital": AFTER_MARCH * (0.2 * new_capital).round(),
        "capital_reserve": AFTER_MARCH * (0.8 * new_capital).round(),
        "surplus_reserve": reserved,
        "undistributed_profit": profit - reserved - dividend,
        "minority_interest": income["net_profit"]
        - profit
        - ((1 - PARENT_SHARE) * dividend).round(),
    }
    return {item: opening[item] + change for item, change in changes.items()}


def _close_books(items: Items) -> Items:
    """Borrow what equity and suppliers do not fund, keep any surplus as cash, and add up."""
    equity = _total(items, OPENING_EQUITY)
    trade = _total(items, TRADE_LIABILITIES)
    gap = _total(items, CURRENT_ASSETS | LONG_TERM_ASSETS) - trade - equity
    loans = {item: (share * gap.clip(min=0)).round() for item, share in LOANS.items()}
    debt = _total(loans, LOANS)
    items = items | loans | {"cash": items["cash"] + debt - gap}
    return items | {
        "current_assets": _total(items, CURRENT_ASSETS),
        "total_assets": _total(items, CURRENT_ASSETS | LONG_TERM_ASSETS),
        "current_liabilities": trade + debt - loans["long_loans"],
        "noncurrent_liabilities": loans["long_loans"],
        "total_liabilities": trade + debt,
        "parent_equity": equity - items["minority_interest"],
        "equity": equity,
    }


def _cash_flows(opening: Items, sheets: Items, income: Items) -> Items:
    change = {item: sheets[item] - opening[item] for item in (*POSITIONS, "current_assets")}
    tied_up = change["current_assets"] - change["cash"] - _total(change, TRADE_LIABILITIES)
    added_back = income["depreciation"] + income["impairment"] + income["finance_expense"]
    earned = income["net_profit"] + added_back - income["investment_income"]
    return {
        "cash_from_sales": (income["revenue"] - change["receivables"]).clip(min=0),
        "operating_cash_flow": earned - tied_up,
        "net_cash_flow": change["cash"],
        "cash_equivalents": sheets["cash"],
    }


def _total(items: Items, names: dict) -> np.ndarray:
    return np.sum([items[name] for name in names], axis=0)
