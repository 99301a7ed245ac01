"""The canonical tables: what every reader produces and every later stage reads."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import pandas as pd

from forewarn.config import Config

KEY = ["firm_id", "fiscal_year"]

BALANCE_ITEMS = (
    "cash",
    "receivables",
    "other_receivables",
    "prepayments",
    "inventory",
    "current_assets",
    "fixed_assets",
    "construction_in_progress",
    "intangibles",
    "goodwill",
    "total_assets",
    "short_loans",
    "notes_payable",
    "payables",
    "other_payables",
    "taxes_payable",
    "wages_payable",
    "current_debt_due",
    "current_liabilities",
    "long_loans",
    "noncurrent_liabilities",
    "total_liabilities",
    "share_capital",
    "capital_reserve",
    "surplus_reserve",
    "undistributed_profit",
    "retained_earnings",
    "parent_equity",
    "equity",
)
# Year-to-date flows. Costs and impairment losses are positive.
FLOW_ITEMS = (
    "total_revenue",
    "revenue",
    "total_cost",
    "cost_of_sales",
    "selling_expense",
    "admin_expense",
    "research_expense",
    "finance_expense",
    "impairment",
    "depreciation",
    "investment_income",
    "nonoperating_income",
    "nonoperating_expense",
    "operating_profit",
    "ebit",
    "pretax_profit",
    "income_tax",
    "net_profit",
    "parent_profit",
    "recurring_profit",
    "cash_from_sales",
    "operating_cash_flow",
    "net_cash_flow",
)
ITEMS = (
    *BALANCE_ITEMS,
    *FLOW_ITEMS,
    "cash_equivalents",
    "market_value",
    "audit_opinion",
    "audit_disclaimed",
)

# The values of the ``audit_opinion`` item. The exchanges treat the worst two opinions alike, so
# they share a value; ``audit_disclaimed`` is 1 for a disclaimer (无法表示意见), else 0.
CLEAN, EMPHASIS, QUALIFIED, ADVERSE_OR_DISCLAIMED = 0, 1, 2, 3

# The values of ``events.kind``.
DESIGNATED, RESTORED, LEFT = "designated", "restored", "left"

# The statutory deadline of a report, by the month its period ends: (years later, month-day).
DEADLINES = {3: (0, "04-30"), 6: (0, "08-31"), 9: (0, "10-31"), 12: (1, "04-30")}

# The values of ``announcements.kind``, and the items that an announcement can give.
PRE_ANNOUNCEMENT, FLASH_REPORT = "pre-announcement", "flash report"
ANNOUNCED_ITEMS = ("revenue", "pretax_profit", "parent_profit", "recurring_profit", "parent_equity")
# What else it can give: revenue after deductions, net assets per share, and the profit at the top
# of its range.
ANNOUNCED_FIGURES = (*ANNOUNCED_ITEMS, "deducted_revenue", "equity_per_share", "highest_profit")

_DAY = "datetime64[us]"
# The tables that a folder need not give, by their columns and types.
COLUMNS = {
    "unobserved": {"firm_id": "str", "year": "int64", "reason": "str"},
    "names": {"firm_id": "str", "date": _DAY, "name": "str"},
    "prices": {"firm_id": "str", "date": _DAY}
    | dict.fromkeys(
        ["close", "total_return", "market_value", "float_value", "value_traded", "days_traded"],
        "float64",
    ),
    "announcements": {"firm_id": "str", "period_end": _DAY, "date": _DAY, "kind": "str"}
    | dict.fromkeys([*ANNOUNCED_FIGURES, "loss"], "float64"),
    "signals": {"signal": "str", "firm_id": "str", "date": _DAY, "value": "float64"}
    | {"since": _DAY, "until": _DAY, "exchanges": "str"},
}


def as_table(name: str, parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The parts' rows with just the ``COLUMNS`` of the named table, missing where they lack one."""
    columns = COLUMNS[name]
    typed = [part.reindex(columns=list(columns)).astype(columns) for part in parts]
    return pd.concat(typed or [pd.DataFrame(columns=list(columns))], ignore_index=True).astype(
        columns
    )


def empty_table(name: str) -> pd.DataFrame:
    return as_table(name, [])


class Provenance(Config):
    """What the reader learned about the data as a whole."""

    simulated: bool = False
    # ST is announced with the annual report, which makes horizon 1 no forecast.
    event: Literal["st", "other"] = "st"
    # None when the folder holds nothing to take labels from, which is enough for scoring.
    label_source: str | None = None
    # The last calendar year for which the label source is complete.
    observed_through: int | None = None
    # Whether the source also has records of the year after, which the user may vouch for.
    ends_mid_year: bool = False
    # False for a flat labelled table, which has no firms or years to walk forward through.
    dated: bool = True


