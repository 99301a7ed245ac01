"""Normal scores: financial ratios have tails that would rule any linear model."""

import numpy as np
from scipy.special import ndtri

_INNER = np.linspace(0.01, 0.99, 33)
# The least and greatest values are knots too, or a flag on under 1% of the rows would be lost.
_LEVELS = np.r_[0, _INNER, 1]
# By the number of knots. Models stored in format 1 have only the inner ones.
_HEIGHTS = {len(levels): ndtri(levels.clip(0.002, 0.998)) for levels in (_INNER, _LEVELS)}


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
    scores, heights = np.array(X, float, order="F"), _HEIGHTS[knots.shape[1]]
    tie = (np.diff(knots, prepend=-np.inf) > 0).cumsum() - 1
    shared = (np.bincount(tie, np.tile(heights, len(knots))) / np.bincount(tie))[tie]
    for column, own, height in zip(scores.T, knots, shared.reshape(knots.shape), strict=True):
        column[:] = np.interp(column, own, height) if own[0] < own[-1] else height[0]
    scores[np.isnan(scores)] = 0
    return scores
