"""A year's income statements, as arrays of (quarter, firm) in whole yuan, year to date."""

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.sources.simulation.firms import Business

Items = dict[str, np.ndarray]

SEASONS = np.array([[0.21], [0.25], [0.25], [0.29]])
ELAPSED = np.array([[0.25], [0.5], [0.75], [1.0]])
YEAR_END = np.array([[0], [0], [0], [1]])
INTEREST_RATE = 0.05
TAX_RATE = 0.2
PARENT_SHARE = 0.94
COSTS = (
    "cost_of_sales",
    "selling_expense",
    "admin_expense",
    "research_expense",
    "finance_expense",
    "impairment",
)


def income_statements(
    business: Business, firms: pd.DataFrame, opening: Items, rng: np.random.Generator
) -> Items:
    """The four reports of a year. ``opening`` is the annual report of the year before."""
    items = _trading(business, firms["turnover"].to_numpy(), rng)
    debt = opening["short_loans"] + opening["current_debt_due"] + opening["long_loans"]
    items |= {
        "finance_expense": ELAPSED * INTEREST_RATE * debt,
        "impairment": _impairment(business, rng),
        "depreciation": ELAPSED * 0.07 * opening["fixed_assets"],
        "investment_income": _occasional(business.size, 0.003, rng),
        "nonoperating_income": _occasional(business.size, 0.003, rng),
        "nonoperating_expense": _occasional(business.size, 0.001, rng),
    }
    items = {item: amount.round() for item, amount in items.items()}
    gain = _gain_to_avoid_a_loss(_subtotals(items)["pretax_profit"][-1], business, opening, rng)
    items["nonoperating_income"] += YEAR_END * gain.round()
    return items | _subtotals(items)


def _trading(business: Business, turnover: np.ndarray, rng: np.random.Generator) -> Items:
    size, quality, count = business.size, business.quality, len(turnover)
    demand = 0.08 * quality + business.activity + rng.normal(0, 0.08, (4, count))
    revenue = (SEASONS * size * turnover * np.exp(demand)).cumsum(axis=0)
    return_on_assets = 0.048 + 0.04 * quality + 0.02 * business.activity
    return_on_assets = return_on_assets + rng.normal(0, 0.025, (4, count))
    profit = (SEASONS * size * return_on_assets).cumsum(axis=0)
    overheads = {
        "selling_expense": revenue * rng.uniform(0.03, 0.06, count),
        "admin_expense": revenue * 0.03 + ELAPSED * size * rng.uniform(0.01, 0.02, count),
        "research_expense": revenue * rng.uniform(0.01, 0.03, count),
    }
    cost_of_sales = np.maximum(revenue - profit - sum(overheads.values()), 0.2 * revenue)
    return {"revenue": revenue, "cost_of_sales": cost_of_sales, **overheads}


def _impairment(business: Business, rng: np.random.Generator) -> np.ndarray:
    """Routine provisions, and now and then a large write-off that waits for the audit."""
    count = len(business.size)
    writes_off = rng.random(count) < expit(-3.4 - 1.4 * business.quality)
    write_off = writes_off * np.minimum(rng.lognormal(np.log(0.08), 1.0, count), 0.7)
    return _occasional(business.size, 0.003, rng) + YEAR_END * write_off * business.size


def _occasional(size: np.ndarray, yearly_share: float, rng: np.random.Generator) -> np.ndarray:
    return rng.gamma(0.25, yearly_share, (4, len(size))).cumsum(axis=0) * size


def _gain_to_avoid_a_loss(
    pretax_profit: np.ndarray, business: Business, opening: Items, rng: np.random.Generator
) -> np.ndarray:
    """A subsidy or asset sale that turns a loss into a sliver of profit.

    Firms try hardest after a loss, and a small gap is easier to fill.
    """
    gap = -pretax_profit / business.size
    chance = np.where(opening["parent_profit"] < 0, 0.6, 0.55) * np.exp(-4 * np.abs(gap))
    found = (gap > 0) & (rng.random(len(gap)) < chance)
    return found * (gap + rng.uniform(0.001, 0.01, len(gap))) * business.size


def _subtotals(items: Items) -> Items:
    total_cost = np.sum([items[cost] for cost in COSTS], axis=0)
    operating_profit = items["revenue"] - total_cost + items["investment_income"]
    nonoperating = items["nonoperating_income"] - items["nonoperating_expense"]
    pretax_profit = operating_profit + nonoperating
    income_tax = (TAX_RATE * pretax_profit.clip(min=0)).round()
    net_profit = pretax_profit - income_tax
    return {
        "total_revenue": items["revenue"],
        "total_cost": total_cost,
        "operating_profit": operating_profit,
        "pretax_profit": pretax_profit,
        "income_tax": income_tax,
        "net_profit": net_profit,
        "parent_profit": (PARENT_SHARE * net_profit).round(),
        "recurring_profit": (PARENT_SHARE * (net_profit - (1 - TAX_RATE) * nonoperating)).round(),
    }
