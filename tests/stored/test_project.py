"""A project folder of release 0.1.0 runs as it is, and kedro-viz shows all of that run."""

import os
import re
import shutil
from pathlib import Path

import pytest
import requests
import yaml

from forewarn.conf import RELEASE_0_1, default_parameters
from tests.running import PROJECT, kedro_run, latest_run, saved_path, saved_table
from tests.runs.viewing import viz_server


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    shutil.copytree(RELEASE_0_1, folder / "conf/base", ignore=shutil.ignore_patterns("rules.yml"))
    files = yaml.safe_load(Path(__file__).with_name("project_0_1.yml").read_bytes())
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    kedro_run("extra_trees", "elsewhere", project=folder)
    return folder


def test_it_runs_with_its_additions_and_todays_defaults(project):
    out = project / "elsewhere"
    assert "extra_trees" in set(saved_table(out, "backtest_scores")["model"])
    assert saved_table(out, "indicators")[["wages_owed", "pledged_share"]].count().all()
    run = latest_run(out)
    assert "pledge_records" in run.other_inputs
    assert run.parameters["models"].keys() == {*default_parameters()["models"], "extra_trees"}
    assert (out / "latest/report.html").read_bytes() == saved_path(out, "report").read_bytes()


def test_a_stage_builds_on_the_run_until_a_file_of_the_users_changes(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy")
    kedro_run("watchlist", "elsewhere", project=copy)
    assert latest_run(copy / "elsewhere").base_run == latest_run(project / "elsewhere").run_id
    records = copy / "data/own/pledges.csv"
    records.write_bytes(records.read_bytes() + b"\n")
    refusal = kedro_run("watchlist", "elsewhere", project=copy, succeeds=False)
    assert "made with other pledge_records" in refusal


@pytest.mark.skipif(os.name == "nt", reason="the server is stopped as a process group")
def test_kedro_viz_shows_the_run(project):
    page = (PROJECT / "docs/viz.md").read_text(encoding="utf-8")
    documented = re.search(r"^kedro viz .*--pipeline.*--params \S+", page, re.MULTILINE)[0]
    command = documented.replace("cascade", "extra_trees").replace("DIR", "elsewhere")
    with viz_server(command, project) as address, requests.Session() as session:
        session.trust_env = False

        def get(path):
            return session.get(f"{address}/api/{path}", timeout=60).json()

        graph, workflow = get("main"), get("run-status")
        nodes = [node for node in graph["nodes"] if node["type"] in ("task", "data")]
        details = {node["id"]: get(f"nodes/{node['id']}") for node in nodes}

    assert graph["layers"][0] == "raw"
    assert workflow["pipeline"]["status"] == "success"
    for task in (node for node in nodes if node["type"] == "task"):
        assert workflow["nodes"][task["id"]]["status"] == "success"
        assert "def " in details[task["id"]]["code"], task["name"]
    shown = {node["name"]: details[node["id"]] for node in nodes if node["type"] == "data"}
    out = project / "elsewhere"
    for name, stored in latest_run(out).written.items():
        assert shown[name]["stats"]["file_size"] == (out / stored.path).stat().st_size
        assert shown[name].get("preview") or not stored.path.endswith((".parquet", ".png")), name
    watchlist, preview = saved_table(out, "watchlist"), shown["watchlist"]["preview"]
    assert shown["watchlist"]["stats"]["rows"] == len(watchlist)
    assert preview["columns"] == list(watchlist)
    risks = [row[preview["columns"].index("risk")] for row in preview["data"]]
    assert [r for r in risks if r != ""] == pytest.approx(watchlist["risk"][:40].dropna(), rel=1e-3)
    assert shown["roc_plot"]["preview_type"] == "ImagePreview"
