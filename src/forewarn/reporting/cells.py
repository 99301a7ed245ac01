"""How each column of the catalog's tables is written on the page."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from forewarn.evaluation.metrics import COUNTS
from forewarn.reporting.words import NOTHING, Words, chance, decimal, percent
from forewarn.watchlist.track_record import year_only


def count(value: float) -> str:
    return decimal(value, 0)


def _signed(value: float) -> str:
    return ("+" if value >= 0.0005 else "") + decimal(value)


def _amount(value: float) -> str:
    """A portfolio's positions may be weights as well as money."""
    return decimal(value, 0 if abs(value) >= 1000 or value == 0 else 3 if abs(value) < 1 else 1)


def dates(days: pd.Series) -> pd.Series:
    """Dates as text. An event that is known only to the year gives no more than that.

    >>> dates(pd.to_datetime(pd.Series(["2019-05-06", "2019-12-31"]))).tolist()
    ['2019-05-06', '2019']
    """
    return days.dt.strftime("%Y-%m-%d").mask(year_only(days), days.dt.strftime("%Y"))


_NUMBERS: dict[str, Callable[[float], str]] = {
    **dict.fromkeys(
        [*COUNTS, "at_risk", "covered", "found", "checked", "months", "inputs", "holdings"], count
    ),
    **dict.fromkeys(["auc", "average_precision", "ks", "f1", "psi"], decimal),
    **dict.fromkeys(["lead_auc", "lead_average_precision"], _signed),
    **dict.fromkeys(["predicted", "observed", "probability"], chance),
    **dict.fromkeys(["precision", "recall", "top_tenth", "accuracy", "specificity"], percent),
    **dict.fromkeys(["type_i_error", "type_ii_error", "share", "percentile"], percent),
    **dict.fromkeys(["missing", "missing_events", "missing_healthy"], percent),
    **dict.fromkeys(["missing_then", "missing_now"], percent),
    **dict.fromkeys(["position", "on_alert"], _amount),
    "p_value": lambda p: "<0.001" if p < 0.001 else decimal(p),
    "brier": partial(decimal, digits=4),
    "predicted_over_observed": partial(decimal, digits=2),
}


class Cell(NamedTuple):
    text: str
    interval: str = ""
    style: str = ""


class Table(NamedTuple):
    headings: list[Cell]
    rows: list[list[Cell]]


def _number(row: Mapping[str, Any], column: str) -> Cell:
    write = _NUMBERS[column]
    low, high = row.get(f"{column}_low"), row.get(f"{column}_high")
    if low is None or high is None or pd.isna(low):
        return Cell(write(row[column]), style="number")
    if column.startswith("lead_") and low == high == 0:
        return Cell(NOTHING, style="number")
    clear = column.startswith("lead_") and low * high > 0
    return Cell(write(row[column]), f"{write(low)}, {write(high)}", "number" + " clear" * clear)


def _text(value: Any, column: str, words: Words) -> Cell:
    if pd.isna(value):
        return Cell(NOTHING)
    match column:
        case "grade":
            return Cell(value, style=f"grade grade-{value}")
        case "verdict":
            return Cell(words(f"verdict_{value}"), style=f"verdict {value}")
        case "model" | "group" | "lead":
            return Cell(words.known(column, value))
        case "indicator":
            return Cell(words.name(value))
        case "reason" | "note" | "layout":
            return Cell(words.phrase(value))
        case "band":
            return _text(value, "grade", words) if len(value) == 1 else Cell(words.status(value))
        case "designated_on":
            return Cell(dates(pd.Series([value]))[0], style="date")
    return Cell(str(value))


def table(words: Words, frame: pd.DataFrame, columns: Sequence[str], **headings: str) -> Table:
    """The given columns, less those that are empty. ``headings`` replace the usual ones."""
    shown = [column for column in columns if frame[column].notna().any()]
    return Table(
        [
            Cell(headings.get(c) or words(f"column_{c}"), style="number" * (c in _NUMBERS))
            for c in shown
        ],
        [
            [_number(row, c) if c in _NUMBERS else _text(row[c], c, words) for c in shown]
            for row in frame.to_dict("records")
        ],
    )


def _free_column(values: pd.Series, translate: Callable[[Any], str]) -> list[Cell]:
    """The heading, then the cells. All of a column's numbers get the same decimals."""
    if values.dtype.kind not in "iuf":
        texts = [NOTHING if pd.isna(value) else translate(value) for value in values]
        return [Cell(text) for text in (translate(values.name), *texts)]
    largest = values.abs().max()
    digits = 1 if largest >= 100 else 3 if largest >= 0.1 else 4
    if (values.dropna() % 1 == 0).all():
        texts = [NOTHING if pd.isna(value) else f"{value:.0f}" for value in values]
    else:
        texts = [decimal(value, digits) for value in values]
    return [Cell(text, style="number") for text in (translate(values.name), *texts)]


def free_table(frame: pd.DataFrame, translate: Callable[[Any], str]) -> Table:
    """A table with any columns, such as an exhibit's."""
    columns = [_free_column(values, translate) for _, values in frame.items()]
    headings, *rows = [list(row) for row in zip(*columns, strict=True)] or [[]]
    return Table(headings, rows)
