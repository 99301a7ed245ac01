"""Delimited text: parsed by pyarrow, with every record accounted for by its line number."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from forewarn.errors import ForewarnError

DELIMITERS = ",\t;|"
SAMPLE_ROWS = 20
BLOCK_BYTES = 2**24
HEADING = re.compile(r"\s*(?:[^\W\d_]|(?:\d\d?\D\d\d?\D)?(?:19|20)\d\d(?:\d{4})?(?![\d,]))")

# The default refuses a cell as long as an MD&A section.
csv.field_size_limit(2**31 - 1)


class DelimitedText:
    """A csv or txt file, given as UTF-8."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.data = data.rstrip(b"\r\n\x1a") + b"\n"
        top = b"".join(islice(io.BytesIO(self.data), SAMPLE_ROWS))
        used = [mark for mark in DELIMITERS if mark.encode() in top] or [","]
        self.delimiter = max(used, key=self._most_names) if used[1:] else used[0]

    def _reader(self, delimiter: str, strict: bool = False) -> Any:
        lines = io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8", newline="")
        return csv.reader(lines, delimiter=delimiter, strict=strict)

    def _most_names(self, delimiter: str) -> int:
        """A header is the row with most names or years. Decimal commas make other pieces."""
        rows = islice(self._reader(delimiter), SAMPLE_ROWS)
        return max(sum(bool(HEADING.match(cell)) for cell in row) for row in rows)

    def top(self, rows: int) -> list[list[str]]:
        return list(islice(self._reader(self.delimiter), rows))

    def cells(self, header: int, positions: list[int]) -> pd.DataFrame:
        """Some columns of the rows under the header, as text, indexed by line number."""
        reader = self._reader(self.delimiter)
        width = len(next(islice(reader, header, None)))
        lines = range(reader.line_num + 1, self.data.count(b"\n") + 1)
        frame = self._parse(reader.line_num, width, positions)
        if len(frame) == len(lines) and self.data.count(b'"') % 2 == 0:
            return frame.set_axis(lines)
        # Lines and records differ. Notes and quoted line breaks explain that; nothing else may.
        is_record = self._check_records(header, width)
        return frame.set_axis(is_record.index[is_record]).reindex(is_record.index)

    def _parse(self, skip: int, width: int, positions: list[int]) -> pd.DataFrame:
        names = [str(at) for at in range(width)]
        table = pyarrow.csv.read_csv(
            # The blank line lets a file that ends at its header be an empty table.
            pa.BufferReader(self.data + b"\n"),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=BLOCK_BYTES, skip_rows=skip, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter,
                newlines_in_values=True,
                invalid_row_handler=lambda row: "skip",
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=[names[at] for at in positions],
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        return table.to_pandas().set_axis(positions, axis=1)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Every row, with the number of its first line."""
        reader, line = self._reader(self.delimiter, strict=True), 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise damaged(self.name, line, str(error)) from None

    def _check_records(self, header: int, width: int) -> pd.Series:
        """By first line, whether each row is a record, and not a blank line or a note."""
        is_record = {}
        for line, row in islice(self.rows(), header + 1, None):
            is_record[line] = len(row) == width
            if len(row) != width and not is_note(row):
                raise damaged(self.name, line, f"{len(row)} fields under {width} column names")
        return pd.Series(is_record, dtype=bool)


def damaged(name: str, line: int, problem: str) -> ForewarnError:
    return ForewarnError(
        f"{name}, row {line} is damaged ({problem}). The usual causes are a file cut short and a "
        "quote or line break in free text: repair the row, or export the table again without its "
        "text fields."
    )


def is_note(row: Sequence[object]) -> bool:
    """Whether a row is blank, or holds only a remark in its first cell."""
    first, *rest = [str(cell).strip() for cell in row] or [""]
    return not any(rest) and not first[:1].isdigit()
