"""The estimator contract: what the index and the column names of X say.

X is a DataFrame indexed by (firm_id, fiscal_year). A column is named ``set__name__tK``: its
feature set, what it measures, and K years before the fiscal year. A missing-value flag or a
category adds a suffix, as in ``financial__roa__t1__missing``.
"""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

FINANCIAL, SENTIMENT, TEXT = "financial", "sentiment", "text"

_PATTERN = re.compile(r"([a-z]+)__(.+?)__t(\d+)(?:__(.+))?", re.DOTALL)


class Column(NamedTuple):
    """The parts of a column name.

    >>> Column.parse("financial__roa__t1")
    Column(feature_set='financial', name='roa', lag=1, suffix='')
    """

    feature_set: str
    name: str
    lag: int = 0
    suffix: str = ""

    @classmethod
    def parse(cls, column: object) -> Column:
        """Any other name is read as a financial feature of the fiscal year itself."""
        if match := _PATTERN.fullmatch(str(column)):
            return cls(match[1], match[2], int(match[3]), match[4] or "")
        return cls(FINANCIAL, str(column))

    def __str__(self) -> str:
        name = f"{self.feature_set}__{self.name}__t{self.lag}"
        return f"{name}__{self.suffix}" if self.suffix else name


def is_text(column: object) -> bool:
    """Whether the column belongs to the text set."""
    return Column.parse(column).feature_set == TEXT


def firm_groups(X: object, n_rows: int) -> np.ndarray:
    """A number per row, shared by the rows of one firm. Without firms, each row stands alone."""
    if isinstance(X, pd.DataFrame) and "firm_id" in X.index.names:
        return pd.factorize(X.index.get_level_values("firm_id"))[0]
    return np.arange(n_rows)


def fiscal_years(X: object) -> np.ndarray | None:
    """Each row's fiscal year, if X says."""
    if isinstance(X, pd.DataFrame) and "fiscal_year" in X.index.names:
        return X.index.get_level_values("fiscal_year").to_numpy()
    return None


def recency_weights(X: object, n_rows: int, half_life: float | None) -> np.ndarray:
    """Weights that average 1 and halve every ``half_life`` years back; all 1 without years."""
    years = fiscal_years(X)
    if years is None or not half_life:
        return np.ones(n_rows)
    weight = 0.5 ** ((years.max() - years) / half_life)
    return weight / weight.mean()
