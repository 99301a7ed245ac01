"""Many small files under one header, parsed as one sheet.

Tushare and akshare give a firm a call, and parsing a column costs the same for 80 rows as for
8,000.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.config import SourceConfig
from forewarn.sources.formats.sheets import Sheet
from forewarn.sources.layouts.extract import extract, unit_in_names
from forewarn.sources.layouts.layout import Layout, Tables

SMALL_ROWS, BATCH_SHEETS = 500, 100
Header = tuple[object, ...]
_Small = tuple[Sheet, list[tuple[int, Sequence[object]]]]


class Batches:
    """Holds back small sheets whose header is already known, until there are enough to parse."""

    def __init__(self, config: SourceConfig) -> None:
        self._config = config
        self._layouts: dict[Header, list[Layout]] = {}
        self._waiting: dict[Header, list[_Small]] = defaultdict(list)

    def learn(self, sheet: Sheet, tables: Tables) -> None:
        """Take note of a small sheet that had these tables under its first row."""
        if all(len(rows) < SMALL_ROWS and "text" not in rows for rows in tables.values()):
            self._layouts[tuple(sheet.top[0])] = list(tables)

    def hold(self, sheet: Sheet) -> tuple[list[Layout], int] | None:
        """The sheet's layouts and count of rows, if it is small, known and a bare table."""
        if not sheet.top or (header := tuple(sheet.top[0])) not in self._layouts:
            return None
        if unit_in_names(sheet):
            return None
        try:
            rows = list(islice(sheet.rows(), 1, SMALL_ROWS + 1))
        except ForewarnError:
            return None
        if not 0 < len(rows) < SMALL_ROWS or any(len(row) != len(header) for _, row in rows):
            return None
        self._waiting[header].append((sheet, rows))
        return self._layouts[header], len(rows)

    def parsed(self, least: int = BATCH_SHEETS) -> Iterator[Tables]:
        """The tables of each header that has so many sheets waiting."""
        for header in [key for key, sheets in self._waiting.items() if len(sheets) >= least]:
            sheets, layouts = self._waiting.pop(header), self._layouts[header]
            if together := self._together(header, sheets, layouts):
                yield together
                continue
            # One at a time, each has its own units and notation, and a bad cell its own name.
            for sheet, _ in sheets:
                if found := extract(sheet, 0, layouts, self._config):
                    yield found.tables

    def _together(self, header: Header, sheets: list[_Small], layouts: list[Layout]) -> Tables:
        """Nothing if any row is not plain data."""
        grid = np.array([row for _, rows in sheets for _, row in rows], dtype=object)

        def cells(at: int, positions: list[int]) -> pd.DataFrame:
            chosen = grid[:, positions]
            return pd.DataFrame(np.where(chosen == "", np.nan, chosen), columns=positions)

        try:
            found = extract(Sheet("", [header], cells, lambda: iter(())), 0, layouts, self._config)
        except ForewarnError:
            return {}
        if found is None or found.note:
            return {}
        places = [(sheet.name, number) for sheet, rows in sheets for number, _ in rows]
        index = pd.MultiIndex.from_tuples(places, names=["file", "row"])
        return {layout: rows.set_axis(index) for layout, rows in found.tables.items()}
