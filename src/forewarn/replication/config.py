"""The ``replicate`` parameters."""

from typing import Literal, NamedTuple

from pydantic import Field, PositiveInt

from forewarn.features.inputs import OWN
from forewarn.research.config import MatchConfig, Names, TailShare


class Budget(NamedTuple):
    """How much is fitted. None is no limit, and ``light`` shrinks the ensembles and networks."""

    splits: int | None
    years: int | None
    max_rows: int | None
    grid_points: int
    light: bool


PRESETS = {
    "quick": Budget(splits=2, years=3, max_rows=2000, grid_points=3, light=True),
    "full": Budget(splits=None, years=None, max_rows=None, grid_points=50, light=False),
}


class ReplicateConfig(MatchConfig):
    """``docs/replicate.md`` describes these. A limit that is None is the preset's."""

    preset: Literal["quick", "full"] = "quick"
    experiments: Names | None = None
    also: Names = Field(default=["cascade"])
    add: Names = Field(default_factory=list)
    splits: PositiveInt | None = None
    years: PositiveInt | None = None
    max_rows: int | None = Field(default=None, ge=200)
    grid_points: PositiveInt | None = None
    variables: Names = Field(default=["paper", OWN], min_length=1)
    winsorise: TailShare = 0.01

    def budget(self) -> Budget:
        given = self.model_dump(include=set(Budget._fields), exclude_none=True)
        return PRESETS[self.preset]._replace(**given)
