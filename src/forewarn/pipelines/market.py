"""How nodes that need the whole market take its tables from the catalog."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import pandas as pd
from kedro.pipeline import Node

from forewarn.features.recipe import PanelStep, Recipe
from forewarn.indicators import with_own
from forewarn.tables import Market

_SOURCE = "source_"


def named(*datasets: str) -> dict[str, str]:
    """A node's keyword for each dataset or parameter is its own name."""
    return {name.removeprefix("params:"): name for name in datasets}


# The canonical tables from which indicators are computed.
FIGURES = named("firms", "statements", "ratios", "events", "signals", "announcements")


def market_of(inputs: Mapping[str, Any]) -> Market:
    """The tables that the node does not read are empty."""
    return Market(
        **{field.name: inputs.get(field.name, pd.DataFrame()) for field in fields(Market)}
    )


class Extensions(NamedTuple):
    """A project's own feature sources and panel steps."""

    sources: Sequence[Node] = ()
    steps: Sequence[PanelStep] = ()

    def inputs(self) -> dict[str, str]:
        """What a node must read for ``recipe_of``."""
        tables = [name for source in self.sources for name in source.outputs]
        sources = {f"{_SOURCE}{at}": name for at, name in enumerate(tables)}
        return sources | {
            "own_indicators": "params:indicators",
            "rules": "params:rules",
            "described": "params:sources.signals",
        }


def recipe_of(inputs: Mapping[str, Any], steps: Sequence[PanelStep] = ()) -> Recipe:
    sources = [table for name, table in inputs.items() if name.startswith(_SOURCE)]
    return Recipe(
        with_own(inputs["own_indicators"]), inputs["rules"], inputs["described"], sources, steps
    )
