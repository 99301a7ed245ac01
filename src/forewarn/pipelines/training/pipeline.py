from collections.abc import Sequence

from kedro.pipeline import Node, Pipeline

from forewarn.models.lineup import YARDSTICKS
from forewarn.pipelines.features import FEATURE_SETS
from forewarn.pipelines.stage import bound, stage
from forewarn.pipelines.training import nodes

MODEL_ENTRY = "params:models."
# Tags a model that is skipped, not refused, when its extra is not installed.
OPTIONAL = "optional"


def model_pipeline(name: str, *, optional: bool = False, rival: bool = False) -> Pipeline:
    """Backtests ``models.<name>`` into ``scores_of_<name>`` and fits ``model_of_<name>``.

    A ``rival`` is only compared, and gets no final fit.
    """
    inputs = {
        "config": MODEL_ENTRY + name,
        "folds": "folds",
        "imputer": "imputer",
        "own": "params:indicators",
        "seed": "params:seed",
        "n_jobs": "params:n_jobs",
        "cluster": "params:cluster",
    }
    node = Node(
        bound(nodes.backtest_rival if rival else nodes.backtest_model, name),
        inputs | FEATURE_SETS,
        f"scores_of_{name}" if rival else [f"scores_of_{name}", f"model_of_{name}"],
        name="backtest",
        tags=[OPTIONAL] if optional else [],
    )
    return stage(name, [node])


def create_pipeline(candidates: Sequence[str], rivals: Sequence[str] = ()) -> Pipeline:
    """The watchlist comes from the best of the ``candidates``. ``rivals`` are only compared.

    Among other candidates, the ``YARDSTICKS`` count as rivals.
    """
    names = list(dict.fromkeys([*candidates, *rivals]))
    candidates = [name for name in candidates if name not in YARDSTICKS] or candidates
    choice = [
        Node(
            bound(nodes.gather_scores, list(candidates)),
            {"configs": "params:models"} | {name: f"scores_of_{name}" for name in names},
            ["fold_scores", "lineup"],
            name="gather_scores",
        ),
        Node(
            nodes.publish_scores,
            "fold_scores",
            ["scores", "backtest_scores"],
            name="publish_scores",
        ),
        Node(
            nodes.rank_past_years,
            ["fold_scores", "lineup", "target"],
            ["rankings", "shown_rankings"],
            name="rank_past_years",
        ),
        Node(
            nodes.choose_model,
            {
                "shown": "shown_rankings",
                "folds": "folds",
                "indicators": "indicators",
                "provenance": "target",
                "own": "params:indicators",
                "scoring_date": "params:scoring_date",
                "sample": "params:sample",
                "sample_rows": "sample_rows",
                "graders": "cluster_model",
            }
            | {name: f"model_of_{name}" for name in candidates},
            "model",
            name="choose_model",
        ),
    ]
    models = [
        model_pipeline(name, optional=len(candidates) > 1, rival=name not in candidates)
        for name in names
    ]
    return Pipeline([*models, stage("selection", choice)])
