"""The model for a hazard whose events are too few to learn anything else from."""

from typing import Self

import numpy as np
import pandas as pd

from forewarn.models._base import LogOddsClassifier, base_log_odds


class BaseRateClassifier(LogOddsClassifier):
    """Gives every row the training rows' rate of events, with half an event added (Jeffreys)."""

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.classes_ = np.array([0, 1])
        self.log_odds_ = base_log_odds(y)
        return self

    def decision_function(self, X: pd.DataFrame) -> np.ndarray:
        return np.full(len(X), self.log_odds_)

    def contributions(self, X: pd.DataFrame) -> np.ndarray:
        return np.column_stack([np.zeros(X.shape), self.decision_function(X)])
