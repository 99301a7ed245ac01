"""The count of rows read and dropped."""

from collections import Counter, defaultdict

import pandas as pd


class Selection:
    """For each table the rows read, then the rows dropped for each reason."""

    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)

    def count(self, table: str, reason: str, rows: int) -> None:
        if rows or reason == "read":
            self._counts[table][reason] += int(rows)

    def drop(
        self, table: str, rows: pd.DataFrame, unwanted: pd.Series, reason: str
    ) -> pd.DataFrame:
        self.count(table, reason, unwanted.sum())
        return rows[~unwanted] if unwanted.any() else rows

    def describe(self, table: str) -> str:
        return ", ".join(f"{reason}: {rows}" for reason, rows in self._counts[table].items())

    def to_frame(self) -> pd.DataFrame:
        counts = [
            (table, reason, rows)
            for table, reasons in self._counts.items()
            for reason, rows in reasons.items()
        ]
        return pd.DataFrame(counts, columns=["table", "reason", "rows"])
