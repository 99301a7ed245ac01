from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.ablation import nodes
from forewarn.pipelines.features import FEATURE_SETS
from forewarn.pipelines.market import named
from forewarn.pipelines.stage import stage

LANGUAGE = "params:report.language"
# What every table for a paper is made from, and what fitting a model takes besides.
SAMPLE = FEATURE_SETS | named("outcomes", "firms")
SAMPLE |= {"provenance": "target", "own_indicators": "params:indicators", "language": LANGUAGE}
FITTING = named(
    "folds", "imputer", "params:models", "params:seed", "params:n_jobs", "params:cluster"
)
FITTING |= {"store": "fit_store"}
_SIGNALS = {"signals": "params:sources.signals"}


def _files(name: str) -> list[str]:
    return [f"{name}_{kind}" for kind in ("report", "tables", "latex", "word")]


def create_pipeline() -> Pipeline:
    inputs = SAMPLE | FITTING | named("statuses", "further_targets", "params:alerts") | _SIGNALS
    tables = ["ablation", "ablation_by_year", "ablation_tests", "ablation_scores"]
    steps = [
        Node(
            nodes.compare_with_and_without,
            inputs | {"config": "params:ablation"},
            [*tables, "exhibits_of_ablation"],
            name="compare_with_and_without",
        ),
        Node(
            nodes.export_ablation,
            ["exhibits_of_ablation", "ablation_tests", "target", LANGUAGE],
            _files("ablation"),
            name="export_ablation",
        ),
    ]
    return stage("ablation_study", steps)


def regression_pipeline() -> Pipeline:
    inputs = named("params:horizons") | _SIGNALS | {"config": "params:regression"}
    steps = [
        Node(
            nodes.fit_regressions,
            SAMPLE | inputs,
            ["regression", "regression_fits", "exhibits_of_regression"],
            name="fit_regressions",
        ),
        Node(
            nodes.export_regression,
            ["exhibits_of_regression", "target", LANGUAGE],
            _files("regression"),
            name="export_regression",
        ),
    ]
    return stage("regression_study", steps)
