from kedro.pipeline import Node, Pipeline

from forewarn.panel.labels import HORIZONS
from forewarn.pipelines.lag_panels.nodes import build_panels
from forewarn.pipelines.stage import stage

PANELS = [f"panel_t{h}" for h in HORIZONS]


def create_pipeline() -> Pipeline:
    node = Node(build_panels, ["outcomes", "indicators"], PANELS, name="build_panels")
    return stage("lag_panels", [node])
