"""Groups nodes into a stage that kedro-viz can collapse."""

from collections.abc import Iterable

from kedro.pipeline import Node, Pipeline


def stage(name: str, nodes: Iterable[Node | Pipeline]) -> Pipeline:
    """A namespace for the nodes only: datasets keep their names, so that stages share them."""
    return Pipeline(nodes, namespace=name, prefix_datasets_with_namespace=False)
