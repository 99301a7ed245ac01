"""Real A-share data for users without a CSMAR licence. The clients are imported on first use."""

from forewarn.sources.download.market import download_market
from forewarn.sources.download.settings import DownloadConfig

__all__ = ["DownloadConfig", "download_market"]
