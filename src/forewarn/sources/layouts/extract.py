"""From a sheet to the typed rows of each layout that it has."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.config import SourceConfig
from forewarn.sources.formats import cells
from forewarn.sources.formats.sheets import Sheet
from forewarn.sources.formats.units import stated_unit, unit_in_name, without_unit
from forewarn.sources.layouts.fields import Notation, parse_field
from forewarn.sources.layouts.layout import (
    FILTER,
    OWN,
    TERM,
    Layout,
    Role,
    Tables,
    normalise,
    with_role,
)
from forewarn.sources.layouts.own import VERSIONS
from forewarn.sources.layouts.text_dates import OTHER_DATE, may_date_texts, written_days

Fields = dict[str, list[int]]
# CSMAR puts Chinese names and units under the codes.
LABEL_ROWS = 2
# A number or a date, which no label row holds.
DATUM = rf"{cells.LOOKS_NUMERIC}|.*[0-9]{{4}}.*"
NO_FIELDS = "has none of the fields that forewarn reads"
# These convert their own amounts, but for the fields that have ``units``.
DATED_FACTS = (Role.PRICES, Role.ANNOUNCEMENTS, Role.SIGNAL)
# What comes before the unit in a remark about all the amounts, and not about one line.
OF_ALL_AMOUNTS = r"\(?(?:(?:备?注|说明):)?(?:除.*外,?)?(?:本表|以上)?(?:金额|货币)?"


@dataclass(frozen=True)
class Extract:
    """The rows of each layout of a sheet, indexed by file and row, and what was passed over."""

    tables: Tables
    note: str


def extract(
    sheet: Sheet, at: int, layouts: Sequence[Layout], config: SourceConfig
) -> Extract | None:
    """Read the sheet if one of its top rows is the header of some layout."""
    header = _header(sheet.top[at])
    found = {layout: fields for layout in layouts if (fields := layout.locate(header))}
    # A table whose class is its file names no column. Its header is its first full row.
    unnamed = [layout for layout in layouts if not layout.required]
    if unnamed and 2 * sum(map(bool, header)) > max(sum(c != "" for c in r) for r in sheet.top):
        found |= {layout: {} for layout in unnamed}
    alone = {layout: fields for layout, fields in found.items() if layout.alone}
    return _read(sheet, at, alone or _without_supplement(found), config) if found else None


def _header(row: Sequence[object]) -> list[str]:
    return [normalise(str(cell)) for cell in row]


def _without_supplement(found: dict[Layout, Fields]) -> dict[Layout, Fields]:
    """A cash flow statement is no income statement for repeating two of its lines."""
    if not any("operating_cash_flow" in fields for fields in found.values()):
        return found
    return {
        layout: fields
        for layout, fields in found.items()
        if not layout.supplement or set(fields) & set(layout.values) - layout.supplement
    }


def why_unknown(sheet: Sheet, layouts: Sequence[Layout], described: bool) -> str:
    """The columns that a described table lacks, or the one that a vendor's table lacks."""
    headers = [_header(row) for row in sheet.top]
    if not any(map(any, headers)):
        return "empty"
    lacks = Layout.lacks if described else Layout.near_miss
    misses = [(lacks(layout, header), layout) for header in headers for layout in layouts]
    absent, layout = min(misses, key=lambda miss: len(miss[0]) or math.inf)
    return f"lacks the column {' and '.join(absent)} of {layout.name}" if absent else NO_FIELDS


