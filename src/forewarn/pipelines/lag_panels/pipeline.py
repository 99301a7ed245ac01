from collections.abc import Sequence
from functools import wraps

import pandas as pd
from kedro.pipeline import Node, Pipeline

from forewarn.features.recipe import PanelStep, apply_step
from forewarn.panel.labels import HORIZONS
from forewarn.pipelines.lag_panels import nodes
from forewarn.pipelines.stage import stage

PANELS = [f"panel_t{h}" for h in HORIZONS]


def _step_node(step: PanelStep, given: str, changed: str) -> Node:
    @wraps(step)
    def checked(panel: pd.DataFrame) -> pd.DataFrame:
        return apply_step(step, panel)

    return Node(checked, given, changed, name=step.__name__)


def create_pipeline(steps: Sequence[PanelStep] = ()) -> Pipeline:
    """Each of the user's ``steps`` becomes a node between the lags and ``panel``."""
    chain = [*(f"panel_before_{step.__name__}" for step in steps), "panel"]
    settings = ["params:horizons", "params:backtest", "params:seed"]
    return stage(
        "lag_panels",
        [
            Node(
                nodes.add_earlier_years,
                ["indicators", "params:indicators"],
                chain[0],
                name="add_earlier_years",
            ),
            *map(_step_node, steps, chain[:-1], chain[1:], strict=True),
            Node(nodes.build_panels, ["outcomes", "panel"], PANELS, name="build_panels"),
            Node(
                nodes.plan_backtest,
                ["outcomes", "outcome_vintages", "target", *settings, *PANELS],
                "folds",
                name="plan_backtest",
            ),
        ],
    )
