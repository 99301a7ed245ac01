"""What every group of settings shares."""

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Config(BaseModel):
    """Settings that refuse unknown keys, so that a misspelt one cannot pass unnoticed."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def _split_on_plus(given: object) -> object:
    if isinstance(given, str | int):
        return [name.strip() for name in str(given).split("+") if name.strip()]
    return [] if given is None else given


# Annotates a list. ``--params`` splits on commas, so there it is written as a+b.
PLUS_LIST = BeforeValidator(_split_on_plus)
