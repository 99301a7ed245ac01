"""Ties each run to one consistent set of datasets, and records it in a manifest."""

import logging
import time
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, cast

import pyarrow as pa
from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.io import DataCatalog, MemoryDataset
from kedro.pipeline import Node, Pipeline
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from forewarn.datasets import FitStoreDataset, InputFolder, RunDataset
from forewarn.disk import folder_hashes, sha256
from forewarn.errors import ForewarnError
from forewarn.evaluation.store import FitStore
from forewarn.project.checks import check_inputs, check_models, check_runner, chosen_base
from forewarn.project.viz import complete_statistics
from forewarn.runs.history import run_lock
from forewarn.runs.latest import update_latest
from forewarn.runs.lineage import find_base, still_valid
from forewarn.runs.manifest import (
    RAW_FILES,
    Fits,
    Manifest,
    Stored,
    installed_packages,
    load_manifest,
    manifest_path,
)
from forewarn.sources.formats.files import SIMULATED_MARKER

logger = logging.getLogger(__name__)

# What a user opens once the run is over.
RESULTS = ("watchlist.csv", ".xlsx", ".html", ".docx", ".zip", ".dta")
# Inputs that cannot change a result.
IMMATERIAL = {
    "fit_store",
    "params:n_jobs",
    "params:cluster",
    "params:input_dir",
    "params:output_dir",
}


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


def named_files(value: Any, name: str) -> Iterator[tuple[str, Path]]:
    """Every file that a parameter points to, with the dotted name of the setting that holds it."""
    if isinstance(value, Path) and value.is_file():
        yield name, value
    elif isinstance(value, BaseModel | Mapping | list | tuple):
        parts = enumerate(value) if isinstance(value, list | tuple) else dict(value).items()
        for key, part in parts:
            yield from named_files(part, f"{name}.{key}")


def _other_files(pipeline: Pipeline, catalog: DataCatalog) -> Iterator[tuple[str, Path]]:
    """The files behind the parameters, and behind the user's own catalog entries."""
    for key, value in catalog.load("parameters").items():
        yield from named_files(value, f"params:{key}")
    names = pipeline.inputs()
    if _versioned(catalog, names):
        # What it takes from an earlier run was made from files that it does not read itself.
        names = names | pipelines.get("__default__", pipeline).inputs()
    for name in sorted(name for name in names if not name.startswith("params:")):
        entry = catalog.config_resolver.resolve_pattern(name)
        # A versioned dataset's path is a folder, and so is passed over.
        yield from named_files(Path(entry.get("filepath", "")), name)


def _new_manifest(run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog) -> Manifest:
    parameters = catalog.load("parameters")
    inputs = folder_hashes(parameters["input_dir"])
    marked = any(PurePosixPath(name).name == SIMULATED_MARKER for name in inputs)
    return Manifest(
        run_id=run_params["run_id"],
        pipelines=run_params["pipeline_names"] or ["__default__"],
        nodes=[node.name for node in pipeline.nodes],
        simulated=marked or cast(InputFolder, catalog[RAW_FILES]).is_demo(),
        parameters=to_jsonable_python(parameters),
        inputs=inputs,
        other_inputs={name: sha256(path) for name, path in _other_files(pipeline, catalog)},
        packages=installed_packages(),
    )


class RunHooks:
    """Kedro alone loads the latest version of each dataset, whichever run wrote it."""

    @hook_impl
    def after_catalog_created(self, catalog: DataCatalog, conf_creds: dict[str, Any]) -> None:
        catalog["download_credentials"] = MemoryDataset(conf_creds)

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        check_runner(run_params["runner"])
        # Arrow's own allocator never gives back what its reading threads have used.
        pa.set_memory_pool(pa.system_memory_pool())
        self._started = time.perf_counter()
        check_models(pipeline, catalog)
        self._output_dir: Path = catalog.load("params:output_dir")
        self._run = run = _new_manifest(run_params, pipeline, catalog)
        if again := run_params["runtime_params"].get("reproduce"):
            run.reproduces = again["run"]
            cast(FitStoreDataset, catalog["fit_store"]).in_use = False
            check_inputs(load_manifest(self._output_dir, again["run"]), run, again["anyway"])
        versions, from_run = run_params["load_versions"] or {}, run.parameters["from_run"]
        self._pin(pipeline, catalog, chosen_base(versions, from_run, pipeline.all_outputs()))
        if run_params["only_missing_outputs"]:
            logger.info("A new run lacks all of its outputs, so every node runs.")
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
                dataset.pinned = run.read[name].version
        upstream = _upstream(pipeline, {name: read.upstream for name, read in run.read.items()})
        self._planned = {}
        for name, dataset in _versioned(catalog, pipeline.all_outputs()).items():
            dataset.pinned = run.run_id
            path = dataset.path_of(run.run_id)
            self._planned[name] = Stored(version=run.run_id, path=path, upstream=upstream[name])

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        pa.default_memory_pool().release_unused()
        self._run.node_seconds[node.name] = -time.perf_counter()

    @hook_impl
    def after_node_run(self, node: Node, inputs: dict[str, Any]) -> None:
        seconds = self._run.node_seconds
        seconds[node.name] = round(seconds[node.name] + time.perf_counter(), 3)
        store = inputs.get("fit_store")
        if isinstance(store, FitStore) and (store.fitted or store.reused):
            self._run.fits[node.name] = Fits(fitted=store.fitted, reused=store.reused)

    @hook_impl
    def on_node_error(self, node: Node, inputs: dict[str, Any]) -> None:
        self.after_node_run(node, inputs)

    @hook_impl
    def after_pipeline_run(self, run_params: dict[str, Any]) -> None:
        run = self._run
        run.status = "finished"
        self._close()
        note = (
            " on the simulated demo market"
            if run.simulated and "download" not in run.pipelines
            else ""
        )
        logger.info("Run %s finished%s in %.0f s", run.run_id, note, run.seconds)
        if reused := sum(fits.reused for fits in run.fits.values()):
            total = reused + sum(fits.fitted for fits in run.fits.values())
            logger.info("%d of %d fits came from earlier runs", reused, total)
        for stored in run.written.values():
            if stored.path.endswith(RESULTS):
                logger.info("  %s", self._output_dir / stored.path)
        logger.info("  %s", manifest_path(self._output_dir, run.run_id))
        if folder := update_latest(self._output_dir, run):
            logger.info("The newest list and report are always in %s", folder)
        complete_statistics(Path(run_params["project_path"]), self._output_dir)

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
