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
from typing import IO, Any

from python_calamine import CalamineError

from forewarn.disk import is_hidden
from forewarn.errors import ForewarnError

SIMULATED_MARKER = "SIMULATED.txt"
DEEPEST_ARCHIVE = 3
# Real tables unpack to at most some tens of times their size.
MOST_GROWTH, HARMLESS_BYTES = 100, 200_000_000
UTF8_NAME_FLAG = 0x800
# The files that are looked into. What they hold is told by their first bytes.
TABLE_ENDINGS = (
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".dta", ".arff"),
    *(".csv", ".tsv", ".txt", ".tab", ".dat", ""),
)
GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
WORKBOOK_PARTS = frozenset(["xl/workbook.xml", "xl/workbook.bin", "content.xml"])
Opener = Callable[[], IO[Any]]
DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, struct.error, CalamineError),
)


@dataclass(frozen=True)
class RawFile:
    """A file or archive member, named by its path from the input folder."""

    name: str
    read: Callable[[], bytes]
    # Where a file lies on disk as it is, so that it need not be held whole.
    path: Path | None = None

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
    except MemoryError:
        raise ForewarnError(
            f"{name} does not fit in memory. Export it in parts, or with fewer fields or years."
        ) from None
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
        if path.is_file() and not is_hidden(name):
            yield from _Unpacker(name, max_unpacked_gb).files(name, partial(path.open, "rb"), path)


class _Unpacker:
    """Opens one file of the folder. Archives within it share its allowance."""

    def __init__(self, name: str, max_unpacked_gb: float) -> None:
        self.name = name
        self.max_unpacked_gb = max_unpacked_gb
        self.bytes_left = int(max_unpacked_gb * 1e9)

    def files(
        self, name: str, open_: Opener, on_disk: Path | None, depth: int = 0
    ) -> Iterator[RawFile]:
        file = RawFile(name, partial(_read, open_), on_disk)
        if file.suffix not in (*TABLE_ENDINGS, ".zip") and not name.lower().endswith(".gz"):
            yield file
            return
        with opening(name):
            if _read(open_, len(GZIP)) == GZIP:
                open_ = self._gunzip(_read(open_))
                file = RawFile(name, partial(_read, open_))
            is_zip = file.suffix == ".zip" or _read(open_, len(ZIP)) == ZIP
            archive = self._zip(file.read()) if is_zip else None
        if archive is None or not WORKBOOK_PARTS.isdisjoint(archive.namelist()):
            del archive  # Or a workbook's bytes would be held twice while it is read.
            yield file
            return
        if depth == DEEPEST_ARCHIVE:
            raise ForewarnError(f"{name} is inside {depth} other zips. Unpack them first.")
        for member in archive.infolist():
            path = f"{name}/{_member_name(member)}"
            if not member.is_dir() and not is_hidden(path):
                yield from self.files(path, partial(archive.open, member), None, depth + 1)

    def _zip(self, data: bytes) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(io.BytesIO(data))
        self._spend(len(data), sum(member.file_size for member in archive.infolist()))
        return archive

    def _gunzip(self, data: bytes) -> Opener:
        def open_() -> Any:
            return gzip.GzipFile(fileobj=io.BytesIO(data))

        # gzip declares no size that can be trusted, so measure it without keeping the bytes.
        self._spend(len(data), open_().seek(min(self.bytes_left, _plausible(len(data))) + 1))
        return open_

    def _spend(self, packed: int, unpacked: int) -> None:
        self.bytes_left -= unpacked
        if self.bytes_left < 0:
            raise ForewarnError(
                f"{self.name} unpacks to more than {self.max_unpacked_gb:g} GB. Export fewer "
                "fields or years, or raise sources.max_unpacked_gb."
            )
        if unpacked > _plausible(packed):
            raise ForewarnError(
                f"{self.name} unpacks to over {MOST_GROWTH} times its size, which only endlessly "
                "repeated rows do. Export it again, or unpack it yourself if it is sound."
            )


def _read(open_: Opener, size: int = -1) -> bytes:
    with open_() as stream:
        return stream.read(size)


def _plausible(packed: int) -> int:
    return max(packed * MOST_GROWTH, HARMLESS_BYTES)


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
