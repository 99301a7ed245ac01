"""A firm's figures beside its peers', and what drives its risk, in words."""

from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from forewarn.columns import Column
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.indicators.reports import PublicReports
from forewarn.reporting.sentences import Sentences
from forewarn.reporting.topics import formula_names
from forewarn.reporting.words import Words, in_yuan
from forewarn.watchlist.explanations import BASELINE, by_group

# A firm in a smaller industry, or in none, is set against the whole market.
LEAST_PEERS = 10
REASONS = 3
RAISING, LOWERING = 5, 3
# In log-odds. What moves the odds by less than 2% is no reason.
NEGLIGIBLE = 0.02
# A value stands out if it is in the top or bottom third of its peers.
_OUTER = 1 / 3
# With fewer firms, or a weaker correlation, the market does not say which side is the risky one.
LEAST_FIRMS, _LEAST_CORRELATION = 30, 0.05
_GAPS_NAMED = 3
# Status, board and age make no reason, and the last is 1 where it does not apply.
_UNQUOTED = {"tests_failed", "growth_board", "can_be_designated", "age", "exposed_interim_roa"}

Values = TypeVar("Values", pd.Series, pd.DataFrame)


class Peers:
    """The ranked firms of the same industry. Values are numbers, a row for each of ``firm_ids``."""

    def __init__(self, firm_ids: pd.Series | pd.Index, firms: pd.DataFrame) -> None:
        industry = firms.set_index("firm_id")["industry"].reindex(firm_ids)
        self.industry = industry.where(industry.map(industry.value_counts()) >= LEAST_PEERS)
        self._group = pd.factorize(self.industry)[0]

    def _own_or(self, own: Values, market: Values, enough: Values | bool = True) -> Values:
        return own.where((np.ones(own.shape, bool).T & (self._group >= 0)).T & enough, market)

    def median(self, values: Values) -> Values:
        """The market's, where few of the industry have a value."""
        industries, market = values.groupby(self._group), values.groupby(0 * self._group)
        enough = industries.transform("count") >= LEAST_PEERS / 2
        return self._own_or(industries.transform("median"), market.transform("median"), enough)

    def percentile(self, values: Values, ties: Literal["max", "average"] = "max") -> Values:
        """The share of the peers whose value is no higher."""
        own = values.groupby(self._group).rank(pct=True, method=ties)
        return self._own_or(own, values.rank(pct=True, method=ties))


class _Evidence:
    """For each firm and input, how well its value would show that the risk is high, or low."""

    def __init__(self, values: pd.DataFrame, peers: Peers, sentences: Sentences) -> None:
        self._known, self._sentences = values.notna(), sentences
        numbers = values.select_dtypes("number").drop(columns=TOKENS_COLUMN, errors="ignore")
        numbers = pd.DataFrame(numbers.to_numpy(float), columns=numbers.columns)
        self.medians = peers.median(numbers)
        self._places = 2 * peers.percentile(numbers, "average") - 1
        side = np.sign(numbers - self.medians)
        # Closer than this, the two would be written alike.
        step = [1e-3 if sentences.words.unit(name) == "percent" else 1e-4 for name in numbers]
        alike = np.isclose(numbers, self.medians, rtol=0.02, atol=step)
        beyond_market = side == np.sign(numbers - numbers.median())
        self._sides = side.where((side * self._places >= _OUTER) & beyond_market & ~alike, 0)
        self._stated = pd.Series({name: sentences.risky_side(name) for name in numbers}, dtype=int)
        self.keys = pd.DataFrame(
            {
                name: sentences.keys_for(name, numbers[name])
                for name in numbers
                if self._stated[name]
            },
            numbers.index,
        )

    def _risky_sides(self, log_odds: pd.Series) -> pd.Series:
        """What is stated of an input, or else how it goes with the risk across the market."""
        if len(log_odds) < LEAST_FIRMS:
            return self._stated
        places = self._places.loc[log_odds.index].fillna(0)
        correlation = ((places - places.mean()) / places.std()).T @ (
            (log_odds - log_odds.mean()) / log_odds.std() / len(log_odds)
        )
        seen = np.sign(correlation).where(correlation.abs() >= _LEAST_CORRELATION, 0)
        return self._stated.where(self._stated != 0, seen)

    def strengths(self, parts: pd.DataFrame, pushes: pd.DataFrame) -> pd.DataFrame:
        """How well each input speaks for the push, 1 or -1, of its topic's contributions.

        It is 0 unless the value stands out on that side. An input with a sentence of its own beats
        one without, and then the further from its peers and the weightier is the better.
        """
        rows, risky = parts.index, self._risky_sides(parts.sum(axis=1))
        weight = (parts[pushes.columns] * pushes).clip(lower=0)
        sides, pushes = self._sides.loc[rows], pushes[self._sides.columns]
        fits = (sides != 0) & (sides * risky * pushes >= 0)
        has_sentence = self.keys.notna().reindex(rows, columns=sides.columns, fill_value=False)
        weighed = weight[sides.columns]
        # "Its percentile is 97%, against 87% for its peers" tells a reader nothing.
        plain = (weighed > 0) & [not Column.parse(c).name.endswith("_percentile") for c in sides]
        numbers = self._places.loc[rows].abs() + weighed + 10 * has_sentence
        # A category or a document has no side, so its contribution alone speaks.
        others = weight.drop(columns=sides.columns).where(self._known, 0)
        table = numbers.where(fits & (has_sentence | plain), 0).join(others)
        return table * [Column.parse(name).name not in _UNQUOTED for name in table]


