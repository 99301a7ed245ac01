"""A layout: which columns make a table, and which canonical fields they hold."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

import pandas as pd

from forewarn.sources.config import Timing

Columns = Mapping[str, str | tuple[str, ...]]
Parser = Callable[[pd.Series, bool | None], pd.Series]
# Drops the marked rows, and counts them under a reason.
Drop = Callable[[pd.DataFrame, pd.Series, str], pd.DataFrame]
PERIOD = ["firm_id", "period_end"]
# Starts the field of a user's own column, which could otherwise be named like any other field.
OWN = "own:"
# Starts the field of a column that only selects rows.
FILTER = "filter:"
# Starts the name of a user's own column that belongs to the text features.
TERM = "text__"
COMMONPLACE = r"x\d+|name|text|type|.*date|.*日期|.*报告期|accper|证券简称"


class Role(Enum):
    """What a table contributes to the canonical tables."""

    BALANCE = auto()
    INCOME = auto()
    ITEMS = auto()  # further statement items
    RATIOS = auto()
    PUBLICATION = auto()
    FIRMS = auto()
    CODE_CHANGES = auto()
    ST_EVENTS = auto()
    NAME_CHANGES = auto()
    NAME_HISTORY = auto()  # each name and the day it began
    YEARLY_NAMES = auto()
    PANEL = auto()  # firm-years with any items, columns and events
    EVENT_LIST = auto()
    FLAT = auto()
    DOCUMENTS = auto()
    PRICES = auto()
    ANNOUNCEMENTS = auto()
    SIGNAL = auto()  # a user's dated facts


@dataclass(frozen=True, eq=False)
class Layout:
    """A mapping from canonical fields to a source's columns.

    A tuple lists columns in order of preference: a row takes the first that it has filled.
    A sheet has the layout if it has all of ``required`` and, where there are ``values``, at least
    one of them. One sheet can have several layouts, as a cross-table query does.
    """

    name: str
    role: Role
    required: Columns
    values: Columns = field(default_factory=dict)
    optional: Columns = field(default_factory=dict)
    # Turns the screened fields into canonical ones, where renaming is not enough.
    derive: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    # Comes before repeats are looked for: chooses among versions, or adds up single quarters.
    prepare: Callable[[pd.DataFrame, Drop], pd.DataFrame] | None = None
    # Whether the layout shows that the folder is about A-shares.
    a_share: bool = True
    # How to read an ``event`` field: see OwnTable.
    timing: Timing | None = None
    positive: tuple[str, ...] = ()
    # For a user's table: every unmapped column is a feature, except for these.
    all_but: frozenset[str] | None = None
    categorical: frozenset[str] = frozenset()
    # For a user's table of texts: the columns whose dates are not those of the texts.
    other_facts: frozenset[str] = frozenset()
    # The first and last of a run of those columns that hold terms of the text.
    terms: tuple[str, str] | None = None
    # A service's cap on a reply. A file of exactly this length is incomplete.
    row_cap: int | None = None
    # Fields with a reader of their own, which takes the cells and ``day_first``.
    parsers: Mapping[str, Parser] = field(default_factory=dict)
    # Whether a sheet with this layout has no other: a flash report looks like a statement.
    alone: bool = False
    # Whether the table only adds to the statements, so that its dates are not theirs.
    beside: bool = False
    # The fields of an income statement that the same vendor's cash flow statement has too.
    supplement: frozenset[str] = frozenset()
    # Units as powers of ten: of a field where the file states none, and of a column in any case.
    units: Mapping[str, int] = field(default_factory=dict)
    column_units: Mapping[str, int] = field(default_factory=dict)
    # Column to values. Only the rows that have one of them in each column are read.
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Outside China, whether a date ends a quarter. Otherwise it ends a fiscal year.
    quarterly: bool = False

    def locate(self, header: Sequence[str]) -> dict[str, list[int]]:
        """The positions of each field in a normalised header; empty if it is another layout."""
        required = _positions(self.required, header)
        if len(required) < len(self.required):
            return {}
        values = _positions(self.values, header)
        if self.values and not values:
            return {}
        found = required | values | _positions(self.optional, header)
        # The wording of an opinion also tells a disclaimer from an adverse one.
        if "audit_opinion" in found:
            found.setdefault("audit_disclaimed", found["audit_opinion"])
        return found

    def near_miss(self, header: Sequence[str]) -> list[str]:
        """The required column that a header lacks, if all else says that it has this layout."""
        found = _positions({**self.required, **self.values}, header)
        absent = self.lacks(header)
        telling = any(_is_telling(name, header[at[0]]) for name, at in found.items())
        return absent if len(absent) == 1 < len(self.required) and telling else []

    def lacks(self, header: Sequence[str]) -> list[str]:
        """The required columns that a header does not have."""
        found = _positions(self.required, header)
        return [self.column(name) for name in self.required if name not in found]

    def column(self, name: str) -> str:
        """What the source calls a field."""
        columns = {**self.required, **self.values, **self.optional}
        return _aliases(columns.get(name, name.removeprefix(OWN)))[0]


Tables = dict[Layout, pd.DataFrame]


def with_role(tables: Tables, *roles: Role) -> Tables:
    return {layout: rows for layout, rows in tables.items() if layout.role in roles}


def _aliases(columns: str | tuple[str, ...]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else columns


def _is_telling(name: str, column: str) -> bool:
    """Every table has a firm and a period, and any table may have an x1 or a name."""
    return name not in PERIOD and not re.fullmatch(COMMONPLACE, column)


def _positions(columns: Columns, header: Sequence[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for name, aliases in columns.items():
        for alias in map(normalise, _aliases(aliases)):
            if alias in header:
                found.setdefault(name, []).extend(i for i, h in enumerate(header) if h == alias)
    return found


@lru_cache(maxsize=4096)
def normalise(column: str) -> str:
    """A column name without its case and spacing, a CSMAR query's prefix or a code's unit.

    >>> normalise(" FS_Combas-A001101000"), normalise("ShortName_EN"), normalise("Ysmvttl(千元)")
    ('a001101000', 'shortname', 'ysmvttl')
    """
    name = unicodedata.normalize("NFKC", column).strip().casefold()
    name = re.sub(r"^(fs|fi|trd|stk|spt|fin|iar)_[a-z0-9]+[-.]|_en$", "", name)
    name = re.sub(r"^(\w+)\s*\([万亿千百]*元\)$", r"\1", name, flags=re.ASCII)
    return re.sub(r"[\s_\ufeff\u200b]", "", name)
