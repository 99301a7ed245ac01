"""Tokens, sentiment and text features."""

from forewarn.features.text.measures import describe

__all__ = ["describe"]
