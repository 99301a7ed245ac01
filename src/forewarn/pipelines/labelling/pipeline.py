from kedro.pipeline import Node, Pipeline

from forewarn.panel.sample import restrict_sample
from forewarn.panel.selection import sample_selection
from forewarn.pipelines.labelling.nodes import describe_target, find_outcomes, plan_folds
from forewarn.pipelines.stage import stage


def create_pipeline() -> Pipeline:
    nodes = [
        Node(
            restrict_sample,
            ["firm_years", "firms", "params:sample"],
            "sample_rows",
            name="restrict_sample",
        ),
        Node(describe_target, "provenance", "target", name="describe_target"),
        Node(
            find_outcomes,
            [
                "sample_rows",
                "firms",
                "events",
                "provenance",
                "params:labels",
                "params:scoring_date",
            ],
            "outcomes",
            name="find_outcomes",
        ),
        Node(
            plan_folds,
            ["outcomes", "provenance", "params:horizons", "params:backtest", "params:seed"],
            "folds",
            name="plan_folds",
        ),
        Node(
            sample_selection,
            ["rows_read", "sample_rows", "outcomes"],
            "sample_selection",
            name="count_sample",
        ),
    ]
    return stage("labelling", nodes)
