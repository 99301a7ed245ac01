"""Pruning, sharing and the latest files, on runs of a few bytes."""

import os
import shutil
import time

import pandas as pd
import pytest
from click.testing import CliRunner
from kedro.io import Version

from forewarn.command import main
from forewarn.datasets import FileDataset, TableDataset
from forewarn.disk import folder_hashes
from forewarn.errors import ForewarnError
from forewarn.runs import manifest
from forewarn.runs.history import changed_inputs, same_tables, verdict
from forewarn.runs.last_list import last_list
from forewarn.runs.latest import update_latest
from forewarn.runs.lineage import find_base
from forewarn.runs.manifest import FIT_STORE, Fits, Manifest, Stored, all_runs, load_manifest
from forewarn.runs.prune import delete, describe, prunable

TABLE = pd.DataFrame({"firm_id": ["000001", "000002"], "risk": [0.5, 0.25]})
TRAINING = ("model.skops", "scores.parquet", "watchlist.csv", "report.html")
NAMES = {"watchlist.csv": "watchlist_csv"}


def run(out, day, files=TRAINING, table=TABLE, **fields):
    run_id, written = f"2020-01-{day:02}T00.00.00.000Z", {}
    for file in files:
        kind, data = (TableDataset, table) if "parquet" in file else (FileDataset, b"%d" % day)
        dataset = kind(filepath=f"{out}/07_model_output/{file}", version=Version(None, run_id))
        dataset.pinned = run_id
        dataset.save(data)
        stored = Stored(version=run_id, path=dataset.path_of(run_id), upstream=[])
        written[NAMES.get(file, file.partition(".")[0])] = stored
    usual = {"status": "finished", "simulated": False, "parameters": {"input_dir": "."}}
    empty = {"pipelines": [], "nodes": [], "inputs": {}, "packages": {}}
    made = Manifest(run_id=run_id, written=written, **usual | empty | fields)
    made.save(out)
    return made


def runs(out, *words):
    return CliRunner().invoke(main, ["runs", *words, f"--output-dir={out}"])


def left(out):
    return {int(past.run_id[8:10]): sorted(past.written) for past in all_runs(out)}


def test_the_newest_model_outlives_its_run_and_a_demo_does_not_oust_it(tmp_path):
    run(tmp_path, 1), run(tmp_path, 2), run(tmp_path, 3, simulated=True)
    run(tmp_path, 4, ["statements.parquet"])
    runs(tmp_path, "prune", "--keep=1", "--yes")
    assert left(tmp_path) == {4: ["statements"], 3: ["model"], 2: ["model"]}
    assert runs(tmp_path, "list").output.count("finished, pruned") == 2


def test_a_reproduction_does_not_become_the_model_that_scores(tmp_path):
    old, new = run(tmp_path, 1), run(tmp_path, 2)
    again = run(tmp_path, 3, reproduces=old.run_id)
    assert find_base(tmp_path, again, ["model"], None).run_id == new.run_id
    delete(prunable(tmp_path, 1))
    assert list(left(tmp_path)) == [2]


def test_the_list_that_the_next_one_is_compared_with_is_kept(tmp_path):
    def listed(day):
        return TABLE.assign(as_of=pd.Timestamp(2019, 5, day))

    for run_day, list_day in enumerate([1, 2, 2, 3, 3], 1):
        run(tmp_path, run_day, ["market_list.parquet", "watchlist.csv"], listed(list_day))
    delete(prunable(tmp_path, 1))
    assert left(tmp_path) == {5: ["market_list", "watchlist_csv"], 3: ["market_list"]}
    newest = run(tmp_path, 6, ["last_list.parquet"], listed(1), parameters={"output_dir": tmp_path})
    pd.testing.assert_frame_equal(last_list(newest, listed(3)), listed(2))
    again = newest.model_copy(update={"reproduces": newest.run_id})
    pd.testing.assert_frame_equal(last_list(again, listed(3)), listed(1))


def test_a_damaged_list_stops_neither_a_run_nor_its_own_pruning(tmp_path):
    tables = [TABLE.assign(as_of=pd.Timestamp(2019, 5, day)) for day in (1, 2, 3)]
    own = {"parameters": {"output_dir": tmp_path}}
    runs = [run(tmp_path, n, ["market_list.parquet"], t, **own) for n, t in enumerate(tables, 1)]
    (tmp_path / runs[1].written["market_list"].path).write_bytes(b"")
    pd.testing.assert_frame_equal(last_list(runs[2], tables[2]), tables[0])
    delete(prunable(tmp_path, 1))
    assert set(left(tmp_path)) == {1, 3}


def test_pruning_needs_no_room(tmp_path, monkeypatch):
    run(tmp_path, 1), run(tmp_path, 2), run(tmp_path, 3, ["statements.parquet"])
    monkeypatch.setattr(manifest, "atomic", lambda path: pytest.fail(f"{path} was written"))
    delete(prunable(tmp_path, 1))
    assert left(tmp_path) == {3: ["statements"], 2: ["model"]}


