"""A simulated A-share market, written as CSMAR files, for users who have no data yet."""

from forewarn.simulation.files import write_demo_market
from forewarn.simulation.market import SimulatedMarket, simulate_market
from forewarn.simulation.settings import DemoConfig

__all__ = ["DemoConfig", "SimulatedMarket", "simulate_market", "write_demo_market"]
