"""The last resort for labels: the exchanges' financial tests, applied to the statements."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.rules import Rule, exchange_rules, failed_tests, incomplete, limits_in_force
from forewarn.sources.events.spells import (
    Labels,
    a_year_later,
    exits,
    last_complete_year,
    spell_events,
    with_state_before,
)
from forewarn.tables import DESIGNATED, KEY, Market, years_earlier

RULE_SOURCE = "the exchanges' financial rules applied to the statements, not actual designations"


def tested_reports(
    statements: pd.DataFrame, firms: pd.DataFrame, rules: Sequence[Rule] | None
) -> pd.DataFrame:
    """The annual reports of listed firms, with ``after``: whether the report fails a test.

    One that is not ``decided`` lacks an item, and fails no test on the others.
    """
    annual = statements[statements["period_end"].dt.month == 12]
    annual = annual.assign(
        fiscal_year=annual["period_end"].dt.year,
        parent_profit=annual["parent_profit"].fillna(annual["net_profit"]),
        parent_equity=annual["parent_equity"].fillna(annual["equity"]),
        revenue=annual["revenue"].fillna(annual["total_revenue"]),
    )
    reports = annual.merge(firms[["firm_id", "board", "listed_on"]])
    reports = reports[~(reports["listed_on"] > reports["period_end"])]
    by_year, keys = annual.set_index(KEY), pd.MultiIndex.from_frame(reports[KEY])
    year = reports["fiscal_year"]
    failed = failed_tests(
        limits_in_force(exchange_rules() if rules is None else rules, reports["board"], year),
        lambda later: by_year.reindex(years_earlier(keys, -later)).set_axis(reports.index),
        year - reports["listed_on"].dt.year,
    ).any(axis=1)
    return reports[[*KEY, "period_end"]].assign(
        date=reports["available_on"],
        after=failed,
        decided=(failed & reports["parent_profit"].notna()) | ~incomplete(reports, year),
    )


def _spells(decided: pd.DataFrame, firms: pd.DataFrame) -> pd.DataFrame:
    return spell_events(with_state_before(decided, healthy_at_first=True), firms)


def rule_labels(
    statements: pd.DataFrame, firms: pd.DataFrame, rules: Sequence[Rule] | None
) -> Labels | None:
    """A firm is designated when it publishes a failing report, and restored by a passing one."""
    reports = tested_reports(statements, firms, rules)
    if (decided := reports[reports["decided"]]).empty:
        return None
    last_year = last_complete_year(decided["period_end"])
    return Labels(
        RULE_SOURCE,
        pd.concat([_spells(decided, firms), exits(reports, last_year)]),
        frozenset(decided["firm_id"]),
        last_year + 1,
        states=reports[["firm_id", "decided"]].assign(date=a_year_later(reports["period_end"])),
    )


@dataclass(frozen=True)
class RuleAgreement:
    """Designations in the years that follow an annual report. A match is the same firm and year."""

    actual: int
    derived: int
    matched: int

    @property
    def precision(self) -> float:
        """The share of rule-derived designations that really happened."""
        return self.matched / self.derived if self.derived else float("nan")

    @property
    def recall(self) -> float:
        """The share of real designations that the rules give."""
        return self.matched / self.actual if self.actual else float("nan")


def rule_agreement(
    market: Market, rules: Sequence[Rule] | None = None, fiscal_years: Collection[int] = ()
) -> RuleAgreement:
    """Compare rule-derived designations with a market's real ones, for non-financial firms.

    Parameters
    ----------
    market
        It must have real ST designations.
    rules
        By default, the exchanges'.
    fiscal_years
        The annual reports to count. By default, all whose following year is observed.
    """
    about = market.provenance
    if about.event != "st" or about.label_source in (None, RULE_SOURCE):
        raise ForewarnError(
            "There are no real ST designations to compare the rules with. "
            "Add ST events or name changes to the input folder."
        )
    firms = market.firms[market.firms["labelled"] & ~market.firms["financial"]]
    reports = tested_reports(market.statements, firms, rules).query("decided")
    observed = reports[reports["fiscal_year"] < about.observed_through]
    if fiscal_years:
        observed = observed[observed["fiscal_year"].isin(fiscal_years)]
    years = set(zip(observed["firm_id"], observed["fiscal_year"] + 1, strict=True))
    actual, derived = (
        _designation_years(events) & years for events in (market.events, _spells(reports, firms))
    )
    return RuleAgreement(len(actual), len(derived), len(actual & derived))


def _designation_years(events: pd.DataFrame) -> set[tuple[str, int]]:
    designations = events[events["kind"] == DESIGNATED]
    return set(zip(designations["firm_id"], designations["date"].dt.year, strict=True))
