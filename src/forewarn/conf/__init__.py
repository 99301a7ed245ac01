"""The default configuration: a catalog file and a parameter file for each stage.

A project's ``conf`` folder holds only what its owner changed, so an upgrade brings new defaults.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from omegaconf import OmegaConf

DEFAULTS = Path(__file__).parent
# What version 0.1.0 copied into each new project. These files never change.
RELEASE_0_1 = DEFAULTS / "release_0_1"
# The catalog needs these two parameters as well, so they are set in globals.yml.
FOLDERS = ("input_dir", "output_dir")


def merged(defaults: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults with the changes made, at any depth. A list is replaced whole.

    Examples
    --------
    >>> merged({"demo": {"firms": 900, "seed": 0}}, {"demo": {"firms": 50}})
    {'demo': {'firms': 50, 'seed': 0}}
    """
    result = dict(defaults)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if nested else value
    return result


def read_defaults(kind: str, folder: Path = DEFAULTS) -> dict[str, Any]:
    """All of the folder's files of one kind: ``parameters``, ``catalog`` or ``globals``."""
    files = [OmegaConf.load(path) for path in sorted(folder.glob(f"{kind}*.yml"))]
    entries = OmegaConf.to_container(OmegaConf.unsafe_merge({}, *files), resolve=True)
    return {k: v for k, v in cast(dict[str, Any], entries).items() if not k.startswith("_")}


def default_parameters(**changes: Any) -> dict[str, Any]:
    """The parameters of a plain run, for ``forewarn.parameters.parse_parameters``.

    Parameters
    ----------
    **changes
        Parameters to set. A nested dictionary changes only the keys that it names.

    Returns
    -------
    dict
        Plain values, with ``input_dir`` and ``output_dir`` among them.

    Examples
    --------
    >>> default_parameters(report={"language": "zh"})["report"]["language"]
    'zh'
    """
    folders = {key: path for key, path in read_defaults("globals").items() if key in FOLDERS}
    return merged(folders | read_defaults("parameters"), changes)
