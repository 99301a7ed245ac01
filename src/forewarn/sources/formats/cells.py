"""Columns of cells, as people save them, to numbers, dates and text."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pandas as pd

MISSING = (
    *("", "-", "--", "---", "–", "—", "——", "?", "."),
    *("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"),
)
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
GROUPING = " '’\u00a0\u202f"
LOOKS_NUMERIC = rf"[-+−(¥￥$€£ ]*[.,]?[0-9][0-9.,{GROUPING}]*(?:[eE][+-]?[0-9]+)?[-)%€ ]*"
# Numbers that only make sense with this decimal mark, because it cannot be grouping thousands.
DECIMAL_PROOF = {
    mark: rf"\W*(?:(?:0|\d{{4,}}|\d+(?:[{other}{GROUPING}]\d{{3}})+)[{mark}]\d+"
    rf"|\d+[{mark}](?:\d\d?|\d{{4,}})|\d+(?:[{other}]\d{{3}}){{2,}})(?:[eE][+-]?\d+)?\W*"
    for mark, other in (".,", ",.")
}
EXCEL_EPOCH = datetime.date(1899, 12, 30)
CSMAR_NO_DATE = ("0000-00-00", "2100-01-01")
YEAR_LAST = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)"
YEAR_FIRST = r"(\d{4})\D ?(\d\d?)\D ?(\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d)$"
MONTH_IN_WORDS = r"(?i)(\d\d?\W*[a-z]{3,}|[a-z]{3,}\W*\d\d?\W)\W*\d{4}( [\d:]+)?"


class CellError(ValueError):
    """A cell that cannot be read. The caller adds the file and the column."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = row


def reject(bad: pd.Series, cells: pd.Series, problem: str) -> None:
    """Raise for the first cell marked as bad."""
    if bad.any():
        row = bad.idxmax()
        value = "the empty cell" if pd.isna(cells[row]) else repr(str(cells[row]))
        raise CellError(row, f"{value} {problem}")


def texts(cells: pd.Series, missing: Iterable[str] = MISSING) -> pd.Series:
    """Stripped text. Whole numbers lose the ``.0`` that a spreadsheet or pandas gives them."""
    positions, distinct = pd.factorize(cells)
    text = pd.Series(distinct).astype("str").str.replace("\u00a0", " ")
    text = text.str.strip().str.strip("\u200b\ufeff")
    text = text.str.replace(r'^(?:(\d+)\.0|="(.*)")$', r"\1\2", regex=True)
    text = text.mask(text.str.lower().isin(missing))
    return pd.Series(text.array.take(positions, allow_fill=True), index=cells.index)


def map_distinct(text: pd.Series, convert: Callable[[str], object], dtype: str) -> pd.Series:
    """Convert each distinct value once. ``convert`` raises ValueError with what is wrong."""
    positions, distinct = pd.factorize(text)
    converted = []
    for value in distinct.tolist():
        try:
            converted.append(convert(value))
        except ValueError as error:
            raise CellError((text == value).idxmax(), f"{value!r} {error}") from None
    values = pd.array(converted, dtype=dtype).take(positions, allow_fill=True)
    return pd.Series(values, index=text.index, dtype=dtype)


def decimal_mark(columns: Iterable[pd.Series]) -> str | None:
    """The decimal mark that a table's numbers prove, or None if they could be read either way."""
    text = [cells.astype("str") for cells in columns if not _is_numeric(cells)]
    if not any(cells.str.contains(",", regex=False).any() for cells in text):
        return "."
    for mark, proof in DECIMAL_PROOF.items():
        if any(cells.str.fullmatch(proof).any() for cells in text):
            return mark
    return None


def _is_numeric(cells: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(cells)


def numbers(cells: pd.Series, decimal: str | None) -> pd.Series:
    """Floats, from numeric cells or from text with thousands separators or a percent sign."""
    if _is_numeric(cells):
        values = cells.astype(float)
    else:
        text = cells.astype("str")
        plain = text.str.fullmatch(r"-?[0-9]+" if decimal == "," else NUMBER)
        values = text.where(plain).astype("float64[pyarrow]").astype(float)
        if (formatted := text.notna() & ~plain).any():
            convert = partial(_formatted_number, decimal=decimal)
            values[formatted] = map_distinct(texts(text[formatted]), convert, "float64")
    reject(np.isinf(values), cells, "is not a finite number. Leave the cell empty.")
    return values


def _formatted_number(text: str, decimal: str | None) -> float:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    text = re.sub(r"\s?[¥$€£]\s?", "", text)
    text = re.sub(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", text)
    text, percent = re.subn(r"\s?%$", "", text)
    if decimal == ",":
        text = text.translate(str.maketrans(",.", ".,"))
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?", text):
        if decimal is None and "," in text:
            raise ValueError('could have a decimal comma. Set sources.decimal to "." or ",".')
        text = re.sub(r"[, ']", "", text)
    if not re.fullmatch(NUMBER, text):
        raise ValueError("is not a number. Correct the cell or leave it empty.")
    # Moving the point in the text gives exactly the float that the fraction would have.
    return float(f"{text}e-2") if percent else float(text)


def mostly_numbers(cells: pd.Series) -> bool:
    """Whether a column is one of numbers, in which any other text is a mistake."""
    if _is_numeric(cells):
        return True
    text = texts(cells.dropna().iloc[:: len(cells) // 1000 + 1]).dropna()
    numeric = text.str.fullmatch(LOOKS_NUMERIC)
    return 2 * numeric.sum() >= len(text)


def dates(cells: pd.Series, day_first: bool | None) -> pd.Series:
    """Days. A bare year is its 31 December. 31/12/2020 settles the order for its column."""
    text = texts(cells)
    if day_first is None:
        parts = [match for value in text.dropna().unique() if (match := re.match(YEAR_LAST, value))]
        day_first = next((int(m[1]) > 12 for m in parts if max(int(m[1]), int(m[2])) > 12), None)
    return map_distinct(text, partial(_date, day_first=day_first), "datetime64[us]")


def _date(text: str, day_first: bool | None) -> datetime.date | None:
    text = unicodedata.normalize("NFKC", text)
    if text in CSMAR_NO_DATE:
        return None
    if match := re.match(YEAR_LAST, text):
        if day_first is None and int(match[1]) != int(match[2]):
            raise ValueError("could be day or month first. Set sources.day_first.")
        text = match.expand(r"\3-\2-\1" if day_first else r"\3-\1-\2")
    try:
        day = _unambiguous_date(text)
    except ValueError:
        day = None
    if day is None or not 1900 <= day.year < 2100:
        raise ValueError("is not a date. Write it as 2020-12-31.")
    return day


def _unambiguous_date(text: str) -> datetime.date | None:
    if match := re.fullmatch(r"(?:FY ?)?(\d{4})年?", text):
        return datetime.date(int(match[1]), 12, 31)
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return EXCEL_EPOCH + datetime.timedelta(int(float(text)))
    if match := re.match(YEAR_FIRST, text):
        year, month, day = (int(part) for part in match.groups() if part)
        return datetime.date(year, month, day or 1)  # CSMAR writes an unknown day as 00.
    return pd.Timestamp(text).date() if re.fullmatch(MONTH_IN_WORDS, text) else None
