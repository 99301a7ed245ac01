"""Tokens, sentiment and text features."""

from forewarn.text.measures import describe

__all__ = ["describe"]
