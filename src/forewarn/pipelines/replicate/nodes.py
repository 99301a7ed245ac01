import pandas as pd

from forewarn.evaluation.folds import BacktestConfig
from forewarn.evaluation.store import FitStore
from forewarn.evaluation.workers import Workers
from forewarn.exhibits import Exhibit
from forewarn.features.imputer import PanelImputer
from forewarn.indicators import Indicator, with_own
from forewarn.models.building import ModelConfig
from forewarn.panel.kmeans_labels import rows_to_grade
from forewarn.panel.labels import LabelConfig
from forewarn.replication import workflow
from forewarn.replication.config import ReplicateConfig
from forewarn.replication.kmeans_tasks import KMeansTasks
from forewarn.reporting.config import Language
from forewarn.reporting.words import Words
from forewarn.research import stata
from forewarn.tables import Provenance


def replicate_papers(
    *,
    config: ReplicateConfig,
    outcomes: pd.DataFrame,
    folds: pd.DataFrame,
    sample_rows: pd.DataFrame,
    indicators: pd.DataFrame,
    firms: pd.DataFrame,
    events: pd.DataFrame,
    provenance: Provenance,
    imputer: PanelImputer,
    store: FitStore | None,
    models: dict[str, ModelConfig],
    own_indicators: list[Indicator],
    labels: LabelConfig,
    backtest: BacktestConfig,
    scoring_date: str,
    language: Language,
    seed: int,
    n_jobs: int,
    cluster: str | None,
    **tables: pd.DataFrame,
) -> tuple[list[Exhibit], pd.DataFrame, pd.DataFrame]:
    """The experiments' tables and charts, every figure in them, and the scores."""
    known, years = with_own(own_indicators), config.budget().years
    graded = rows_to_grade(sample_rows, indicators)
    return workflow.replicate_papers(
        config,
        tasks=workflow.horizon_tasks(outcomes, folds, provenance),
        kmeans=KMeansTasks(
            graded, events, labels.kmeans, backtest, known, scoring_date, years, seed
        ),
        tables=tables,
        firms=firms,
        provenance=provenance,
        models=models,
        imputer=imputer,
        words=Words(language, known),
        seed=seed,
        store=store,
        workers=Workers(n_jobs, cluster),
    )


def describe_sample(
    *,
    config: ReplicateConfig,
    outcomes: pd.DataFrame,
    folds: pd.DataFrame,
    selection: pd.DataFrame,
    firms: pd.DataFrame,
    provenance: Provenance,
    own_indicators: list[Indicator],
    language: Language,
    **tables: pd.DataFrame,
) -> list[Exhibit]:
    return workflow.describe_sample(
        config,
        tasks=workflow.horizon_tasks(outcomes, folds, provenance),
        selection=selection,
        tables=tables,
        firms=firms,
        provenance=provenance,
        words=Words(language, with_own(own_indicators)),
    )


def export_tables(
    sample: list[Exhibit],
    papers: list[Exhibit],
    config: ReplicateConfig,
    provenance: Provenance,
    language: Language,
) -> tuple[bytes, bytes, bytes, bytes]:
    """The page leads with the experiments. The workbook, LaTeX and Word follow a thesis' order."""
    about = config.preset, provenance, language
    page = workflow.replication_booklet("replicate_page", [*papers, *sample], *about)
    thesis = workflow.replication_booklet("replicate_booklet", [*sample, *papers], *about)
    return page.to_html(), thesis.to_xlsx(), thesis.to_latex(), thesis.to_docx()


def export_panel(
    *,
    outcomes: pd.DataFrame,
    firms: pd.DataFrame,
    provenance: Provenance,
    own_indicators: list[Indicator],
    language: Language,
    **tables: pd.DataFrame,
) -> bytes:
    words = Words(language, with_own(own_indicators))
    return stata.stata_panel(outcomes, tables, firms, provenance, words)


def export_scores(scores: pd.DataFrame, provenance: Provenance) -> bytes:
    return stata.to_stata(scores, "forewarn scores", provenance.simulated, {})
