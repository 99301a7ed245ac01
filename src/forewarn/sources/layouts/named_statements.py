"""Statements that are known by the names of their lines, gathered from any number of files.

Such files often hold one firm each. So a file is read with few calls on flat arrays, and the
tables are only made at the end.
"""

import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.codes import A_SHARE, codes_in
from forewarn.sources.config import SourceConfig
from forewarn.sources.formats import cells
from forewarn.sources.formats.sheets import Sheet
from forewarn.sources.formats.units import FOREIGN, squeezed, stated_unit
from forewarn.sources.layouts import line_names as names
from forewarn.sources.layouts.fields import currency, is_disclaimer, opinion
from forewarn.sources.layouts.layout import Layout, Tables, normalise
from forewarn.sources.layouts.shapes import Column, Reports, find_reports, text

Fields = dict[str, np.ndarray]
NO_FIRM = (
    "names no firm: put its code in a column 证券代码, or in the name of the file or its folder"
)
# Sina writes 0 for a line that a report does not have. Its files begin with this word.
ZERO_IS_BLANK = "报表日期"
PARENTS = "(?<!归属)(?<!归属于)母公司"
# Tonghuashun's files of single quarters are named as 600519_benefit_simple.xls.
SINGLE, YEAR_TO_DATE = r"单季|(?:benefit|cash|main)_simple", "按报告期|累计"
# Tonghuashun writes False for it.
BLANK = frozenset(["False", "FALSE"])
INCOME_ONLY = names.INCOME.keys() - names.SUPPLEMENT
# A date as late as this is that of a later report, which repeated the figures.
LATEST_PUBLICATION = pd.Timedelta(days=330)


class Read(NamedTuple):
    """What one sheet gave."""

    layouts: list[Layout]
    rows: int
    note: str


class StatementShelf:
    """Gathers the statements of many sheets into one table for each layout."""

    def __init__(self, config: SourceConfig) -> None:
        self._config = config
        self._parts: dict[Layout, list[tuple[str, Sequence[int], Fields]]] = defaultdict(list)

    def add(self, sheet: Sheet, at: int) -> Read | None:
        """Read the sheet if one of its top rows is the header of a statement."""
        if any(normalise(str(cell)) == "stkcd" for row in sheet.top[:at] for cell in row):
            return None  # The Chinese names under CSMAR's codes.
        layouts: dict[Layout, None] = {}
        rows = 0
        for reports in find_reports(sheet, at):
            about = _about(reports, self._config.day_first)
            if "not_a_report" in about or _is_forecast(sheet, at):
                return Read([], 0, "holds forecasts or flash reports, not statements")
            if "firm_id" not in about:
                if (firm := _firm(sheet, at)) is None:
                    return Read([], 0, NO_FIRM)
                about["firm_id"] = np.full(len(reports.rows), firm, dtype=object)
            about["scope"] = _scopes(_titles(sheet, at), about.get("scope"), len(reports.rows))
            amounts = _amounts(reports, about.pop("unit", None), self._config.decimal)
            if ZERO_IS_BLANK in sheet.top[at][:1]:
                amounts = _without_zeros(amounts)
            for layout, fields in _by_layout(amounts, about.pop("summary", None) is not None):
                if layout is names.BALANCE_SHEET:  # It is the same for a quarter as for the year.
                    fields["scope"] = np.where(about["scope"] == "B", "B", "A")
                self._parts[layout].append((sheet.name, reports.rows, about | fields))
                layouts[layout] = None
            rows += len(reports.rows)
        return Read(list(layouts), rows, "") if rows else None

    def tables(self) -> Tables:
        return {layout: _table(parts) for layout, parts in self._parts.items()}


def _is_forecast(sheet: Sheet, at: int) -> bool:
    titles = [*sheet.places[:2], *map(str, chain(*sheet.top[: at + 1]))]
    # A folder that is called 预测 is more likely the project's than one of forecasts.
    folders = " ".join(sheet.places[2:]).replace("预测", "")
    return bool(re.search(names.NOT_A_REPORT, " ".join([*titles, folders])))


def _titles(sheet: Sheet, at: int) -> list[str]:
    """What a sheet is called, from the lines above its header to its outermost folder."""
    corner = [cell for cell in sheet.top[at][:1] if not names.line(str(cell))]
    above = " ".join(map(str, chain(*sheet.top[:at], corner)))
    return [squeezed(title) for title in (above, *sheet.places)]


