"""The hybrid's first stage: boosted trees that rank the columns and give a first prediction."""

from typing import Any, Literal

import numpy as np
from pydantic import Field
from scipy.special import expit
lazy import lightgbm
lazy import xgboost

from forewarn.config import Config
from forewarn.models._base import base_log_odds
lazy from forewarn.models.cascade.members import BoosterMember

Booster = Literal["xgboost", "lightgbm", "none"]


class TreeSettings(Config):
    """The booster's settings, under names that XGBoost and LightGBM share."""

    n_estimators: int = Field(default=120, ge=1)
    learning_rate: float = Field(default=0.06, gt=0)
    max_depth: int = Field(default=4, ge=1)
    min_child_weight: float = Field(default=1.0, ge=0)
    colsample_bytree: float = Field(default=0.15, gt=0, le=1)
    reg_lambda: float = Field(default=10.0, ge=0)
    max_bin: int = Field(default=32, ge=2)


class XGBoostTrees:
    """An XGBoost model, stored as XGBoost's own JSON."""

    def __init__(
        self, X: np.ndarray, y: np.ndarray, weight: np.ndarray, settings: dict[str, Any]
    ) -> None:
        rounds = settings.pop("n_estimators")
        rate = float(expit(base_log_odds(y, weight)))
        settings |= {"objective": "binary:logistic", "base_score": rate, "nthread": 1}
        bins = xgboost.QuantileDMatrix(X, y, max_bin=settings["max_bin"], nthread=1)
        bins.set_weight(weight)
        self.booster = xgboost.train(settings, bins, rounds)

    def __getstate__(self) -> dict[str, str]:
        return {"json": self.booster.save_raw("json").decode()}

    def __setstate__(self, state: dict[str, str]) -> None:
        self.booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(state["json"].encode()))

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        return self.booster.inplace_predict(X, predict_type="margin").astype(float)

    def gains(self) -> np.ndarray:
        found = self.booster.get_score(importance_type="total_gain")
        return np.array([found.get(f"f{j}", 0.0) for j in range(self.booster.num_features())])


class LightGBMTrees:
    """A LightGBM model in XGBoost's place."""

    def __init__(
        self, X: np.ndarray, y: np.ndarray, weight: np.ndarray, settings: dict[str, Any]
    ) -> None:
        rounds = settings.pop("n_estimators")
        settings |= {"objective": "binary", "num_threads": 1, "force_col_wise": True}
        booster = lightgbm.train(
            settings | {"verbosity": -1}, lightgbm.Dataset(X, y, weight=weight), rounds
        )
        self.member = BoosterMember(booster, 0.0)

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        return self.member.log_odds(X)

    def gains(self) -> np.ndarray:
        return self.member.booster.feature_importance("gain")


class Screening:
    """One booster per fold. New rows get the mean of their log-odds.

    ``gains`` is each column's share of the boosters' total gain. Without a booster, all columns
    rank alike and every prediction is the base rate.
    """

    def __init__(self, booster: Booster, settings: TreeSettings, seed: int) -> None:
        self.booster, self.settings, self.seed = booster, settings.model_dump(), seed

    def fit_predict(
        self, X: np.ndarray, y: np.ndarray, weight: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """Each row's log-odds from the booster that did not see its fold."""
        self.base = base_log_odds(y, weight)
        self.trees: list[XGBoostTrees | LightGBMTrees] = []
        out_of_fold, gains = np.full(len(y), self.base), np.zeros(X.shape[1])
        kind = XGBoostTrees if self.booster == "xgboost" else LightGBMTrees
        for fold in np.unique(folds) if self.booster != "none" and X.shape[1] else ():
            held = folds == fold
            if len(np.unique(y[~held])) == 2:
                settings = self.settings | {"seed": self.seed + int(fold)}
                self.trees.append(kind(X[~held], y[~held], weight[~held], settings))
                out_of_fold[held] = self.trees[-1].log_odds(X[held])
                gains += self.trees[-1].gains()
        self.gains = gains / (gains.sum() or 1)
        return out_of_fold

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        if not self.trees:
            return np.full(len(X), self.base)
        return np.mean([trees.log_odds(X) for trees in self.trees], axis=0)