def _read(sheet: Sheet, at: int, found: dict[Layout, Fields], config: SourceConfig) -> Extract:
    titles = [str(cell).strip() for cell in sheet.top[at]]
    found = {layout: _with_own(layout, fields, titles) for layout, fields in found.items()}
    wanted = {i for fields in found.values() for positions in fields.values() for i in positions}
    everything = sheet.cells(at, sorted(wanted))
    firm = next((fields["firm_id"][0] for fields in found.values() if "firm_id" in fields), None)
    body, labels = _without_notes(_without_headers(everything, titles), firm)
    body = body.infer_objects()
    prose = {at for fields in found.values() for at in fields.get("text", [])}
    decimal = config.decimal or cells.decimal_mark(body[at] for at in body if at not in prose)
    units = _Units(_in_unit_row(labels), unit_in_titles(sheet.top, at), unit_in_names(sheet))
    reader = _FieldReader(sheet.name, titles, body, Notation(decimal, config.day_first), units)
    tables = {layout: reader.table(layout, found[layout]) for layout in found}
    for layout in with_role(tables, Role.DOCUMENTS):
        days = _other_dates(sheet, at, layout, found[layout]).reindex(body.index)
        fields = found[layout] | {OTHER_DATE + titles[i]: [i] for i in days}
        if len(days.columns):
            dated = body.drop(columns=days.columns, errors="ignore").join(days)
            tables[layout] = replace(reader, body=dated).table(layout, fields)
    notes = []
    if skipped := len(everything) - len(body):
        notes.append(f"skipped {skipped} rows of headings, notes or blanks")
    if unselected := len(body) - max(map(len, tables.values())):
        notes.append(f"left out {unselected} rows by where")
    if any(layout.all_but is not None for layout in found):
        used = {i for fields in found.values() for f in fields.keys() - VERSIONS for i in fields[f]}
        notes += [f"ignored {name or 'a column'}" for i, name in enumerate(titles) if i not in used]
    return Extract(tables, "; ".join(notes))


def _other_dates(sheet: Sheet, at: int, layout: Layout, fields: Fields) -> pd.DataFrame:
    """The columns of days that a table of texts has under names that its layout does not know."""
    mapped = set(chain(*fields.values()))
    others = [
        i
        for i, title in enumerate(_header(sheet.top[at]))
        if i not in mapped and title not in layout.other_facts and may_date_texts(title)
    ]
    columns = sheet.cells(at, others).items() if others else ()
    return pd.DataFrame({i: days for i, raw in columns if (days := written_days(raw)) is not None})


def unit_in_titles(top: Sequence[Sequence[object]], header: int) -> int | None:
    """The unit of the amounts, from a line above the header or a lone remark under it."""
    remarks = [row[0] for row in top[header + 1 :] if row and not any(row[1:])]
    lines = [*chain(*top[:header]), *filter(_is_about_all_amounts, remarks)]
    stated = (stated_unit(cell) for cell in lines if isinstance(cell, str))
    return next((power for power in stated if power is not None and power >= 0), None)


def _is_about_all_amounts(remark: object) -> bool:
    opening = re.sub(r"(?:单位[均为是:]|均?以[人千万百亿]).*", "", without_unit(remark))
    return bool(re.fullmatch(OF_ALL_AMOUNTS, opening))


def unit_in_names(sheet: Sheet) -> int | None:
    """The unit of the amounts, from the name of the sheet, its file or the nearest folder."""
    return next((power for power in map(unit_in_name, sheet.places) if power is not None), None)


def _in_unit_row(labels: pd.DataFrame) -> dict[int, int]:
    stated = {
        at: map(stated_unit, labels[at].dropna().astype("str")) for at in labels if len(labels)
    }
    return {at: power for at, powers in stated.items() for power in powers if power is not None}


def _with_own(layout: Layout, fields: Fields, titles: list[str]) -> Fields:
    """Add the unmapped columns of a user's table."""
    if layout.all_but is None:
        return fields
    own: Fields = {}
    ends = [fields[OWN + column][0] for column in layout.terms or ()]
    for at, title in enumerate(titles):
        if normalise(title) not in layout.all_but:
            is_term = bool(ends) and min(ends) <= at <= max(ends)
            own.setdefault(OWN + TERM * is_term + title, []).append(at)
    return {name: at for name, at in fields.items() if not name.startswith(OWN)} | own


def _without_headers(body: pd.DataFrame, titles: list[str]) -> pd.DataFrame:
    """Downloads appended to one file repeat its header. One in another order is no repeat."""
    repeats = pd.Series(True, body.index)
    for at in body:
        repeats &= body[at].isin([titles[at], f"\ufeff{titles[at]}"])
        if not repeats.any():
            return body
    return body if repeats.all() else body[~repeats]


