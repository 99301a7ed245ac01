"""The measurements behind docs/subspace.md and docs/text.md.

usage: python -m tests.benchmarks.subspace speed ASHARE
       python -m tests.benchmarks.subspace paper CHINA_TFIDF [REPEATS]
       python -m tests.benchmarks.subspace briefings ASHARE ASHARE_TEXT

speed      against the same ensemble on sklearn.svm.SVC with all rows
paper      against the paper's three rivals, in repeated stratified ten-fold cross-validation
briefings  what F2 and F3 add to F1, in folds of whole firms
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedGroupKFold
from sklearn.svm import SVC

from forewarn.evaluation.metrics import AlertConfig, FirmBootstrap, with_intervals
from forewarn.features.imputer import PanelImputer
from forewarn.features.inputs import build_features
from forewarn.indicators import INDICATORS
from forewarn.models import FusionSubspaceClassifier, baselines, one_thread
from forewarn.models.building import build_model
from forewarn.panel.labels import label
from forewarn.pipelines.features import FEATURE_SETS
from forewarn.research.feature_sets import measure_combinations, score_combinations
from forewarn.sources import read_market
from forewarn.tables import KEY
from tests.in_memory import compute, parameters


class OnPlainSVC(FusionSubspaceClassifier):
    """Each SVM is left to libsvm's own kernel."""

    def _fit_member(self, sample, member):
        seen, dual = self._seen_by(member, sample.X), np.zeros(len(sample.y))
        svm = SVC(gamma=1, cache_size=1000).fit(seen, sample.y, sample.cost)
        dual[svm.support_] = svm.dual_coef_[0]
        return dual, svm.intercept_[0]


def prepared(folder):
    """The subspace model's entry, the rows' outcomes and their X."""
    made = compute(["outcomes", *FEATURE_SETS.values()], read_market(Path(folder)))
    tables = {name: made[dataset] for name, dataset in FEATURE_SETS.items()}
    config = parameters().models["subspace"]
    return (
        config,
        made["outcomes"],
        build_features(made["outcomes"], tables, config.features, INDICATORS),
    )


def speed(ashare):
    """One fit each, as for fiscal 2012 at horizon 2, which then scores all of 2012 to 2019."""
    _, outcomes, X = prepared(ashare)
    y, year = label(outcomes, 2).to_numpy(float), outcomes["fiscal_year"].to_numpy()
    train, test = (~np.isnan(y) & part for part in (year <= 2010, (year >= 2012) & (year <= 2019)))
    X = PanelImputer().fit(X[train]).transform(X)
    print(f"{train.sum():,} training rows, {X.shape[1]} columns, {y[test].sum():.0f} test events")
    models = {
        f"default, seed {seed}": FusionSubspaceClassifier(random_state=seed) for seed in range(3)
    }
    models["SVC on all rows"] = OnPlainSVC(exact_rows=len(X), random_state=0)
    for name, model in models.items():
        start = time.process_time()
        model.fit(X[train], y[train])
        seconds, risk = time.process_time() - start, model.decision_function(X[test])
        auc, precision = roc_auc_score(y[test], risk), average_precision_score(y[test], risk)
        print(f"{name:18}{seconds:8.1f} CPU s   AUC {auc:.4f}   AP {precision:.3f}", flush=True)


def paper(folder, repeats=10):
    models = {
        "subspace": FusionSubspaceClassifier(random_state=0),
        # The rivals get every row, and calibration cannot change an AUC.
        **{
            name: getattr(baselines, name)(max_rows=None, calibrate=False).set_params(
                random_state=0
            )
            for name in ("svm", "bagged_svm", "subspace_svm")
        },
    }
    for path in sorted(Path(folder).glob("t_minus_*")):
        table = pd.read_csv(path)
        X, y = table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].to_numpy()
        folds = list(
            RepeatedStratifiedKFold(n_splits=10, n_repeats=int(repeats), random_state=0).split(X, y)
        )
        rows = pd.DataFrame({"firm_id": np.concatenate([test for _, test in folds])})
        rows["label"], bootstrap, leader = y[rows["firm_id"]], FirmBootstrap(rows["firm_id"]), None
        for name, model in models.items():
            with one_thread():
                scores = [model.fit(X[a], y[a]).decision_function(X[b]) for a, b in folds]
            auc = np.mean(
                [roc_auc_score(y[b], own) for (_, b), own in zip(folds, scores, strict=True)]
            )
            pooled = bootstrap.ranking(rows.assign(probability=np.concatenate(scores)))["auc"]
            leader = pooled if leader is None else leader
            lead = "{:+.4f} ({:+.4f} to {:+.4f})".format(
                *with_intervals({"lead": leader - pooled}).values()
            )
            print(f"{path.name:18}{name:14}mean AUC {auc:.4f}   pooled lead {lead}", flush=True)


def briefings(*folders):
    with tempfile.TemporaryDirectory() as both:
        for path in (path for folder in folders for path in Path(folder).iterdir()):
            (Path(both) / path.name).symlink_to(path.resolve())
        config, outcomes, X = prepared(both)
    has_text, plans = X["text__tokens__t0"].notna().to_numpy(), []
    for horizon in (2, 3, 4):
        rows = outcomes[KEY].assign(label=label(outcomes, horizon))[has_text].dropna()
        rows = rows.assign(horizon=horizon, apart=False, reported=True).astype({"label": int})
        splitter = StratifiedGroupKFold(5, shuffle=True, random_state=0)
        for fold, (train, _) in enumerate(splitter.split(rows, rows["label"], rows["firm_id"])):
            plans.append(rows.assign(fold=fold, training=np.isin(np.arange(len(rows)), train)))
    model = build_model("subspace", config, PanelImputer())
    scores = score_combinations(model, X[has_text], pd.concat(plans, ignore_index=True))
    table = measure_combinations(scores, AlertConfig(), seed=0)
    shown = ["horizon", "model", "rows", "events", "auc", "gain", "gain_low", "gain_high"]
    print(table[[*shown, "average_precision"]].round(3).to_string(index=False))


if __name__ == "__main__":
    {run.__name__: run for run in (speed, paper, briefings)}[sys.argv[1]](*sys.argv[2:])
