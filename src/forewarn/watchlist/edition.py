"""What one watchlist is: its model, its date and its data."""

from typing import Self

import pandas as pd

from forewarn.config import Config
from forewarn.tables import Provenance


class Edition(Config):
    """Saved as a table of one row, so that later nodes need not open the model.

    Attributes
    ----------
    ranked_by
        The horizons whose hazards make up the risk.
    as_of, years_ranked
        The list's day, and the years after its fiscal year that the risk covers.
    on_last_report, due_year
        How many firms are ranked although the folder lacks their annual report of that year.
    borrowed_horizon
        Whether a horizon that was not fitted had another stand in for it.
    trained_for
        The fiscal year that the model was fitted to score.
    target, data
        Of the labels that the model learned, and of the folder that is scored.
    missing_inputs
        Columns that the model learned from and that no ranked firm has.
    interim_behind
        Whether many firms' latest interim report is older than the one due by the list's day.
    events_behind, uncovered
        Whether the events stop before the list's day, and how many ranked firms they leave out.
    new_rules
        Whether the exchanges' rules have changed since those that the model learned.
    firms, firms_in_training
        How many are ranked now, and were on the list before ``trained_for``.
    """

    model: str
    members: list[str]
    horizons: list[int]
    ranked_by: list[int]
    trained_for: int
    fiscal_year: int
    scoring_date: str
    target: Provenance
    data: Provenance
    missing_inputs: list[str]
    interim_behind: bool
    firms: int
    firms_in_training: int
    as_of: str | None = None
    years_ranked: list[int] | None = None
    on_last_report: int = 0
    due_year: int | None = None
    borrowed_horizon: bool = False
    events_behind: bool = False
    uncovered: int = 0
    new_rules: bool = False

    @property
    def simulated(self) -> bool:
        return self.target.simulated or self.data.simulated

    @property
    def st_event(self) -> bool:
        return self.target.event == "st"

    @property
    def clustered(self) -> bool:
        return "K-means" in (self.target.label_source or "")

    @property
    def scored_on(self) -> str:
        return self.as_of or f"{self.fiscal_year + 1}-{self.scoring_date}"

    @property
    def covers_from(self) -> str:
        first = self.fiscal_year + max((self.years_ranked or self.ranked_by)[0], 1)
        return max(self.scored_on, f"{first}-01-01")

    @property
    def covers_until(self) -> str:
        return f"{self.fiscal_year + max((self.years_ranked or self.ranked_by)[-1], 1)}-12-31"

    @property
    def thin(self) -> bool:
        """Whether the folder holds too little of the market for percentiles to mean the same."""
        return self.firms < self.firms_in_training / 2

    @property
    def status_behind(self) -> bool:
        """Whether the folder's events stop too early to say who is at risk."""
        behind = self.events_behind or (self.data.observed_through or 0) < self.fiscal_year
        return self.data.dated and not self.clustered and behind

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([self.model_dump()])

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        return cls.model_validate_json(frame.iloc[0].to_json())
