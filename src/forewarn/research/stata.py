"""Data files for Stata."""

import io
from collections.abc import Mapping, Sequence
from string import digits

import pandas as pd

from forewarn.columns import TEXT
from forewarn.panel.labels import HORIZONS, label
from forewarn.reporting.words import Words
from forewarn.research.variables import list_variables, values_of
from forewarn.tables import KEY, Provenance

_NAME_LENGTH, _LABEL_LENGTH = 32, 80
_RESERVED = "byte double float if in int long strL using with"


def stata_names(columns: Sequence[str]) -> list[str]:
    """Names that Stata takes, each once.

    >>> stata_names(["净利率 (%)", "2x", "in", "a b", "a_b"])
    ['净利率', 'v_2x', 'v_in', 'a_b', 'a_b_2']
    """
    names: list[str] = []
    for column in columns:
        stem = "_".join("".join(c if c.isalpha() or c in digits else " " for c in column).split())
        if not stem[:1].isalpha() or stem in _RESERVED.split():
            stem = f"v_{stem}"
        name, copy = stem[:_NAME_LENGTH], 1
        while name in names:
            copy += 1
            name = f"{stem[: _NAME_LENGTH - len(str(copy)) - 1]}_{copy}"
        names.append(name)
    return names


def to_stata(table: pd.DataFrame, title: str, simulated: bool, labels: Mapping[str, str]) -> bytes:
    """Stata 14's format, which holds Chinese. Each variable is labelled with its full name."""
    # Stata's xtset needs a number for the firm.
    number = pd.Series(
        pd.factorize(table["firm_id"], sort=True)[0] + 1, table.index, name="firm_no"
    )
    table = pd.concat([number, table], axis=1)
    names = stata_names(list(table))
    full = {
        name: labels.get(column, column)[:_LABEL_LENGTH]
        for name, column in zip(names, table, strict=True)
    }
    table = table.set_axis(names, axis=1)
    text = table.select_dtypes(["str", "object"]).fillna("").astype(object)
    stream = io.BytesIO()
    table.assign(**text).to_stata(
        stream,
        write_index=False,
        version=118,
        data_label=f"{title} (simulated)" if simulated else title,
        variable_labels=full,
    )
    return stream.getvalue()


def stata_panel(
    outcomes: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    firms: pd.DataFrame,
    provenance: Provenance,
    words: Words,
) -> bytes:
    """One row per at-risk firm-year: its labels, industry, board, indicators and sentiment."""
    horizons = HORIZONS if provenance.dated else [1]
    labels = outcomes[KEY].assign(**{f"label_t{h}": label(outcomes, h) for h in horizons})
    facts = firms.set_index("firm_id")[["industry", "board"]].reindex(outcomes["firm_id"])
    variables = [column for column in list_variables(tables) if column.feature_set != TEXT]
    values = values_of(variables, outcomes, tables).set_axis(outcomes.index)
    titles = {f"label_t{h}": words("thesis_stata_label", horizon=h) for h in horizons}
    titles |= {name: words(f"thesis_stata_{name}") for name in facts}
    titles |= {column.name: words.name(str(column)) for column in variables}
    values = values.set_axis([column.name for column in variables], axis=1)
    # A column of the user's keeps its name.
    facts = facts.dropna(axis=1, how="all").set_axis(outcomes.index)
    facts = facts.rename(columns={name: f"firm_{name}" for name in facts if name in values})
    table = pd.concat([labels, facts, values], axis=1)
    return to_stata(table, "forewarn panel", provenance.simulated, titles)
