from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.imputation.nodes import make_imputer
from forewarn.pipelines.stage import stage


def create_pipeline() -> Pipeline:
    node = Node(make_imputer, "params:imputation", "imputer", name="make_imputer")
    return stage("imputation", [node])
