"""Accuracy and time of the two neural pipelines, then of the hybrid's ablations.

usage: python -m tests.benchmarks.neural [INPUT_DIR HORIZON FIRST_YEAR LAST_YEAR]

Without arguments it runs on a small demo market.
"""

import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from forewarn.evaluation.metrics import FirmBootstrap, with_intervals
from forewarn.features.inputs import build_features
from forewarn.indicators import INDICATORS
from forewarn.models import HYBRID_ABLATIONS, XGBoostCNNBiLSTMClassifier
from forewarn.models.building import ModelConfig
from forewarn.pipelines.features import FEATURE_SETS
from forewarn.tables import KEY
from tests.running import kedro_run, latest_run, saved_table


def time_pipeline(name, output_dir, settings):
    kedro_run(name, output_dir, settings | {"n_jobs": -1})
    run, scores = latest_run(output_dir), saved_table(output_dir, "backtest_scores")
    scores = scores[scores["model"] == name]
    measures = with_intervals(FirmBootstrap(scores["firm_id"]).ranking(scores))
    seconds = {"backtest_s": run.node_seconds[f"{name}.backtest"], "run_s": run.seconds}
    return {"pipeline": name, "events": scores["label"].sum()} | measures | seconds


def walk(model, X, folds):
    """The labelled scores, the last fit's size, and CPU seconds a fit and per 1,000 rows scored."""
    scores, training, scoring = [], 0, 0
    for _, fold in folds.groupby("fold"):
        train, test = fold[fold["training"]], fold[~fold["training"]].dropna(subset="label")
        X_train, X_test = (X.loc[pd.MultiIndex.from_frame(rows[KEY])] for rows in (train, test))
        start = time.process_time()
        model.fit(X_train, train["label"].astype(int))
        fitted = time.process_time()
        if len(test):
            scores.append(test.assign(probability=model.predict_proba(X_test)[:, 1]))
        training, scoring = training + fitted - start, scoring + time.process_time() - fitted
    table = pd.concat(scores)
    return table, {
        "parameters": model.n_parameters_,
        "fit_s": training / folds["fold"].nunique(),
        "score_s": 1000 * scoring / len(table),
    }


def ablations(output_dir):
    """On the folds of the latest run. ``lead_*`` is the whole hybrid less the variant."""
    parameters = latest_run(output_dir).parameters
    config, horizon = ModelConfig(**parameters["models"]["hybrid"]), parameters["horizons"][-1]
    folds = saved_table(output_dir, "folds").astype({"firm_id": "str", "fiscal_year": "int64"})
    folds = folds[folds["reported"] & (folds["horizon"] == horizon)]
    tables = {kind: saved_table(output_dir, name) for kind, name in FEATURE_SETS.items()}
    X = build_features(folds[KEY].drop_duplicates(), tables, config.features, INDICATORS)
    whole = None
    for name, changes in ({"hybrid": {}} | HYBRID_ABLATIONS).items():
        settings = config.settings | changes | {"horizon": horizon, "random_state": 0}
        scores, costs = walk(XGBoostCNNBiLSTMClassifier(**settings), X, folds)
        ranking = FirmBootstrap(scores["firm_id"]).ranking(scores)
        whole = whole or ranking
        lead = with_intervals({key: whole[key] - own for key, own in ranking.items()}, "lead_")
        yield {"variant": name} | {key: own[0] for key, own in ranking.items()} | costs | lead


def show(rows):
    table = pd.DataFrame(rows).rename(columns=lambda name: name.replace("average_precision", "ap"))
    print(table.round(4).to_string(index=False), flush=True)


def main(*arguments):
    keys = ["input_dir", "horizons", "backtest.first_year", "backtest.last_year"]
    settings = dict(zip(keys, arguments, strict=False))
    if arguments:
        settings["input_dir"] = Path(arguments[0]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        show(time_pipeline(name, Path(folder), settings) for name in ("factor_bp", "hybrid"))
        show(ablations(Path(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
