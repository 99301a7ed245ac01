"""File formats. Each gives sheets: the top rows, to find a header in, and the cells under it."""

import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineSheet, CalamineWorkbook
from scipy.io import arff

from forewarn.errors import ForewarnError
from forewarn.sources.formats.delimited import DelimitedText
from forewarn.sources.formats.files import RawFile

TOP_ROWS = 20
CHUNK_ROWS = 500
PARQUET_ROWS = 2000
ENCODINGS = ["utf_8", "gb18030", "utf_16", "utf_16_le", "cp1252"]
ERROR_CELL = b' t="e"'


@dataclass(frozen=True)
class Sheet:
    """One table of a file.

    ``cells(header, positions)`` gives those columns of the rows under ``top[header]``, labelled
    by position and indexed by the row number that the user sees. Empty cells are missing.
    """

    name: str
    top: Sequence[Sequence[object]]
    cells: Callable[[int, list[int]], pd.DataFrame]


def decode(data: bytes, name: str) -> str:
    """The text of a file, whichever of the usual encodings it has."""
    matches = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0)
    # The library ranks by how much like prose the text is, which misjudges a table of numbers.
    # Bytes are never valid UTF-8 by chance, so that reading goes first.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise ForewarnError(
            f"{name} is not UTF-8, GBK or UTF-16 text; as UTF-8 it breaks at line {line}. If that "
            "is a character cut in two, export the table again without its free-text fields."
        )
    return str(match)


def _has_errors(book: zipfile.ZipFile, part: str) -> bool:
    with book.open(part) as xml:
        tail = b""
        while block := xml.read(2**20):
            if ERROR_CELL in tail + block:
                return True
            tail = block[-len(ERROR_CELL) :]
    return False


def _errors_as_text(data: bytes) -> bytes:
    """The workbook with cells such as #DIV/0! retyped as text: calamine gives them as empty."""
    if not data.startswith(b"PK"):
        return data
    book, retyped = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    faulty = [
        part for part in book.namelist() if "/worksheets/" in part and _has_errors(book, part)
    ]
    if not faulty:
        return data
    with zipfile.ZipFile(retyped, "w") as copy:
        for part in book.namelist():
            xml = book.read(part)
            copy.writestr(part, xml.replace(ERROR_CELL, b' t="str"') if part in faulty else xml)
    return retyped.getvalue()


def _workbook(file: RawFile) -> Iterator[Sheet]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(_errors_as_text(file.read())))
    for title in book.sheet_names:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        name = file.name if len(book.sheet_names) == 1 else f"{file.name} [{title}]"
        top = list(islice(sheet.iter_rows(), TOP_ROWS)) if sheet.height else []
        yield Sheet(name, top, partial(_workbook_cells, sheet))


def _workbook_cells(sheet: CalamineSheet, header: int, positions: list[int]) -> pd.DataFrame:
    """A chunk at a time, so that the unwanted columns are never all held as Python objects."""
    rows = islice(sheet.iter_rows(), header + 1, None)
    chunks = [np.empty((0, len(positions)), dtype=object)]
    while chunk := list(islice(rows, CHUNK_ROWS)):
        grid = np.array(chunk, dtype=object)[:, positions]
        chunks.append(np.where(grid == "", np.nan, grid))
    frame = pd.DataFrame(np.concatenate(chunks), columns=positions, dtype=object)
    return frame.set_axis(frame.index + header + 2)


def _delimited(file: RawFile) -> Iterator[Sheet]:
    table = DelimitedText(file.name, decode(file.read(), file.name).encode())
    yield Sheet(file.name, table.top(TOP_ROWS), table.cells)


def _typed(name: str, columns: Sequence[str], load: Callable[[list], pd.DataFrame]) -> Sheet:
    """A sheet of a format that stores its column names and types."""

    def cells(header: int, positions: list[int]) -> pd.DataFrame:
        frame = load([columns[at] for at in positions])
        return frame.set_axis(positions, axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))

    return Sheet(name, [columns], cells)


def _parquet(file: RawFile) -> Iterator[Sheet]:
    source = pq.ParquetFile(pa.BufferReader(file.read()))

    def load(columns: list[str]) -> pd.DataFrame:
        # In batches, or a column of documents would be copied as its buffer grows.
        batches = list(source.iter_batches(PARQUET_ROWS, columns=columns))
        table = pa.Table.from_batches(batches) if batches else source.read(columns)
        return table.to_pandas(ignore_metadata=True)

    yield _typed(file.name, source.schema_arrow.names, load)


def _stata(file: RawFile) -> Iterator[Sheet]:
    data = file.read()
    frame = pd.read_stata(io.BytesIO(data))
    # Before format 118 a file names no encoding, and pandas hands its bytes over as Latin-1.
    if not data.startswith(
        (b"<stata_dta><header><release>118", b"<stata_dta><header><release>119")
    ):
        for column in frame.select_dtypes(["str", "category"]):
            lines = "\n".join(frame[column].astype("str").fillna("").str.replace("\n", " "))
            frame[column] = decode(lines.encode("latin-1"), file.name).split("\n")
    yield _typed(file.name, list(frame), lambda columns: frame[columns])


def _arff(file: RawFile) -> Iterator[Sheet]:
    frame = pd.DataFrame(arff.loadarff(io.StringIO(decode(file.read(), file.name), None))[0])
    for column in frame.select_dtypes(exclude=["number", "datetime"]):
        frame[column] = frame[column].str.decode("ascii")
    yield _typed(file.name, list(frame), lambda columns: frame[columns])


FORMATS: dict[str, Callable[[RawFile], Iterator[Sheet]]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls"], _workbook),
    **dict.fromkeys([".csv", ".tsv", ".txt"], _delimited),
    ".parquet": _parquet,
    ".dta": _stata,
    ".arff": _arff,
}
