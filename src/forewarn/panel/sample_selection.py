"""The sample-selection table: from the rows read to each horizon's labelled rows."""

from collections.abc import Mapping

import pandas as pd

from forewarn.panel.labels import HORIZONS, why_unlabelled
from forewarn.panel.rows import AT_RISK
from forewarn.sources.reader import REPORTS

START, ADDED, DROPPED, RESULT = "start", "added", "dropped", "result"
ANNUAL_REPORTS, KNOWN = "annual reports", "known"
NOT_PUBLIC = "not public by its scoring date, or of a year that few firms have reported"
OWED = "owed by a firm that had not published it by the scoring date"


def _account(
    table: str,
    start: tuple[str, int],
    dropped: Mapping[str, int],
    result: str,
    added: Mapping[str, int] | None = None,
) -> pd.DataFrame:
    changes = [(reason, rows, DROPPED) for reason, rows in dropped.items() if rows]
    changes += [(reason, rows, ADDED) for reason, rows in (added or {}).items() if rows]
    left = start[1] + sum(rows if step == ADDED else -rows for _, rows, step in changes)
    lines = [(table, *line) for line in [(*start, START), *changes, (result, left, RESULT)]]
    return pd.DataFrame(lines, columns=["table", "reason", "rows", "step"])


def _of_file(table: str, counts: pd.DataFrame) -> pd.DataFrame:
    dropped = dict(zip(counts["reason"], counts["rows"], strict=True))
    read = dropped.pop("read", 0)
    if table == REPORTS:
        return _account(
            table, ("rows kept in the tables of figures", read), dropped, ANNUAL_REPORTS
        )
    return _account(table, ("read", read), dropped, "kept")


def _by_reason(table: str, start: str, reasons: pd.Series, result: str) -> pd.DataFrame:
    return _account(table, (start, len(reasons)), reasons.value_counts().to_dict(), result)


def sample_selection(
    read: pd.DataFrame, rows: pd.DataFrame, outcomes: pd.DataFrame
) -> pd.DataFrame:
    """``table``, ``reason``, ``rows`` and ``step``: every count from the files to the panels.

    Each table has a ``start``, rows ``dropped`` or ``added`` by reason, and a ``result``. From the
    reports on, each starts with the result of the one before.
    """
    accounts = {
        str(name): _of_file(str(name), of) for name, of in read.groupby("table", sort=False)
    }
    if REPORTS in accounts:
        reports = accounts[REPORTS] = accounts.pop(REPORTS)
        annual, public = reports["rows"].iloc[-1], rows["reported"].sum()
        accounts["due"] = _account(
            "Reports due",
            (ANNUAL_REPORTS, annual),
            {NOT_PUBLIC: annual - public},
            KNOWN,
            added={OWED: len(rows) - public},
        )
    steps = [_by_reason("firm-years", KNOWN, rows["status"].mask(rows["at_risk"]), AT_RISK)]
    steps += [
        _by_reason(f"T-{h} panel", AT_RISK, why_unlabelled(outcomes, h), "labelled")
        for h in HORIZONS
    ]
    return pd.concat([*accounts.values(), *steps], ignore_index=True)
