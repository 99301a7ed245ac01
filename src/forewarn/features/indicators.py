"""The indicator table: every firm-year as it looked on its scoring date."""

from collections.abc import Mapping, Sequence

import pandas as pd
from pandas.api.types import is_datetime64_dtype, is_integer_dtype, is_string_dtype

from forewarn.errors import ForewarnError
from forewarn.events import events_by_year, nearest_event
from forewarn.indicators import Indicator
from forewarn.indicators.formulas import LARGEST, Formulas
from forewarn.indicators.reports import PublicReports
from forewarn.rules import Rule, failed_tests, less_exemptions, limits_in_force
from forewarn.tables import DESIGNATED, KEY, RESTORED, Market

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


def finite(table: pd.DataFrame) -> pd.DataFrame:
    """A division by zero leaves a value missing, as in the formulas."""
    floats = table.select_dtypes("floating")
    beyond = (floats.abs() >= LARGEST).fillna(False)
    return table.assign(
        **{name: floats[name].mask(beyond[name]) for name in floats.columns[beyond.any()]}
    )


def _supplied(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The vendor's and the user's columns for each row, where public on its scoring date."""
    if "available_on" in table:
        scored_on = table[KEY].merge(rows, on=KEY, how="left")["scored_on"].to_numpy()
        table = table[table["available_on"] <= scored_on]
    joined = rows[KEY].merge(finite(table), on=KEY, how="left", validate="one_to_one")
    return joined.drop(columns=[*KEY, "available_on"], errors="ignore").set_axis(rows.index)


def _profile(rows: pd.DataFrame, facts: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Age, board and earlier distress, as of 31 December: any later status is the label."""
    onsets = events_by_year(events, DESIGNATED)
    onsets = onsets.assign(count=onsets.groupby("firm_id").cumcount() + 1)
    restored = nearest_event(rows, events_by_year(events, RESTORED), later=False)["date"]
    age = facts["years_listed"]
    since = (rows["fiscal_year"] - restored.dt.year).clip(upper=SPELL_MEMORY)
    return pd.DataFrame(
        {
            "age": age.where(age >= 0),
            "growth_board": facts["board"].ne("main").astype(float).where(facts["board"].notna()),
            "earlier_spells": nearest_event(rows, onsets, later=False)["count"].fillna(0),
            "years_since_spell": since.fillna(SPELL_MEMORY),
        }
    )


def _facts(rows: pd.DataFrame, firms: pd.DataFrame) -> pd.DataFrame:
    facts = firms.set_index("firm_id").reindex(rows["firm_id"]).set_axis(rows.index)
    return facts.assign(years_listed=rows["fiscal_year"] - facts["listed_on"].dt.year)


def triggers(
    rows: pd.DataFrame, reports: PublicReports, firms: pd.DataFrame, rules: Sequence[Rule]
) -> pd.DataFrame:
    """For each row, which of the exchange's tests its annual report fails."""
    facts = _facts(rows, firms)
    limits = limits_in_force(rules, facts["board"], rows["fiscal_year"], rows["scored_on"])
    return failed_tests(limits, reports.tested, facts["years_listed"])


def indicator_table(
    rows: pd.DataFrame,
    market: Market,
    sources: Sequence[pd.DataFrame] = (),
    *,
    indicators: Mapping[str, Indicator],
    rules: Sequence[Rule],
    through: int = 9,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The indicators and own columns of each of ``rows``, and its ``triggers``.

    ``rows`` are firm-years with ``at_risk`` and ``scored_on``. ``sources`` are further tables of
    ``firm_id``, ``fiscal_year``, perhaps ``available_on``, and any columns. Interim reports count
    ``through`` that month.
    """
    _check_sources(sources, rows, {*market.ratios, *indicators})
    facts, reports = _facts(rows, market.firms), PublicReports(market.statements, rows, through)
    failed, on_board = triggers(rows, reports, market.firms, rules), facts["board"].notna()
    next_limits = less_exemptions(
        limits_in_force(rules, facts["board"], rows["fiscal_year"] + 1, rows["scored_on"]),
        lambda k: reports.tested(k + 1),
        facts["years_listed"] + 1,
    )
    vendor = market.ratios.assign(fiscal_year=market.ratios["period_end"].dt.year.astype("int64"))
    tables = (vendor.drop(columns="period_end"), *sources)
    supplied = pd.concat([_supplied(table, rows) for table in tables], axis=1)
    profile = _profile(rows, facts, market.events)
    formulas = Formulas(
        rows,
        reports,
        indicators,
        supplied,
        firm=profile.assign(tests_failed=failed.sum(axis=1).where(on_board)),
        rule=next_limits.where(on_board),
    )
    computed = pd.DataFrame({name: formulas[name] for name in indicators}, dtype="float32")
    own = supplied.drop(columns=list(indicators), errors="ignore")
    return pd.concat([rows[KEY], computed, own], axis=1), pd.concat([rows[KEY], failed], axis=1)
