"""Every table in the input folder, by layout, and the list of what was found."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse, islice
from os.path import commonpath
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources import documents
from forewarn.sources.annual_reports import (
    REPORT_FORMATS,
    has_stock_code,
    parse_name,
    read_discussion,
)
from forewarn.sources.code_changes import with_one_code
from forewarn.sources.config import OwnTable, SourceConfig
from forewarn.sources.formats.files import (
    SIMULATED_MARKER,
    TABLE_ENDINGS,
    RawFile,
    find_files,
    is_simulated,
    opening,
)
from forewarn.sources.formats.sheets import Sheet, read_sheets
from forewarn.sources.layouts import (
    announcements,
    compustat,
    csmar,
    eastmoney,
    line_names,
    prices,
    public,
    tushare,
)
from forewarn.sources.layouts.batches import Batches
from forewarn.sources.layouts.extract import NO_FIELDS, extract, why_unknown
from forewarn.sources.layouts.layout import Layout, Role, Tables, with_role
from forewarn.sources.layouts.named_statements import StatementShelf
from forewarn.sources.layouts.own import matches, own_layouts
from forewarn.sources.layouts.signals import signal_layouts
from forewarn.sources.own_columns import review
from forewarn.sources.signal_config import SignalTable
from forewarn.sources.suggestions import advice, suggestion

Described = dict[Layout, OwnTable | SignalTable]
# Where two layouts give the same field, the earlier wins, and statements by line names come last.
LAYOUTS = [
    *(*csmar.LAYOUTS, *public.LAYOUTS, *eastmoney.LAYOUTS, *tushare.LAYOUTS, *compustat.LAYOUTS),
    *(*documents.LAYOUTS, *prices.LAYOUTS, *announcements.LAYOUTS),
]
FILES = {"file": "str", "layout": "str", "rows": "int64", "note": "str"}
FILES_NAMED, TABLES_SUGGESTED = 5, 3
# More files of statements than this are listed as one line.
FILES_LISTED = 50
STATEMENTS = (Role.BALANCE, Role.INCOME, Role.ITEMS)
# Programs' files have these endings too, so one that is no table is not an error.
VAGUE_ENDINGS = ("", ".dat")
NOT_NAMED = "not named by firm and year, as 000001_2019.pdf is"
NOT_A_TABLE = "not a table format that forewarn reads"


@dataclass(frozen=True)
class Contents:
    """The unscreened rows of each layout, and the ``files`` table."""

    tables: Tables
    documents: Tables
    files: pd.DataFrame
    simulated: bool
    new_codes: dict[str, str]


class _Entry(NamedTuple):
    """What one sheet gave. Without layouts it was not used, and the note says why."""

    name: str
    note: str
    layouts: Sequence[Layout] = ()
    rows: int = 0


def read_folder(folder: Path, config: SourceConfig) -> Contents:
    """Recognise and parse every file, with the user's tables made fit to learn from."""
    own = own_layouts(config)
    described: Described = {**own, **signal_layouts(config.signals)}
    reader, entries, markers = _Reader(described, config), [], []
    for file in find_files(folder, config.max_unpacked_gb):
        if PurePosixPath(file.name).name == SIMULATED_MARKER:
            markers.append(file.name)
            continue
        with opening(file.name):
            entries += reader.read(file)
    for name, count in reader.reports.folders.items():
        entries.append(_Entry(name, "", [documents.REPORTS], count))
    tables = reader.tables()
    _check_found(folder, config, tables, described, entries)
    simulated = is_simulated(markers, [entry.name for entry in entries if entry.layouts])
    tables, new_codes = with_one_code(tables)
    tables, notes = review(tables, own)
    texts = with_role(tables, Role.DOCUMENTS)
    figures = {layout: rows for layout, rows in tables.items() if layout not in texts}
    return Contents(figures, texts, _listing(entries, notes), simulated, new_codes)


