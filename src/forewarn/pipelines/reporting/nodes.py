from typing import Any

import pandas as pd

from forewarn.evaluation import validation
from forewarn.evaluation.metrics import AlertConfig
from forewarn.indicators import Indicator, with_own
from forewarn.pipelines.market import market_of
from forewarn.reporting import data_checks, figures, sections
from forewarn.reporting.config import ReportConfig
from forewarn.reporting.firm_views import FirmViews
from forewarn.reporting.page import Page, Section
from forewarn.reporting.watchlist import readers_words
from forewarn.rules import Rule
from forewarn.runs.manifest import Manifest
from forewarn.sources import SourceConfig, rule_agreement
from forewarn.sources.events.rule_labels import RULE_SOURCE
from forewarn.tables import Provenance
from forewarn.watchlist import track_record
from forewarn.watchlist.edition import Edition

type Table = pd.DataFrame


def measure_backtest(
    scores: Table, firms: Table, edition: Table, alerts: AlertConfig, seed: int
) -> tuple[Table, Table]:
    rows = validation.measurable(validation.backtest_rows(scores, alerts))
    leader = Edition.from_frame(edition).model
    return validation.leaderboard(rows, firms, leader, seed, alerts), validation.curves(rows)


def review_watchlists(
    *,
    shown_rankings: Table,
    outcomes: Table,
    firms: Table,
    names: Table,
    indicators: Table,
    report: ReportConfig,
    alerts: AlertConfig,
    scoring_date: str,
    seed: int,
) -> dict[str, Table]:
    lists = track_record.with_alerts(shown_rankings.assign(model=track_record.AS_SHOWN), alerts)
    lists = track_record.with_next_event(lists, outcomes, scoring_date)
    return track_record.review_lists(lists, firms, names, indicators, report.grades, seed)


def recall_record(
    past_lists: Table, report: ReportConfig, alerts: AlertConfig, seed: int
) -> tuple[Table, Table]:
    return track_record.recall_record(past_lists, report.grades, alerts, seed)


def check_data(
    *,
    target: Provenance,
    sample_rows: Table,
    outcomes: Table,
    indicators: Table,
    backtest_scores: Table,
    **market: Table,
) -> dict[str, Table]:
    return data_checks.check_sample(
        market_of(market),
        target,
        sample_rows=sample_rows,
        outcomes=outcomes,
        indicators=indicators,
        backtest_scores=backtest_scores,
    )


def check_market(**market: Table) -> Table:
    return data_checks.check_market(market_of(market))


def compare_rule_labels(*, rules: list[Rule], **tables: Any) -> Table:
    """Empty unless the data has real ST designations."""
    market = market_of(tables)
    source = market.provenance.label_source
    real = market.provenance.event == "st" and source not in (None, RULE_SOURCE)
    counts = [vars(rule_agreement(market, rules))] if real else []
    return pd.DataFrame(counts, columns=["actual", "derived", "matched"], dtype="int64")


def draw_figures(*, edition: Table, **tables: Table) -> dict[str, bytes]:
    return figures.pictures(Edition.from_frame(edition), **tables)


def _page(
    *,
    edition: Table,
    report: ReportConfig,
    alerts: AlertConfig,
    own_indicators: list[Indicator],
    sources: SourceConfig,
    **others: Any,
) -> tuple[Page, dict[str, Any]]:
    """The page from the inputs that every section has, and the node's other inputs."""
    about = Edition.from_frame(edition)
    words = readers_words(
        report.language, with_own(own_indicators), sources.signals, about.st_event
    )
    return Page(about, report, alerts, words), others


def write_lists(*, portfolio: Table | None = None, **inputs: Any) -> bytes:
    page, tables = _page(**inputs)
    held = portfolio is not None and len(portfolio) > 0
    return sections.watchlist(page, FirmViews(**tables), held).to_bytes()


def write_what_if(*, what_if: Table, firms: Table, **inputs: Any) -> bytes:
    return sections.what_if(_page(**inputs)[0], what_if, firms).to_bytes()


def write_track_record(**inputs: Any) -> bytes:
    page, tables = _page(**inputs)
    return sections.track_record(page, **tables).to_bytes()


def write_saved_record(*, run: Manifest, **inputs: Any) -> bytes:
    page, tables = _page(**inputs)
    return sections.saved_record(page, trained_in=run.read["model"].version, **tables).to_bytes()


def write_models(**inputs: Any) -> bytes:
    page, tables = _page(**inputs)
    return sections.models(page, **tables).to_bytes()


def write_drivers(*, importance: Table, **inputs: Any) -> bytes:
    return sections.drivers(_page(**inputs)[0], importance).to_bytes()


def write_data(**inputs: Any) -> bytes:
    page, tables = _page(**inputs)
    return sections.data(page, **tables).to_bytes()


def write_card(*, run: Manifest, **inputs: Any) -> bytes:
    page, tables = _page(**inputs)
    return sections.card(page, run.model_dump(), **tables).to_bytes()


def write_appendix(**inputs: Any) -> bytes:
    page, lists = _page(**inputs)
    return sections.appendix(page, [one for listed in lists.values() for one in listed]).to_bytes()


def write_report(**inputs: Any) -> bytes:
    page, parts = _page(**inputs)
    return page.whole([Section.model_validate_json(part) for part in parts.values()]).encode()
