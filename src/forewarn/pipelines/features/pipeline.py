from kedro.pipeline import Node, Pipeline

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT
from forewarn.features.text.features import text_tables
from forewarn.pipelines.features.nodes import compute_indicators, list_firm_years
from forewarn.pipelines.market import FIGURES, Extensions, named
from forewarn.pipelines.stage import stage

# The dataset behind each feature set.
FEATURE_SETS = {FINANCIAL: "panel", SENTIMENT: "sentiment", TEXT: "tokens"}


def create_pipeline(extensions: Extensions) -> Pipeline:
    nodes = [
        Node(
            list_firm_years,
            named("firms", "statements", "ratios", "events", "params:scoring_date"),
            "firm_years",
            name="list_firm_years",
        ),
        Node(
            compute_indicators,
            named("firm_years") | FIGURES | extensions.inputs(),
            ["indicators", "triggers"],
            name="compute_indicators",
        ),
        Node(
            text_tables,
            ["documents", "params:scoring_date", "params:text"],
            ["sentiment", "tokens"],
            name="measure_documents",
        ),
    ]
    return stage("features", [*extensions.sources, *nodes])
