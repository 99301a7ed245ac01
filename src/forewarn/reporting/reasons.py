"""A firm's figures beside its peers', and the inputs that drive its risk, in words."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from forewarn.columns import Column
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.indicators import Indicator
from forewarn.reporting.words import Words
from forewarn.watchlist.explanations import BASELINE, by_indicator, indicator_of

# A firm in a smaller industry, or in none, is set against the whole market.
LEAST_PEERS = 10
REASONS = 3
RAISING, LOWERING = 5, 3
# In log-odds. An input that moves the odds by less than 1% is no reason.
NEGLIGIBLE = 0.01
_GAPS_NAMED = 3
# Indicators that repeat another for some firms, and are 1 for the rest, which is no figure.
_REPEATS = {"financial__exposed_interim_roa__t0": "financial__interim_roa__t0"}


class Peers:
    """The ranked firms of the same industry. Values are indexed by ``firm_id``."""

    def __init__(self, firm_ids: pd.Series | pd.Index, firms: pd.DataFrame) -> None:
        industry = firms.set_index("firm_id")["industry"].reindex(firm_ids)
        self.industry = industry.where(industry.map(industry.value_counts()) >= LEAST_PEERS)
        self._group = pd.Series(pd.factorize(self.industry)[0], industry.index)

    def median(self, values: pd.Series) -> pd.Series:
        """The market's, where few of the industry have a value. Missing for a category."""
        if not pd.api.types.is_numeric_dtype(values) or values.isna().all():
            return pd.Series(np.nan, values.index)
        industries = values.astype(float).groupby(self._group)
        enough = (self._group >= 0) & (industries.transform("count") >= LEAST_PEERS / 2)
        return industries.transform("median").where(enough, float(values.median()))

    def percentile(self, values: pd.Series) -> pd.Series:
        """The share of the peers whose value is no higher."""
        own = values.groupby(self._group).rank(pct=True, method="max")
        return own.where(self._group >= 0, values.rank(pct=True, method="max"))


def _main_columns(contributions: pd.DataFrame, totals: pd.DataFrame) -> np.ndarray:
    """For each firm and indicator, the column of the year that pushes hardest its way."""
    columns = contributions.columns.drop(BASELINE)
    owners = columns.map(indicator_of)
    main = np.empty(totals.shape, object)
    for at, indicator in enumerate(totals):
        years = columns[owners == indicator]
        push = contributions[years].to_numpy() * np.sign(totals[[indicator]].to_numpy())
        main[:, at] = years.to_numpy()[push.argmax(axis=1)]
    return main


def _strongest(contributions: pd.DataFrame) -> pd.DataFrame:
    totals = by_indicator(contributions)
    order = np.argsort(-totals.to_numpy(), axis=1, kind="stable")
    ordered = np.take_along_axis(totals.to_numpy(), order, axis=1)
    place = np.arange(totals.shape[1])
    raising = (place < RAISING) & (ordered > NEGLIGIBLE)
    lowering = (place[::-1] < LOWERING) & (ordered < -NEGLIGIBLE)
    rows, places = np.nonzero(raising | lowering)
    return pd.DataFrame(
        {
            "firm_id": totals.index.get_level_values("firm_id")[rows],
            "column": _main_columns(contributions, totals)[rows, order[rows, places]],
            "contribution": ordered[rows, places],
        }
    )


def drivers(
    contributions: pd.DataFrame, inputs: pd.DataFrame, firms: pd.DataFrame, words: Words
) -> pd.DataFrame:
    """The indicators that most raise and lower each firm's risk, from the most raising down.

    ``contribution`` is in log-odds, over all the indicator's years. ``name``, ``value`` and
    ``peer_median`` are text, and are those of the year that weighs most.
    """
    year = int(inputs.index[0][1])
    values = inputs.droplevel("fiscal_year")
    peers = Peers(values.index, firms)
    table = _strongest(contributions)
    written = {key: np.full(len(table), None) for key in ("name", "value", "peer_median")}
    for column, rows in table.groupby("column").indices.items():
        name, lag, own = words.name(column), Column.parse(column).lag, table["firm_id"].iloc[rows]
        written["name"][rows] = words("in_year", name=name, year=year - lag) if lag else name
        if column == TOKENS_COLUMN:
            written["value"][rows] = values[column].loc[own].map({1: ""})
            continue
        idle = values[column].eq(1) & (column in _REPEATS)
        text = words.values(column, values[column].loc[own])
        written["value"][rows] = text.mask(idle.loc[own], words("does_not_apply"))
        median = peers.median(values.get(_REPEATS.get(column), values[column].mask(idle)))
        written["peer_median"][rows] = words.values(column, median.loc[own])
    return table.assign(**written).astype(dict.fromkeys(["column", *written], "str"))


def main_reasons(table: pd.DataFrame, words: Words) -> pd.DataFrame:
    """``reason_1`` and so on, by firm, from its ``drivers``."""
    top = table[table["contribution"] > 0].groupby("firm_id").head(REASONS)
    value = top["value"].fillna(words("not_available"))
    sentences = [
        words("reason_alone" if pd.isna(median) else "reason", name=name, value=own, median=median)
        if own
        else name
        for name, own, median in zip(top["name"], value, top["peer_median"], strict=True)
    ]
    wide = top.assign(text=sentences, place=top.groupby("firm_id").cumcount() + 1).pivot(
        index="firm_id", columns="place", values="text"
    )
    return wide.reindex(columns=range(1, REASONS + 1)).add_prefix("reason_").astype("str")


def _can_be_undefined(name: str, indicators: Mapping[str, Indicator]) -> bool:
    """Whether complete statements can leave it blank, as negative equity does return on equity."""
    terms = re.findall(r"(?<![.\w])\w+", indicators[name].formula) if name in indicators else []
    return any(
        term in ("positive", "growth") or (term != name and _can_be_undefined(term, indicators))
        for term in terms
    )


def data_gaps(inputs: pd.DataFrame, importance: pd.DataFrame, words: Words) -> pd.Series:
    """By firm, the inputs that it lacks and most firms have, the weightiest first."""
    names = importance["name"]
    telling = [n for n in names if not _can_be_undefined(Column.parse(n).name, words.indicators)]
    gaps = inputs.filter(telling).isna()
    gaps = gaps.loc[:, gaps.mean() < 0.5]
    labels = np.array([words.name(column) for column in gaps])

    def written(lacking: np.ndarray) -> str | None:
        named, more = words.joined(labels[lacking][:_GAPS_NAMED]), lacking.sum() - _GAPS_NAMED
        return words("and_more", named=named, count=more) if more > 0 else named or None

    firm_ids = inputs.index.get_level_values("firm_id")
    return pd.Series([written(row) for row in gaps.to_numpy(bool)], firm_ids, dtype="str")
