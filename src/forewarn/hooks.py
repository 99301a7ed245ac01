"""Ties each run to one consistent set of datasets, and records it in a manifest."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, cast

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog, MemoryDataset
from kedro.pipeline import Node, Pipeline
from pydantic_core import to_jsonable_python

from forewarn.datasets import InputFolder, RunDataset
from forewarn.disk import folder_hashes, sha256
from forewarn.errors import ForewarnError
from forewarn.models.building import build_estimator
from forewarn.pipelines.training import MODEL_ENTRY, OPTIONAL
from forewarn.runs.history import changed_inputs, run_lock
from forewarn.runs.inputs import named_files
from forewarn.runs.lineage import find_base, still_valid
from forewarn.runs.manifest import (
    RAW_FILES,
    Manifest,
    Stored,
    installed_packages,
    load_manifest,
    manifest_path,
)
from forewarn.sources.formats.files import SIMULATED_MARKER

logger = logging.getLogger(__name__)

# What a user opens once the run is over.
RESULTS = (
    "watchlist_csv",
    "watchlist_xlsx",
    "report",
    "replication_report",
    "thesis_tables",
    "thesis_latex",
    "stata_panel",
    "stata_scores",
)
# Parameters that cannot change a result.
IMMATERIAL = {"params:n_jobs", "params:cluster", "params:input_dir", "params:output_dir"}


def _upstream(pipeline: Pipeline, known: dict[str, list[str]]) -> dict[str, list[str]]:
    """For each output, every dataset and parameter behind it, also in earlier runs."""
    found = dict(known)
    for node in pipeline.nodes:
        behind = {name for given in node.inputs for name in (given, *found.get(given, []))}
        found |= dict.fromkeys(node.outputs, sorted(behind - IMMATERIAL))
    return found


def _versioned(catalog: DataCatalog, names: set[str]) -> dict[str, RunDataset]:
    datasets = {name: catalog.get(name) for name in sorted(names)}
    return {name: found for name, found in datasets.items() if isinstance(found, RunDataset)}


def _check_options(run_params: dict[str, Any]) -> None:
    if run_params["load_versions"] or run_params["only_missing_outputs"]:
        raise ForewarnError(
            "--load-versions and --only-missing-outputs would mix runs. To start from a "
            "particular run, add from_run=<its id> to --params."
        )
    # Threads would share seeds, and other processes could not write to this run's manifest.
    if any(name in run_params["runner"] for name in ("ParallelRunner", "ThreadRunner")):
        raise ForewarnError(
            "Leave out --runner. The fits already run in parallel, on every core unless you "
            "add n_jobs=<workers> to --params."
        )


def _check_models(pipeline: Pipeline, catalog: DataCatalog) -> None:
    """Build each model once, so that a mistake in its entry stops the run before any work."""
    models = catalog.load("params:models")
    for node in pipeline.nodes:
        for name in (i.removeprefix(MODEL_ENTRY) for i in node.inputs if i.startswith(MODEL_ENTRY)):
            if name not in models:
                raise ForewarnError(
                    f"The model '{name}' needs an entry under `models` in parameters.yml."
                )
            if not (OPTIONAL in node.tags and models[name].missing_extra()):
                build_estimator(name, models[name])


def _other_files(pipeline: Pipeline, catalog: DataCatalog) -> Iterator[tuple[str, Path]]:
    """The files behind the parameters, and behind the user's own catalog entries."""
    for key, value in catalog.load("parameters").items():
        yield from named_files(value, f"params:{key}")
    for name in sorted(pipeline.inputs()):
        dataset = catalog.get(name)
        # A versioned dataset's path is a folder, and so is passed over.
        yield from named_files(Path(getattr(dataset, "_filepath", "")), name)


def _check_inputs(past: Manifest, run: Manifest, anyway: bool) -> None:
    if changes := changed_inputs(past, run):
        message = f"The inputs are not those of run {past.run_id}: {'; '.join(changes)}."
        if not anyway:
            raise ForewarnError(f"{message} Put the files back, or add --anyway.")
        logger.warning(message)


