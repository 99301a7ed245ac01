"""Catalog datasets that are saved atomically and always read from one run."""

import base64
import json
import logging
from abc import abstractmethod
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, NewType

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from kedro.io import AbstractDataset, AbstractVersionedDataset, DatasetError, Version

from forewarn.disk import atomic, share_if_identical, visible_files
from forewarn.errors import ForewarnError
from forewarn.evaluation.store import FitStore
from forewarn.exhibits import Exhibit
from forewarn.runs.manifest import finished_runs
from forewarn.tables import Provenance
from forewarn.watchlist.model_file import UnknownTypesError, save_model
from forewarn.watchlist.own_models import open_vouched

logger = logging.getLogger(__name__)

# Bytes. Reading in one piece is quicker, but needs more than twice the table's size.
_READ_WHOLE_UNDER = 200e6

# A row group is held whole while it is written.
ROW_GROUP_BYTES = 2**26

# kedro-viz picks a preview's form by the name of its return type.
TablePreview = NewType("TablePreview", dict[str, Any])
ImagePreview = NewType("ImagePreview", str)
JSONPreview = NewType("JSONPreview", str)


class RunDataset(AbstractVersionedDataset):
    """A versioned file at ``<output_dir>/<layer>/<name>/<run id>/<name>``.

    During a run the hooks pin the version. Elsewhere, as in a notebook or kedro-viz, it is the
    one in the newest finished run that has it.
    """

    # Whether identical versions are stored once. Not for files that people open and may edit.
    shared = True

    def __init__(
        self, *, filepath: str, version: Version | None = None, metadata: Any = None
    ) -> None:
        super().__init__(PurePosixPath(filepath), version or Version(None, None))
        self.metadata = metadata
        self.versions = Path(filepath)
        self.output_dir = self.versions.parents[1]
        self.pinned: str | None = None

    def path_of(self, version: str) -> str:
        """Where a version lies, relative to the output folder."""
        return f"{self.versions.parent.name}/{self.versions.name}/{version}/{self.versions.name}"

    @property
    def filepath(self) -> Path | None:
        """The file that would be loaded, whose size kedro-viz shows."""
        try:
            return Path(self._get_load_path())
        except DatasetError:
            return None

    def resolve_load_version(self) -> str:
        if chosen := (self._version and self._version.load) or self.pinned:
            return chosen
        for run in finished_runs(self.output_dir):
            for stored in run.datasets.values():
                if stored.path == self.path_of(stored.version):
                    return stored.version
        raise DatasetError(f"No finished run in {self.output_dir} wrote {self.versions.name}.")

    def load(self) -> Any:
        return self._read(Path(self._get_load_path()))

    def save(self, data: Any) -> None:
        path = Path(self._get_save_path())
        earlier = sorted(self.versions.glob(f"*/{path.name}"), reverse=True)
        with atomic(path) as scratch:
            self._write(data, scratch)
            share_if_identical(scratch, earlier if self.shared else [])

    def _exists(self) -> bool:
        return (path := self.filepath) is not None and path.is_file()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.versions.as_posix(), "version": self.pinned}

    @abstractmethod
    def _read(self, path: Path) -> Any: ...

    @abstractmethod
    def _write(self, data: Any, path: Path) -> None: ...


class TableDataset(RunDataset):
    """A DataFrame, as Parquet."""

    def _read(self, path: Path) -> pd.DataFrame:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) < _READ_WHOLE_UNDER:
                return file.read().to_pandas()
            return pa.Table.from_batches(file.iter_batches(5000), file.schema_arrow).to_pandas()

    def _write(self, data: pd.DataFrame, path: Path) -> None:
        # Floats seldom repeat, but the bytes of their exponents do, once they lie together.
        floats = [str(name) for name in data.select_dtypes("floating")]
        others = [str(name) for name in data.select_dtypes(exclude="floating")]
        row_bytes = data.memory_usage(deep=True).sum() / max(len(data), 1)
        data.to_parquet(
            path,
            compression="zstd",
            use_dictionary=others,
            use_byte_stream_split=floats,
            row_group_size=int(ROW_GROUP_BYTES / max(row_bytes, 1)) + 1,
        )

    def preview(self, nrows: int = 40) -> TablePreview:
        with pq.ParquetFile(Path(self._get_load_path())) as file:
            batches = islice(file.iter_batches(nrows), 1)
            head = pa.Table.from_batches(batches, file.schema_arrow).to_pandas()
        shown = head.reset_index(drop=head.index.names == [None])
        return TablePreview(json.loads(shown.map(_short).to_json(orient="split")))


