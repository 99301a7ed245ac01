"""Real runs that are killed, starved of disk, raced, reproduced and pruned."""

import shutil
import subprocess
import sys
import time

import pandas as pd
import pytest
from click.testing import CliRunner

from forewarn.command import main
from forewarn.datasets import TableDataset
from forewarn.runs.manifest import all_runs, finished_runs
from forewarn.sources.simulation import DemoConfig, write_demo_market
from tests.running import PROJECT, command, kedro_run, latest_run, saved_table


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    home = tmp_path_factory.mktemp("first")
    (home / "raw").mkdir()
    write_demo_market(home / "raw", DemoConfig(firms=250, first_year=2011))
    printed = kedro_run("cascade", home / "out", {"input_dir": home / "raw"})
    (home / "printed.txt").write_text(printed, encoding="utf-8")
    return home


@pytest.fixture
def out(first, tmp_path):
    """An output folder that holds one finished run."""
    return shutil.copytree(first / "out", tmp_path / "out")


@pytest.fixture
def raw(first):
    return {"input_dir": first / "raw"}


def start(out, settings, **options):
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.Popen(command("cascade", out, settings), cwd=PROJECT, **output, **options)


def runs(out, *words, **options):
    return CliRunner().invoke(main, ["runs", *words, f"--output-dir={out}"], **options).output


def reproduce(out, run_id):
    program = [sys.executable, "-c", "from forewarn.command import main; main()"]
    words = [*program, "runs", "reproduce", run_id, f"--output-dir={out}"]
    return subprocess.run(words, cwd=PROJECT, capture_output=True, encoding="utf-8")


def test_a_run_prints_no_warning(first):
    assert "Warning" not in (first / "printed.txt").read_text(encoding="utf-8")
    assert saved_table(first / "out", "watchlist")["risk"].between(0, 1).sum() > 150


def test_killed_runs_leave_no_trace_in_later_ones(out, raw):
    good = latest_run(out)
    for dataset in ("statements.parquet", "panel_t3.parquet", "model.skops"):
        versions = next(out.glob(f"*/{dataset}"))
        before = len(list(versions.iterdir()))
        with start(out, raw | {"seed": 1, "scoring_date": "08-31"}) as process:
            while len(list(versions.iterdir())) == before:
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.002)
            process.kill()
    assert runs(out, "list").count("killed") == 3
    assert good.simulated
    in_a_notebook = TableDataset(filepath=f"{out}/04_feature/indicators.parquet").load()
    pd.testing.assert_frame_equal(in_a_notebook, saved_table(out, "indicators", good))

    printed = kedro_run("reporting", out, raw)
    assert f"Starting from run {good.run_id}" in printed
    again = saved_table(out, "watchlist")
    pd.testing.assert_frame_equal(again, saved_table(out, "watchlist", good))

    listed = runs(out, "prune", "--keep=1", input="n\n")
    assert all(run.run_id in listed for run in list(all_runs(out))[1:])
    assert len(list(all_runs(out))) == 5
    runs(out, "prune", "--keep=1", "--yes")
    assert len(list(all_runs(out))) == 2
    assert not list(out.rglob("*.part"))
    assert all((out / s.path).is_file() for run in all_runs(out) for s in run.datasets.values())
    assert "identical" in reproduce(out, latest_run(out).run_id).stdout


def test_two_runs_at_once_each_stay_whole(out, raw):
    alone = saved_table(out, "scores")
    for process in [start(out, raw | {"seed": seed}) for seed in (0, 1)]:
        printed, _ = process.communicate()
        assert process.returncode == 0, printed
    raced = list(finished_runs(out))[:2]
    for run in raced:
        scores = saved_table(out, "scores", run)
        assert scores.equals(alone) == (run.parameters["seed"] == 0)
        fits = run.fits["cascade.backtest"]
        assert (fits.fitted, fits.reused) == ((0, 3) if run.parameters["seed"] == 0 else (3, 0))
        latest = scores.query("model == 'cascade' and fiscal_year == fiscal_year.max()")
        both = saved_table(out, "watchlist", run).dropna(subset="risk").merge(latest, on="firm_id")
        assert len(both) > 150
        assert both["risk"].tolist() == pytest.approx(both["probability"].tolist())
    compared = runs(out, "compare", *(run.run_id for run in raced))
    assert "parameters.seed" in compared
    assert "cascade.h2.auc" in compared
    assert "horizons" not in compared


def test_a_full_disk_gives_a_message_and_no_partial_file(out, raw):
    resource = pytest.importorskip("resource")
    good = latest_run(out)
    process = start(
        out, raw, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**5,) * 2)
    )
    printed, _ = process.communicate()
    assert "The disk is full" in printed
    assert "Traceback" not in printed
    assert latest_run(out) == good
    assert next(all_runs(out)).status == "failed"
    assert not list(out.rglob("*.part"))


def test_a_run_is_reproduced_unless_its_files_changed(first, out):
    run_id = latest_run(out).run_id
    assert "the scores among them, are identical" in reproduce(out, run_id).stdout
    again = next(all_runs(out))
    assert (again.reproduces, again.fits) == (run_id, {})
    file = next((first / "raw").rglob("*.csv"))
    contents = file.read_bytes()
    try:
        file.write_bytes(contents + b"\n")
        refused = reproduce(out, run_id)
    finally:
        file.write_bytes(contents)
    assert refused.returncode == 1
    assert f"{file.name} is changed" in refused.stderr


@pytest.mark.parametrize(
    ("pipeline", "mistake", "message"),
    [
        ("cascade", {"backtest.frist_year": 2019}, "did you mean first_year?"),
        ("cascade", {"models.cascade.settings.n_rounds": 0}, "n_rounds cannot be 0"),
        ("cascade", {"input_dir": "nowhere"}, "nowhere is not a folder"),
        ("reporting", {"seed": 5}, "was made with other seed"),
    ],
)
def test_a_mistake_gives_one_plain_message(out, raw, pipeline, mistake, message):
    printed = kedro_run(pipeline, out, raw | mistake, succeeds=False)
    assert message in printed
    assert len(printed.splitlines()) <= 2
