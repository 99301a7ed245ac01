"""The three shapes of a statement with line names, each turned into columns of reports.

Items run across under a header, or down beside the periods, or a wide sheet has a column for each
item and period.
"""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from forewarn.errors import ForewarnError
from forewarn.sources.formats import cells
from forewarn.sources.formats.delimited import damaged, is_note
from forewarn.sources.formats.sheets import Rows, Sheet
from forewarn.sources.formats.units import FOREIGN, stated_unit, unit_in_name, without_unit
from forewarn.sources.layouts.extract import unit_in_names, unit_in_titles
from forewarn.sources.layouts.line_names import Line, line

# So that a whole market's cells are never all held as Python objects.
CHUNK_ROWS = 20_000
# A statement names a line that is read within so many rows.
FIRST_ROWS = 200


class Column(NamedTuple):
    """One line's cells, a cell for each report. ``row`` is where it stands if items run down."""

    line: Line
    title: str
    cells: Sequence[object]
    row: int | None = None


Shape = Iterator[tuple[list[Column], Sequence[int]]]


@dataclass(frozen=True)
class Reports:
    """Some of a sheet's reports. ``rows`` numbers them, and ``power`` is the sheet's own unit."""

    sheet: str
    columns: list[Column]
    rows: Sequence[int]
    power: int | None
    foreign: bool

    def place(self, column: Column, report: int) -> str:
        if column.row is None:
            return f"{self.sheet}, row {self.rows[report]}, column {column.title}"
        return f"{self.sheet}, row {column.row} ({column.title}), column {self.rows[report]}"


def text(cell: object) -> str:
    """A cell as it is shown. A spreadsheet stores 2019 as 2019.0."""
    shown = str(cell).strip().strip("\u200b\ufeff")
    return re.sub(cells.DRESSED, r"\1\2", shown) if shown.endswith((".0", '"')) else shown


@lru_cache(maxsize=4096)
def _period(cell: object) -> str:
    """A period's heading without its unit, as in 2020年报(万元)."""
    return text(cell) if stated_unit(text(cell)) is None else without_unit(cell).upper()


@lru_cache(maxsize=4096)
def _day(cell: object) -> datetime.date | None:
    try:
        return cells.date(_period(cell), None)
    except ValueError:
        return None


def _line(cell: object) -> Line | None:
    return line(cell) if isinstance(cell, str) and cell else None


def find_reports(sheet: Sheet, at: int) -> Iterator[Reports]:
    """The reports under one of a sheet's top rows; none unless that is a statement's header."""
    header = sheet.top[at]
    periods = [i for i, cell in enumerate(header) if _day(cell)]
    lines = {
        i: found for i, cell in enumerate(header) if i not in periods and (found := _line(cell))
    }
    if any(found.is_amount for found in lines.values()):
        shape = _wide(sheet, at, lines) if _is_wide(lines) else _across(sheet, at, lines)
    elif periods and _heads_periods(sheet, at, periods):
        shape = _down(sheet, at, lines, periods)
    else:
        return
    remarks = [*sheet.top[:at], *([cell] for cell in header[:1] if 0 not in lines or periods)]
    power = unit_in_titles([*remarks, [], *sheet.top[at + 1 :]], len(remarks))
    foreign = any(re.search(FOREIGN, str(cell)) for row in remarks for cell in row)
    foreign |= any(re.search(FOREIGN, name) for name in sheet.places if unit_in_name(name))
    for columns, rows in shape:
        # Tables of prices and shareholders give the share capital too.
        if {c.line.field for c in columns if c.line.is_amount} - {"share_capital"}:
            if power is None and any(c.line.is_amount and c.line.power is None for c in columns):
                power = _unit_elsewhere(sheet, at)
            yield Reports(sheet.name, columns, rows, power, foreign)


def _unit_elsewhere(sheet: Sheet, at: int) -> int:
    """The unit in a footnote or in a name, else yuan."""
    below = [row for _, row in islice(sheet.rows(), at, FIRST_ROWS)]
    in_footnote = unit_in_titles(below, 0)
    return (unit_in_names(sheet) or 0) if in_footnote is None else in_footnote


def _heads_periods(sheet: Sheet, at: int, periods: list[int]) -> bool:
    """Whether a row is mostly quarter ends, and lines are named below and to the left of them."""
    days = [_day(cell) for cell in sheet.top[at][periods[0] :] if cell != ""]
    ends = sum(bool(day and (day.month, day.day) in cells.REPORT_NAMES) for day in days)
    # Further down, a row of figures could pass for years or Excel's numbers of days.
    if not (ends and periods[0]) or (at and 2 * ends <= len(days)):
        return False
    below = islice(sheet.rows(), at + 1, FIRST_ROWS)
    named = (_line(cell) for _, row in below for cell in row[: periods[0]])
    with suppress(ForewarnError):  # Damage in a file that is no statement is no concern.
        return any(found and found.is_amount for found in named)
    return False


def _is_wide(lines: dict[int, Line]) -> bool:
    return any(found.period for found in lines.values() if found.is_amount)


