"""The ``sources`` block of the parameters."""

import re
from typing import Literal, Self

from pydantic import ConfigDict, Field, PositiveFloat, model_validator

from forewarn.config import Config
from forewarn.sources.formats.units import stated_unit
from forewarn.sources.signal_config import SignalTable, Values
from forewarn.tables import ITEMS

Timing = Literal["same_year", "next_year", "after_last_row"]
THRESHOLD = r"^\s*([<>]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*$"


def unit_power(unit: str) -> int:
    """The power of ten of a unit in words, or of a number such as 1000.

    >>> [unit_power(unit) for unit in ("万元", "millions", "%", "1000", "1")]
    [4, 6, -2, 3, 0]
    """
    power = len(unit) - 1 if re.fullmatch("10*", unit) else stated_unit(unit)
    if power is None:
        raise ValueError(f"{unit} is not a unit; write 万元, thousands, % or a number such as 1000")
    return power


class OwnTable(Config):
    """One of the user's own tables. Most settings name a column; other columns become features.

    Attributes
    ----------
    file
        The file's name or its path from the input folder. ``*`` matches several parts.
    sheet
        The sheet of a workbook. By default, every sheet that has the columns.
    where
        Column to a value or several. Only the rows that have them are read.
    firm, year
        Both for a panel, ``firm`` alone for a list of events, neither for a flat table.
    first_year
        The year that period 1 stands for, where ``year`` numbers the periods. By default 2001.
    quarterly
        For a table with a row a quarter: whether its flows are year to date or single quarters.
    event, event_timing
        A yes-or-no column, and when the event of a marked row happens: in that fiscal year, in
        the next, or in the year after the firm's last row.
    positive
        The values of ``event`` that mean yes, unless they are 1, true or yes.
    threshold
        Makes ``event`` a score, and says which scores are events, as in ``"<= -0.5"``.
    positive_files
        In place of ``event`` in a flat table: the files whose rows are all events.
    event_date
        In place of ``event``: the day or year of the firm's event, empty if it had none.
    st
        Whether the firms are A-share codes and the events are ST designations.
    available_on
        The day each row became public. By default 30 April of the next year.
    items
        Statement item to column, so that the built-in indicators can be computed.
    unit
        The unit of the items in files that state none. Or column to unit, whatever they state.
    text
        A column of documents. Without events or items, the table then gives nothing else.
    terms
        The first and the last of a run of columns that count or weigh terms of a text.
    categorical, ignore, keep
        Columns of numbers that are categories, columns to leave out, and columns to take as
        features though they look as if they gave the outcome away.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)

    file: str
    sheet: str | None = None
    where: dict[str, Values] = Field(default_factory=dict)
    firm: str | None = None
    year: str | None = None
    first_year: int | None = Field(None, ge=1900, lt=2100)
    quarterly: Literal["year_to_date", "single"] | None = None
    event: str | None = None
    event_timing: Timing | None = None
    positive: tuple[str, ...] = ()
    threshold: str | None = None
    positive_files: str | None = None
    event_date: str | None = None
    st: bool = False
    available_on: str | None = None
    items: dict[str, str] = Field(default_factory=dict)
    unit: str | dict[str, str] | None = None
    text: str | None = None
    terms: tuple[str, str] | None = None
    categorical: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()

    @property
    def gives_events(self) -> bool:
        return bool(self.event or self.event_date or self.positive_files)

    @model_validator(mode="after")
    def _has_known_units(self) -> Self:
        for unit in self.unit.values() if isinstance(self.unit, dict) else [self.unit or "1"]:
            unit_power(unit)
        return self

    @model_validator(mode="after")
    def _is_one_kind_of_table(self) -> Self:
        unknown = sorted(set(self.items) - set(ITEMS))
        problems = {
            f"has unknown items {unknown}; choose from {', '.join(ITEMS)}": unknown,
            "has both event and event_date; keep one": self.event and self.event_date,
            "has no firm, so it is a flat table: give event, and no year, dates or st": (
                not self.firm
                and (
                    not (self.event or self.positive_files)
                    or self.year
                    or self.available_on
                    or self.st
                )
            ),
            "has positive_files, so it is a flat table: give no firm or event": (
                self.positive_files and (self.firm or self.event or self.event_date)
            ),
            "has firm, so it needs year (a panel) or event_date (a list of events)": (
                self.firm and not (self.year or self.event_date)
            ),
            "needs event_timing: same_year, next_year or after_last_row": (
                self.firm and self.event and not self.event_timing
            ),
            "has text, so it needs firm and year": self.text and not (self.firm and self.year),
            "has event_timing, positive or threshold without event": (
                not self.event and (self.event_timing or self.positive or self.threshold)
            ),
            "has both positive and threshold; keep one": self.positive and self.threshold,
            'needs a threshold such as "<= -0.5"': (
                self.threshold and not re.match(THRESHOLD, self.threshold)
            ),
            "has first_year or quarterly without year": (
                not self.year and (self.first_year or self.quarterly)
            ),
            "has one unit but no items; give a unit for each column, as in {roa: '%'}": (
                isinstance(self.unit, str) and not self.items
            ),
        }
        for problem, applies in problems.items():
            if applies:
                raise ValueError(f"the table {self.file} {problem}")
        return self


class SourceConfig(Config):
    """How to read the input folder. Vendors' files need none of this."""

    tables: tuple[OwnTable, ...] = ()
    signals: tuple[SignalTable, ...] = ()
    # These two are needed only for a file whose own values leave them open.
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    # The most that one archive or workbook may unpack to.
    max_unpacked_gb: PositiveFloat = 10

    @model_validator(mode="after")
    def _has_one_label_source(self) -> Self:
        labelled = [table.file for table in self.tables if table.gives_events]
        if len(labelled) > 1:
            raise ValueError(f"only one table may give events, but {' and '.join(labelled)} do")
        return self
