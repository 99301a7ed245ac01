"""File handling that a crash cannot leave half done."""

import filecmp
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from uuid import uuid4


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to. It becomes ``path`` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Two runs may write one path at once.
    scratch = path.with_name(f"{path.name}.{uuid4().hex[:8]}.part")
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def share_if_identical(path: Path, others: Iterable[Path]) -> None:
    """Make the file a hard link to one with the same bytes, so that they are stored once.

    Deleting either name leaves the other whole.
    """
    link = path.with_name(f"{path.name}.link")
    for other in others:
        # The other may be pruned meanwhile, and some file systems have no hard links.
        with suppress(OSError):
            if filecmp.cmp(path, other, shallow=False):
                link.hardlink_to(other)
                link.replace(path)
                return


def is_hidden(name: str) -> bool:
    """Whether a relative path is no data: ``.gitkeep``, Excel's lock file, a Mac's leftovers."""
    parts = [part for part in PurePosixPath(name).parts if part != ".."]
    return any(part.startswith((".", "~$", "__MACOSX")) for part in parts)


def visible_files(folder: Path) -> list[Path]:
    """Every file under the folder that is not hidden."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not is_hidden(path.relative_to(folder).as_posix())
    )


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_hashes(folder: Path) -> dict[str, str]:
    """The SHA-256 of each file, by its path within the folder."""
    return {path.relative_to(folder).as_posix(): sha256(path) for path in visible_files(folder)}
