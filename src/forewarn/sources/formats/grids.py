"""Small lists that people keep by hand, which need have no header and no even rows."""

import csv
import io
import re

import pandas as pd

from forewarn.sources.formats.cells import texts
from forewarn.sources.formats.files import TABLE_ENDINGS, RawFile
from forewarn.sources.formats.sheets import MARKUP, SIGNATURES, decode, read_sheets

GRID_SUFFIXES = TABLE_ENDINGS
DELIMITERS = "\t;|,，"


def read_grids(file: RawFile, delimiters: str = DELIMITERS) -> dict[str, pd.DataFrame]:
    """Each sheet's cells as text, indexed by row number, without empty rows and columns."""
    data = file.read()
    if not any(re.match(signature, data) for signature in (*SIGNATURES, MARKUP)):
        grids = {file.name: _text_grid(decode(data, file.name), delimiters)}
    else:
        grids = {
            sheet.name: pd.concat(
                [pd.DataFrame(sheet.top[:1]), sheet.cells(0, list(range(len(sheet.top[0]))))]
            )
            for sheet in read_sheets(file)
            if sheet.top
        }
    filled = {name: _filled(grid) for name, grid in grids.items() if not grid.empty}
    return {name: grid for name, grid in filled.items() if not grid.empty}


def _text_grid(text: str, delimiters: str) -> pd.DataFrame:
    """With no header to go by, the delimiter is the one on most lines."""
    lines = text.splitlines()
    delimiter = max(delimiters, key=lambda mark: sum(mark in line for line in lines))
    rows = csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True)
    return pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object)


def _filled(grid: pd.DataFrame) -> pd.DataFrame:
    # All cells at once, because a list on one line has thousands of columns.
    cells = texts(pd.Series(grid.to_numpy(object).ravel()), missing=[""]).to_numpy(object)
    table = pd.DataFrame(cells.reshape(grid.shape), pd.RangeIndex(1, len(grid) + 1), dtype=object)
    return table.dropna(how="all").dropna(axis=1, how="all")
