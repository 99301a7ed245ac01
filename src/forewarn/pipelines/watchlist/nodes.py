import logging
from typing import Any, TypeAlias

import pandas as pd

from forewarn.columns import FINANCIAL
from forewarn.errors import ForewarnError
from forewarn.evaluation.metrics import AlertConfig
from forewarn.indicators import Indicator, with_own
from forewarn.panel.sample import read_firm_codes
from forewarn.reporting import reasons, spreadsheets, watchlist
from forewarn.reporting.config import ReportConfig, ScoreConfig
from forewarn.reporting.notes import cautions
from forewarn.reporting.words import Words
from forewarn.tables import KEY, Provenance
from forewarn.watchlist import explanations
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
