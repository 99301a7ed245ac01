"""What drives a firm's risk, in words."""

import numpy as np
import pandas as pd

from forewarn.columns import FINANCIAL, Column
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.indicators import INDICATORS
from forewarn.reporting.peers import Peers, market_sides
from forewarn.reporting.sentences import Sentences, risky_sides
from forewarn.reporting.topics import formula_names
from forewarn.reporting.words import Words
from forewarn.watchlist.explanations import BASELINE, by_group

REASONS = 3
REASON_COLUMNS = [f"reason_{place + 1}" for place in range(REASONS)]
RAISING, LOWERING = 5, 3
# In log-odds. What moves the odds by less than 2% is no reason.
NEGLIGIBLE = 0.02
# A value stands out if it is in the top or bottom third of its peers.
_OUTER = 1 / 3
_GAPS_NAMED = 3
# The first is the firm's status, and the second is 1 where it does not apply.
_UNQUOTED = {"tests_failed", "exposed_interim_roa"}
_TEXTS = ["name", "value", "sentence", "peer_median"]


class _Evidence:
    """For each of some firms and each input, how well its value shows a high risk, or a low one."""

    def __init__(
        self, inputs: pd.DataFrame, rows: np.ndarray, peers: Peers, sentences: Sentences
    ) -> None:
        numeric = inputs.select_dtypes("number").drop(columns=TOKENS_COLUMN, errors="ignore")
        self._market = pd.DataFrame(numeric.to_numpy(float), columns=numeric.columns)
        self._known = inputs.iloc[rows].notna()
        values, medians = self._market.to_numpy()[rows], peers.median(self._market)
        places, sides = 2 * peers.percentile(self._market, ties=0.5) - 1, np.sign(values - medians)
        # Closer than this, the two would be written alike.
        step = [1e-3 if sentences.words.unit(name) == "percent" else 1e-4 for name in numeric]
        alike = np.isclose(values, medians, rtol=0.02, atol=step)
        beyond_market = sides == np.sign(values - self._market.median().to_numpy())
        self._places = np.where((sides * places >= _OUTER) & beyond_market & ~alike, places, 0)
        self.medians = dict(zip(numeric, medians.T, strict=True))
        self.keys = {
            name: sentences.keys_for(name, own) for name, own in zip(numeric, values.T, strict=True)
        }

    def _risky_sides(self, risks: pd.Series) -> np.ndarray:
        """Stated for our indicators, and missing for one that can be read either way."""
        parsed = {column: Column.parse(column) for column in self._market}
        ours = {
            column: risky_sides().get(name, np.nan)
            for column, (feature_set, name, *_) in parsed.items()
            if feature_set == FINANCIAL and name in INDICATORS
        }
        sides = ours | market_sides(self._market.drop(columns=list(ours)), risks).to_dict()
        return np.array([sides[column] for column in parsed])

    def strengths(
        self, parts: pd.DataFrame, pushes: pd.DataFrame, risks: pd.Series
    ) -> pd.DataFrame:
        """How well each input speaks for the push, 1 or -1, of its topic's contributions.

        It is 0 unless the value stands out on that side. An input with a sentence of its own beats
        one without, and then the further from its peers and the weightier is the better.
        """
        numeric, places = self._market.columns, self._places
        weights = pd.DataFrame(np.maximum(parts[pushes.columns].to_numpy() * pushes, 0))
        weight, push = weights[numeric].to_numpy(), pushes[numeric].to_numpy()
        fits = (places != 0) & (places * self._risky_sides(risks) * push >= 0)
        has_sentence = np.reshape([*self.keys.values()], places.T.shape).T != ""
        # "Its percentile is 97%, against 87% for its peers" tells a reader nothing.
        ranks = np.array([Column.parse(c).name.endswith("_percentile") for c in numeric], bool)
        speaks = fits & (has_sentence | (weight > 0) & ~ranks)
        numbers = np.where(speaks, np.abs(places) + weight + 10 * has_sentence, 0)
        # A category or a document has no side, so its contribution alone speaks.
        others = weights.drop(columns=numeric)
        others *= self._known[others.columns].to_numpy()
        table = pd.DataFrame(numbers, columns=numeric).join(others)
        return table * [Column.parse(name).name not in _UNQUOTED for name in table]


