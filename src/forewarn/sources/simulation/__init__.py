"""A simulated A-share market, written as CSMAR files, for users who have no data yet."""

from forewarn.sources.simulation.files import write_demo_market
from forewarn.sources.simulation.market import SimulatedMarket, simulate_market
from forewarn.sources.simulation.settings import DemoConfig

__all__ = ["DemoConfig", "SimulatedMarket", "simulate_market", "write_demo_market"]
