"""The final fit, with all that it needs to score again. These classes are the saved format.

Their fields are plain data. Changing one needs a new ``model_file.FORMAT_VERSION`` and a migration.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.pipeline import Pipeline

from forewarn.columns import FINANCIAL, Column
from forewarn.evaluation.folds import REST_OF_YEAR
from forewarn.features.inputs import gather_inputs, with_shared_documents
from forewarn.panel.grades import HealthGrades
from forewarn.rules import Rule
from forewarn.tables import DEADLINES

BLEND = "blend"
# The month that ends the latest interim report due on each scoring date.
INTERIM_DUE = {day: month for month, (_, day) in DEADLINES.items() if month < 12}


def log_odds(probability: np.ndarray) -> np.ndarray:
    """Finite even for a model that answers exactly 0 or 1."""
    return logit(np.clip(probability, 1e-12, 1 - 1e-12))


def blend(probabilities: Sequence[np.ndarray]) -> np.ndarray:
    """The mean on the log-odds scale, on which the models' contributions also add up."""
    if len(probabilities) == 1:
        return probabilities[0]
    return expit(np.mean([log_odds(probability) for probability in probabilities], axis=0))


@dataclass
class FittedModel:
    """One model's final fits, each a pipeline from raw features to a probability.

    Attributes
    ----------
    fits
        By horizon, those for the backtest's scoring date.
    other_fits
        Those for other days: by the month that ends a firm's latest interim report (0 for none),
        then by horizon.
    reform_fits
        By the day on which new rules were announced, the fits that take over then, laid out alike.
    """

    name: str
    features: dict[str, Any]
    columns: list[str]
    fits: dict[int, Pipeline]
    other_fits: dict[int, dict[int, Pipeline]] = field(default_factory=dict)
    reform_fits: dict[str, dict[int, dict[int, Pipeline]]] = field(default_factory=dict)

    def inputs(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """X for the given firm-years. A column that the tables lack is missing throughout."""
        return with_shared_documents(gather_inputs(rows, tables, self.columns))


@dataclass
class Forecaster:
    """The model behind a watchlist, or the several that it blends.

    Attributes
    ----------
    fiscal_year
        The year it was fitted to score. Its training outcomes run to the end of that year.
    provenance
        Of the training data.
    formulas
        The formula behind each indicator when it was fitted.
    previous_risk
        By firm, the risk shown a year earlier, from the model of that time.
    reference
        By indicator, the training rows' decile ``edges`` and the ``shares`` between them, with
        the share of missing values last.
    sample
        The ``industries`` and the listed ``firms`` that training was restricted to, if any.
    grader
        The clusters behind K-means labels.
    rules, steps
        The exchanges' rules behind its indicators, and the ``step_version`` of each panel step.
    text_version
        Names the default word lists behind its sentiment and text.
    opens
        The day of the year on which a list moves on to the next fiscal year. None for a model that
        was fitted for its scoring date alone.
    event_days
        By day of the year, the number of first-year events that it learned from.
    past_lists
        The columns of the backtest's lists as they would have been shown, and the ``months``
        from a list to each event.
    """

    name: str
    members: list[FittedModel]
    fiscal_year: int
    scoring_date: str
    provenance: dict[str, Any]
    formulas: dict[str, str]
    previous_risk: dict[str, float]
    reference: dict[str, dict[str, list[float]]]
    sample: dict[str, list[str]] = field(default_factory=dict)
    grader: HealthGrades | None = None
    rules: list[dict[str, Any]] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    text_version: int = 1
    opens: str | None = None
    event_days: dict[str, int] = field(default_factory=dict)
    past_lists: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def horizons(self) -> list[int]:
        return list(self.members[0].fits)

    @property
    def text_lags(self) -> set[int]:
        """The years back for which it reads sentiment or text. 0 is the fiscal year itself."""
        columns = (Column.parse(name) for member in self.members for name in member.columns)
        return {column.lag for column in columns if column.feature_set != FINANCIAL}

    def fits_of(self, member: FittedModel, day: str = "") -> dict[int, dict[int, Pipeline]]:
        """All of a member's fits for a day, by interim month and horizon."""
        fits = member.other_fits | {INTERIM_DUE[self.scoring_date]: member.fits}
        reform = max(
            (announced for announced in member.reform_fits if announced <= day), default=""
        )
        newer = member.reform_fits.get(reform, {})
        return {month: own | newer.get(month, {}) for month, own in fits.items()}

    def learned(self, rule: Rule) -> bool:
        """Whether its fits know the entry. One for any day knows those of its first year."""
        announced, year = str(rule.announced), self.fiscal_year + 1
        in_time = (
            announced < f"{year + 1}-{self.opens}"
            if self.opens
            else announced <= f"{year}-{self.scoring_date}"
        )
        return in_time and any(rule == Rule(**entry) for entry in self.rules)

    def nearest_fit(self, interim: int, horizon: int) -> tuple[int, int]:
        """The interim month and horizon of the fit for a firm with reports through that month.

        A horizon that was not fitted takes the next shorter one, whose hazard for a weak firm is
        higher. A fit that expects a report the firm lacks is used only if there is no other.
        """
        fits = self.fits_of(self.members[0])
        fitted = {h for by_horizon in fits.values() for h in by_horizon}
        if horizon not in fitted:
            whole_years = sorted(fitted - {REST_OF_YEAR})
            horizon = max((h for h in whole_years if h < horizon), default=whole_years[0])
        months = sorted(month for month in fits if horizon in fits[month])
        return max((month for month in months if month <= interim), default=months[0]), horizon
