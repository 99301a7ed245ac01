"""Listing, comparing and pruning past runs."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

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
            "status": status(output_dir, run),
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
    both = pd.concat([_facts(output_dir, run) for run in (first, second)], axis=1).fillna("-")
    return both[both.iloc[:, 0] != both.iloc[:, 1]]


def changed_inputs(past: Manifest, run: Manifest) -> list[str]:
    """How the files that ``run`` finds differ from those that the past run read."""
    then, now = (m.inputs | m.other_inputs for m in (past, run))
    return [
        f"{name} is {'new' if name not in then else 'changed' if name in now else 'gone'}"
        for name in sorted({*then, *now})
        if then.get(name) != now.get(name)
    ]


def same_tables(output_dir: Path, first: Manifest, second: Manifest) -> dict[str, bool]:
    """For each table that both runs wrote, whether every value in it is the same."""
    return {
        name: pd.read_parquet(output_dir / stored.path).equals(load_table(output_dir, second, name))
        for name, stored in first.written.items()
        if stored.path.endswith(".parquet") and name in second.written
    }


def prunable(output_dir: Path, keep: int) -> list[Path]:
    """The version folders that neither the newest ``keep`` finished runs nor live runs need.

    A run whose data a kept run builds on keeps that data and its manifest.
    """
    runs = list(all_runs(output_dir))
    kept = [run for run in runs if run.status == "finished"][:keep]
    kept += [run for run in runs if status(output_dir, run) == "running"]
    kept_ids = {run.run_id for run in kept}
    borrowed = [stored for run in kept for stored in (run.read | run.carried).values()]
    needed = {(output_dir / stored.path).parent for stored in borrowed}
    needed |= {manifest_path(output_dir, stored.version).parent for stored in borrowed}
    return sorted(
        folder
        for run in runs
        if run.run_id not in kept_ids
        for folder in output_dir.glob(f"0[2-8]_*/*/{run.run_id}")
        if folder not in needed
    )


def describe(folders: Iterable[Path]) -> pd.DataFrame:
    """The number and size of the version folders, by run."""
    sizes = [(f.name, sum(file.stat().st_size for file in f.iterdir()) / 1e6) for f in folders]
    by_run = pd.DataFrame(sizes, columns=["run", "size"]).groupby("run", as_index=False)
    return by_run["size"].agg(datasets="count", megabytes="sum")


def delete(output_dir: Path, folders: Iterable[Path]) -> None:
    """Delete version folders, after striking them from the manifests that list them."""
    doomed = set(folders)
    for run in all_runs(output_dir):
        left = [
            {name: s for name, s in listed.items() if (output_dir / s.path).parent not in doomed}
            for listed in (run.written, run.carried)
        ]
        if left != [run.written, run.carried]:
            run.written, run.carried = left
            run.save(output_dir)
    # Manifests go last, so that an interrupted prune can be run again.
    for folder in sorted(doomed, key=lambda f: f.parent.name == "manifest.json"):
        shutil.rmtree(folder)
