"""Keeps the console readable: a user's mistake gives a message, not a traceback."""

import errno
import re
import warnings

from yaml import MarkedYAMLError

from forewarn.errors import ForewarnError

# How Kedro's plain errors begin when the command line names something that is not there.
_UNKNOWN_NAME = (
    "Failed to find the pipeline",
    "Pipeline does not contain",
    "Pipeline contains no nodes",
    "Pipeline input(s)",
)
_LIGHTGBM_CHECK = r"Check failed: .* at .*config"


def _message(error: BaseException) -> str | None:
    text = str(error)
    if isinstance(error, ForewarnError) or text.startswith(_UNKNOWN_NAME):
        return text
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The disk is full. Free some space (`forewarn runs prune`) and run again."
    if isinstance(error, PermissionError):
        return f"No permission to use {error.filename}. Close it, or choose another folder."
    if isinstance(error, MarkedYAMLError):
        return f"Invalid YAML: {error.problem}. A list goes in parameters.yml, not in --params."
    if text.startswith("Pipeline nodes must have unique names"):
        name = text.partition("  - ")[2].partition("\n")[0]
        return (
            f"Two nodes are named {name}. If you gave several --pipelines, run one at a time. "
            "Only models can be run together."
        )
    # The libraries check a setting's value only when they fit. scikit-learn's class is private.
    if type(error).__name__ == "InvalidParameterError" or re.match(_LIGHTGBM_CHECK, text):
        return f"Bad settings under `models`: {text.partition(' at ')[0]}"
    return None


def plain_message(error: BaseException | None) -> str | None:
    """What to tell the user, if the error or one behind it is theirs to mend."""
    while error is not None:
        if message := _message(error):
            return message
        error = error.__cause__
    return None


def quieten() -> None:
    """Hide two warnings that a user cannot act on."""
    warnings.filterwarnings("ignore", message=r".*'--pipeline' is deprecated")
    # joblib replaces a worker that has grown by 300 MB. Its fits are not lost.
    warnings.filterwarnings("ignore", message="A worker stopped while some jobs")
