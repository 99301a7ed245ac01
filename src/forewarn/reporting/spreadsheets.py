"""The watchlist as files for Excel. Text from the data stays text."""

import io
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
lazy import xlsxwriter

from forewarn.reporting.exposure import exposure
from forewarn.reporting.notes import list_notes
from forewarn.reporting.palette import INK, grade_colours
from forewarn.reporting.words import Words
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.grades import letters
from forewarn.watchlist.track_record import year_only

# What a spreadsheet takes for the start of a formula.
FORMULA = r"^(?=[\t\r]|\s*[=+\-@＝＋－＠])"
_DAY_ZERO = pd.Timestamp("1899-12-30")
# By the first word of a column's name.
_WIDTHS = {"name": 16, "industry": 16, "triggers": 26, "data": 48, "status": 24, "band": 22}
_WIDTHS |= dict.fromkeys(["reason", "detail"], 72) | {"warning": 26, "changes": 36}
_WIDTHS |= dict.fromkeys(["position", "on", "revenue", "net", "equity", "total"], 18)
_NUMBER_FORMATS = {
    **dict.fromkeys(["risk", "within", "hazard", "previous", "last"], "0.00%"),
    **dict.fromkeys(["position", "on"], "#,##0.00"),
    **dict.fromkeys(["revenue", "net", "equity", "total"], "#,##0"),
    "peer": "0%",
    "share": "0.0%",
    "change": "+0.00%;-0.00%;0.00%",
    "firm": "@",
}


def own_columns(watchlist: pd.DataFrame) -> list[str]:
    """The columns that came with the user's portfolio, which follow the watchlist's own."""
    last = watchlist.columns.get_loc("covers_until") if "covers_until" in watchlist else 0
    return [column for column in watchlist.columns[last + 1 :] if last and column != "position"]


def to_csv(table: pd.DataFrame, simulated: bool) -> bytes:
    """With a byte-order mark for Excel, and an apostrophe before text that reads as a formula."""
    text = table.select_dtypes(["str", "object"]).astype(object)
    table = table.assign(**text.replace(FORMULA, "'", regex=True))
    if simulated:
        table = table.assign(data="simulated")
    headings = [re.sub(FORMULA, "'", column) for column in table]
    return table.to_csv(index=False, header=headings, lineterminator="\r\n").encode("utf-8-sig")


class _Workbook:
    """Sheets that each have a line about the list, the headings, and then the rows."""

    def __init__(
        self, book: Any, top: str, fiscal_year: int, grades: Sequence[float], words: Words
    ) -> None:
        self._book, self._top, self._grades, self._words = book, top, grades, words
        self._fiscal_year = fiscal_year

    def _heading(self, column: str) -> str:
        """A chance is headed by its year, as "within 1 year" may be only a few months."""
        if found := re.fullmatch(r"(within|hazard)_(\d)y", column):
            return self._words(f"column_{found[1]}", year=self._fiscal_year + int(found[2]))
        return self._words(f"column_{column}")

    def add(
        self, title: str, table: pd.DataFrame, headings: Mapping[str, str] | None = None
    ) -> None:
        """Empty columns are left out. A column with one of the ``headings`` has no format."""
        if len(table):
            table = table.dropna(axis=1, how="all").drop(columns="ticker", errors="ignore")
        book, sheet = self._book, self._book.add_worksheet(self._words(title))
        sheet.write_string(0, 0, self._top, book.add_format({"bold": True}))
        look = {"bold": True, "font_color": "white", "bg_color": INK, "text_wrap": True}
        heading_format = book.add_format(look | {"valign": "vcenter"})
        sheet.set_row(1, 32)
        for at, (column, values) in enumerate(table.items()):
            given = (headings or {}).get(column)
            sheet.write_string(1, at, given or self._heading(column), heading_format)
            self._write_column(sheet, at, values, "" if given else column.split("_")[0])
        sheet.autofilter(1, 0, len(table) + 1, table.shape[1] - 1)
        sheet.freeze_panes(2, len(table.columns.intersection(["rank", "firm_id", "name"])))
        sheet.ignore_errors({"number_stored_as_text": "A:C"})
        sheet.set_landscape()
        sheet.repeat_rows(1)

    def _write_column(self, sheet: Any, at: int, values: pd.Series, kind: str) -> None:
        is_date = values.dtype.kind == "M"
        number_format = "yyyy-mm-dd" if is_date else _NUMBER_FORMATS.get(kind, "General")
        style = self._book.add_format({"num_format": number_format})
        sheet.set_column(at, at, _WIDTHS.get(kind, 12 if kind else 18), style)
        if kind in ("grade", "band"):
            self._colour_grades(sheet, at, len(values))
        values = values.reset_index(drop=True).replace([np.inf, -np.inf], np.nan).dropna()
        if values.dtype.kind == "b":
            values = values.map({True: self._words("yes"), False: self._words("no")})
        if is_date:
            days = (values - _DAY_ZERO).dt.days
            only_year = year_only(values) & (kind == "since")
            values = days.astype(object).mask(only_year, values.dt.year.astype("str"))
        for row, value in zip((values.index + 2).tolist(), values.tolist(), strict=True):
            # The typed calls, because `write` takes text in {=braces} for a formula.
            if isinstance(value, int | float):
                sheet.write_number(row, at, value, style)
            else:
                sheet.write_string(row, at, str(value), style)

    def _colour_grades(self, sheet: Any, at: int, rows: int) -> None:
        colours = zip(letters(self._grades), grade_colours(self._grades), strict=True)
        for letter, (fill, ink) in colours:
            style = self._book.add_format({"bg_color": fill, "font_color": ink})
            rule = {"type": "cell", "criteria": "==", "value": f'"{letter}"', "format": style}
            sheet.conditional_format(2, at, rows + 2, at, rule)


def to_xlsx(
    watchlist: pd.DataFrame,
    apart: pd.DataFrame,
    edition: Edition,
    grades: Sequence[float],
    words: Words,
    *,
    changes: pd.DataFrame | None = None,
    what_if: pd.DataFrame | None = None,
) -> bytes:
    """The list, the firms set apart and the notes, and any changes, exposure and what-if."""
    notes, stream = list_notes(edition, grades, words), io.BytesIO()
    top = (words("simulated_prefix") if edition.simulated else "") + notes["title"]
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        # A fixed date makes the same list the same file.
        book.set_properties({"created": datetime.fromisoformat(edition.scored_on)})
        sheets = _Workbook(book, top, edition.fiscal_year, grades, words)
        headings = {column: column for column in own_columns(watchlist)}
        sheets.add("sheet_watchlist", _in_words(watchlist, "status", "status", words), headings)
        if changes is not None and len(changes):
            moves = changes.drop(columns="kind")
            sheets.add("sheet_changes", moves, {"change": words("js_what_changed")})
        if len(held := exposure(watchlist, apart, words)):
            sheets.add("exposure", _in_words(held, "band", "status", words))
        if what_if is not None and len(what_if):
            cases = _in_words(_in_words(what_if, "case", "case", words), "status", "status", words)
            sheets.add("section_what_if", cases)
        sheets.add("sheet_apart", apart, headings)
        sheet = book.add_worksheet(words("sheet_notes"))
        sheet.set_column(0, 0, 120, book.add_format({"text_wrap": True, "valign": "top"}))
        for row, note in enumerate(notes.values()):
            sheet.write_string(row, 0, note)
    return stream.getvalue()


def _in_words(table: pd.DataFrame, column: str, prefix: str, words: Words) -> pd.DataFrame:
    return table.assign(**table.filter([column]).map(lambda name: words.known(prefix, name)))
