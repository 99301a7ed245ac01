"""The one reader: a folder of raw files to a ``Market``.

``read_tables`` parses each file once. The other steps take its result and touch no file. Each
also returns its count of the rows that it dropped.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.rules import Rule
from forewarn.sources.code_changes import with_former_codes
from forewarn.sources.codes import A_SHARE, SIMULATED_A_SHARE, among
from forewarn.sources.config import SourceConfig
from forewarn.sources.documents import build_documents
from forewarn.sources.events.choice import build_events, labelled_layout, recorded_labels
from forewarn.sources.events.code_ranges import Exposure, unlabelled_codes
from forewarn.sources.events.gaps import unobserved_years
from forewarn.sources.events.rule_labels import rule_labels
from forewarn.sources.events.spells import Labels
from forewarn.sources.firms import build_firms
from forewarn.sources.folder import read_folder
from forewarn.sources.layouts.announcements import build_announcements
from forewarn.sources.layouts.layout import Role, Tables, with_role
from forewarn.sources.layouts.prices import build_prices, with_market_values
from forewarn.sources.layouts.signals import build_signals
from forewarn.sources.names import build_names
from forewarn.sources.screening import screen
from forewarn.sources.selection import Selection
from forewarn.sources.statements import build_reports
from forewarn.tables import Market, Provenance, periods_of

logger = logging.getLogger(__name__)

DEFAULT_CONFIG = SourceConfig()
ANY_CODE = r".+"
# In the counts of rows, the tables of figures once they are joined.
REPORTS = "Reports"
FIGURES = (Role.BALANCE, Role.INCOME, Role.ITEMS, Role.RATIOS, Role.PANEL, Role.FLAT)


@dataclass(frozen=True)
class ParsedTables:
    """The screened rows of each layout in a folder, which later steps only read."""

    tables: Tables
    documents: Tables
    config: SourceConfig
    a_share: bool
    simulated: bool
    counts: pd.DataFrame
    new_codes: dict[str, str]

    def __deepcopy__(self, memo: object) -> Self:
        """Layouts are known by identity, and the documents can fill the memory."""
        return self


def read_market(
    folder: Path, config: SourceConfig = DEFAULT_CONFIG, rules: Sequence[Rule] | None = None
) -> Market:
    """Read every recognised file under a folder, which is left as it is.

    Parameters
    ----------
    folder
        The input folder.
    config
        The user's own tables and signals. Vendors' files need none.
    rules
        Replaces the exchanges' rules when labels have to be derived from the statements.

    Returns
    -------
    Market
        The canonical tables.
    """
    parsed, files = read_tables(folder, config)
    details, names = read_firms(parsed)
    prices, of_prices = read_prices(parsed)
    statements, ratios, of_statements = read_statements(parsed, prices)
    events, unobserved, firms, provenance, of_events = read_events(
        parsed, details, statements, ratios, rules
    )
    documents, of_documents = read_documents(parsed, statements, ratios)
    announcements, of_announcements = read_announcements(parsed)
    signals, of_signals = read_signals(parsed, details)
    counts = of_prices, of_statements, of_events, of_documents, of_announcements, of_signals
    return Market(
        firms=firms,
        statements=statements,
        ratios=ratios,
        events=events,
        documents=documents,
        selection=count_rows(parsed.counts, *counts),
        files=files,
        provenance=provenance,
        unobserved=unobserved,
        names=names,
        prices=prices,
        announcements=announcements,
        signals=signals,
    )


def read_tables(
    folder: Path, config: SourceConfig = DEFAULT_CONFIG
) -> tuple[ParsedTables, pd.DataFrame]:
    """Recognise, parse and screen every file. Also gives ``files``."""
    contents = read_folder(Path(folder), config)
    a_share = _is_a_share_market(contents.tables, config)
    codes = (SIMULATED_A_SHARE if contents.simulated else A_SHARE) if a_share else None
    selection = Selection()
    # A signal's odd codes stay, so that read_signals can name them.
    by_role = {Role.SIGNAL: ANY_CODE} if a_share else {}
    tables = {
        layout: screen(layout, rows, by_role.get(layout.role, codes), selection)
        for layout, rows in contents.tables.items()
    }
    parsed = ParsedTables(
        tables,
        contents.documents,
        config,
        a_share,
        contents.simulated,
        selection.to_frame(),
        contents.new_codes,
    )
    return parsed, contents.files


def read_firms(parsed: ParsedTables) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What the files say of each firm, and ``names``."""
    details = with_former_codes(build_firms(parsed.tables, parsed.a_share), parsed.new_codes)
    return details, build_names(parsed.tables, details)


