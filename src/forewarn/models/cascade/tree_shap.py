"""LightGBM's own TreeSHAP values, asked for once for each way through a tree.

A tree's values for a row depend only on which way the row goes at each split. A tree of eight
leaves has at most 128 such patterns, however many rows there are.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import lightgbm as lgb
import numpy as np

# With fewer rows, or more splits, too few rows share a pattern to repay a call for each tree.
LEAST_ROWS, MOST_SPLITS = 400, 9
# Bits of LightGBM's ``decision_type``.
_LEFT, _HAD_GAPS = 2, 8


class _Split(NamedTuple):
    feature: int
    threshold: float
    gaps_left: bool


def _trees(booster: lgb.Booster) -> Iterator[list[_Split]]:
    """Each tree's splits, from the model's text, which is quicker to write than its JSON."""
    text = booster.model_to_string()
    fields = ("split_feature", "threshold", "decision_type")
    for lines in zip(*(re.findall(f"\n{field}=(.*)", text) for field in fields), strict=True):
        yield [
            # A feature without gaps in training reads a gap as zero.
            _Split(int(at), cut, bool(int(kind) & _LEFT) if int(kind) & _HAD_GAPS else cut >= 0)
            for at, cut, kind in zip(
                lines[0].split(), map(float, lines[1].split()), lines[2].split(), strict=True
            )
        ]


def _patterns(splits: list[_Split], columns: np.ndarray) -> np.ndarray:
    """For each row, a bit for each split, set where it would go left."""
    pattern = np.zeros(columns.shape[1], np.uint16)
    for feature, threshold, gaps_left in splits:
        values = columns[feature]
        pattern = 2 * pattern + (~(values > threshold) if gaps_left else values <= threshold)
    return pattern


def tree_shap(booster: lgb.Booster, X: np.ndarray) -> np.ndarray:
    """What ``booster.predict(X, pred_contrib=True)`` gives, for a booster on numeric features."""

    def ask(rows: np.ndarray, **trees: Any) -> np.ndarray:
        return np.asarray(booster.predict(rows, pred_contrib=True, num_threads=1, **trees))

    if len(X) < LEAST_ROWS:
        return ask(X)
    trees = list(_trees(booster))
    if max(map(len, trees)) > MOST_SPLITS:
        return ask(X)
    columns, values = np.array(X.T, float, order="C"), np.zeros((X.shape[1] + 1, len(X)))
    for at, splits in enumerate(trees):
        _, first, which = np.unique(_patterns(splits, columns), True, True)
        used = [*{split.feature for split in splits}, -1]
        asked = ask(X[first], start_iteration=at, num_iteration=1)
        for column in used:
            values[column] += asked[:, column].take(which)
    return values.T
