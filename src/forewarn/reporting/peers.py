"""A firm's values beside those of its industry, or of the market."""

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

# A firm in a smaller industry, or in none, is set against the whole market.
LEAST_PEERS = 10
# With fewer firms, or a weaker correlation, the market does not say which side is the risky one.
_LEAST_FIRMS, _LEAST_CORRELATION = 30, 0.05


class Peers:
    """The ranked firms of the same industry. Values are numbers, a row for each of ``firm_ids``.

    With ``rows``, which are positions, only those firms are answered for.
    """

    def __init__(
        self, firm_ids: pd.Series | pd.Index, firms: pd.DataFrame, rows: np.ndarray | None = None
    ) -> None:
        industry = firms.set_index("firm_id")["industry"].reindex(firm_ids)
        self.industry = industry.where(industry.map(industry.value_counts()) >= LEAST_PEERS)
        group = pd.factorize(self.industry)[0]
        self._rows = np.arange(len(group)) if rows is None else rows
        self._near = np.flatnonzero(np.isin(group, group[self._rows]))
        self._group, self._at = group[self._near], np.searchsorted(self._near, self._rows)
        self._alone = group[self._rows] < 0

    def _industries(self, values: pd.DataFrame) -> DataFrameGroupBy:
        return values.iloc[self._near].groupby(self._group)

    def median(self, values: pd.DataFrame) -> np.ndarray:
        """The market's, where few of the industry have a value."""
        industries = self._industries(values)
        own = industries.median().where(industries.count() >= LEAST_PEERS / 2)
        own = own.drop(-1, errors="ignore").reindex(self._group[self._at]).to_numpy()
        return np.where(np.isnan(own), values.median().to_numpy(), own)

    def percentile(self, values: pd.DataFrame, ties: float = 1) -> np.ndarray:
        """The share of the peers whose value is no higher. With ``ties`` of 0.5, the mean rank."""
        ranks = self._industries(values).rank(pct=True, method="max" if ties == 1 else "average")
        places = ranks.to_numpy(float)[self._at]
        for at, column in enumerate(values.to_numpy(float).T if self._alone.any() else ()):
            known, own = np.sort(column[~np.isnan(column)]), column[self._rows[self._alone]]
            first, last = np.searchsorted(known, own) + 1, np.searchsorted(known, own, "right")
            rank = first + ties * (last - first)
            places[self._alone, at] = np.where(np.isnan(own), np.nan, rank / max(len(known), 1))
        return places


def market_sides(values: pd.DataFrame, risks: pd.Series) -> pd.Series:
    """For each column, 1 if the risk rises with it across the market, -1 if it falls, or else 0."""
    ranks = risks.rank()
    correlation = pd.Series(
        {name: own.rank().corr(ranks, min_periods=_LEAST_FIRMS) for name, own in values.items()},
        dtype=float,
    )
    return np.sign(correlation).where(correlation.abs() >= _LEAST_CORRELATION, 0)
