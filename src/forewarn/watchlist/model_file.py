"""The saved model: a skops file, whose loading runs no code from the file.

Format 1 named forewarn's classes by their modules. Format 2 names them alone, and its model
carries the exchanges' rules that it was trained under.
"""

import io
import json
import sys
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import sklearn
import yaml
from sklearn.base import BaseEstimator
from sklearn.exceptions import InconsistentVersionWarning

from forewarn.conf import RELEASE_0_1
from forewarn.errors import ForewarnError
from forewarn.watchlist.forecaster import Forecaster
from forewarn.watchlist.stored_trees import migrate_tree
from forewarn.watchlist.stored_types import PACKAGE, is_trusted, module_today, stored_module

FORMAT_VERSION = 2

_SCHEMA = "schema.json"
# Releases of scikit-learn whose estimators are migrated, so that its warning does not apply.
_MIGRATED = r"Trying to unpickle estimator \w+ from version 1\.[89]\."
_TORCH_BRIDGE = "sklearn.externals.array_api_compat.torch"


class UnknownTypesError(ForewarnError):
    """A file names code that nobody has vouched for. ``types`` has its import paths."""

    def __init__(self, path: Path, types: list[str]) -> None:
        super().__init__(path, types)
        self.path, self.types = path, types

    def __str__(self) -> str:
        return (
            f"{self.path} holds {', '.join(self.types)}, which forewarn does not know. If you "
            "trust that code, list it under `trusted`, in conf/base/globals.yml or for load_model."
        )


@cache
def _skops() -> Any:
    """Importing skops walks all of scikit-learn, which is slow and would load torch as well.

    torch is reported to crash beside LightGBM on macOS, so the walk is kept from that package.
    """
    modules: dict[str, Any] = sys.modules
    modules.setdefault(_TORCH_BRIDGE, None)
    try:
        return import_module("skops.io")
    finally:
        if modules[_TORCH_BRIDGE] is None:
            del modules[_TORCH_BRIDGE]


@dataclass
class StoredPandas:
    """A DataFrame, Series or Index as Parquet. Users' estimators hold them, and skops cannot."""

    kind: str
    name: Any
    parquet: bytes

    @classmethod
    def of(cls, value: pd.DataFrame | pd.Series | pd.Index) -> StoredPandas:
        if isinstance(value, pd.Series):
            return cls("Series", value.name, value.to_frame("values").to_parquet())
        if isinstance(value, pd.Index):
            return cls("Index", None, pd.DataFrame({"values": 0}, value).to_parquet())
        return cls("DataFrame", None, value.to_parquet())

    def restored(self) -> pd.DataFrame | pd.Series | pd.Index:
        table = pd.read_parquet(io.BytesIO(self.parquet))
        if self.kind == "Series":
            return table["values"].rename(self.name)
        return table.index if self.kind == "Index" else table


_PANDAS = (pd.DataFrame, pd.Series, pd.Index)


def _parts(whole: Any) -> Iterator[Any]:
    """The object and all that it holds, each once."""
    waiting, seen = [whole], set()
    while waiting:
        part = waiting.pop()
        if isinstance(part, str | float | int | type) or id(part) in seen:
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, dict | list | tuple):
            waiting.extend(part.values() if isinstance(part, dict) else part)
        elif isinstance(part, np.ndarray):
            waiting.extend(part.flat if part.dtype == object else ())
        elif not isinstance(part, _PANDAS):
            waiting.extend(getattr(part, "__dict__", {}).values())


def _converted(whole: Any, kinds: Any, convert: Callable[[Any], Any]) -> Any:
    """The object, or a copy in which the parts of those kinds are converted."""
    instead = {id(part): convert(part) for part in _parts(whole) if isinstance(part, kinds)}
    return deepcopy(whole, instead) if instead else whole


class _Rewrite:
    """A skops file in which each type has the module that ``locate`` gives it.

    skops names objects and arrays by their addresses in memory. These are numbered instead, so
    that the same model gives the same bytes.
    """

    def __init__(self, source: Path | BinaryIO, locate: Callable[[str, str], str]) -> None:
        self._locate = locate
        self._numbers: dict[int, int] = {}
        self._names: dict[str, str] = {}
        self._trees: list[dict[str, Any]] = []
        self.types: set[str] = set()
        self.sklearn_version: str = sklearn.__version__
        with zipfile.ZipFile(source) as file:
            self.schema = json.loads(file.read(_SCHEMA), object_hook=self._node)
            self._members = {new: file.read(old) for old, new in self._names.items()}
        for tree in self._trees:
            migrate_tree(tree, self._members)

    def _node(self, node: dict[str, Any]) -> dict[str, Any]:
        if "_sklearn_version" in node:
            self.sklearn_version = json.loads(node["_sklearn_version"]["content"])
        if not isinstance(node.get("__module__"), str):
            return node
        node["__module__"] = self._locate(node["__module__"], node["__class__"])
        self.types.add(f"{node['__module__']}.{node['__class__']}")
        if node.get("__loader__") == "TreeNode":
            self._trees.append(node)
        address = node.pop("__id__", None)
        # Whether two equal numbers or strings are one object is an accident.
        if address and node.get("__loader__") not in ("JsonNode", "TypeNode"):
            node["__id__"] = self._numbers.setdefault(address, len(self._numbers) + 1)
        if name := node.get("file"):
            node["file"] = self._names.setdefault(name, f"{len(self._names)}{Path(name).suffix}")
        return node

    def zipped(self, compression: int) -> bytes:
        contents = io.BytesIO()
        with zipfile.ZipFile(contents, "w") as file:
            for name, member in {
                **self._members,
                _SCHEMA: json.dumps(self.schema).encode(),
            }.items():
                file.writestr(zipfile.ZipInfo(name), member, compression, compresslevel=1)
        return contents.getvalue()


