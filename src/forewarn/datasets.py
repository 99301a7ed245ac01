"""Catalog datasets that are saved atomically and always read from one run."""

import base64
import json
from abc import abstractmethod
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from kedro.io import AbstractDataset, AbstractVersionedDataset, DatasetError, Version
from kedro_datasets._typing import ImagePreview, JSONPreview, TablePreview
from kedro_datasets.pandas import ParquetDataset

from forewarn.disk import atomic, visible_files
from forewarn.errors import ForewarnError
from forewarn.exhibits import Exhibit
from forewarn.runs.manifest import finished_runs
from forewarn.tables import Provenance
from forewarn.watchlist.model_file import load_model, save_model


class RunDataset(AbstractVersionedDataset):
    """A versioned file at ``<output_dir>/<layer>/<name>``.

    During a run the hooks pin the version. Elsewhere, as in a notebook or kedro-viz, it is the
    one in the newest finished run that has it.
    """

    def __init__(
        self, *, filepath: str, version: Version | None = None, metadata: Any = None
    ) -> None:
        super().__init__(PurePosixPath(filepath), version or Version(None, None))
        self.metadata = metadata
        self.output_dir = Path(filepath).parents[1]

    def pin(self, version: str) -> None:
        self._version = Version(version, self.resolve_save_version())

    def path_of(self, version: str) -> str:
        """Where a version lies, relative to the output folder."""
        return Path(self._get_versioned_path(version)).relative_to(self.output_dir).as_posix()

    def resolve_load_version(self) -> str:
        if self._version and self._version.load:
            return self._version.load
        for run in finished_runs(self.output_dir):
            for stored in run.datasets.values():
                if stored.path == self.path_of(stored.version):
                    return stored.version
        raise DatasetError(f"No finished run in {self.output_dir} wrote {self._filepath.name}.")

    def load(self) -> Any:
        return self._read(Path(self._get_load_path()))

    def save(self, data: Any) -> None:
        with atomic(Path(self._get_save_path())) as scratch:
            self._write(data, scratch)

    def _exists(self) -> bool:
        try:
            return Path(self._get_load_path()).is_file()
        except DatasetError:
            return False

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath, "version": self._version}

    @abstractmethod
    def _read(self, path: Path) -> Any: ...

    @abstractmethod
    def _write(self, data: Any, path: Path) -> None: ...


class TableDataset(RunDataset):
    """A DataFrame, as Parquet."""

    def _read(self, path: Path) -> pd.DataFrame:
        # In one piece, a table of documents would need more than twice its size.
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
            return pa.Table.from_batches(file.iter_batches(5000), file.schema_arrow).to_pandas()

    def _write(self, data: pd.DataFrame, path: Path) -> None:
        # Trying to find repeats among floats would take most of the time.
        repetitive = [str(name) for name in data.select_dtypes(exclude="floating")]
        ParquetDataset(filepath=path.as_posix(), save_args={"use_dictionary": repetitive}).save(
            data
        )

    def preview(self, nrows: int = 10) -> TablePreview:
        head = self.load().head(nrows)
        shown = head.reset_index(drop=head.index.names == [None])
        return TablePreview(json.loads(shown.to_json(orient="split", date_format="iso")))


class FileDataset(RunDataset):
    """Bytes that a node has already formatted: a page, a workbook, a CSV file."""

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
    """An estimator or a fitted model. ``trusted`` lists the user's own classes in it."""

    def __init__(self, *, trusted: list[str] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._trusted = trusted or []

    def _read(self, path: Path) -> Any:
        return load_model(path, self._trusted)

    def _write(self, data: Any, path: Path) -> None:
        save_model(data, path)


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
