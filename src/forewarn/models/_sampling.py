"""Which rows a model, or a member of an ensemble, is trained on."""

from typing import NamedTuple

import numpy as np
import pandas as pd

# However rare the events, a member gets about this many healthy rows, if there are that many.
MIN_HEALTHY_ROWS = 500
# The rate of events drifts faster than their causes, and a line needs fewer rows than a model. So
# calibration has this share of the model's half-life.
CALIBRATION_MEMORY = 0.4


class Draw(NamedTuple):
    """The training rows of one member.

    ``counts`` is how often the bootstrap drew each of ``rows``. ``offset`` is the log of the share
    of healthy rows kept: added to the member's log-odds, it undoes the undersampling.
    """

    rows: np.ndarray
    counts: np.ndarray
    offset: float
    seed: int


def bag_counts(
    groups: np.ndarray, n_rounds: int, rng: np.random.Generator, *, bootstrap: bool = True
) -> np.ndarray:
    """How often each row is drawn in each round, shape (n_rounds, n_rows).

    A group's rows are drawn together. Every group sits out one round, so that every row gets an
    out-of-bag prediction however few the rounds. Without ``bootstrap``, the others are drawn once.
    """
    n_groups = groups.max() + 1
    sits_out = rng.permutation(n_groups) % n_rounds
    draws = [np.flatnonzero(sits_out != t) for t in range(n_rounds)]
    if bootstrap:
        draws = [rng.choice(draw, n_groups) for draw in draws]
    return np.array([np.bincount(draw, minlength=n_groups)[groups] for draw in draws])


def deal_groups(
    y: np.ndarray, groups: np.ndarray, rng: np.random.Generator, n_piles: int
) -> np.ndarray:
    """A pile for each row. A group stays together, and groups with an event are spread evenly."""
    groups = pd.factorize(groups)[0]
    order = np.lexsort([rng.random(groups.max() + 1), np.bincount(groups, y) == 0])
    return (np.argsort(order) % n_piles)[groups]


def for_horizon(healthy_per_event: float | None, horizon: int) -> float | None:
    """Beyond two years the signal is faint, and more healthy rows only cost time."""
    return healthy_per_event / 2 if healthy_per_event and horizon > 2 else healthy_per_event


def healthy_share(
    y: np.ndarray, healthy_per_event: float | None, least: int = MIN_HEALTHY_ROWS
) -> float:
    """The share of the healthy rows that gives so many for each event, and ``least`` in all."""
    events = y.sum()
    if not healthy_per_event or events == len(y):
        return 1.0
    return min(1.0, max(healthy_per_event * events, least) / (len(y) - events))


def undersample(
    y: np.ndarray,
    healthy_per_event: float | None,
    rng: np.random.Generator,
    least: int = MIN_HEALTHY_ROWS,
) -> tuple[np.ndarray, float]:
    """The positions of all events and of enough healthy rows, and the share of those kept."""
    share = healthy_share(y, healthy_per_event, least)
    return np.flatnonzero((y == 1) | (rng.random(len(y)) < share)), share


def draw_rows(
    counts: np.ndarray, y: np.ndarray, healthy_per_event: float | None, rng: np.random.Generator
) -> Draw:
    """One member's rows, out of those in a round's bag."""
    in_bag = np.flatnonzero(counts)
    kept, share = undersample(y[in_bag], healthy_per_event, rng)
    rows = in_bag[kept]
    return Draw(rows, counts[rows], float(np.log(share)), int(rng.integers(2**31)))


def thinned(
    y: np.ndarray, max_rows: int | None, rng: np.random.RandomState
) -> tuple[np.ndarray, float]:
    """The positions of at most ``max_rows`` rows, cutting the commoner class first.

    Added to log-odds learned on these rows, the second result undoes the change in the base rate.
    """
    if max_rows is None or len(y) <= max_rows:
        return np.arange(len(y)), 0.0
    counts = np.bincount(y, minlength=2)
    kept = np.minimum(counts, np.maximum(max_rows // 2, max_rows - counts[::-1]))
    rows = [rng.choice(np.flatnonzero(y == c), kept[c], replace=False) for c in (0, 1)]
    healthy_share, event_share = kept / counts
    return np.sort(np.concatenate(rows)), float(np.log(healthy_share / event_share))
