from kedro.pipeline import Node, Pipeline

from forewarn.panel.sample import restrict_sample
from forewarn.pipelines.labelling import nodes
from forewarn.pipelines.stage import stage

LABELS, OWN, SEED = "params:labels", "params:indicators", "params:seed"
BACKTEST, SCORING_DATE = "params:backtest", "params:scoring_date"


def create_pipeline() -> Pipeline:
    steps = [
        Node(
            restrict_sample,
            ["firm_years", "firms", "params:sample"],
            "sample_rows",
            name="restrict_sample",
        ),
        Node(
            nodes.describe_target,
            ["provenance", "sample_rows", LABELS],
            "target",
            name="describe_target",
        ),
        Node(
            nodes.find_clusters,
            ["sample_rows", "indicators", LABELS, OWN, SEED],
            ["cluster_model", "clusters"],
            name="find_clusters",
        ),
        Node(
            nodes.find_outcomes,
            ["sample_rows", "clusters", "firms", "events", "target", LABELS, SCORING_DATE],
            "outcomes",
            name="find_outcomes",
        ),
        Node(
            nodes.learn_vintages,
            [
                "sample_rows",
                "indicators",
                "events",
                "outcomes",
                LABELS,
                BACKTEST,
                OWN,
                SCORING_DATE,
                SEED,
            ],
            "outcome_vintages",
            name="learn_vintages",
        ),
        Node(
            nodes.plan_folds,
            ["outcomes", "outcome_vintages", "target", "params:horizons", BACKTEST, SEED],
            "folds",
            name="plan_folds",
        ),
        Node(
            nodes.count_sample,
            ["rows_read", "sample_rows", "clusters", "outcomes"],
            "sample_selection",
            name="count_sample",
        ),
        Node(
            nodes.describe_clusters,
            ["cluster_model", "clusters", "indicators", "firms", "events", "provenance", OWN],
            "exhibits_of_clusters",
            name="describe_clusters",
        ),
    ]
    return stage("labelling", steps)
