"""The dataset statistics that kedro-viz shows."""

import json
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as pq

from forewarn.disk import atomic
from forewarn.runs.manifest import finished_runs


def _statistics(path: Path) -> dict[str, int]:
    size = {"file_size": path.stat().st_size}
    if path.suffix != ".parquet":
        return size
    table = pq.read_metadata(path)
    return {"rows": table.num_rows, "columns": table.num_columns} | size


def complete_statistics(project: Path, output_dir: Path) -> None:
    """Describe the versions that kedro-viz previews.

    Its own hook keeps only the tables of the last run, so a ``score`` would blank the backtest's.
    """
    newest: dict[str, Path] = {}
    for run in finished_runs(output_dir):
        newest = {name: output_dir / s.path for name, s in run.datasets.items()} | newest
    path = project / ".viz/stats.json"
    # Runs that end at the same moment share this file, and none of them should fail for it.
    with suppress(OSError, ValueError):
        found = json.loads(path.read_bytes()) if path.is_file() else {}
        found |= {name: _statistics(file) for name, file in newest.items()}
        with atomic(path) as scratch:
            scratch.write_text(json.dumps(found), encoding="utf-8")
