from kedro.pipeline import Node, Pipeline

from forewarn.panel.sample import restrict_sample
from forewarn.pipelines.labelling import nodes
from forewarn.pipelines.market import FIGURES, named
from forewarn.pipelines.stage import stage


def create_pipeline() -> Pipeline:
    steps = [
        Node(
            restrict_sample,
            ["firm_years", "firms", "params:sample"],
            "sample_rows",
            name="restrict_sample",
        ),
        Node(
            nodes.find_outcomes,
            named(
                "sample_rows",
                "indicators",
                "rows_read",
                "firms",
                "events",
                "provenance",
                "unobserved",
            )
            | named("params:labels", "params:backtest", "params:scoring_date", "params:seed")
            | {"own_indicators": "params:indicators"},
            named("target", "outcomes", "sample_selection")
            | named("outcome_vintages", "clusters", "cluster_model", "exhibits_of_clusters"),
            name="find_outcomes",
        ),
        Node(
            nodes.find_facts,
            named("firm_years", "target", "params:rules") | FIGURES,
            "statuses",
            name="find_facts",
        ),
        Node(
            nodes.restate_history,
            named("statements", "firms", "target", "params:rules", "params:scoring_date"),
            "further_targets",
            name="restate_history",
        ),
    ]
    return stage("labelling", steps)
