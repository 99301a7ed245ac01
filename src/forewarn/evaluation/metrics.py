"""How good a backtest's scores are, with intervals that resample whole firms."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.typing import SeriesGroupBy
from pydantic import Field
from scipy import sparse
from sklearn.metrics import roc_curve

from forewarn.config import Config
from forewarn.tables import KEY

RESAMPLES = 500
COUNTS = ["rows", "events", "caught", "missed", "false_alarms", "cleared"]


class AlertConfig(Config):
    """Which firms are reviewed: the riskiest ``capacity`` share, or those worth the cost.

    ``cost_ratio`` is the cost of a missed event over that of a needless review. If it is set, a
    firm is an alert when its probability exceeds 1 / (1 + cost_ratio).
    """

    capacity: float = Field(default=0.05, gt=0, le=1)
    cost_ratio: float | None = Field(default=None, gt=0)


def _places(groups: SeriesGroupBy, config: AlertConfig) -> pd.Series:
    return np.ceil(config.capacity * groups.transform("count") - 1e-9)


def alerts(
    probability: pd.Series, cross_section: list[pd.Series], config: AlertConfig
) -> pd.Series:
    """Whether each row is an alert, among the rows scored with it. A tie goes to the first row."""
    if config.cost_ratio is not None:
        return probability > 1 / (1 + config.cost_ratio)
    groups = probability.groupby(cross_section)
    return groups.rank(ascending=False, method="first") <= _places(groups, config)


def alert_shares(
    probability: pd.Series, cross_section: list[pd.Series], config: AlertConfig
) -> pd.Series:
    """``alerts`` for measuring: rows that tie at the cut share the places that are left.

    That is the mean over all orders of the rows, so no measure depends on their order.

    >>> scores, year = pd.Series([0.9, 0.5, 0.5, 0.1]), [pd.Series([2020] * 4)]
    >>> alert_shares(scores, year, AlertConfig(capacity=0.5)).tolist()
    [1.0, 0.5, 0.5, 0.0]
    """
    if config.cost_ratio is not None:
        return alerts(probability, cross_section, config).astype(float)
    groups = probability.groupby(cross_section)
    above = groups.rank(ascending=False, method="min") - 1
    tied = groups.rank(ascending=False, method="max") - above
    return ((_places(groups, config) - above) / tied).clip(0, 1).fillna(0)


class FirmBootstrap:
    """One set of resamples of the firms. Sharing it between models makes comparisons paired."""

    def __init__(self, firm_ids: Iterable[str], seed: int = 0, resamples: int = RESAMPLES) -> None:
        self._firms = pd.Index(pd.Series(firm_ids).unique()).sort_values()
        n = len(self._firms)
        draws = np.random.default_rng(seed).integers(n, size=(resamples, n))
        # Column 0 counts every firm once, and so gives the estimate itself.
        counts = [np.ones(n), *(np.bincount(draw, minlength=n) for draw in draws)]
        self._counts = np.column_stack(counts)

    def _tally(self, bucket: np.ndarray, firm: np.ndarray, buckets: int) -> np.ndarray:
        shape = (buckets, len(self._firms))
        return sparse.csr_array((np.ones(len(firm)), (bucket, firm)), shape=shape) @ self._counts

    def mean(self, firm_ids: pd.Series, values: pd.Series) -> np.ndarray:
        """The mean of the values: estimate, then resamples."""
        firm, n = self._firms.get_indexer(firm_ids), len(self._firms)
        sums, sizes = np.bincount(firm, values, n), np.bincount(firm, minlength=n)
        with np.errstate(invalid="ignore"):
            return (sums @ self._counts) / (sizes @ self._counts)

    def ranking(self, scores: pd.DataFrame) -> dict[str, np.ndarray]:
        """AUC and average precision of ``firm_id, label, probability``: estimate, then resamples.

        Both depend only on how many healthy rows lie between the events' scores, so the rows are
        tallied by firm into those gaps once, and each resample is a matrix product.
        """
        firm = self._firms.get_indexer(scores["firm_id"])
        event, risk = scores["label"].to_numpy() == 1, -scores["probability"].to_numpy()
        cuts = np.unique(risk[event])
        # Even buckets lie between two cuts, odd ones on a cut.
        bucket = np.searchsorted(cuts, risk, "left") + np.searchsorted(cuts, risk, "right")
        events = self._tally(bucket[event] // 2, firm[event], len(cuts))
        healthy = self._tally(bucket[~event], firm[~event], 2 * len(cuts) + 1)
        caught, false_alarms = events.cumsum(axis=0), healthy.cumsum(axis=0)[1::2]
        precision = caught / np.maximum(caught + false_alarms, 1)
        with np.errstate(invalid="ignore"):
            share = events / events.sum(axis=0)
            beaten = 1 - (false_alarms - healthy[1::2] / 2) / healthy.sum(axis=0)
        if not event.any():
            share = beaten = precision = np.full((1, self._counts.shape[1]), np.nan)
        return {
            "auc": (share * beaten).sum(axis=0),
            "average_precision": (share * precision).sum(axis=0),
        }


def with_intervals(samples: dict[str, np.ndarray], prefix: str = "") -> dict[str, float]:
    """Each measure's estimate, and the ends of its 95% interval as ``_low`` and ``_high``."""
    figures: dict[str, float] = {}
    for name, values in samples.items():
        resampled = values[1:][~np.isnan(values[1:])]
        low, high = np.quantile(resampled, [0.025, 0.975]) if len(resampled) else (np.nan, np.nan)
        name = prefix + name
        figures |= {name: values[0], f"{name}_low": low, f"{name}_high": high}
    return figures


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


