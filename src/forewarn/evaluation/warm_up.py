"""Starts the worker processes early: each spends seconds on imports, while a core is still idle."""

from importlib import import_module
from threading import Thread

from joblib import Parallel, delayed, effective_n_jobs


def _import_libraries() -> None:
    for module in ("forewarn.evaluation.backtest", "forewarn.models.building", "lightgbm"):
        import_module(module)


def warm_up(n_jobs: int) -> Thread:
    """joblib keeps these workers, and the backtest finds them ready."""
    calls = [delayed(_import_libraries)() for _ in range(effective_n_jobs(n_jobs))]
    thread = Thread(target=Parallel(n_jobs=n_jobs, batch_size=1), args=[calls])
    thread.start()
    return thread
