"""Deleting old runs without losing what a remaining one needs."""

import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from forewarn.runs.history import status
from forewarn.runs.last_list import lists_to_keep
from forewarn.runs.manifest import (
    FIT_STORE,
    MANIFESTS,
    Manifest,
    Stored,
    all_runs,
    finished_runs,
    manifest_path,
)


def _newest_models(finished: list[Manifest]) -> list[Stored]:
    """What ``score`` would take: the newest model, and the newest one trained on real data."""
    trained = [run for run in finished if "model" in run.written]
    real = [run for run in trained if not run.simulated]
    return [run.written["model"] for run in trained[:1] + real[:1]]


def _unused_fits(output_dir: Path, runs: list[Manifest]) -> list[Path]:
    """The stored fits that none of the runs has used. Each use renews a file's time."""
    fitting = [run for run in runs if run.fits or run.status == "running"]
    # Without a finished training, the fits may be all that is left of one that was stopped.
    since = min((run.started.timestamp() for run in fitting), default=0)
    files = (path for path in (output_dir / FIT_STORE).rglob("*") if path.is_file())
    # Some file systems round times to two seconds.
    return [path for path in files if path.stat().st_mtime < since - 2]


def prunable(output_dir: Path, keep: int) -> list[Path]:
    """The version folders and stored fits that can go.

    The newest ``keep`` finished runs stay, with live runs and whatever these took from earlier
    runs. So do the newest model and the lists that the next one will be compared with. A run that
    keeps a dataset keeps its manifest too.
    """
    runs = list(all_runs(output_dir))
    finished = list(finished_runs(output_dir))
    kept = finished[:keep] + [run for run in runs if status(output_dir, run) == "running"]
    kept_ids = {run.run_id for run in kept}
    borrowed = [stored for run in kept for stored in (run.read | run.carried).values()]
    borrowed += _newest_models(finished) + lists_to_keep(output_dir, finished)
    needed = {(output_dir / stored.path).parent for stored in borrowed}
    needed |= {manifest_path(output_dir, stored.version).parent for stored in borrowed}
    folders = [
        folder
        for run in runs
        if run.run_id not in kept_ids
        for folder in output_dir.glob(f"0[2-8]_*/*/{run.run_id}")
        if folder not in needed
    ]
    last_fitted = [run for run in finished if run.fits][:1]
    return sorted(folders) + _unused_fits(output_dir, kept + last_fitted)


def describe(paths: Iterable[Path]) -> pd.DataFrame:
    """By run, the number of files and the room that deleting them frees."""
    rows, names_deleted = [], Counter[tuple[int, int]]()
    for path in paths:
        for file in path.iterdir() if path.is_dir() else [path]:
            found = file.stat()
            names_deleted[found.st_dev, found.st_ino] += 1
            # A file that several runs share is freed with its last name.
            freed = names_deleted[found.st_dev, found.st_ino] >= found.st_nlink
            rows.append(
                (path.name if path.is_dir() else "stored fits", freed * found.st_size / 1e6)
            )
    by_run = pd.DataFrame(rows, columns=["run", "size"]).groupby("run", as_index=False)
    return by_run["size"].agg(files="count", megabytes="sum")


def delete(paths: Iterable[Path]) -> None:
    """Writes nothing, so it works on a full disk."""
    # Manifests go last, so that an interrupted prune can be run again.
    for path in sorted(paths, key=lambda path: path.parent.name == MANIFESTS.name):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
