from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.imputation.nodes import impute_final_panel, make_imputer
from forewarn.pipelines.lag_panels import PANELS
from forewarn.pipelines.stage import stage


def create_pipeline() -> Pipeline:
    nodes = [
        Node(make_imputer, "params:imputation", "imputer", name="make_imputer"),
        Node(
            impute_final_panel,
            ["imputer", "folds", "target", *PANELS],
            ["fitted_imputer", "imputed_panel"],
            name="impute_final_panel",
        ),
    ]
    return stage("imputation", nodes)
