"""A file that lists firms: a bare list of codes, or a table with a column of them."""

import csv
import io
import logging
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.codes import A_SHARE, stock_code
from forewarn.sources.formats.cells import texts
from forewarn.sources.formats.files import RawFile, opening
from forewarn.sources.formats.sheets import FORMATS, decode

logger = logging.getLogger(__name__)

MAX_MEGABYTES = 20
_TEXT_SUFFIXES = ("", ".csv", ".tsv", ".txt")
_CODE_TITLE = (
    r"(?i)(?:(?:ts|stock|security|firm|company)[ _]?)?codes?|firm[ _]?id|stkcd|symbol|ticker"
    r"|(?:证券|股票|公司|A股|成分券)?代码"
)
_SEPARATORS = r"[\s,;|，；、]+"
_CODE_LIKE = r"[A-Za-z0-9][A-Za-z0-9._-]*"


def _text_grid(text: str, a_share: bool) -> pd.DataFrame:
    """With no header to go by, the delimiter is the one on most lines. Tickers can hold spaces."""
    lines = text.splitlines()
    delimiters = "\t;|, " if a_share else "\t;|,"
    delimiter = max(delimiters, key=lambda mark: sum(mark in line for line in lines))
    rows = csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True)
    return pd.DataFrame([dict(enumerate(row)) for row in rows])


def _grids(file: RawFile, a_share: bool) -> list[pd.DataFrame]:
    """Every cell of each sheet, from the first row: a list need not have a header."""
    if file.suffix in _TEXT_SUFFIXES:
        return [_text_grid(decode(file.read(), file.name), a_share)]
    grids = []
    for sheet in FORMATS[file.suffix](file):
        if sheet.top:
            body = sheet.cells(0, list(range(len(sheet.top[0]))))
            grids.append(pd.concat([pd.DataFrame(sheet.top[:1]), body], ignore_index=True))
    return grids


def _is_row_counter(column: pd.Series) -> bool:
    """1, 2, 3 would read as 000001, 000002 and 000003."""
    numbers = column[column.str.fullmatch(r"0|[1-9]\d{0,5}")].astype(int)
    return len(numbers) > 1 and numbers.iloc[0] <= 1 and bool(numbers.diff().iloc[1:].eq(1).all())


class _Codes:
    """Finds the codes in a grid of cells."""

    def __init__(self, name: str, known_ids: Iterable[str]) -> None:
        self.name, self.known = name, set(known_ids)
        self.a_share = any(re.fullmatch(A_SHARE, firm) for firm in self.known)

    def spelled(self, cells: pd.Series) -> pd.Series:
        """As the data spells them. A name after the code is left off."""

        def spell(cell: str) -> str:
            code = cell if cell in self.known else re.split(_SEPARATORS, cell.lstrip("'"))[0]
            return stock_code(code) if self.a_share else code

        return cells.dropna().map(spell).astype("str")

    def in_grid(self, grid: pd.DataFrame) -> pd.Series:
        cells = grid.apply(texts, missing=[""]).dropna(how="all").dropna(axis=1, how="all")
        if cells.empty:
            return pd.Series(dtype="str")
        titled = cells.apply(lambda column: column.str.fullmatch(_CODE_TITLE))
        if titled.any(axis=None):
            row = titled.any(axis=1).idxmax()
            return self.spelled(cells.loc[row + 1 :, titled.loc[row].idxmax()])
        words = cells.stack().dropna().str.split(_SEPARATORS).explode(ignore_index=True)
        words = words[words != ""]
        # Codes written in full cannot be weights or row numbers, wherever they stand.
        in_full = words.str.contains(r"\d{6}").all() or words.isin(self.known).all()
        if in_full and self.spelled(words).isin(self.known).mean() > 0.5:
            return self.spelled(words)
        return self._only_column([cells[at] for at in cells])

    def _only_column(self, columns: list[pd.Series]) -> pd.Series:
        if len(columns) > 1:
            columns = [column for column in columns if not _is_row_counter(column)]
        found = [codes for codes in map(self.spelled, columns) if codes.isin(self.known).any()]
        if len(found) > 1:
            raise ForewarnError(
                f"{self.name} has {len(found)} columns that could hold firm codes. Put the title "
                "'code' over the right one, or list one code a line."
            )
        if not found:
            return pd.Series(dtype="str")
        titles = ~found[0].isin(self.known).cummax() & ~found[0].str.contains(r"\d")
        return found[0][~titles]

    def listed(self, grids: list[pd.DataFrame]) -> list[str]:
        """Without notes, totals and repeats, and without sheets that name no known firm."""
        sheets = [codes for codes in map(self.in_grid, grids) if codes.isin(self.known).any()]
        pattern = rf"(?=.*\d){_CODE_LIKE}" if self.a_share else _CODE_LIKE
        codes = dict.fromkeys(code for codes in sheets for code in codes)
        return [code for code in codes if code in self.known or re.fullmatch(pattern, code)]


def read_firm_codes(path: Path | str, known_ids: Iterable[str]) -> list[str]:
    """The codes in a csv, txt or Excel file, in its order and spelled as in ``known_ids``.

    Codes that are not in ``known_ids`` are logged, and returned too, so that a caller can list
    them. A file without any known code is an error.
    """
    path = Path(path)
    file, finder = RawFile(str(path), path.read_bytes), _Codes(str(path), known_ids)
    if not path.is_file():
        raise ForewarnError(f"The list of firms {path} is not a file. Check the path.")
    if file.suffix not in (*_TEXT_SUFFIXES, *FORMATS) or path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise ForewarnError(
            f"The list of firms {path} must be a csv, txt or Excel file of at most "
            f"{MAX_MEGABYTES} MB. Save its column of codes as one."
        )
    with opening(file.name):
        grids = _grids(file, finder.a_share)
    if not (codes := finder.listed(grids)):
        raise ForewarnError(
            f"{path} names no firm of the input folder, whose codes look like "
            f"{min(finder.known, default='000001')}. List one code a line."
        )
    if unknown := [code for code in codes if code not in finder.known]:
        shown = ", ".join(unknown[:5])
        logger.warning("%d codes in %s are not in the data, such as %s", len(unknown), path, shown)
    return codes