def _says(titles: list[str], this: str, that: str) -> bool:
    """Whether the first title that says either thing says only ``this``."""
    title = next((title for title in titles if re.search(f"{this}|{that}", title)), "")
    return bool(title) and not re.search(that, title)


def _scopes(titles: list[str], stated: np.ndarray | None, reports: int) -> np.ndarray:
    """Each report's scope: its own, and that of the sheet's titles where it states none."""
    scopes = np.full(reports, None) if stated is None else stated
    if _says(titles, PARENTS, "合并"):
        scopes = np.where(scopes == "A", "A", "B")
    single = (scopes == names.SINGLE_QUARTER) | _says(titles, SINGLE, YEAR_TO_DATE)
    return np.where(scopes == "B", "B", np.where(single, names.SINGLE_QUARTER, "A"))


def _firm(sheet: Sheet, at: int) -> str | None:
    """The code in the sheet's title, the file's name or the nearest folder's, if just one."""
    above = " ".join(str(cell) for row in sheet.top[:at] for cell in row)
    title, file, *folders = sheet.places
    for place in (title, file, above, *folders):
        # An index keeps its mark, so that it is counted among the rows dropped.
        if codes := {code for code in codes_in(place) if re.search(A_SHARE, code)}:
            return codes.pop() if len(codes) == 1 else None
    return None


def _required(convert: Callable[[str], object], cell: str) -> object:
    if (value := convert(cell) if cell else None) is None:
        raise ValueError("is not allowed here. Fill it in or delete the row.")
    return value


def _scope(cell: str) -> str | None:
    """CSMAR's letter, if the cell tells. Restated and opening figures are not the report either."""
    cell = squeezed(cell).replace("调整前", "")
    if re.search("母公司|调整|期初|^[b-d]$", cell):
        return "B"
    if "单季" in cell:
        return names.SINGLE_QUARTER
    return "A" if re.search("合并|^a$", cell) else None


@lru_cache(maxsize=4096)
def _date(day_first: bool | None, cell: str) -> datetime.date | None:
    return cells.date(cell, day_first)


def _about(reports: Reports, day_first: bool | None) -> Fields:
    """What the columns other than amounts say of each report."""
    readers: dict[str, Callable[[str], object]] = {
        "firm_id": partial(_required, str),
        "period_end": partial(_required, partial(_date, day_first)),
        "published_on": partial(_date, day_first),
        "currency": currency,
        "scope": _scope,
        "unit": str,
        "audit_opinion": opinion,
    }
    about: Fields = {}
    for column in sorted(reports.columns, key=lambda column: column.line.rank):
        field = column.line.field
        if not column.line.is_amount and field not in about:
            about[field] = _converted(reports, column, readers.get(field, str))
            if field == "audit_opinion":
                about["audit_disclaimed"] = _converted(reports, column, is_disclaimer)
    foreign = np.array([bool(re.search(FOREIGN, unit or "")) for unit in about.get("unit", [])])
    if reports.foreign or any(column.line.foreign for column in reports.columns):
        foreign = np.ones(len(reports.rows), dtype=bool)
    if foreign.any():
        about["currency"] = np.where(foreign, "other", about.get("currency", "CNY")).astype(object)
    return about


def _converted(reports: Reports, column: Column, convert: Callable[[str], object]) -> np.ndarray:
    needed = column.line.field in ("firm_id", "period_end")
    values: dict[object, object] = {}
    for at, cell in enumerate(column.cells):
        if cell not in values:
            written = text(cell)
            blank = not needed and written.lower() in cells.MISSING
            try:
                values[cell] = None if blank else convert(written)
            except ValueError as error:
                shown = repr(written) if written else "the empty cell"
                raise ForewarnError(f"{reports.place(column, at)}: {shown} {error}") from None
    return np.array([values[cell] for cell in column.cells], dtype=object)


def _amounts(reports: Reports, units: np.ndarray | None, decimal: str | None) -> Fields:
    """Each item in yuan. The unit is the cell's, the line's, the report's or the sheet's."""
    columns = [column for column in reports.columns if column.line.is_amount]
    count = len(reports.rows)
    of_reports = np.full(count, reports.power or 0)
    for at, unit in enumerate(() if units is None else units):
        if unit and (power := stated_unit(unit)) is not None:
            of_reports[at] = power
    powers = [
        of_reports if column.line.power is None else np.full(count, column.line.power)
        for column in columns
    ]
    flat = chain.from_iterable(column.cells for column in columns)
    raw = pd.Series(["" if cell is False or cell in BLANK else cell for cell in flat])
    try:
        values = cells.numbers(raw, decimal or cells.decimal_mark([raw]), np.concatenate(powers))
    except cells.CellError as error:
        at, report = divmod(error.row, count)
        raise ForewarnError(f"{reports.place(columns[at], report)}: {error}") from None
    return _first_filled(reports, columns, values.to_numpy().reshape(-1, count))


