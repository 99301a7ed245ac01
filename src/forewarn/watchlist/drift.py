"""The population stability index (PSI) of new data against the training rows."""

import numpy as np
import pandas as pd

# The trade's conventional readings.
VERDICTS = {0.10: "stable", 0.25: "shifted", np.inf: "changed"}
# An empty bin would make the index infinite.
_LEAST_SHARE = 1e-4

Reference = dict[str, dict[str, list[float]]]


def _shares(values: np.ndarray, edges: list[float]) -> np.ndarray:
    bins = np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))
    return np.bincount(bins, minlength=len(edges) + 2) / len(values)


def reference_bins(training: pd.DataFrame) -> Reference:
    """The decile edges of each numeric column that has data, and the share of rows in each bin."""
    reference = {}
    for name, column in training.select_dtypes("number").dropna(axis=1, how="all").items():
        values = column.to_numpy(float)
        edges = np.unique(np.nanquantile(values, np.arange(1, 10) / 10)).tolist()
        reference[name] = {"edges": edges, "shares": _shares(values, edges).tolist()}
    return reference


def drift(reference: Reference, current: pd.DataFrame) -> pd.DataFrame:
    """``indicator``, ``psi``, ``verdict`` and the shares missing then and now, worst first.

    More gaps than in training count as drift. Fewer do not: early years are often patchy, and
    every later year would be flagged for being complete.
    """
    rows = []
    for name, column in current.reindex(columns=list(reference)).items():
        then = np.array(reference[name]["shares"])
        now = _shares(column.to_numpy(float), reference[name]["edges"])
        gaps = min(then[-1], now[-1])
        expected = np.append(then[:-1] * (1 - gaps) / (1 - then[-1]), gaps)
        new, old = np.maximum(now, _LEAST_SHARE), np.maximum(expected, _LEAST_SHARE)
        psi = float(((new - old) * np.log(new / old)).sum())
        verdict = next(reading for limit, reading in VERDICTS.items() if psi < limit)
        rows.append((name, psi, verdict, then[-1], now[-1]))
    table = pd.DataFrame(
        rows, columns=["indicator", "psi", "verdict", "missing_then", "missing_now"]
    )
    return table.sort_values("psi", ascending=False, ignore_index=True)
