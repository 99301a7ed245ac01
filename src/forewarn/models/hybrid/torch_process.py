"""Calls into the hybrid's torch code, which nothing else may import.

On macOS, torch and the boosters each bring their own OpenMP, and crash in one process. There
torch gets a process of its own.
"""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from threading import Lock
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from forewarn.errors import ForewarnError

KEEP_APART = sys.platform == "darwin"
IDLE_SECONDS = 60

# torch has one random generator, which fits in two threads would share.
_one_at_a_time = Lock()


def require_torch() -> None:
    if find_spec("torch") is None:
        raise ForewarnError(
            "The hybrid model needs torch, which is not installed. Run: pip install torch"
        )


@cache
def torch_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(max_workers=1, timeout=IDLE_SECONDS)


def _call(function: str, *arguments: Any) -> Any:
    with _one_at_a_time:
        return getattr(import_module("forewarn.models.hybrid.network"), function)(*arguments)


def call_network(function: str, *arguments: Any) -> Any:
    """A function of ``network``, whose arguments and result are arrays and plain data."""
    require_torch()
    if KEEP_APART:
        return torch_process().submit(_call, function, *arguments).result()
    return _call(function, *arguments)
