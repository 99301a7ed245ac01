"""A block of ``sources.tables`` for a table that is not recognised, guessed from its cells."""

import re
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

import pandas as pd
import yaml

from forewarn.sources.codes import A_SHARE, stock_code
from forewarn.sources.formats import cells
from forewarn.sources.formats.sheets import Sheet
from forewarn.sources.layouts.fields import YES_OR_NO
from forewarn.sources.layouts.layout import normalise
from forewarn.sources.layouts.line_names import line
from forewarn.tables import ITEMS

SAMPLE_ROWS, LEAST_ROWS = 2000, 20
# What each column is usually called, the surest names first.
NAMES = {
    "firm": (
        "(?:ts|stock|security|firm|company)?code|firmid|companyid|stkcd|gvkey|permno|cik|.*代码",
        "tic|ticker|symbol|firm|company|(?:firm|company)name|公司|企业|.*[简名]称|id",
    ),
    "year": (
        "datadate|accper|enddate|statdate|reportdate|periodend|报告期|报告日期?|.*截止日期",
        "f(?:iscal)?y(?:ear)?|year|time|period|.*年度|年份?|date|日期",
    ),
    "available_on": ("pubdate|f?anndate|rdq|filingdate|availableon|公告日期|披露日期",),
    "event_date": (r"(?:bankruptcy|default|failure|event)(?:date|year)|filed|(?:破产|违约)日期",),
    "event": (
        r".*(?:bankrupt|default|distress|fail|insolven|破产|违约|困境).{0,8}|(?:is|是否)?st",
        "class|label|target|event|outcome|status(?:label)?|y|标签",
    ),
}
ENGLISH_ITEMS = {
    **{normalise(item): item for item in ITEMS if not item.startswith("audit")},
    **{"assets": "total_assets", "liabilities": "total_liabilities", "sales": "revenue"},
    **{"netincome": "net_profit", "profit": "net_profit", "totalequity": "equity"},
}


def suggestion(file: str, sheet: Sheet) -> str | None:
    """YAML that describes the sheet, with a comment where only the user can know. None if it
    has neither firms and years nor an outcome."""
    sample = _sample(sheet)
    named = {} if sample.empty else _named(sample)
    if not ({"firm", "year"} <= named.keys() or {"event", "event_date"} & {*named}):
        return None
    table: dict[str, Any] = {"file": PurePosixPath(file).name}
    if sheet.name != file:
        table["sheet"] = sheet.title
    table |= named
    if "event" in table:
        table |= _event(sample[table["event"]], dated="year" in table)
    if "year" in table:
        table |= _panel(sample, table)
    return _written(table)


def _sample(sheet: Sheet) -> pd.DataFrame:
    """The first rows as text, under the first row that is about as full as any."""
    rows = [[str(cell).strip() for cell in row] for _, row in islice(sheet.rows(), SAMPLE_ROWS)]
    filled = [sum(map(bool, row)) for row in rows]
    at = next((at for at, count in enumerate(filled) if count > max(filled) / 2), None)
    if at is None:
        return pd.DataFrame()
    body = pd.DataFrame([row for row in rows[at + 1 :] if len(row) == len(rows[at])])
    body = body.set_axis(rows[at][: body.shape[1]], axis=1)
    return body.loc[:, ~body.columns.duplicated()].apply(cells.texts)


def _named(sample: pd.DataFrame) -> dict[str, str]:
    named: dict[str, str] = {}
    for setting, patterns in NAMES.items():
        free = [column for column in sample if column not in named.values()]
        fits = (c for pattern in patterns for c in free if re.fullmatch(pattern, normalise(c)))
        if column := next(fits, None):
            named[setting] = column
    if "event_date" in named and "firm" in named:
        named.pop("event", None)
        return named if "year" in named else {key: named[key] for key in ("firm", "event_date")}
    named.pop("event_date", None)
    if not {"firm", "year"} <= named.keys():
        named = {key: named[key] for key in named.keys() & {"event"}}
    if "event" not in named:
        # Research tables keep their outcome at one end.
        ends = (column for column in sample.columns[[-1, 0]] if column not in named.values())
        if len(sample) >= LEAST_ROWS and (
            column := next((c for c in ends if _is_flag(sample[c])), None)
        ):
            named["event"] = column
    return named


def _is_flag(values: pd.Series) -> bool:
    return bool(values.notna().any() and values.dropna().str.casefold().isin(YES_OR_NO).all())


def _event(values: pd.Series, dated: bool) -> dict[str, Any]:
    settings: dict[str, Any] = {"event_timing": "next_year"} if dated else {}
    if _is_flag(values) or values.isna().all():
        return settings
    if cells.mostly_numbers(values) and values.nunique() > 2:
        return settings | {"threshold": "< 0"}
    return settings | {"positive": [values.value_counts().idxmin()]}


def _panel(sample: pd.DataFrame, table: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    firms, periods = sample[table["firm"]], sample[table["year"]].dropna()
    written_out = firms.dropna()[lambda codes: codes.str.len() >= 6]
    if 2 * written_out.map(stock_code).astype("str").str.fullmatch(A_SHARE).sum() > len(firms):
        settings["st"] = True
    ends = periods.groupby([firms, periods.str.extract(r"((?:19|20)\d\d)")[0]]).nunique()
    if (ends > 2).any():
        settings["quarterly"] = "year_to_date"
    items: dict[str, str] = {}
    for column in sample.columns.difference(list(map(str, table.values())), sort=False):
        item = found.field if (found := line(column)) else ENGLISH_ITEMS.get(normalise(column))
        if item in ITEMS:
            items.setdefault(item, column)
    return settings | ({"items": items} if items else {})


COMMENTS = {
    "event_timing": "or same_year, or after_last_row",
    "threshold": "which scores are events",
    "positive": "the values that are events",
    "st": "the firms are A-shares, and any event is ST",
    "quarterly": "or single, if each row holds one quarter's flows",
}


def _written(table: dict[str, Any]) -> str:
    lines = []
    for setting, value in table.items():
        flow = yaml.safe_dump(
            {setting: value},
            allow_unicode=True,
            default_flow_style=True,
            sort_keys=False,
            width=10_000,
        )
        comment = f"  # {COMMENTS[setting]}" if setting in COMMENTS else ""
        lines.append(flow.strip()[1:-1] + comment)
    return "    - " + "\n      ".join(lines)


def advice(blocks: list[str]) -> str:
    """What to tell a user whose tables have these suggestions."""
    return (
        "Check this guess from the columns, and put it in conf/local/parameters.yml:\n\n"
        "sources:\n  tables:\n" + "\n".join(blocks)
    )
