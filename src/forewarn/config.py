"""The base class of every group of settings."""

from pydantic import BaseModel, ConfigDict


class Config(BaseModel):
    """Settings that refuse unknown keys, so that a misspelt one cannot pass unnoticed."""

    model_config = ConfigDict(extra="forbid", frozen=True)
