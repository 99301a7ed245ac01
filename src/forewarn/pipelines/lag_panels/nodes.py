import pandas as pd

from forewarn.panel.labels import HORIZONS, label
from forewarn.tables import KEY


def build_panels(outcomes: pd.DataFrame, indicators: pd.DataFrame) -> list[pd.DataFrame]:
    """For each horizon h, the labelled rows with T = fiscal year + h and their indicators.

    A user's column named ``horizon`` or ``label`` gets the prefix ``own_``.
    """
    values = outcomes[KEY].merge(indicators, on=KEY, how="left").dropna(axis=1, how="all")
    values = values.rename(columns={name: f"own_{name}" for name in ("horizon", "label")})
    panels = []
    for h in HORIZONS:
        head = outcomes[KEY].assign(horizon=h, label=label(outcomes, h))
        panel = pd.concat([head, values.drop(columns=KEY)], axis=1).dropna(subset="label")
        panels.append(panel.astype({"label": "int8"}).reset_index(drop=True))
    return panels
