"""Restricting a study to some industries, or to a list of firms."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import pandas as pd
from pydantic import ConfigDict, StringConstraints

from forewarn.config import PLUS_LIST, Config
from forewarn.errors import ForewarnError
from forewarn.panel.rows import AT_RISK
from forewarn.sources.code_lists import read_firm_codes

_NOT_LISTED, _OTHER_INDUSTRY = "not in the list of firms", "in another industry"

_Industry = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class SampleConfig(Config):
    """Which firms are studied. With both settings, a firm must meet both.

    ``industries`` are the beginnings of names or codes, so that ``C`` takes in ``C39``.
    ``firms_file`` lists firm codes.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)

    industries: Annotated[tuple[_Industry, ...], PLUS_LIST] = ()
    firms_file: Path | None = None


def _in_industries(firms: pd.DataFrame, wanted: tuple[str, ...]) -> pd.Series:
    industry = firms["industry"].str.casefold()
    known = list(firms["industry"].value_counts().index)
    if not known:
        raise ForewarnError(
            "sample.industries is set, but the input folder gives no firm's industry. Add a list "
            "of firms (docs/data.md), or use sample.firms_file."
        )
    for name in wanted:
        if not industry.str.startswith(name.casefold()).any():
            offered = [other for other in known if name in other] or get_close_matches(name, known)
            raise ForewarnError(
                f"sample.industries: no firm's industry begins with {name}. The data has, for "
                f"example, {', '.join((offered or known)[:12])}."
            )
    return firms.loc[industry.str.startswith(tuple(name.casefold() for name in wanted)), "firm_id"]


def only_firms(rows: pd.DataFrame, kept: Iterable[str], why: str = _NOT_LISTED) -> pd.DataFrame:
    """The firm-years, with those of other firms no longer at risk."""
    status = rows["status"].where(rows["firm_id"].isin(kept), why)
    return rows.assign(status=status, at_risk=status == AT_RISK)


def firms_in_sample(rows: pd.DataFrame) -> list[str]:
    """The firms that ``restrict_sample`` kept, whether or not they were ever at risk."""
    return sorted(set(rows.loc[~rows["status"].isin([_NOT_LISTED, _OTHER_INDUSTRY]), "firm_id"]))


def restrict_sample(rows: pd.DataFrame, firms: pd.DataFrame, config: SampleConfig) -> pd.DataFrame:
    """The firm-years, with those outside the sample no longer at risk, and ``status`` why."""
    sample = rows
    if config.firms_file:
        sample = only_firms(sample, read_firm_codes(config.firms_file, firms))
    if config.industries:
        sample = only_firms(sample, _in_industries(firms, config.industries), _OTHER_INDUSTRY)
    if rows["at_risk"].any() and not sample["at_risk"].any():
        raise ForewarnError(
            "The sample holds no firm at risk. Widen sample.industries or sample.firms_file: a "
            "firm must meet both, and financial firms are never at risk."
        )
    return sample
