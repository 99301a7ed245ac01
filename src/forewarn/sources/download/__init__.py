"""Real A-share data for users without a CSMAR licence. The clients are imported on first use."""

from forewarn.sources.download.fetcher import DownloadConfig
from forewarn.sources.download.market import download_market

__all__ = ["DownloadConfig", "download_market"]
