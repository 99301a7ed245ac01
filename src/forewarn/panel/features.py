"""Model inputs: indicators and their earlier years, named by the estimator contract."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import Field

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT, Column
from forewarn.config import Config
from forewarn.errors import ForewarnError
from forewarn.indicators import Indicator
from forewarn.tables import KEY

OWN = "own"
AVAILABLE = "available"

FeatureSet = Literal["financial", "sentiment", "text"]


class FeatureConfig(Config):
    """Which columns a model sees.

    ``sets`` lists feature sets, or is ``available`` for all those that the data has.
    ``indicators`` and ``lagged`` take indicator ids or the names of sets of them. The set
    ``own`` also holds every column that came from the user's tables.
    """

    sets: Annotated[list[FeatureSet], Field(min_length=1)] | Literal["available"] = Field(
        default=["financial"]
    )
    indicators: list[str] = Field(default=["paper", "extended", OWN], min_length=1)
    lagged: list[str] = Field(default=["core"])
    lags: int = Field(default=2, ge=0, le=10)

    def resolved(self, tables: Mapping[str, pd.DataFrame]) -> Self:
        """With ``sets`` as a list, each of which the tables have."""
        present = available_sets(tables)
        if self.sets == AVAILABLE:
            return self.model_copy(update={"sets": present})
        if absent := [name for name in self.sets if name not in present]:
            raise ForewarnError(
                f"The feature set '{absent[0]}' needs documents, and the input folder has none "
                "that were public by their scoring date. Add them (docs/text.md), or take the set "
                "out of the model's features.sets."
            )
        return self


def available_sets(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    """The feature sets that the data has."""
    return [FINANCIAL, *(name for name in (SENTIMENT, TEXT) if len(tables.get(name, ())))]


def select(wanted: list[str], columns: pd.Index, indicators: Mapping[str, Indicator]) -> list[str]:
    """The columns that are named in ``wanted``, by id or by set."""
    tags = {c: {c, *(indicators[c].sets if c in indicators else [OWN])} for c in columns}
    known_sets = {OWN}.union(*(indicator.sets for indicator in indicators.values()))
    if unknown := [name for name in wanted if name not in known_sets and name not in tags]:
        raise ForewarnError(
            f"Unknown indicator or set: {', '.join(unknown)}. The sets are "
            f"{', '.join(sorted(known_sets))}; docs/indicators.md lists the indicators."
        )
    return [column for column in columns if not tags[column].isdisjoint(wanted)]


def _years_back(
    table: pd.DataFrame, keys: pd.MultiIndex, feature_set: str, lag: int
) -> pd.DataFrame:
    earlier = table.reindex(keys.set_levels(keys.levels[1] - lag, level=1)).set_axis(keys)
    return earlier.rename(columns=lambda name: str(Column(feature_set, name, lag)))


def build_features(
    rows: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    config: FeatureConfig,
    indicators: Mapping[str, Indicator],
    *,
    scoring: bool = False,
) -> pd.DataFrame:
    """X for the given firm-years, from one firm-year table per feature set. Nothing is learned.

    A set without documents is an error, except when ``scoring``: then it is missing throughout.
    """
    keys = pd.MultiIndex.from_frame(rows[KEY])
    parts = []
    if config.sets == AVAILABLE or not scoring:
        config = config.resolved(tables)
    for feature_set in dict.fromkeys(config.sets):
        current = lagged = tables[feature_set].set_index(KEY)
        if feature_set == FINANCIAL:
            lagged = current[select(config.lagged, current.columns, indicators)]
            current = current[select(config.indicators, current.columns, indicators)]
        parts.append(_years_back(current, keys, feature_set, 0))
        if feature_set != TEXT:
            parts += [_years_back(lagged, keys, feature_set, k + 1) for k in range(config.lags)]
    return pd.concat(parts, axis=1)
