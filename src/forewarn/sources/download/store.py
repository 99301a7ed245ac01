"""The last good reply to each request, kept out of the reader's sight until it is published."""

import time
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow.parquet

from forewarn.errors import ForewarnError

PUBLISHED = "downloaded_*.parquet"
SECONDS_A_DAY = 86_400


class ReplyStore:
    """Parquet files in a hidden folder of ``input_dir``, each written whole or not at all."""

    def __init__(self, input_dir: Path) -> None:
        self.input_dir = input_dir
        self.folder = input_dir / ".download"
        if not self.folder.exists() and (found := next(input_dir.glob(PUBLISHED), None)):
            raise ForewarnError(
                f"{input_dir} holds {found.name} but not the {self.folder.name} folder it was "
                "made from, so a new download could replace it with less. Restore that folder, "
                "or set input_dir to another."
            )

    def rows(self, name: str) -> int:
        """The length of the kept reply, or 0 if there is none."""
        path = self._path(name)
        return pyarrow.parquet.read_metadata(path).num_rows if path.exists() else 0

    def age_in_days(self, name: str) -> float:
        """Infinite if there is no kept reply."""
        path = self._path(name)
        age = time.time() - path.stat().st_mtime if path.exists() else float("inf")
        return max(age, 0) / SECONDS_A_DAY

    def load(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(self._path(name))

    def keep(self, name: str, reply: pd.DataFrame) -> None:
        path = self._path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        self._stage(reply, path).replace(path)

    def publish(self, tables: Iterable[tuple[str, pd.DataFrame]]) -> None:
        """Replace the files that the reader sees, once all the new ones are written."""
        staged = {}
        for name, table in tables:
            path = self.input_dir / PUBLISHED.replace("*", name)
            staged[path] = self._stage(table, path)
        for path in set(self.input_dir.glob(PUBLISHED)) - set(staged):
            path.unlink()
        for path, partial in staged.items():
            partial.replace(path)

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.reply"

    def _stage(self, table: pd.DataFrame, path: Path) -> Path:
        partial = self.folder / f"{path.name}.partial"
        # A service may mix text and numbers in a column, which parquet cannot hold.
        table = table.infer_objects()
        loose = table.columns[table.dtypes == "object"]
        table.astype(dict.fromkeys(loose, "str")).to_parquet(partial, index=False)
        return partial
