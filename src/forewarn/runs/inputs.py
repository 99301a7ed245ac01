"""The files that a run reads from outside the input folder, such as lists of firms or words."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel


def named_files(value: Any, name: str) -> Iterator[tuple[str, Path]]:
    """Every file that a parameter points to, with the dotted name of the setting that holds it."""
    if isinstance(value, Path) and value.is_file():
        yield name, value
    elif isinstance(value, BaseModel | Mapping | list | tuple):
        parts = enumerate(value) if isinstance(value, list | tuple) else dict(value).items()
        for key, part in parts:
            yield from named_files(part, f"{name}.{key}")
