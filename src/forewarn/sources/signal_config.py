"""An entry of ``sources.signals``."""

import datetime
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, PositiveInt

from forewarn.config import Config

# One value, or a list of them.
Values = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
]


class SignalTable(Config):
    """A table of dated facts about firms, from which forewarn makes point-in-time features.

    Attributes
    ----------
    name
        Begins the names of the signal's columns, as in ``pledged_latest``.
    file
        The file's name or its path from the input folder. ``*`` matches several parts.
    firm, date, value
        The columns of the firm, of the day on which the fact became public, and of a number.
    where
        Column to words. Only the rows in which each column holds one of its words count.
    english, chinese
        What a record means, as the start of a sentence: ``CSRC investigation opened``.
    unit
        Shown after a value, as ``%``.
    lasts_days
        How long a value holds without a new record. After that it is 0.
    since, until
        The first and last day for which the table is complete. Without them, each day is judged
        from the records up to it.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = Field(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$")
    file: str
    firm: str
    date: str
    value: str | None = None
    where: dict[str, Values] = Field(default_factory=dict)
    english: str | None = None
    chinese: str | None = None
    unit: str = ""
    lasts_days: PositiveInt | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None

    def words(self, language: str) -> str:
        """What a record means, in Chinese for ``zh`` if that is given."""
        english = self.english or self.name.replace("_", " ").capitalize()
        return self.chinese if language == "zh" and self.chinese else english
