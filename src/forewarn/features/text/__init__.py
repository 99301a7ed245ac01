"""Tokens, sentiment and text features."""
