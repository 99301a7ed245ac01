"""The quick preset of every experiment, on a small demo market."""

import re
import zipfile

import docx
import openpyxl
import pandas as pd
import pytest

from forewarn.replication.experiments import SAME_YEAR
from forewarn.replication.runner import RANDOM, WALK
from tests.running import PROJECT, kedro_run, saved_path, saved_table

pytest.importorskip("torch")

SETTINGS = {"replicate.splits": 1, "replicate.years": 1, "replicate.max_rows": 200}
# Experiment: its rows.
EXPERIMENTS = {
    "cascade.table4": 12,
    "cascade.table5": 8,
    "cascade.table6": 12,
    "cascade.trees": 3,
    "cascade.leaves": 3,
    "cascade.grid": 3,
    "subspace.methods": 7 * 4,
    "subspace.ratio": 6,
    "factor_bp.split": 6,
    "hybrid.comparison": 4,
    "hybrid.ablations": 9,
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replicate")
    printed = kedro_run("replicate", folder, SETTINGS)
    assert "replication.html" in printed
    return folder


@pytest.fixture(scope="module")
def auc(out):
    figures = saved_table(out, "replication_results").query("measure == 'auc'")
    return figures.pivot(index=["experiment", "model"], columns="source", values="value")


def test_every_experiment_has_both_protocols(auc):
    both = auc[[RANDOM, WALK]].dropna()
    assert both.groupby("experiment").size().to_dict() == EXPERIMENTS


def test_the_docs_name_every_experiment():
    docs = (PROJECT / "docs/replicate.md").read_text(encoding="utf-8")
    assert [name for name in EXPERIMENTS if f"`{name}`" not in docs] == []


def test_the_circular_target_is_marked_and_far_easier(auc):
    network = auc.loc["factor_bp.split", RANDOM].filter(like="Factor BP")
    assert "circular" in SAME_YEAR
    assert network.pop(f"{SAME_YEAR}, Factor BP") > max(0.95, network.max())


def test_a_figure_printed_for_another_horizon_is_not_set_beside_ours(auc):
    assert auc.loc["cascade.table4", "Printed"].isna().all()
    assert auc.loc[("hybrid.comparison", "XGBoost-CNN-BiLSTM"), "Printed"] == 0.9243


def test_every_table_is_in_every_format_and_says_simulated(out):
    page = saved_path(out, "replication_report").read_text(encoding="utf-8")
    sheets = openpyxl.load_workbook(saved_path(out, "thesis_tables"), read_only=True).worksheets[1:]
    titles = [sheet["A1"].value for sheet in sheets]
    with zipfile.ZipFile(saved_path(out, "thesis_latex")) as archive:
        parts = re.findall(r"\\input\{(.+)\}", archive.read("main.tex").decode())
        captions = [re.search(r"\\caption\{(.+)\}", archive.read(p).decode())[1] for p in parts]
    assert captions == titles
    word = docx.Document(saved_path(out, "thesis_word")).paragraphs
    assert [p.text for p in word if p.style.name == "Caption"][1:] == titles
    assert len({sheet.title.partition(" ")[2] for sheet in sheets}) == len(sheets)
    assert "models.cascade" not in page
    assert page.count("(simulated)</h2>") == len(titles)
    assert all(title.endswith("(simulated)") for title in titles)
    wanted = ["Descriptive statistics, T-2", "Correlations, T-2", "ST against healthy, T-2"]
    assert {f"{title} (simulated)" for title in wanted} <= set(titles)


def test_stata_gets_the_panels_labels_and_the_scores(out):
    panel = pd.read_stata(saved_path(out, "stata_panel")).set_index(["firm_id", "fiscal_year"])
    expected = saved_table(out, "panel_t2").set_index(["firm_id", "fiscal_year"])
    assert panel["label_t2"].dropna().to_dict() == expected["label"].to_dict()
    assert panel.loc[expected.index, "roa"].equals(expected["roa"])
    assert panel[["industry", "board"]].ne("").all(axis=None)
    tone = saved_table(out, "sentiment").set_index(["firm_id", "fiscal_year"])["net_tone"]
    assert panel["net_tone"].equals(tone.reindex(panel.index))
    scores = pd.read_stata(saved_path(out, "stata_scores")).query("experiment == 'cascade.table5'")
    scores = scores.join(panel["label_t2"], on=["firm_id", "fiscal_year"])
    assert len(scores) > 1000
    assert (scores["label"] == scores["label_t2"]).all()
