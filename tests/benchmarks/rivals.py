"""The cascade against the paper's recipe written the obvious way, and against AutoML.

AutoGluon needs an older pandas, so it runs in the environment of the Python given.
"""

import subprocess
import tempfile
import time

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.metrics import average_precision_score, roc_auc_score

from forewarn.features.imputer import PanelImputer
from forewarn.models import BaggingCascadeClassifier
from forewarn.tables import KEY
from tests.benchmarks.tasks import PAPER_ONLY, backtest, entry, inputs, prepared

SECONDS_A_YEAR = 15
AUTOGLUON = """
import sys, pandas as pd
from autogluon.tabular import TabularPredictor
folder, seconds = sys.argv[1:]
predictor = TabularPredictor("label", eval_metric="log_loss", path=folder + "/fit", verbosity=0)
predictor.fit(pd.read_parquet(folder + "/train"), time_limit=float(seconds), presets="medium")
predictor.predict_proba(pd.read_parquet(folder + "/test"))[[1]].to_csv(folder + "/scores")
"""


def algorithm_1(X, y, X_new, levels=2, rounds=10, members=4):
    rng = np.random.default_rng(0)
    inputs, new_inputs = X, X_new
    for _ in range(levels):
        oob, new = np.full((rounds, len(X), members), np.nan), np.zeros((len(X_new), members))
        for t in range(rounds):
            bag = rng.integers(len(X), size=len(X))
            left_out = np.setdiff1d(np.arange(len(X)), bag)
            for i in range(members):
                member = LGBMClassifier(n_estimators=50, num_leaves=70, verbosity=-1)
                member.set_params(random_state=t * members + i).fit(inputs[bag], y[bag])
                oob[t, left_out, i] = member.predict_proba(inputs[left_out])[:, 1]
                new[:, i] += member.predict_proba(new_inputs)[:, 1] / rounds
        inputs = np.hstack([X, np.ma.masked_invalid(oob).mean(axis=0).filled(np.nan)])
        new_inputs = np.hstack([X_new, new])
    return new.mean(axis=1)


def yearly_splits(task, config):
    """For each year scored: the training rows and labels, and the labelled rows to score."""
    X = inputs(task, config).dropna(axis=1, how="all")
    for _, fold in prepared(task)["folds"].dropna(subset="label").groupby("fold"):
        fold = fold.astype({"firm_id": "str", "fiscal_year": "int64", "label": int}).set_index(KEY)
        train, test = fold[fold["training"]], fold[~fold["training"]]
        yield X.loc[train.index], train["label"], X.loc[test.index], test["label"]


def show(name, truth, scores, seconds):
    accuracy = f"{roc_auc_score(truth, scores):.3f} / {average_precision_score(truth, scores):.3f}"
    print(f"  {name:28} {seconds:7.2f} s  AUC / AP {accuracy}", flush=True)


def against_recipe(task):
    """One fit each, on the first year's training rows, scoring all the later years."""
    splits = list(yearly_splits(task, entry("cascade")))
    X, y, *_ = splits[0]
    X_new, truth = (pd.concat([split[k] for split in splits]) for k in (2, 3))
    imputer = PanelImputer().fit(X)
    X, X_new = imputer.transform(X), imputer.transform(X_new)
    print(f"{task}: {X.shape}")
    started = time.perf_counter()
    model = BaggingCascadeClassifier(random_state=0, n_jobs=-1).fit(X, y)
    show("cascade", truth, model.predict_proba(X_new)[:, 1], time.perf_counter() - started)
    started = time.perf_counter()
    scores = algorithm_1(X.to_numpy(), y.to_numpy(), X_new.to_numpy())
    show("Algorithm 1", truth, scores, time.perf_counter() - started)


def autogluon(python, X, y, X_new):
    with tempfile.TemporaryDirectory() as folder:
        X.assign(label=y).to_parquet(f"{folder}/train", index=False)
        X_new.to_parquet(f"{folder}/test", index=False)
        words = [python, "-c", AUTOGLUON, folder, str(SECONDS_A_YEAR)]
        subprocess.run(words, check=True, capture_output=True)
        return pd.read_csv(f"{folder}/scores")["1"].to_numpy()


def against_automl(task, python):
    """AutoGluon on the same folds, with the paper's indicators and with all of ours."""
    scores, seconds = backtest(task, "cascade", entry("cascade"), n_jobs=-1)
    print(task)
    show("cascade", scores["label"], scores["probability"], seconds)
    for name, features in {"the paper's": PAPER_ONLY, "all": None}.items():
        splits = list(yearly_splits(task, entry("cascade", features)))
        truth, started = pd.concat([split[3] for split in splits]), time.perf_counter()
        found = np.concatenate([autogluon(python, *split[:3]) for split in splits])
        show(f"AutoGluon, {name}", truth, found, time.perf_counter() - started)
