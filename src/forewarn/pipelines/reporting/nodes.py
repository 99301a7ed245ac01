import logging
from collections.abc import Sequence
from typing import Any, TypeAlias

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.evaluation import validation
from forewarn.evaluation.folds import headline
from forewarn.evaluation.metrics import AlertConfig
from forewarn.indicators import GROUPS, Indicator, with_own
from forewarn.panel import quality
from forewarn.panel.labels import HORIZONS, label
from forewarn.panel.rows import annual_reports
from forewarn.reporting import figures, page
from forewarn.reporting.config import ReportConfig
from forewarn.reporting.words import Words
from forewarn.rules import Rule
from forewarn.runs.manifest import Manifest
from forewarn.sources import rule_agreement
from forewarn.sources.events.rule_labels import RULE_SOURCE
from forewarn.tables import KEY, Market, Provenance
from forewarn.watchlist import grades, track_record
from forewarn.watchlist.edition import Edition

logger = logging.getLogger(__name__)

Table: TypeAlias = pd.DataFrame


def _words(edition: Edition, config: ReportConfig, own: list[Indicator]) -> Words:
    return Words(config.language, with_own(own), edition.st_event)


def _measurable(rows: Table) -> Table:
    if not rows["label"].any():
        raise ForewarnError(
            "The backtest's years hold no event whose outcome is known, so nothing can be "
            "measured. Choose an earlier backtest.first_year or shorter horizons, or add "
            "later events."
        )
    return rows


def measure_backtest(
    scores: Table, firms: Table, edition: Table, config: AlertConfig, seed: int
) -> tuple[Table, Table]:
    rows = _measurable(validation.backtest_rows(scores, config))
    leader = Edition.from_frame(edition).model
    return validation.leaderboard(rows, firms, leader, seed), validation.curves(rows)


def compare_watchlists(
    shown: Table, rankings: Table, config: AlertConfig, seed: int
) -> tuple[Table, Table]:
    """The lists as shown come first. They go by their model's name if it never changed."""
    models = shown.loc[shown["reported"], "model"].unique()
    leader = models[0] if len(models) == 1 else track_record.AS_SHOWN
    everyone = pd.concat([shown.assign(model=leader), rankings[rankings["model"] != leader]])
    lists = _measurable(track_record.with_alerts(everyone, config))
    return (
        track_record.measure_rivals(lists, leader, seed),
        validation.curves(lists.dropna(subset="label"), "percentile"),
    )


def review_watchlists(
    *,
    shown: Table,
    outcomes: Table,
    firms: Table,
    indicators: Table,
    config: ReportConfig,
    alerts: AlertConfig,
    scoring_date: str,
    seed: int,
) -> dict[str, Table]:
    lists = track_record.with_alerts(shown.assign(model=track_record.AS_SHOWN), alerts)
    lists = _measurable(track_record.with_next_event(lists, outcomes, scoring_date))
    return {
        "slice_metrics": track_record.measure_slices(lists, firms, indicators, seed),
        "grade_tests": grades.jeffreys_tests(lists.dropna(subset="label"), config.grades),
        "grade_migration": grades.migration(lists, config.grades),
        "first_warnings": track_record.first_warnings(lists),
        "worst_misses": track_record.worst_misses(lists, firms),
    }


def check_data(
    *, outcomes: Table, indicators: Table, rows: Table, target: Provenance, **market: Table
) -> dict[str, Table]:
    firms, events, statements = market["firms"], market["events"], market["statements"]
    profile = quality.column_profile(
        outcomes[KEY].merge(indicators, how="left").drop(columns=KEY),
        label(outcomes, headline(HORIZONS, target.event == "st")),
    )
    reported = annual_reports(statements, market["ratios"])
    findings = quality.findings_table(
        [
            *quality.leak_findings(profile),
            *quality.survivor_findings(firms, rows, events, reported),
            *quality.statement_findings(statements),
        ]
    )
    words = Words()
    for check in findings.loc[findings["flagged"], "check"]:
        logger.warning("Data check: %s. The report has the details.", words(f"check_{check}"))
    return {
        "quality_findings": findings,
        "column_profile": profile,
        "coverage": quality.coverage(firms, rows, events),
    }


def compare_rule_labels(
    firms: Table, statements: Table, events: Table, provenance: Provenance, rules: list[Rule]
) -> Table:
    """Empty unless the data has real ST designations."""
    counts = []
    if provenance.event == "st" and provenance.label_source not in (None, RULE_SOURCE):
        unread = dict.fromkeys(["ratios", "documents", "selection", "files"], pd.DataFrame())
        market = Market(firms, statements, events=events, provenance=provenance, **unread)
        counts.append(vars(rule_agreement(market, rules)))
    return pd.DataFrame(counts, columns=["actual", "derived", "matched"], dtype="int64")


def draw_figures(*, edition: Table, rival_metrics: Table, **tables: Table) -> dict[str, bytes]:
    """The catalog's pictures, which are in English whatever the report's language."""
    about = Edition.from_frame(edition)
    words = Words(st_event=about.st_event)
    models = figures.Charts(words, about.model, rival_metrics["model"])
    lists = figures.Charts(words, rival_metrics["model"].iloc[0], rival_metrics["model"])
    curves, weights = tables["curves"], tables["importance"]
    weights = weights.assign(name=weights["name"].where(weights["name"].isin(GROUPS), "own"))
    horizons = curves["horizon"].unique()
    charts = {
        "roc_plot": [models.roc(curves, h) for h in horizons],
        "precision_recall_plot": [models.precision_recall(curves, h) for h in horizons],
        "capture_plot": [lists.capture(tables["capture_curves"])],
        "calibration_plot": [lists.calibration(tables["grade_tests"])],
        "by_year_plot": [lists.by_year(tables["slice_metrics"])],
        "importance_plot": [models.importance(weights)],
    }
    stamp = words("simulated") if about.simulated else ""
    return {name: figures.png(panels, stamp) for name, panels in charts.items()}


def write_report(
    appendices: Sequence[str],
    *,
    edition: Table,
    run: Manifest,
    config: ReportConfig,
    alerts: AlertConfig,
    own: list[Indicator],
    **tables: Any,
) -> bytes:
    about = Edition.from_frame(edition)
    exhibits = [exhibit for name in appendices for exhibit in tables.pop(name)]
    return page.render(
        tables,
        edition=about,
        run=run.model_dump(),
        exhibits=exhibits,
        config=config,
        alerts=alerts,
        words=_words(about, config, own),
    ).encode()
