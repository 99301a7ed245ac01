"""The steps of ``--pipeline=replicate``: describe the sample, and run the experiments."""

import logging
from collections.abc import Mapping, Sequence

import pandas as pd
from sklearn.base import BaseEstimator

from forewarn.columns import FINANCIAL
from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import headline
from forewarn.evaluation.store import FitStore
from forewarn.evaluation.workers import Workers
from forewarn.exhibits import Exhibit
from forewarn.features.inputs import OWN
from forewarn.indicators import Indicator
from forewarn.models.building import ModelConfig
from forewarn.panel.grades import papers_or_own
from forewarn.panel.labels import HORIZONS, label
from forewarn.replication.config import ReplicateConfig
from forewarn.replication.experiments import Setup, Task
from forewarn.replication.kmeans_tasks import KMeansTasks
from forewarn.replication.papers import list_experiments
from forewarn.replication.results import gather_results
from forewarn.replication.runner import Runner
from forewarn.reporting.config import Language
from forewarn.reporting.words import Words
from forewarn.research.booklet import Booklet
from forewarn.research.description import (
    Description,
    listed,
    panel_name,
    selection_exhibit,
    source_notes,
)
from forewarn.research.matching import Matching
from forewarn.research.variables import Tables, choose_variables, values_of, winsorised
from forewarn.tables import Provenance

logger = logging.getLogger(__name__)


def horizon_tasks(
    outcomes: pd.DataFrame, folds: pd.DataFrame, provenance: Provenance
) -> dict[int, Task]:
    """What is predicted at each horizon of the run."""
    return {
        horizon: Task.of(
            panel_name(horizon, provenance),
            horizon,
            outcomes.assign(label=label(outcomes, horizon)),
            folds if provenance.dated else None,
        )
        for horizon in HORIZONS
        if (folds["horizon"] == horizon).any()
    }


def added_variables(
    config: ReplicateConfig, tables: Tables, indicators: Mapping[str, Indicator]
) -> list[str]:
    """What joins the papers' indicators: what was asked for, or all there is if they are absent."""
    variables = choose_variables(config.add, tables, indicators, "replicate.add")
    if not variables and papers_or_own("paper", tables[FINANCIAL], indicators) == OWN:
        variables = choose_variables([OWN], tables, indicators, "replicate.add", all_needed=False)
    if any(variable.feature_set != FINANCIAL for variable in variables):
        raise ForewarnError(
            "replicate.add takes indicators and columns of yours. Sentiment and text join the "
            "models of the papers that use them."
        )
    return [variable.name for variable in variables]


def replicate_papers(
    config: ReplicateConfig,
    *,
    tasks: Mapping[int, Task],
    kmeans: KMeansTasks,
    tables: Tables,
    firms: pd.DataFrame,
    provenance: Provenance,
    models: Mapping[str, ModelConfig],
    imputer: BaseEstimator,
    words: Words,
    seed: int,
    store: FitStore | None,
    workers: Workers,
) -> tuple[list[Exhibit], pd.DataFrame, pd.DataFrame]:
    """The experiments' tables and charts, every figure in them, and the scores."""
    if unknown := [name for name in config.also if name not in models]:
        raise ForewarnError(
            f"replicate.also names {unknown[0]}, which has no entry under `models`."
        )
    if added := added_variables(config, tables, words.indicators):
        logger.info(words("replicate_added", names=listed(added, words)))
    matching = Matching.of(config, tables, firms, words.indicators, "replicate")
    setup = Setup(
        tasks={horizon: task.matched(matching) for horizon, task in tasks.items()},
        kmeans_tasks=kmeans.make,
        tables=tables,
        indicators=words.indicators,
        provenance=provenance,
        also={name: models[name] for name in config.also},
        budget=config.budget(),
        seed=seed,
        words=words,
        added=added,
        matching=matching,
    )
    experiments, runner = list_experiments(setup, config.experiments), Runner(setup, imputer)
    runner.run(experiments, store, workers)
    return gather_results(experiments, runner)


def _described_values(
    config: ReplicateConfig, task: Task, tables: Tables, words: Words
) -> pd.DataFrame:
    """The chosen variables that are numbers and vary among the task's rows, winsorised."""
    parameter = "replicate.variables"
    chosen = choose_variables(
        config.variables, tables, words.indicators, parameter, all_needed=False
    )
    values = values_of(chosen, task.rows, tables)
    values = values.select_dtypes(["number", "bool"])
    values = values.loc[:, values.nunique() > 1]
    if values.columns.empty:
        raise ForewarnError(
            f"The data has none of {', '.join(config.variables)} to describe at {task.name}. "
            f"Choose others in {parameter}; docs/indicators.md lists them."
        )
    return winsorised(values, config.winsorise)


def describe_sample(
    config: ReplicateConfig,
    *,
    tasks: Mapping[int, Task],
    selection: pd.DataFrame,
    tables: Tables,
    firms: pd.DataFrame,
    provenance: Provenance,
    words: Words,
) -> list[Exhibit]:
    """The headline panel, and the differences between the outcomes in each panel of the run."""
    matching = Matching.of(config, tables, firms, words.indicators, "replicate")
    described, balance = {}, []
    for horizon, task in tasks.items():
        name, rows = words.phrase(task.name), task.rows
        values = _described_values(config, task, tables, words)
        if matching:
            rows = matching.sample(rows)
            balance.append(matching.balance(name, task.rows, rows.index, values, words))
        values = values.loc[rows.index]
        described[horizon] = Description(name, rows, values, words, config.winsorise, matching)
    main = described[headline(list(described), provenance.event == "st")]
    return [
        selection_exhibit(selection, words),
        *([main.events_by_year()] if provenance.dated else []),
        *balance,
        main.variables(),
        main.statistics(),
        main.correlations(),
        *(panel.differences(provenance) for panel in described.values()),
    ]


def replication_booklet(
    title: str, exhibits: Sequence[Exhibit], preset: str, provenance: Provenance, language: Language
) -> Booklet:
    """The tables, with what a reader must know of them all. ``title`` is a key of the words."""
    words = Words(language)
    notes = [
        *source_notes(provenance, words),
        words("replicate_sources", preset=preset),
        words("replicate_walk" if provenance.dated else "replicate_no_years"),
    ]
    return Booklet(words(title), exhibits, notes, provenance.simulated, language)
