"""The cascade paper's treatment of missing values."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from forewarn.columns import TEXT, Column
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

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        numbers = X.select_dtypes(["number", "bool"])
        others = X.columns.difference(numbers.columns, sort=False)
        self.tokens_ = [name for name in others if Column.parse(name).feature_set == TEXT]
        varying = numbers.loc[:, numbers.max() > numbers.min()]
        self.fill_ = {name: float(v) for name, v in varying.agg(self.strategy).items()}
        counts = {name: X[name].value_counts() for name in others.drop(self.tokens_)}
        self.categories_ = {
            name: list(seen.index[:MAX_CATEGORIES])
            for name, seen in counts.items()
            if len(seen) > 1
        }
        absent = X.drop(columns=self.tokens_).isna().mean()
        self.flagged_ = list(absent.index[(absent > self.flag_above) & (absent < 1)])
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        check_is_fitted(self)
        values = X[list(self.fill_)].to_numpy(np.float32)
        fill = np.array(list(self.fill_.values()), np.float32)
        blocks = [np.where(np.isnan(values), fill, values), X[self.flagged_].isna().to_numpy()]
        names = [*self.fill_, *(f"{name}__missing" for name in self.flagged_)]
        for name, known in self.categories_.items():
            filled = X[name].astype(object).fillna(known[0]).to_numpy()
            blocks.append(filled[:, None] == np.array(known, object))
            names += [f"{name}__is_{category}" for category in known]
        imputed = pd.DataFrame(np.hstack(blocks, dtype=np.float32), X.index, names, copy=False)
        return imputed.assign(**{name: X[name] for name in self.tokens_})
