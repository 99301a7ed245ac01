"""The evidential reasoning rule (Yang and Xu 2013) for members that each give one probability."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

MIN_WEIGHT = 1e-3
# At a reliability of 1, one member that is sure would overrule all the others.
MAX_RELIABILITY = 1 - 1e-6


def _log_support(scaled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """log(prod_i (1 + scaled_i) - 1) for each row, and its slope in each log(scaled_i)."""
    total = np.maximum(np.log1p(scaled).sum(axis=1), 1e-300)
    assigned = -np.expm1(-total)
    return total + np.log(assigned), scaled / (1 + scaled) / assigned[:, None]


def _fuse(
    log_odds: np.ndarray, weights: np.ndarray, reliabilities: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    strength = weights / (1 - np.minimum(reliabilities, MAX_RELIABILITY))
    distress, distress_slope = _log_support(strength * expit(log_odds))
    health, health_slope = _log_support(strength * expit(-log_odds))
    return distress - health, distress_slope, health_slope


def fused_log_odds(
    log_odds: np.ndarray, weights: np.ndarray, reliabilities: np.ndarray
) -> np.ndarray:
    """The members' log-odds, shape (n_rows, n_members), combined into one per row.

    A class's support is prod_i (1 - r_i + w_i p_i) - prod_i (1 - r_i), the closed form of the
    rule's recursion. Members are not independent, so the result is a score, to be calibrated.
    """
    return _fuse(log_odds, weights, reliabilities)[0]


def fusion_slopes(
    log_odds: np.ndarray, weights: np.ndarray, reliabilities: np.ndarray
) -> np.ndarray:
    """The slope of ``fused_log_odds`` in each member's log-odds."""
    _, distress, health = _fuse(log_odds, weights, reliabilities)
    return distress * expit(-log_odds) + health * expit(log_odds)


def optimised_weights(
    log_odds: np.ndarray, y: np.ndarray, row_weight: np.ndarray, reliabilities: np.ndarray
) -> np.ndarray:
    """The weights of least squared error, starting from the reliabilities."""
    share = row_weight / row_weight.sum()

    def loss(log_weights: np.ndarray) -> tuple[float, np.ndarray]:
        fused, distress, health = _fuse(log_odds, np.exp(log_weights), reliabilities)
        p = expit(fused)
        return share @ (p - y) ** 2, (2 * share * (p - y) * p * (1 - p)) @ (distress - health)

    start = np.log(np.maximum(reliabilities, MIN_WEIGHT))
    bounds = [(np.log(MIN_WEIGHT), 0)] * len(start)
    return np.exp(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x)
