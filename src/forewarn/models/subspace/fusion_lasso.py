"""Feature weights from the adaptive weighted-fusion lasso (Zou 2006; Daye and Jeng 2009).

X has columns of mean 0 and variance 1, and y is centred. The estimate b minimises

    1/2 ||y - Xb||^2 + sparsity * sum_j u_j |b_j| + fusion / p * b'Qb
"""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

# Duplicate columns, as missing-value flags often are, would be tied infinitely hard.
MAX_CORRELATION = 0.99
# The sparsities tried, as shares of the least that leaves no feature.
_PATH = np.geomspace(0.5, 0.004, 8)
CLEAR_GAIN = 2


def fusion_matrix(correlation: np.ndarray) -> np.ndarray:
    """Q, such that b'Qb = sum_{i<j} |r_ij| / (1 - |r_ij|) * (b_i - sign(r_ij) b_j)^2."""
    capped = np.clip(correlation, -MAX_CORRELATION, MAX_CORRELATION)
    ties = capped / (1 - np.abs(capped))
    np.fill_diagonal(ties, 0)
    return np.diag(np.abs(ties).sum(axis=1)) - ties


def fusion_rows(X: np.ndarray, fusion: float) -> np.ndarray:
    """The rows which, put under X with a target of 0, make the fusion penalty a squared error."""
    n, p = X.shape
    # Q can be singular, which rules out Cholesky.
    values, vectors = np.linalg.eigh(fusion_matrix(X.T @ X / n))
    return np.sqrt(2 * fusion / p * np.maximum(values, 0))[:, None] * vectors.T


def augmented_lasso(
    X: np.ndarray,
    y: np.ndarray,
    penalty_rows: np.ndarray,
    adaptive: np.ndarray,
    sparsities: np.ndarray,
    tolerance: float = 1e-3,
) -> np.ndarray:
    """The estimate at each of the falling ``sparsities``, shape (n_features, n_sparsities)."""
    design = np.vstack([X, penalty_rows]) / adaptive
    target = np.concatenate([y, np.zeros(len(penalty_rows))])
    with warnings.catch_warnings():
        # The weights only steer a random draw, so their last digits do not matter.
        warnings.simplefilter("ignore", ConvergenceWarning)
        path = lasso_path(design, target, alphas=sparsities / len(design), tol=tolerance)[1]
    return path / adaptive[:, None]


def _cross_validated(
    X: np.ndarray, y: np.ndarray, folds: np.ndarray, penalty_rows: np.ndarray, adaptive: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's held-out error at the best sparsity, and the estimate from all rows at it."""
    sparsities = _PATH * max(np.abs(X.T @ y / adaptive).max(), 1e-12)
    errors = np.zeros((len(y), len(sparsities)))
    for fold in np.unique(folds):
        # Only real rows are held out, and both penalties shrink with the rows that are left.
        held = folds == fold
        kept = 1 - held.mean()
        rows = penalty_rows * np.sqrt(kept)
        path = augmented_lasso(X[~held], y[~held], rows, adaptive, sparsities * kept)
        errors[held] = (y[held, None] - X[held] @ path) ** 2
    best = errors.sum(axis=0).argmin()
    path = augmented_lasso(X, y, penalty_rows, adaptive, sparsities[: best + 1])
    return errors[:, best], path[:, -1]


def _plain_lasso(X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return _cross_validated(X, y - y.mean(), folds, np.empty((0, X.shape[1])), np.ones(X.shape[1]))


def telling_sets(X: np.ndarray, y: np.ndarray, folds: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Which columns to use: those of the lowest-numbered set, and of each that clearly adds to it.

    A set adds if it cuts a lasso's held-out error by ``CLEAR_GAIN`` standard errors. Hundreds of
    idle columns would otherwise blur every distance, and some would earn weight by chance.
    """
    first, *further = np.unique(sets)
    chosen = sets == first
    alone = _plain_lasso(X[:, chosen], y, folds)[0] if further else 0
    for number in further:
        gain = alone - _plain_lasso(X[:, np.isin(sets, [first, number])], y, folds)[0]
        if gain.mean() > CLEAR_GAIN * gain.std() / np.sqrt(len(gain)):
            chosen |= sets == number
    return chosen


def fusion_coefficients(
    X: np.ndarray, y: np.ndarray, folds: np.ndarray, fusions: Sequence[float]
) -> np.ndarray:
    """A pilot lasso, then the adaptive fusion lasso. ``fusions`` are penalties per row to try."""
    n, y = len(y), y - y.mean()
    _, pilot = _plain_lasso(X, y, folds)
    adaptive = 1 / (np.abs(pilot) + 1 / np.sqrt(n))
    rows = fusion_rows(X, n)
    fits = [_cross_validated(X, y, folds, rows * np.sqrt(each), adaptive) for each in fusions]
    return min(fits, key=lambda fit: fit[0].sum())[1]
