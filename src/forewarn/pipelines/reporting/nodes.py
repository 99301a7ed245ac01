import logging
from collections.abc import Sequence
from typing import Any, TypeAlias

import pandas as pd

from forewarn.columns import FINANCIAL
from forewarn.errors import ForewarnError
from forewarn.evaluation import validation
from forewarn.evaluation.folds import headline
from forewarn.evaluation.metrics import AlertConfig
from forewarn.indicators import GROUPS, Indicator, with_own
from forewarn.panel import quality
from forewarn.panel.labels import HORIZONS, label
from forewarn.panel.rows import annual_reports
from forewarn.panel.sample import read_firm_codes
from forewarn.reporting import figures, page, reasons, spreadsheets, watchlist
from forewarn.reporting.config import ReportConfig, ScoreConfig
from forewarn.reporting.notes import cautions
from forewarn.reporting.words import Words
from forewarn.rules import Rule
from forewarn.runs.manifest import Manifest
from forewarn.sources import rule_agreement
from forewarn.sources.events.rule_labels import RULE_SOURCE
from forewarn.tables import KEY, Market, Provenance
from forewarn.watchlist import explanations, grades, track_record
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.forecaster import Forecaster
from forewarn.watchlist.scoring import Scoring, population

logger = logging.getLogger(__name__)

Table: TypeAlias = pd.DataFrame


def _words(edition: Edition, config: ReportConfig, own: list[Indicator]) -> Words:
    return Words(config.language, with_own(own), edition.st_event)


def _scoring(
    *,
    model: Forecaster,
    firm_years: Table,
    firms: Table,
    events: Table,
    own: list[Indicator],
    **tables: Table,
) -> Scoring:
    rows = population(model, firm_years, firms, events, tables[FINANCIAL])
    return Scoring(model, rows, tables, with_own(own))


def _results(scoring: Scoring, provenance: Provenance, statements: Table) -> dict[str, Any]:
    edition = scoring.edition(provenance, statements)
    logger.info("Scoring and explaining %d firms with %s", edition.firms, edition.model)
    for name, caution in cautions(edition, Words(indicators=scoring.known)).items():
        if name not in ("simulated", "flat"):
            logger.warning(caution)
    return {
        "edition": edition.to_frame(),
        "population": scoring.population,
        "forecasts": scoring.forecasts(),
        "contributions": scoring.contributions(),
        "model_inputs": scoring.inputs(),
        "drift": scoring.drift(),
        "exhibits_of_model": scoring.exhibits(),
    }


def apply_model(
    *, provenance: Provenance, statements: Table, shown: Table, **inputs: Any
) -> dict[str, Any]:
    """All that needs the model, in one node: opening it takes longer than scoring."""
    results = _results(_scoring(**inputs), provenance, statements)
    if not provenance.dated:
        # The final fit has seen every row's label, so the risks are those from the folds.
        held_out = shown.groupby(KEY, as_index=False).agg(risk=("probability", "mean"))
        results["forecasts"] = held_out.assign(previous_risk=float("nan"))
    return results


def apply_saved_model(
    *,
    model: Forecaster,
    provenance: Provenance,
    statements: Table,
    scoring_date: str,
    **inputs: Any,
) -> dict[str, Any]:
    if not (provenance.dated and model.provenance["dated"]):
        raise ForewarnError(
            "`score` needs firms and years, in the model's training data and in the input folder. "
            "In a flat table, new rows cannot be told from those that the model was trained on."
        )
    if scoring_date != model.scoring_date:
        raise ForewarnError(
            f"The model was trained for scoring_date {model.scoring_date}, and would misread the "
            f"reports that are public on {scoring_date}. Add scoring_date={model.scoring_date} to "
            "--params, or train a model for this date."
        )
    scoring = _scoring(model=model, **inputs)
    scoring.check_data()
    return _results(scoring, provenance, statements)


def read_portfolio(config: ScoreConfig, firms: Table) -> Table:
    """Empty without a portfolio."""
    codes = read_firm_codes(config.portfolio, firms["firm_id"]) if config.portfolio else []
    return pd.DataFrame({"firm_id": codes}, dtype="str")


def find_reasons(
    edition: Table,
    contributions: Table,
    inputs: Table,
    firms: Table,
    config: ReportConfig,
    own: list[Indicator],
) -> tuple[Table, Table]:
    """What drives each firm's risk, and the market's."""
    words = _words(Edition.from_frame(edition), config, own)
    return (
        reasons.drivers(contributions, inputs, firms, words),
        explanations.importance(contributions, words.groups(contributions)),
    )


def build_watchlist(
    *,
    edition: Table,
    config: ReportConfig,
    alerts: AlertConfig,
    own: list[Indicator],
    portfolio: Table | None = None,
    **tables: Table,
) -> tuple[Table, Table]:
    """The ranked firms and those set apart. A portfolio keeps its ranks in the whole market."""
    about = Edition.from_frame(edition)
    words = _words(about, config, own)
    table = watchlist.rank_firms(tables["forecasts"], tables["firms"], config.grades, alerts)
    if about.data.dated:
        gaps = reasons.data_gaps(tables["model_inputs"], tables["importance"], words)
        table["triggers"] = watchlist.triggers_met(table, tables["triggers"], words)
        table = table.join(reasons.main_reasons(tables["drivers"], words), on="firm_id")
        table["data_gaps"] = table["firm_id"].map(gaps)
    else:
        table = table[["rank", "firm_id", "risk", "grade", "alert"]]
    codes = list(portfolio["firm_id"]) if portfolio is not None and len(portfolio) else None
    if codes:
        table = table[table["firm_id"].isin(codes)].reset_index(drop=True)
    return table, watchlist.set_apart(tables["population"], tables["firms"], codes, words)


def export_watchlist(
    edition: Table, ranked: Table, apart: Table, config: ReportConfig
) -> tuple[bytes, bytes, bytes]:
    about = Edition.from_frame(edition)
    return (
        spreadsheets.to_csv(ranked, about.simulated),
        spreadsheets.to_csv(apart, about.simulated),
        spreadsheets.to_xlsx(ranked, apart, about, config.grades, _words(about, config, [])),
    )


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