class RunHooks:
    """Kedro alone loads the latest version of each dataset, whichever run wrote it."""

    @hook_impl
    def after_catalog_created(self, catalog: DataCatalog, conf_creds: dict[str, Any]) -> None:
        catalog["download_credentials"] = MemoryDataset(conf_creds)

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        _check_options(run_params)
        self._started = time.perf_counter()
        parameters = catalog.load("parameters")
        _check_models(pipeline, catalog)
        self._output_dir: Path = parameters["output_dir"]
        inputs = folder_hashes(parameters["input_dir"])
        marked = any(PurePosixPath(name).name == SIMULATED_MARKER for name in inputs)
        self._run = run = Manifest(
            run_id=run_params["run_id"],
            pipelines=run_params["pipeline_names"] or ["__default__"],
            nodes=[node.name for node in pipeline.nodes],
            simulated=marked or cast(InputFolder, catalog[RAW_FILES]).is_demo(),
            parameters=to_jsonable_python(parameters),
            inputs=inputs,
            other_inputs={name: sha256(path) for name, path in _other_files(pipeline, catalog)},
            packages=installed_packages(),
        )
        if again := run_params["runtime_params"].get("reproduce"):
            _check_inputs(load_manifest(self._output_dir, again["run"]), run, again["anyway"])
        self._pin(pipeline, catalog, parameters["from_run"])
        catalog["run"] = MemoryDataset(run)
        try:
            manifest_path(self._output_dir, run.run_id).parent.mkdir(parents=True)
        except FileExistsError as error:
            raise ForewarnError("Another run began in the same millisecond. Run again.") from error
        self._lock = run_lock(self._output_dir, run.run_id)
        self._lock.acquire()
        run.save(self._output_dir)

    def _pin(self, pipeline: Pipeline, catalog: DataCatalog, from_run: str | None) -> None:
        run = self._run
        if needed := _versioned(catalog, pipeline.inputs()):
            base = find_base(self._output_dir, run, needed, from_run)
            logger.info("Starting from run %s", base.run_id)
            run.base_run = base.run_id
            run.read = {name: base.datasets[name] for name in needed}
            run.carried = still_valid(base, run, pipeline.all_outputs())
            for name, dataset in needed.items():
                dataset.pin(run.read[name].version)
        upstream = _upstream(pipeline, {name: read.upstream for name, read in run.read.items()})
        self._planned = {}
        for name, dataset in _versioned(catalog, pipeline.all_outputs()).items():
            dataset.pin(run.run_id)
            path = dataset.path_of(run.run_id)
            self._planned[name] = Stored(version=run.run_id, path=path, upstream=upstream[name])

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        self._run.node_seconds[node.name] = -time.perf_counter()

    @hook_impl
    def after_node_run(self, node: Node) -> None:
        seconds = self._run.node_seconds
        seconds[node.name] = round(seconds[node.name] + time.perf_counter(), 3)

    @hook_impl
    def on_node_error(self, node: Node) -> None:
        self.after_node_run(node)

    @hook_impl
    def after_pipeline_run(self) -> None:
        run = self._run
        run.status = "finished"
        self._close()
        note = (
            " on the simulated demo market"
            if run.simulated and "download" not in run.pipelines
            else ""
        )
        logger.info("Run %s finished%s in %.0f s", run.run_id, note, run.seconds)
        for name in RESULTS:
            if name in run.written:
                logger.info("  %s", self._output_dir / run.written[name].path)
        logger.info("  %s", manifest_path(self._output_dir, run.run_id))

    @hook_impl
    def on_pipeline_error(self, error: Exception) -> None:
        self._run.status, self._run.error = "failed", str(error)
        self._close()

    def _close(self) -> None:
        run = self._run
        run.seconds = round(time.perf_counter() - self._started, 1)
        run.written = {
            name: stored
            for name, stored in self._planned.items()
            if (self._output_dir / stored.path).is_file()
        }
        try:
            run.save(self._output_dir)
        finally:
            self._lock.release()
