"""The pipelines that users run, each a sum of stages."""

from collections.abc import Sequence
from typing import Any

from kedro.pipeline import Node, Pipeline

from forewarn.features.recipe import PanelStep
from forewarn.models.lineup import BASELINES, MAIN_BASELINES, RIVALS, SYSTEMS
from forewarn.pipelines import (
    ablation,
    download,
    features,
    imputation,
    ingestion,
    labelling,
    lag_panels,
    replicate,
    reporting,
    text_study,
    training,
    watchlist,
)
from forewarn.pipelines.market import Extensions


def _preparation(extensions: Extensions) -> dict[str, Pipeline]:
    return {
        "ingestion": ingestion.create_pipeline(),
        "features": features.create_pipeline(extensions),
        "labelling": labelling.create_pipeline(),
        "lag_panels": lag_panels.create_pipeline(extensions.steps),
        "imputation": imputation.create_pipeline(),
    }


class _Comparison(Pipeline):
    """Some models, from raw files to report.

    Kedro adds up the pipelines of ``--pipelines=cascade,mine``. Two of these add up to one
    comparison of all their models.
    """

    def __init__(self, names: Sequence[str], extensions: Extensions, prepare: Pipeline) -> None:
        self._models, self._shared = list(names), (extensions, prepare)
        studies = [text_study] if self._models == ["subspace"] else []
        appendices = [name for stage in (labelling, *studies) for name in stage.APPENDICES]
        stages = [
            training.create_pipeline(names, RIVALS, extensions),
            *(stage.create_pipeline() for stage in studies),
            watchlist.create_pipeline(extensions),
            reporting.create_pipeline(appendices),
        ]
        super().__init__([prepare, *stages])

    def __add__(self, other: Any) -> Pipeline:
        if isinstance(other, _Comparison):
            return _Comparison(list(dict.fromkeys(self._models + other._models)), *self._shared)
        return super().__add__(other) if other.nodes else self

    def __radd__(self, other: Any) -> Pipeline:
        return self + other if other else self


def register_pipelines(
    models: Sequence[str] = (), sources: Sequence[Node] = (), steps: Sequence[PanelStep] = ()
) -> dict[str, Pipeline]:
    """All pipelines by name.

    Parameters
    ----------
    models
        Further entries of the ``models`` parameter. Each gets a pipeline of its name and joins
        the default comparison.
    sources
        Further nodes, each returning a table of ``firm_id``, ``fiscal_year`` and new features.
    steps
        Functions from the panel to a changed panel. Each becomes a node, and is applied again
        whenever the model scores.
    """
    extensions, systems = Extensions(sources, steps), [*SYSTEMS, *models]
    stages = _preparation(extensions)
    prepare, everyone = Pipeline(stages.values()), [*systems, *MAIN_BASELINES]
    compared = {"__default__": everyone, "baselines": BASELINES} | {
        n: [n] for n in (*systems, *BASELINES)
    }
    listing = watchlist.create_pipeline(extensions)
    own_tables = [name for source in sources for name in source.outputs]
    # Scoring computes its own indicators, as of its day and by the model's formulas.
    score = [stages["ingestion"], *([prepare.to_outputs(*own_tables)] if own_tables else [])]
    score += [watchlist.create_pipeline(extensions, saved=True), reporting.score_pipeline()]
    return {
        **{name: _Comparison(names, extensions, prepare) for name, names in compared.items()},
        "score": sum(score, Pipeline([])),
        "replicate": prepare + replicate.create_pipeline(),
        "ablation": prepare + ablation.create_pipeline(),
        "regression": prepare + ablation.regression_pipeline(),
        **stages,
        "training": training.create_pipeline(everyone, RIVALS, extensions),
        "watchlist": listing,
        "reporting": listing + reporting.create_pipeline(labelling.APPENDICES),
        "download": download.create_pipeline(),
    }