def _short(value: Any) -> Any:
    """A cell as kedro-viz should show it. Only a whole document is shortened."""
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float):
        return round(value, 0) if abs(value) >= 10_000 else float(f"{value:.4g}")
    if isinstance(value, int):
        return value
    text = str(value).removesuffix(" 00:00:00")
    # Wrapped at each space, one long cell would make its row taller than the panel.
    return (text if len(text) <= 1000 else f"{text[:999]}…").replace(" ", "\N{NO-BREAK SPACE}")


class FileDataset(RunDataset):
    """Bytes that a node has already formatted: a page, a workbook, a CSV file."""

    shared = False

    def _read(self, path: Path) -> bytes:
        return path.read_bytes()

    def _write(self, data: bytes, path: Path) -> None:
        path.write_bytes(data)


class FigureDataset(FileDataset):
    """The bytes of a PNG image."""

    def preview(self) -> ImagePreview:
        return ImagePreview(base64.b64encode(self.load()).decode())


class ProvenanceDataset(RunDataset):
    def _read(self, path: Path) -> Provenance:
        return Provenance.model_validate_json(path.read_bytes())

    def _write(self, data: Provenance, path: Path) -> None:
        path.write_text(data.model_dump_json(indent=1), encoding="utf-8")

    def preview(self) -> JSONPreview:
        return JSONPreview(self.load().model_dump_json())


class ExhibitsDataset(RunDataset):
    """A list of the report's exhibits, as JSON."""

    def _read(self, path: Path) -> list[Exhibit]:
        return [Exhibit.from_plain(plain) for plain in json.loads(path.read_bytes())]

    def _write(self, data: list[Exhibit], path: Path) -> None:
        path.write_text(json.dumps([exhibit.to_plain() for exhibit in data]), encoding="utf-8")

    def preview(self) -> JSONPreview:
        return JSONPreview(Path(self._get_load_path()).read_text(encoding="utf-8"))


class ModelDataset(RunDataset):
    """An estimator or a fitted model.

    It may hold the code that ``trusted`` lists, and the code that the entries in ``models`` name.
    The project's configuration loader fills in both.
    """

    def __init__(
        self,
        *,
        trusted: list[str] | None = None,
        models: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._trusted, self._models = trusted or [], models or {}
        self._written: Path | None = None

    def _read(self, path: Path) -> Any:
        try:
            return open_vouched(path, self._trusted, self._models)
        except UnknownTypesError as error:
            if path.parent != self._written:
                raise
            # This process made the file from objects that it already held, so the run goes on.
            logger.warning("A later run will not open this model yet. %s", error)
            self._trusted = [*self._trusted, *error.types]
            return open_vouched(path, self._trusted, self._models)

    def _write(self, data: Any, path: Path) -> None:
        save_model(data, path)
        self._written = path.parent


class FitStoreDataset(AbstractDataset):
    """The folder of earlier fits. Loads as a ``FitStore``, or as None where nothing may be reused.

    ``trusted`` and ``models`` are those of ``ModelDataset``.
    """

    def __init__(
        self,
        *,
        path: str,
        trusted: list[str] | None = None,
        models: dict[str, Any] | None = None,
        metadata: Any = None,
    ) -> None:
        self._path, self.metadata = Path(path), metadata
        self._open = partial(open_vouched, trusted=trusted or [], models=models or {})
        self.in_use = True

    def load(self) -> FitStore | None:
        return FitStore(self._path, save_model, self._open) if self.in_use else None

    def save(self, data: FitStore) -> None:
        raise DatasetError("The store saves each fit itself.")

    def _describe(self) -> dict[str, Any]:
        return {"path": self._path.as_posix()}


class InputFolder(AbstractDataset):
    """The user's raw files, which are only ever read. Loads as a path, or None for the demo."""

    def __init__(self, *, path: str, demo_if_empty: dict[str, str], metadata: Any = None) -> None:
        self._path, self._default = Path(path), Path(demo_if_empty["path"])
        self.metadata = metadata

    def is_demo(self) -> bool:
        return self._path.resolve() == self._default.resolve() and not visible_files(self._path)

    def load(self) -> Path | None:
        if self.is_demo():
            return None
        if not visible_files(self._path):
            state = "is empty" if self._path.is_dir() else "is not a folder"
            raise ForewarnError(
                f"input_dir {self._path} {state}. Point it at the folder with your downloads, or "
                "leave it out to try the demo market."
            )
        return self._path

    def save(self, data: Path) -> None:
        raise DatasetError("Raw files are only read.")

    def _describe(self) -> dict[str, Any]:
        return {"path": self._path}
