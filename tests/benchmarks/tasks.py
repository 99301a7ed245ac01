"""The backtests that the benchmarks share."""

import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from forewarn.evaluation.backtest import measured_folds, run_folds
from forewarn.features.inputs import build_features
from forewarn.indicators import INDICATORS
from forewarn.models.building import ModelConfig, build_model
from forewarn.sources import read_market
from forewarn.tables import KEY
from tests.in_memory import compute, parameters

PAPER_ONLY = {"indicators": ["paper"], "lags": 0}


class Task(NamedTuple):
    folder: Path
    horizon: int
    first_year: int
    last_year: int
    scoring_date: str = "04-30"

    def __str__(self):
        years = f"{self.first_year}-{self.last_year}"
        return f"{self.folder.name} h={self.horizon} {years} {self.scoring_date}"


def held_out_years(ashare, us):
    return [
        Task(ashare, 2, 2012, 2019),
        Task(ashare, 2, 2012, 2019, "10-31"),
        Task(ashare, 3, 2012, 2018),
        Task(us, 1, 2015, 2018),
    ]


def validation_years(ashare, us):
    return [Task(ashare, 2, 2005, 2011), Task(ashare, 3, 2005, 2011), Task(us, 1, 2007, 2014)]


_market = cache(read_market)


@cache
def prepared(task):
    made = compute(
        ["folds", "indicators", "imputer"],
        _market(task.folder),
        horizons=task.horizon,
        scoring_date=task.scoring_date,
        backtest={"first_year": task.first_year, "last_year": task.last_year},
    )
    folds = measured_folds(made["folds"])
    return made | {"folds": folds[folds["horizon"] == task.horizon]}


def entry(name, features=None, **settings):
    """A model's configured entry, with other features or settings."""
    own = parameters().models[name].model_dump()
    own["features"] |= features or {}
    own["settings"] |= settings
    return ModelConfig(**own)


def inputs(task, config):
    made = prepared(task)
    rows = made["folds"][KEY].drop_duplicates().astype({"firm_id": "str", "fiscal_year": "int64"})
    return build_features(rows, {"financial": made["indicators"]}, config.features, INDICATORS)


def backtest(task, name, config, n_jobs=-1):
    """The labelled scores, and the seconds that the fits took."""
    made, X = prepared(task), inputs(task, config)
    model = build_model(name, config, made["imputer"])
    started = time.perf_counter()
    scores, _ = run_folds(name, model, X, made["folds"], n_jobs=n_jobs)
    return scores.dropna(subset="label"), time.perf_counter() - started
