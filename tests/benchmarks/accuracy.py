"""The figures of docs/accuracy.md.

usage: python -m tests.benchmarks.accuracy {test,ablation} ASHARE US
"""

import sys
from pathlib import Path

from sklearn.metrics import log_loss

from forewarn.evaluation.metrics import FirmBootstrap, with_intervals
from forewarn.indicators import INDICATORS
from tests.benchmarks.tasks import PAPER_ONLY, backtest, entry, held_out_years, validation_years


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


def on_held_out_years(tasks):
    full = entry("cascade").features.model_dump()
    models = {
        f"{name}, {label}": entry(name, features)
        for name in ("cascade", "lightgbm_regularised", "logit", "lightgbm")
        for label, features in (("all features", full), ("paper's", PAPER_ONLY))
    } | {"altman_z2": entry("altman_z2")}
    for task in tasks:
        print(task)
        for name, config in models.items():
            scores, _ = backtest(task, name, config)
            ratio = scores["probability"].sum() / scores["label"].sum()
            print(f"  {name:36} {figures(scores)}  predicted/observed {ratio:.2f}", flush=True)


def ablation(tasks):
    variants = {
        "Defaults": entry("cascade"),
        "Only the paper's indicators": entry("cascade", PAPER_ONLY),
        "No interim reports": entry("cascade", without("interim")),
        "No exchange triggers": entry("cascade", without("triggers")),
        "No earnings quality": entry("cascade", without("quality")),
        "No size, age, board or earlier spells": entry("cascade", without("profile")),
        "No market values": entry("cascade", without("valuation")),
        "No earlier years": entry("cascade", {"lags": 0}),
        "No logit member": entry("cascade", linear_share=0),
        "No weight on recent years": entry("cascade", half_life=None),
        "All healthy rows": entry("cascade", healthy_per_event=None),
        "No calibration": entry("cascade", calibrate=False),
        "One level only": entry("cascade", max_levels=1),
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
    what, *folders = sys.argv[1:]
    ashare, us = map(Path, folders)
    if what == "test":
        on_held_out_years(held_out_years(ashare, us))
    else:
        ablation(validation_years(ashare, us))
