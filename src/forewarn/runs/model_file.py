"""The saved model: a skops file, whose loading runs no code from the file."""

import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from forewarn.errors import ForewarnError

FORMAT_VERSION = 1

# Classes that only hold fitted numbers, beyond those that skops itself trusts.
_LIBRARY_TYPES = {
    "collections.OrderedDict",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "numpy.dtype",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
}
_MODEL_PACKAGES = ("forewarn.models.", "forewarn.panel.", "forewarn.text.", "sklearn.")


def save_model(model: Any, path: Path) -> None:
    import skops.io  # Slow to import, as it lists every scikit-learn estimator.

    contents = {"format_version": FORMAT_VERSION, "model": model}
    skops.io.dump(contents, path, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def load_model(path: Path, trusted: Collection[str] = ()) -> Any:
    """Open a saved model. ``trusted`` names the user's own classes that it may hold."""
    import skops.io

    try:
        types = skops.io.get_untrusted_types(file=path)
        allowed = {*_LIBRARY_TYPES, *trusted}
        if foreign := [t for t in types if t not in allowed and not t.startswith(_MODEL_PACKAGES)]:
            raise ForewarnError(
                f"{path} holds {', '.join(foreign)}, which forewarn does not know. If the code is "
                "yours, list it under `trusted` in the catalog's model entries."
            )
        contents = skops.io.load(path, trusted=types)
        version = contents["format_version"]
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
    return contents["model"]
