"""The user's own tables, as layouts made from their configuration."""

import operator
import re
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath

import pandas as pd

from forewarn.sources.config import THRESHOLD, OwnTable, SourceConfig, unit_power
from forewarn.sources.formats import cells
from forewarn.sources.layouts import compustat, tushare
from forewarn.sources.layouts.layout import FILTER, OWN, PERIOD, Drop, Layout, Role, normalise
from forewarn.sources.layouts.lines import year_to_date
from forewarn.sources.layouts.text_dates import PUBLISHED
from forewarn.tables import FLOW_ITEMS, date_in_year

FLAT_YEAR_END = pd.Timestamp("2000-12-31")
# Periods up to this number are counted from 2001. Beyond it they may be years such as 98.
LAST_NUMBERED_PERIOD = 50
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# The columns by which vendors tell the versions of a report apart.
VERSIONS = {
    **{column: column for column in compustat.STANDARD},
    **{"report_type": "report_type", "version_on": "f_ann_date", "update_flag": "update_flag"},
}
NEVER_FEATURES = (
    # Row numbers follow the label in a sorted file.
    *("", "Unnamed: 0", "__index_level_0__", "index", "id", "序号"),
    # Names, tickers and statuses are as of the download: a bankrupt firm's ticker ends in Q.
    *("name", "Stknme", "ShortName", "SECURITY_NAME_ABBR", "证券简称", "股票简称", "公司名称"),
    *("conm", "conml", "tic", "ticker", "gvkey", "cusip", "cik", "exchg", "stko", "最新股票名称"),
    *("status", "Statco", "Statdt", "list_status", "LISTING_STATE", "delist_date", "STPT"),
    *("costat", "dldte", "dlrsn", "dlstcd", "dlstdt", "dlret"),
    *("上市状态", "退市日期", "终止上市日期", "摘牌日期"),
    # A report's dates and versions show that it was repeated or corrected later.
    *("IfCorrect", "DeclareDate", "UPDATE_DATE", "NOTICE_DATE", "更新日期", "ann_date"),
    *("end_type", "datadate", "fyear", "fdate", "pdate", "upd", *VERSIONS.values()),
    # The canonical tables' own columns.
    *("firm_id", "fiscal_year", "period_end", "available_on"),
)


def own_layouts(config: SourceConfig) -> dict[Layout, OwnTable]:
    """A layout for each configured table. An event column is a feature of none of them."""
    events = [name for table in config.tables for name in (table.event, table.event_date) if name]
    layouts = {_documents(table, events): table for table in config.tables if table.text}
    for table in config.tables:
        if not table.text or table.gives_events or table.items:
            layout = _layout(table, events)
            layouts[layout] = table
            if table.quarterly and table.items:
                layouts[_interim_reports(layout, table)] = table
    return layouts


def _filters(table: OwnTable) -> dict[str, str]:
    return {FILTER + column: column for column in table.where}


def _documents(table: OwnTable, events: list[str]) -> Layout:
    named = {
        "firm_id": table.firm,
        "period_end": table.year,
        "text": table.text,
        "published_on": table.available_on,
    }
    mapped = {field: column for field, column in named.items() if column}
    taken = {*map(normalise, [*mapped.values(), *events])}
    published = tuple(column for column in PUBLISHED if normalise(column) not in taken)
    return Layout(
        f"{table.file} (text)",
        Role.DOCUMENTS,
        mapped | _filters(table),
        optional={} if table.available_on else {"published_on": published},
        other_facts=frozenset(map(normalise, [*events, *table.ignore])),
        where=table.where,
    )


