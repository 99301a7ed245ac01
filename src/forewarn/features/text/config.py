"""The ``text`` parameters."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveInt

from forewarn.config import Config

LATEST_VERSION = 2


def _listed(given: Any) -> Any:
    """``--params`` cannot hold a list, so one path may stand alone."""
    return [given] if isinstance(given, str) else given


class TextConfig(Config):
    """How documents become features, and how the feature sets are compared.

    Attributes
    ----------
    word_lists
        The user's own copies of sentiment dictionaries.
    keep_announcements
        Whether to keep the sentences that speak of a designation, delisting or bankruptcy filing.
    keep_order
        Whether the tokens of a large corpus keep every word in its place, and are not condensed.
    version
        The edition of forewarn's own word lists, of the way the user's are read, and of what
        counts as an announcement. It rises whenever the same document would measure differently,
        so that a saved model can keep its own.
    study_years
        The latest backtest years on which the feature sets are compared.
    study_refits
        Whether that comparison refits for each year, or fits once, before the first.
    """

    word_lists: Annotated[tuple[Path, ...], BeforeValidator(_listed)] = ()
    keep_announcements: bool = False
    keep_order: bool = False
    version: int = Field(default=LATEST_VERSION, ge=1, le=LATEST_VERSION)
    study_years: PositiveInt = 3
    study_refits: bool = False
