"""The wheel, in a clean environment, extended as docs/extending.md says."""

import json
import os
import re
import subprocess
import sys

import pytest

from forewarn.errors import ForewarnError
from forewarn.project.new import write_project
from tests.running import PROJECT, command, latest_run, saved_path, saved_table


def shell(*words, cwd):
    outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(words, cwd=cwd, env=outside, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The scripts folder of an environment that holds the wheel and nothing else."""
    home, uv = tmp_path_factory.mktemp("installed"), (sys.executable, "-m", "uv")
    shell(*uv, "build", "--wheel", "--out-dir", home, PROJECT, cwd=home)
    shell(*uv, "venv", "--python", sys.executable, cwd=home)
    shell(*uv, "pip", "install", "--python", ".venv", *home.glob("*.whl"), cwd=home)
    return home / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def run(programs, project, pipeline):
    return shell(programs / "python", *command(pipeline, "data")[1:], cwd=project)


@pytest.fixture(scope="module")
def extended(programs, tmp_path_factory):
    project = tmp_path_factory.mktemp("extended")
    shell(programs / "forewarn", "init", ".", cwd=project)
    guide = (PROJECT / "docs/extending.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"^`([\w/.]+)`.*:\n\n```\w+\n((?s:.*?))```", guide, re.MULTILINE):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    run(programs, project, "extra_trees")
    return project


def test_the_cascade_runs_from_an_empty_folder_without_torch(programs, tmp_path):
    shell(programs / "forewarn", "init", "study", cwd=tmp_path)
    printed = run(programs, tmp_path / "study", "cascade")
    output_dir = tmp_path / "study/data"
    assert "torch" not in latest_run(output_dir).packages
    assert "simulated" in printed
    assert "Warning" not in printed
    assert str(saved_path(output_dir, "report")) in printed
    assert saved_table(output_dir, "watchlist")["risk"].between(0, 1).sum() > 150


def test_the_additions_reach_the_backtest_and_the_report(extended):
    output_dir = extended / "data"
    assert "extra_trees" in set(saved_table(output_dir, "backtest_scores")["model"])
    assert saved_table(output_dir, "indicators")[["wages_owed", "audit_fees"]].count().all()
    assert "fee_records" in latest_run(output_dir).other_inputs
    report = saved_path(output_dir, "report").read_text(encoding="utf-8")
    for addition in ("Wages owed to revenue", "audit_fees", "extra_trees"):
        assert addition in report


def test_kedro_viz_builds_the_graph_with_the_additions(programs, extended):
    # The command exits with 0 even when it fails.
    shell(programs / "kedro", "viz", "build", cwd=extended)
    graph = json.loads((extended / "build/api/main").read_bytes())
    layers = ["raw", "canonical", "features", "panels", "inputs", "scores", "reporting"]
    assert graph["layers"] == layers
    assert {"features", "cascade", "extra_trees", "reporting"} <= set(graph["modular_pipelines"])
    assert {"total_fees", "cap_leverage", "panel_t5"} <= {node["name"] for node in graph["nodes"]}
    details = [path.read_text(encoding="utf-8") for path in extended.glob("build/api/nodes/*")]
    assert any("wages_owed" in detail for detail in details)


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "pyproject.toml").write_text("mine")
    with pytest.raises(ForewarnError, match=r"pyproject\.toml"):
        write_project(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
