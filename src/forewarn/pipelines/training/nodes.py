import logging
from typing import Any

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.evaluation.backtest import SCORE_COLUMNS, measured_folds, run_folds
from forewarn.evaluation.folds import REST_OF_YEAR, final_training_rows, headline
from forewarn.features.imputer import PanelImputer
from forewarn.features.inputs import build_features
from forewarn.indicators import Indicator, with_own
from forewarn.models.building import ModelConfig, build_model
from forewarn.models.lineup import SYSTEMS
from forewarn.panel.grades import HealthGrades
from forewarn.panel.sample import SampleConfig, firms_in_sample
from forewarn.tables import KEY, Provenance
from forewarn.watchlist.drift import reference_bins
from forewarn.watchlist.forecaster import BLEND, FittedModel, Forecaster
from forewarn.watchlist.ranking import as_shown, rankings, with_blend

logger = logging.getLogger(__name__)

PUBLIC_COLUMNS = ["model", *KEY, "horizon", "label", "probability"]


def backtest_model(
    name: str,
    *,
    config: ModelConfig,
    folds: pd.DataFrame,
    imputer: PanelImputer,
    own: list[Indicator],
    seed: int,
    n_jobs: int,
    cluster: str | None,
    **tables: pd.DataFrame,
) -> tuple[pd.DataFrame, FittedModel]:
    """Every fold's scores, and the final fit. A model that cannot run has neither."""
    rows = folds[KEY].drop_duplicates().astype({"firm_id": "str", "fiscal_year": "int64"})
    features = config.features.resolved(tables)
    X = build_features(rows, tables, features, with_own(own))
    fitted = FittedModel(name, features.model_dump(), list(X.columns), fits={})
    if config.missing_extra() or X.isna().all(axis=None):
        logger.warning("%s is skipped: %s", name, _why_skipped(config))
        return pd.DataFrame(columns=["model", *SCORE_COLUMNS, "probability"]), fitted
    model = build_model(name, config, imputer)
    scores, fitted.fits = run_folds(
        name, model, X, folds, seed=seed, n_jobs=n_jobs, cluster=cluster, trials=config.trials
    )
    return scores, fitted


def backtest_rival(name: str, *, folds: pd.DataFrame, **inputs: Any) -> pd.DataFrame:
    """A model that is only compared needs no final fit, nor scores whose outcome is still open."""
    measured = measured_folds(folds)
    return backtest_model(name, folds=measured if len(measured) else folds, **inputs)[0]


def _why_skipped(config: ModelConfig) -> str:
    extra = config.missing_extra()
    return f"{extra} is not installed" if extra else "the data has none of its inputs"


def _blended(running: list[str]) -> list[str]:
    return [name for name in running if name in SYSTEMS]


def gather_scores(
    candidates: list[str], configs: dict[str, ModelConfig], **scores: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All models' scores, and the line-up: ``model``, ``candidate`` and why it was ``skipped``."""
    skipped = {name: _why_skipped(configs[name]) for name, own in scores.items() if own.empty}
    running = [name for name in candidates if name not in skipped]
    if not running:
        name = candidates[0]
        raise ForewarnError(f"{name} cannot run: {skipped[name]}. See models.{name}.features.")
    members = _blended(running)
    table = with_blend(
        pd.concat([t for t in scores.values() if len(t)], ignore_index=True), members
    )
    names = list(scores)
    if len(members) > 1:
        names.insert(names.index(members[-1]) + 1, BLEND)
    lineup = {
        "model": names,
        "candidate": [name in (BLEND, *running) for name in names],
        "skipped": [skipped.get(name) for name in names],
    }
    return table, pd.DataFrame(lineup).astype({"skipped": "str"})


def publish_scores(scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every scored row, and the labelled ones of the backtest."""
    public = scores[scores["horizon"] != REST_OF_YEAR]
    labelled = public[public["reported"] & public["label"].notna()].astype({"label": "int64"})
    return (
        public[PUBLIC_COLUMNS].reset_index(drop=True),
        labelled[PUBLIC_COLUMNS].reset_index(drop=True),
    )


def rank_past_years(
    scores: pd.DataFrame, lineup: pd.DataFrame, provenance: Provenance
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each model's watchlist ranking, and the one that would have been shown in each year."""
    ranked = rankings(scores, provenance.event == "st")
    return ranked, as_shown(ranked, list(lineup.loc[lineup["candidate"], "model"]))


def choose_model(
    *,
    shown: pd.DataFrame,
    folds: pd.DataFrame,
    indicators: pd.DataFrame,
    provenance: Provenance,
    own: list[Indicator],
    scoring_date: str,
    sample: SampleConfig,
    sample_rows: pd.DataFrame,
    graders: dict[str, HealthGrades],
    **candidates: FittedModel,
) -> Forecaster:
    """The model shown in the latest year, packed with what scoring new data needs."""
    year = int(shown["fiscal_year"].max())
    name = shown.loc[shown["fiscal_year"] == year, "model"].iloc[0]
    running = [key for key, model in candidates.items() if model.fits]
    members = [candidates[key] for key in (_blended(running) if name == BLEND else [name])]
    horizon = headline(list(members[0].fits), provenance.event == "st")
    training = final_training_rows(folds, horizon).merge(indicators, on=KEY).drop(columns=KEY)
    previous = shown[shown["fiscal_year"] == year - 1]
    return Forecaster(
        name=name,
        members=members,
        fiscal_year=year,
        scoring_date=scoring_date,
        provenance=provenance.model_dump(),
        formulas={i.id: i.formula for i in with_own(own).values()},
        previous_risk=dict(zip(previous["firm_id"], previous["probability"].tolist(), strict=True)),
        reference=reference_bins(training),
        sample={
            "industries": list(sample.industries),
            "firms": firms_in_sample(sample_rows) if sample.firms_file else [],
        },
        grader=next(iter(graders.values()), None),
    )
