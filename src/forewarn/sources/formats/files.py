"""Finding the files in a folder and inside its archives. Nothing is unpacked to disk."""

import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from python_calamine import CalamineError

from forewarn.errors import ForewarnError

SIMULATED_MARKER = "SIMULATED.txt"
DEEPEST_ARCHIVE = 3
UTF8_NAME_FLAG = 0x800
DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, struct.error, CalamineError),
)


@dataclass(frozen=True)
class RawFile:
    """A file or archive member, named by its path from the input folder."""

    name: str
    read: Callable[[], bytes]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Name the file when a format's library cannot read it."""
    try:
        yield
    except ForewarnError:
        raise
    except DAMAGE as error:
        raise ForewarnError(
            f"{name} cannot be read ({error}). It is damaged, locked or not what its name says: "
            "download or save it again, or take it out of the input folder."
        ) from error


def find_files(folder: Path, max_unpacked_gb: float) -> Iterator[RawFile]:
    """Every visible file under the folder, in name order, with archives opened."""
    if not folder.is_dir():
        raise ForewarnError(f"The input folder {folder} is not a folder. Check input_dir.")
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not _is_hidden(name):
            yield from _Unpacker(name, max_unpacked_gb).files(RawFile(name, path.read_bytes))


def _is_hidden(name: str) -> bool:
    parts = [part for part in PurePosixPath(name).parts if part != ".."]
    return any(part.startswith((".", "~$", "__MACOSX")) for part in parts)


class _Unpacker:
    """Opens one file of the folder. Archives within it share its allowance."""

    def __init__(self, name: str, max_unpacked_gb: float) -> None:
        self.name = name
        self.max_unpacked_gb = max_unpacked_gb
        self.bytes_left = int(max_unpacked_gb * 1e9)

    def files(self, file: RawFile, depth: int = 0) -> Iterator[RawFile]:
        if file.name.lower().endswith(".gz"):
            file = RawFile(file.name, partial(self._gunzip, file))
        if file.suffix in (".xlsx", ".xlsm", ".xls"):
            file = RawFile(file.name, partial(self._workbook, file))
        if file.suffix != ".zip":
            yield file
            return
        if depth == DEEPEST_ARCHIVE:
            raise ForewarnError(f"{file.name} is inside {depth} other zips. Unpack them first.")
        with opening(file.name):
            archive = self._zip(file.read())
        for member in archive.infolist():
            name = f"{file.name}/{_member_name(member)}"
            if not member.is_dir() and not _is_hidden(name):
                yield from self.files(RawFile(name, partial(archive.read, member)), depth + 1)

    def _zip(self, data: bytes) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(io.BytesIO(data))
        self._spend(sum(member.file_size for member in archive.infolist()))
        return archive

    def _workbook(self, file: RawFile) -> bytes:
        data = file.read()
        if data.startswith(b"PK"):
            self._zip(data)
        return data

    def _gunzip(self, file: RawFile) -> bytes:
        # gzip declares no size that can be trusted, so measure it without keeping the bytes.
        data = file.read()
        self._spend(gzip.GzipFile(fileobj=io.BytesIO(data)).seek(self.bytes_left + 1))
        return gzip.decompress(data)

    def _spend(self, size: int) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0:
            raise ForewarnError(
                f"{self.name} unpacks to more than {self.max_unpacked_gb:g} GB. Export fewer "
                "fields or years, or raise sources.max_unpacked_gb."
            )


def _member_name(member: zipfile.ZipInfo) -> str:
    """CSMAR's names are GBK, which zipfile takes for code page 437."""
    if member.flag_bits & UTF8_NAME_FLAG:
        return member.filename
    return member.filename.encode("cp437", "replace").decode("gb18030", "replace")


def is_simulated(markers: list[str], used: list[str]) -> bool:
    """Whether the files that were used lie under a simulation's marker. All must, or none."""
    marked = [PurePosixPath(name).parent for name in markers]
    real = [name for name in used if not any(map(PurePosixPath(name).is_relative_to, marked))]
    if marked and real:
        raise ForewarnError(
            f"The input folder holds a simulated market in {marked[0]} beside {real[0]}. "
            "Simulated and real data must not mix: move one of them out."
        )
    return bool(marked)
