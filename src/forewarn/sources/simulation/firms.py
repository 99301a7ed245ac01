"""The simulated firms: who they are, and the hidden quality, size and cycle behind the accounts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.sources.simulation.settings import DemoConfig

# CSRC 2012 code: (share of firms, revenue over assets, exposure to the business cycle).
INDUSTRIES = {
    "A01": (0.03, 0.5, 0.6),
    "B06": (0.04, 0.6, 1.8),
    "C26": (0.13, 0.7, 1.4),
    "C27": (0.10, 0.6, 0.3),
    "C35": (0.15, 0.6, 1.2),
    "C39": (0.16, 0.7, 1.0),
    "D44": (0.05, 0.4, 0.5),
    "E48": (0.04, 0.7, 1.1),
    "F52": (0.08, 1.2, 0.7),
    "G54": (0.04, 0.4, 0.9),
    "I65": (0.09, 0.6, 0.8),
    "J66": (0.02, 0.1, 0.5),
    "K70": (0.07, 0.3, 1.5),
}
CODES = {
    "shanghai": np.r_[600_000:602_000, 603_000:604_000, 605_000:606_000],
    "shenzhen": np.r_[1:5000],
    "chinext": np.r_[300_001:310_000],
}
MARKET_OPENED = np.datetime64("1991-01-02")
CHINEXT_OPENED = np.datetime64("2009-10-30")
LISTED_AT_START = 0.55
CHINEXT_SHARE_OF_LISTINGS = 0.35
QUALITY_PERSISTENCE = 0.72
CYCLE_PERSISTENCE = 0.5
# Only firms on a good run are allowed to list.
LISTING_QUALITY = 0.3


def draw_firms(config: DemoConfig, rng: np.random.Generator) -> pd.DataFrame:
    """One row per firm, in order of listing, with the traits that never change."""
    listed_on = np.sort(_listing_dates(config, rng))
    market = rng.choice(["shanghai", "shenzhen"], config.firms)
    chinext = (listed_on >= CHINEXT_OPENED) & (rng.random(config.firms) < CHINEXT_SHARE_OF_LISTINGS)
    firms = pd.DataFrame({"market": np.where(chinext, "chinext", market), "listed_on": listed_on})
    share, turnover, cyclicality = np.array(list(INDUSTRIES.values())).T
    industry = rng.choice(len(INDUSTRIES), config.firms, p=share)
    return firms.assign(
        firm_id=firms.groupby("market")["market"].transform(_codes),
        name=[f"模拟{number:04d}" for number in range(1, config.firms + 1)],
        board=np.where(chinext, "chinext", "main"),
        industry=np.array(list(INDUSTRIES))[industry],
        turnover=turnover[industry] * rng.lognormal(0, 0.35, config.firms),
        cyclicality=cyclicality[industry],
    )


def _codes(market: pd.Series) -> list[str]:
    """A market's codes in turn. Once they run out, they come round again with a suffix."""
    codes = CODES[market.iloc[0]]
    turns = (divmod(number, len(codes)) for number in range(len(market)))
    return [f"{codes[at]:06}" + (f"S{lap}" if lap else "") for lap, at in turns]


def _listing_dates(config: DemoConfig, rng: np.random.Generator) -> np.ndarray:
    start = np.datetime64(f"{config.first_year}-01-01")
    end = np.datetime64(f"{config.last_year}-12-31")
    established = np.arange(config.firms) < LISTED_AT_START * config.firms
    earliest = np.where(established, MARKET_OPENED, start)
    days = (np.where(established, start, end) - earliest).astype(int)
    return (earliest + rng.integers(days).astype("timedelta64[D]")).astype("datetime64[us]")


@dataclass(frozen=True)
class Business:
    """The hidden state of every firm in one year."""

    # Roughly standard normal; higher is healthier. It reverts towards ``character``.
    quality: np.ndarray
    character: np.ndarray
    # The assets that the business needs, in yuan.
    size: np.ndarray
    # The log of the share of normal sales that is made: 0, or far below after a collapse.
    activity: np.ndarray
    cycle: float


def found_businesses(firms: pd.DataFrame, rng: np.random.Generator) -> Business:
    """The state before the first simulated year."""
    count = len(firms)
    character = rng.normal(0, 0.45, count)
    typical_size = np.where(firms["board"] == "chinext", 6e8, 9e8)
    return Business(
        quality=character + rng.normal(0, 0.85, count),
        character=character,
        size=typical_size * np.exp(0.4 * character + rng.normal(0, 0.95, count)),
        activity=np.zeros(count),
        cycle=0.0,
    )


def next_year(
    last: Business, firms: pd.DataFrame, listed: np.ndarray, rng: np.random.Generator
) -> Business:
    """The state a year later. ``listed`` marks the firms that were listed when the year began."""
    count = len(firms)
    cycle = CYCLE_PERSISTENCE * last.cycle + rng.normal(0, 0.85)
    quality = last.character + QUALITY_PERSISTENCE * (last.quality - last.character)
    quality += rng.normal(0, 0.6, count) + 0.1 * cycle * firms["cyclicality"].to_numpy()
    quality = np.where(listed, quality, LISTING_QUALITY + 0.5 * np.abs(quality))
    collapses = rng.random(count) < expit(-4.7 - 1.6 * quality)
    growth = 0.06 + 0.06 * quality + rng.normal(0, 0.08, count)
    return Business(
        quality=quality,
        character=last.character,
        size=last.size * np.exp(np.where(listed, growth, 0.3 * growth)),
        activity=0.7 * last.activity - collapses * rng.uniform(0.8, 2.8, count),
        cycle=cycle,
    )
