"""Against a real Dask scheduler and two worker processes, all started here on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.evaluation import workers
from forewarn.evaluation.backtest import run_folds
from forewarn.evaluation.store import FitStore
from forewarn.evaluation.workers import Job, Workers
from forewarn.features.imputer import PanelImputer
from forewarn.models.building import build_model
from forewarn.replication.experiments import Protocol, entry
from forewarn.tables import KEY
from tests.replication import setups

distributed = pytest.importorskip("distributed")


def _scheduler():
    # Even without a dashboard, a scheduler serves HTTP, by default on a fixed port.
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return distributed.LocalCluster(
        n_workers=0, processes=True, host="127.0.0.1", scheduler_port=0, scheduler_kwargs=http
    )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client, and the workers' processes by pid. No nanny restarts one that is killed."""
    with _scheduler() as scheduler, ExitStack() as stack:
        command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0"]
        command += [f"--local-directory={tmp_path_factory.mktemp('dask')}"]
        processes = [stack.enter_context(subprocess.Popen(command)) for _ in range(2)]
        for process in processes:
            stack.callback(process.kill)
        with distributed.Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=180)
            yield client, {process.pid: process for process in processes}


def test_the_backtest_gives_the_same_scores_and_final_fit(cluster):
    table = setups.panel()
    X, folds = table.set_index(KEY)[["a", "b"]], setups.folds(table)
    model = build_model("m", entry("BaggingCascadeClassifier", {"n_rounds": 2}), PanelImputer())
    here, final_here = run_folds("m", model, X, folds)
    there, final_there = run_folds("m", model, X, folds, cluster=cluster[0].scheduler.address)
    pd.testing.assert_frame_equal(there, here, check_exact=True)
    assert (final_there[1].predict_proba(X) == final_here[1].predict_proba(X)).all()


def test_a_worker_with_other_code_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(workers, "code_version", lambda: "another")
    spread = Workers(cluster=cluster[0].scheduler.address)
    with pytest.raises(ForewarnError, match="another forewarn"):
        list(spread.run([Job(len, "X")], {"X": pd.DataFrame()}))


def test_a_grid_survives_the_death_of_the_worker_that_holds_the_data(cluster, tmp_path):
    client, processes = cluster
    pids, finished = client.run(os.getpid), []

    class KillsMidway(FitStore):
        def put(self, key, **arrays):
            super().put(key, **arrays)
            finished.append(key)
            if len(finished) == 3:
                holders = next(at for key, at in client.who_has().items() if "itself" in key)
                processes[pids[holders[0]]].kill()

    setup = setups.make_setup(setups.panel())
    grid = [setups.experiment(setup, protocol=Protocol(3, repeats=4))]
    here = setups.run(setup, grid, FitStore(tmp_path / "here"))
    spread = Workers(cluster=client.scheduler.address)
    there = setups.run(setup, grid, KillsMidway(tmp_path / "there"), spread)

    assert len(finished) == 30
    assert sorted(process.poll() is None for process in processes.values()) == [False, True]
    pd.testing.assert_frame_equal(there[2], here[2], check_exact=True)
    pd.testing.assert_frame_equal(there[0][0].table, here[0][0].table, check_exact=True)


def test_a_scheduler_without_workers_is_refused():
    with _scheduler() as empty, pytest.raises(ForewarnError, match="has no workers"):
        Workers(cluster=empty.scheduler_address).size()


def test_an_address_where_no_scheduler_listens_is_refused(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ForewarnError, match="No Dask scheduler answers"):
            Workers(cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}").size()


def test_without_dask_the_remedy_is_named(monkeypatch):
    monkeypatch.setattr(workers, "find_spec", lambda name: None)
    with pytest.raises(ForewarnError, match="pip install"):
        Workers(cluster="never used").size()
