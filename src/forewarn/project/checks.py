"""What can be found wrong with a run before it does any work."""

import logging
from typing import Any

from kedro.io import DataCatalog
from kedro.pipeline import Pipeline

from forewarn.errors import ForewarnError
from forewarn.models.building import build_estimator
from forewarn.pipelines.training import MODEL_ENTRY, OPTIONAL
from forewarn.runs.history import changed_inputs
from forewarn.runs.manifest import Manifest
from forewarn.watchlist.model_file import unknown_types
from forewarn.watchlist.own_models import own_estimators

logger = logging.getLogger(__name__)


def check_runner(runner: str) -> None:
    # Threads would share seeds, and other processes could not write to this run's manifest.
    if any(name in runner for name in ("ParallelRunner", "ThreadRunner")):
        raise ForewarnError(
            "Leave out --runner. The fits already run in parallel, on every core unless you "
            "add n_jobs=<workers> to --params."
        )


def chosen_base(load_versions: dict[str, str], from_run: str | None, made: set[str]) -> str | None:
    """The run to start from, as ``from_run`` or Kedro's ``--load-versions`` names it."""
    runs = {*load_versions.values(), *filter(None, [from_run])}
    if len(runs) > 1 or not made.isdisjoint(load_versions):
        raise ForewarnError(
            "These --load-versions would mix runs. Name versions of one run only, and only of "
            "datasets that this pipeline does not make. Or add from_run=<its id> to --params."
        )
    return next(iter(runs), None)


def _check_model(name: str, config: Any) -> None:
    estimator = build_estimator(name, config)
    if any(own_estimators(dict(config))):
        try:
            unknown_types(estimator)
        except ForewarnError as error:
            raise ForewarnError(f"models.{name}: {error}") from error


def check_models(pipeline: Pipeline, catalog: DataCatalog) -> None:
    """Build each model, and see that one of the user's own can be saved."""
    models = catalog.load("params:models")
    for node in pipeline.nodes:
        for given in (given for given in node.inputs if given.startswith(MODEL_ENTRY)):
            if (name := given.removeprefix(MODEL_ENTRY)) not in models:
                raise ForewarnError(
                    f"The model '{name}' needs an entry under `models` in parameters.yml."
                )
            if not (OPTIONAL in node.tags and models[name].missing_extra()):
                _check_model(name, models[name])


def check_inputs(past: Manifest, run: Manifest, anyway: bool) -> None:
    if changes := changed_inputs(past, run):
        message = f"The inputs are not those of run {past.run_id}: {'; '.join(changes)}."
        if not anyway:
            raise ForewarnError(f"{message} Put the files back, or add --anyway.")
        logger.warning(message)
