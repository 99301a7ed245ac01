"""The one reader: a folder of raw files to a ``Market``."""

from collections.abc import Sequence
from pathlib import Path

from forewarn.errors import ForewarnError
from forewarn.rules import Rule
from forewarn.sources.codes import A_SHARE, SIMULATED_A_SHARE
from forewarn.sources.config import SourceConfig
from forewarn.sources.documents import build_documents
from forewarn.sources.events.choice import (
    build_events,
    labelled_layout,
    recorded_labels,
    without_unobserved_years,
)
from forewarn.sources.events.rule_labels import rule_labels
from forewarn.sources.events.spells import Labels
from forewarn.sources.firms import build_firms
from forewarn.sources.folder import read_folder
from forewarn.sources.layouts.layout import Role, Tables, with_role
from forewarn.sources.screening import screen
from forewarn.sources.selection import Selection
from forewarn.sources.statements import build_reports
from forewarn.tables import Market, Provenance

DEFAULT_CONFIG = SourceConfig()


def read_market(
    folder: Path, config: SourceConfig = DEFAULT_CONFIG, rules: Sequence[Rule] | None = None
) -> Market:
    """Read every recognised file under ``folder``, which is left as it is.

    ``rules`` replaces the exchanges' rules when labels have to be derived from the statements.
    """
    contents = read_folder(Path(folder), config)
    a_share = _is_a_share_market(contents.tables, config)
    codes = (SIMULATED_A_SHARE if contents.simulated else A_SHARE) if a_share else None
    selection = Selection()
    tables = {
        layout: screen(layout, rows, codes, selection) for layout, rows in contents.tables.items()
    }
    firms = build_firms(tables, a_share)
    sources = recorded_labels(tables, firms, selection)
    for labels in sources:
        tables = without_unobserved_years(tables, labels, a_share, selection)
    statements, ratios = build_reports(tables, selection)
    if a_share and not sources and (derived := rule_labels(statements, firms, rules)):
        sources = [derived]
    labelled = firms["firm_id"].isin({firm for labels in sources for firm in labels.covered})
    return Market(
        firms=firms.drop(columns="left_on").assign(labelled=labelled),
        statements=statements,
        ratios=ratios,
        events=build_events(sources, firms),
        documents=build_documents(contents.documents, [statements, ratios], a_share, selection),
        selection=selection.to_frame(),
        files=contents.files,
        provenance=_provenance(tables, sources, a_share, contents.simulated),
    )


def _is_a_share_market(tables: Tables, config: SourceConfig) -> bool:
    """Whether the firms are A-shares. Tables that cannot be about the same firms are refused."""
    own = {table.file for table in config.tables}
    for layout in tables:
        foreign = not layout.a_share and layout.name not in own
        flat = layout.role is Role.FLAT
        for other in tables:
            if other is not layout and (flat or (foreign and other.a_share)):
                raise ForewarnError(
                    f"{layout.name} and {other.name} cannot be joined, as they are not about the "
                    "same firms. Give each its own input folder."
                )
    return any(layout.a_share for layout in tables)


def _provenance(
    tables: Tables, sources: list[Labels], a_share: bool, simulated: bool
) -> Provenance:
    carrier = labelled_layout(tables)
    return Provenance(
        simulated=simulated,
        event="st" if (carrier.a_share if carrier else a_share) else "other",
        label_source="; ".join(labels.source for labels in sources) or None,
        observed_through=min((labels.observed_through for labels in sources), default=None),
        dated=not with_role(tables, Role.FLAT),
    )
