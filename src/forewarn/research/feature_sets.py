"""What the sentiment (F2) and text (F3) features add to the financial ones (F1)."""

import logging
from collections.abc import Mapping
from itertools import combinations

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT, Column
from forewarn.evaluation.backtest import run_folds
from forewarn.evaluation.folds import REST_OF_YEAR
from forewarn.evaluation.metrics import AlertConfig, FirmBootstrap, point_measures
from forewarn.evaluation.validation import backtest_rows
from forewarn.exhibits import Exhibit
from forewarn.features.inputs import AVAILABLE, available_sets, build_features
from forewarn.features.text.config import TextConfig
from forewarn.indicators import Indicator
from forewarn.models.building import ModelConfig, build_model
from forewarn.reporting.words import Words
from forewarn.research.ablation import learnable_folds
from forewarn.research.paired import paired_differences, with_interval
from forewarn.research.variables import Tables
from forewarn.tables import KEY

logger = logging.getLogger(__name__)

SYMBOLS = {FINANCIAL: "F1", SENTIMENT: "F2", TEXT: "F3"}
PAPER_HORIZONS = {3, 4, 5}
_SHOWN = ["events", "auc", "gain", "average_precision", "type_i_error", "type_ii_error"]


def study_folds(
    folds: pd.DataFrame, with_text: pd.DataFrame, config: TextConfig, *, dated: bool
) -> pd.DataFrame:
    """The backtest's folds, cut down to the firm-years ``with_text`` and to a few fits.

    The horizons are those of the paper's that were run, or else all that were.
    """
    run = set(folds["horizon"]) - {REST_OF_YEAR}
    folds = folds[folds["horizon"].isin(run & PAPER_HORIZONS or run)]
    folds = folds.astype({"firm_id": "str", "fiscal_year": "int64"}).merge(with_text, on=KEY)
    plans = [_latest(part, config, dated) for _, part in learnable_folds(folds).groupby("horizon")]
    return pd.concat([folds.iloc[:0], *plans], ignore_index=True)


def _latest(folds: pd.DataFrame, config: TextConfig, dated: bool) -> pd.DataFrame:
    chosen = sorted(set(folds["fold"]))[-config.study_years :]
    scored = folds[~folds["training"] & folds["fold"].isin(chosen)]
    if scored["label"].nunique() < 2:
        return folds.iloc[:0]
    if not dated:
        # A row is in one fold of each repeat, and must not be counted twice.
        scored = scored.drop_duplicates(KEY)
    elif not config.study_refits:
        chosen, scored = chosen[:1], scored.assign(fold=chosen[0])
    return pd.concat([folds[folds["training"] & folds["fold"].isin(chosen)], scored])


def score_combinations(
    model: Pipeline, X: pd.DataFrame, folds: pd.DataFrame, *, seed: int = 0, n_jobs: int = 1
) -> pd.DataFrame:
    """The held-out scores of the model on each combination of X's sets, named as ``F1+F3``."""
    symbol = pd.Series([SYMBOLS[Column.parse(name).feature_set] for name in X], X.columns)
    present = sorted(set(symbol))
    scores = []
    for size in range(1, len(present) + 1):
        for sets in combinations(present, size):
            name, inputs = "+".join(sets), X.loc[:, symbol.isin(sets)]
            scores.append(run_folds(name, model, inputs, folds, seed=seed, n_jobs=n_jobs)[0])
    return pd.concat(scores, ignore_index=True)


def measure_combinations(scores: pd.DataFrame, alerts: AlertConfig, seed: int) -> pd.DataFrame:
    """Every measure by horizon and combination. ``gain`` is the AUC less that of F1, paired."""
    rows = backtest_rows(scores, alerts).assign(seed=seed)
    bootstrap, table = FirmBootstrap(rows["firm_id"], seed), []
    financial = rows[rows["model"] == SYMBOLS[FINANCIAL]].groupby("horizon")
    for (horizon, name), part in rows.groupby(["horizon", "model"], sort=False):
        found = paired_differences(part, financial.get_group(horizon), bootstrap).set_index(
            "measure"
        )
        gain = found.loc["auc", ["difference", "low", "high"]].set_axis(
            ["gain", "gain_low", "gain_high"]
        )
        table.append(
            {"horizon": horizon, "model": name, **found["with"], **gain} | point_measures(part)
        )
    return pd.DataFrame(table).sort_values("horizon", kind="stable", ignore_index=True)


def _exhibit(table: pd.DataFrame, note: str) -> Exhibit:
    """``note`` is a key of the translations, and the table's columns lead to others."""
    english, chinese = Words("en"), Words("zh")
    headings = {column: f"thesis_{column}" for column in table}
    keys = ["ablation_sets", note, *headings.values()]
    table = table.rename(columns={column: english(key) for column, key in headings.items()})
    translations = {english(key): chinese(key) for key in keys}
    return Exhibit(english("ablation_sets"), table, english(note), chinese=translations)


def _comparison(table: pd.DataFrame, folds: pd.DataFrame, dated: bool) -> Exhibit:
    years = folds[~folds["training"]].groupby("horizon")["fiscal_year"]
    span = years.agg(lambda scored: "–".join(map(str, sorted({scored.min(), scored.max()}))))
    gain = table[["gain", "gain_low", "gain_high"]].apply(
        lambda row: with_interval(list(row)), axis=1
    )
    shown = table.assign(
        horizon="T-" + table["horizon"].astype("str"),
        years=table["horizon"].map(span),
        feature_sets=table["model"],
        gain=gain.mask(table["model"] == SYMBOLS[FINANCIAL], ""),
    )
    columns = ["horizon", "years"] * dated + ["feature_sets", *_SHOWN]
    return _exhibit(shown[columns], "ablation_sets_walk" if dated else "ablation_sets_random")


def compare_feature_sets(
    entry: ModelConfig,
    text: TextConfig,
    *,
    folds: pd.DataFrame,
    tables: Tables,
    dated: bool,
    imputer: BaseEstimator,
    indicators: Mapping[str, Indicator],
    alerts: AlertConfig,
    seed: int = 0,
    n_jobs: int = 1,
) -> list[Exhibit]:
    """The subspace paper's table of a model on every combination of the sets, if there is text."""
    if available_sets(tables) == [FINANCIAL]:
        return []
    with_text = tables[TEXT] if len(tables[TEXT]) else tables[FINANCIAL]
    plan = study_folds(folds, with_text[KEY], text, dated=dated)
    if plan.empty:
        logger.warning(Words()("ablation_sets_too_few"))
        return [_exhibit(pd.DataFrame(), "ablation_sets_too_few")]
    features = entry.features.model_copy(update={"sets": AVAILABLE})
    model = build_model("subspace", entry.model_copy(update={"features": features}), imputer)
    X = build_features(plan[KEY].drop_duplicates(), tables, features, indicators)
    scores = score_combinations(model, X, plan, seed=seed, n_jobs=n_jobs)
    return [_comparison(measure_combinations(scores, alerts, seed), plan, dated)]
