"""What accompanies the statements: audit opinions, market values and publication dates."""

import numpy as np
from scipy.special import expit

from forewarn.sources.simulation.business import Business
from forewarn.sources.simulation.income import Items
from forewarn.tables import DEADLINES

# The concern above which an opinion is emphasised, qualified, and adverse or disclaimed.
OPINION_THRESHOLDS = (3.7, 4.9, 6.0)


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
    return (deadlines - days_early.astype("timedelta64[D]")).astype("datetime64[us]")
