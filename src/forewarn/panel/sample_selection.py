"""The sample-selection table: from the rows read to each horizon's labelled rows."""

import pandas as pd

from forewarn.panel.labels import HORIZONS, why_unlabelled
from forewarn.panel.rows import AT_RISK


def _step(table: str, start: str, reasons: pd.Series, end: str) -> pd.DataFrame:
    counts = {start: len(reasons), **reasons.value_counts().to_dict(), end: reasons.isna().sum()}
    return pd.DataFrame({"table": table, "reason": list(counts), "rows": list(counts.values())})


def sample_selection(
    read: pd.DataFrame, rows: pd.DataFrame, outcomes: pd.DataFrame
) -> pd.DataFrame:
    """``table``, ``reason``, ``rows``. Each table's rows run: start, dropped by reason, kept."""
    steps = [read, _step("firm-years", "known", rows["status"].mask(rows["at_risk"]), AT_RISK)]
    steps += [
        _step(f"T-{h} panel", AT_RISK, why_unlabelled(outcomes, h), "labelled") for h in HORIZONS
    ]
    return pd.concat(steps, ignore_index=True)
