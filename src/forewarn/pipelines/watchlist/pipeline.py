from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.market import FIGURES, Extensions, named
from forewarn.pipelines.stage import bound, stage
from forewarn.pipelines.watchlist import nodes

_LISTING = named("edition", "population", "notices", "params:report") | {
    "own_indicators": "params:indicators",
    "described": "params:sources.signals",
}
_LISTS = ("watchlist", "set_apart", "changes")


def create_pipeline(extensions: Extensions, *, saved: bool = False) -> Pipeline:
    """With a ``saved`` model, which is all that is then taken from an earlier run, or a new one."""
    portfolio = ["portfolio"] if saved else []
    steps = [
        Node(
            bound(nodes.apply_model, extensions.steps, saved),
            named("model", "provenance", "names", "documents", "params:score", "params:text")
            | named("params:report", "params:alerts")
            | FIGURES
            | extensions.inputs(),
            named("edition", "population", "forecasts", "contributions", "model_inputs")
            | named("list_indicators", "past_lists", "drift", "exhibits_of_model")
            | named("notices", "what_if"),
            name="apply_model",
        ),
        Node(
            nodes.find_reasons,
            _LISTING | named("contributions", "model_inputs", "statements"),
            ["drivers", "importance"],
            name="find_reasons",
        ),
        Node(
            nodes.rank_market,
            _LISTING | named("forecasts", "drivers", "model_inputs", "importance", "params:alerts"),
            "market_list",
            name="rank_market",
        ),
        Node(nodes.find_last_list, ["run", "market_list"], "last_list", name="find_last_list"),
        Node(
            nodes.build_watchlist,
            _LISTING | named("market_list", "last_list", *portfolio),
            list(_LISTS),
            name="build_watchlist",
        ),
        Node(
            nodes.export_watchlist,
            _LISTING | named(*_LISTS, "what_if"),
            [*(f"{name}_csv" for name in (*_LISTS, "what_if")), "watchlist_xlsx"],
            name="export_watchlist",
        ),
    ]
    if saved:
        steps.append(
            Node(
                nodes.read_portfolio, ["params:score", "firms"], "portfolio", name="read_portfolio"
            )
        )
    return stage("watchlist", steps)
