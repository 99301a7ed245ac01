from kedro.pipeline import Node, Pipeline

from forewarn.panel.selection import sample_selection
from forewarn.pipelines.labelling.nodes import find_outcomes, plan_folds
from forewarn.pipelines.stage import stage


def create_pipeline() -> Pipeline:
    nodes = [
        Node(
            find_outcomes,
            ["firm_years", "firms", "events", "provenance", "params:labels", "params:scoring_date"],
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
            ["rows_read", "firm_years", "outcomes"],
            "sample_selection",
            name="count_sample",
        ),
    ]
    return stage("labelling", nodes)
