"""Runs the real pipelines in this process, from canonical tables, without saving anything."""

from dataclasses import fields
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from kedro.io import DataCatalog, MemoryDataset
from kedro.runner import SequentialRunner

from forewarn.conf import default_parameters
from forewarn.parameters import parse_parameters
from forewarn.pipeline_registry import register_pipelines
from forewarn.runs.manifest import Manifest
from forewarn.sources import read_market
from forewarn.sources.simulation import DemoConfig, write_demo_market

_pipelines = cache(register_pipelines)


@cache
def demo_market(**settings):
    with TemporaryDirectory() as folder:
        write_demo_market(Path(folder), DemoConfig(**settings))
        return read_market(Path(folder))


def parameters(**overrides):
    """The project's parameters, with nested overrides merged in."""
    return parse_parameters(default_parameters(**overrides))


def manifest(pipeline, settings, **fields):
    return Manifest(
        run_id="this-run",
        pipelines=[pipeline],
        nodes=[],
        simulated=True,
        parameters=settings.model_dump(mode="json"),
        **{"inputs": {}, "packages": {}} | fields,
    )


def compute(outputs, market, pipeline="cascade", *, registry=None, given=None, **overrides):
    """The named datasets of a pipeline, by name. ``given`` ones replace what the nodes make."""
    whole = (registry or _pipelines())[pipeline]
    nodes = (whole - whole.only_nodes_with_namespaces(["ingestion"])).to_outputs(*outputs)
    fixed = given or {}
    given = {field.name: getattr(market, field.name) for field in fields(market)}
    given["rows_read"] = market.selection
    settings = parameters(**{"n_jobs": 1, "output_dir": "no_earlier_runs"} | overrides)
    given.setdefault("run", manifest(pipeline, settings))
    given["fit_store"] = None
    for name in (name for name in nodes.inputs() if name.startswith("params:")):
        given[name] = settings
        for key in name.removeprefix("params:").split("."):
            given[name] = dict(given[name])[key]
    given |= fixed
    datasets = {name: _Kept(given[name]) for name in nodes.inputs()}
    catalog = DataCatalog(datasets | {n: _Kept(fixed.get(n)) for n in nodes.all_outputs()})
    SequentialRunner().run(nodes, catalog)
    return {name: catalog.load(name) for name in outputs}


class _Kept(MemoryDataset):
    """Holds the first value that it gets."""

    def __init__(self, value):
        super().__init__(copy_mode="assign")
        self.value = value

    def load(self):
        return self.value

    def save(self, value):
        self.value = value if self.value is None else self.value
