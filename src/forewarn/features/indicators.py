"""The indicator table: every firm-year as it looked on its scoring date."""

from collections.abc import Mapping, Sequence

import pandas as pd
from pandas.api.types import is_datetime64_dtype, is_integer_dtype, is_string_dtype

from forewarn.errors import ForewarnError
from forewarn.events import events_by_year, nearest_event
from forewarn.indicators import Indicator
from forewarn.indicators.formulas import Formulas
from forewarn.indicators.reports import PublicReports, scoring_dates
from forewarn.rules import Rule, failed_tests, less_exemptions, limits_in_force
from forewarn.tables import DESIGNATED, KEY, RESTORED

# Beyond this many years, an old spell and no spell at all read the same.
SPELL_MEMORY = 10


def _source_problem(table: pd.DataFrame, rows: pd.DataFrame, taken: set[str]) -> str | None:
    if not set(KEY) <= set(table) or table.duplicated(KEY).any():
        return "needs one row per firm_id and fiscal_year"
    if not (is_string_dtype(table["firm_id"]) and is_integer_dtype(table["fiscal_year"])):
        return "needs firm_id as text, such as '000001', and fiscal_year as a whole number"
    if len(table) and not table["firm_id"].isin(rows["firm_id"]).any():
        return f"has none of the statements' firms, whose codes look like {rows['firm_id'].iloc[0]}"
    if "available_on" in table and not is_datetime64_dtype(table["available_on"]):
        return "needs available_on as dates"
    if clashes := sorted(taken & set(table) - {*KEY, "available_on"}):
        return f"needs another name for {', '.join(clashes)}, which is taken"
    return None


def _check_sources(sources: Sequence[pd.DataFrame], rows: pd.DataFrame, taken: set[str]) -> None:
    for table in sources:
        if problem := _source_problem(table, rows, taken):
            columns = ", ".join(map(str, table.columns[:6]))
            raise ForewarnError(f"The feature source with columns {columns} {problem}.")
        taken = taken | set(table)


def _supplied(table: pd.DataFrame, rows: pd.DataFrame, scoring_date: str) -> pd.DataFrame:
    """The vendor's and the user's columns for each row, where public on its scoring date."""
    if "available_on" in table:
        table = table[table["available_on"] <= scoring_dates(table["fiscal_year"], scoring_date)]
    joined = rows[KEY].merge(table, on=KEY, how="left", validate="one_to_one")
    return joined.drop(columns=[*KEY, "available_on"], errors="ignore").set_axis(rows.index)


def _profile(rows: pd.DataFrame, facts: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Age, board and earlier distress, as of 31 December: any later status is the label."""
    onsets = events_by_year(events, DESIGNATED)
    onsets = onsets.assign(count=onsets.groupby("firm_id").cumcount() + 1)
    restored = nearest_event(rows, events_by_year(events, RESTORED), later=False)["date"]
    age = rows["fiscal_year"] - facts["listed_on"].dt.year
    since = (rows["fiscal_year"] - restored.dt.year).clip(upper=SPELL_MEMORY)
    return pd.DataFrame(
        {
            "age": age.where(age >= 0),
            "growth_board": facts["board"].ne("main").astype(float).where(facts["board"].notna()),
            "earlier_spells": nearest_event(rows, onsets, later=False)["count"].fillna(0),
            "years_since_spell": since.fillna(SPELL_MEMORY),
        }
    )


def indicator_table(
    rows: pd.DataFrame,
    firms: pd.DataFrame,
    statements: pd.DataFrame,
    ratios: pd.DataFrame,
    events: pd.DataFrame,
    *sources: pd.DataFrame,
    indicators: Mapping[str, Indicator],
    rules: Sequence[Rule],
    scoring_date: str,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The indicators and own columns of each of ``rows``, and the exchange tests that it fails.

    ``sources`` are further tables of ``firm_id``, ``fiscal_year``, perhaps ``available_on``, and
    any columns.
    """
    _check_sources(sources, rows, {*ratios, *indicators})
    facts = firms.set_index("firm_id").reindex(rows["firm_id"]).set_axis(rows.index)
    reports = PublicReports(statements, rows[KEY], scoring_date)
    year, board = rows["fiscal_year"], facts["board"]
    known_on = scoring_dates(year, scoring_date)
    years_listed = year - facts["listed_on"].dt.year
    failed = failed_tests(
        limits_in_force(rules, board, year, known_on), lambda k: reports.report(k, 12), years_listed
    )
    next_limits = less_exemptions(
        limits_in_force(rules, board, year + 1, known_on),
        lambda k: reports.report(k + 1, 12),
        years_listed + 1,
    )
    vendor = ratios.drop(columns="period_end").assign(fiscal_year=ratios["period_end"].dt.year)
    supplied = pd.concat([_supplied(t, rows, scoring_date) for t in (vendor, *sources)], axis=1)
    formulas = Formulas(
        rows,
        reports,
        indicators,
        supplied,
        firm=_profile(rows, facts, events).assign(
            tests_failed=failed.sum(axis=1).where(board.notna())
        ),
        rule=next_limits.where(board.notna()),
    )
    computed = pd.DataFrame({name: formulas[name] for name in indicators}, dtype="float32")
    own = supplied.drop(columns=list(indicators), errors="ignore")
    return pd.concat([rows[KEY], computed, own], axis=1), pd.concat([rows[KEY], failed], axis=1)
