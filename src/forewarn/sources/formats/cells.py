"""Columns of cells, as people save them, to numbers, dates and text."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forewarn.sources.formats.units import SUFFIXES, scaled

MISSING = (
    *("", "-", "--", "---", "–", "—", "——", "?", "."),
    *("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"),
)
# A whole number as a float, or a code in the formula that keeps its zeros.
DRESSED = r'^(?:(\d+)\.0|="(.*)")$'
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
GROUPING = " '’\u00a0\u202f"
GROUPED = r"-?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?"
SUFFIX = "|".join(SUFFIXES)
LOOKS_NUMERIC = (
    rf"[-+−(¥￥$€£ ]*[.,]?[0-9][0-9.,{GROUPING}]*(?:[eE][+-]?[0-9]+)?(?:{SUFFIX})?[-)％€ ]*"
)
# 2.5kg is no category, though 2级 may be.
WITH_OTHER_UNIT = r"-?[0-9]+[.,][0-9]+[^0-9]{1,5}"
# Models work in single precision, which ends at 3e38.
LARGEST = 1e30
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
# How the report of a period is called after its year, by the day on which the period ends.
REPORT_NAMES = {
    (3, 31): "一季报|第?一季度?|Q1",
    (6, 30): "中报|半年报|半年度|中期|二季报|第?二季度?|Q2|H1",
    (9, 30): "三季报|第?三季度?|Q3",
    (12, 31): "|报|度|年报|年度|第?四季度?|Q4",
}
MONTH_IN_WORDS = r"(?i)(\d\d?\W*[a-z]{3,}|[a-z]{3,}\W*\d\d?\W)\W*\d{4}( [\d:]+)?"
_MISSING = pa.array(MISSING, pa.large_string())
_SUFFIXES = pa.array(list(SUFFIXES), pa.large_string())
_SUFFIX_POWERS = pa.array(list(SUFFIXES.values()), pa.float64())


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
    text = pd.Series(pc.replace_substring_regex(pa.array(text), DRESSED, r"\1\2"), dtype="str")
    text = text.mask(text.str.lower().isin(missing))
    return pd.Series(text.array.take(positions, allow_fill=True), index=cells.index)


def blank(cells: pd.Series) -> pd.Series:
    """Which cells hold no value."""
    return (cells if _is_numeric(cells) else texts(cells)).isna()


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
    text = [_split(cells)[1] for cells in columns if not _is_numeric(cells)]
    if not any(pc.any(pc.match_substring(cells, ",")).as_py() for cells in text):
        return "."
    for mark, proof in DECIMAL_PROOF.items():
        if any(_matches(cells, proof).any() for cells in text):
            return mark
    return None


def _is_numeric(cells: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(cells)


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$").fill_null(False))


def _split(cells: pd.Series) -> tuple[np.ndarray, pa.Array]:
    """The cells that are stored as numbers, which no decimal mark applies to, and the others."""
    values = np.full(len(cells), np.nan)
    if cells.dtype == object:
        stored = np.array([type(cell) in (int, float) for cell in cells.to_numpy()], dtype=bool)
        values[stored] = cells.to_numpy()[stored]
        cells = cells.mask(stored)
    return values, pa.chunked_array(pa.array(cells.astype("str"))).combine_chunks()


def numbers(cells: pd.Series, decimal: str | None, power: np.ndarray | int = 0) -> pd.Series:
    """Floats, from numeric cells or from text such as ``1,234.5``, ``5%`` or ``3.5亿``.

    Parameters
    ----------
    cells
        Numbers, text or both.
    decimal
        The decimal mark of the text, or None if nothing has settled it.
    power
        The unit of the cells that name none themselves, as a power of ten.
    """
    if _is_numeric(cells):
        values = cells.to_numpy(float, na_value=np.nan)
    elif decimal != "," and (plain := _as_floats(cells)) is not None:
        values = plain
    else:
        values, text = _split(cells)
        text = _plain_numbers(text, cells.index, decimal)
        suffix = pc.index_in(pc.utf8_ltrim(text, "0123456789+-.eE"), _SUFFIXES)
        if suffix.null_count < len(suffix):
            own = _SUFFIX_POWERS.take(suffix).to_numpy(zero_copy_only=False)
            power = np.where(np.isnan(own), power, own)
            text = pc.utf8_rtrim(text, "".join(SUFFIXES))
        values = np.where(np.isnan(values), np.asarray(text.cast(pa.float64())), values)
    values = scaled(values, power)
    if (too_large := np.abs(values) > LARGEST).any():
        problem = "is too large to be a real figure. Correct the cell or leave it empty."
        reject(pd.Series(too_large, cells.index), cells, problem)
    return pd.Series(values, cells.index)


def _as_floats(cells: pd.Series) -> np.ndarray | None:
    """The values of a column of text that has nothing but plain numbers, as most have."""
    with suppress(pa.ArrowInvalid):
        if cells.dtype == "str":
            return np.asarray(pa.array(cells).cast(pa.float64()))
    return None


def _plain_numbers(text: pa.Array, rows: pd.Index, decimal: str | None) -> pa.Array:
    """Each cell as digits with a decimal point and perhaps a unit, or as null."""
    text = pc.if_else(pc.is_in(text, _MISSING), None, text)
    digits = {",": r"-?[0-9]+", ".": rf"{NUMBER}|{GROUPED}", None: NUMBER}[decimal]
    odd = np.asarray(text.is_valid()) & ~_matches(text, rf"(?:{digits})(?:{SUFFIX})?")
    if odd.any():
        written = texts(pd.Series(text.filter(odd), rows[odd], dtype="str"))
        plain = map_distinct(written, partial(_plain_number, decimal=decimal), "str")
        text = pc.replace_with_mask(text, odd, _split(plain)[1])
    return pc.replace_substring(text, ",", "")


def _plain_number(text: str, decimal: str | None) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    text = re.sub(r"\s?[¥$€£]\s?", "", text)
    text = re.sub(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", text)
    unit = re.search(rf"\s?({SUFFIX})$", text)
    text = text[: unit.start()] if unit else text
    if decimal == ",":
        text = text.translate(str.maketrans(",.", ".,"))
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?", text):
        if decimal is None and "," in text:
            raise ValueError('could have a decimal comma. Set sources.decimal to "." or ",".')
        text = re.sub(r"[, ']", "", text)
    if not re.fullmatch(NUMBER, text):
        raise ValueError("is not a number. Correct the cell or leave it empty.")
    return text + (unit[1] if unit else "")


def mostly_numbers(cells: pd.Series) -> bool:
    """Whether a column is one of numbers, in which any other text is a mistake."""
    if _is_numeric(cells):
        return True
    sample = cells.dropna().iloc[:: len(cells) // 1000 + 1]
    if _matches(_split(sample)[1], NUMBER).all():
        return True
    text = _split(texts(sample).dropna())[1]
    return 2 * _matches(text, f"{LOOKS_NUMERIC}|{WITH_OTHER_UNIT}").sum() >= len(text)


def dates(cells: pd.Series, day_first: bool | None) -> pd.Series:
    """Days. A bare year is its 31 December. 31/12/2020 settles the order for its column."""
    text = texts(cells)
    if day_first is None:
        distinct = text.dropna().unique().tolist()
        parts = [match for value in distinct if (match := re.match(YEAR_LAST, value))]
        day_first = next((int(m[1]) > 12 for m in parts if max(int(m[1]), int(m[2])) > 12), None)
    return map_distinct(text, partial(date, day_first=day_first), "datetime64[us]")


def date(text: str, day_first: bool | None) -> datetime.date | None:
    """The day that one cell names. Raises ValueError with what is wrong."""
    text = unicodedata.normalize("NFKC", text)
    if text in CSMAR_NO_DATE:
        return None
    if match := re.match(YEAR_LAST, text):
        if day_first is None and max(int(match[1]), int(match[2])) > 12:
            day_first = int(match[1]) > 12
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
    if match := re.match(YEAR_FIRST, text):
        year, month, day = (int(part) for part in match.groups() if part)
        return datetime.date(year, month, day or 1)  # CSMAR writes an unknown day as 00.
    for (month, day), names in REPORT_NAMES.items():
        if match := re.fullmatch(rf"(?:FY ?)?(\d{{4}})[ -]?年?(?:{names})(?:报告)?", text):
            return datetime.date(int(match[1]), month, day)
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return EXCEL_EPOCH + datetime.timedelta(int(float(text)))
    return pd.Timestamp(text).date() if re.fullmatch(MONTH_IN_WORDS, text) else None
