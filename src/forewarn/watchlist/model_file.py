"""The saved model: a skops file, whose loading runs no code from the file."""

import sys
import zipfile
from collections.abc import Collection
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from forewarn.errors import ForewarnError

FORMAT_VERSION = 1

# Beyond those that skops itself trusts: these classes, and those defined in these packages.
_LIBRARY_TYPES = {
    "collections.OrderedDict",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "numpy.dtype",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
}
_MODEL_PACKAGES = (
    *("forewarn.models.", "forewarn.panel.", "forewarn.features.", "forewarn.watchlist."),
    *("sklearn._loss.", "sklearn.calibration.", "sklearn.ensemble."),
    *("sklearn.neighbors.", "sklearn.neural_network.", "sklearn.tree."),
)
_TORCH_BRIDGE = "sklearn.externals.array_api_compat.torch"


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


def _is_model_class(name: str) -> bool:
    """A file can call what it names, so functions and a module's own imports do not pass."""
    module, _, attribute = name.rpartition(".")
    if not name.startswith(_MODEL_PACKAGES) or ".tests" in module:
        return False
    found = getattr(import_module(module), attribute)
    return isinstance(found, type) and found.__module__ == module


def save_model(model: Any, path: Path) -> None:
    contents = {"format_version": FORMAT_VERSION, "model": model}
    _skops().dump(contents, path, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def load_model(path: Path, trusted: Collection[str] = ()) -> Any:
    """Open a saved model. ``trusted`` names the user's own classes that it may hold."""
    try:
        types = _skops().get_untrusted_types(file=path)
        allowed = {*_LIBRARY_TYPES, *trusted}
        if foreign := [name for name in types if name not in allowed and not _is_model_class(name)]:
            raise ForewarnError(
                f"{path} holds {', '.join(foreign)}, which forewarn does not know. If you trust "
                "that code, list it under `trusted` in conf/base/catalog.yml."
            )
        contents = _skops().load(path, trusted=types)
        version, model = contents["format_version"], contents["model"]
    except ForewarnError:
        raise
    except Exception as error:
        raise ForewarnError(
            f"{path} is damaged, or from a newer forewarn ({error}). Upgrade, or train it again."
        ) from error
    if version > FORMAT_VERSION:
        raise ForewarnError(
            f"{path} has model format {version}, and this forewarn reads up to {FORMAT_VERSION}. "
            "Upgrade forewarn."
        )
    return model
