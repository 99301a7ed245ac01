"""One real run, then what a user does with it: the notebooks, and scoring with the saved model."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.running import PROJECT, kedro_run, latest_run, saved_path

NOTEBOOKS = PROJECT / "notebooks"
QUICK = {"demo.firms": 150, "models.cascade.settings.n_rounds": 2}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    kedro_run("cascade", folder, QUICK)
    return folder


def outputs_of(name, key, value):
    notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
    (setting,) = (cell for cell in notebook.cells if cell.source.startswith(f"{key} ="))
    setting.source = f"{key} = {value}"
    NotebookClient(notebook, timeout=300).execute(cwd=NOTEBOOKS)
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_the_tour_shows_tables_and_a_plot(out):
    shown = [
        output.get("data", {})
        for output in outputs_of("catalog_tour.ipynb", "OUTPUT_DIR", repr(str(out)))
    ]
    assert any("image/png" in data for data in shown)
    assert any("for its peers." in data.get("text/html", "") for data in shown)


def test_one_firms_contributions_give_its_risk(out):
    printed = "".join(
        output.get("text", "")
        for output in outputs_of("one_firm.ipynb", "OUTPUT_DIR", repr(str(out)))
    )
    added_up, listed = re.findall(r"(?:contributions|watchlist): ([\d.]+)%", printed)
    assert float(added_up) == pytest.approx(float(listed), abs=1e-3)


def test_the_librarys_notebook_goes_from_files_to_a_watchlist():
    quick = {"horizons": 2, "n_jobs": 1, "demo": {"firms": 200}, "backtest": {"any_day": False}}
    outputs = outputs_of("from_files_to_watchlist.ipynb", "FOLDER", f"None; SETTINGS = {quick}")
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert all(word in shown for word in ("average_precision", "forecast", "before"))


def test_scoring_the_training_folder_gives_the_same_watchlist(out):
    training = latest_run(out)
    printed = kedro_run("score", out, {"demo.firms": 150})
    scoring = latest_run(out)
    assert list(scoring.read) == ["model"]
    assert training.run_id in printed
    assert str(saved_path(out, "report")) in printed
    for name in ("watchlist_csv", "watchlist_xlsx"):
        then, now = (saved_path(out, name, run) for run in (training, scoring))
        assert then != now
        assert then.read_bytes() == now.read_bytes()
