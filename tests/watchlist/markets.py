"""A small market, and a quick model that was trained on what was public in April 2021."""

from dataclasses import replace
from functools import cache

import pandas as pd

from forewarn import Study
from forewarn.features.recipe import Recipe
from forewarn.indicators import INDICATORS
from forewarn.watchlist.population import public_on
from tests.in_memory import demo_market, parameters

TRAINED_ON = "2021-04-30"


def market():
    return demo_market(firms=200, first_year=2010, last_year=2021)


@cache
def until(day):
    """The market as downloaded on that day."""
    day, whole = pd.Timestamp(day), market()
    provenance = whole.provenance.model_copy(update={"observed_through": day.year - 1})
    return replace(public_on(whole, day), provenance=provenance)


def study_of(data, **changes):
    settings = parameters(
        **{"horizons": "1-3", "n_jobs": 1, "backtest": {"min_events": 2}} | changes
    )
    return Study(data, settings, Recipe(INDICATORS, settings.rules, settings.sources.signals))


@cache
def model():
    return study_of(until(TRAINED_ON)).fit("logit")


def listed(data, day=None):
    return model().watchlist(study_of(data), day).set_index("firm_id")


@cache
def april():
    return listed(until(TRAINED_ON))


def without_reports(data, firm_ids, since):
    """The market less those firms' reports for periods that end on or after a day."""

    def kept(table):
        return table[~(table["firm_id"].isin(firm_ids) & (table["period_end"] >= since))]

    return replace(data, statements=kept(data.statements), ratios=kept(data.ratios))
