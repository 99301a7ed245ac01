"""Which types a saved model may hold, and where forewarn's own classes are found today.

A file names forewarn's classes without their modules, so moving one breaks no saved model.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from importlib import import_module
from pathlib import Path

PACKAGE = "forewarn"
_STORED_SUBPACKAGES = ("features", "models", "panel", "watchlist")

# Beyond those that skops itself trusts. A name that ends in .* stands for the classes under it.
_KNOWN = (
    *("builtins.frozenset", "collections.OrderedDict", "datetime.date", "numpy.dtype"),
    *("lightgbm.basic.Booster", "lightgbm.sklearn.LGBMClassifier"),
    *("xgboost.core.Booster", "xgboost.sklearn.XGBClassifier"),
    *("sklearn._loss.*", "sklearn.calibration.*", "sklearn.ensemble.*"),
    *("sklearn.neighbors.*", "sklearn.neural_network.*", "sklearn.tree.*"),
    *(f"{PACKAGE}.{name}.*" for name in _STORED_SUBPACKAGES),
)


@cache
def _modules_by_class() -> dict[str, list[str]]:
    # The source is read and not imported, since some of these modules need torch.
    home, modules = Path(__file__).parents[1], defaultdict(list)
    for path in (path for name in _STORED_SUBPACKAGES for path in (home / name).rglob("*.py")):
        module = ".".join([PACKAGE, *path.relative_to(home).with_suffix("").parts])
        for name in re.findall(r"^class (\w+)", path.read_text(encoding="utf-8"), re.MULTILINE):
            modules[name].append(module.removesuffix(".__init__"))
    return dict(modules)


def stored_module(module: str, name: str) -> str:
    """The module to write to a file: plain ``forewarn`` where the name alone tells the class."""
    return PACKAGE if _modules_by_class().get(name) == [module] else module


def module_today(module: str, name: str) -> str:
    """Where a type that a file names is defined now."""
    # scikit-learn 1.8 left the package out of its compiled losses' names.
    if module == "_loss":
        return "sklearn._loss._loss"
    found = _modules_by_class().get(name, [])
    return found[0] if module.partition(".")[0] == PACKAGE and len(found) == 1 else module


def is_trusted(path: str, trusted: Collection[str] = ()) -> bool:
    """Whether a file may name the type at this import path.

    A file can call what it names, so ``.*`` covers no function and none of a module's own imports.
    """
    allowed = [*_KNOWN, *trusted]
    if path in allowed:
        return True
    module, _, name = path.rpartition(".")
    packages = tuple(entry.removesuffix("*") for entry in allowed if entry.endswith(".*"))
    if not path.startswith(packages) or {"tests", "__main__"} & set(module.split(".")[1:]):
        return False
    found = getattr(import_module(module), name)
    return isinstance(found, type) and found.__module__ == module
