"""The ``ablation`` and ``regression`` parameters. ``docs/research.md`` describes them."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from forewarn.config import PLUS_LIST, Config
from forewarn.evaluation.folds import headline
from forewarn.features.inputs import OWN
from forewarn.panel.labels import HORIZONS
from forewarn.tables import Provenance

Names = Annotated[list[str], PLUS_LIST]
TailShare = Annotated[float, Field(ge=0, lt=0.5)]


class MatchConfig(Config):
    """``match`` healthy firms for each event, of its industry and year, nearest in ``match_on``."""

    match: PositiveInt | None = None
    match_on: str = "size"


class VariableTestConfig(MatchConfig):
    """``variables`` are ids, sets, groups, signals or feature sets."""

    variables: Names = Field(default=[OWN], min_length=1)
    every_horizon: bool = False

    def tested_horizons(self, of_run: Iterable[int], provenance: Provenance) -> list[int]:
        """The run's horizons if they were narrowed. Of all five, just the headline one."""
        horizons = sorted({*of_run} & {*HORIZONS}) if provenance.dated else [1]
        if self.every_horizon or len(horizons) < len(HORIZONS):
            return horizons
        return [headline(horizons, provenance.event == "st")]


class AblationConfig(VariableTestConfig):
    """With ``rows`` known, both sides use only the firm-years that have one of the variables.

    ``auto`` does so where a variable's gaps foretell the event.
    """

    models: Names = Field(default=["cascade"], min_length=1)
    seeds: PositiveInt = 3
    rows: Literal["auto", "all", "known"] = "auto"


class RegressionConfig(VariableTestConfig):
    """Without ``controls`` or ``effects``, the usual ones are taken as far as the data has them."""

    controls: Names | None = None
    model: Literal["logit", "hazard"] = "logit"
    effects: Annotated[list[Literal["year", "industry"]], PLUS_LIST] | None = None
    winsorise: TailShare = 0.01
    parentheses: Literal["std_error", "z"] = "std_error"
