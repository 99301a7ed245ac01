"""The tables of the report's data section."""

import logging
from collections.abc import Iterable

import pandas as pd

from forewarn.evaluation.folds import headline
from forewarn.panel import quality
from forewarn.panel.labels import HORIZONS
from forewarn.panel.rows import annual_reports
from forewarn.reporting.words import Words
from forewarn.tables import Market, Provenance

logger = logging.getLogger(__name__)


def _announced(findings: Iterable[quality.Finding]) -> pd.DataFrame:
    """The findings as a table. The flagged ones are named on the console."""
    table, words = quality.findings_table(findings), Words()
    for check in table.loc[table["flagged"], "check"]:
        logger.warning("Data check: %s. The report has the details.", words(f"check_{check}"))
    return table


def _of_market(market: Market, firm_years: pd.DataFrame | None = None) -> list[quality.Finding]:
    reported = annual_reports(market.statements, market.ratios)
    rows = reported if firm_years is None else firm_years
    return [
        *quality.survivor_findings(market.firms, rows, market.events, reported),
        *quality.statement_findings(market.statements),
    ]


def check_market(market: Market) -> pd.DataFrame:
    """The checks that need no labels, for a folder that is only scored."""
    return _announced(_of_market(market))


def check_sample(
    market: Market,
    target: Provenance,
    *,
    sample_rows: pd.DataFrame,
    outcomes: pd.DataFrame,
    indicators: pd.DataFrame,
    backtest_scores: pd.DataFrame,
) -> dict[str, pd.DataFrame]:
    """``quality_findings``, ``column_profile`` and ``coverage`` of the data that is trained on."""
    fitted = backtest_scores["horizon"].unique().tolist() or HORIZONS
    horizon = headline(fitted, target.event == "st")
    profile = quality.profile_indicators(indicators, outcomes, horizon, backtest_scores)
    findings = [
        *quality.leak_findings(profile),
        *quality.label_findings(outcomes),
        *_of_market(market, sample_rows),
    ]
    return {
        "quality_findings": _announced(findings),
        "column_profile": profile,
        "coverage": quality.coverage(market.firms, sample_rows, market.events),
    }
