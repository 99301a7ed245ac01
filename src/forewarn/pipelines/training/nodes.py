from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT
from forewarn.evaluation.backtest import measured_folds
from forewarn.evaluation.folds import headline
from forewarn.features.recipe import PanelStep
from forewarn.indicators import Indicator, with_own
from forewarn.models.building import ModelConfig
from forewarn.panel.lag_panels import each_row_once
from forewarn.pipelines.market import market_of, recipe_of
from forewarn.tables import Provenance
from forewarn.watchlist import training
from forewarn.watchlist.any_day import History, for_any_day
from forewarn.watchlist.forecaster import FittedModel
from forewarn.watchlist.ranking import as_shown, rankings
from forewarn.watchlist.training import Trainer


def _starting(prefix: str, inputs: Mapping[str, Any]) -> dict[str, Any]:
    return {k.removeprefix(prefix): v for k, v in inputs.items() if k.startswith(prefix)}


def _trainer(inputs: Mapping[str, Any]) -> Trainer:
    names = ("imputer", "statuses", "targets", "store", "seed", "n_jobs", "cluster")
    return Trainer(**{name: inputs[name] for name in names})


def assemble_inputs(
    *,
    config: ModelConfig,
    outcomes: pd.DataFrame,
    outcome_vintages: pd.DataFrame,
    target: Provenance,
    horizons: list[int],
    own_indicators: list[Indicator],
    **tables: pd.DataFrame,
) -> pd.DataFrame:
    """The model's X: the lag panels' rows, the headline's first, and those without a label."""
    order = dict.fromkeys([headline(horizons, target.event == "st"), *horizons])
    lag_panels = [tables[name] for h in order if (name := f"panel_t{h}") in tables]
    financial = each_row_once(lag_panels, tables[FINANCIAL]) if lag_panels else tables[FINANCIAL]
    sets = {FINANCIAL: financial, SENTIMENT: tables[SENTIMENT], TEXT: tables[TEXT]}
    rows = pd.concat([outcomes, outcome_vintages])
    return training.model_inputs(config, rows, sets, with_own(own_indicators))


def backtest_model(
    name: str, *, config: ModelConfig, X: pd.DataFrame, folds: pd.DataFrame, **settings: Any
) -> tuple[pd.DataFrame, FittedModel]:
    return _trainer(settings).backtest(name, config, X, folds)


def backtest_rival(
    name: str, *, config: ModelConfig, X: pd.DataFrame, folds: pd.DataFrame, **settings: Any
) -> pd.DataFrame:
    """A model that is only compared needs no final fit, nor scores whose outcome is still open."""
    measured, trainer = measured_folds(folds), replace(_trainer(settings), final_fits=False)
    return trainer.backtest(name, config, X, measured if len(measured) else folds)[0]


def gather_scores(
    candidates: list[str],
    models: dict[str, ModelConfig],
    statuses: pd.DataFrame,
    **scores: pd.DataFrame,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    return training.gather_scores(candidates, models, _starting("scores_of_", scores), statuses)


def rank_past_years(
    scores: pd.DataFrame, lineup: pd.DataFrame, target: Provenance
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each model's watchlist ranking, and the one that would have been shown in each year."""
    ranked = rankings(scores, target.event == "st")
    return ranked, as_shown(ranked, list(lineup.loc[lineup["candidate"], "model"]))


def choose_model(steps: Sequence[PanelStep], **inputs: Any) -> dict[str, Any]:
    """The model with the best record, fitted for every day, and what its final fit imputed."""
    recipe, folds, target = recipe_of(inputs, steps), inputs["folds"], inputs["target"]
    model = training.choose_model(
        _starting("model_of_", inputs),
        inputs["shown_rankings"],
        folds=folds,
        outcomes=inputs["outcomes"],
        panel=inputs[FINANCIAL],
        target=target,
        recipe=recipe,
        scoring_date=inputs["scoring_date"],
        sample=inputs["sample"],
        sample_rows=inputs["sample_rows"],
        graders=inputs["cluster_model"],
        text_version=inputs["text_version"],
    )
    vintages, sets = inputs["outcome_vintages"], {name: inputs[name] for name in (SENTIMENT, TEXT)}
    outcomes = vintages if len(vintages) else inputs["outcomes"]
    history = History(
        market_of(inputs), recipe, inputs["firm_years"], outcomes, sets, inputs["backtest"]
    )
    model, accuracy = for_any_day(
        model, inputs["fold_scores"], history, _trainer(inputs), inputs["models"]
    )
    first = model.members[0]
    X = inputs[f"inputs_of_{first.name}"]
    imputer, imputed = training.final_imputation(first.fits, X, folds, target.event == "st")
    return {
        "model": model,
        "accuracy_by_date": accuracy,
        "fitted_imputer": imputer,
        "imputed_panel": imputed,
    }