def _without_notes(body: pd.DataFrame, firm: int | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Without blank rows, label rows and a footer such as 数据来源：Wind; and the label rows."""
    filled = body.notna().sum(axis=1)
    body, filled = body[filled > 0], filled[filled > 0]
    labels = body.head(sum(1 for _ in takewhile(partial(_is_label, firm), _first_rows(body))))
    unwanted = list(labels.index)
    if body.shape[1] > 1:
        last_lines = filled.index[filled[::-1].cummax()[::-1] == 1]
        lone_cells = [str(body.loc[number].dropna().iloc[0]).strip() for number in last_lines]
        unwanted += [
            n for n, text in zip(last_lines, lone_cells, strict=True) if not text[:1].isdigit()
        ]
    # Dropping nothing would still copy a column of documents.
    return body.drop(index=unwanted) if unwanted else body, labels


def _first_rows(body: pd.DataFrame) -> Iterator[pd.Series]:
    return (row.astype("str") for _, row in body.head(LABEL_ROWS).iterrows())


def _is_label(firm: int | None, row: pd.Series) -> bool:
    if row.str.fullmatch(DATUM).any():
        return False
    if firm is None:
        return any(stated_unit(cell) is not None for cell in row.dropna())
    return not row[[firm]].str.contains("[0-9]").any()


class _Units(NamedTuple):
    """The units that a sheet states: by column, and for all amounts in a title or a name."""

    columns: dict[int, int]
    amounts: int | None
    named: int | None


@dataclass(frozen=True)
class _FieldReader:
    """Parses a sheet's columns, and says where a bad cell is."""

    name: str
    titles: list[str]
    body: pd.DataFrame
    notation: Notation
    units: _Units

    def table(self, layout: Layout, fields: Fields) -> pd.DataFrame:
        if len(self.body) == layout.row_cap:
            raise ForewarnError(
                f"{self.name} has exactly {layout.row_cap:,} rows, the most that one reply holds, "
                "so records are probably missing. Fetch it in smaller pages, by offset."
            )
        body = self._selected(layout, fields)
        table = {
            name: self._field(body, name, positions, layout)
            for name, positions in fields.items()
            if not name.startswith(FILTER)
        }
        codes = [np.zeros(len(body), np.int8), np.arange(len(body))]
        index = pd.MultiIndex([[self.name], body.index], codes, names=["file", "row"])
        return pd.DataFrame(table, body.index).set_axis(index)

    def _selected(self, layout: Layout, fields: Fields) -> pd.DataFrame:
        """The rows that ``where`` asks for. Case and a code's leading zeros do not count."""
        body = self.body
        for column, values in layout.where.items():
            text = cells.texts(body[fields[FILTER + column][0]], missing=[]).fillna("")
            wanted = [value.casefold().lstrip("0") or value[:1] for value in values]
            body = body[text.str.casefold().str.replace(r"^0+(.)", r"\1", regex=True).isin(wanted)]
        return body

    def _field(
        self, body: pd.DataFrame, name: str, positions: list[int], layout: Layout
    ) -> pd.Series:
        notation = replace(self.notation, power=self._power(name, positions[0], layout))
        try:
            return parse_field(name, self._first_filled(body, positions), layout, notation)
        except cells.CellError as error:
            place = f"{self.name}, row {error.row}, column {self.titles[positions[0]]}"
            raise ForewarnError(f"{place}: {error}") from None

    def _power(self, name: str, at: int, layout: Layout) -> int:
        """The user's word on a column comes first, then the file's, the layout's and a name's."""
        if layout.role in DATED_FACTS and name not in layout.units:
            return 0
        powers = [layout.column_units.get(normalise(self.titles[at])), self.units.columns.get(at)]
        # A feature keeps the unit that its name shows.
        if not name.startswith(OWN) and layout.role is not Role.RATIOS and name != "price":
            powers += [stated_unit(self.titles[at]), self.units.amounts]
            powers += [layout.units.get(name), self.units.named]
        return next((power for power in powers if power is not None), layout.units.get(name, 0))

    def _first_filled(self, body: pd.DataFrame, positions: list[int]) -> pd.Series:
        raw = body[positions[0]]
        for at in positions[1:]:
            other = body[at]
            if normalise(self.titles[at]) == normalise(self.titles[positions[0]]):
                ours, theirs = cells.texts(raw), cells.texts(other)
                problem = f"differs from the other column {self.titles[at]}. Keep one of them."
                cells.reject(ours.notna() & theirs.notna() & (ours != theirs), ours, problem)
            if (blank := cells.blank(raw)).any():
                raw = (raw if raw.dtype == other.dtype else raw.astype(object)).mask(blank, other)
        return raw
