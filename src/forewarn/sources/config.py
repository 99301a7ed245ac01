"""The ``sources`` block of the parameters."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, PositiveFloat, model_validator

from forewarn.config import Config
from forewarn.sources.signal_config import SignalTable
from forewarn.tables import ITEMS

Timing = Literal["same_year", "next_year", "after_last_row"]


class OwnTable(Config):
    """One of the user's own tables. Most settings name a column; other columns become features.

    Attributes
    ----------
    file
        The file's name or its path from the input folder. ``*`` matches several parts.
    firm, year
        Both for a panel, ``firm`` alone for a list of events, neither for a flat table.
    event, event_timing
        A yes-or-no column, and when the event of a marked row happens: in that fiscal year, in
        the next, or in the year after the firm's last row.
    positive
        The values of ``event`` that mean yes, unless they are 1, true or yes.
    event_date
        In place of ``event``: the day or year of the firm's event, empty if it had none.
    st
        Whether the firms are A-share codes and the events are ST designations.
    available_on
        The day each row became public. By default 30 April of the next year.
    items
        Statement item to column, so that the built-in indicators can be computed.
    text
        A column of documents. Without events or items, the table then gives nothing else.
    terms
        The first and the last of a run of columns that count or weigh terms of a text.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)

    file: str
    firm: str | None = None
    year: str | None = None
    event: str | None = None
    event_timing: Timing | None = None
    positive: tuple[str, ...] = ()
    event_date: str | None = None
    st: bool = False
    available_on: str | None = None
    items: dict[str, str] = Field(default_factory=dict)
    text: str | None = None
    terms: tuple[str, str] | None = None
    categorical: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _is_one_kind_of_table(self) -> Self:
        unknown = sorted(set(self.items) - set(ITEMS))
        problems = {
            f"has unknown items {unknown}; choose from {', '.join(ITEMS)}": unknown,
            "has both event and event_date; keep one": self.event and self.event_date,
            "has no firm, so it is a flat table: give event, and no year, dates or st": (
                not self.firm and (not self.event or self.year or self.available_on or self.st)
            ),
            "has firm, so it needs year (a panel) or event_date (a list of events)": (
                self.firm and not (self.year or self.event_date)
            ),
            "needs event_timing: same_year, next_year or after_last_row": (
                self.firm and self.event and not self.event_timing
            ),
            "has text, so it needs firm and year": self.text and not (self.firm and self.year),
            "has event_timing or positive without event": (
                not self.event and (self.event_timing or self.positive)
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
        labelled = [table.file for table in self.tables if table.event or table.event_date]
        if len(labelled) > 1:
            raise ValueError(f"only one table may give events, but {' and '.join(labelled)} do")
        return self
