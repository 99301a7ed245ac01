import logging
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from forewarn.rules import Rule
from forewarn.simulation import DemoConfig, write_demo_market
from forewarn.sources import SourceConfig, read_market
from forewarn.sources.folder import FILES_NAMED

logger = logging.getLogger(__name__)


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
    return {field.name: getattr(market, field.name) for field in fields(market)}
