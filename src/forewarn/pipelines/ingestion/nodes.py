import logging
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from forewarn.rules import Rule
from forewarn.sources import SourceConfig, read_market
from forewarn.sources.folder import FILES_NAMED
from forewarn.sources.simulation import DemoConfig, write_demo_market

logger = logging.getLogger(__name__)


def _note_missing_statements(statements: pd.DataFrame) -> None:
    """A run on one statement finishes, so nothing else would say that the other was forgotten."""
    signs = {
        "balance sheet": ["total_assets"],
        "income statement": ["net_profit", "parent_profit"],
    }
    found = {name: statements.filter(items).notna().any(axis=None) for name, items in signs.items()}
    if any(found.values()) and not all(found.values()):
        logger.warning(
            "No %s was found, so many indicators are missing. docs/data.md lists the tables",
            min(found, key=found.__getitem__),
        )


def read_raw_files(
    folder: Path | None, sources: SourceConfig, demo: DemoConfig, rules: list[Rule]
) -> dict[str, Any]:
    """The canonical tables by name. Without a folder they come from the demo market's files."""
    if folder is None:
        logger.info("The input folder is empty, so this run uses a simulated demo market")
        with TemporaryDirectory() as scratch:
            write_demo_market(Path(scratch), demo)
            market = read_market(Path(scratch), rules=rules)
    else:
        logger.info("Reading %s", folder)
        market = read_market(folder, sources, rules)
    for note, names in market.files[market.files["layout"].isna()].groupby("note")["file"]:
        more = f" and {len(names) - FILES_NAMED} more" if len(names) > FILES_NAMED else ""
        logger.warning("Not used: %s%s (%s)", ", ".join(names.head(FILES_NAMED)), more, note)
    sizes = len(market.firms), len(market.statements), len(market.documents)
    logger.info("Read %d firms, %d statements and %d documents", *sizes)
    _note_missing_statements(market.statements)
    return {field.name: getattr(market, field.name) for field in fields(market)}
