"""From a sheet to the typed rows of each layout that it has."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.config import SourceConfig
from forewarn.sources.formats import cells
from forewarn.sources.formats.sheets import Sheet
from forewarn.sources.layouts.fields import Notation, parse_field
from forewarn.sources.layouts.layout import OWN, TERM, Layout, Tables, normalise

Fields = dict[str, list[int]]
# CSMAR puts Chinese names and units under the codes.
LABEL_ROWS = 2
# A number or a date, which no label row holds.
DATUM = rf"{cells.LOOKS_NUMERIC}|.*[0-9]{{4}}.*"
NO_FIELDS = "has none of the fields that forewarn reads"


@dataclass(frozen=True)
class Extract:
    """The rows of each layout of a sheet, indexed by file and row, and what was passed over."""

    tables: Tables
    note: str


def extract(sheet: Sheet, layouts: Sequence[Layout], config: SourceConfig) -> Extract:
    """Read the sheet from its first row that is the header of some layout."""
    headers = [[normalise(str(cell)) for cell in row] for row in sheet.top]
    for at, header in enumerate(headers):
        if found := {layout: fields for layout in layouts if (fields := layout.locate(header))}:
            alone = {layout: fields for layout, fields in found.items() if layout.alone}
            return _read(sheet, at, alone or found, config)
    return Extract({}, _why_unknown(headers, layouts))


def _why_unknown(headers: list[list[str]], layouts: Sequence[Layout]) -> str:
    if not any(map(any, headers)):
        return "empty"
    nearest = [(*layout.shortfall(header), layout) for header in headers for layout in layouts]
    count, absent, layout = max(nearest, key=lambda near: (near[0], -len(near[1])))
    if absent and (count >= 2 or len(layouts) == 1):
        return f"lacks the column {' and '.join(absent)} of {layout.name}"
    return NO_FIELDS


def _read(sheet: Sheet, at: int, found: dict[Layout, Fields], config: SourceConfig) -> Extract:
    titles = [str(cell).strip() for cell in sheet.top[at]]
    found = {layout: _with_own(layout, fields, titles) for layout, fields in found.items()}
    wanted = {i for fields in found.values() for positions in fields.values() for i in positions}
    everything = sheet.cells(at, sorted(wanted))
    firm = next((fields["firm_id"][0] for fields in found.values() if "firm_id" in fields), None)
    body = _without_notes(everything, firm).infer_objects()
    prose = {at for fields in found.values() for at in fields.get("text", [])}
    decimal = config.decimal or cells.decimal_mark(body[at] for at in body if at not in prose)
    reader = _FieldReader(sheet.name, titles, body, Notation(decimal, config.day_first))
    notes = []
    if skipped := len(everything) - len(body):
        notes.append(f"skipped {skipped} rows of headings, notes or blanks")
    if any(layout.all_but is not None for layout in found):
        notes += [
            f"ignored {title or 'a column'}" for i, title in enumerate(titles) if i not in wanted
        ]
    return Extract(
        {layout: reader.table(layout, found[layout]) for layout in found}, "; ".join(notes)
    )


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


def _without_notes(body: pd.DataFrame, firm: int | None) -> pd.DataFrame:
    """Without blank rows, label rows under the header, and a footer such as 数据来源：Wind."""
    filled = body.notna().sum(axis=1)
    body, filled = body[filled > 0], filled[filled > 0]
    unwanted = []
    if firm is not None:
        for number, row in body.head(LABEL_ROWS).iterrows():
            text = row.astype("str")
            if text.str.fullmatch(DATUM).any() or text[[firm]].str.contains("[0-9]").any():
                break
            unwanted.append(number)
    if body.shape[1] > 1:
        last_lines = filled.index[filled[::-1].cummax()[::-1] == 1]
        lone_cells = [str(body.loc[number].dropna().iloc[0]).strip() for number in last_lines]
        unwanted += [
            n for n, text in zip(last_lines, lone_cells, strict=True) if not text[:1].isdigit()
        ]
    # Dropping nothing would still copy a column of documents.
    return body.drop(index=unwanted) if unwanted else body


@dataclass(frozen=True)
class _FieldReader:
    """Parses a sheet's columns, and says where a bad cell is."""

    name: str
    titles: list[str]
    body: pd.DataFrame
    notation: Notation

    def table(self, layout: Layout, fields: Fields) -> pd.DataFrame:
        if len(self.body) == layout.row_cap:
            raise ForewarnError(
                f"{self.name} has exactly {layout.row_cap:,} rows, the most that one reply holds, "
                "so records are probably missing. Fetch it in smaller pages, by offset."
            )
        table = {name: self._field(name, positions, layout) for name, positions in fields.items()}
        return pd.concat({self.name: pd.DataFrame(table)}, names=["file", "row"])

    def _field(self, name: str, positions: list[int], layout: Layout) -> pd.Series:
        try:
            return parse_field(name, self._first_filled(positions), layout, self.notation)
        except cells.CellError as error:
            place = f"{self.name}, row {error.row}, column {self.titles[positions[0]]}"
            raise ForewarnError(f"{place}: {error}") from None

    def _first_filled(self, positions: list[int]) -> pd.Series:
        raw = self.body[positions[0]]
        for at in positions[1:]:
            raw, other = cells.texts(raw), cells.texts(self.body[at])
            if normalise(self.titles[at]) == normalise(self.titles[positions[0]]):
                differs = raw.notna() & other.notna() & (raw != other)
                problem = f"differs from the other column {self.titles[at]}. Keep one of them."
                cells.reject(differs, raw, problem)
            raw = raw.fillna(other)
        return raw
