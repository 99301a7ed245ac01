"""X as the hybrid's branches read it: selected columns, years in order, and tokens."""

from collections import defaultdict

import numpy as np
import pandas as pd

from forewarn.columns import SENTIMENT, Column
from forewarn.features.text.terms import documents_by_word
from forewarn.models._inputs import Scaler, Scaling


def _best(gains: np.ndarray, limit: int | None) -> np.ndarray:
    """The positions of the highest gains, in their own order."""
    return np.sort(np.argsort(-gains, kind="stable")[:limit])


class SelectedColumns:
    """The structured branch's input: the columns of highest gain, scaled."""

    def __init__(
        self, X: np.ndarray, gains: np.ndarray, limit: int | None, scaling: Scaling
    ) -> None:
        known = np.flatnonzero(~np.isnan(X).all(axis=0))
        self.positions = known[_best(gains[known], limit)]
        self.scaler = Scaler(X[:, self.positions], scaling)

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.scaler.transform(X[:, self.positions]).astype(np.float32)


class YearlySeries:
    """The sequence branch's input: the lagged indicators of highest gain, and all sentiment.

    All years of a series share one scale, so that a rise in the figure is a rise in the input.
    """

    def __init__(
        self,
        X: np.ndarray,
        names: list[str],
        gains: np.ndarray,
        limit: int | None,
        scaling: Scaling,
    ) -> None:
        by_series: dict[Column, dict[int, int]] = defaultdict(dict)
        for position in np.flatnonzero(~np.isnan(X).all(axis=0)):
            column = Column.parse(names[position])
            by_series[column._replace(lag=0)][column.lag] = int(position)
        lagged = {series: lags for series, lags in by_series.items() if max(lags) > 0}
        tone = [series for series in lagged if series.feature_set == SENTIMENT]
        figures = [series for series in lagged if series.feature_set != SENTIMENT]
        total_gains = np.array([gains[list(lagged[series].values())].sum() for series in figures])
        chosen = [figures[k] for k in _best(total_gains, limit)] + tone
        oldest = max((max(lagged[series]) for series in chosen), default=0)
        self.names = [series.name for series in chosen]
        # By year, oldest first, and series: the column of X, or -1 where there is none.
        self.positions = np.array(
            [[lagged[series].get(lag, -1) for series in chosen] for lag in range(oldest, -1, -1)],
            dtype=int,
        )
        self.scaler = Scaler(np.concatenate(self._gather(X)), scaling)

    def _gather(self, X: np.ndarray) -> np.ndarray:
        return np.where(self.positions >= 0, X[:, self.positions], np.nan)

    def transform(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values, shape (n_rows, n_years, n_series), and which years have any."""
        raw = self._gather(X)
        scaled = self.scaler.transform(raw.reshape(len(X) * raw.shape[1], raw.shape[2]))
        return scaled.reshape(raw.shape).astype(np.float32), ~np.isnan(raw).all(axis=2)


class TokenSequences:
    """The text branch's input: a document's words in order, as numbers from 1; 0 pads.

    A report is far longer than an LSTM can afford to read, and mostly boilerplate. So the
    vocabulary is the words whose presence differs most between the outcomes, by chi-square,
    and each is read once, where it first occurs.
    """

    def __init__(self, documents: pd.Series, y: np.ndarray, size: int, max_tokens: int) -> None:
        found, sizes = documents_by_word(documents.to_numpy(object), y)
        counts, rate = found.sum(axis=1), sizes[-1] / max(sizes.sum(), 1)
        excess = found.iloc[:, -1] - rate * counts
        chi_square = (excess**2 / (counts * (sizes.sum() - counts) + 1)).to_numpy()
        # Where one outcome has no documents, words can tell nothing.
        self.words = found.index[_best(chi_square, size)].tolist() if 0 < rate < 1 else []
        vocabulary = set(self.words)
        used = (len(vocabulary.intersection(text.split())) for text in documents.dropna())
        self.length = min(max_tokens, max(used, default=0))

    def transform(self, documents: pd.Series) -> np.ndarray:
        ids = {word: k for k, word in enumerate(self.words, 1)}
        tokens = np.zeros((len(documents), self.length), np.int64)
        # Explanations score one document many times over.
        positions, distinct = pd.factorize(documents)
        for k, text in enumerate(distinct):
            found = list(dict.fromkeys(filter(None, map(ids.get, text.split()))))[: self.length]
            tokens[k, : len(found)] = found
        return tokens[positions] * (positions >= 0)[:, None]
