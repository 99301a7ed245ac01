"""What a fitted subspace model shows in the report."""

import numpy as np
import pandas as pd

from forewarn.exhibits import Exhibit
from forewarn.models._names import column_label

FEATURES_SHOWN = 10


def subspace_exhibits(features: pd.DataFrame, members: pd.DataFrame) -> list[Exhibit]:
    """``features`` is the model's ``weight_table``; ``members`` has a row for each SVM."""
    by_set = features.groupby(features["feature_set"].rename("Feature set"))["weight"]
    sets = by_set.agg(Features="size", Selected=np.count_nonzero, Weight="sum").reset_index()
    heaviest = features[features["weight"] > 0].groupby("feature_set").head(FEATURES_SHOWN)
    heaviest = heaviest.sort_values("feature_set", kind="stable")
    names = [column_label(column) for column in heaviest.index]
    shown = {
        "Feature set": heaviest["feature_set"],
        "Feature": [english for english, _ in names],
        "Weight": heaviest["weight"],
        "Direction": np.where(heaviest["coefficient"] > 0, "raises risk", "lowers risk"),
    }
    return [
        Exhibit(
            "Feature weights by set", sets, "Shares of the fusion lasso's absolute coefficients."
        ),
        Exhibit(
            "The heaviest features of each set",
            pd.DataFrame(shown),
            "Members draw their features by these weights.",
            chinese=dict(names),
        ),
        Exhibit(
            "Members of the subspace ensemble",
            members,
            "Reliability and weight are learned out of fold.",
        ),
    ]
