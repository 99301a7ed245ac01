"""How the two networks read X, scale it, and set validation rows aside."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import validate_data

from forewarn.models._ranks import normal_scores, quantile_knots
from forewarn.models._sampling import deal_groups

Scaling = Literal["ranks", "standard"]
Validation = Literal["later", "random"]

# Fewer events than this on either side of a split in time would make early stopping a lottery.
MIN_EVENTS = 10


class Table(NamedTuple):
    """X as its numeric columns, their names, and the columns of text."""

    numbers: np.ndarray
    names: list[str]
    texts: pd.DataFrame


def read_table(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> Table:
    """Check X. Which columns are text is settled by the fit: an empty one can have any type."""
    options = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
    if reset:
        is_frame = isinstance(X, pd.DataFrame) and all(isinstance(c, str) for c in X.columns)
        text = X.select_dtypes(exclude=["number", "bool"]) if is_frame else []  # type: ignore[union-attr]
        estimator.text_columns_ = list(text)
    if estimator.text_columns_ and isinstance(X, pd.DataFrame):
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        numeric = X.drop(columns=estimator.text_columns_)
        numbers = check_array(numeric, **options) if numeric.shape[1] else np.empty((len(X), 0))
        return Table(numbers, list(numeric), X[estimator.text_columns_])
    numbers = validate_data(estimator, X, reset=reset, **options)
    names = getattr(estimator, "feature_names_in_", [f"x{j}" for j in range(numbers.shape[1])])
    return Table(numbers, list(names), pd.DataFrame(index=range(len(numbers))))


def read_target(y: ArrayLike, table: Table) -> np.ndarray:
    target = column_or_1d(y, warn=True)
    assert_all_finite(target, input_name="y")
    check_consistent_length(table.numbers, target)
    return target


class Scaler:
    """Normal scores of the training ranks, or standard scores. Either way a gap becomes 0.

    That fills it with the training median, or the mean.
    """

    def __init__(self, X: np.ndarray, scaling: Scaling) -> None:
        self.knots = quantile_knots(X) if scaling == "ranks" else None
        known = np.ma.masked_invalid(X)
        self.mean, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        self.spread = np.where(spread > 1e-12 * np.abs(self.mean), spread, np.inf)

    def transform(self, X: np.ndarray) -> np.ndarray:
        if self.knots is not None:
            return normal_scores(X, self.knots)
        return np.nan_to_num((X - self.mean) / self.spread)


class Split(NamedTuple):
    """Positions of the training and validation rows. ``first_year`` is None for a random split."""

    train: np.ndarray
    validate: np.ndarray
    first_year: int | None


def _later_years(y: np.ndarray, years: np.ndarray, share: float, horizon: int) -> Split | None:
    """The fewest latest years that hold the share of events, if enough lie before them."""

    def enough(labels: np.ndarray, events: float) -> bool:
        return bool(labels.sum() >= events and (labels == 0).sum() >= MIN_EVENTS)

    wanted = max(share * y.sum(), MIN_EVENTS)
    first = next((t for t in np.unique(years)[::-1] if enough(y[years >= t], wanted)), None)
    if first is None:
        return None
    # With the whole gap, every training outcome was known when the validation rows were scored.
    for gap in range(horizon, 0, -1):
        train = years + gap <= first
        if enough(y[train], wanted):
            return Split(np.flatnonzero(train), np.flatnonzero(years >= first), int(first))
    return None


def validation_split(
    y: np.ndarray,
    years: np.ndarray | None,
    groups: np.ndarray,
    share: float,
    horizon: int,
    rng: np.random.Generator,
) -> Split:
    """The latest years, where there are years and events enough; else a random share of groups."""
    if years is not None and (split := _later_years(y, years, share, horizon)):
        return split
    if len(np.unique(groups)) < 2:
        groups = np.arange(len(y))
    place = deal_groups(y, groups, rng, len(y))
    held = np.floor((place + 1) * share + 0.5) > np.floor(place * share + 0.5)
    if held.all() or not held.any():
        held = place == place.max()
    return Split(np.flatnonzero(~held), np.flatnonzero(held), None)
