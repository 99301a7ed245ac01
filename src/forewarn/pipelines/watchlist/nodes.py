import logging
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from forewarn.evaluation.metrics import AlertConfig
from forewarn.features.recipe import PanelStep
from forewarn.features.text.config import TextConfig
from forewarn.indicators import with_own
from forewarn.pipelines.market import market_of, recipe_of
from forewarn.reporting import spreadsheets
from forewarn.reporting.changes import as_last_list, changes
from forewarn.reporting.config import ReportConfig, ScoreConfig
from forewarn.reporting.notes import log_cautions
from forewarn.reporting.watchlist import Listing, holdings_in, readers_words
from forewarn.reporting.what_if import what_if
from forewarn.runs.last_list import last_list
from forewarn.runs.manifest import Manifest
from forewarn.watchlist.compatibility import check_dated, check_inputs
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.forecaster import Forecaster
from forewarn.watchlist.market_day import MarketDay
from forewarn.watchlist.scoring import Scoring
from forewarn.watchlist.what_if import read_changes

logger = logging.getLogger(__name__)

type Table = pd.DataFrame


def _listing(inputs: Mapping[str, Any]) -> Listing:
    edition = Edition.from_frame(inputs["edition"])
    known, language = with_own(inputs["own_indicators"]), inputs["report"].language
    words = readers_words(language, known, inputs["described"], edition.st_event)
    return Listing(edition, inputs["population"], inputs["notices"], words)


def apply_model(
    steps: Sequence[PanelStep],
    saved: bool,
    *,
    model: Forecaster,
    score: ScoreConfig,
    text: TextConfig,
    report: ReportConfig,
    alerts: AlertConfig,
    **inputs: Any,
) -> dict[str, Any]:
    """All that needs the model, in one node: opening it takes longer than scoring."""
    market = market_of(inputs)
    if saved:
        check_dated(model, market.provenance.dated)
    asked = read_changes(score.what_if, market.firms) if score.what_if else []
    scoring = Scoring(MarketDay(model, market, recipe_of(inputs, steps), text, score.as_of))
    if saved:
        check_inputs(model, scoring.inputs)
    logger.info(
        "Scoring %d firms as of %s with %s", len(scoring.rows), scoring.day.date(), model.name
    )
    log_cautions(scoring.edition(), scoring.view.recipe.indicators)
    return scoring.tables() | {
        "notices": Listing.of(scoring, report.language).notices,
        "what_if": what_if(scoring, asked, report.language, report.grades, alerts),
    }


def read_portfolio(config: ScoreConfig, firms: Table) -> Table:
    """Empty without a portfolio."""
    return holdings_in(config.portfolio, firms)


def find_reasons(
    *, contributions: Table, model_inputs: Table, statements: Table, **inputs: Any
) -> tuple[Table, Table]:
    return _listing(inputs).explain(contributions, model_inputs, statements)


def rank_market(
    *,
    forecasts: Table,
    drivers: Table,
    model_inputs: Table,
    importance: Table,
    alerts: AlertConfig,
    **inputs: Any,
) -> Table:
    listing = _listing(inputs)
    ranked = listing.rank(forecasts, inputs["report"].grades, alerts)
    return listing.with_reasons(ranked, drivers, model_inputs, importance)


def find_last_list(run: Manifest, market_list: Table) -> Table:
    return as_last_list(last_list(run, market_list))


def build_watchlist(
    *, market_list: Table, last_list: Table, portfolio: Table | None = None, **inputs: Any
) -> tuple[Table, Table, Table]:
    """The ranked firms, those set apart, and what changed for either."""
    listing = _listing(inputs)
    ranked, apart = listing.split(market_list, last_list, portfolio)
    return ranked, apart, changes(market_list, last_list, listing.words, portfolio)


def export_watchlist(
    *, watchlist: Table, set_apart: Table, changes: Table, what_if: Table, **inputs: Any
) -> list[bytes]:
    listing = _listing(inputs)
    edition, grades = listing.edition, inputs["report"].grades
    tables = (watchlist, set_apart, changes, what_if)
    return [
        *(spreadsheets.to_csv(table, edition.simulated) for table in tables),
        spreadsheets.to_xlsx(
            watchlist, set_apart, edition, grades, listing.words, changes=changes, what_if=what_if
        ),
    ]
