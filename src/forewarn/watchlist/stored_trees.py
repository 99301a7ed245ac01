"""Opens the decision trees of scikit-learn before 1.10, which had no splits on categories."""

import io
from typing import Any

import numpy as np
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF

# In scikit-learn's terms: the categories of a numeric column, and a leaf's kind of split.
_NUMERIC, _NO_SPLIT = -1, -1


def _npy(array: np.ndarray) -> bytes:
    np.save(saved := io.BytesIO(), array)
    return saved.getvalue()


def migrate_tree(tree: dict[str, Any], files: dict[str, bytes]) -> None:
    """Give a tree in a skops schema today's layout, in place. ``files`` holds the arrays."""
    arguments = tree["__reduce__"]["args"]["content"]
    if len(arguments) > 3:
        return
    name = tree["content"]["content"]["nodes"]["file"]
    old = np.load(io.BytesIO(files[name]))
    nodes = np.zeros(len(old), NODE_DTYPE)
    nodes[list(old.dtype.names)] = old
    nodes["split_kind"][old["left_child"] == TREE_LEAF] = _NO_SPLIT
    n_features, n_classes, _ = arguments
    files[name] = _npy(nodes)
    files[f"categories_{name}"] = _npy(np.full(int(n_features["content"]), _NUMERIC, np.intp))
    arguments.append(n_classes | {"file": f"categories_{name}", "__id__": None})
