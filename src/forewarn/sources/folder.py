"""Every table in the input folder, by layout, and the list of what was found."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources import csmar, eastmoney, public
from forewarn.sources.config import OwnTable, SourceConfig
from forewarn.sources.extract import Extract, extract
from forewarn.sources.files import SIMULATED_MARKER, RawFile, find_files, is_simulated, opening
from forewarn.sources.layout import Layout, Tables
from forewarn.sources.own import names_file, own_layouts
from forewarn.sources.sheets import FORMATS

logger = logging.getLogger(__name__)

# Where two layouts give the same field, the earlier wins.
LAYOUTS = [*csmar.LAYOUTS, *public.LAYOUTS, *eastmoney.LAYOUTS]
FILES = {"file": "str", "layout": "str", "rows": "int64", "note": "str"}
FILES_NAMED = 5


@dataclass(frozen=True)
class Contents:
    """The unscreened rows of each layout, and the ``files`` table."""

    tables: Tables
    files: pd.DataFrame
    simulated: bool


def read_folder(folder: Path, config: SourceConfig) -> Contents:
    own = own_layouts(config)
    parts, listing = defaultdict(list), []
    for file in find_files(folder, config.max_unpacked_gb):
        with opening(file.name):
            for name, found in _extracts(file, own, config):
                for layout, rows in found.tables.items():
                    parts[layout].append(rows)
                layouts = ", ".join(layout.name for layout in found.tables) or None
                count = max(map(len, found.tables.values()), default=0)
                listing.append((name, layouts, count, found.note))
    files = pd.DataFrame(listing, columns=list(FILES)).astype(FILES)
    for layout, table in own.items():
        if layout not in parts:
            raise _not_found(table, files)
    if not parts:
        raise ForewarnError(
            f"No table in {folder} has a known layout{_notes(files)}. docs/data.md lists the "
            "layouts, and shows how to describe your own table under sources.tables."
        )
    used = files.dropna(subset="layout")
    simulated = is_simulated(files["file"].tolist(), used["file"].tolist())
    tables = {layout: pd.concat(parts[layout]) for layout in (*LAYOUTS, *own) if layout in parts}
    return Contents(tables, files, simulated)


def _extracts(
    file: RawFile, own: dict[Layout, OwnTable], config: SourceConfig
) -> Iterator[tuple[str, Extract]]:
    if "[DES]" in file.name.upper() or file.name.endswith(SIMULATED_MARKER):
        yield file.name, Extract({}, "a description, not data")
    elif file.suffix not in FORMATS:
        yield file.name, Extract({}, "not a table format that forewarn reads")
    else:
        layouts = [layout for layout, table in own.items() if names_file(table, file.name)]
        for sheet in FORMATS[file.suffix](file):
            found = extract(sheet, layouts or LAYOUTS, config)
            if not found.tables:
                logger.warning("%s was not used: %s.", sheet.name, found.note)
            yield sheet.name, found


def _not_found(table: OwnTable, files: pd.DataFrame) -> ForewarnError:
    return ForewarnError(
        f"sources.tables describes {table.file}, but no such table was found{_notes(files)}. "
        "Check the names of the file and of its columns."
    )


def _notes(files: pd.DataFrame) -> str:
    unused = files[files["layout"].isna()]
    unused = unused.sort_values(
        "note", key=lambda note: ~note.str.startswith("lacks"), kind="stable"
    )
    notes = "; ".join((unused["file"] + ": " + unused["note"]).head(FILES_NAMED))
    return f" ({notes})" if notes else ""
