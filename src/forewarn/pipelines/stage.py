"""Wiring that every stage shares."""

from collections.abc import Callable, Iterable
from functools import partial, update_wrapper
from typing import Any

from kedro.pipeline import Node, Pipeline


def stage(name: str, nodes: Iterable[Node | Pipeline]) -> Pipeline:
    """A namespace for the nodes only: datasets keep their names, so that stages share them."""
    return Pipeline(nodes, namespace=name, prefix_datasets_with_namespace=False)


def bound(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """The function with its first arguments given. kedro-viz still shows its name and source."""
    return update_wrapper(partial(function, *arguments), function)
