"""The cascade paper's treatment of missing values."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from forewarn.columns import is_text
from forewarn.config import Config

# Rarer categories read as none of the known ones, so that an id column cannot fill the memory.
MAX_CATEGORIES = 30


class ImputationConfig(Config):
    """The arguments of ``PanelImputer``."""

    strategy: Literal["median", "mean"] = "median"
    flag_above: float = Field(default=0.05, ge=0, le=1)


class PanelImputer(TransformerMixin, BaseEstimator):
    """Fills gaps with the training median, or mode for categories, and flags frequent gaps.

    Categories become one 0/1 column each. Columns that say nothing about the training rows, being
    empty or constant there, are dropped. Columns of tokens pass through for the text model.

    Parameters
    ----------
    strategy : {"median", "mean"}
    flag_above : float
        A column gets a missing flag if more than this share of the training rows lack it.
    """

    def __init__(self, *, strategy: str = "median", flag_above: float = 0.05) -> None:
        self.strategy = strategy
        self.flag_above = flag_above

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _table(self, X: ArrayLike, *, reset: bool) -> pd.DataFrame:
        """A DataFrame is read by its names, so it may have further columns or another order."""
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, skip_check_array=True) if reset else X
        values = validate_data(self, X, reset=reset, ensure_all_finite="allow-nan")
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(values.shape[1])])
        return pd.DataFrame(values, columns=names)

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        table = self._table(X, reset=True)
        numbers = table.select_dtypes(["number", "bool"])
        others = table.columns.difference(numbers.columns, sort=False)
        self.tokens_ = [name for name in others if is_text(name)]
        self.fill_ = _centres(numbers, self.strategy)
        counts = {name: table[name].value_counts() for name in others.drop(self.tokens_)}
        self.categories_ = {
            name: list(seen.index[:MAX_CATEGORIES])
            for name, seen in counts.items()
            if len(seen) > 1
        }
        absent = table.drop(columns=self.tokens_).isna().mean()
        self.flagged_ = list(absent.index[(absent > self.flag_above) & (absent < 1)])
        return self

    def transform(self, X: ArrayLike) -> pd.DataFrame | np.ndarray:
        """The filled columns, as a DataFrame if X is one."""
        check_is_fitted(self)
        table = self._table(X, reset=False)
        values = table[list(self.fill_)].to_numpy(np.float32)
        fill = np.array(list(self.fill_.values()), np.float32)
        blocks = [np.where(np.isnan(values), fill, values), table[self.flagged_].isna().to_numpy()]
        for name, known in self.categories_.items():
            filled = table[name].astype(object).fillna(known[0]).to_numpy()
            blocks.append(filled[:, None] == np.array(known, object))
        values = np.hstack(blocks, dtype=np.float32)
        if not isinstance(X, pd.DataFrame):
            return values
        names = list(self.get_feature_names_out()[: values.shape[1]])
        imputed = pd.DataFrame(values, X.index, names, copy=False)
        return imputed.assign(**{name: X[name] for name in self.tokens_})

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """The columns of ``transform``: values, missing flags, categories, then tokens."""
        check_is_fitted(self)
        flags = [f"{name}__missing" for name in self.flagged_]
        kinds = [f"{name}__is_{kind}" for name, known in self.categories_.items() for kind in known]
        return np.array([*self.fill_, *flags, *kinds, *self.tokens_], object)


def _centres(numbers: pd.DataFrame, strategy: str) -> dict[str, float]:
    """The median or mean of each column that varies. One sort is quicker than pandas' medians."""
    ordered = np.sort(numbers.to_numpy(np.float32).T, axis=1)
    known = (column[: column.searchsorted(np.float32(np.nan))] for column in ordered)
    return {
        name: float(own.mean(dtype=float) if strategy == "mean" else _middle(own))
        for name, own in zip(numbers, known, strict=True)
        if len(own) and own[0] < own[-1]
    }


def _middle(ordered: np.ndarray) -> float:
    return (float(ordered[(len(ordered) - 1) // 2]) + float(ordered[len(ordered) // 2])) / 2
