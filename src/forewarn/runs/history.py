"""Listing and comparing past runs."""

from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from forewarn.errors import ForewarnError
from forewarn.runs.manifest import Manifest, all_runs, manifest_path


def run_lock(output_dir: Path, run_id: str) -> FileLock:
    """Held while the run lives. The system lets go of it however the process ends."""
    return FileLock(manifest_path(output_dir, run_id).with_name(".lock"), timeout=0)


def status(output_dir: Path, run: Manifest) -> str:
    """The recorded status, or "killed" for a run that died before it could record one."""
    if run.status != "running":
        return run.status
    try:
        with run_lock(output_dir, run.run_id):
            return "killed"
    except Timeout:
        return "running"


def list_runs(output_dir: Path) -> pd.DataFrame:
    rows = [
        {
            "run": run.run_id,
            "pipeline": ",".join(run.pipelines),
            "status": status(output_dir, run) + (", pruned" if run.pruned else ""),
            "seconds": run.seconds,
            "input": "simulated" if run.simulated else run.parameters["input_dir"],
        }
        for run in all_runs(output_dir)
    ]
    return pd.DataFrame(rows)


def load_table(output_dir: Path, run: Manifest, name: str) -> pd.DataFrame | None:
    stored = run.datasets.get(name)
    return pd.read_parquet(output_dir / stored.path) if stored else None


def _facts(output_dir: Path, run: Manifest) -> pd.Series:
    facts = run.model_dump(
        include={"pipelines", "parameters", "inputs", "other_inputs", "packages"}
    )
    if (metrics := load_table(output_dir, run, "metrics")) is not None:
        for row in metrics[metrics["population"] == "all"].itertuples():
            figures = {"auc": row.auc, "average_precision": row.average_precision}
            facts[f"{row.model}.h{row.horizon}"] = {k: round(v, 4) for k, v in figures.items()}
    return pd.json_normalize(facts).iloc[0].map(str).rename(run.run_id)


def compare_runs(output_dir: Path, first: Manifest, second: Manifest) -> pd.DataFrame:
    """The parameters, input files, packages and headline figures that differ."""
    both = pd.concat([_facts(output_dir, run) for run in (first, second)], axis=1)
    if first.packages.get("forewarn") != second.packages.get("forewarn"):
        # Each parameter that a release added would be listed, for every model.
        both = both[both.notna().all(axis=1) | ~both.index.str.startswith("parameters.")]
    both = both.fillna("-")
    return both[both.iloc[:, 0] != both.iloc[:, 1]]


def changed_inputs(past: Manifest, run: Manifest) -> list[str]:
    """How the files that ``run`` finds differ from those that the past run read."""
    then, now = (m.inputs | m.other_inputs for m in (past, run.comparable_with(past)))
    return [
        f"{name} is {'new' if name not in then else 'changed' if name in now else 'gone'}"
        for name in sorted({*then, *now})
        if then.get(name) != now.get(name)
    ]


def stored_tables(run: Manifest) -> list[str]:
    """The tables that the run wrote and that are still there."""
    return [name for name, stored in run.written.items() if stored.path.endswith(".parquet")]


def same_tables(output_dir: Path, past: Manifest, again: Manifest) -> dict[str, bool]:
    """For each table that both runs wrote, whether all the past one's values are still the same.

    A later release may add columns to a table.
    """
    same = {}
    for name in (name for name in stored_tables(past) if name in again.written):
        then, now = (pd.read_parquet(output_dir / run.written[name].path) for run in (past, again))
        same[name] = then.equals(now if past.of_this_release() else now.filter(then.columns))
    return same


def verdict(past: Manifest, same: dict[str, bool]) -> str:
    """What ``same_tables`` found, in words. It is an error unless some were compared and agree."""
    if not same:
        raise ForewarnError(
            f"Run {past.run_id} has no table that is still made, so none was compared."
        )
    pruned = f" {len(past.pruned)} of its datasets were pruned." if past.pruned else ""
    if different := [name for name, equal in same.items() if not equal]:
        why = "" if past.of_this_release() else " An earlier forewarn made it, by other methods."
        raise ForewarnError(
            f"{len(different)} of {len(same)} tables differ from run {past.run_id}.{why}{pruned}\n"
            f"Different: {', '.join(different)}\n"
            f"Identical: {', '.join(name for name in same if same[name]) or 'none'}"
        )
    scores = ", the scores among them," if "scores" in same else ""
    return f"All {len(same)} tables{scores} are identical to those of run {past.run_id}.{pruned}"
