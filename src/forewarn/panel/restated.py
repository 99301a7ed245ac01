"""Further targets: what each annual report shows, tested under every entry of the rules.

Real designations are few, and most were made under rules since abolished. Asking of every past
report whether it would fail today's tests gives decades of examples of a rule that is a year old.
These columns are the future of the rows before them: never use them as features.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from forewarn.indicators.reports import PublicReports, scoring_dates
from forewarn.rules import TESTED_ITEMS, Reports, Rule, failed_tests, incomplete, limits_in_force
from forewarn.tables import KEY, QUALIFIED, Provenance

# A loss beyond this share of assets counts as trouble.
DEEP_LOSS = 0.15
# So does losing this share of the market value in a year.
COLLAPSE = 0.8
# In place of the number of an entry of the rules.
TROUBLE = -1

_COLUMNS = {
    "firm_id": "str",
    "fiscal_year": "int16",
    "entry": "int16",
    "applies_from": "int16",
    "known_from": "int16",
    "failed": "bool",
}


def further_targets(
    statements: pd.DataFrame,
    firms: pd.DataFrame,
    provenance: Provenance,
    *,
    rules: Sequence[Rule],
    scoring_date: str,
) -> pd.DataFrame:
    """Whether each annual report shows trouble, and whether it fails each entry of the rules.

    Trouble is a qualified opinion or worse, negative equity, or a loss over 15% of assets. The
    rules count only where the event is ST. Elsewhere a firm can run losses for years unharmed, so
    trouble is the loss of 80% of its market value, where that is known.

    Parameters
    ----------
    statements, firms
        The canonical tables.
    provenance
        Of the labels. Undated rows have no further targets.
    rules
    scoring_date
        The day on which each fiscal year is scored, as ``"04-30"``.

    Returns
    -------
    DataFrame
        For each report, by ``firm_id`` and ``fiscal_year``, a row whose ``entry`` is ``TROUBLE``
        and one for each entry for its board. A higher entry replaces a lower one from the fiscal
        year ``applies_from``. ``failed`` is the answer, and ``known_from`` the first fiscal year
        on whose scoring date both the report and the entry were public.
    """
    annual = statements[(statements["period_end"].dt.month == 12) & provenance.dated]
    if annual.empty:
        return pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
    keys = annual[["firm_id"]].assign(
        fiscal_year=annual["period_end"].dt.year.astype("int64"),
        known_from=_first_scored(annual["available_on"], scoring_date),
    )
    report = _as_first_known(annual, keys, scoring_date)
    parts = [keys.assign(entry=TROUBLE, applies_from=0, failed=_in_trouble(report(0)))]
    if provenance.event != "st":
        parts[0]["failed"] = _collapsed(report).fillna(parts[0]["failed"])
    else:
        parts += _under_each_entry(keys, report, firms, rules, scoring_date)
    complete = ~incomplete(report(0), keys["known_from"]) & report(0)["total_assets"].notna()
    table = pd.concat([part[complete[part.index]] for part in parts], ignore_index=True)
    return table[list(_COLUMNS)].astype(_COLUMNS)


def _first_scored(days: pd.Series, scoring_date: str) -> np.ndarray:
    """The first fiscal year whose scoring date is not before each day."""
    years = pd.Series(range(days.min().year - 3, days.max().year + 2))
    return years.to_numpy()[scoring_dates(years, scoring_date).searchsorted(days)]


def _as_first_known(annual: pd.DataFrame, keys: pd.DataFrame, scoring_date: str) -> Reports:
    """Each report and those before it, as they stood on its first scoring date."""
    rows = keys.assign(fiscal_year=keys["known_from"])[KEY]
    public = PublicReports(
        annual, rows.assign(scored_on=scoring_dates(rows["fiscal_year"], scoring_date))
    )
    late = keys["known_from"] - keys["fiscal_year"]
    items = [*TESTED_ITEMS, "total_assets", "market_value"]
    return cache(lambda years_later: public.report(years_later - late, 12, items))


def _in_trouble(report: pd.DataFrame) -> pd.Series:
    return (
        (report["audit_opinion"] >= QUALIFIED)
        | (report["parent_equity"] < 0)
        | (report["parent_profit"] < -DEEP_LOSS * report["total_assets"])
    )


def _collapsed(report: Reports) -> pd.Series:
    """Missing without both years' market values."""
    left = report(0)["market_value"] / report(-1)["market_value"]
    return (left < 1 - COLLAPSE).astype("boolean").where(left.notna())


def _under_each_entry(
    keys: pd.DataFrame,
    report: Reports,
    firms: pd.DataFrame,
    rules: Sequence[Rule],
    scoring_date: str,
) -> list[pd.DataFrame]:
    facts = firms.set_index("firm_id").reindex(keys["firm_id"]).set_axis(keys.index)
    years_listed = keys["fiscal_year"] - facts["listed_on"].dt.year
    parts = []
    for entry, rule in enumerate(sorted(rules, key=lambda r: (r.first_fiscal_year, r.announced))):
        limits = limits_in_force([rule], facts["board"], rule.first_fiscal_year)
        announced = _first_scored(pd.Series([pd.Timestamp(rule.announced)]), scoring_date)[0]
        tested = keys.assign(
            entry=entry,
            applies_from=rule.first_fiscal_year,
            known_from=keys["known_from"].clip(lower=announced),
            failed=failed_tests(limits, report, years_listed).any(axis=1),
        )
        parts.append(tested[facts["board"].isin(rule.boards)])
    return parts
