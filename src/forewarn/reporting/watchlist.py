"""The ranked list of firms."""

import pandas as pd

from forewarn.evaluation.folds import REST_OF_YEAR
from forewarn.evaluation.ranking import cumulative, risk
from forewarn.panel.labels import HORIZONS


def rank_firms(hazards: pd.DataFrame, st_event: bool) -> pd.DataFrame:
    """Firms by ``risk``, with the chance of distress within 1 to 5 years.

    The first year counts from the scoring date. If some horizons were not fitted, the fitted
    hazards are given instead.
    """
    overall = risk(hazards, st_event)
    if REST_OF_YEAR in hazards:
        hazards = hazards.drop(columns=1).rename(columns={REST_OF_YEAR: 1})
    if tuple(hazards.columns) == HORIZONS:
        chances = cumulative(hazards).rename(columns="within_{}y".format)
    else:
        chances = hazards.rename(columns="hazard_{}y".format)
    table = pd.concat([overall.rename("risk"), chances], axis=1).reset_index()
    table = table.sort_values(["risk", "firm_id"], ascending=[False, True], ignore_index=True)
    table.insert(0, "rank", table.index + 1)
    return table
