"""Runs independent fits on this machine's cores, or on a Dask cluster."""

import hashlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import distributions
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs, parallel_config
lazy from distributed import Client, as_completed, get_worker

from forewarn.errors import ForewarnError

# Those whose release can change a score.
LIBRARIES = (
    "factor-analyzer",
    "lightgbm",
    "numpy",
    "pandas",
    "scikit-learn",
    "scipy",
    "torch",
    "xgboost",
    "xgboost-cpu",
)
# The scheduler holds every waiting job's rows, so it is told of only this many per worker.
_JOBS_AHEAD = 4
CONNECT_SECONDS = 10


class Job(NamedTuple):
    """``work`` is called with the table of this name."""

    work: Callable[[pd.DataFrame], Any]
    table: str


@cache
def code_version() -> str:
    """A hash of forewarn's source, and of the releases of the libraries that it fits with."""
    package = Path(__file__).parents[1]
    sources = sorted([*package.rglob("*.py"), *package.rglob("definitions.csv")])
    releases = {name + found.version for name in LIBRARIES for found in distributions(name=name)}
    text = "".join(path.read_text(encoding="utf-8") for path in sources) + str(sorted(releases))
    return hashlib.sha256(text.encode()).hexdigest()


def _run(number: int, work: Callable[[pd.DataFrame], Any], X: pd.DataFrame) -> tuple[int, Any]:
    with parallel_config(backend="sequential"):
        return number, work(X)


class Workers(NamedTuple):
    """``cluster`` is the address of a Dask scheduler. Without one, ``n_jobs`` processes work."""

    n_jobs: int = 1
    cluster: str | None = None

    def size(self) -> int:
        if not self.cluster:
            return effective_n_jobs(self.n_jobs)
        with _connect(self.cluster) as client:
            return len(client.nthreads())

    def run(
        self, jobs: Iterable[Job], tables: Mapping[str, pd.DataFrame]
    ) -> Iterator[tuple[int, Any]]:
        """Each job's position and result, as soon as it is done."""
        if self.cluster:
            return _on_cluster(self.cluster, jobs, tables)
        parallel = Parallel(n_jobs=self.n_jobs, return_as="generator_unordered", batch_size=1)
        return parallel(delayed(_run)(n, job.work, tables[job.table]) for n, job in enumerate(jobs))


def _connect(address: str) -> Any:
    if find_spec("distributed") is None:
        raise ForewarnError('cluster needs Dask. Run: pip install "dask[distributed]"')
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ForewarnError(
            f"No Dask scheduler answers at cluster={address} ({error}). Start one as "
            "docs/cluster.md shows, or leave the parameter out."
        ) from error
    if not client.nthreads():
        client.close()
        raise ForewarnError(f"The Dask scheduler at {address} has no workers. Start some first.")
    return client


def _run_on_worker(version: str, *job: Any) -> tuple[int, Any]:
    worker = get_worker()
    if code_version() != version:
        raise ForewarnError(
            f"The Dask worker {worker.address} has another forewarn, or other releases of its "
            "libraries, so its scores could differ. Install the same on every machine."
        )
    if worker.state.nthreads > 1:
        raise ForewarnError(
            f"The Dask worker {worker.address} runs several threads, whose fits would share "
            "seeds and thread limits. Start workers with --nthreads 1."
        )
    return _run(*job)


def _itself(X: pd.DataFrame) -> pd.DataFrame:
    return X


def _on_cluster(
    address: str, jobs: Iterable[Job], tables: Mapping[str, pd.DataFrame]
) -> Iterator[tuple[int, Any]]:
    """joblib's Dask backend scatters the data, which is then lost with the worker that holds it.

    The result of a task is not: the scheduler runs the task again.
    """
    with _connect(address) as client:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = {name: client.submit(_itself, X, pure=False) for name, X in tables.items()}
        futures = (
            client.submit(
                _run_on_worker, code_version(), n, job.work, shared[job.table], pure=False
            )
            for n, job in enumerate(jobs)
        )
        running = as_completed(loop=client.loop, with_results=True)
        while True:
            room = _JOBS_AHEAD * max(len(client.nthreads()), 1) - running.count()
            running.update(list(islice(futures, max(room, 0))))
            if running.is_empty():
                return
            yield next(running)[1]
