"""The tables that describe a sample, before any model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from forewarn.columns import Column
from forewarn.exhibits import Exhibit
from forewarn.indicators import INDICATORS
from forewarn.panel.sample_selection import DROPPED
from forewarn.reporting.words import Words
from forewarn.research.booklet.layout import GROUP, figure, stars
from forewarn.research.matching import Matching
from forewarn.tables import Provenance

# As many as fit across a page.
MAX_CORRELATED = 12
MAX_LISTED = 12


def panel_name(horizon: int, provenance: Provenance) -> str:
    """In English. ``Words.phrase`` translates it."""
    return f"T-{horizon}" if provenance.dated else "the given label"


def no_forecast(horizon: int, provenance: Provenance) -> bool:
    """ST is announced with the very report that horizon 1 scores."""
    return horizon == 1 and provenance.event == "st" and provenance.dated


def listed(columns: Sequence[str], words: Words) -> str:
    """The variables' names, as far as a note has room for them."""
    named = words.joined(map(words.name, columns[:MAX_LISTED]))
    more = len(columns) - MAX_LISTED
    return words("and_more", named=named, count=more) if more > 0 else named


def source_notes(provenance: Provenance, words: Words) -> list[str]:
    """What a reader must know of the data behind any table."""
    notes = [words("thesis_market_simulated")] * provenance.simulated
    return [*notes, words("thesis_labels", source=words.phrase(str(provenance.label_source)))]


def selection_exhibit(selection: pd.DataFrame, words: Words) -> Exhibit:
    """From the rows read to each horizon's labelled rows. Those dropped count as negative."""
    rows = selection["rows"].mask(selection["step"] == DROPPED, -selection["rows"])
    table = selection[["table", "reason"]].map(words.phrase).assign(rows=rows)
    table = table.rename(columns=lambda key: words(f"thesis_{key}"))
    return Exhibit(words("thesis_selection"), table)


def clustered_difference(
    values: pd.Series, event: pd.Series, firms: pd.Series
) -> tuple[float, float]:
    """The t and p of the difference in means, with errors clustered by firm as Stata's are.

    A firm's years are not independent, so a plain t-test would overstate the evidence.
    """
    by_outcome = values.groupby(event)
    sign = np.where(event == 1, 1, -1)
    influence = sign * (values - by_outcome.transform("mean")) / by_outcome.transform("size")
    by_firm, n = influence.groupby(firms).sum(), len(values)
    if len(by_firm) < 2 or n < 3 or not by_firm.any():
        return np.nan, np.nan
    variance = (by_firm**2).sum() * len(by_firm) / (len(by_firm) - 1) * (n - 1) / (n - 2)
    t = by_outcome.mean().diff().iloc[-1] / np.sqrt(variance)
    return t, 2 * stats.t.sf(abs(t), len(by_firm) - 1)


def starred_correlations(values: pd.DataFrame) -> np.ndarray:
    """Pearson's below the diagonal and Spearman's above, each on the rows that have both."""
    cells = np.full((values.shape[1],) * 2, "1", object)
    for row, column in zip(*np.nonzero(~np.eye(len(cells), dtype=bool)), strict=True):
        pair, cells[row, column] = values.iloc[:, [row, column]].dropna(), ""
        if len(pair) > 2 and pair.nunique().min() > 1:
            found = (stats.pearsonr if row > column else stats.spearmanr)(*pair.to_numpy().T)
            cells[row, column] = figure(found.statistic, 3) + stars(found.pvalue)
    return cells


