"""File formats. Each gives sheets: the top rows, to find a header in, and the cells under it."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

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
from forewarn.sources.formats.workbooks import checked_workbook

TOP_ROWS = 20
CHUNK_ROWS = 500
PARQUET, PARQUET_ROWS, PARQUET_BYTES = b"PAR1", 2000, 2**24
ENCODINGS = ["utf_8", "gb18030", "utf_16", "utf_16_le", "cp1252"]
TEXT_ENDINGS = (".csv", ".tsv", ".txt", ".tab", ".dat", "")
MARKUP = rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|head|meta|body|table|\?xml)"
Rows = Iterator[tuple[int, Sequence[object]]]


@dataclass(frozen=True)
class Sheet:
    """One table of a file.

    ``cells(header, positions)`` gives those columns of the rows under ``top[header]``, labelled
    by position and indexed by the row number that the user sees. Empty cells are missing.
    ``rows()`` gives every row with that number, and is the quicker way through a small file. In
    it, an empty cell is empty text. ``title`` is the name of a workbook's sheet.
    """

    name: str
    top: Sequence[Sequence[object]]
    cells: Callable[[int, list[int]], pd.DataFrame]
    rows: Callable[[], Rows]
    title: str = ""

    @property
    def places(self) -> list[str]:
        """The names of the sheet, of its file and of the folders around that, the nearest first."""
        return [self.title, *reversed(self.name.removesuffix(f" [{self.title}]").split("/"))]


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


def _workbook(name: str, data: bytes) -> Iterator[Sheet]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(checked_workbook(name, data)))
    for title in book.sheet_names:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        yield Sheet(
            name if len(book.sheet_names) == 1 else f"{name} [{title}]",
            [row for _, row in islice(_workbook_rows(sheet), TOP_ROWS)],
            partial(_workbook_cells, sheet),
            partial(_workbook_rows, sheet),
            title,
        )


def _workbook_rows(sheet: CalamineSheet) -> Rows:
    return enumerate(sheet.iter_rows() if sheet.height else [], 1)


def _workbook_cells(sheet: CalamineSheet, header: int, positions: list[int]) -> pd.DataFrame:
    """A chunk at a time, so that the unwanted columns are never all held as Python objects."""
    rows = islice(sheet.iter_rows(), header + 1, None)
    chunks = [np.empty((0, len(positions)), dtype=object)]
    while chunk := list(islice(rows, CHUNK_ROWS)):
        grid = np.array(chunk, dtype=object)[:, positions]
        chunks.append(np.where(grid == "", np.nan, grid))
    frame = pd.DataFrame(np.concatenate(chunks), columns=positions, dtype=object)
    return frame.set_axis(frame.index + header + 2)


def _delimited(name: str, data: bytes) -> Iterator[Sheet]:
    table = DelimitedText(name, decode(data, name).encode())
    return iter([Sheet(name, table.top(TOP_ROWS), table.cells, table.rows)])


def _typed(name: str, columns: Sequence[str], load: Callable[[list], pd.DataFrame]) -> Sheet:
    """A sheet of a format that stores its column names and types."""

    def cells(header: int, positions: list[int]) -> pd.DataFrame:
        frame = load([columns[at] for at in positions])
        return frame.set_axis(positions, axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))

    def rows() -> Rows:
        yield 0, columns
        frame = load(list(columns))
        for start in range(0, len(frame), PARQUET_ROWS):
            chunk = frame.iloc[start : start + PARQUET_ROWS].astype(object)
            yield from enumerate(chunk.where(chunk.notna(), "").to_numpy().tolist(), start + 1)

    return Sheet(name, [columns], cells, rows)


def _parquet(name: str, data: bytes | Path) -> Iterator[Sheet]:
    stream = data if isinstance(data, Path) else pa.BufferReader(data)
    source = pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**16)

    def load(columns: list[str]) -> pd.DataFrame:
        # In batches, or a column of documents would be copied as its buffer grows.
        groups = map(source.metadata.row_group, range(source.num_row_groups))
        size = 1 + sum(group.total_byte_size for group in groups)
        rows = max(PARQUET_ROWS, source.metadata.num_rows * PARQUET_BYTES // size)
        batches = list(source.iter_batches(rows, columns=columns, use_threads=False))
        table = pa.Table.from_batches(batches) if batches else source.read(columns)
        return table.to_pandas(ignore_metadata=True)

    yield _typed(name, source.schema_arrow.names, load)


def _stata(name: str, data: bytes) -> Iterator[Sheet]:
    frame = pd.read_stata(io.BytesIO(data))
    # Before format 118 a file names no encoding, and pandas hands its bytes over as Latin-1.
    if not data.startswith(
        (b"<stata_dta><header><release>118", b"<stata_dta><header><release>119")
    ):
        for column in frame.select_dtypes(["str", "category"]):
            lines = "\n".join(frame[column].astype("str").fillna("").str.replace("\n", " "))
            frame[column] = decode(lines.encode("latin-1"), name).split("\n")
    yield _typed(name, list(frame), lambda columns: frame[columns])


def _arff(name: str, data: bytes) -> Iterator[Sheet]:
    frame = pd.DataFrame(arff.loadarff(io.StringIO(decode(data, name), None))[0])
    for column in frame.select_dtypes(exclude=["number", "datetime"]):
        frame[column] = frame[column].str.decode("ascii")
    yield _typed(name, list(frame), lambda columns: frame[columns])


def _starts_with(path: Path, signature: bytes) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(signature)) == signature


def read_sheets(file: RawFile) -> Iterator[Sheet]:
    """The tables of a file. Its first bytes tell its format, for endings are often wrong."""
    if file.path and _starts_with(file.path, PARQUET):
        return _parquet(file.name, file.path)
    data = file.read()
    for signature, read in SIGNATURES.items():
        if re.match(signature, data):
            return read(file.name, data)
    if not data and file.suffix not in TEXT_ENDINGS:
        raise ValueError("it is empty")
    if file.suffix and re.match(MARKUP, data):
        raise ForewarnError(
            f"{file.name} is a web page, not a table. If Excel shows a table in it, save that as "
            "xlsx. If not, the download failed: fetch it again."
        )
    return _delimited(file.name, data)


SIGNATURES: dict[bytes, Callable[[str, bytes], Iterator[Sheet]]] = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": _workbook,
    PARQUET: _parquet,
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": _stata,
    rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\n]*\n)*+@relation": _arff,
}
