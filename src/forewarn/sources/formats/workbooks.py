"""What must be looked at in an xlsx file before calamine opens it."""

import io
import re
import zipfile

from xlsxwriter.utility import xl_cell_to_rowcol

from forewarn.errors import ForewarnError

ERROR_CELL = b' t="e"'
BLOCK_BYTES = 2**20
# calamine holds every cell from the first to the last, empty or not, at 32 bytes each.
HARMLESS_CELLS = 5_000_000
DECLARED_END = rb'<dimension ref="(?:\w+:)?([A-Z]+\d+)"'
FILLED_CELL = rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</c>)'


def checked_workbook(name: str, data: bytes) -> bytes:
    """The workbook with cells such as #DIV/0! retyped as text: calamine gives them as empty."""
    if not data.startswith(b"PK"):
        return data
    book, retyped = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    sheets = [part for part in book.namelist() if "/worksheets/" in part]
    for part in sheets:
        _refuse_stray_cell(name, book, part)
    faulty = [part for part in sheets if _has_errors(book, part)]
    if not faulty:
        return data
    with zipfile.ZipFile(retyped, "w") as copy:
        for part in book.namelist():
            xml = book.read(part)
            copy.writestr(part, xml.replace(ERROR_CELL, b' t="str"') if part in faulty else xml)
    return retyped.getvalue()


def _has_errors(book: zipfile.ZipFile, part: str) -> bool:
    with book.open(part) as xml:
        tail = b""
        while block := xml.read(BLOCK_BYTES):
            if ERROR_CELL in tail + block:
                return True
            tail = block[-len(ERROR_CELL) :]
    return False


def _cells_up_to(corner: bytes) -> int:
    row, column = xl_cell_to_rowcol(corner.decode())
    return (row + 1) * (column + 1)


def _refuse_stray_cell(name: str, book: zipfile.ZipFile, part: str) -> None:
    """A sheet that spans more cells than its XML has bytes is nearly all empty."""
    size = book.getinfo(part).file_size
    most = max(size, HARMLESS_CELLS)
    with book.open(part) as xml:
        declared = re.search(DECLARED_END, xml.read(2**12))
    # Spreadsheet programs declare the range, but formatting alone stretches it.
    if not declared or _cells_up_to(declared[1]) <= most:
        return
    column, row = b"A", b"1"
    for cell in re.finditer(FILLED_CELL, book.read(part)):
        column, row = max(column, cell[1], key=lambda letters: (len(letters), letters)), cell[2]
    if _cells_up_to(column + row) > most:
        raise ForewarnError(
            f"{name} has a stray cell far from its table: a sheet reaches to column "
            f"{column.decode()} and row {row.decode()}. Delete the rows and columns beyond the "
            "table, and save it again."
        )
