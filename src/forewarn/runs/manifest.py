"""The record of one run."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from forewarn import __version__
from forewarn.disk import atomic, is_hidden
from forewarn.errors import ForewarnError
from forewarn.evaluation.workers import LIBRARIES

FORMAT_VERSION = 2
MANIFESTS = Path("08_reporting", "manifest.json")
FIT_STORE = Path("06_models", "fits")
PACKAGES = ("kedro", "skops", "optuna", *LIBRARIES)
# The catalog's name for the input folder.
RAW_FILES = "raw_files"


class Stored(BaseModel):
    """One version of a dataset. ``upstream`` names every dataset and parameter behind it."""

    version: str
    path: str
    upstream: list[str]


class Fits(BaseModel):
    """How many of a node's fits were made anew, and how many came from earlier runs."""

    fitted: int
    reused: int


class Manifest(BaseModel):
    """``written`` and ``read`` are what the run touched.

    ``inputs`` has the SHA-256 of each file in the input folder, and ``other_inputs`` that of each
    file read through a parameter or a catalog entry, under that name.

    ``carried`` are the datasets of its base run that still fit with them, so that the next stage
    run alone finds a whole, consistent set here.

    ``pruned`` names the written datasets whose files are gone. It is worked out on loading, so
    that pruning needs no room on the disk.
    """

    format_version: int = FORMAT_VERSION
    run_id: str
    pipelines: list[str]
    nodes: list[str]
    status: Literal["running", "finished", "failed"] = "running"
    error: str | None = None
    simulated: bool
    base_run: str | None = None
    reproduces: str | None = None
    parameters: dict[str, Any]
    inputs: dict[str, str]
    other_inputs: dict[str, str] = {}
    packages: dict[str, str]
    seconds: float | None = None
    node_seconds: dict[str, float] = {}
    fits: dict[str, Fits] = {}
    read: dict[str, Stored] = {}
    written: dict[str, Stored] = {}
    carried: dict[str, Stored] = {}
    pruned: list[str] = Field(default=[], exclude=True)

    @property
    def datasets(self) -> dict[str, Stored]:
        """The datasets that a later run may start from."""
        return self.carried | self.written

    @property
    def started(self) -> datetime:
        return datetime.strptime(self.run_id, "%Y-%m-%dT%H.%M.%S.%f%z")

    def of_this_release(self) -> bool:
        """Whether this version of forewarn made it, so that its tables mean what today's do."""
        return (self.format_version, self.packages.get("forewarn")) == (FORMAT_VERSION, __version__)

    def setting(self, name: str) -> Any:
        """The value behind an ``upstream`` name, and the hashes of the files that it names."""
        if name == RAW_FILES:
            return self.inputs
        value: Any = self.parameters if name.startswith("params:") else None
        for key in name.removeprefix("params:").split("."):
            value = value.get(key) if isinstance(value, dict) else None
        files = {key: h for key, h in self.other_inputs.items() if f"{key}.".startswith(f"{name}.")}
        return value, files

    def differences(self, other: Manifest, names: Collection[str]) -> list[str]:
        """Those of the ``upstream`` names whose values differ between the two runs."""
        other = other.comparable_with(self)
        return [name for name in names if self.setting(name) != other.setting(name)]

    def comparable_with(self, past: Manifest) -> Manifest:
        """This run without the hashes that the past one's format did not record."""
        if past.format_version > 1:
            return self
        known = {k: h for k, h in self.other_inputs.items() if "text.word_lists" not in k}
        return self.model_copy(update={"other_inputs": known})

    def save(self, output_dir: Path) -> None:
        with atomic(manifest_path(output_dir, self.run_id)) as scratch:
            scratch.write_text(self.model_dump_json(indent=1), encoding="utf-8")


def manifest_path(output_dir: Path, run_id: str) -> Path:
    return output_dir / MANIFESTS / run_id / MANIFESTS.name


def load_manifest(output_dir: Path, run_id: str) -> Manifest:
    path = manifest_path(output_dir, run_id)
    if not path.is_file():
        raise ForewarnError(
            f"{output_dir} has no run {run_id}. `forewarn runs list` shows its runs."
        )
    try:
        manifest = Manifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise ForewarnError(
            f"{path} is damaged, or from a newer forewarn. Upgrade, or move its folder away."
        ) from error
    if manifest.format_version > FORMAT_VERSION:
        raise ForewarnError(f"{path} was written by a newer forewarn. Upgrade to open it.")
    return _as_it_stands(manifest, output_dir)


def _as_it_stands(run: Manifest, output_dir: Path) -> Manifest:
    def left(datasets: dict[str, Stored]) -> dict[str, Stored]:
        return {name: s for name, s in datasets.items() if (output_dir / s.path).is_file()}

    written = left(run.written)
    run.pruned = sorted(run.written.keys() - written.keys())
    run.written, run.carried = written, left(run.carried)
    # Format 1 counted Excel's lock files among the inputs.
    run.inputs = {name: digest for name, digest in run.inputs.items() if not is_hidden(name)}
    return run


def all_runs(output_dir: Path) -> Iterator[Manifest]:
    """Newest first."""
    for path in sorted((output_dir / MANIFESTS).glob(f"*/{MANIFESTS.name}"), reverse=True):
        yield load_manifest(output_dir, path.parent.name)


def finished_runs(output_dir: Path) -> Iterator[Manifest]:
    """Newest first, and then the reproductions, whose results are not new."""
    reproductions = []
    for run in (run for run in all_runs(output_dir) if run.status == "finished"):
        if run.reproduces:
            reproductions.append(run)
        else:
            yield run
    yield from reproductions


def installed_packages() -> dict[str, str]:
    found = {"forewarn": __version__}
    for name in PACKAGES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
