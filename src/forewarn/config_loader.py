"""Lays a project's conf folder over the defaults that the package carries."""

from copy import copy
from typing import Any

from kedro.config import MissingConfigException, OmegaConfigLoader
from omegaconf.errors import OmegaConfBaseException
from yaml import MarkedYAMLError, YAMLError

from forewarn.conf import RELEASE_0_1, merged, read_defaults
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


def _updated(copied: Any, then: Any, today: Any, depth: int = 0) -> Any:
    """Today's defaults, with the edits that were made to a copy of the defaults of then."""
    if copied == then:
        return today
    if not all(isinstance(version, dict) for version in (copied, then, today)):
        return copied
    # Deleting a line of a model's entry is an edit. Deleting a whole entry or file is tidying up.
    deleted = then.keys() - copied.keys() if depth >= 2 else set()
    result = {key: value for key, value in today.items() if key not in deleted}
    for key, value in copied.items():
        if key not in then:
            result |= merged({key: today.get(key)}, {key: value})
        elif value != then[key]:
            result[key] = _updated(value, then[key], today.get(key), depth + 1)
    return result


class ConfigLoader(OmegaConfigLoader):
    """The package's defaults, then ``conf/base``, then ``conf/local``, then ``--params``.

    A parameter changes only the keys that it names. A catalog entry replaces the default whole.
    """

    def __getitem__(self, key: str) -> dict[str, Any]:
        try:
            if key in self or key not in ("catalog", "parameters", "globals"):
                return super().__getitem__(key)
            return self._layered(key)
        except (YAMLError, OmegaConfBaseException, ValueError) as error:
            raise ForewarnError(
                f"The {key} files in {self.conf_source} cannot be read: {_fault(error)}"
            ) from error

    def _layered(self, key: str) -> dict[str, Any]:
        lay_over: Any = dict.__or__ if key == "catalog" else merged
        base, run_env = self._read(key, self.base_env), self.env or self.default_run_env
        # Version 0.1.0 wrote all of its defaults to conf/base, and this file gives them away.
        if key != "globals" and self._read("parameters", self.base_env, ["parameters_neural.yml"]):
            found = _updated(base, read_defaults(key, RELEASE_0_1), read_defaults(key))
        else:
            found = lay_over(read_defaults(key), base)
        if run_env != self.base_env:
            found = lay_over(found, self._read(key, run_env))
        return merged(found, self.runtime_params) if key == "parameters" else found

    def _read(self, key: str, env: str, patterns: list[str] | None = None) -> dict[str, Any]:
        """One folder of conf on its own, as Kedro reads it."""
        alone = copy(self)
        alone.base_env = alone.env = env
        alone.config_patterns = {key: patterns or self.config_patterns[key]}
        try:
            return OmegaConfigLoader.__getitem__(alone, key)
        except MissingConfigException:
            if env in (self.base_env, self.default_run_env):
                return {}
            raise
