"""The ``report`` and ``score`` parameters."""

import datetime
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from forewarn.config import Config

Language = Literal["en", "zh"]


class ReportConfig(Config):
    """``grades`` are the risks at which grade B, C and so on begin."""

    language: Language = "en"
    grades: list[Annotated[float, Field(gt=0, lt=1)]] = Field(
        default=[0.002, 0.01, 0.03, 0.1, 0.3], min_length=1, max_length=19
    )

    @field_validator("grades")
    @classmethod
    def _rising(cls, grades: list[float]) -> list[float]:
        if grades != sorted(set(grades)):
            raise ValueError("each limit must be above the one before")
        return grades


class ScoreConfig(Config):
    """``portfolio`` is a file of the firm codes to list. Without it, the whole market is listed.

    ``as_of`` is the list's day, and ``what_if`` a file of changes to firms' statements.
    """

    portfolio: Path | None = None
    as_of: datetime.date | None = None
    what_if: Path | None = None

    @field_validator("as_of", mode="before")
    @classmethod
    def _without_dashes(cls, day: object) -> object:
        """Tushare's users write 20220131, which would be read as seconds since 1970."""
        return (
            re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", str(day))
            if isinstance(day, int | str)
            else day
        )