class _Reader:
    """Gathers the rows of each layout, file by file."""

    def __init__(self, described: Described, config: SourceConfig) -> None:
        self._described, self._config = described, config
        self._parts: dict[Layout, list[pd.DataFrame]] = defaultdict(list)
        self._statements = StatementShelf(config)
        self._batches = Batches(config)
        self.reports = documents.ReportShelf()

    def tables(self) -> Tables:
        for tables in self._batches.parsed(least=1):
            self._add(tables)
        tables = {layout: pd.concat(self._parts.pop(layout)) for layout in list(self._parts)}
        tables |= self._statements.tables()
        if self.reports.folders:
            tables[documents.REPORTS] = self.reports.table()
        order = (*LAYOUTS, *line_names.LAYOUTS, *self._described, documents.REPORTS)
        return {layout: tables[layout] for layout in order if layout in tables}

    def read(self, file: RawFile) -> list[_Entry]:
        """What each sheet of a file gives. An annual report goes on its shelf instead."""
        if "[DES]" in file.name.upper():
            return [_Entry(file.name, "a description, not data")]
        if named := {k: own for k, own in self._described.items() if matches(own.file, file.name)}:
            return [self._own_sheet(file, sheet, named) for sheet in read_sheets(file)]
        report = parse_name(file.name) if file.suffix in REPORT_FORMATS else None
        if file.suffix in (*TABLE_ENDINGS, ".zip") and not (report and has_stock_code(report)):
            found = [self._sheet(sheet) for sheet in _sheets(file)]
            if not report or any(entry.note != NO_FIELDS for entry in found):
                return found or [_Entry(file.name, NOT_A_TABLE)]
        if report:
            text, problem = read_discussion(file)
            if problem:
                return [_Entry(file.name, problem)]
            self.reports.add(file.name, report, text)
            return []
        return [_Entry(file.name, NOT_NAMED if file.suffix in REPORT_FORMATS else NOT_A_TABLE)]

    def _sheet(self, sheet: Sheet) -> _Entry:
        """Read a sheet from its first row that is a vendor's header or a statement's."""
        if held := self._batches.hold(sheet):
            for tables in self._batches.parsed():
                self._add(tables)
            return _Entry(sheet.name, "", *held)
        for at in range(len(sheet.top)):
            found = extract(sheet, at, LAYOUTS, self._config)
            tables = found.tables if found else {}
            # A terminal's sheet of statements is a stock list too, if it has listing dates.
            only_firms = all(layout.role is Role.FIRMS for layout in tables)
            if only_firms and (read := self._statements.add(sheet, at)):
                self._add(tables)
                return _Entry(sheet.name, read.note, [*read.layouts, *tables], read.rows)
            if found:
                if at == 0 and not (found.note or only_firms):
                    self._batches.learn(sheet, tables)
                return self._keep(sheet, tables, found.note)
        return _Entry(sheet.name, why_unknown(sheet, LAYOUTS, described=False))

    def _own_sheet(self, file: RawFile, sheet: Sheet, named: Described) -> _Entry:
        layouts = [layout for layout, table in named.items() if _names_sheet(table, sheet)]
        if not layouts:
            return _Entry(sheet.name, "not the sheet that sources.tables names")
        # Compustat's file can list its own deletions as events, and still be read as it is.
        beside = compustat.LAYOUTS if all(k.role is Role.EVENT_LIST for k in layouts) else []
        for at in range(len(sheet.top)):
            if found := extract(sheet, at, layouts + beside, self._config):
                tables = {k: _with_class(named.get(k), file, v) for k, v in found.tables.items()}
                return self._keep(sheet, tables, found.note)
        return _Entry(sheet.name, why_unknown(sheet, layouts, described=True))

    def _add(self, tables: Tables) -> None:
        for layout, rows in tables.items():
            self._parts[layout].append(rows)

    def _keep(self, sheet: Sheet, tables: Tables, note: str) -> _Entry:
        self._add(tables)
        return _Entry(sheet.name, note, list(tables), max(map(len, tables.values())))


def _sheets(file: RawFile) -> Iterable[Sheet]:
    if file.suffix not in VAGUE_ENDINGS:
        return read_sheets(file)
    with suppress(ForewarnError), opening(file.name):
        return list(read_sheets(file))
    return []


def _names_sheet(table: OwnTable | SignalTable, sheet: Sheet) -> bool:
    wanted = table.sheet if isinstance(table, OwnTable) else None
    return wanted is None or wanted.strip().casefold() == sheet.title.strip().casefold()


def _with_class(table: object, file: RawFile, rows: pd.DataFrame) -> pd.DataFrame:
    if isinstance(table, OwnTable) and table.positive_files:
        return rows.assign(event=float(matches(table.positive_files, file.name)))
    return rows


def _listing(entries: list[_Entry], notes: dict[Layout, list[str]]) -> pd.DataFrame:
    """The ``files`` table."""
    listing = []
    for entry in _summarised(entries):
        remarks = [entry.note, *(note for k in entry.layouts for note in notes.get(k, []))]
        layouts = ", ".join(layout.name for layout in entry.layouts) or None
        listing.append((entry.name, layouts, entry.rows, "; ".join(filter(None, remarks))))
    return pd.DataFrame(listing, columns=list(FILES)).astype(FILES)


