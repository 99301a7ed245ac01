"""Finding the files in a folder, and inside its archives."""

import gzip
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from forewarn.errors import ForewarnError

SIMULATED_MARKER = "SIMULATED.txt"


@dataclass(frozen=True)
class RawFile:
    """A file or archive member, named by its path from the input folder."""

    name: str
    read: Callable[[], bytes]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix


def find_files(folder: Path) -> Iterator[RawFile]:
    """Every visible file under the folder, in name order."""
    if not folder.is_dir():
        raise ForewarnError(f"The input folder {folder} does not exist. Check input_dir.")
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not path.name.startswith("."):
            yield RawFile(name, _reader(path))


def _reader(path: Path) -> Callable[[], bytes]:
    return (lambda: gzip.decompress(path.read_bytes())) if path.suffix == ".gz" else path.read_bytes
