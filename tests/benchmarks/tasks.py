"""The backtests that the benchmarks share."""

import logging
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from forewarn.evaluation.backtest import measured_folds
from forewarn.indicators import INDICATORS
from forewarn.models.building import ModelConfig
from forewarn.sources import read_market
from forewarn.watchlist.training import Trainer, model_inputs
from tests.in_memory import compute, parameters

logging.disable(logging.INFO)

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
        Task(ashare, 2, 2020, 2021),
        Task(ashare, 2, 2012, 2019),
        Task(ashare, 2, 2012, 2019, "10-31"),
        Task(ashare, 3, 2012, 2018),
        Task(us, 1, 2015, 2018),
    ]


def validation_years(ashare, us):
    return [Task(ashare, 2, 2005, 2011), Task(ashare, 3, 2005, 2011), Task(us, 1, 2007, 2014)]


market_in = cache(read_market)


@cache
def prepared(task):
    made = compute(
        ["folds", "outcomes", "panel", "imputer", "statuses", "further_targets"],
        market_in(task.folder),
        horizons=task.horizon,
        scoring_date=task.scoring_date,
        backtest={"first_year": task.first_year, "last_year": task.last_year},
    )
    folds = measured_folds(made["folds"])
    return made | {"folds": folds[folds["horizon"] == task.horizon]}


def entry(name, features=None, further_targets=None, **settings):
    """A model's configured entry, with other features, targets or settings."""
    own = parameters().models[name].model_dump()
    own["features"] |= features or {}
    own["settings"] |= settings
    return ModelConfig(**own | {"further_targets": further_targets})


def inputs(task, config):
    made = prepared(task)
    return model_inputs(config, made["outcomes"], {"financial": made["panel"]}, INDICATORS)


def backtest(task, name, config, n_jobs=1):
    """The labelled scores, and the seconds that the fits took."""
    made, X = prepared(task), inputs(task, config)
    trainer = Trainer(made["imputer"], made["statuses"], made["further_targets"], n_jobs=n_jobs)
    started = time.perf_counter()
    scores, _ = trainer.backtest(name, config, X, made["folds"])
    return scores.dropna(subset="label"), time.perf_counter() - started
