"""From a model's inputs to its scores and final fits, and the choice between models."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from forewarn.columns import Column
from forewarn.errors import ForewarnError
from forewarn.evaluation.backtest import SCORE_COLUMNS, run_folds
from forewarn.evaluation.folds import REST_OF_YEAR, final_training_rows, headline
from forewarn.evaluation.store import FitStore
from forewarn.features.inputs import gather_inputs, input_columns, with_shared_documents
from forewarn.features.recipe import Recipe, step_version
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.indicators import Indicator
from forewarn.models.building import ModelConfig, build_model
from forewarn.models.lineup import SYSTEMS
from forewarn.panel.grades import HealthGrades
from forewarn.panel.sample import SampleConfig, firms_in_sample
from forewarn.panel.status import OVERDUE
from forewarn.tables import KEY, Provenance
from forewarn.watchlist.drift import reference_bins
from forewarn.watchlist.forecaster import BLEND, FittedModel, Forecaster
from forewarn.watchlist.ranking import with_blend
from forewarn.watchlist.track_record import with_next_event

logger = logging.getLogger(__name__)

_PUBLIC_COLUMNS = ["model", *KEY, "horizon", "label", "probability"]


def model_inputs(
    config: ModelConfig,
    rows: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    known: Mapping[str, Indicator],
) -> pd.DataFrame:
    """X for every firm-year among ``rows``, from a table for each feature set."""
    keys = rows[KEY].drop_duplicates().astype({"firm_id": "str", "fiscal_year": "int64"})
    return gather_inputs(keys, tables, input_columns(tables, config.features_for(tables), known))


@dataclass(frozen=True)
class Trainer:
    """What all fits of a run share.

    ``statuses`` says which firm-years' reports were overdue, ``targets`` holds the further
    targets, and the ``store`` keeps fits for later runs.
    """

    imputer: BaseEstimator
    statuses: pd.DataFrame
    targets: pd.DataFrame
    store: FitStore | None = None
    seed: int = 0
    n_jobs: int = 1
    cluster: str | None = None
    final_fits: bool = True

    def backtest(
        self,
        name: str,
        config: ModelConfig,
        X: pd.DataFrame,
        folds: pd.DataFrame,
    ) -> tuple[pd.DataFrame, FittedModel]:
        """Every fold's scores, and the final fit. A model that cannot run has neither."""
        fitted = FittedModel(name, config.features.model_dump(), list(X.columns), fits={})
        if config.missing_extra() or X.isna().all(axis=None):
            logger.warning("%s is skipped: %s", name, _why_skipped(config))
            return pd.DataFrame(columns=["model", *SCORE_COLUMNS, "probability", "inputs"]), fitted
        scores, fitted.fits = run_folds(
            name,
            build_model(name, config, self.imputer),
            with_shared_documents(X),
            folds,
            seed=self.seed,
            n_jobs=self.n_jobs,
            cluster=self.cluster,
            trials=config.trials,
            targets=self.targets if config.takes_targets else None,
            store=self.store,
            final_fits=self.final_fits,
        )
        overdue = self.statuses.loc[self.statuses["status"] == OVERDUE, KEY]
        scores["inputs"] = np.int16(X.notna().any().sum())
        return never_safe_when_overdue(scores, folds, overdue), fitted


def never_safe_when_overdue(
    scores: pd.DataFrame, folds: pd.DataFrame, overdue: pd.DataFrame
) -> pd.DataFrame:
    """An overdue firm's hazard is at least the rate among its fold's overdue training rows.

    A model fills the missing report with typical values, which look safe. The rate has half an
    event added (Jeffreys), and so is a half where no firm has been overdue before.
    """
    past = folds[folds["training"] & folds["firm_id"].isin(overdue["firm_id"])]
    past = past.astype({"firm_id": "str", "fiscal_year": "int64"}).merge(overdue)
    counts = past.groupby(["horizon", "fold"])["label"].agg(["sum", "size"])
    counts = counts.reindex(pd.MultiIndex.from_frame(scores[["horizon", "fiscal_year"]])).fillna(0)
    late = pd.MultiIndex.from_frame(scores[KEY]).isin(pd.MultiIndex.from_frame(overdue))
    rate = ((counts["sum"] + 0.5) / (counts["size"] + 1)).to_numpy(float)
    return scores.assign(probability=np.maximum(scores["probability"], rate * late))


def _why_skipped(config: ModelConfig) -> str:
    extra = config.missing_extra()
    return f"{extra} is not installed" if extra else "the data has none of its inputs"


def _blended(running: Sequence[str]) -> list[str]:
    return [name for name in running if name in SYSTEMS]


