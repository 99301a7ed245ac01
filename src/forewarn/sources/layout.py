"""A layout: which columns make a table, and which canonical fields they hold."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

import pandas as pd

Columns = Mapping[str, str | tuple[str, ...]]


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
    YEARLY_NAMES = auto()
    PANEL = auto()  # firm-years that are not tied to the A-share market


@dataclass(frozen=True, eq=False)
class Layout:
    """A mapping from canonical fields to a source's columns. A tuple lists alternative names.

    A sheet has the layout if it has all of ``required`` and, where there are ``values``, at least
    one of them. One sheet can have several layouts, as a cross-table query does.
    """

    name: str
    role: Role
    required: Columns
    values: Columns = field(default_factory=dict)
    optional: Columns = field(default_factory=dict)
    # Turns the parsed fields into canonical ones, where renaming is not enough.
    derive: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    # Whether ``firm_id`` is a Chinese stock code.
    a_share: bool = True

    def locate(self, header: Collection[str]) -> dict[str, str]:
        """The column of each field that a normalised header has; empty if it is another layout."""
        required, values = _present(self.required, header), _present(self.values, header)
        if len(required) < len(self.required) or (self.values and not values):
            return {}
        return required | values | _present(self.optional, header)


def _present(columns: Columns, header: Collection[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, aliases in columns.items():
        for alias in (aliases,) if isinstance(aliases, str) else aliases:
            if normalise(alias) in header:
                found.setdefault(name, normalise(alias))
    return found


def normalise(column: object) -> str:
    """A column name without its case, spacing, or the table prefix of a CSMAR query.

    >>> normalise(" FS_Combas-A001101000"), normalise("ShortName_EN")
    ('a001101000', 'shortname')
    """
    name = unicodedata.normalize("NFKC", str(column)).strip().casefold()
    name = re.sub(r"^(fs|fi|trd|stk|spt|fin|iar)_[a-z0-9]+[-.]|_en$", "", name)
    return re.sub(r"[\s_\ufeff]", "", name)
