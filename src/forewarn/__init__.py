"""Backtested early warning of financial distress in listed companies.

``load`` reads a folder of raw files as a ``Study``, which backtests and fits models. ``load_model``
opens a saved ``Model``, which makes watchlists.
"""

# Lazy, so that a worker or a command loads only what it needs.
lazy from forewarn.study import Backtest, Model, Study, load, load_model

__version__ = "0.2.0"
__all__ = ["Backtest", "Model", "Study", "load", "load_model"]
