"""The result of one backtest."""

from dataclasses import dataclass

import pandas as pd

_SHOWN = [
    *("model", "horizon", "rows", "events", "auc", "auc_low", "auc_high", "average_precision"),
    *("average_precision_low", "average_precision_high", "recall", "predicted_over_observed"),
]


@dataclass(frozen=True, repr=False)
class Backtest:
    """What ``Study.backtest`` returns. A notebook shows its main measures.

    Attributes
    ----------
    scores : DataFrame
        The rows and columns of ``backtest_scores.parquet``: ``model``, ``firm_id``,
        ``fiscal_year``, ``horizon``, ``label`` and ``probability``.
    metrics : DataFrame
        The catalog's ``metrics``: every measure, with 95% intervals that resample whole firms.

    Examples
    --------
    >>> list(study.backtest("logit", first_year=2020).scores)
    ['model', 'firm_id', 'fiscal_year', 'horizon', 'label', 'probability']
    """

    scores: pd.DataFrame
    metrics: pd.DataFrame

    def _summary(self) -> pd.DataFrame:
        overall = self.metrics[self.metrics["population"] == "all"]
        return overall[_SHOWN].round(3).astype(str).set_index("model").T

    def __repr__(self) -> str:
        return self._summary().to_string()

    def _repr_html_(self) -> str:
        return self._summary().to_html()
