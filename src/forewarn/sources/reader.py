"""The one reader: a folder of raw files to a ``Market``."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.rules import Rule
from forewarn.sources import csmar, eastmoney, public
from forewarn.sources.config import SourceConfig
from forewarn.sources.extract import extract
from forewarn.sources.files import SIMULATED_MARKER, find_files
from forewarn.sources.firms import build_firms
from forewarn.sources.labels import events_of, read_labels
from forewarn.sources.screening import screen
from forewarn.sources.selection import Selection
from forewarn.sources.sheets import FORMATS
from forewarn.sources.statements import (
    build_ratios,
    build_statements,
    publication_dates,
    with_availability,
)
from forewarn.tables import LEFT, Market, Provenance

LAYOUTS = [*csmar.LAYOUTS, *public.LAYOUTS, *eastmoney.LAYOUTS]
DOCUMENTS = {
    "firm_id": "str",
    "fiscal_year": "int64",
    "available_on": "datetime64[us]",
    "text": "str",
}


def read_market(
    folder: Path,
    config: SourceConfig = SourceConfig(),  # noqa: B008 (frozen)
    rules: Sequence[Rule] | None = None,
) -> Market:
    """Read every recognised file under ``folder``. Nothing in it is changed."""
    parts, files = defaultdict(list), []
    for file in find_files(Path(folder)):
        if file.suffix not in FORMATS:
            files.append((file.name, None, 0, "not a table"))
            continue
        for sheet in FORMATS[file.suffix](file):
            found = extract(sheet, LAYOUTS)
            for layout, rows in found.items():
                parts[layout].append(rows)
            names = ", ".join(layout.name for layout in found) or None
            count = max(map(len, found.values()), default=0)
            files.append((sheet.name, names, count, "" if found else "no known layout"))
    if not parts:
        raise ForewarnError(f"No file in {folder} has a known layout. See docs/data.md.")
    selection = Selection()
    tables = {
        layout: screen(layout, pd.concat(parts[layout]), selection)
        for layout in LAYOUTS
        if layout in parts
    }
    a_share = any(layout.a_share for layout in tables)
    published = publication_dates(tables, selection)
    firms = build_firms(tables, a_share)
    labels = read_labels(tables, firms)
    gone = firms.dropna(subset="left_on")
    events = pd.concat([labels.events, events_of(gone["firm_id"], gone["left_on"], LEFT)])
    events = events.sort_values(["date", "firm_id"], kind="stable")
    events = events[~(events.duplicated(["firm_id", "kind"]) & (events["kind"] == LEFT))]
    return Market(
        firms=firms.drop(columns="left_on").assign(labelled=firms["firm_id"].isin(labels.covered)),
        statements=with_availability(build_statements(tables, selection), published),
        ratios=with_availability(build_ratios(tables), published),
        events=events.reset_index(drop=True),
        documents=pd.DataFrame(columns=list(DOCUMENTS)).astype(DOCUMENTS),
        selection=selection.to_frame(),
        files=pd.DataFrame(files, columns=["file", "layout", "rows", "note"]),
        provenance=Provenance(
            simulated=any(Path(folder).rglob(SIMULATED_MARKER)),
            event="st" if a_share else "other",
            label_source=labels.source,
            observed_through=labels.observed_through,
        ),
    )
