import logging
from collections.abc import Sequence

import pandas as pd

from forewarn.evaluation.metrics import AlertConfig
from forewarn.evaluation.store import FitStore
from forewarn.exhibits import Exhibit
from forewarn.features.imputer import PanelImputer
from forewarn.indicators import Indicator, with_own
from forewarn.models.building import ModelConfig
from forewarn.reporting.config import Language
from forewarn.research.ablation import ablate
from forewarn.research.ablation_tables import ablation_booklet
from forewarn.research.booklet import Booklet
from forewarn.research.config import AblationConfig, RegressionConfig
from forewarn.research.regression import regress, regression_booklet
from forewarn.sources.signal_config import SignalTable
from forewarn.tables import Provenance
from forewarn.watchlist.training import Trainer

logger = logging.getLogger(__name__)

Files = tuple[bytes, bytes, bytes, bytes]


def _files(booklet: Booklet) -> Files:
    return booklet.to_html(), booklet.to_xlsx(), booklet.to_latex(), booklet.to_docx()


def compare_with_and_without(
    *,
    config: AblationConfig,
    models: dict[str, ModelConfig],
    outcomes: pd.DataFrame,
    statuses: pd.DataFrame,
    further_targets: pd.DataFrame,
    folds: pd.DataFrame,
    firms: pd.DataFrame,
    provenance: Provenance,
    imputer: PanelImputer,
    own_indicators: list[Indicator],
    signals: Sequence[SignalTable],
    alerts: AlertConfig,
    language: Language,
    seed: int,
    n_jobs: int,
    cluster: str | None,
    store: FitStore | None,
    **tables: pd.DataFrame,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, pd.DataFrame, list[Exhibit]]:
    found = ablate(
        config,
        models=models,
        trainer=Trainer(imputer, statuses, further_targets, store, seed, n_jobs, cluster),
        outcomes=outcomes,
        folds=folds,
        tables=tables,
        firms=firms,
        provenance=provenance,
        indicators=with_own(own_indicators),
        alerts=alerts,
        signals=signals,
        language=language,
    )
    return found.differences, found.by_year, found.tests, found.scores, [*found.tables.exhibits]


def export_ablation(
    exhibits: list[Exhibit], tests: pd.DataFrame, provenance: Provenance, language: Language
) -> Files:
    for verdict in tests["verdict"]:
        logger.info("%s", verdict)
    return _files(ablation_booklet(exhibits, tests, provenance, language))


def fit_regressions(
    *,
    config: RegressionConfig,
    outcomes: pd.DataFrame,
    firms: pd.DataFrame,
    provenance: Provenance,
    horizons: list[int],
    own_indicators: list[Indicator],
    signals: Sequence[SignalTable],
    language: Language,
    **tables: pd.DataFrame,
) -> tuple[pd.DataFrame, pd.DataFrame, list[Exhibit]]:
    found = regress(
        config,
        outcomes=outcomes,
        tables=tables,
        firms=firms,
        provenance=provenance,
        horizons=horizons,
        indicators=with_own(own_indicators),
        signals=signals,
        language=language,
    )
    return found.coefficients, found.fits, [*found.tables.exhibits]


def export_regression(exhibits: list[Exhibit], provenance: Provenance, language: Language) -> Files:
    return _files(regression_booklet(exhibits, provenance, language))
