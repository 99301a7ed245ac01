"""A matched sample: each event beside healthy firms of its industry and year, and near its size.

Matching looks at the outcome, so it serves tables only. No watchlist is fitted on such a sample.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from forewarn.columns import FINANCIAL
from forewarn.errors import ForewarnError
from forewarn.exhibits import Exhibit
from forewarn.indicators import Indicator
from forewarn.reporting.words import Words
from forewarn.research.booklet.layout import GROUP
from forewarn.research.config import MatchConfig
from forewarn.research.variables import Tables, choose_variables, values_of
from forewarn.tables import KEY

# In a table of folds, each side of each fold is matched by itself.
_FOLD_SIDE = ["horizon", "fold", "training"]


def nearest(events: np.ndarray, healthy: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the pairs whose distances sum to the least, with k pairs for each event.

    No healthy row serves twice. If they run short, every event gets one before any gets two.

    >>> nearest(np.array([1.0, 2.0]), np.array([9.0, 1.9, 0.0]), k=1)
    (array([0, 1]), array([2, 1]))
    """
    distance = np.abs(events[:, None] - healthy)
    turns = range(min(k, -(-len(healthy) // len(events))))
    cost = np.vstack([distance + turn * (distance.max() + 1) for turn in turns])
    event, control = linear_sum_assignment(cost)
    return event % len(events), control


@dataclass(frozen=True)
class Matching:
    """``k`` healthy rows for each event. ``size`` names the variable that they are nearest in."""

    k: int
    size: str
    # By firm-year: the size, and the industry unless the data has none.
    facts: pd.DataFrame

    @classmethod
    def of(
        cls,
        config: MatchConfig,
        tables: Tables,
        firms: pd.DataFrame,
        indicators: Mapping[str, Indicator],
        section: str,
    ) -> Self | None:
        """None unless the parameters under ``section`` ask for a matched sample."""
        if config.match is None:
            return None
        parameter, rows = f"{section}.match_on", tables[FINANCIAL][KEY]
        chosen = choose_variables([config.match_on], tables, indicators, parameter)
        size = values_of(chosen, rows, tables)
        if len(chosen) > 1 or size.select_dtypes("number").empty:
            raise ForewarnError(f"{parameter} must name one variable that is a number.")
        facts = rows.assign(size=size.iloc[:, 0].astype(float))
        industry = rows["firm_id"].map(firms.set_index("firm_id")["industry"])
        if industry.notna().any():
            facts["industry"] = industry
        return cls(config.match, str(chosen[0]), facts.set_index(KEY))

    def sample(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The events among ``rows`` that find a match, and their matches.

        A row without a label, a size or an industry is in neither group.
        """
        facts = self.facts.reindex(pd.MultiIndex.from_frame(rows[KEY]))
        given = rows.filter([*KEY, "label", *_FOLD_SIDE]).reset_index(drop=True)
        pool = given.join(facts.reset_index(drop=True)).dropna().sort_values(KEY)
        label, size = pool["label"].to_numpy(), pool["size"].to_numpy()
        cells = pool.groupby(list(pool.filter([*_FOLD_SIDE, "fiscal_year", "industry"])))
        chosen = np.zeros(len(pool), bool)
        for members in cells.indices.values():
            events, healthy = members[label[members] == 1], members[label[members] == 0]
            if len(events) and len(healthy):
                event, control = nearest(size[events], size[healthy], self.k)
                chosen[events[event]] = chosen[healthy[control]] = True
        return rows.iloc[np.sort(pool.index[chosen])]

    def titled(self, title: str, words: Words) -> str:
        return words("matching_title", title=title, k=self.k)

    def note(self, words: Words) -> str:
        key = "matching_note" if "industry" in self.facts else "matching_note_without_industry"
        return words(key, k=self.k, size=words.name(self.size))

    def balance(
        self, name: str, rows: pd.DataFrame, matched: pd.Index, values: pd.DataFrame, words: Words
    ) -> Exhibit:
        """The size and the ``values`` of ``rows``, and of those of them that are ``matched``."""
        size = self.facts["size"].reindex(pd.MultiIndex.from_frame(rows[KEY])).to_numpy()
        values = values.select_dtypes("number").drop(columns=self.size, errors="ignore")
        values = pd.concat([pd.Series(size, rows.index, name=self.size), values], axis=1)
        # One scale for both samples, so that only a change in the means moves the difference.
        spread = values.groupby(rows["label"]).var().mean(skipna=False) ** 0.5
        table = {words("thesis_variable"): [words.name(column) for column in values]}
        for sample, index in (("before", rows.index), ("after", matched)):
            means = values.loc[index].groupby(rows["label"]).mean().reindex([0, 1])
            gap = (means.loc[1] - means.loc[0]) / spread.where(spread > 0)
            for key, figures in (("events", means.loc[1]), ("healthy", means.loc[0]), ("gap", gap)):
                table[words(f"matching_{sample}") + GROUP + words(f"matching_{key}")] = list(
                    figures
                )
        events = int(rows.loc[matched, "label"].sum())
        counts = {"matched": events, "events": int(rows["label"].sum())}
        note = words("matching_balance_note", **counts, healthy=len(matched) - events)
        title = self.titled(words("matching_balance", panel=name), words)
        return Exhibit(title, pd.DataFrame(table), f"{self.note(words)} {note}")
