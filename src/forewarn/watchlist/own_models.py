"""The user's own code in a model, which the project's configuration vouches for by naming it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from forewarn.errors import ForewarnError
from forewarn.models.building import ModelConfig, build_estimator
from forewarn.watchlist.model_file import UnknownTypesError, load_model, unknown_types
from forewarn.watchlist.stored_types import PACKAGE


def own_estimators(entry: Any) -> Iterator[str]:
    """The import paths outside forewarn that a model's entry names, in nested settings too."""
    if isinstance(entry, Mapping):
        path = entry.get("estimator")
        if isinstance(path, str) and not path.startswith(f"{PACKAGE}."):
            yield path.replace(":", ".")
        for value in entry.values():
            yield from own_estimators(value)


def _vouched_for(models: Mapping[str, Any]) -> list[str]:
    """What a saved model may hold because running these entries would run that code anyway.

    That is all that their unfitted estimators hold, and the classes in the modules that they name.
    """
    trusted = []
    for name, entry in models.items():
        if paths := list(own_estimators(entry)):
            trusted += [f"{path.rpartition('.')[0]}.*" for path in paths]
            # A broken entry is reported when it is run. Here it vouches for nothing more.
            with suppress(ForewarnError, ValidationError):
                trusted += unknown_types(build_estimator(name, ModelConfig(**entry)))
    return trusted


def open_vouched(path: Path, trusted: Collection[str], models: Mapping[str, Any]) -> Any:
    """Open a model that may hold ``trusted`` code, and the code that the entries name."""
    # Most models hold none of the user's code, which then need not be imported.
    with suppress(UnknownTypesError):
        return load_model(path, trusted)
    return load_model(path, [*trusted, *_vouched_for(models)])
