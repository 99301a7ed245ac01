"""Labels: whether a firm's next designation falls in a given later year."""

from typing import Literal

import numpy as np
import pandas as pd

from forewarn.config import Config
from forewarn.errors import ForewarnError
from forewarn.events import events_by_year, nearest_event
from forewarn.indicators.reports import scoring_dates
from forewarn.panel.grades import KMeansConfig
from forewarn.tables import DESIGNATED, KEY, LEFT, Provenance

HORIZONS = (1, 2, 3, 4, 5)
KMEANS = "kmeans"


class LabelConfig(Config):
    """``observed_through`` overrides the last complete year inferred from the events.

    With the ``source`` kmeans, the event is entering the warning cluster that ``kmeans`` defines.
    """

    source: Literal["events", "kmeans"] = "events"
    kmeans: KMeansConfig = KMeansConfig()
    observed_through: int | None = None


def observed_through(provenance: Provenance, chosen: int | None) -> int:
    """The last calendar year whose designations are all known.

    The user may vouch for the year in which the source ends, but for none that it never reaches.
    """
    if provenance.observed_through is None:
        raise ForewarnError(
            "The input folder has no record of distress events, so there is nothing to learn "
            "from. Add ST events, name changes or an event column; docs/data.md lists them. "
            "Or set labels.source to kmeans (docs/factor_bp.md)."
        )
    if chosen is not None and chosen > provenance.observed_through + provenance.ends_mid_year:
        raise ForewarnError(
            f"labels.observed_through is {chosen}, but the events are complete only through "
            f"{provenance.observed_through}, and unknown years would count as healthy. Add the "
            "later events, or choose an earlier year."
        )
    return provenance.observed_through if chosen is None else chosen


def outcomes(
    rows: pd.DataFrame,
    firms: pd.DataFrame,
    events: pd.DataFrame,
    scoring_date: str,
    last_year: int,
    unobserved: pd.DataFrame,
) -> pd.DataFrame:
    """What followed each at-risk firm-year. These columns are the future: never use as features.

    ``designated_on`` and ``left_on`` are the next such events after the fiscal year.
    ``designated_early`` and ``left_early`` mark those that had come by the scoring date.
    ``unobserved_in`` is the firm's first later year in the market's table ``unobserved``.
    """
    table = rows.loc[rows["at_risk"], KEY].reset_index(drop=True)
    scored_on = scoring_dates(table["fiscal_year"], scoring_date)
    designated = nearest_event(table, events_by_year(events, DESIGNATED), later=True)["date"]
    left = nearest_event(table, events_by_year(events, LEFT), later=True)["date"]
    if designated.isna().all():
        raise ForewarnError(
            "No firm at risk ever has a distress event, so there is nothing to learn from. Check "
            "that the events and the statements use the same firm codes, and that the download "
            "did not filter out ST firms."
        )
    return table.assign(
        designated_on=designated,
        left_on=left,
        designated_early=designated <= scored_on,
        left_early=left <= scored_on,
        labelled=table["firm_id"].isin(firms.loc[firms["labelled"], "firm_id"]),
        observed_through=last_year,
        unobserved_in=_first_unobserved(table, unobserved),
    )


def _first_unobserved(table: pd.DataFrame, unobserved: pd.DataFrame) -> pd.Series:
    years = unobserved.assign(fiscal_year=unobserved["year"]).sort_values("year")
    return nearest_event(table, years, later=True)["year"].astype(float)


def why_unlabelled(table: pd.DataFrame, horizon: int) -> pd.Series:
    """For each row of ``outcomes``, why it has no label at this horizon; missing if it has one."""
    target = table["fiscal_year"] + horizon
    reasons = [
        (~table["labelled"], "not covered by the label source"),
        (target > table["observed_through"], "outcome not yet observed"),
        (table["designated_on"].dt.year < target, "designated earlier"),
        (table["left_on"].dt.year < target, "left the market earlier"),
        # Events that were seen go too, or these rows would have too high a rate of them.
        (target >= table.get("unobserved_in", np.inf), "a gap in the label source"),
    ]
    return pd.Series(np.nan, index=table.index, dtype="str").case_when(reasons)


def label(table: pd.DataFrame, horizon: int) -> pd.Series:
    """1 if the next designation is in fiscal year + horizon, 0 if not, missing if unknown."""
    hit = table["designated_on"].dt.year == table["fiscal_year"] + horizon
    return hit.astype(float).where(why_unlabelled(table, horizon).isna())
