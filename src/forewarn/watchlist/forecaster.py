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

from forewarn.features.inputs import FeatureConfig, build_features
from forewarn.indicators import Indicator
from forewarn.panel.grades import HealthGrades

BLEND = "blend"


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
    """One model's final fits by horizon, each a pipeline from raw features to a probability."""

    name: str
    features: dict[str, Any]
    columns: list[str]
    fits: dict[int, Pipeline]

    def inputs(
        self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame], known: Mapping[str, Indicator]
    ) -> pd.DataFrame:
        """X for the given firm-years. A column that the tables lack is missing throughout."""
        built = build_features(rows, tables, FeatureConfig(**self.features), known, scoring=True)
        return built.reindex(columns=self.columns)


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

    @property
    def horizons(self) -> list[int]:
        return list(self.members[0].fits)

    def hazards(
        self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame], known: Mapping[str, Indicator]
    ) -> pd.DataFrame:
        """One column per horizon, indexed by firm and fiscal year."""
        inputs = [member.inputs(rows, tables, known) for member in self.members]
        pairs = list(zip(self.members, inputs, strict=True))
        hazards = {
            h: blend([member.fits[h].predict_proba(X)[:, 1] for member, X in pairs])
            for h in self.horizons
        }
        return pd.DataFrame(hazards, index=inputs[0].index, dtype=float)
