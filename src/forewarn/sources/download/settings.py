"""The settings of a download."""

from typing import Literal

from pydantic import Field

from forewarn.config import Config


class DownloadConfig(Config):
    """The ``download:`` block of parameters.yml."""

    # Where Shanghai's ST history comes from. "auto" is Tushare given a token, else baostock.
    shanghai_history: Literal["auto", "baostock", "tushare"] = "auto"
    # For a trial: ask for this many firms, spread over the market.
    max_firms: int | None = Field(default=None, ge=1)
    # A reply younger than this is not asked for again, which is how a download resumes.
    refresh_after_days: float = Field(default=0.5, ge=0, le=36_500)
    # The wait before each request. It grows fourfold with each failed attempt.
    pause_seconds: float = Field(default=0.3, ge=0)
    attempts: int = Field(default=3, ge=1, le=10)
    timeout_seconds: float = Field(default=180, gt=0)
