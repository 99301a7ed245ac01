"""From the names that a researcher gives to the columns that they stand for."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT, Column
from forewarn.errors import ForewarnError
from forewarn.features.inputs import OWN, available_sets
from forewarn.indicators import INDICATORS, Indicator
from forewarn.sources.layouts.layout import TERM
from forewarn.tables import KEY

Tables = Mapping[str, pd.DataFrame]

_EARLIER_YEAR = re.compile(r"__t\d+$")


def list_variables(tables: Tables) -> list[Column]:
    """Every variable of which the data has a value. The text set counts as one."""
    variables = [
        Column(feature_set, name)
        for feature_set in (FINANCIAL, SENTIMENT)
        for name, values in tables.get(feature_set, pd.DataFrame()).items()
        if not (name in KEY or name.startswith(TERM) or _EARLIER_YEAR.search(name))
        and values.notna().any()
    ]
    return variables + [Column(TEXT, TEXT)] * (TEXT in available_sets(tables))


def _collections(variable: Column, indicators: Mapping[str, Indicator]) -> set[str]:
    """The feature set, the group and the sets that hold a variable."""
    if variable.feature_set != FINANCIAL:
        return {variable.feature_set}
    known = indicators.get(variable.name)
    return {FINANCIAL, known.group, *known.sets} if known else {FINANCIAL, OWN}


def _members(
    name: str, variables: Sequence[Column], indicators: Mapping[str, Indicator]
) -> list[Column]:
    """An id comes first, so that a user's ``innovation`` is not taken for the group."""
    return (
        [variable for variable in variables if variable.name == name]
        or [variable for variable in variables if name in _collections(variable, indicators)]
        # A signal's name begins the names of its columns.
        or [
            variable
            for variable in variables
            if variable.feature_set == FINANCIAL
            and variable.name not in INDICATORS
            and variable.name.startswith(f"{name}_")
        ]
    )


def choose_variables(
    names: Sequence[str],
    tables: Tables,
    indicators: Mapping[str, Indicator],
    parameter: str,
    *,
    all_needed: bool = True,
) -> list[Column]:
    """The variables named by id, set, group, signal or feature set, in that order and each once.

    Unless they are ``all_needed``, a name that forewarn knows may be one that the data lacks.
    """
    variables = list_variables(tables)
    everything = [*variables, *(Column(FINANCIAL, name) for name in indicators)]
    known = {OWN, SENTIMENT, TEXT, *tables[FINANCIAL], *tables.get(SENTIMENT, ())} - {*KEY}
    known = known.union(*({v.name, *_collections(v, indicators)} for v in everything))
    chosen = []
    for name in names:
        members = _members(name, variables, indicators)
        if not members and name not in known:
            close = get_close_matches(name, sorted(known), n=1)
            raise ForewarnError(
                f"{parameter} names {name}, which is no indicator, set, group, signal or column of "
                + (f"yours; did you mean {close[0]}?" if close else "yours. See docs/research.md.")
            )
        if not members and all_needed:
            what = "variable of your own" if name == OWN else f"value of {name}"
            raise ForewarnError(f"The data has no {what}. Name others in {parameter}.")
        chosen += members
    return list(dict.fromkeys(chosen))


def values_of(variables: Sequence[Column], rows: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """The variables for each of ``rows``, on its index, under their names in a model's X.

    The text set has no one value, and is left out.
    """
    variables = [variable for variable in variables if variable.feature_set != TEXT]
    keys = pd.MultiIndex.from_frame(rows[KEY])
    parts: dict[str, pd.Series] = {}
    for feature_set in dict.fromkeys(variable.feature_set for variable in variables):
        names = {v.name: str(v) for v in variables if v.feature_set == feature_set}
        table = tables[feature_set].set_index(KEY)[list(names)].reindex(keys)
        parts |= dict(table.rename(columns=names).set_axis(rows.index).items())
    values = pd.DataFrame(parts, rows.index, [str(variable) for variable in variables])
    return values.replace([np.inf, -np.inf], np.nan)


def winsorised(values: pd.DataFrame, share: float) -> pd.DataFrame:
    """Numbers clipped at that share in each tail. A flag is spared, as it could be wiped out."""
    numbers = values.select_dtypes(["number", "bool"]).astype(float)
    low, high = numbers.quantile(share), numbers.quantile(1 - share)
    spared = (numbers.nunique() == 2) | (low == high)
    clipped = numbers.clip(low.mask(spared, -np.inf), high.mask(spared, np.inf), axis=1)
    return pd.concat([clipped, values.drop(columns=numbers.columns)], axis=1)[values.columns]
