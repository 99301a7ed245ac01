"""Backtested early warning of financial distress in listed companies."""

__version__ = "0.1.0"
