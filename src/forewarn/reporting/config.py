"""The ``report`` parameters."""

from typing import Literal

from forewarn.config import Config


class ReportConfig(Config):
    language: Literal["en", "zh"] = "en"


class ScoreConfig(Config):
    pass