def _summarised(entries: list[_Entry]) -> list[_Entry]:
    """With one line for the files of statements, if there are too many to read through."""

    def is_plain(entry: _Entry) -> bool:
        return not entry.note and any(layout.role in STATEMENTS for layout in entry.layouts)

    if len(plain := list(filter(is_plain, entries))) <= FILES_LISTED:
        return entries
    parent = Path(commonpath([PurePosixPath(entry.name).parent for entry in plain]))
    layouts = sorted({layout for entry in plain for layout in entry.layouts}, key=lambda k: k.name)
    rows = sum(entry.rows for entry in plain)
    summary = _Entry((parent / "*").as_posix(), f"{len(plain):,} files", layouts, rows)
    return [summary, *filterfalse(is_plain, entries)]


def _check_found(
    folder: Path, config: SourceConfig, tables: Tables, described: Described, entries: list[_Entry]
) -> None:
    if not entries:
        raise ForewarnError(f"{folder} is empty. Put in it the files that docs/data.md lists.")
    for layout, table in described.items():
        if layout not in tables:
            raise _not_found(table, entries)
        if isinstance(table, OwnTable):
            _check_selected(table, tables[layout])
    if all(layout.role is Role.CODE_CHANGES for layout in tables):
        raise ForewarnError(
            f"No table in {folder} has a known layout{_notes(entries)}. docs/data.md lists the "
            "layouts, and shows how to describe your own table under sources.tables. "
            f"{suggest_tables(folder, config, [entry.name for entry in entries])}".strip()
        )
    if all(layout.role is Role.DOCUMENTS for layout in tables):
        raise ForewarnError(
            f"{folder} holds documents but no statements{_notes(entries)}. Put the documents in "
            "the same input folder as the firms' financial tables."
        )


def _check_selected(table: OwnTable, rows: pd.DataFrame) -> None:
    if table.where and rows.empty:
        raise ForewarnError(
            f"No row of {table.file} has the values that where asks for in "
            f"{' and '.join(table.where)}. Check where under sources.tables."
        )
    if table.positive_files and rows["event"].nunique() < 2:
        raise ForewarnError(
            f"positive_files ({table.positive_files}) must name some of the files of "
            f"{table.file}, but not all. Check it under sources.tables."
        )


def suggest_tables(folder: Path, config: SourceConfig, unused: Sequence[str]) -> str:
    """A guess at ``sources.tables`` for the first few unused tables, as a message; or nothing.

    Parameters
    ----------
    folder, config
        As they were read.
    unused
        Names from the ``files`` table.
    """
    blocks: list[str] = []
    names, paths = set(unused), {name.rsplit(" [", 1)[0] for name in unused} | set(unused)
    files = find_files(folder, config.max_unpacked_gb)
    tables = (file for file in files if file.name in paths and file.suffix in TABLE_ENDINGS)
    for file in islice(tables, FILES_LISTED):
        with opening(file.name):
            guesses = [suggestion(file.name, s) for s in _sheets(file) if s.name in names]
        if len(blocks := blocks + [guess for guess in guesses if guess]) >= TABLES_SUGGESTED:
            break
    return advice(blocks[:TABLES_SUGGESTED]) if blocks else ""


def _not_found(table: OwnTable | SignalTable, entries: list[_Entry]) -> ForewarnError:
    block = "tables" if isinstance(table, OwnTable) else "signals"
    remedy = "Check the names of the file and of its columns."
    if isinstance(table, OwnTable) and table.event and not table.firm:
        remedy += " If each file is one class, give positive_files in place of event."
    return ForewarnError(
        f"sources.{block} describes {table.file}, but no such table was found{_notes(entries)}. "
        f"{remedy}"
    )


def first_few(names: pd.Series) -> str:
    more = f" and {len(names) - FILES_NAMED:,} more" if len(names) > FILES_NAMED else ""
    return ", ".join(names.head(FILES_NAMED)) + more


def _notes(entries: list[_Entry]) -> str:
    unused = [entry for entry in entries if not entry.layouts]
    unused.sort(key=lambda entry: not entry.note.startswith("lacks"))
    notes = "; ".join(f"{entry.name}: {entry.note}" for entry in unused[:FILES_NAMED])
    return f" ({notes})" if notes else ""
