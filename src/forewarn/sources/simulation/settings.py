"""The settings of the demo market."""

from typing import Literal, Self

from pydantic import Field, model_validator

from forewarn.config import Config


class DemoConfig(Config):
    """The size, span and file format of the demo market.

    Annual reports cover ``first_year`` to ``last_year``. Interim reports and events run to the
    end of the following year, as in a download made on the next New Year's Day.
    """

    firms: int = Field(default=1000, ge=10, le=50_000)
    first_year: int = Field(default=2005, ge=2002)
    last_year: int = Field(default=2022, le=2050)
    seed: int = Field(default=0, ge=0)
    # For speed, "mixed" keeps xlsx for the company list and the ST events, and has parquet prices.
    file_format: Literal["mixed", "csv", "xlsx"] = "mixed"

    @model_validator(mode="after")
    def _years_are_in_order(self) -> Self:
        if self.last_year < self.first_year:
            raise ValueError("last_year is before first_year")
        return self
