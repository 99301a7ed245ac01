from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.features import FEATURE_SETS
from forewarn.pipelines.lag_panels import PANELS
from forewarn.pipelines.replicate import nodes
from forewarn.pipelines.stage import stage

_TABLES = ["outcomes", "folds", "sample_rows", "events", "target", "imputer"]
_SETTINGS = [
    "models",
    "labels",
    "backtest",
    "scoring_date",
    "seed",
    "n_jobs",
    "cluster",
    "output_dir",
]


def create_pipeline() -> Pipeline:
    config, own = "params:replicate", "params:indicators"
    inputs = {name: name for name in _TABLES} | {name: f"params:{name}" for name in _SETTINGS}
    return stage(
        "replication",
        [
            Node(
                nodes.describe_sample,
                [config, own, "target", "folds", "sample_selection", *PANELS],
                "exhibits_of_sample",
                name="describe_sample",
            ),
            Node(
                nodes.replicate_papers,
                inputs | FEATURE_SETS | {"config": config, "own": own},
                ["exhibits_of_papers", "replication_results", "replication_scores"],
                name="replicate_papers",
            ),
            Node(
                nodes.export_tables,
                ["exhibits_of_sample", "exhibits_of_papers", config, "target"],
                ["replication_report", "thesis_tables", "thesis_latex"],
                name="export_tables",
            ),
            Node(
                nodes.export_panel,
                ["outcomes", "indicators", own, "target"],
                "stata_panel",
                name="export_panel",
            ),
            Node(
                nodes.export_scores,
                ["replication_scores", "target"],
                "stata_scores",
                name="export_scores",
            ),
        ],
    )
