"""The watchlist as files for Excel. Text from the data stays text."""

import io
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import pandas as pd

from forewarn.reporting.notes import list_notes
from forewarn.reporting.palette import INK, grade_colours
from forewarn.reporting.words import Words
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.grades import letters

# What a spreadsheet takes for the start of a formula.
_FORMULA = r"^(?=[\t\r]|\s*[=+\-@＝＋－＠])"
_WIDTHS = {"name": 16, "industry": 16, "triggers": 26, "reason": 58, "data": 48, "status": 32}
_NUMBER_FORMATS = {
    **dict.fromkeys(["risk", "within", "hazard", "previous"], "0.00%"),
    "peer": "0%",
    "change": "+0.00%;-0.00%;0.00%",
    "since": "yyyy-mm-dd",
    "firm": "@",
}


def to_csv(table: pd.DataFrame, simulated: bool) -> bytes:
    """With a byte-order mark for Excel, and an apostrophe before text that reads as a formula."""
    text = table.select_dtypes(["str", "object"]).astype(object)
    table = table.assign(**text.replace(_FORMULA, "'", regex=True))
    if simulated:
        table = table.assign(data="simulated")
    return table.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _write_sheet(
    book: Any, title: str, table: pd.DataFrame, words: Words, top: str
) -> tuple[Any, pd.Index]:
    """A line about the list, the headings, then a row for each firm. Empty columns are left out."""
    if len(table):
        table = table.dropna(axis=1, how="all").drop(columns="ticker", errors="ignore")
    sheet = book.add_worksheet(title)
    sheet.write_string(0, 0, top, book.add_format({"bold": True}))
    heading = {"bold": True, "font_color": "white", "bg_color": INK, "text_wrap": True}
    heading_format = book.add_format(heading | {"valign": "vcenter"})
    sheet.set_row(1, 32)
    for at, (column, values) in enumerate(table.items()):
        kind = column.split("_")[0]
        style = book.add_format({"num_format": _NUMBER_FORMATS.get(kind, "General")})
        sheet.set_column(at, at, _WIDTHS.get(kind, 12), style)
        sheet.write_string(1, at, words(f"column_{column}"), heading_format)
        if values.dtype == bool:
            values = values.map({True: words("yes"), False: words("no")})
        # The typed calls, because `write` takes text in {=braces} for a formula under any option.
        write = {"M": sheet.write_datetime, "O": sheet.write_string}
        write_cell = write.get(values.dtype.kind, sheet.write_number)
        for row, value in values.reset_index(drop=True).dropna().items():
            write_cell(row + 2, at, value, style)
    sheet.autofilter(1, 0, len(table) + 1, table.shape[1] - 1)
    sheet.freeze_panes(2, table.columns.get_loc("firm_id") + 1 + ("name" in table))
    sheet.ignore_errors({"number_stored_as_text": "A:C"})
    sheet.set_landscape()
    sheet.repeat_rows(1)
    return sheet, table.columns


def to_xlsx(
    watchlist: pd.DataFrame,
    apart: pd.DataFrame,
    edition: Edition,
    grades: Sequence[float],
    words: Words,
) -> bytes:
    """Three sheets: the list, the firms set apart, and how to read them."""
    import xlsxwriter

    notes, stream = list_notes(edition, grades, words), io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        # A fixed date makes the same list the same file.
        book.set_properties({"created": datetime.fromisoformat(edition.scored_on)})
        top = (words("simulated_prefix") if edition.simulated else "") + notes["title"]
        sheet, columns = _write_sheet(book, words("sheet_watchlist"), watchlist, words, top)
        at = columns.get_loc("grade")
        for letter, (fill, ink) in zip(letters(grades), grade_colours(grades), strict=True):
            style = book.add_format({"bg_color": fill, "font_color": ink})
            rule = {"type": "cell", "criteria": "==", "value": f'"{letter}"', "format": style}
            sheet.conditional_format(2, at, len(watchlist) + 2, at, rule)
        _write_sheet(book, words("sheet_apart"), apart, words, top)
        sheet = book.add_worksheet(words("sheet_notes"))
        sheet.set_column(0, 0, 120, book.add_format({"text_wrap": True, "valign": "top"}))
        for row, note in enumerate(notes.values()):
            sheet.write_string(row, 0, note)
    return stream.getvalue()
