"""A small made-up panel, and a setup of it."""

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.evaluation.workers import Workers
from forewarn.features.imputer import PanelImputer
from forewarn.features.inputs import FeatureConfig
from forewarn.indicators import INDICATORS
from forewarn.replication.config import Budget
from forewarn.replication.experiments import Experiment, Protocol, Setup, Task, Variant, entry
from forewarn.replication.results import gather_results
from forewarn.replication.runner import Runner
from forewarn.tables import KEY, Provenance

FEATURES = FeatureConfig(indicators=["own"], lagged=[], lags=0)
UNLIMITED = Budget(splits=None, years=None, max_rows=None, grid_points=1, light=False)
SCORED = (2005, 2006, 2007)


def panel(firms=150, seed=0):
    """Eight years, in which a low ``a`` brings events and ``b`` is noise."""
    rng = np.random.default_rng(seed)
    keys = [[f"{n:06}" for n in range(firms)], range(2000, 2008)]
    table = pd.MultiIndex.from_product(keys, names=KEY).to_frame(index=False)
    table[["a", "b"]] = rng.normal(size=(len(table), 2))
    return table.assign(label=(rng.random(len(table)) < expit(-3 - 2 * table["a"])).astype(float))


def folds(table):
    rows = table[[*KEY, "label"]].assign(horizon=1, apart=False, reported=True)
    return pd.concat(
        [
            rows[rows["fiscal_year"] <= year].assign(
                fold=year, training=lambda fold, year=year: fold["fiscal_year"] < year
            )
            for year in SCORED
        ],
        ignore_index=True,
    )


def make_setup(table, budget=UNLIMITED, dated=True, seed=0):
    return Setup(
        tasks={1: Task.of("T-1", 1, table, folds(table) if dated else None)},
        kmeans_tasks=lambda: ([], []),
        tables={"financial": table.drop(columns="label")},
        indicators=INDICATORS,
        provenance=Provenance(dated=dated),
        also={},
        budget=budget,
        seed=seed,
    )


def experiment(setup, models=None, protocol=Protocol(3, repeats=2), **others):  # noqa: B008
    """``models`` maps a baseline to its settings. The last is the paper's method."""
    models = models or {"decision_tree": {}, "logit": {"alpha": 1}}
    variants = [
        Variant(
            {"Model": name},
            entry(f"baselines.{name}", settings, features=FEATURES),
            setup.headline,
            cost=6000,
            printed={"auc": 0.123},
            proposed=name == list(models)[-1],
        )
        for name, settings in models.items()
    ]
    return Experiment("test.one", "One", "", protocol, ["auc", "recall"], variants, **others)


def run(setup, experiments, store, workers=Workers()):  # noqa: B008
    runner = Runner(setup, PanelImputer())
    runner.run(experiments, store, workers)
    return gather_results(experiments, runner)