def _layout(table: OwnTable, events: list[str]) -> Layout:
    named = {
        "firm_id": table.firm,
        "period_end": table.year,
        "event": table.event,
        "event_on": table.event_date,
        "published_on": table.available_on,
    }
    mapped = {field: column for field, column in named.items() if column} | table.items
    role = Role.PANEL if table.year else Role.EVENT_LIST if table.firm else Role.FLAT
    never = {*map(normalise, NEVER_FEATURES)} - {*map(normalise, table.categorical + table.keep)}
    settled = [column for column, values in table.where.items() if len(values) == 1]
    others = [*mapped.values(), *events, *table.ignore, *settled, table.text or ""]
    all_but = never | {*map(normalise, others)}
    # Requiring these too catches a misspelling, which would let an ignored column in.
    units = table.unit if isinstance(table.unit, dict) else {}
    listed = [*table.ignore, *table.categorical, *table.keep, *(table.terms or ()), *units]
    of_items = None if isinstance(table.unit, dict) else table.unit
    features = role is not Role.EVENT_LIST
    return Layout(
        table.file,
        role,
        mapped | {OWN + name: name for name in listed if features} | _filters(table),
        optional=VERSIONS if role is Role.PANEL else {},
        prepare=partial(_prepared, table) if role is Role.PANEL else None,
        a_share=table.st,
        timing="next_year" if role is Role.FLAT else table.event_timing,
        positive=table.positive,
        all_but=frozenset(all_but) if features else None,
        categorical=frozenset(map(normalise, table.categorical)),
        terms=table.terms,
        parsers={
            "period_end": partial(_periods, table),
            **({"event": partial(_beyond, table.threshold)} if table.threshold else {}),
        },
        units=dict.fromkeys(table.items, unit_power(of_items)) if of_items else {},
        column_units={normalise(column): unit_power(unit) for column, unit in units.items()},
        where=table.where,
        quarterly=table.quarterly is not None,
    )


def _interim_reports(panel: Layout, table: OwnTable) -> Layout:
    """A panel has a row a year, so the items of a quarterly table are read again as reports."""
    wanted = {*PERIOD, "published_on", *table.items}
    required = {field: column for field, column in panel.required.items() if field in wanted}
    required |= _filters(table)
    return replace(
        panel, name=f"{table.file} (quarters)", role=Role.ITEMS, required=required, all_but=None
    )


def _periods(table: OwnTable, raw: pd.Series, day_first: bool | None) -> pd.Series:
    """Dates and years, or periods numbered from 1."""
    text = cells.texts(raw)
    if not text.dropna().str.fullmatch(r"\d{1,3}").all() or text.isna().any():
        return cells.dates(raw, day_first)
    numbers = text.astype(int)
    if table.first_year is None:
        unclear = (numbers > LAST_NUMBERED_PERIOD) | table.st
        remedy = "is not a year. Write it in full, or set first_year to the year of period 1."
        cells.reject(unclear, raw, remedy)
    first_year = table.first_year or FLAT_YEAR_END.year + 1
    return date_in_year(numbers + first_year - 1, "12-31")


def _beyond(threshold: str, raw: pd.Series, day_first: bool | None) -> pd.Series:
    """Whether each score is an event. A missing score says nothing."""
    comparison, limit = re.findall(THRESHOLD, threshold)[0]
    score = cells.numbers(raw, cells.decimal_mark([raw]))
    return COMPARISONS[comparison](score, float(limit)).astype(float).where(score.notna())


def _prepared(table: OwnTable, rows: pd.DataFrame, drop: Drop) -> pd.DataFrame:
    rows = _standard_versions(rows, drop)
    if table.quarterly == "single":
        rows = year_to_date(rows, [item for item in FLOW_ITEMS if item in rows], drop)
    return rows


def _standard_versions(rows: pd.DataFrame, drop: Drop) -> pd.DataFrame:
    """Among the rows of one period, the one that the vendor's own layout would keep."""
    present = [field for field in VERSIONS if field in rows]
    if not present:
        return rows
    order = rows.reindex(columns=list(VERSIONS)).assign(report_type=tushare.preference(rows))
    for column, standard in compustat.STANDARD.items():
        order[column] = order[column].astype("str") != standard
    rank = order.groupby(list(order), dropna=False).ngroup()
    later = rank > rank.groupby([rows[key] for key in PERIOD]).transform("min")
    return drop(rows, later, "other version or format of the report").drop(columns=present)


def matches(pattern: str, name: str) -> bool:
    """Whether a pattern fits this path, or the end of it."""
    path = PurePosixPath(pattern.replace("\\", "/").casefold())
    tail = "/".join(name.casefold().split("/")[-len(path.parts) :])
    return tail == str(path) or fnmatchcase(tail, str(path))


def as_one_year(rows: pd.DataFrame) -> pd.DataFrame:
    """A flat table as a panel in which each row is a firm, numbered from 1."""
    firm_id = pd.array(range(1, len(rows) + 1)).astype("str")
    return rows.assign(firm_id=firm_id, period_end=FLAT_YEAR_END.as_unit("us"))
