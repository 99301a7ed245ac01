"""What accompanies the statements: opinions, dates, prices, and results announced early."""

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.sources.simulation.exchange import DAY
from forewarn.sources.simulation.firms import Business
from forewarn.sources.simulation.income import Items
from forewarn.tables import ANNOUNCED_ITEMS, DEADLINES, FLASH_REPORT, PRE_ANNOUNCEMENT

# The concern above which an opinion is emphasised, qualified, and adverse or disclaimed.
OPINION_THRESHOLDS = (3.7, 4.9, 6.0)
MONTHLY_VOLATILITY = 0.09
# As on Shanghai's main board, a firm must also warn of a profit that changes by this much.
LARGE_CHANGE = 0.5
# The chance that a pre-announcement leaves out the write-offs, which the auditor then forces.
OPTIMISM_CHANCE = 0.1
FLASH_CHANCE = 0.2
AUDIT_ADJUSTMENT = {PRE_ANNOUNCEMENT: 0.1, FLASH_REPORT: 0.02}
# The first and last day of the new year on which each comes out.
SEASON = {PRE_ANNOUNCEMENT: (10, 30), FLASH_REPORT: (40, 58)}


def audit_opinions(business: Business, annual: Items, rng: np.random.Generator) -> np.ndarray:
    """Opinions on the scale of ``tables.CLEAN`` to ``tables.ADVERSE_OR_DISCLAIMED``."""
    leverage = annual["total_liabilities"] / annual["total_assets"]
    concern = -0.8 * business.quality + 1.5 * (annual["net_profit"] < 0) + leverage.clip(max=1.5)
    return np.digitize(concern + rng.logistic(0, 0.8, len(concern)), OPINION_THRESHOLDS)


def market_values(business: Business, annual: Items, rng: np.random.Generator) -> np.ndarray:
    """Year-end values of the equity. Even an insolvent firm is worth its listing."""
    worth = annual["parent_equity"].clip(min=0) * np.exp(0.7 + 0.25 * business.quality) + 5e8
    return (worth * rng.lognormal(0.25 * business.cycle, 0.3, len(worth))).round(-3)


def publication_dates(year: int, quality: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The dates of a year's four reports. Weak firms file later, and a few miss the deadline."""
    deadlines = np.array(
        [[f"{year + years_later}-{day}"] for years_later, day in DEADLINES.values()],
        "datetime64[D]",
    )
    days_early = rng.integers([[12], [35], [16], [50]], size=(4, len(quality)))
    days_early[-1] = days_early[-1] * 1.6 * expit(quality)
    late = rng.random(len(quality)) < expit(-6 - quality)
    days_early[-1] = np.where(late, -rng.integers(1, 60, len(quality)), days_early[-1])
    return (deadlines - days_early * DAY).astype("datetime64[us]")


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
