from collections.abc import Sequence

from kedro.pipeline import Node, Pipeline

from forewarn.models.lineup import COMPARED_ONLY
from forewarn.pipelines.features import FEATURE_SETS
from forewarn.pipelines.lag_panels import PANELS
from forewarn.pipelines.market import FIGURES, Extensions, named
from forewarn.pipelines.stage import bound, stage
from forewarn.pipelines.training import nodes
from forewarn.watchlist.training import publish_scores

MODEL_ENTRY = "params:models."
# Tags a model that is skipped, not refused, when its extra is not installed.
OPTIONAL = "optional"

_TRAINER = named("imputer", "statuses", "params:seed", "params:n_jobs", "params:cluster") | {
    "targets": "further_targets",
    "store": "fit_store",
}


def model_pipeline(name: str, *, optional: bool = False, rival: bool = False) -> Pipeline:
    """Backtests ``models.<name>`` into ``scores_of_<name>`` and fits ``model_of_<name>``.

    A ``rival`` is only compared. It gets no final fit, and takes its few columns from ``panel``.
    """
    config, tags = {"config": MODEL_ENTRY + name}, [OPTIONAL] if optional else []
    assemble = Node(
        nodes.assemble_inputs,
        config
        | FEATURE_SETS
        | named(*() if rival else PANELS)
        | named("outcomes", "outcome_vintages", "target", "params:horizons")
        | {"own_indicators": "params:indicators"},
        f"inputs_of_{name}",
        name="assemble_inputs",
        tags=tags,
    )
    backtest = Node(
        bound(nodes.backtest_rival if rival else nodes.backtest_model, name),
        config | {"X": f"inputs_of_{name}", "folds": "folds"} | _TRAINER,
        f"scores_of_{name}" if rival else [f"scores_of_{name}", f"model_of_{name}"],
        name="backtest",
        tags=tags,
    )
    return stage(name, [assemble, backtest])


def _choose(candidates: Sequence[str], extensions: Extensions) -> Node:
    inputs = named(
        *(f"{kind}_of_{name}" for name in candidates for kind in ("model", "inputs")),
        *("shown_rankings", "fold_scores", "folds", "target", "cluster_model"),
        *("firm_years", "sample_rows", "outcomes", "outcome_vintages"),
        *("params:models", "params:scoring_date", "params:sample", "params:backtest"),
    )
    return Node(
        bound(nodes.choose_model, extensions.steps),
        inputs
        | FEATURE_SETS
        | FIGURES
        | _TRAINER
        | extensions.inputs()
        | {"text_version": "params:text.version"},
        named("model", "accuracy_by_date", "fitted_imputer", "imputed_panel"),
        name="choose_model",
    )


def create_pipeline(
    candidates: Sequence[str], rivals: Sequence[str], extensions: Extensions
) -> Pipeline:
    """The watchlist comes from the best of the ``candidates``. ``rivals`` are only compared.

    Among other candidates, the ``COMPARED_ONLY`` count as rivals.
    """
    names = list(dict.fromkeys([*candidates, *rivals]))
    candidates = [name for name in candidates if name not in COMPARED_ONLY] or candidates
    choice = [
        Node(
            bound(nodes.gather_scores, list(candidates)),
            named("params:models", "statuses", *(f"scores_of_{name}" for name in names)),
            ["fold_scores", "lineup"],
            name="gather_scores",
        ),
        Node(publish_scores, "fold_scores", ["scores", "backtest_scores"], name="publish_scores"),
        Node(
            nodes.rank_past_years,
            ["fold_scores", "lineup", "target"],
            ["rankings", "shown_rankings"],
            name="rank_past_years",
        ),
        _choose(candidates, extensions),
    ]
    models = [
        model_pipeline(name, optional=len(candidates) > 1, rival=name not in candidates)
        for name in names
    ]
    return Pipeline([*models, stage("selection", choice)])