def gather_scores(
    candidates: Sequence[str],
    configs: Mapping[str, ModelConfig],
    scores: Mapping[str, pd.DataFrame],
    statuses: pd.DataFrame,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All models' scores, and each ``model``'s ``inputs``, ``candidate`` and why ``skipped``."""
    skipped = {name: _why_skipped(configs[name]) for name, own in scores.items() if own.empty}
    running = [name for name in candidates if name not in skipped]
    if not running:
        name = candidates[0]
        raise ForewarnError(f"{name} cannot run: {skipped[name]}. See models.{name}.features.")
    members, names = _blended(running), list(scores)
    table = pd.concat([own for own in scores.values() if len(own)], ignore_index=True)
    table = with_blend(table.drop(columns="inputs"), members).merge(
        statuses[[*KEY, "status", "warned"]], how="left"
    )
    if len(members) > 1:
        names.insert(names.index(members[-1]) + 1, BLEND)
    lineup = {
        "model": names,
        "inputs": [scores[name]["inputs"].max() if name in scores else None for name in names],
        "candidate": [name in (BLEND, *running) for name in names],
        "skipped": [skipped.get(name) for name in names],
    }
    return table, pd.DataFrame(lineup).astype({"inputs": "Int64", "skipped": "str"})


def publish_scores(scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every scored row, and the labelled ones of the backtest."""
    public = scores[scores["horizon"] != REST_OF_YEAR]
    labelled = public[public["reported"] & public["label"].notna()].astype({"label": "int64"})
    return (
        public[_PUBLIC_COLUMNS].reset_index(drop=True),
        labelled[_PUBLIC_COLUMNS].reset_index(drop=True),
    )


def choose_model(
    candidates: Mapping[str, FittedModel],
    shown: pd.DataFrame,
    *,
    folds: pd.DataFrame,
    outcomes: pd.DataFrame,
    panel: pd.DataFrame,
    target: Provenance,
    recipe: Recipe,
    scoring_date: str,
    sample: SampleConfig,
    sample_rows: pd.DataFrame,
    graders: Mapping[str, HealthGrades],
    text_version: int,
) -> Forecaster:
    """The model ``shown`` in the latest year, packed with what scoring new data needs."""
    year = int(shown["fiscal_year"].max())
    name = shown.loc[shown["fiscal_year"] == year, "model"].iloc[0]
    running = [key for key, model in candidates.items() if model.fits]
    members = [candidates[key] for key in (_blended(running) if name == BLEND else [name])]
    horizon = headline(list(members[0].fits), target.event == "st")
    used = {Column.parse(column).name for member in members for column in member.columns}
    training = final_training_rows(folds, horizon).merge(panel, on=KEY).drop(columns=KEY)
    previous = shown[shown["fiscal_year"] == year - 1]
    months = with_next_event(shown, outcomes, scoring_date)["months"].to_numpy()
    past = shown.assign(months=np.where(shown["label"] == 1, months, np.nan))
    return Forecaster(
        name=name,
        members=members,
        fiscal_year=year,
        scoring_date=scoring_date,
        provenance=target.model_dump(),
        formulas={i.id: i.formula for i in recipe.indicators.values()},
        previous_risk=dict(zip(previous["firm_id"], previous["probability"].tolist(), strict=True)),
        reference=reference_bins(training.loc[:, training.columns.isin(used)]),
        sample={
            "industries": list(sample.industries),
            "firms": firms_in_sample(sample_rows) if sample.firms_file else [],
        },
        grader=next(iter(graders.values()), None),
        rules=[rule.model_dump(mode="json") for rule in recipe.rules],
        text_version=text_version,
        steps=list(map(step_version, recipe.steps)),
        past_lists={name: np.array(column.tolist()) for name, column in past.items()},
    )


def final_imputation(
    fits: Mapping[int, Pipeline], X: pd.DataFrame, folds: pd.DataFrame, st_event: bool
) -> tuple[BaseEstimator, pd.DataFrame]:
    """The imputer inside the headline horizon's final fit, and the training rows as it left them.

    A model that treats gaps itself has none, and gets the rows as they are.
    """
    horizon = headline(list(fits), st_event)
    final = (folds["fold"] == folds["fold"].max()) & (folds["horizon"] == horizon)
    head = final_training_rows(folds, horizon).assign(
        horizon=horizon, label=folds.loc[final & folds["training"], "label"].astype("int8")
    )
    imputer = fits[horizon].named_steps.get("impute", FunctionTransformer())
    # Documents are not imputed, and would take most of the memory.
    figures = X.assign(**dict.fromkeys(X.filter([TOKENS_COLUMN]), ""))
    filled = imputer.transform(figures.loc[pd.MultiIndex.from_frame(head[KEY])])
    filled = filled.drop(columns=TOKENS_COLUMN, errors="ignore")
    return imputer, head.join(filled, on=KEY).reset_index(drop=True)