def read_prices(parsed: ParsedTables) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``prices``, a row for each firm and month."""
    selection = Selection()
    return build_prices(parsed.tables, selection), selection.to_frame()


def read_statements(
    parsed: ParsedTables, prices: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """``statements``, with market values from the prices, and ``ratios``."""
    selection = Selection()
    statements, ratios = build_reports(parsed.tables, selection)
    _count_reports(parsed.tables, periods_of(statements, ratios), selection)
    return with_market_values(statements, prices), ratios, selection.to_frame()


def _count_reports(tables: Tables, periods: pd.DataFrame, selection: Selection) -> None:
    """From the rows that the tables of figures keep to the annual reports."""
    sizes = {layout.name: len(rows) for layout, rows in with_role(tables, *FIGURES).items()}
    dropped = selection.to_frame()
    kept = sum(sizes.values()) - dropped.loc[dropped["table"].isin(sizes), "rows"].sum()
    selection.count(REPORTS, "read", kept)
    selection.count(
        REPORTS, "joined to another table's row for the same period", kept - len(periods)
    )
    selection.count(REPORTS, "interim report", (periods["period_end"].dt.month != 12).sum())


def read_events(
    parsed: ParsedTables,
    details: pd.DataFrame,
    statements: pd.DataFrame,
    ratios: pd.DataFrame,
    rules: Sequence[Rule] | None,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, Provenance, pd.DataFrame]:
    """``events``, and where they are complete: ``unobserved``, ``firms`` and ``provenance``.

    With no record of events, the exchanges' rules are applied to the statements.
    """
    selection, periods = Selection(), periods_of(statements, ratios)
    exposure = Exposure(details, statements, periods, rules)
    sources = recorded_labels(parsed.tables, exposure, selection)
    if parsed.a_share and not sources and (derived := rule_labels(statements, details, rules)):
        sources = [derived]
    events, provenance = build_events(sources, details), _provenance(parsed, sources)
    unobserved = unobserved_years(sources, details, events, periods, provenance.event == "st")
    labelled = among(details["firm_id"], {firm for labels in sources for firm in labels.covered})
    firms = details.drop(columns="left_on").assign(labelled=labelled)
    if message := unlabelled_codes(firms, periods):
        logger.warning("%s See docs/labels.md", message)
    return events, unobserved, firms, provenance, selection.to_frame()


def read_documents(
    parsed: ParsedTables, statements: pd.DataFrame, ratios: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``documents``. One without a date of its own takes that of its annual report."""
    selection = Selection()
    documents = build_documents(parsed.documents, [statements, ratios], parsed.a_share, selection)
    return documents, selection.to_frame()


def read_announcements(parsed: ParsedTables) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``announcements``: pre-announcements and flash reports."""
    selection = Selection()
    return build_announcements(parsed.tables, selection), selection.to_frame()


def read_signals(parsed: ParsedTables, details: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``signals``: the records of the tables under ``sources.signals``."""
    selection = Selection()
    signals = build_signals(parsed.tables, parsed.config.signals, details, selection)
    return signals, selection.to_frame()


def count_rows(*by_step: pd.DataFrame) -> pd.DataFrame:
    """For each table the rows read, then those that any step dropped."""
    selection = Selection()
    for counts in by_step:
        for table, reason, rows in counts.itertuples(index=False):
            selection.count(table, reason, rows)
    return selection.to_frame()


def _is_a_share_market(tables: Tables, config: SourceConfig) -> bool:
    """Whether the firms are A-shares. Tables that cannot be about the same firms are refused."""
    own = {table.file for table in config.tables}
    for layout in tables:
        users = layout.name in own or layout.quarterly or layout.role is Role.SIGNAL
        foreign = not (layout.a_share or users)
        flat = layout.role is Role.FLAT
        for other in tables:
            if other is not layout and (flat or (foreign and other.a_share)):
                raise ForewarnError(
                    f"{layout.name} and {other.name} cannot be joined, as they are not about the "
                    "same firms. Give each its own input folder."
                )
    return any(layout.a_share for layout in tables)


def _provenance(parsed: ParsedTables, sources: list[Labels]) -> Provenance:
    carrier = labelled_layout(parsed.tables)
    last_year = min((labels.observed_through for labels in sources), default=None)
    return Provenance(
        simulated=parsed.simulated,
        event="st" if (carrier.a_share if carrier else parsed.a_share) else "other",
        label_source="; ".join(labels.source for labels in sources) or None,
        observed_through=last_year,
        ends_mid_year=last_year is not None and all(s.last_year > last_year for s in sources),
        dated=not with_role(parsed.tables, Role.FLAT),
    )