class Description:
    """The numeric variables of one horizon's labelled rows.

    Parameters
    ----------
    name
        The panel's, as ``T-2``.
    rows
        ``firm_id``, ``fiscal_year`` and ``label``.
    values
        On the index of ``rows``, and already clipped by the share ``winsorised``.
    matching
        How the rows were chosen, if they are a matched sample.
    """

    def __init__(
        self,
        name: str,
        rows: pd.DataFrame,
        values: pd.DataFrame,
        words: Words,
        winsorised: float = 0,
        matching: Matching | None = None,
    ) -> None:
        self._name, self._rows, self._words, self._matching = name, rows, words, matching
        self._values = values.select_dtypes("number")
        self._note = words("thesis_sample", rows=len(rows), panel=name)
        if winsorised:
            self._note += " " + words("thesis_winsorised", percent=100 * winsorised)

    def _exhibit(self, key: str, table: pd.DataFrame, *notes: str, **values: str) -> Exhibit:
        title = self._words(f"thesis_{key}", panel=self._name, **values)
        if self._matching:
            title = self._matching.titled(title, self._words)
        return Exhibit(title, table, " ".join(notes))

    def _headed(self, table: dict) -> pd.DataFrame:
        """The columns under their headings in the reader's language."""
        return pd.DataFrame({self._words(f"thesis_{key}"): list(v) for key, v in table.items()})

    def _labels(self, columns: Sequence[str]) -> list[str]:
        return [self._words.name(column) for column in columns]

    def variables(self) -> Exhibit:
        ids = [Column.parse(column).name for column in self._values]
        table: dict[str, list] = {"variable": self._labels(self._values.columns), "id": ids}
        other_language = "chinese" if self._words.language == "en" else "english"
        for field in (other_language, "formula", "csmar_code"):
            table[field] = [getattr(self._words.indicators.get(name), field, None) for name in ids]
        shown = self._headed(table).dropna(axis=1, how="all")
        return Exhibit(self._words("thesis_variables"), shown, self._words("thesis_variables_note"))

    def events_by_year(self) -> Exhibit:
        labels = self._rows.groupby("fiscal_year")["label"]
        counts = labels.agg(firms="size", events="sum", share="mean")
        table = self._headed({"year": counts.index.astype(str), **counts})
        return self._exhibit("by_year", table, self._words("thesis_by_year_note"))

    def statistics(self) -> Exhibit:
        values = self._values
        table = {"variable": self._labels(values.columns)}
        table |= {"n": values.count(), "mean": values.mean(), "sd": values.std()}
        quantiles = {"min": 0, "p25": 0.25, "median": 0.5, "p75": 0.75, "max": 1}
        table |= {key: values.quantile(q) for key, q in quantiles.items()}
        return self._exhibit("statistics", self._headed(table), self._note)

    def _correlated(self) -> list[str]:
        """The user's own variables, then the first of each group, then the second, and so on."""
        groups = pd.Series(self._words.groups(self._values.columns))
        bundled = [Column.parse(column).name in INDICATORS for column in groups.index]
        turn = (1 + groups.groupby(groups).cumcount()) * bundled
        chosen = turn.sort_values(kind="stable").index[:MAX_CORRELATED]
        return [column for column in self._values if column in chosen]

    def correlations(self) -> Exhibit:
        columns, words = self._correlated(), self._words
        numbers = [f"({n + 1})" for n in range(len(columns))]
        table = pd.DataFrame(starred_correlations(self._values[columns]), columns=numbers)
        labels = map(" ".join, zip(numbers, self._labels(columns), strict=True))
        table.insert(0, words("thesis_variable"), list(labels))
        notes = [words("thesis_correlations_note"), words("thesis_stars")]
        if len(columns) < (count := self._values.shape[1]):
            notes.append(words("thesis_correlations_cut", shown=len(columns), count=count))
        return self._exhibit("correlations", table, *notes, self._note)

    def _difference(self, values: pd.Series, event: str) -> dict[str, float | str]:
        rows, words = self._rows.loc[values.index], self._words
        events, healthy = values[rows["label"] == 1], values[rows["label"] == 0]
        figures: dict[str, dict] = {
            name: {"n": len(group), "mean": group.mean(), "median": group.median()}
            for name, group in ((event, events), (words("thesis_healthy"), healthy))
        }
        if len(events) and len(healthy):
            t, p = clustered_difference(values, rows["label"], rows["firm_id"])
            figures[words("thesis_difference")] = {
                "means": events.mean() - healthy.mean(),
                "t": figure(t, 2) + stars(p),
                "p": p,
                "rank_sum": stats.mannwhitneyu(events, healthy).pvalue,
            }
        return {
            name + GROUP + words(f"thesis_{key}"): value
            for name, group in figures.items()
            for key, value in group.items()
        }

    def differences(self, provenance: Provenance) -> Exhibit:
        words = self._words
        event = words(
            "thesis_st" if provenance.event == "st" and provenance.dated else "thesis_distressed"
        )
        rows = [
            {words("thesis_variable"): words.name(column)}
            | self._difference(values.dropna(), event)
            for column, values in self._values.items()
        ]
        notes = words("thesis_differences_note"), words("thesis_stars"), self._note
        return self._exhibit("differences", pd.DataFrame(rows), *notes, group=event)
