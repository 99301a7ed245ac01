from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.features import FEATURE_SETS
from forewarn.pipelines.stage import stage
from forewarn.pipelines.text_study.nodes import compare_feature_sets
from forewarn.pipelines.training import MODEL_ENTRY

EXHIBITS = "exhibits_of_feature_sets"


def create_pipeline() -> Pipeline:
    inputs = {
        "config": MODEL_ENTRY + "subspace",
        "text_config": "params:text",
        "alerts": "params:alerts",
        "folds": "folds",
        "provenance": "provenance",
        "imputer": "imputer",
        "own_indicators": "params:indicators",
        "seed": "params:seed",
        "n_jobs": "params:n_jobs",
    }
    node = Node(compare_feature_sets, inputs | FEATURE_SETS, EXHIBITS, name="compare_feature_sets")
    return stage("text_study", [node])