def _speakers(parts: pd.DataFrame, evidence: _Evidence, sentences: Sentences) -> pd.DataFrame:
    """``topic``, ``contribution`` and the ``column`` that shows it, on the index of ``parts``."""
    topics = pd.Series({column: sentences.topic(column) for column in parts.columns.drop(BASELINE)})
    totals = by_group(parts, topics.to_dict())
    strengths = evidence.strengths(parts, np.sign(totals[topics]).set_axis(topics.index, axis=1))
    found = []
    for topic, total in totals.items():
        own = strengths[topics.index[topics == topic]]
        best = pd.DataFrame({"topic": topic, "column": own.idxmax(axis=1), "contribution": total})
        found.append(best[(own.max(axis=1) > 0) & (total.abs() > NEGLIGIBLE)])
    table = pd.concat(found).rename_axis("row")
    table = table.sort_values(["row", "contribution"], ascending=[True, False])
    rows, raises = table.groupby("row"), table["contribution"] > 0
    strongest = np.where(raises, rows.cumcount() < RAISING, rows.cumcount(False) < LOWERING)
    return table[strongest]


def drivers(
    contributions: pd.DataFrame,
    inputs: pd.DataFrame,
    firms: pd.DataFrame,
    words: Words,
    reports: PublicReports,
    told: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The topics that most raise and lower each firm's risk, from the most raising down.

    Parameters
    ----------
    contributions
        Of some or all of the firms in ``inputs``.
    inputs
        What the model saw of every ranked firm. They are each other's peers.
    reports, told
        The statements and any ``signal_reasons``, for the rows of ``inputs``, indexed from 0.

    Returns
    -------
    DataFrame
        ``firm_id``, ``topic`` and its ``contribution`` in log-odds. ``column`` is the input that
        shows it best, with its ``name``, ``value`` and ``peer_median`` as text. The first three
        that raise the risk have a ``sentence``. A topic whose inputs are all ordinary is left out.
    """
    keys, values = inputs.index.to_frame(index=False), inputs.reset_index(drop=True)
    told = pd.DataFrame() if told is None else told.drop(columns=keys.columns, errors="ignore")
    sentences = Sentences(keys, reports, words, in_yuan(firms), told)
    evidence = _Evidence(values, Peers(keys["firm_id"], firms), sentences)
    parts = contributions.set_axis(inputs.index.get_indexer(contributions.index))
    table = _speakers(parts, evidence, sentences)
    written = {key: np.full(len(table), None) for key in ("name", "value", "median", "sentence")}
    quoted = (table["contribution"] > 0) & (table.groupby("row").cumcount() < REASONS)
    for column, at in table.groupby("column").indices.items():
        rows = _described(column, values[column][table.index[at]], evidence, sentences)
        if (chosen := quoted.to_numpy()[at]).any():
            rows["sentence"] = sentences.write(column, rows[chosen])
        for key, text in rows.filter(written).items():
            written[key][at] = text
    written["peer_median"] = written.pop("median")
    table = table.assign(**written).astype(dict.fromkeys(["topic", "column", *written], "str"))
    return table.set_axis(keys["firm_id"][table.index]).reset_index()


def _described(
    column: str, values: pd.Series, evidence: _Evidence, sentences: Sentences
) -> pd.DataFrame:
    """One input of some firms as text, and the ``key`` of each firm's own sentence."""
    words, lag = sentences.words, Column.parse(column).lag
    table = pd.DataFrame({"name": words.name(column), "key": None, "median": None}, values.index)
    if lag:
        years = sentences.keys["fiscal_year"][values.index] - lag
        table["name"] = [words("in_year", name=words.name(column), year=year) for year in years]
    if column in evidence.medians:
        table["key"] = evidence.keys.get(column)
        table["median"] = words.values(column, evidence.medians[column][values.index])
    return table.assign(value=None if column == TOKENS_COLUMN else sentences.value(column, values))


def main_reasons(table: pd.DataFrame) -> pd.DataFrame:
    """``reason_1`` and so on, by firm, from its ``drivers``."""
    top = table.dropna(subset="sentence")
    wide = top.assign(place=top.groupby("firm_id").cumcount() + 1).pivot(
        index="firm_id", columns="place", values="sentence"
    )
    return wide.reindex(columns=range(1, REASONS + 1)).add_prefix("reason_").astype("str")


def data_gaps(inputs: pd.DataFrame, importance: pd.DataFrame, words: Words) -> pd.Series:
    """By firm, the inputs that it lacks and most firms have, the weightiest first."""

    def can_be_undefined(column: str) -> bool:
        """Whether complete statements can leave it blank, as negative equity does its return."""
        names = formula_names(Column.parse(column).name, words.indicators)
        return not {"positive", "growth"}.isdisjoint(names)

    gaps = inputs.filter([name for name in importance["name"] if not can_be_undefined(name)]).isna()
    gaps = gaps.loc[:, gaps.mean() < 0.5]
    labels = np.array([words.name(column) for column in gaps])

    def written(lacking: np.ndarray) -> str | None:
        named, more = words.joined(labels[lacking][:_GAPS_NAMED]), lacking.sum() - _GAPS_NAMED
        return words("and_more", named=named, count=more) if more > 0 else named or None

    firm_ids = inputs.index.get_level_values("firm_id")
    return pd.Series([written(row) for row in gaps.to_numpy(bool)], firm_ids, dtype="str")
