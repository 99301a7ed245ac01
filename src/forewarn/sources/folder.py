"""Every table in the input folder, by layout, and the list of what was found."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources import documents
from forewarn.sources.annual_reports import (
    REPORT_FORMATS,
    has_stock_code,
    parse_name,
    read_discussion,
)
from forewarn.sources.config import OwnTable, SourceConfig
from forewarn.sources.formats.files import (
    SIMULATED_MARKER,
    RawFile,
    find_files,
    is_simulated,
    opening,
)
from forewarn.sources.formats.sheets import FORMATS
from forewarn.sources.layouts import announcements, csmar, eastmoney, prices, public
from forewarn.sources.layouts.extract import NO_FIELDS, Extract, extract
from forewarn.sources.layouts.layout import Layout, Role, Tables, with_role
from forewarn.sources.layouts.own import names_file, own_layouts
from forewarn.sources.layouts.signals import signal_layouts
from forewarn.sources.signal_config import SignalTable

Described = dict[Layout, OwnTable | SignalTable]
# Where two layouts give the same field, the earlier wins.
LAYOUTS = [
    *(*csmar.LAYOUTS, *public.LAYOUTS, *eastmoney.LAYOUTS, *documents.LAYOUTS),
    *(*prices.LAYOUTS, *announcements.LAYOUTS),
]
FILES = {"file": "str", "layout": "str", "rows": "int64", "note": "str"}
FILES_NAMED = 5


@dataclass(frozen=True)
class Contents:
    """The unscreened rows of each layout, and the ``files`` table."""

    tables: Tables
    documents: Tables
    files: pd.DataFrame
    simulated: bool


def read_folder(folder: Path, config: SourceConfig) -> Contents:
    own: Described = {**own_layouts(config), **signal_layouts(config.signals)}
    parts, listing, markers, shelf = defaultdict(list), [], [], documents.ReportShelf()
    for file in find_files(folder, config.max_unpacked_gb):
        if PurePosixPath(file.name).name == SIMULATED_MARKER:
            markers.append(file.name)
            continue
        with opening(file.name):
            for name, found in _extracts(file, own, config, shelf):
                for layout, rows in found.tables.items():
                    parts[layout].append(rows)
                layouts = ", ".join(layout.name for layout in found.tables) or None
                count = max(map(len, found.tables.values()), default=0)
                listing.append((name, layouts, count, found.note))
    if shelf.folders:
        parts[documents.REPORTS].append(shelf.table())
        listing += [(name, documents.REPORTS.name, n, "") for name, n in shelf.folders.items()]
    files = pd.DataFrame(listing, columns=list(FILES)).astype(FILES)
    _check_found(folder, set(parts), own, files)
    simulated = is_simulated(markers, files.dropna(subset="layout")["file"].tolist())
    order = (*LAYOUTS, *own, documents.REPORTS)
    tables = {layout: pd.concat(parts[layout]) for layout in order if layout in parts}
    texts = with_role(tables, Role.DOCUMENTS)
    figures = {layout: rows for layout, rows in tables.items() if layout not in texts}
    return Contents(figures, texts, files, simulated)


def _check_found(folder: Path, found: set[Layout], own: Described, files: pd.DataFrame) -> None:
    for layout, table in own.items():
        if layout not in found:
            raise _not_found(table, files)
    if not found:
        raise ForewarnError(
            f"No table in {folder} has a known layout{_notes(files)}. docs/data.md lists the "
            "layouts, and shows how to describe your own table under sources.tables."
        )
    if all(layout.role is Role.DOCUMENTS for layout in found):
        raise ForewarnError(
            f"{folder} holds documents but no statements{_notes(files)}. Put the documents in "
            "the same input folder as the firms' financial tables."
        )


def _extracts(
    file: RawFile, own: Described, config: SourceConfig, shelf: documents.ReportShelf
) -> list[tuple[str, Extract]]:
    """What each sheet of a file gives. An annual report goes on the shelf instead."""
    if "[DES]" in file.name.upper():
        return [(file.name, Extract({}, "a description, not data"))]
    layouts = [layout for layout, table in own.items() if names_file(table, file.name)]
    report = parse_name(file.name) if file.suffix in REPORT_FORMATS and not layouts else None
    if file.suffix in FORMATS and not (report and has_stock_code(report)):
        sheets = FORMATS[file.suffix](file)
        found = [(sheet.name, extract(sheet, layouts or LAYOUTS, config)) for sheet in sheets]
        if not report or any(each.note != NO_FIELDS for _, each in found):
            return found
    if report:
        text, problem = read_discussion(file)
        if problem:
            return [(file.name, Extract({}, problem))]
        shelf.add(file.name, report, text)
        return []
    if file.suffix in REPORT_FORMATS:
        return [(file.name, Extract({}, "not named by firm and year, as 000001_2019.pdf is"))]
    return [(file.name, Extract({}, "not a table format that forewarn reads"))]


def _not_found(table: OwnTable | SignalTable, files: pd.DataFrame) -> ForewarnError:
    block = "tables" if isinstance(table, OwnTable) else "signals"
    return ForewarnError(
        f"sources.{block} describes {table.file}, but no such table was found{_notes(files)}. "
        "Check the names of the file and of its columns."
    )


def _notes(files: pd.DataFrame) -> str:
    unused = files[files["layout"].isna()]
    unused = unused.sort_values(
        "note", key=lambda note: ~note.str.startswith("lacks"), kind="stable"
    )
    notes = "; ".join((unused["file"] + ": " + unused["note"]).head(FILES_NAMED))
    return f" ({notes})" if notes else ""
