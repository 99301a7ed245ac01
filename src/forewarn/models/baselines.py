"""Rival models, each from its own library."""

from typing import Any

from lightgbm import LGBMClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler


def plain_lightgbm(**settings: Any) -> Pipeline:
    """LightGBM at its defaults. The scaler only drops the column names, as it refuses some."""
    booster = LGBMClassifier(n_jobs=1, verbosity=-1, force_col_wise=True, **settings)
    return make_pipeline(StandardScaler(with_mean=False, with_std=False), booster)
