"""The user's own tables, as layouts made from their configuration."""

from fnmatch import fnmatchcase
from pathlib import PurePosixPath

import pandas as pd

from forewarn.sources.config import OwnTable, SourceConfig
from forewarn.sources.layouts.layout import OWN, Layout, Role, normalise
from forewarn.sources.signal_config import SignalTable

FLAT_YEAR_END = pd.Timestamp("2000-12-31")
# Never features. Row numbers follow the label in a sorted file; the names and statuses that
# vendors add are as of the download; the rest are the canonical tables' own columns.
NEVER_FEATURES = (
    *("", "Unnamed: 0", "__index_level_0__", "index", "id"),
    *("name", "Stknme", "ShortName", "SECURITY_NAME_ABBR", "证券简称", "股票简称"),
    *("status", "Statco", "Statdt", "list_status", "LISTING_STATE", "delist_date", "STPT"),
    *("IfCorrect", "DeclareDate", "UPDATE_DATE"),
    *("firm_id", "fiscal_year", "period_end", "available_on"),
)


def own_layouts(config: SourceConfig) -> dict[Layout, OwnTable]:
    """A layout for each configured table. An event column is a feature of none of them."""
    events = [name for table in config.tables for name in (table.event, table.event_date) if name]
    layouts = {_documents(table): table for table in config.tables if table.text}
    for table in config.tables:
        if not table.text or table.event or table.event_date or table.items:
            layouts[_layout(table, events)] = table
    return layouts


def _documents(table: OwnTable) -> Layout:
    named = {
        "firm_id": table.firm,
        "period_end": table.year,
        "text": table.text,
        "published_on": table.available_on,
    }
    mapped = {field: column for field, column in named.items() if column}
    return Layout(f"{table.file} (text)", Role.DOCUMENTS, mapped)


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
    never = {*map(normalise, NEVER_FEATURES)} - {*map(normalise, table.categorical)}
    all_but = never | {
        *map(normalise, [*mapped.values(), *events, *table.ignore, table.text or ""])
    }
    # Requiring these too catches a misspelling, which would let an ignored column in.
    listed = {
        OWN + name: name for name in (*table.ignore, *table.categorical, *(table.terms or ()))
    }
    features = role is not Role.EVENT_LIST
    return Layout(
        table.file,
        role,
        mapped | listed if features else mapped,
        a_share=table.st,
        timing="next_year" if role is Role.FLAT else table.event_timing,
        positive=table.positive,
        all_but=frozenset(all_but) if features else None,
        categorical=frozenset(map(normalise, table.categorical)),
        terms=table.terms,
    )


def names_file(table: OwnTable | SignalTable, name: str) -> bool:
    """Whether the table's ``file`` is this path, or the end of it."""
    pattern = PurePosixPath(table.file.replace("\\", "/").casefold())
    tail = "/".join(name.casefold().split("/")[-len(pattern.parts) :])
    return tail == str(pattern) or fnmatchcase(tail, str(pattern))


def as_one_year(rows: pd.DataFrame) -> pd.DataFrame:
    """A flat table as a panel in which each row is a firm, numbered from 1."""
    firm_id = pd.array(range(1, len(rows) + 1)).astype("str")
    return rows.assign(firm_id=firm_id, period_end=FLAT_YEAR_END.as_unit("us"))
