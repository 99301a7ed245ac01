"""The figures of docs/accuracy.md.

usage: python -m tests.benchmarks.accuracy {test,systems,ablation} ASHARE US
       python -m tests.benchmarks.accuracy new_rule ASHARE
       python -m tests.benchmarks.accuracy flat POLISH_5YEAR_ARFF TAIWAN_CSV
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io.arff import loadarff
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from forewarn.evaluation.metrics import FirmBootstrap, with_intervals
from forewarn.features.imputer import PanelImputer
from forewarn.indicators import INDICATORS
from forewarn.models import set_everywhere
from forewarn.models.building import build_model
from forewarn.rules import exchange_rules
from tests.benchmarks.tasks import (
    PAPER_ONLY,
    backtest,
    entry,
    held_out_years,
    market_in,
    validation_years,
)
from tests.in_memory import compute

RISK_BANDS = [0, 0.002, 0.01, 0.03, 0.1, 1]


def figures(scores, intervals=True):
    found = with_intervals(FirmBootstrap(scores["firm_id"]).ranking(scores))
    shape = "{:.3f} ({:.3f}-{:.3f})" if intervals else "{:.3f}"
    return " / ".join(
        shape.format(*(found[name + end] for end in ("", "_low", "_high")))
        for name in ("auc", "average_precision")
    )


def without(*groups):
    ids = [
        indicator.id
        for indicator in INDICATORS.values()
        if {"paper", "extended"} & set(indicator.sets)
        and indicator.group not in groups
        and not (
            "interim" in groups
            and ("interim" in indicator.formula or "trailing" in indicator.formula)
        )
    ]
    return {"indicators": ids, "lagged": [i for i in ids if "core" in INDICATORS[i].sets]}


def compare(tasks, models):
    for task in tasks:
        print(task)
        for name, config in models.items():
            scores, _ = backtest(task, name, config)
            ratio = scores["probability"].sum() / scores["label"].sum()
            print(f"  {name:28} {figures(scores)}  predicted/observed {ratio:.2f}", flush=True)
            if name == "cascade":
                bands = scores.groupby(pd.cut(scores["probability"], RISK_BANDS))
                print(bands[["probability", "label"]].sum().round().T.to_string())


def test(ashare, us):
    models = {
        "cascade": entry("cascade"),
        "without further targets": entry("cascade", further_targets=False),
        "xgboost": entry("xgboost"),
        "lightgbm": entry("lightgbm"),
    }
    compare(held_out_years(ashare, us), models)


def systems(ashare, us):
    models = {name: entry(name) for name in ("subspace", "factor_bp", "hybrid")}
    compare(held_out_years(ashare, us)[:2], models)


def new_rule(ashare):
    """Fiscal 2021's forecasts, had the main boards' entry of 2024 been announced for 2022."""
    market, rules = market_in(ashare), exchange_rules()
    latest = next(r for r in rules if r.first_fiscal_year == 2024 and "main" in r.boards)
    early = dict(latest) | {"announced": "2022-04-01", "first_fiscal_year": 2022}
    table = {}
    for name, own in {"as it was": rules, "300m": [*rules, early]}.items():
        settings = {"horizons": 2, "backtest": {"first_year": 2021}, "rules": list(map(dict, own))}
        made = compute(["scores_of_cascade", "panel"], market, **settings)
        scores = made["scores_of_cascade"].query("fiscal_year == 2021 and not apart")
        rows = scores.merge(made["panel"]).query("growth_board == 0")
        revenue = pd.cut(np.exp(rows["revenue_size"]) / 1e6, [0, 100, 300, 1000, np.inf])
        table |= {
            "firms": revenue.value_counts(),
            name: rows["probability"].groupby(revenue).mean(),
        }
    print(pd.DataFrame(table).round(4))


def flat(polish, taiwan):
    """Five random folds, dealt twice."""
    tables = {"class": pd.DataFrame(loadarff(polish)[0]), "Bankrupt?": pd.read_csv(taiwan)}
    for target, X in tables.items():
        y = X.pop(target).astype(int)
        for name in ("cascade", "lightgbm"):
            model = set_everywhere(build_model(name, entry(name), PanelImputer()), random_state=0)
            for seed in range(2):
                folds = StratifiedKFold(5, shuffle=True, random_state=seed)
                risk = cross_val_predict(model, X, y, cv=folds, method="predict_proba")[:, 1]
                found = roc_auc_score(y, risk), average_precision_score(y, risk)
                print(f"{len(y)} rows, {name}, deal {seed}: {found[0]:.3f} / {found[1]:.3f}")


def ablation(ashare, us):
    tasks = validation_years(ashare, us)
    variants = {
        "Defaults": entry("cascade"),
        "No further targets": entry("cascade", further_targets=False),
        "Only the paper's indicators": entry("cascade", PAPER_ONLY),
        "No interim reports": entry("cascade", without("interim")),
        "No market values": entry("cascade", without("valuation")),
    }
    print("", "", *tasks, "", sep=" | ")
    for name, config in variants.items():
        found = [backtest(task, name, config)[0] for task in tasks]
        cells = [
            f"{figures(scores, intervals=False)} / "
            f"{1000 * log_loss(scores['label'], scores['probability']):.1f}"
            for scores in found
        ]
        print("", name, *cells, "", sep=" | ", flush=True)


if __name__ == "__main__":
    runs = {run.__name__: run for run in (test, systems, ablation, new_rule, flat)}
    runs[sys.argv[1]](*map(Path, sys.argv[2:]))
