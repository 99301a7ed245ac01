"""Normal scores: financial ratios have tails that would rule any linear model."""

import numpy as np
from scipy.special import ndtri

_LEVELS = np.linspace(0.01, 0.99, 33)


def quantile_knots(X: np.ndarray) -> np.ndarray:
    """Each column's training quantiles, shape (n_columns, n_knots). An empty column has zeros."""
    ordered = np.sort(X.T, axis=1)
    known = (~np.isnan(ordered)).sum(axis=1, keepdims=True)
    positions = (_LEVELS * np.maximum(known - 1, 0)).round().astype(int)
    return np.nan_to_num(np.take_along_axis(ordered, positions, axis=1)).astype(float)


def normal_scores(X: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Each value as the standard normal quantile of its training rank. Missing is 0.

    Tied knots share their mean score, so that a flag becomes two sensible values.
    """
    scores, heights = np.empty(X.shape, order="F"), ndtri(_LEVELS)
    for j, column in enumerate(knots):
        distinct, tie, count = np.unique(column, return_inverse=True, return_counts=True)
        scores[:, j] = np.interp(X[:, j], distinct, np.bincount(tie, heights) / count)
    return np.nan_to_num(scores, copy=False)
