"""The colours that the page, the figures and the workbook share."""

from collections.abc import Sequence

import numpy as np

INK, MUTED, RULE, ACCENT, ALARM = "#17263c", "#5b6779", "#dfe3e9", "#1f4e8c", "#b3261e"
# For rivals. They differ in lightness too, and are drawn with different dashes.
OTHERS = ("#d97706", "#0f8f78", "#8b5fbf", "#8a94a3", "#c2477f", "#56a5d8", "#7a5c2e", "#9aa511")

_SAFE_TO_RISKY = [
    (222, 235, 245),
    (233, 238, 226),
    (252, 238, 190),
    (248, 200, 132),
    (204, 80, 44),
    (140, 22, 26),
]


def grade_colours(limits: Sequence[float]) -> list[tuple[str, str]]:
    """Each grade's fill, and an ink that can be read on it."""
    stops, places = np.linspace(0, 1, len(_SAFE_TO_RISKY)), np.linspace(0, 1, len(limits) + 1)
    fills = np.column_stack([np.interp(places, stops, c) for c in np.transpose(_SAFE_TO_RISKY)])
    return [
        ("#" + bytes(fill.round().astype("uint8")).hex(), INK if fill[1] > 130 else "#ffffff")
        for fill in fills
    ]