def _under(sheet: Sheet, at: int) -> Rows:
    """The rows under the header, without blanks, remarks and repeats of it."""
    header = sheet.top[at]
    width = max(i for i, cell in enumerate(header) if cell != "") + 1
    for number, row in islice(sheet.rows(), at + 1, None):
        if (len(row) < 2 or row[1] == "") and is_note(row):
            continue
        if len(row) < width or any(str(cell).strip() for cell in row[len(header) :]):
            if is_note(row):
                continue
            raise damaged(sheet.name, number, f"{len(row)} fields under {width} column names")
        if row != header:
            yield number, row


def _columns(sheet: Sheet, at: int, lines: dict[int, Line]) -> Shape:
    """The known columns and the numbers of their rows, a chunk of rows at a time."""
    rows, titles = _under(sheet, at), [" ".join(str(cell).split()) for cell in sheet.top[at]]
    picked = ([number, *(row[i] for i in lines)] for number, row in rows)
    while chunk := list(islice(picked, CHUNK_ROWS)):
        if _is_unit_row(chunk[0][1:]):
            lines = {
                i: _with_unit(found, unit)
                for (i, found), unit in zip(lines.items(), chunk.pop(0)[1:], strict=True)
            }
        if chunk:
            numbers, *columns = zip(*chunk, strict=True)
            named = zip(lines.items(), columns, strict=True)
            yield [Column(found, titles[i], column) for (i, found), column in named], numbers


def _is_unit_row(row: Sequence[object]) -> bool:
    units = [stated_unit(str(cell)) is not None for cell in row]
    return any(units) and not any(
        re.search(r"\d", str(cell)) for cell, unit in zip(row, units, strict=True) if not unit
    )


def _with_unit(found: Line, unit: object) -> Line:
    if (power := stated_unit(str(unit))) is None:
        return found
    return found._replace(power=power, foreign=bool(re.search(FOREIGN, str(unit))))


def _across(sheet: Sheet, at: int, lines: dict[int, Line]) -> Shape:
    if any(found.field == "period_end" for found in lines.values()):
        yield from _columns(sheet, at, lines)


def _wide(sheet: Sheet, at: int, lines: dict[int, Line]) -> Shape:
    """A set of reports for each period and kind of report in the header."""
    for columns, numbers in _columns(sheet, at, lines):
        firms = [column for column in columns if column.line.field == "firm_id"]
        groups: dict[tuple[datetime.date, str], list[Column]] = defaultdict(list)
        for column in columns:
            if period := column.line.period:
                if not (day := _day(period)):
                    raise ForewarnError(
                        f"{sheet.name}, column {column.title}: {period} names no date. Export it "
                        "again with a fixed period, such as 2018年报."
                    )
                groups[day, column.line.scope or ""].append(column)
        for (day, scope), group in groups.items():
            about = [
                _constant("报告期", day, len(numbers)),
                _constant("报表类型", scope, len(numbers)),
            ]
            yield [*firms, *about, *group], numbers


def _constant(title: str, value: object, reports: int) -> Column:
    return _named(title, [value] * reports)


def _named(title: str, values: Sequence[object], row: int | None = None) -> Column:
    found = line(title)
    assert found is not None
    return Column(found, title, values, row)


def _down(sheet: Sheet, at: int, lines: dict[int, Line], periods: list[int]) -> Shape:
    """A set of reports for each firm, whose lines are rows."""
    header = sheet.top[at]
    about = {found.field: i for i, found in lines.items() if i > 0 or periods[0] > 1}
    by_firm: dict[object, list[Column]] = defaultdict(list)
    for number, row in _under(sheet, at):
        title = next((cell for cell in row[: periods[0]] if _line(cell)), None)
        found = _line(title)
        if found.field == "period_end" if found else row[0] == header[0] != "":
            _refuse_other_periods(f"{sheet.name}, row {number}", row, header, periods)
        if found is None:
            continue
        found = _with_unit(found, row[about["unit"]]) if "unit" in about else found
        firm = row[about["firm_id"]] if "firm_id" in about else None
        by_firm[firm].append(Column(found, text(title), [row[i] for i in periods], number))
    _refuse_bad_period(sheet, at, periods)
    headings = [header[i] for i in periods]
    ends = _named("报告期", list(map(_period, headings)), at + 1)
    # A heading can say more than its date, as 2020-12-31(万元) and 2020-12-31(母公司) do.
    said = any(re.search("[(（]", str(heading)) for heading in headings)
    remarks = [_named(title, headings, at + 1) for title in ("单位", "报表类型") if said]
    for firm, columns in by_firm.items():
        named = [] if firm is None else [_constant("证券代码", firm, len(periods))]
        yield [ends, *named, *columns, *remarks], [i + 1 for i in periods]


def _refuse_other_periods(
    place: str, row: Sequence[object], header: Sequence[object], periods: list[int]
) -> None:
    if any(_day(row[i]) not in (None, _day(header[i])) for i in periods):
        raise ForewarnError(
            f"{place} starts a table of other periods. Give each table a sheet or file of its own."
        )


def _refuse_bad_period(sheet: Sheet, at: int, periods: list[int]) -> None:
    for i, cell in enumerate(sheet.top[at]):
        if i not in periods and re.fullmatch(r"\d[\d\W年月日]*", text(cell)):
            raise ForewarnError(
                f"{sheet.name}, row {at + 1}, column {i + 1}: {text(cell)!r} is not a date. "
                "Write it as 2020-12-31."
            )