def _speakers(
    parts: pd.DataFrame, evidence: _Evidence, sentences: Sentences, risks: pd.Series
) -> pd.DataFrame:
    """By ``row`` of ``parts``: ``topic``, ``contribution`` and the ``column`` that shows it."""
    topics = pd.Series({column: sentences.topic(column) for column in parts.columns.drop(BASELINE)})
    totals = by_group(parts, topics.to_dict())
    pushes = np.sign(totals[topics]).set_axis(topics.index, axis=1)
    strengths = evidence.strengths(parts, pushes, risks)[topics.index].to_numpy()
    found = []
    for topic, total in totals.items():
        own = strengths[:, topics == topic]
        best = {"column": topics.index[topics == topic][own.argmax(axis=1)], "contribution": total}
        shown = (own.max(axis=1) > 0) & (total.abs() > NEGLIGIBLE)
        found.append(pd.DataFrame({"topic": topic, **best})[shown])
    table = pd.concat(found).reset_index(names="row")
    table = table.sort_values(["row", "contribution"], ascending=[True, False])
    rows, raises = table.groupby("row"), table["contribution"] > 0
    strongest = np.where(raises, rows.cumcount() < RAISING, rows.cumcount(False) < LOWERING)
    return table[strongest].reset_index(drop=True)


def drivers(
    contributions: pd.DataFrame,
    inputs: pd.DataFrame,
    risks: pd.Series,
    firms: pd.DataFrame,
    sentences: Sentences,
) -> pd.DataFrame:
    """The topics that most raise and lower each firm's risk, from the most raising down.

    Parameters
    ----------
    contributions, sentences
        Of the same firms: some or all of those in ``inputs``.
    inputs, risks
        What the model saw of every ranked firm, and its risk on any scale. They are the peers.

    Returns
    -------
    DataFrame
        ``firm_id``, ``topic`` and its ``contribution`` in log-odds. ``column`` is the input that
        shows it best, with its ``name``, ``value`` and ``peer_median`` as text. The first three
        that raise the risk have a ``sentence``. A topic whose inputs are all ordinary is left out.
    """
    firm_ids = inputs.index.get_level_values("firm_id")
    places = inputs.index.get_indexer(contributions.index)
    evidence = _Evidence(inputs, places, Peers(firm_ids, firms, places), sentences)
    risks = risks.reindex(inputs.index).reset_index(drop=True)
    table = _speakers(contributions.reset_index(drop=True), evidence, sentences, risks)
    quoted = ((table["contribution"] > 0) & (table.groupby("row").cumcount() < REASONS)).to_numpy()
    rows, written = table.pop("row").to_numpy(), np.full((len(table), len(_TEXTS)), None)
    for column, at in table.groupby("column").indices.items():
        values = inputs[column].to_numpy()[places[rows[at]]]
        written[at] = _described(column, rows[at], values, quoted[at], evidence, sentences)
    table = table.join(pd.DataFrame(written, columns=_TEXTS))
    table.insert(0, "firm_id", firm_ids[places[rows]])
    return table.astype(dict.fromkeys(["topic", "column", *_TEXTS], "str"))


def _described(
    column: str,
    rows: np.ndarray,
    values: np.ndarray,
    quoted: np.ndarray,
    evidence: _Evidence,
    sentences: Sentences,
) -> list[tuple[str | None, ...]]:
    """The ``_TEXTS`` of one input for some firms. Only the ``quoted`` get a sentence."""
    medians, keys = np.full(len(rows), np.nan), np.full(len(rows), "")
    if column in evidence.medians:
        medians, keys = evidence.medians[column][rows], evidence.keys[column][rows]
    names, texts = sentences.names(column, rows), sentences.values(column, rows, values)
    described: list[tuple[str | None, ...]] = []
    for at, median in enumerate(sentences.words.values(column, medians)):
        said = {"name": names[at], "value": texts[at], "median": median}
        sentence = sentences.write(column, rows[at], keys[at], said) if quoted[at] else None
        described.append((names[at], texts[at], sentence, median))
    return described


def main_reasons(table: pd.DataFrame) -> pd.DataFrame:
    """``reason_1`` and so on, by firm, from its ``drivers``."""
    top = table.dropna(subset="sentence")
    wide = top.assign(place=top.groupby("firm_id").cumcount() + 1).pivot(
        index="firm_id", columns="place", values="sentence"
    )
    return wide.add_prefix("reason_").reindex(columns=REASON_COLUMNS).astype("str")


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
