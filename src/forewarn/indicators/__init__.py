"""Indicators: each is defined once, as a formula over statement items."""

from forewarn.indicators.registry import GROUPS, INDICATORS, Indicator, with_own

__all__ = ["GROUPS", "INDICATORS", "Indicator", "with_own"]
