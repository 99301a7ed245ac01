"""What the market learns between reports: monthly prices, and results announced early."""

import numpy as np
import pandas as pd

from forewarn.sources.simulation.exchange import DAY
from forewarn.sources.simulation.income import Items
from forewarn.tables import ANNOUNCED_ITEMS, FLASH_REPORT, PRE_ANNOUNCEMENT

MONTHLY_VOLATILITY = 0.09
# As on Shanghai's main board, a firm must also warn of a profit that changes by this much.
LARGE_CHANGE = 0.5
# The chance that a pre-announcement leaves out the write-offs, which the auditor then forces.
OPTIMISM_CHANCE = 0.1
FLASH_CHANCE = 0.2
AUDIT_ADJUSTMENT = {PRE_ANNOUNCEMENT: 0.1, FLASH_REPORT: 0.02}
# The first and last day of the new year on which each comes out.
SEASON = {PRE_ANNOUNCEMENT: (10, 30), FLASH_REPORT: (40, 58)}


def monthly_prices(year: int, items: Items, opening: Items, rng: np.random.Generator) -> Items:
    """Each firm's price wanders from the last year end's to this one's. Shares have a par of 1."""
    shares = items["share_capital"].repeat(3, axis=0)
    start = np.log(opening["market_value"] / opening["share_capital"])
    steps = rng.normal(0, MONTHLY_VOLATILITY, shares.shape)
    steps += (np.log(items["market_value"][-1] / shares[-1]) - start) / 12 - steps.mean(axis=0)
    close = np.exp(start + steps.cumsum(axis=0))
    month, firm = np.indices(shares.shape)
    ends = pd.date_range(f"{year}-01-01", periods=12, freq="ME", unit="us").to_numpy()
    return {
        "firm": firm,
        "date": ends[month],
        "close": close.round(2),
        "total_return": np.expm1(steps).round(4),
        "market_value": (close * shares).round(-3),
    }


def early_results(year: int, annual: Items, opening: Items, rng: np.random.Generator) -> Items:
    """The year's pre-announcements and flash reports. Their figures are not yet audited."""
    profit, before = annual["parent_profit"], opening["parent_profit"]
    must_warn = (profit < 0) | (before < 0) | (np.abs(profit - before) > LARGE_CHANGE * before)
    volunteers = rng.random(len(profit)) < FLASH_CHANCE
    hidden = (rng.random(len(profit)) < OPTIMISM_CHANCE) * annual["impairment"]
    notices = []
    for kind, announces in ((PRE_ANNOUNCEMENT, must_warn), (FLASH_REPORT, volunteers)):
        error = rng.lognormal(0, AUDIT_ADJUSTMENT[kind], len(profit))
        figures = {item: annual[item] * error for item in ANNOUNCED_ITEMS}
        if kind == PRE_ANNOUNCEMENT:
            figures |= {item: figures[item] + hidden for item in figures if "profit" in item}
        end = np.datetime64(f"{year}-12-31", "us")
        date = end + rng.integers(*SEASON[kind], len(profit), endpoint=True) * DAY
        (firm,) = (announces & (date < annual["published_on"])).nonzero()
        notices.append(
            {"firm": firm, "period_end": np.full(len(firm), end), "date": date[firm]}
            | {"kind": np.full(len(firm), kind), "previous_profit": before[firm]}
            | {item: amounts[firm].round(-4) for item, amounts in figures.items()}
        )
    return stacked(notices)


def stacked(parts: list[Items]) -> Items:
    """Tables of arrays, one under the other."""
    return {name: np.concatenate([part[name].ravel() for part in parts]) for name in parts[0]}
