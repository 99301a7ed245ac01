"""Finished fits, kept by their content so that no run repeats one."""

import inspect
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import PicklingError
from typing import Any
from uuid import uuid4

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from forewarn.disk import atomic, sha256
from forewarn.errors import ForewarnError
from forewarn.evaluation.workers import code_version

# ``code_version`` stands for these packages.
_VERSIONED = {"forewarn", "lightgbm", "sklearn", "torch", "xgboost", *sys.stdlib_module_names}


def digest(*parts: object) -> str:
    """A hash of the parts' content."""
    return joblib.hash(parts, "sha1")


def _source_files(code: Any) -> set[Path]:
    """Those of a class or function: its whole package, or else the modules beside its own."""
    file, package = Path(inspect.getfile(code)), code.__module__.partition(".")[0]
    if package in _VERSIONED:
        return {file}
    if folders := getattr(sys.modules.get(package), "__path__", None):
        return {file, *(path for folder in folders for path in Path(folder).rglob("*.py"))}
    return {file, *file.parent.glob("*.py")}


def model_digest(model: BaseEstimator) -> str:
    """Changes with any setting, with forewarn's code, and with the package of a user's own code.

    Code without a file, as in a notebook, cannot be told from its next version, so its digest is
    new every time.
    """
    code: set[Any] = set()
    for part in (model, *model.get_params().values()):
        if inspect.isfunction(part):
            code.add(part)
        elif hasattr(part, "get_params"):
            code.update(kind for kind in type(part).__mro__ if kind.__module__ != "builtins")
    try:
        sources = sorted(map(sha256, set().union(*map(_source_files, code))))
        return digest(model, sources, code_version())
    except OSError, TypeError, PicklingError:
        return uuid4().hex


class FitStore:
    """A folder with a file of plain arrays for each fit. Opening one runs no code.

    Any file in it can be deleted at any time. One that is missing or damaged is fitted again.

    Parameters
    ----------
    folder
    save_model, load_model
        Those of ``forewarn.watchlist.model_file``. Without them, final fits are not kept.

    Attributes
    ----------
    reused, fitted : int
        How many fits ``run_folds`` has taken from here, and how many it had to make.
    """

    def __init__(
        self,
        folder: str | Path,
        save_model: Callable[[Any, Path], None] | None = None,
        load_model: Callable[[Path], Any] | None = None,
    ) -> None:
        self._folder, self._save_model, self._load_model = Path(folder), save_model, load_model
        self.reused = self.fitted = 0

    def _path(self, key: str, suffix: str) -> Path:
        return self._folder / key[:2] / f"{key}{suffix}"

    def get(self, key: str) -> dict[str, np.ndarray] | None:
        """The arrays that were put under the key. None if they are absent or damaged."""
        path = self._path(key, ".npz")
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
                arrays = dict(saved)
            os.utime(path)
        # A damaged archive can raise nearly anything.
        except Exception:
            return None
        return arrays if str(arrays.pop("check", "")) == _check(key, arrays) else None

    def put(self, key: str, **arrays: np.ndarray) -> None:
        with atomic(self._path(key, ".npz")) as scratch, scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, check=_check(key, arrays), **arrays)

    def get_model(self, key: str) -> Any:
        """The model that was put under the key. None if it cannot be opened."""
        path = self._path(key, ".skops")
        if self._load_model and path.exists():
            with suppress(ForewarnError, OSError):
                os.utime(path)
                return self._load_model(path)
        return None

    def put_model(self, key: str, model: Any) -> None:
        """A model that cannot be saved is left out."""
        if self._save_model:
            with suppress(ForewarnError), atomic(self._path(key, ".skops")) as scratch:
                self._save_model(model, scratch)


def _check(key: str, arrays: dict[str, np.ndarray]) -> str:
    """The archive's own checksums miss a lost array, and a file under another fit's name."""
    return digest(key, {name: np.asarray(array).tobytes() for name, array in arrays.items()})
