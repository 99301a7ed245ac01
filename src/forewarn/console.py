"""Keeps the console readable: a user's mistake gives a message, not a traceback."""

import errno
import sys
import warnings
from types import TracebackType

from forewarn.errors import ForewarnError


def plain_message(error: BaseException | None) -> str | None:
    """What to tell the user, if the error or one behind it is theirs to mend."""
    while error is not None:
        if isinstance(error, ForewarnError):
            return str(error)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return "The disk is full. Free some space (`forewarn runs prune`) and run again."
        if isinstance(error, PermissionError):
            return f"No permission to use {error.filename}. Close it, or choose another folder."
        if str(error).startswith("Failed to find the pipeline"):
            return str(error)
        error = error.__cause__
    return None


def quieten() -> None:
    show_traceback = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if message := plain_message(error):
            sys.stderr.write(f"Error: {message}\n")
        else:
            show_traceback(kind, error, trace)

    sys.excepthook = show
    # Both are about Kedro's own code, and nothing that a user can act on.
    warnings.filterwarnings("ignore", message=r".*register_new_resolver\(\) is deprecated")
    warnings.filterwarnings("ignore", message=r".*'--pipeline' is deprecated")
    # joblib replaces a worker that has grown by 300 MB. Its fits are not lost.
    warnings.filterwarnings("ignore", message="A worker stopped while some jobs")