def test_a_pruned_run_is_not_called_reproduced(tmp_path):
    trained = run(tmp_path, 1)
    run(tmp_path, 2, ["watchlist.csv"], read={"model": trained.written["model"]})
    runs(tmp_path, "prune", "--keep=1", "--yes")
    answer = runs(tmp_path, "reproduce", trained.run_id)
    assert answer.exit_code == 1
    assert "were pruned" in answer.output


@pytest.mark.parametrize(("version", "identical"), [(1, True), (manifest.FORMAT_VERSION, False)])
def test_only_a_later_release_may_add_a_column(tmp_path, version, identical):
    past = run(tmp_path, 1, format_version=version, packages=manifest.installed_packages())
    wider = run(tmp_path, 2, table=TABLE.assign(status="forecast"))
    assert same_tables(tmp_path, past, wider) == {"scores": identical}
    same = same_tables(tmp_path, past, run(tmp_path, 3, table=TABLE.assign(risk=0.5)))
    with pytest.raises(ForewarnError, match="Different: scores"):
        verdict(past, same)


def test_a_table_is_stored_once_and_survives_its_first_run(tmp_path):
    made = [run(tmp_path, 1), run(tmp_path, 2, table=TABLE[::-1]), run(tmp_path, 3)]
    first, other, third = (tmp_path / past.written["scores"].path for past in made)
    assert first.samefile(third)
    assert not first.samefile(other)
    assert describe([first.parent])["megabytes"].sum() == 0
    assert describe([first.parent, third.parent])["megabytes"].sum() == first.stat().st_size / 1e6
    delete(prunable(tmp_path, 1))
    assert not first.exists()
    pd.testing.assert_frame_equal(pd.read_parquet(third), TABLE)


def test_only_fits_that_the_last_training_did_not_use_are_pruned(tmp_path):
    fits = {"backtest": Fits(fitted=1, reused=0)}
    run(tmp_path, 1, fits=fits)
    trained = run(tmp_path, 3, fits=fits).started.timestamp()
    run(tmp_path, 5, ["watchlist.csv"])
    (tmp_path / FIT_STORE).mkdir(parents=True)
    for name, used in {"stale": trained - 60, "used": trained + 60, "new": time.time()}.items():
        (tmp_path / FIT_STORE / name).touch()
        os.utime(tmp_path / FIT_STORE / name, (used, used))
    delete(prunable(tmp_path, 1))
    assert sorted(path.name for path in (tmp_path / FIT_STORE).iterdir()) == ["new", "used"]


@pytest.mark.parametrize("status", ["failed", "running"])
def test_a_first_training_that_was_stopped_keeps_its_fits(tmp_path, status):
    run(tmp_path, 1, ["statements.parquet"], status=status)
    (tmp_path / FIT_STORE).mkdir(parents=True)
    (tmp_path / FIT_STORE / "days of work").touch()
    delete(prunable(tmp_path, 1))
    assert left(tmp_path) == {}
    assert (tmp_path / FIT_STORE / "days of work").exists()


def test_a_lock_file_is_no_input(tmp_path):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/FS_Combas.xlsx").write_text("data")
    inputs = folder_hashes(tmp_path / "raw")
    past = run(tmp_path, 1, inputs=inputs | {"~$FS_Comins.xlsx": "recorded by format 1"})
    (tmp_path / "raw/~$FS_Combas.xlsx").write_text("lock")
    now = run(tmp_path, 2, inputs=folder_hashes(tmp_path / "raw"))
    assert changed_inputs(load_manifest(tmp_path, past.run_id), now) == []


def latest(out):
    return {path.name: path.read_text().strip() for path in (out / "latest").glob("[!.]*")}


def test_latest_holds_the_files_of_one_run(tmp_path):
    update_latest(tmp_path, run(tmp_path, 1, simulated=True))
    assert latest(tmp_path)["report.html"] == "1"
    listed = run(tmp_path, 2, ["watchlist.csv"])
    update_latest(tmp_path, listed)
    assert latest(tmp_path) == {"watchlist.csv": "2", "run.txt": listed.run_id}
    shutil.rmtree(tmp_path / "07_model_output")
    assert latest(tmp_path)["watchlist.csv"] == "2"


@pytest.mark.parametrize(
    "other",
    [
        {"simulated": True},
        {"reproduces": "an earlier run"},
        {"files": ["statements.parquet"]},
        {"day": 1},
    ],
)
def test_what_leaves_the_latest_list_as_it_is(tmp_path, other):
    update_latest(tmp_path, run(tmp_path, 2))
    assert update_latest(tmp_path, run(tmp_path, **{"day": 3} | other)) is None
    assert latest(tmp_path)["watchlist.csv"] == "2"
