"""Which way risk must move with each column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forewarn.columns import FINANCIAL, Column
from forewarn.indicators.registry import RISKIER

# With fewer signed columns than this, an erratic one may be all that tells of profit or equity.
MIN_SIGNED = 10
# A later year's hazard is that of the firms that got so far. One that has made a loss and got so
# far has returned to profit, which can leave it safer than the rest.
LAST_BOUND_HORIZON = 2


class Directions(NamedTuple):
    """By column: 1 if risk may only rise with it, -1 only fall, else 0; and whether to use it."""

    signs: np.ndarray
    usable: np.ndarray


def directions(names: Sequence[object], horizon: int = 1) -> Directions:
    """What keeps a deeper loss, less equity or a worse opinion from lowering the risk.

    Only the bundled indicators are bound, and only under the names of ``forewarn.columns``.

    >>> directions(["financial__roa__t0", "financial__roa__t0__missing", "roa"]).signs.tolist()
    [-1, 0, 0]
    """
    columns = [Column.parse(name) for name in names]
    riskier = RISKIER if horizon <= LAST_BOUND_HORIZON else {}
    ends = [
        riskier.get(column.name) if column.feature_set == FINANCIAL and str(column) == name else ""
        for column, name in zip(columns, names, strict=True)
    ]
    signs = np.array([(end == "high") - (end == "low") for end in ends], int)
    signs[[bool(column.suffix) for column in columns]] = 0
    erratic = np.array([end == "erratic" for end in ends], bool)
    return Directions(signs, ~erratic | (np.count_nonzero(signs) < MIN_SIGNED))
