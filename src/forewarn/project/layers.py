"""Lays a project's conf folder over the defaults that the package carries."""

from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any

from kedro.config import MissingConfigException, OmegaConfigLoader
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import MarkedYAMLError, YAMLError

from forewarn.conf import RELEASE_0_1, merged, read_defaults
from forewarn.errors import ForewarnError

_HOLD_MODELS = ("forewarn.datasets.ModelDataset", "forewarn.datasets.FitStoreDataset")


def _unreadable(conf_source: str | Path, key: str) -> Iterator[str]:
    """The files that are not YAML, and why. Kedro names the file for only some mistakes."""
    for path in sorted(Path(conf_source).rglob(f"{key}*.y*ml")):
        try:
            OmegaConf.load(path)
        except UnicodeDecodeError:
            yield f"{path} is not UTF-8 text. Save it as UTF-8."
        except MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else "?"
            yield f"{path}, line {line}: {error.problem}."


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
            # A model that the user added stays theirs, even if the package now has one so named.
            whole = isinstance(value, dict) and "estimator" in value
            result |= {key: value} if whole else merged({key: today.get(key)}, {key: value})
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
            found = self._layered(key)
        except (YAMLError, OmegaConfBaseException, ValueError) as error:
            fault = next(_unreadable(self.conf_source, key), error)
            raise ForewarnError(f"The {key} files cannot be read: {fault}") from error
        return self._with_trust(found) if key == "catalog" else found

    def _with_trust(self, catalog: dict[str, Any]) -> dict[str, Any]:
        """Tell every model's dataset which of the user's code the configuration vouches for."""
        saved = {
            name: entry
            for name, entry in catalog.items()
            if isinstance(entry, dict) and entry.get("type") in _HOLD_MODELS
        }
        lists = [source.get("trusted") or [] for source in (self["globals"], *saved.values())]
        trusted = {
            name for names in lists for name in ([names] if isinstance(names, str) else names)
        }
        trust = {"trusted": sorted(trusted), "models": self["parameters"]["models"]}
        return catalog | {name: entry | trust for name, entry in saved.items()}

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
        except MissingConfigException as error:
            if env in (self.base_env, self.default_run_env):
                return {}
            raise ForewarnError(f"--env {env}: {self.conf_source} has no such folder.") from error
