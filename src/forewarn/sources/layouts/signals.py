"""The user's tables of dated facts, as layouts made from ``sources.signals``."""

from collections.abc import Iterable

from forewarn.sources.layouts.layout import Layout
from forewarn.sources.signal_config import SignalTable


def signal_layouts(signals: Iterable[SignalTable]) -> dict[Layout, SignalTable]:
    return {}
