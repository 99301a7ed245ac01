from collections.abc import Sequence

from kedro.pipeline import Node, Pipeline

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT
from forewarn.features.text.features import text_tables
from forewarn.pipelines.features.nodes import compute_indicators, list_firm_years
from forewarn.pipelines.stage import stage

# The dataset behind each feature set.
FEATURE_SETS = {FINANCIAL: "indicators", SENTIMENT: "sentiment", TEXT: "tokens"}

_TABLES = ["firms", "statements", "ratios", "events"]


def create_pipeline(sources: Sequence[Node] = ()) -> Pipeline:
    """``sources`` are further nodes whose firm-year tables join the indicators."""
    settings = ["params:indicators", "params:rules", "params:scoring_date"]
    extra_tables = [name for source in sources for name in source.outputs]
    nodes = [
        Node(
            list_firm_years, [*_TABLES, "params:scoring_date"], "firm_years", name="list_firm_years"
        ),
        Node(
            compute_indicators,
            [*settings, "firm_years", *_TABLES, *extra_tables],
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
    return stage("features", [*sources, *nodes])
