from pathlib import Path

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import BacktestConfig, headline
from forewarn.evaluation.workers import Workers
from forewarn.exhibits import Exhibit
from forewarn.features.imputer import PanelImputer
from forewarn.indicators import Indicator, with_own
from forewarn.models.building import ModelConfig
from forewarn.panel.kmeans_labels import rows_to_grade
from forewarn.panel.labels import HORIZONS, LabelConfig, label
from forewarn.replication import exports
from forewarn.replication.clusters import Clusters
from forewarn.replication.config import ReplicateConfig
from forewarn.replication.experiments import Study, Target
from forewarn.replication.kept import KeptFits
from forewarn.replication.papers import list_experiments
from forewarn.replication.results import gather_results, reading_notes
from forewarn.replication.thesis import Description
from forewarn.replication.trials import Runner
from forewarn.tables import KEY, Provenance

FIT_CACHE = "fit_cache"


def _panel_name(horizon: int, target: Provenance) -> str:
    return f"T-{horizon}" if target.dated else "the given label"


def _horizons(folds: pd.DataFrame) -> list[int]:
    return [h for h in HORIZONS if (folds["horizon"] == h).any()]


def _targets(outcomes: pd.DataFrame, folds: pd.DataFrame, target: Provenance) -> dict[int, Target]:
    return {
        h: Target.of(
            _panel_name(h, target),
            h,
            outcomes.assign(label=label(outcomes, h)),
            folds if target.dated else None,
        )
        for h in _horizons(folds)
    }


def replicate_papers(
    *,
    config: ReplicateConfig,
    outcomes: pd.DataFrame,
    folds: pd.DataFrame,
    sample_rows: pd.DataFrame,
    events: pd.DataFrame,
    target: Provenance,
    imputer: PanelImputer,
    models: dict[str, ModelConfig],
    own: list[Indicator],
    labels: LabelConfig,
    backtest: BacktestConfig,
    scoring_date: str,
    seed: int,
    n_jobs: int,
    cluster: str | None,
    output_dir: Path,
    **tables: pd.DataFrame,
) -> tuple[list[Exhibit], pd.DataFrame, pd.DataFrame]:
    """The experiments' tables and charts, every figure in them, and the scores."""
    if unknown := [name for name in config.also if name not in models]:
        raise ForewarnError(
            f"replicate.also names {unknown[0]}, which has no entry under `models`."
        )
    known, budget = with_own(own), config.budget()
    graded = rows_to_grade(sample_rows, tables["financial"])
    clusters = Clusters(
        graded, events, labels.kmeans, backtest, known, scoring_date, budget.years, seed
    )
    study = Study(
        targets=_targets(outcomes, folds, target),
        cluster_targets=clusters.targets,
        tables=tables,
        indicators=known,
        provenance=target,
        also={name: models[name] for name in config.also},
        budget=budget,
        seed=seed,
    )
    experiments, runner = list_experiments(study, config.experiments), Runner(study, imputer)
    runner.run(experiments, KeptFits(output_dir / FIT_CACHE), Workers(n_jobs, cluster))
    return gather_results(experiments, runner)


def describe_sample(
    config: ReplicateConfig,
    own: list[Indicator],
    target: Provenance,
    folds: pd.DataFrame,
    selection: pd.DataFrame,
    *panels: pd.DataFrame,
) -> list[Exhibit]:
    """The headline panel, and the differences between the outcomes in each panel of the run."""
    described = {
        h: Description(_panel_name(h, target), panels[h - 1], with_own(own), config)
        for h in _horizons(folds)
    }
    main = described[headline(list(described), target.event == "st")]
    event = "ST" if target.event == "st" and target.dated else "Distressed"
    return [
        Exhibit("Sample selection", selection.rename(columns=str.capitalize)),
        *([main.events_by_year()] if target.dated else []),
        main.variables(),
        main.statistics(),
        main.correlations(),
        *(panel.differences(event) for panel in described.values()),
    ]


def export_tables(
    sample: list[Exhibit], papers: list[Exhibit], config: ReplicateConfig, target: Provenance
) -> tuple[bytes, bytes, bytes]:
    """The page, the workbook and the LaTeX."""
    notes = reading_notes(config.preset, target)
    thesis = exports.Booklet([*sample, *papers], notes, target.simulated)
    page = thesis._replace(exhibits=[*papers, *sample])
    return exports.to_html(page), exports.to_xlsx(thesis), exports.to_latex(thesis)


def export_panel(
    outcomes: pd.DataFrame, indicators: pd.DataFrame, own: list[Indicator], target: Provenance
) -> bytes:
    """One row per at-risk firm-year, with a label for each horizon and the indicators."""
    labels = {f"label_t{h}": label(outcomes, h) for h in (HORIZONS if target.dated else [1])}
    values = outcomes[KEY].merge(indicators, on=KEY, how="left").drop(columns=KEY)
    table = pd.concat([outcomes[KEY].assign(**labels), values.dropna(axis=1, how="all")], axis=1)
    names = {name: indicator.english for name, indicator in with_own(own).items()}
    names |= {name: f"1 if the event falls {name[-1]} year(s) on" for name in labels}
    return exports.to_stata(table, "forewarn panel", target.simulated, names)


def export_scores(scores: pd.DataFrame, target: Provenance) -> bytes:
    return exports.to_stata(scores, "forewarn scores", target.simulated, {})
