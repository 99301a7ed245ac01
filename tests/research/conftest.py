import numpy as np
import pytest

from forewarn.panel.labels import label
from forewarn.tables import KEY
from tests.in_memory import compute, demo_market


@pytest.fixture(scope="session")
def demo():
    """A small demo market's tables. ``planted`` knows the outcome at T-2, and ``noise`` nothing."""
    market = demo_market(firms=300, first_year=2009)
    names = ["outcomes", "folds", "panel", "sentiment", "tokens", "target", "statuses"]
    made = compute(names, market, horizons=2, backtest={"first_year": 2018})
    event = made["outcomes"][KEY].assign(event=label(made["outcomes"], 2))
    event = made["panel"][KEY].merge(event, how="left")["event"].fillna(0).to_numpy()
    planted, noise = np.random.default_rng(1).normal(size=(2, len(event)))
    financial = made["panel"].assign(planted=planted + 2.5 * event, noise=noise)
    tables = {"financial": financial, "sentiment": made["sentiment"], "text": made["tokens"]}
    return made | {"tables": tables, "firms": market.firms, "market": market}
