import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from forewarn.panel.quality import missing_statement
from forewarn.rules import Rule
from forewarn.sources import SourceConfig, reader
from forewarn.sources.folder import first_few
from forewarn.sources.simulation import DemoConfig, write_demo_market

logger = logging.getLogger(__name__)


def read_raw_files(
    folder: Path | None, sources: SourceConfig, demo: DemoConfig, rules: list[Rule]
) -> tuple[reader.ParsedTables, pd.DataFrame, pd.DataFrame]:
    """Recognise and parse every file, once. Without a folder, the files are the demo market's."""
    if folder is None:
        logger.info("The input folder is empty, so this run uses a simulated demo market")
        with TemporaryDirectory() as scratch:
            write_demo_market(Path(scratch), demo, rules)
            parsed, files = reader.read_tables(Path(scratch))
    else:
        logger.info("Reading %s", folder)
        parsed, files = reader.read_tables(folder, sources)
    for note, names in files[files["layout"].isna()].groupby("note")["file"]:
        logger.warning("Not used: %s (%s)", first_few(names), note)
    return parsed, files, parsed.counts


def read_statements(
    parsed: reader.ParsedTables, prices: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Join the statements by firm and period, with market values from the prices."""
    statements, ratios, counts = reader.read_statements(parsed, prices)
    logger.info("Read %d statements of %d firms", len(statements), statements["firm_id"].nunique())
    if absent := missing_statement(statements):
        # A run on one statement finishes, so nothing else would say that the other was forgotten.
        logger.warning(
            "No %s was found, so many indicators are missing. docs/data.md lists the tables", absent
        )
    return statements, ratios, counts
