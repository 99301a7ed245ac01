"""File formats. Each gives sheets: the top rows, to find a header in, and the cells under it."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineWorkbook

from forewarn.errors import ForewarnError
from forewarn.sources.files import RawFile

TOP_ROWS = 20
ENCODINGS = ["utf_8", "gb18030", "utf_16", "cp1252"]


@dataclass(frozen=True)
class Sheet:
    """One table of a file.

    ``cells(header, positions)`` gives those columns of the rows under ``top[header]``, labelled
    by position and indexed by the row number that the user sees. Empty cells are missing.
    """

    name: str
    top: Sequence[Sequence[object]]
    cells: Callable[[int, list[int]], pd.DataFrame]


def _parquet(file: RawFile) -> Iterator[Sheet]:
    source = pq.ParquetFile(pa.BufferReader(file.read()))
    names = source.schema_arrow.names

    def cells(header: int, positions: list[int]) -> pd.DataFrame:
        frame = source.read([names[at] for at in positions]).to_pandas(ignore_metadata=True)
        return frame.set_axis(positions, axis=1).set_axis(frame.index + 1)

    yield Sheet(file.name, [names], cells)


def _workbook(file: RawFile) -> Iterator[Sheet]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
    for title in book.sheet_names:
        rows = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
        name = file.name if len(book.sheet_names) == 1 else f"{file.name} [{title}]"
        yield Sheet(name, rows[:TOP_ROWS], partial(_grid_cells, rows))


def _grid_cells(rows: list[list], header: int, positions: list[int]) -> pd.DataFrame:
    grid = np.array(rows, dtype=object)[header + 1 :, positions]
    grid[grid == ""] = np.nan
    return pd.DataFrame(grid, range(header + 2, len(rows) + 1), positions, dtype=object)


def _delimited(file: RawFile) -> Iterator[Sheet]:
    text = str(charset_normalizer.from_bytes(file.read(), cp_isolation=ENCODINGS).best())
    top = list(islice(csv.reader(io.StringIO(text)), TOP_ROWS))

    def cells(header: int, positions: list[int]) -> pd.DataFrame:
        frame = pd.read_csv(io.StringIO(text), dtype=str, header=None, skiprows=header + 1)
        if frame.shape[1] != len(top[header]):
            raise ForewarnError(f"{file.name} has rows that do not match its header.")
        return frame[positions].set_axis(frame.index + header + 2)

    yield Sheet(file.name, top, cells)


FORMATS: dict[str, Callable[[RawFile], Iterator[Sheet]]] = {
    ".parquet": _parquet,
    ".xlsx": _workbook,
    ".xls": _workbook,
    ".csv": _delimited,
}
