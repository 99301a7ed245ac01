"""How a table is set out, whatever the format."""

from itertools import groupby

import numpy as np
import pandas as pd

from forewarn.replication.results import GROUP


def headings(table: pd.DataFrame) -> list[str]:
    return [column.rpartition(GROUP)[2] for column in table]


def groups(table: pd.DataFrame) -> list[tuple[str, int, int]]:
    """The headings above the headings, each with its first column and its width, if any."""
    above = [column.rpartition(GROUP)[0] for column in table]
    runs = [(name, list(run)) for name, run in groupby(range(len(above)), above.__getitem__)]
    return [(name, run[0], len(run)) for name, run in runs] if any(above) else []


def numeric(table: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]


def decimals(values: pd.Series) -> np.ndarray:
    """For each number, the places to show: as few as the column needs, and none from 1,000 up.

    >>> decimals(pd.Series([0.25, 1.5, 2000.125])).tolist()
    [2, 2, 0]
    """
    small = values[values.abs() < 1000]
    places = next((n for n in (0, 1, 2) if (small.round(n) - small).abs().le(1e-9).all()), 4)
    return np.where(values.abs() < 1000, places, 0)


def cells(table: pd.DataFrame) -> list[tuple[str, ...]]:
    """The rows as text. A missing value is empty."""

    def text(values: pd.Series, is_number: bool) -> list[str]:
        if not is_number:
            return [str(value) for value in values.fillna("")]
        pairs = zip(values, decimals(values), strict=True)
        return ["" if pd.isna(value) else f"{value:z,.{places}f}" for value, places in pairs]

    columns = map(text, (values for _, values in table.items()), numeric(table))
    return list(zip(*columns, strict=True))