def _first_filled(reports: Reports, columns: list[Column], values: np.ndarray) -> Fields:
    """One value for each item, from its best name, and from the statement before its supplement."""
    fields = [column.line.field for column in columns]
    income = [at for at, field in enumerate(fields) if field in INCOME_ONLY]
    has_supplement = "operating_cash_flow" in fields
    anchor = income[len(income) // 2] if income else 0

    def preference(at: int) -> tuple[int, int]:
        return columns[at].line.rank, abs(at - anchor) if fields[at] in names.INCOME else at

    amounts: Fields = {}
    seen: dict[str, int] = {}
    for at in sorted(range(len(columns)), key=preference):
        field, title = fields[at], columns[at].title
        twin = seen.setdefault(title, at)
        must_agree = twin != at and not (field in names.SUPPLEMENT and has_supplement)
        if must_agree and (differs := np.abs(values[at] - values[twin]) > 0).any():
            place = reports.place(columns[at], int(differs.argmax()))
            raise ForewarnError(f"{place} differs from the other {title}. Keep one of them.")
        known = amounts.setdefault(field, values[at])
        if known is not values[at]:
            amounts[field] = np.where(np.isnan(known), values[at], known)
    return amounts


def _without_zeros(amounts: Fields) -> Fields:
    """A firm that reports can have no revenue, and the exchanges test for that."""
    filled = {item: np.where(values == 0, np.nan, values) for item, values in amounts.items()}
    if "revenue" in filled:
        income = np.array([values for item, values in filled.items() if item in names.INCOME])
        filled["revenue"] = np.where(np.isnan(income).all(axis=0), np.nan, amounts["revenue"])
    return filled


def _by_layout(amounts: Fields, is_summary: bool) -> list[tuple[Layout, Fields]]:
    """The statements among a sheet's items."""
    if is_summary and "cost_of_sales" not in amounts:
        # Key figures call the parent's share of profit 净利润.
        if "parent_profit" not in amounts and "net_profit" in amounts:
            amounts["parent_profit"] = amounts.pop("net_profit")
        return [(names.KEY_FIGURES, amounts)]
    parts = {
        layout: {item: amounts[item] for item in layout.values if item in amounts}
        for layout in (names.BALANCE_SHEET, names.INCOME_STATEMENT, names.CASH_FLOW_STATEMENT)
    }
    # Older income statements end with what is left of the profit.
    if parts[names.INCOME_STATEMENT] and parts[names.BALANCE_SHEET].keys() == {
        "undistributed_profit"
    }:
        del parts[names.BALANCE_SHEET]
    if parts[names.CASH_FLOW_STATEMENT] and INCOME_ONLY.isdisjoint(amounts):
        repeated = parts.pop(names.INCOME_STATEMENT)
        if "net_profit" in repeated:
            parts[names.CASH_FLOW_STATEMENT]["net_profit"] = repeated["net_profit"]
    return [(layout, fields) for layout, fields in parts.items() if fields]


def _table(parts: list[tuple[str, Sequence[int], Fields]]) -> pd.DataFrame:
    sheets, numbers, fields = zip(*parts, strict=True)
    lengths = [len(rows) for rows in numbers]
    table: dict[str, Any] = {}
    for name in dict.fromkeys(name for part in fields for name in part):
        values = np.concatenate(
            [
                part[name] if name in part else np.full(length, np.nan)
                for part, length in zip(fields, lengths, strict=True)
            ]
        )
        if name in ("period_end", "published_on"):
            table[name] = pd.to_datetime(values).as_unit("us")
        else:
            is_text = name in ("firm_id", "currency", "scope")
            table[name] = pd.array(values, dtype="str") if is_text else values.astype(float)
    index = [np.repeat(np.array(sheets, dtype=object), lengths), np.concatenate(numbers)]
    rows = pd.DataFrame(table).set_axis(pd.MultiIndex.from_arrays(index, names=["file", "row"]))
    if "published_on" in rows:
        of_a_later_report = rows["published_on"] - rows["period_end"] > LATEST_PUBLICATION
        rows["published_on"] = rows["published_on"].mask(of_a_later_report)
    return rows
