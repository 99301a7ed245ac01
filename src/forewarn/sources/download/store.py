"""The last good reply to each request, kept out of the reader's sight until it is published."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from forewarn.errors import ForewarnError

PUBLISHED = "downloaded_*.parquet"
# In the file, because copying a folder can change its files' times.
FETCHED_AT = b"fetched_at"


def now() -> pd.Timestamp:
    return pd.Timestamp(time.time(), unit="s").floor("us")


def joined(replies: Sequence[pd.DataFrame], key: Sequence[str]) -> pd.DataFrame:
    """The replies as one table. Of two rows with one key, the earlier reply's is kept."""
    # A column without values has no type, and would turn the others' numbers into objects.
    filled = [reply.dropna(axis=1, how="all") for reply in replies if len(reply)]
    table = pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()
    table = table.reindex(columns=list(dict.fromkeys([*key, *table])))
    return table.drop_duplicates(list(key))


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

    def holds(self, name: str) -> bool:
        return self._path(name).exists()

    def names(self, pattern: str) -> list[str]:
        """The kept replies whose names match a shell pattern."""
        paths = sorted(self.folder.glob(f"{pattern}.reply"))
        return [path.relative_to(self.folder).with_suffix("").as_posix() for path in paths]

    def rows(self, name: str) -> int:
        """The length of the kept reply, or 0 if there is none."""
        return pyarrow.parquet.read_metadata(self._path(name)).num_rows if self.holds(name) else 0

    def fetched_at(self, name: str) -> pd.Timestamp:
        """Missing if there is no kept reply, or if it does not say."""
        about = pyarrow.parquet.read_schema(self._path(name)).metadata if self.holds(name) else {}
        return pd.Timestamp(about.get(FETCHED_AT, b"").decode())

    def load(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        return pd.read_parquet(self._path(name), columns=columns)

    def keep(self, name: str, reply: pd.DataFrame, key: Sequence[str] = ()) -> None:
        """Replace the kept reply, or with a ``key``, only the rows that the new one has."""
        if key and self.holds(name):
            reply = joined([reply, self.load(name)], key)
        path = self._path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        self._stage(reply, path, {FETCHED_AT: now().isoformat()}).replace(path)

    def publish(self, tables: Iterable[tuple[str, pd.DataFrame]]) -> None:
        """Replace the files that the reader sees, once all the new ones are written."""
        staged = {}
        for name, table in tables:
            path = self.input_dir / PUBLISHED.replace("*", name)
            staged[path] = self._stage(table, path, {})
        for path in set(self.input_dir.glob(PUBLISHED)) - set(staged):
            path.unlink()
        for path, partial in staged.items():
            partial.replace(path)

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.reply"

    def _stage(self, table: pd.DataFrame, path: Path, about: dict[bytes, str]) -> Path:
        partial = self.folder / f"{path.name}.partial"
        # A service may mix text and numbers in a column, which parquet cannot hold.
        table = table.infer_objects()
        loose = dict.fromkeys(table.columns[table.dtypes == "object"], "str")
        columns = pa.Table.from_pandas(table.astype(loose), preserve_index=False)
        columns = columns.replace_schema_metadata(columns.schema.metadata | about)
        pyarrow.parquet.write_table(columns, partial)
        return partial
