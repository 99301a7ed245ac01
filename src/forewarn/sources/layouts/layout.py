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
PERIOD = ["firm_id", "period_end"]
# Starts the field of a user's own column, which could otherwise be named like any other field.
OWN = "own:"
# Starts the name of a user's own column that belongs to the text features.
TERM = "text__"


class Role(Enum):
    """What a table contributes to the canonical tables."""

    BALANCE = auto()
    INCOME = auto()
    ITEMS = auto()  # further statement items
    RATIOS = auto()
    PUBLICATION = auto()
    FIRMS = auto()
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
    # Whether the layout shows that the folder is about A-shares.
    a_share: bool = True
    # How to read an ``event`` field: see OwnTable.
    timing: Timing | None = None
    positive: tuple[str, ...] = ()
    # For a user's table: every unmapped column is a feature, except for these.
    all_but: frozenset[str] | None = None
    categorical: frozenset[str] = frozenset()
    # The first and last of a run of those columns that hold terms of the text.
    terms: tuple[str, str] | None = None
    # A service's cap on a reply. A file of exactly this length is incomplete.
    row_cap: int | None = None
    # Fields with a reader of their own, which takes the cells and ``day_first``.
    parsers: Mapping[str, Parser] = field(default_factory=dict)
    # Whether a sheet with this layout has no other: a flash report looks like a statement.
    alone: bool = False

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

    def shortfall(self, header: Sequence[str]) -> tuple[int, list[str]]:
        """How many fields a header has, and the required columns that it lacks."""
        found = _positions({**self.required, **self.values}, header)
        return len(found), [self.column(name) for name in self.required if name not in found]

    def column(self, name: str) -> str:
        """What the source calls a field."""
        columns = {**self.required, **self.values, **self.optional}
        return _aliases(columns.get(name, name.removeprefix(OWN)))[0]


Tables = dict[Layout, pd.DataFrame]


def with_role(tables: Tables, *roles: Role) -> Tables:
    return {layout: rows for layout, rows in tables.items() if layout.role in roles}


def _aliases(columns: str | tuple[str, ...]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else columns


def _positions(columns: Columns, header: Sequence[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for name, aliases in columns.items():
        for alias in map(normalise, _aliases(aliases)):
            if alias in header:
                found.setdefault(name, []).extend(i for i, h in enumerate(header) if h == alias)
    return found


@lru_cache(maxsize=4096)
def normalise(column: str) -> str:
    """A column name without its case, spacing, or the table prefix of a CSMAR query.

    >>> normalise(" FS_Combas-A001101000"), normalise("ShortName_EN")
    ('a001101000', 'shortname')
    """
    name = unicodedata.normalize("NFKC", column).strip().casefold()
    name = re.sub(r"^(fs|fi|trd|stk|spt|fin|iar)_[a-z0-9]+[-.]|_en$", "", name)
    return re.sub(r"[\s_\ufeff\u200b]", "", name)
