from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.ablation.pipeline import FITTING, LANGUAGE, SAMPLE
from forewarn.pipelines.market import named
from forewarn.pipelines.replicate import nodes
from forewarn.pipelines.stage import stage

CONFIG = "params:replicate"
_KMEANS = named("sample_rows", "indicators", "events")
_KMEANS |= named("params:labels", "params:backtest", "params:scoring_date")


def create_pipeline() -> Pipeline:
    tasks = SAMPLE | {"config": CONFIG, "folds": "folds"}
    return stage(
        "replication",
        [
            Node(
                nodes.describe_sample,
                tasks | {"selection": "sample_selection"},
                "exhibits_of_sample",
                name="describe_sample",
            ),
            Node(
                nodes.replicate_papers,
                tasks | FITTING | _KMEANS,
                ["exhibits_of_papers", "replication_results", "replication_scores"],
                name="replicate_papers",
            ),
            Node(
                nodes.export_tables,
                ["exhibits_of_sample", "exhibits_of_papers", CONFIG, "target", LANGUAGE],
                ["replication_report", "thesis_tables", "thesis_latex", "thesis_word"],
                name="export_tables",
            ),
            Node(nodes.export_panel, SAMPLE, "stata_panel", name="export_panel"),
            Node(
                nodes.export_scores,
                ["replication_scores", "target"],
                "stata_scores",
                name="export_scores",
            ),
        ],
    )
