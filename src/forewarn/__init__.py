"""Backtested early warning of financial distress in listed companies.

``load`` reads a folder of raw files as a ``Study``, which backtests and fits models. ``load_model``
opens a saved ``Model``, which makes watchlists.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from forewarn.study import Backtest, Model, Study, load, load_model

__version__ = "0.2.0"
__all__ = ["Backtest", "Model", "Study", "load", "load_model"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that a worker or a command loads only what it needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("forewarn.study"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
