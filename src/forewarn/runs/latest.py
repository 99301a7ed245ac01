"""Copies of the newest watchlist and report, at paths that do not change."""

import logging
import shutil
from pathlib import Path

from filelock import FileLock

from forewarn.disk import atomic
from forewarn.runs.manifest import Manifest, finished_runs

logger = logging.getLogger(__name__)

LATEST = "latest"
FILES = {
    "watchlist_csv": "watchlist.csv",
    "set_apart_csv": "set_apart.csv",
    "changes_csv": "changes.csv",
    "what_if_csv": "what_if.csv",
    "watchlist_xlsx": "watchlist.xlsx",
    "report": "report.html",
}


def _counts(run: Manifest) -> bool:
    """A list that was made to check a past run is not the newest list."""
    return not (run.reproduces or FILES.keys().isdisjoint(run.written))


def _newest(output_dir: Path) -> Manifest | None:
    """A demo's list never takes the place of a real one."""
    runs = [run for run in finished_runs(output_dir) if _counts(run)]
    return min(runs, key=lambda run: run.simulated, default=None)


def update_latest(output_dir: Path, run: Manifest) -> Path | None:
    """Copy a finished run's files to ``latest``, and return that folder if they belong there."""
    if not _counts(run):
        return None
    folder = output_dir / LATEST
    try:
        with FileLock(folder / ".lock"):
            if (newest := _newest(output_dir)) is None or newest.run_id != run.run_id:
                return None
            _copy(output_dir, run, folder)
    except OSError as error:
        # As when Excel has the workbook open. The run itself is complete.
        logger.warning("%s is not up to date, and has no run.txt: %s", folder, error)
        return None
    return folder


def _copy(output_dir: Path, run: Manifest, folder: Path) -> None:
    # run.txt is there only while all the files are of one run.
    (folder / "run.txt").unlink(missing_ok=True)
    for name, file in FILES.items():
        if name in run.datasets:
            with atomic(folder / file) as scratch:
                shutil.copyfile(output_dir / run.datasets[name].path, scratch)
        else:
            (folder / file).unlink(missing_ok=True)
    (folder / "run.txt").write_text(f"{run.run_id}\n", encoding="utf-8")
