"""TF-IDF of terms that are selected on the training rows (F3)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike
from scipy.special import chdtri, rel_entr
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from forewarn.columns import TEXT, Column
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.features.text.tokens import TIMES

DOCUMENTS_AT_ONCE = 200
MIN_DOCUMENTS = 5
# The chance that any term at all is taken as telling when none is.
FALSE_ALARM = 0.05


class TermSelector(TransformerMixin, BaseEstimator):
    """Replaces the column of tokens by one TF-IDF column per term, and a flag for no text.

    Terms that clearly tell the classes apart come first, then those in most documents. Taking the
    most telling regardless would pass chance terms on, and the model's own cross-validation,
    being on the same rows, would believe in them.

    Parameters
    ----------
    max_terms : int

    Attributes
    ----------
    terms_ : list of str
        Empty if the training rows have no text.
    idf_ : ndarray of shape (n_terms,)
    """

    def __init__(self, *, max_terms: int = 200) -> None:
        self.max_terms = max_terms

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        found, sizes = documents_by_word(_texts(X), y)
        found = found[found.index.map(len) > 1]
        evidence = _g_statistic(found.to_numpy(float), sizes)
        evidence[evidence < chdtri(1, FALSE_ALARM / max(len(found), 1))] = 0
        documents = found.sum(axis=1).to_numpy(float)
        chosen = np.lexsort([-documents, -evidence])[: self.max_terms]
        self.terms_ = found.index[chosen].tolist()
        self.idf_ = np.log((1 + sizes.sum()) / (1 + documents[chosen])) + 1
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        check_is_fitted(self)
        others = X.drop(columns=TOKENS_COLUMN, errors="ignore")
        if not self.terms_:
            return others
        texts, terms = _texts(X), pa.array(self.terms_)
        has_text = pd.notna(texts)
        values = np.zeros((len(X), len(terms) + 1), np.float32)
        values[:, -1] = ~has_text
        if has_text.any():
            counts = np.vstack([_term_counts(lists, terms) for lists in _split(texts[has_text])])
            damped = np.log(np.maximum(counts, 1)) + (counts > 0)
            values[has_text, :-1] = normalize(damped * self.idf_)
        names = [*(str(Column(TEXT, term)) for term in self.terms_), f"{TOKENS_COLUMN}__missing"]
        tfidf = pd.DataFrame(values, X.index, names, copy=False)
        # A term that the user has supplied as a column stays as supplied.
        return pd.concat([others, tfidf.drop(columns=others.columns, errors="ignore")], axis=1)


def _texts(X: pd.DataFrame) -> np.ndarray:
    return X.reindex(columns=[TOKENS_COLUMN])[TOKENS_COLUMN].to_numpy(object)


def _split(texts: Sequence[str] | np.ndarray) -> Iterator[pa.ListArray]:
    for start in range(0, len(texts), DOCUMENTS_AT_ONCE):
        # Given the strings themselves, Arrow would leave a UTF-8 copy inside each of them.
        encoded = [text.encode() for text in texts[start : start + DOCUMENTS_AT_ONCE]]
        yield pc.split_pattern(pa.array(encoded, pa.large_string()), " ")


def documents_by_word(texts: np.ndarray, y: ArrayLike) -> tuple[pd.DataFrame, np.ndarray]:
    """How many texts of each class hold each word that is not rare, and how many there are.

    Words and classes are sorted. A missing text is left out.
    """
    has_text, y = pd.notna(texts), np.asarray(y)
    classes = [texts[has_text & (y == value)] for value in np.unique(y)]
    counts = [pd.Series(_document_counts(own), dtype=float) for own in classes]
    found = pd.concat(counts, axis=1).fillna(0).sort_index()
    is_word = [not token.startswith(TIMES) for token in found.index]
    found = found[np.array(is_word, bool) & (found.sum(axis=1) >= MIN_DOCUMENTS)]
    return found, np.array([len(own) for own in classes])


def _document_counts(texts: np.ndarray) -> Counter[str]:
    """In how many of the texts each token is found."""
    found: Counter[str] = Counter()
    for lists in _split(texts):
        tokens = lists.flatten().dictionary_encode()
        present = np.zeros((len(lists), len(tokens.dictionary)), bool)
        present[pc.list_parent_indices(lists), tokens.indices] = True
        found.update(dict(zip(tokens.dictionary.to_pylist(), present.sum(axis=0), strict=True)))
    return found


def _term_counts(lists: pa.ListArray, terms: pa.Array) -> np.ndarray:
    tokens = lists.flatten()
    term = pc.index_in(tokens, terms).fill_null(len(terms)).to_numpy()
    times, is_count = np.ones(len(term)), pc.starts_with(tokens, TIMES)
    stated = pc.utf8_ltrim(tokens.filter(is_count), TIMES).cast(pa.int64())
    times[np.flatnonzero(is_count) - 1] = stated
    width = len(terms) + 1
    cell = pc.list_parent_indices(lists).to_numpy() * width + term
    counts = np.bincount(cell, times, minlength=len(lists) * width)
    return counts.reshape(-1, width)[:, :-1].astype(np.float32)


def _g_statistic(found: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The likelihood-ratio test that each term is as common in one class as in the other."""
    expected = np.outer(found.sum(axis=1), sizes / max(sizes.sum(), 1))
    return 2 * (rel_entr(found, expected) + rel_entr(sizes - found, sizes - expected)).sum(axis=1)
