from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.features import FEATURE_SETS
from forewarn.pipelines.stage import stage
from forewarn.pipelines.watchlist import nodes


def _named(*datasets: str) -> dict[str, str]:
    return {name: name for name in datasets}


_SETTINGS = {"config": "params:report", "alerts": "params:alerts", "own": "params:indicators"}
_MODEL_INPUTS = (
    _named("model", "provenance", "firm_years", "firms", "events", "statements")
    | {"own": "params:indicators"}
    | FEATURE_SETS
)
_MODEL_OUTPUTS = _named(
    *("edition", "population", "forecasts", "contributions", "model_inputs", "drift"),
    "exhibits_of_model",
)


def _watchlist(*portfolio: str) -> list[Node]:
    tables = _named(
        *("edition", "population", "forecasts", "model_inputs", "drivers", "importance"),
        *("firms", "triggers", *portfolio),
    )
    return [
        Node(
            nodes.find_reasons,
            [
                *("edition", "contributions", "model_inputs", "firms"),
                *("params:report", "params:indicators"),
            ],
            ["drivers", "importance"],
            name="find_reasons",
        ),
        Node(
            nodes.build_watchlist,
            tables | _SETTINGS,
            ["watchlist", "set_apart"],
            name="build_watchlist",
        ),
        Node(
            nodes.export_watchlist,
            ["edition", "watchlist", "set_apart", "params:report"],
            ["watchlist_csv", "set_apart_csv", "watchlist_xlsx"],
            name="export_watchlist",
        ),
    ]


def create_pipeline() -> Pipeline:
    apply = Node(
        nodes.apply_model,
        _MODEL_INPUTS | {"shown": "shown_rankings"},
        _MODEL_OUTPUTS,
        name="apply_model",
    )
    return stage("watchlist", [apply, *_watchlist()])


def score_pipeline() -> Pipeline:
    """Follows ingestion and features. All that it takes from an earlier run is ``model``."""
    steps = [
        Node(nodes.read_portfolio, ["params:score", "firms"], "portfolio", name="read_portfolio"),
        Node(
            nodes.apply_saved_model,
            _MODEL_INPUTS | {"scoring_date": "params:scoring_date"},
            _MODEL_OUTPUTS,
            name="apply_saved_model",
        ),
    ]
    return stage("watchlist", [*steps, *_watchlist("portfolio")])
