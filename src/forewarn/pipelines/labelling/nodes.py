from functools import partial
from typing import Any

import pandas as pd

from forewarn.evaluation.folds import BacktestConfig, scored_years
from forewarn.indicators import Indicator, with_own
from forewarn.panel.labelling import label_rows
from forewarn.panel.labels import LabelConfig
from forewarn.panel.restated import further_targets
from forewarn.panel.sample_selection import sample_selection
from forewarn.panel.status import statuses
from forewarn.pipelines.market import market_of
from forewarn.rules import Rule
from forewarn.tables import Provenance


def find_outcomes(
    *,
    sample_rows: pd.DataFrame,
    indicators: pd.DataFrame,
    rows_read: pd.DataFrame,
    labels: LabelConfig,
    backtest: BacktestConfig,
    own_indicators: list[Indicator],
    scoring_date: str,
    seed: int,
    **market: Any,
) -> dict[str, Any]:
    found = label_rows(
        sample_rows,
        market_of(market),
        labels,
        scoring_date,
        indicators=indicators,
        known=with_own(own_indicators),
        scored_years=partial(scored_years, config=backtest),
        seed=seed,
    )
    return {
        "target": found.target,
        "outcomes": found.outcomes,
        "sample_selection": sample_selection(rows_read, found.rows, found.outcomes),
        "outcome_vintages": found.vintages,
        "clusters": found.clusters,
        "cluster_model": found.graders,
        "exhibits_of_clusters": found.exhibits,
    }


def find_facts(
    firm_years: pd.DataFrame, target: Provenance, rules: list[Rule], **market: Any
) -> pd.DataFrame:
    """Which firm-years had failed a test or owed a report, and so needed no forecast."""
    return statuses(firm_years, market_of(market), rules, target.event == "st")


def restate_history(
    statements: pd.DataFrame,
    firms: pd.DataFrame,
    target: Provenance,
    rules: list[Rule],
    scoring_date: str,
) -> pd.DataFrame:
    """Whether each annual report shows trouble, or would fail each entry of the rules."""
    return further_targets(statements, firms, target, rules=rules, scoring_date=scoring_date)
