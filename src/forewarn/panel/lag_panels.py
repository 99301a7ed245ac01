"""The papers' panels T-1 to T-5: each horizon's labelled rows."""

from collections.abc import Iterable, Mapping

import pandas as pd

from forewarn.panel.labels import label
from forewarn.tables import KEY

_HEAD = ["horizon", "label"]
_OWN_NAMES = {name: f"own_{name}" for name in _HEAD}


def lag_panel(outcomes: pd.DataFrame, panel: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """The rows that have a label for fiscal year + horizon, with the panel's columns.

    Those that the data cannot give are left out. A user's column named ``horizon`` or ``label``
    gets the prefix ``own_``.
    """
    given = panel.dropna(axis=1, how="all").rename(columns=_OWN_NAMES)
    head = outcomes[KEY].assign(horizon=horizon, label=label(outcomes, horizon)).dropna()
    return head.astype({"label": "int8"}).merge(given, on=KEY, how="left")


def with_labels(outcomes: pd.DataFrame, lag_panels: Mapping[int, pd.DataFrame]) -> pd.DataFrame:
    """The outcomes with each panel's label as ``label_t<horizon>``, missing where it has none."""
    labels = {
        f"label_t{horizon}": outcomes[KEY].merge(table[[*KEY, "label"]], how="left")["label"].array
        for horizon, table in lag_panels.items()
    }
    return outcomes.assign(**labels)


def each_row_once(lag_panels: Iterable[pd.DataFrame], panel: pd.DataFrame) -> pd.DataFrame:
    """Every firm-year, from the first lag panel that has it, or else from ``panel``."""
    names = {renamed: name for name, renamed in _OWN_NAMES.items() if name in panel}
    tables = [table.drop(columns=_HEAD).rename(columns=names) for table in lag_panels]
    taken, parts = pd.MultiIndex.from_frame(panel[KEY].iloc[:0]), []
    for table in (*tables, panel):
        keys = pd.MultiIndex.from_frame(table[KEY])
        parts.append(table[~keys.isin(taken)])
        taken = taken.append(keys[~keys.isin(taken)])
    rows = pd.concat(parts, ignore_index=True)
    return rows[panel.columns.union(rows.columns, sort=False)]
