"""The pipelines that users run, each a sum of stages."""

from collections.abc import Sequence

from kedro.pipeline import Node, Pipeline

from forewarn.models.lineup import BASELINES, MAIN_BASELINES, RIVALS, SYSTEMS
from forewarn.pipelines import (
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


def register_pipelines(
    models: Sequence[str] = (), sources: Sequence[Node] = ()
) -> dict[str, Pipeline]:
    """All pipelines by name.

    Parameters
    ----------
    models
        Further entries of the ``models`` parameter. Each gets a pipeline of its name and joins
        the default comparison.
    sources
        Further nodes, each returning a table of ``firm_id``, ``fiscal_year`` and new features.
    """
    systems = [*SYSTEMS, *models]
    preparation = {
        "ingestion": ingestion.create_pipeline(),
        "features": features.create_pipeline(sources),
        "labelling": labelling.create_pipeline(),
        "lag_panels": lag_panels.create_pipeline(),
        "imputation": imputation.create_pipeline(),
    }
    prepare = Pipeline(preparation.values())
    report = watchlist.create_pipeline() + reporting.create_pipeline(labelling.APPENDICES)
    compare_all = training.create_pipeline([*systems, *MAIN_BASELINES])
    whole = {name: training.create_pipeline([name], RIVALS) + report for name in systems}
    whole["subspace"] = (
        training.create_pipeline(["subspace"], RIVALS)
        + text_study.create_pipeline()
        + watchlist.create_pipeline()
        + reporting.create_pipeline([*labelling.APPENDICES, *text_study.APPENDICES])
    )
    whole["baselines"] = training.create_pipeline(BASELINES) + report
    whole["replicate"] = replicate.create_pipeline()
    return {
        "__default__": prepare + compare_all + report,
        **{name: prepare + rest for name, rest in whole.items()},
        "score": preparation["ingestion"]
        + preparation["features"]
        + watchlist.score_pipeline()
        + reporting.score_pipeline(),
        **preparation,
        "training": compare_all,
        "watchlist": watchlist.create_pipeline(),
        "reporting": report,
        "download": download.create_pipeline(),
    }
