"""Rules of thumb as classifiers, so that they can stand in the same backtest."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from forewarn.models._base import LogOddsClassifier, rising_line


class SingleScoreClassifier(LogOddsClassifier):
    """Ranks by X's first column, such as Altman's Z'', and fits a logistic curve to it.

    The score is compressed first, which keeps its order and stops outliers from flattening the
    curve. A missing score counts as the training median.

    Parameters
    ----------
    riskier : {"high", "low"}, optional
        Which end of the score its author calls risky. By default the training rows decide.
    """

    def __init__(self, *, riskier: Literal["high", "low"] | None = None) -> None:
        self.riskier = riskier

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.poor_score = True
        return tags

    def _compressed(self, values: np.ndarray) -> np.ndarray:
        return np.nan_to_num(np.arcsinh((values[:, 0] - self.centre_) / self.spread_))

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.check_settings()
        values, target = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        known = values[~np.isnan(values[:, 0]), 0]
        low, self.centre_, high = np.quantile(known if len(known) else 0, [0.25, 0.5, 0.75])
        self.spread_ = (high - low) or 1.0
        scores, target = self._compressed(values), self._encode_target(target)
        learned = 1 if scores[target == 1].mean() >= scores.mean() else -1
        sign = {"high": 1, "low": -1, None: learned}[self.riskier]
        slope, intercept = rising_line(sign * scores, target, rescale=True)
        self.line_ = (sign * slope, intercept)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        slope, intercept = self.line_
        return slope * self._compressed(values) + intercept
