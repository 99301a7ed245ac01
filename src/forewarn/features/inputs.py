"""Model inputs: indicators and their earlier years, named by the estimator contract."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self, get_args

import pandas as pd
import pyarrow as pa
from pydantic import Field, field_validator

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT, Column
from forewarn.config import Config
from forewarn.errors import ForewarnError
from forewarn.indicators import Indicator
from forewarn.sources.layouts.layout import TERM
from forewarn.tables import KEY, years_earlier

OWN = "own"
AVAILABLE = "available"

FeatureSet = Literal["financial", "sentiment", "text"]


class FeatureConfig(Config):
    """Which columns a model sees.

    ``sets`` lists feature sets, or is ``available`` for all those that the data has.
    ``indicators`` and ``lagged`` take indicator ids or the names of sets of them. The set
    ``own`` also holds every column that came from the user's tables. ``max_terms`` is the size
    of the text set.
    """

    sets: Annotated[list[FeatureSet], Field(min_length=1)] | Literal["available"] = Field(
        default=["financial"]
    )
    indicators: list[str] = Field(default=["paper", "extended", OWN], min_length=1)
    lagged: list[str] = Field(default=["core"])
    lags: int = Field(default=2, ge=0, le=10)
    max_terms: int = Field(default=200, ge=1)

    @field_validator("sets", mode="before")
    @classmethod
    def _known_sets(cls, sets: Any) -> Any:
        known = get_args(FeatureSet)
        if sets == AVAILABLE or (isinstance(sets, list) and sets and all(s in known for s in sets)):
            return sets
        raise ValueError(f"give {AVAILABLE}, or a YAML list of any of {', '.join(known)}")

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
    sizes = {name: len(tables.get(name, ())) for name in (SENTIMENT, TEXT)}
    sizes[TEXT] += len(_own_terms(tables))
    return [FINANCIAL, *(name for name, size in sizes.items() if size)]


def _own_terms(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    """The user's columns of terms, which arrive among the indicators."""
    return [name for name in tables.get(FINANCIAL, ()) if name.startswith(TERM)]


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
    earlier = table.reindex(years_earlier(keys, lag)).set_axis(keys)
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
        if feature_set == TEXT:
            parts += [_years_back(table, keys, TEXT, 0) for table in _text_tables(tables)]
            continue
        current = lagged = tables[feature_set].set_index(KEY)
        if feature_set == FINANCIAL:
            current = current.drop(columns=_own_terms(tables))
            lagged = current[select(config.lagged, current.columns, indicators)]
            current = current[select(config.indicators, current.columns, indicators)]
        parts.append(_years_back(current, keys, feature_set, 0))
        parts += [_years_back(lagged, keys, feature_set, k + 1) for k in range(config.lags)]
    return pd.concat(parts, axis=1)


def _text_tables(tables: Mapping[str, pd.DataFrame]) -> Iterator[pd.DataFrame]:
    if terms := _own_terms(tables):
        own = tables[FINANCIAL].set_index(KEY)[terms]
        yield own.rename(columns=lambda name: name.removeprefix(TERM))
    if not terms or len(tables.get(TEXT, ())):
        # Python cannot reuse the memory that Arrow has kept from the documents.
        pa.default_memory_pool().release_unused()
        # As Python objects, the documents are shared by every fold and not copied for each.
        # They are converted one by one, since converting the column holds a third copy meanwhile.
        table = tables[TEXT].set_index(KEY)
        yield pd.DataFrame({name: list(table[name]) for name in table}, table.index, dtype=object)