def _dumped(model: Any) -> bytes:
    try:
        storable = _converted(model, _PANDAS, StoredPandas.of)
        return _skops().dumps({"format_version": FORMAT_VERSION, "model": storable})
    except (TypeError, ValueError, _skops().exceptions.UnsupportedTypeException) as error:
        raise ForewarnError(
            f"The model cannot be saved ({error}). Its attributes must be numbers, text, arrays, "
            "tables, estimators or containers of these."
        ) from error


def unknown_types(model: Any, trusted: Collection[str] = ()) -> list[str]:
    """The import paths that would have to be trusted before the saved model could be opened."""
    types = _skops().get_untrusted_types(data=_dumped(model))
    for path in types:
        module, _, name = path.rpartition(".")
        if not hasattr(sys.modules.get(module), name):
            raise ForewarnError(
                f"The model cannot be saved, as {path} cannot be imported. Define it at the top "
                "level of a module, under a name."
            )
    return [path for path in types if not is_trusted(path, trusted)]


def save_model(model: Any, path: str | Path) -> None:
    """Write a model, or any estimator, to a file that later releases can open."""
    file = _Rewrite(io.BytesIO(_dumped(model)), stored_module)
    Path(path).write_bytes(file.zipped(zipfile.ZIP_DEFLATED))


def _defaults(kind: type) -> dict[str, Any]:
    if is_dataclass(kind):
        makers = {field.name: field.default_factory for field in fields(kind)}
        return {name: make() for name, make in makers.items() if callable(make)}
    arguments = signature(kind).parameters if issubclass(kind, BaseEstimator) else {}
    return {name: a.default for name, a in arguments.items() if a.default is not a.empty}


def _migrate(model: Any, version: int) -> None:
    """Give an older model the fields and settings that its classes have gained since."""
    if version == 1 and isinstance(model, Forecaster):
        rules = yaml.safe_load((RELEASE_0_1 / "rules.yml").read_bytes())
        vars(model)["rules"] = [rule | {"announced": str(rule["announced"])} for rule in rules]
    for part in _parts(model):
        kind = type(part)
        ours = kind.__module__.startswith(f"{PACKAGE}.") and hasattr(part, "__dict__")
        if ours or (isinstance(part, BaseEstimator) and kind.__module__.startswith("sklearn.")):
            vars(part).update({k: v for k, v in _defaults(kind).items() if not hasattr(part, k)})
        if isinstance(part, BaseEstimator) and hasattr(part, "tree_"):
            vars(part).setdefault("is_categorical_", None)


def _load(path: Path, trusted: Collection[str]) -> Any:
    file = _Rewrite(path, module_today)
    version = int(file.schema["content"]["format_version"]["content"])
    if version > FORMAT_VERSION:
        raise ForewarnError(
            f"{path} has model format {version}, and this forewarn reads up to {FORMAT_VERSION}. "
            "Upgrade forewarn."
        )
    contents = file.zipped(zipfile.ZIP_STORED)
    allowed = [name for name in file.types if is_trusted(name, trusted)]
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", _MIGRATED, InconsistentVersionWarning)
            model = _skops().loads(contents, trusted=allowed)["model"]
    except _skops().exceptions.UntrustedTypesFoundException as error:
        unknown = sorted(set(_skops().get_untrusted_types(data=contents)) - set(allowed))
        raise UnknownTypesError(path, unknown) from error
    except (TypeError, ValueError, AttributeError) as error:
        # scikit-learn changes the insides of its own estimators without notice.
        if file.sklearn_version == sklearn.__version__:
            raise
        raise ForewarnError(
            f"{path} holds estimators of scikit-learn {file.sklearn_version}, which version "
            f"{sklearn.__version__} cannot open. Train it again, or run: "
            f"pip install scikit-learn=={file.sklearn_version}"
        ) from error
    _migrate(model, version)
    return _converted(model, StoredPandas, StoredPandas.restored)


def load_model(path: str | Path, trusted: Collection[str] = ()) -> Any:
    """Open a model that this or an earlier release saved.

    Parameters
    ----------
    path
        The ``.skops`` file.
    trusted
        Import paths of the classes and functions of your own that it may hold.
        ``my_project.models.*`` stands for every class defined in that module or package.
    """
    if not Path(path).is_file():
        raise ForewarnError(f"{path} is not a file. Name a saved model, such as model.skops.")
    try:
        return _load(Path(path), trusted)
    except ForewarnError, PermissionError:
        raise
    except ModuleNotFoundError as error:
        raise ForewarnError(f"{path} needs {error.name}, which cannot be imported here.") from error
    except Exception as error:
        raise ForewarnError(
            f"{path} is damaged, or from a newer forewarn ({error}). Upgrade, or train it again."
        ) from error
