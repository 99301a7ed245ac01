from collections.abc import Sequence

from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.features import FEATURE_SETS
from forewarn.pipelines.reporting import nodes
from forewarn.pipelines.stage import stage


def score_pipeline() -> Pipeline:
    return Pipeline([])


def create_pipeline(appendices: Sequence[str] = ()) -> Pipeline:
    return stage(
        "reporting",
        [
            Node(
                nodes.measure_backtest,
                ["fold_scores", "firms", "model", "params:alerts", "params:seed"],
                "metrics",
                name="measure_backtest",
            ),
            Node(
                nodes.build_watchlist,
                {"model": "model", "outcomes": "outcomes", "own": "params:indicators"}
                | FEATURE_SETS,
                "watchlist",
                name="build_watchlist",
            ),
            Node(nodes.export_watchlist, "watchlist", "watchlist_csv", name="export_watchlist"),
        ],
    )
