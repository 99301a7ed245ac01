"""What drives the accounts and is never published: firm quality, size and the business cycle."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

QUALITY_PERSISTENCE = 0.72
CYCLE_PERSISTENCE = 0.5
# Only firms on a good run are allowed to list.
LISTING_QUALITY = 0.3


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
