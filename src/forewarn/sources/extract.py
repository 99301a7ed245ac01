"""From a sheet to the typed rows of each layout that it has."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources import cells
from forewarn.sources.codes import stock_code
from forewarn.sources.layout import Layout, normalise
from forewarn.sources.sheets import Sheet
from forewarn.tables import ADVERSE_OR_DISCLAIMED, CLEAN, EMPHASIS, QUALIFIED

DATE_FIELDS = ("period_end", "date", "published_on", "listed_on", "left_on")
TEXT_FIELDS = (
    *("firm_id", "name", "name_before", "industry", "industry_2001", "sector", "format"),
    *("scope", "change", "state", "status", "currency"),
)
# Tried in order, because 保留意见 is part of 无保留意见.
OPINIONS = {
    "否定|无法|拒绝": ADVERSE_OR_DISCLAIMED,
    "^(标准)?无保留(意见)?$": CLEAN,
    "无保留": EMPHASIS,
    "保留": QUALIFIED,
    "^未?经审计$": None,
}


def extract(sheet: Sheet, layouts: Sequence[Layout]) -> dict[Layout, pd.DataFrame]:
    """The rows of each layout found, indexed by file and row number."""
    for at, row in enumerate(sheet.top):
        header = [normalise(cell) for cell in row]
        found = {layout: fields for layout in layouts if (fields := layout.locate(header))}
        if found:
            break
    else:
        return {}
    wanted = sorted({header.index(name) for fields in found.values() for name in fields.values()})
    body = sheet.cells(at, wanted)
    tables = {}
    for layout, fields in found.items():
        raw = pd.DataFrame({field: body[header.index(name)] for field, name in fields.items()})
        raw = _records(raw, layout)
        table = pd.DataFrame(index=raw.index)
        for field, name in fields.items():
            try:
                table[field] = _parser(field, layout)(raw[field])
            except cells.CellError as error:
                raise ForewarnError(
                    f"{sheet.name}, row {error.row}, column {row[header.index(name)]}: {error}"
                ) from None
        table = layout.derive(table) if layout.derive else table
        tables[layout] = pd.concat({sheet.name: table}, names=["file", "row"])
    return tables


def _records(raw: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Without CSMAR's rows of Chinese names and units."""
    keys = raw[list(layout.required)].head(2).astype("str")
    labels = [row for row, key in keys.iterrows() if not key.str.contains(r"\d").any()]
    return raw.drop(index=labels)


def _parser(field: str, layout: Layout) -> Callable[[pd.Series], pd.Series]:
    if field == "firm_id" and layout.a_share:
        return lambda raw: cells.map_distinct(cells.texts(raw), stock_code, "str")
    if field == "audit_opinion":
        return lambda raw: cells.map_distinct(cells.texts(raw), _opinion, "float64")
    if field in DATE_FIELDS:
        return cells.dates
    return cells.texts if field in TEXT_FIELDS else cells.numbers


def _opinion(text: str) -> int | None:
    for pattern, opinion in OPINIONS.items():
        if re.search(pattern, text):
            return opinion
    raise ValueError("is not an audit opinion. Use the vendor's wording, such as 标准无保留意见.")
