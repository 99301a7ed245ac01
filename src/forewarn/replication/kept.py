"""Finished fits, kept so that an interrupted grid resumes."""

import hashlib
import inspect
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from zipfile import BadZipFile

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from forewarn.evaluation.workers import code_version


class Fitted(NamedTuple):
    """The held-out rows' probabilities, and what the fit took. A model may not count parameters."""

    scores: np.ndarray
    fit_seconds: float
    score_seconds: float
    parameters: float


def model_digest(model: BaseEstimator) -> str:
    """Changes with any setting, with forewarn's code, and with the file of a user's own class."""
    parts = [part for part in model.get_params().values() if isinstance(part, BaseEstimator)]
    files = sorted({inspect.getfile(type(part)) for part in parts})
    sources = [hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in files]
    return digest(model, sorted(sources), code_version())


def digest(*parts: object) -> str:
    return joblib.hash(parts, "sha1")


class KeptFits:
    """A folder with one file of plain arrays per fit. Opening one runs no code."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.npz"

    def get(self, key: str) -> Fitted | None:
        """None if the fit is not there, or its file is damaged."""
        try:
            with self._path(key).open("rb") as file, np.load(file, allow_pickle=False) as saved:
                return Fitted(saved["scores"], *map(float, saved["costs"]))
        except (FileNotFoundError, BadZipFile, EOFError, KeyError, ValueError):
            return None

    def put(self, key: str, fitted: Fitted) -> None:
        path = self._path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        # A scratch name of its own, because two runs may finish the same fit at once.
        with NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as scratch:
            np.savez(scratch, scores=fitted.scores, costs=np.array(fitted[1:]))
        Path(scratch.name).replace(path)
