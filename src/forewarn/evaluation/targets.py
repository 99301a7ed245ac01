"""Which further targets a fold may learn from: those public on its scoring date."""

import numpy as np
import pandas as pd

from forewarn.panel.restated import TROUBLE

_YEARS = 10_000


class FoldTargets:
    """Looks up the table of ``panel.restated.further_targets`` for the firm-years of X."""

    def __init__(self, table: pd.DataFrame, index: pd.MultiIndex) -> None:
        # A firm-year as one number, which is far quicker to look up than a pair.
        firm, firms = pd.factorize(table["firm_id"])
        report, reports = pd.factorize(firm * _YEARS + table["fiscal_year"].to_numpy(int))
        self._reports, self._years = (
            pd.Index(reports),
            index.get_level_values("fiscal_year").to_numpy(),
        )
        self._rows = firms.get_indexer(index.get_level_values("firm_id")) * _YEARS + self._years
        # By entry, lowest first. Position -1, which means "no such report", is never known.
        self._entries: dict[int, tuple[int, np.ndarray, np.ndarray]] = {}
        for entry, rows in sorted(table.groupby("entry").indices.items()):
            known_from, failed = np.full((2, len(self._reports) + 1), np.inf, np.float32)
            own = table.iloc[rows]
            known_from[report[rows]], failed[report[rows]] = own["known_from"], own["failed"]
            self._entries[entry] = int(own["applies_from"].iat[0]), known_from, failed
        self._has_rules = any(entry != TROUBLE for entry in self._entries)

    def of_fold(
        self, year: int, horizon: int, train: np.ndarray, labels: np.ndarray
    ) -> pd.DataFrame | None:
        """The ``targets`` of ``RestatedClassifier.fit``, indexed by position in X.

        The fold scores fiscal ``year``, and has the real ``labels`` for the positions ``train``.
        ST follows the report of the year before it, so at horizon 1 there is nothing to forecast.
        """
        later = horizon - 1 if self._has_rules else horizon
        if later < 1 or not self._entries:
            return None
        event = np.full(len(self._rows), np.nan, np.float32)
        event[train] = labels
        today = [self._failed(k, year, year + later) for k in range(later + 1)]
        # Under today's rules, these firms would have been designated before the horizon.
        earlier = (np.array(today[:-1]) == 1).any(axis=0)
        table = pd.DataFrame(
            {
                "event": event,
                "trouble": np.where(earlier, np.nan, self._in_trouble(later, year)),
                "fails_today": np.where(earlier, np.nan, today[-1]),
                "failed_then": self._failed(later, year, self._years + later),
            }
        )
        return table.dropna(how="all", subset=["event", "trouble", "fails_today"])

    def _report(self, later: int) -> np.ndarray:
        """For each row of X, the position of its firm's report of so many years later."""
        return self._reports.get_indexer(self._rows + later)

    def _in_trouble(self, later: int, year: int) -> np.ndarray:
        _, known_from, failed = self._entries[TROUBLE]
        at = self._report(later)
        return np.where(known_from[at] <= year, failed[at], np.nan)

    def _failed(self, later: int, year: int, rules_of: int | np.ndarray) -> np.ndarray:
        """Whether the reports fail the tests for fiscal ``rules_of``, as known for ``year``."""
        # A public report on a board without tests fails none.
        at, result = self._report(later), 0 * self._in_trouble(later, year)
        for entry, (applies_from, known_from, failed) in self._entries.items():
            if entry != TROUBLE:
                applies = (known_from[at] <= year) & (applies_from <= rules_of)
                result = np.where(applies, failed[at], result)
        return result