def repeats(scores: pd.DataFrame) -> int:
    """How often one model scored each firm-year: once out of time, more with random folds."""
    return int((scores[KEY] == scores[KEY].iloc[0]).all(axis=1).sum())


def point_measures(scores: pd.DataFrame) -> dict[str, float]:
    """Measures of ``label``, ``probability`` and ``alert``, which may be a share of one.

    A type I error is a missed event.
    """
    event, alert = scores["label"].to_numpy() == 1, scores["alert"].to_numpy(float)
    probability, events, healthy = scores["probability"].to_numpy(), event.sum(), (~event).sum()
    caught, false_alarms = alert[event].sum(), alert[~event].sum()
    missed, cleared = events - caught, healthy - false_alarms
    ks = np.nan
    if events and healthy:
        false_rate, true_rate, _ = roc_curve(event, probability)
        ks = (true_rate - false_rate).max()
    return {
        "rows": len(event),
        "events": int(events),
        "precision": _ratio(caught, alert.sum()),
        "recall": _ratio(caught, events),
        "f1": _ratio(2 * caught, alert.sum() + events),
        "type_i_error": _ratio(missed, events),
        "type_ii_error": _ratio(false_alarms, healthy),
        "accuracy": _ratio(caught + cleared, len(event)),
        "specificity": _ratio(cleared, healthy),
        "caught": caught,
        "missed": missed,
        "false_alarms": false_alarms,
        "cleared": cleared,
        "brier": float(np.mean((probability - event) ** 2)),
        "ks": ks,
        "predicted_over_observed": _ratio(probability.sum(), events),
    }


def compare_models(
    scores: pd.DataFrame, by: list[str], bootstrap: FirmBootstrap, leader: str | None = None
) -> pd.DataFrame:
    """Every measure for each model within each group. ``lead_*`` is the leader less the model."""
    rows = []
    for keys, group in scores.groupby(by, observed=True):
        models = dict(list(group.groupby("model", sort=False, observed=True)))
        ranking = {model: bootstrap.ranking(table) for model, table in models.items()}
        for model, table in models.items():
            row = {"model": model, **dict(zip(by, keys, strict=True))}
            row |= point_measures(table) | with_intervals(ranking[model])
            if leader in ranking:
                lead = {name: ranking[leader][name] - own for name, own in ranking[model].items()}
                row |= with_intervals(lead, "lead_")
            rows.append(row)
    return pd.DataFrame(rows)
