"""Columns of cells, as people save them, to numbers, dates and text."""

import datetime
import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd

MISSING = ("", "-", "--", "—", "——", "?", ".", "na", "n/a", "#n/a", "nan", "nat", "null", "none")
NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
EXCEL_EPOCH = datetime.date(1899, 12, 30)


class CellError(ValueError):
    """A cell that cannot be read. The caller adds the file and the column."""

    def __init__(self, row: int, value: object, problem: str) -> None:
        super().__init__(f"{value!r} {problem}")
        self.row = row


def reject(bad: pd.Series, cells: pd.Series, problem: str) -> None:
    """Raise for the first cell marked as bad."""
    if bad.any():
        row = bad.idxmax()
        raise CellError(row, str(cells[row]), problem)


def texts(cells: pd.Series) -> pd.Series:
    """Stripped text. Whole numbers lose the ``.0`` that a spreadsheet gives them."""
    text = cells.astype("str").str.strip()
    if not isinstance(cells.dtype, pd.StringDtype):
        text = text.str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    return text.mask(text.str.lower().isin(MISSING))


def map_distinct(text: pd.Series, convert: Callable[[str], object], dtype: str) -> pd.Series:
    """Convert each distinct value once. ``convert`` raises ValueError with what is wrong."""
    positions, distinct = pd.factorize(text)
    converted = []
    for value in distinct.tolist():
        try:
            converted.append(convert(value))
        except ValueError as error:
            raise CellError((text == value).idxmax(), value, str(error)) from None
    values = pd.array(converted, dtype=dtype).take(positions, allow_fill=True)
    return pd.Series(values, index=text.index, dtype=dtype)


def numbers(cells: pd.Series) -> pd.Series:
    """Floats, from numeric cells or from text with thousands separators or a percent sign."""
    cells = cells.infer_objects()
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float)
    text = texts(cells)
    plain = text.str.fullmatch(NUMBER)
    values = text.where(plain).astype("float64[pyarrow]").astype(float)
    return values.fillna(map_distinct(text[text.notna() & ~plain], _formatted_number, "float64"))


def _formatted_number(text: str) -> float:
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    text = re.sub(r"^\((.*)\)$", r"-\1", text)
    text, percent = re.subn(r"\s?%$", "", text)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?", text):
        text = re.sub(r"[, ']", "", text)
    if not re.fullmatch(NUMBER, text):
        raise ValueError("is not a number. Correct the cell or leave it empty.")
    return float(f"{text}e-2") if percent else float(text)


def dates(cells: pd.Series) -> pd.Series:
    """Days. A bare year is its 31 December."""
    return map_distinct(texts(cells), _date, "datetime64[us]")


def _date(text: str) -> object:
    if text in ("0000-00-00", "2100-01-01"):  # CSMAR's marks for no date
        return np.datetime64("NaT", "us")
    if re.fullmatch(r"(19|20)\d\d", text):
        return pd.Timestamp(int(text), 12, 31)
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return pd.Timestamp(EXCEL_EPOCH + datetime.timedelta(int(float(text))))
    match = re.match(r"(\d{4})\D(\d\d?)\D(\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d)$", text)
    if not match:
        raise ValueError("is not a date. Write it as 2020-12-31.")
    year, month, day = (int(part) for part in match.groups() if part)
    return pd.Timestamp(year, month, day or 1)
