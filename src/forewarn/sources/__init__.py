"""Any user's files as canonical tables."""

from forewarn.sources.config import SourceConfig
from forewarn.sources.reader import read_market

__all__ = ["SourceConfig", "read_market"]
