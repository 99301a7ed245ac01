"""Reads the conf folder as Kedro does, but a mistake in it gives a message."""

from typing import Any

from kedro.config import OmegaConfigLoader
from omegaconf.errors import OmegaConfBaseException
from yaml import MarkedYAMLError, YAMLError

from forewarn.errors import ForewarnError


def _fault(error: BaseException) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "one is not UTF-8 text. Save it as UTF-8."
    found = error.__cause__ or error
    if isinstance(found, MarkedYAMLError) and found.problem_mark:
        # Only Kedro's own error names the file, and it counts lines from 0.
        file = str(error).partition(" unable to read")[0] + " " if found is not error else ""
        return f"{file}line {found.problem_mark.line + 1}: {found.problem}."
    return str(error)


class ConfigLoader(OmegaConfigLoader):
    def __getitem__(self, key: str) -> dict[str, Any]:
        try:
            return super().__getitem__(key)
        except (YAMLError, OmegaConfBaseException, ValueError) as error:
            raise ForewarnError(
                f"The {key} files in {self.conf_source} cannot be read: {_fault(error)}"
            ) from error
