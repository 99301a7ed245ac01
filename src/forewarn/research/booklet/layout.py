"""How a table is set out, whatever the format."""

import re
from itertools import groupby

import numpy as np
import pandas as pd

# Parts a column's group from its heading.
GROUP = ": "
# On paper, a wider table is set in several parts.
MAX_COLUMNS = 14
MAX_CHARACTERS = 45
_FIGURE = re.compile(r"[(\[]?[-+−<]?\d")


def stars(p: float) -> str:
    """
    >>> [stars(p) for p in (0.2, 0.07, 0.03, 0.001, float("nan"))]
    ['', '*', '**', '***', '']
    """
    return "*" * sum(bool(p < level) for level in (0.1, 0.05, 0.01))


def headings(table: pd.DataFrame) -> list[str]:
    return [column.rpartition(GROUP)[2] for column in table]


def groups(table: pd.DataFrame) -> list[tuple[str, int, int]]:
    """The headings above the headings, each with its first column and its width, if any."""
    above = [column.rpartition(GROUP)[0] for column in table]
    runs = [(name, list(run)) for name, run in groupby(range(len(above)), above.__getitem__)]
    return [(name, run[0], len(run)) for name, run in runs] if any(above) else []


def parts(table: pd.DataFrame) -> list[pd.DataFrame]:
    """A wide table cut between its groups of columns. Each part repeats the rows' headings."""
    spans = groups(table)
    if not spans or spans[0][0]:
        return [table]
    stub = list(range(spans[0][2]))
    pieces: list[list[int]] = [[]]
    for _, first, width in spans[1:]:
        if pieces[-1] and len(stub) + len(pieces[-1]) + width > MAX_COLUMNS:
            pieces.append([])
        pieces[-1] += range(first, first + width)
    return [table.iloc[:, stub + piece] for piece in pieces]


def numeric(table: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]


def alignments(table: pd.DataFrame) -> list[str]:
    """Numbers go right and words left. Figures written as text, such as 0.12**, are centred."""

    def side(at: int, is_number: bool) -> str:
        if is_number:
            return "right"
        written = [bool(_FIGURE.match(str(text))) for text in table.iloc[:, at].dropna() if text]
        return "center" if at and 2 * sum(written) >= len(written) else "left"

    return [side(*pair) for pair in enumerate(numeric(table))]


def is_long(table: pd.DataFrame, column: int) -> bool:
    """Whether a column's text should wrap, as formulas must."""
    return any(len(str(value)) > MAX_CHARACTERS for value in table.iloc[:, column])


def decimals(values: pd.Series) -> np.ndarray:
    """For each number, the places to show: as few as the column needs, and none from 1,000 up.

    >>> decimals(pd.Series([0.25, 1.5, 2000.125])).tolist()
    [2, 2, 0]
    """
    small = values[values.abs() < 1000]
    places = next((n for n in (0, 1, 2) if (small.round(n) - small).abs().le(1e-9).all()), 4)
    return np.where(values.abs() < 1000, places, 0)


def figure(value: float, places: int, sign: str = "") -> str:
    """With a true minus sign. A missing value is empty, and a signed one keeps its own sign.

    >>> figure(-0.25, 3), figure(0.25, 1, "+"), figure(-0.0001, 2), figure(-0.0001, 2, "+")
    ('−0.250', '+0.2', '0.00', '−0.00')
    """
    return "" if pd.isna(value) else f"{value:{sign or 'z'},.{places}f}".replace("-", "−")


def cells(table: pd.DataFrame) -> list[tuple[str, ...]]:
    """The rows as text."""

    def text(values: pd.Series, is_number: bool) -> list[str]:
        if is_number:
            return list(map(figure, values, decimals(values), strict=True))
        return [str(value) for value in values.fillna("")]

    columns = map(text, (values for _, values in table.items()), numeric(table), strict=True)
    return list(zip(*columns, strict=True))