@dataclass(frozen=True)
class Market:
    """One folder of raw files as canonical tables.

    A table without rows still has its columns. ``firm_id`` is text and dates are
    ``datetime64[us]`` throughout.

    Attributes
    ----------
    firms
        One row per firm: ``firm_id``, ``name``, ``industry``, ``exchange`` (SSE, SZSE or BSE),
        ``board`` (main, chinext, star or beijing), ``listed_on``, ``financial`` and ``labelled``
        (whether the label source covers the firm). Exchange and board follow from the code and
        are missing outside China. Name and industry are as of the download, so they are for
        display only. With a mapping of changed codes in the folder, ``former_codes`` too.
    statements
        One row per firm and period, consolidated: ``firm_id``, ``period_end``, ``available_on``
        and every one of ``ITEMS`` as floats, missing where the source has none.
    ratios
        One row per firm and fiscal year: ``firm_id``, ``period_end``, ``available_on``, then the
        vendor's indicators under their ids and the user's own columns (float or text) under
        their own names.
    events
        ``firm_id``, ``date``, ``kind``, in order of occurrence. ``DESIGNATED`` starts a spell of
        distress, ``RESTORED`` ends it, and ``LEFT`` is leaving the market for any reason. An
        event known only to the year is dated 31 December.
    documents
        ``firm_id``, ``fiscal_year``, ``available_on``, ``text``.
    selection
        ``table``, ``reason``, ``rows``: for each table the rows read, then those dropped.
        The table ``Reports`` leads from the rows that the tables of figures keep to the annual
        reports.
    files
        ``file``, ``layout``, ``rows``, ``note``: every file found. One that was not used has no
        layout, and the note says why.
    unobserved
        ``firm_id``, ``year``, ``reason``: the calendar years, up to ``observed_through``, in which
        the label source would not have shown the designation of a labelled firm.
    names
        ``firm_id``, ``date``, ``name``: each short name from the day it took effect. A firm's
        first is dated at or before its listing. A firm with no record of its names has no row.
    prices
        One row per firm and month with trading: ``firm_id``, ``date`` (the month's last day),
        ``close``, ``total_return`` (a fraction), ``market_value``, ``float_value`` and
        ``value_traded`` (all in yuan), and ``days_traded``.
    announcements
        Results announced ahead of their report: ``firm_id``, ``period_end``, ``date``, ``kind``,
        each of ``ANNOUNCED_FIGURES`` in yuan (the middle of a range), and ``loss``, which is 1 or 0
        even where no amount is given.
    signals
        The records of ``sources.signals``: ``signal``, ``firm_id``, ``date``, ``value``. As far as
        can be told on that date, the signal is complete from ``since`` to ``until``, for the
        ``exchanges`` named or, if that is missing, for all. A day on which the file has only rows
        that do not count has one row without a firm, which says just that.
    """

    firms: pd.DataFrame
    statements: pd.DataFrame
    ratios: pd.DataFrame
    events: pd.DataFrame
    documents: pd.DataFrame
    selection: pd.DataFrame
    files: pd.DataFrame
    provenance: Provenance
    unobserved: pd.DataFrame = field(default_factory=partial(empty_table, "unobserved"))
    names: pd.DataFrame = field(default_factory=partial(empty_table, "names"))
    prices: pd.DataFrame = field(default_factory=partial(empty_table, "prices"))
    announcements: pd.DataFrame = field(default_factory=partial(empty_table, "announcements"))
    signals: pd.DataFrame = field(default_factory=partial(empty_table, "signals"))


def periods_of(statements: pd.DataFrame, ratios: pd.DataFrame) -> pd.DataFrame:
    """The ``firm_id`` and ``period_end`` of every report, once each."""
    columns = ["firm_id", "period_end"]
    return pd.concat([statements[columns], ratios[columns]], ignore_index=True).drop_duplicates()


def years_earlier(keys: pd.MultiIndex, years: int) -> pd.MultiIndex:
    """Each (firm, fiscal year) that many years before. Lags go by year, never by row."""
    return keys.set_levels(keys.levels[1] - years, level=1)


def date_in_year(year: pd.Series, month_day: str) -> pd.Series:
    """The given day, as ``"04-30"``, of each year."""
    days = {y: pd.Timestamp(f"{y}-{month_day}") for y in year.unique()}
    return year.map(days).astype("datetime64[us]")


def statutory_deadline(period_end: pd.Series) -> pd.Series:
    """The day by which the report for each quarter end must be public."""

    def deadline(end: pd.Timestamp) -> pd.Timestamp:
        years_later, month_day = DEADLINES[end.month]
        return pd.Timestamp(f"{end.year + years_later}-{month_day}")

    return period_end.map({end: deadline(end) for end in period_end.unique()}).astype(
        "datetime64[us]"
    )
