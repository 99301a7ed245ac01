"""Wiring that every stage shares."""

from collections.abc import Callable, Iterable
from functools import partial, wraps
from inspect import signature
from typing import Any

from kedro.pipeline import Node, Pipeline


def stage(name: str, nodes: Iterable[Node | Pipeline]) -> Pipeline:
    """A namespace for the nodes only: datasets keep their names, so that stages share them."""
    return Pipeline(nodes, namespace=name, prefix_datasets_with_namespace=False)


def bound(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """The function with its first arguments given. kedro-viz shows no code for a ``partial``."""
    given = partial(function, *arguments)

    @wraps(function)
    def call(*inputs: Any, **named: Any) -> Any:
        return given(*inputs, **named)

    # Kedro checks a node's inputs against this.
    vars(call)["__signature__"] = signature(given)
    return call
