"""Optional search over a model's settings, on time-ordered folds inside the training years."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.pipeline import Pipeline
lazy import optuna

from forewarn.errors import ForewarnError

VALIDATION_YEARS = 3


def inner_folds(
    years: np.ndarray, y: np.ndarray, horizon: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The last training years, each with the rows whose outcome was known by its end."""
    folds = [(years + horizon <= year, years == year) for year in np.unique(years)]
    return [(train, test) for train, test in folds if len(set(y[train])) == 2][-VALIDATION_YEARS:]


def tune(
    model: Pipeline, X: pd.DataFrame, y: np.ndarray, *, horizon: int, trials: int, seed: int
) -> Pipeline:
    """The model with the settings of lowest log loss. Its own settings compete with the trials."""
    folds = inner_folds(X.index.get_level_values("fiscal_year").to_numpy(), y, horizon)
    if not folds:
        raise ForewarnError(
            f"Tuning at horizon {horizon} needs events in more than {horizon} training years. "
            "Start the backtest later, or set the model's trials to 0."
        )

    def loss(candidate: Pipeline) -> float:
        scores = [
            clone(candidate).fit(X[train], y[train]).predict_proba(X[test])[:, 1]
            for train, test in folds
        ]
        truth = np.concatenate([y[test] for _, test in folds])
        return float(log_loss(truth, np.concatenate(scores), labels=[0, 1]))

    def suggested(trial: Any) -> Pipeline:
        candidate = clone(model)
        candidate[-1].set_params(**candidate[-1].search_space(trial))
        return candidate

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(lambda trial: loss(suggested(trial)), n_trials=trials)
    return suggested(study.best_trial) if study.best_value < loss(model) else model
