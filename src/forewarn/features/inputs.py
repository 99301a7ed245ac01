"""Model inputs: indicators and their earlier years, named by the estimator contract."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import Field, field_validator

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT, Column, is_text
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
    if unknown := [name for name in wanted if name not in {*known_sets, *tags, *indicators}]:
        raise ForewarnError(
            f"Unknown indicator or set: {', '.join(unknown)}. The sets are "
            f"{', '.join(sorted(known_sets))}; docs/indicators.md lists the indicators."
        )
    return [column for column in columns if not tags[column].isdisjoint(wanted)]


def lagged_name(name: str, lag: int) -> str:
    """A panel's name for an indicator of an earlier year.

    >>> lagged_name("roa", 0), lagged_name("roa", 2)
    ('roa', 'roa__t2')
    """
    return f"{name}__t{lag}" if lag else name


def _years_back(table: pd.DataFrame, keys: pd.MultiIndex, lag: int) -> pd.DataFrame:
    return table.reindex(years_earlier(keys, lag)).set_axis(keys)


def with_earlier_years(indicators: pd.DataFrame, known: Mapping[str, Indicator]) -> pd.DataFrame:
    """The panel: each firm-year's indicators, and the earlier years that models see by default."""
    table, default = indicators.set_index(KEY), FeatureConfig()
    lagged = table[select(default.lagged, table.columns, known)]
    earlier = [
        _years_back(lagged, table.index, lag).rename(columns=partial(lagged_name, lag=lag))
        for lag in range(1, default.lags + 1)
    ]
    return pd.concat([table, *earlier], axis=1).reset_index()


def input_columns(
    tables: Mapping[str, pd.DataFrame], config: FeatureConfig, indicators: Mapping[str, Indicator]
) -> list[str]:
    """The names of X's columns. A set without documents is an error."""
    columns, terms = [], _own_terms(tables)
    for feature_set in dict.fromkeys(config.resolved(tables).sets):
        if feature_set == TEXT:
            names = [name.removeprefix(TERM) for name in terms]
            tokens = list(tables[TEXT].columns.drop(KEY)) if len(tables.get(TEXT, ())) else []
            columns += [Column(TEXT, name) for name in names + tokens]
            continue
        current = lagged = list(tables[feature_set].columns.drop(KEY))
        if feature_set == FINANCIAL:
            offered = pd.Index([n for n in current if n not in terms and not _is_lag(n, current)])
            current = select(config.indicators, offered, indicators)
            lagged = select(config.lagged, offered, indicators)
        columns += [Column(feature_set, name) for name in current]
        columns += [Column(feature_set, name, k + 1) for k in range(config.lags) for name in lagged]
    return [str(column) for column in columns]


def _is_lag(name: str, columns: list[str]) -> bool:
    current, _, lag = name.rpartition("__t")
    return lag.isdigit() and current in columns


def gather_inputs(
    rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame], columns: Sequence[str]
) -> pd.DataFrame:
    """X with the given columns. One that the tables lack is missing throughout.

    An earlier year comes from the panel's own column for it, or else from that year's row.
    """
    keys = pd.MultiIndex.from_frame(rows[KEY])
    wanted: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
    for column in columns:
        feature_set, name, lag, _ = Column.parse(column)
        if feature_set == TEXT and TERM + name in tables.get(FINANCIAL, ()):
            feature_set, name = FINANCIAL, TERM + name
        if lagged_name(name, lag) in tables.get(feature_set, ()):
            wanted[feature_set, 0][lagged_name(name, lag)] = column
        elif name in tables.get(feature_set, ()):
            wanted[feature_set, lag][name] = column
    parts = [pd.DataFrame(index=keys)]
    for (feature_set, lag), names in wanted.items():
        table = tables[feature_set].set_index(KEY)[list(names)].rename(columns=names)
        parts.append(_years_back(table, keys, lag))
    X = pd.concat(parts, axis=1)
    blank = pd.DataFrame(np.float32("nan"), keys, pd.Index(columns).difference(X.columns))
    return pd.concat([X, blank], axis=1)[list(columns)]


def build_features(
    rows: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    config: FeatureConfig,
    indicators: Mapping[str, Indicator],
) -> pd.DataFrame:
    """X for the given firm-years, from one firm-year table per feature set. Nothing is learned."""
    columns = input_columns(tables, config, indicators)
    return with_shared_documents(gather_inputs(rows, tables, columns))


def with_shared_documents(X: pd.DataFrame) -> pd.DataFrame:
    """X with its tokens as Python objects, which every fold shares rather than copies."""
    tokens = [name for name in X.select_dtypes("str") if is_text(name)]
    # Python cannot reuse the memory that Arrow has kept from the documents.
    pa.default_memory_pool().release_unused()
    # One by one, since converting the column holds a third copy meanwhile.
    return X.assign(**{name: pd.Series(list(X[name]), X.index, object) for name in tokens})
