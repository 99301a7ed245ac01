"""The papers' measures, from rows of ``label``, ``probability`` and ``alert``."""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from forewarn.evaluation.metrics import point_measures

FALSE_ALARM_RATES = np.linspace(0, 1, 201)
SAME_YEARS = "auc_same_years"
SAME_YEARS_EVENTS = "events_same_years"


def auc(scores: pd.DataFrame) -> float:
    """Missing unless both outcomes occur."""
    label = scores["label"]
    return roc_auc_score(label, scores["probability"]) if label.nunique() == 2 else np.nan


def measure(scores: pd.DataFrame) -> dict[str, float]:
    """Precision is 0 where no firm is flagged, as in the papers. Type I is a missed event."""
    label, probability = scores["label"], scores["probability"]
    figures = point_measures(scores)
    if label.any():
        figures["average_precision"] = average_precision_score(label, probability)
    return figures | {"auc": auc(scores), "precision": np.nan_to_num(figures["precision"])}


def roc(scores: pd.DataFrame) -> np.ndarray:
    """The recall at each of ``FALSE_ALARM_RATES``."""
    if scores["label"].nunique() < 2:
        return np.full(len(FALSE_ALARM_RATES), np.nan)
    false_rate, recall, _ = roc_curve(scores["label"], scores["probability"])
    return np.interp(FALSE_ALARM_RATES, false_rate, recall)
