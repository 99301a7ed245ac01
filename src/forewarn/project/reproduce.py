"""Running a past run again."""

import logging
from pathlib import Path
from typing import Any

import yaml
from kedro.framework.project import configure_logging, pipelines
from kedro.framework.session import KedroSession
from kedro.framework.startup import bootstrap_project
from kedro.pipeline import Pipeline

from forewarn.errors import ForewarnError
from forewarn.runs.lineage import PORTABLE
from forewarn.runs.manifest import Manifest, finished_runs, load_manifest


def _from_raw_files(output_dir: Path, past: Manifest) -> list[str]:
    """Pipelines that lead all the way to what a stage, run alone, wrote."""
    made_by = {stored.version for stored in past.read.values()}
    whole = (run for run in finished_runs(output_dir) if run.run_id in made_by and not run.base_run)
    return next((run.pipelines for run in whole if "model" in run.written), ["__default__"])


def _plan(output_dir: Path, past: Manifest) -> tuple[str | None, dict[str, Any]]:
    """The run to start from, and the arguments of ``KedroSession.run``.

    Another release has other nodes, and its tables cannot feed today's. So its run is made again
    from the raw files, by the nodes that now lead to the datasets that it wrote.
    """
    names, base = past.pipelines, past.base_run
    if past.read.keys() - PORTABLE and not past.of_this_release():
        names, base = _from_raw_files(output_dir, past), None
    if lacking := [name for name in names if name not in pipelines]:
        raise ForewarnError(f"Run {past.run_id} ran {lacking[0]}, which this project now lacks.")
    whole = sum((pipelines[name] for name in names), Pipeline([]))
    if past.of_this_release() and set(past.nodes) <= {node.name for node in whole.nodes}:
        return base, {"pipeline_names": names, "node_names": past.nodes}
    outputs = sorted(whole.all_outputs() & past.written.keys())
    return base, {"pipeline_names": names, "to_outputs": outputs}


def run_again(project: Path, output_dir: Path, past: Manifest, anyway: bool) -> Manifest:
    """Make a new run with the past one's parameters, fitting everything anew."""
    bootstrap_project(project)
    if (log_settings := project / "conf/logging.yml").is_file():
        configure_logging(yaml.safe_load(log_settings.read_bytes()))
    # It would warn that its Workflow view leaves out a run of chosen nodes.
    logging.getLogger("kedro_viz").setLevel(logging.ERROR)
    base, choice = _plan(output_dir, past)
    given: dict[str, Any] = {
        "input_dir": past.parameters["input_dir"],
        "output_dir": str(output_dir),
        "from_run": base,
        "reproduce": {"run": past.run_id, "anyway": anyway},
    }
    session = KedroSession.create(project, runtime_params=given, save_on_close=False)
    with session:
        session.run(**choice)
    return load_manifest(output_dir, session.session_id)
