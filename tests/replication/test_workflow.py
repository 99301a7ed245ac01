"""Which variables and rows the papers' models get, and what the tables say of it."""

import re

import pytest

from forewarn.errors import ForewarnError
from forewarn.evaluation.workers import Workers
from forewarn.features.imputer import PanelImputer
from forewarn.indicators import INDICATORS
from forewarn.replication import workflow
from forewarn.replication.config import ReplicateConfig
from forewarn.replication.papers import list_experiments
from forewarn.reporting.words import Words
from forewarn.tables import Provenance
from tests.replication import setups

PANEL = setups.panel(100)
# The signal is the user's variable ``a``, and the paper's one indicator is noise.
WITH_ROA = PANEL.rename(columns={"b": "roa"})


class _NoClusters:
    def make(self):
        return [], []


def _given(panel, language="en"):
    return {
        "tasks": setups.make_setup(panel).tasks,
        "tables": {"financial": panel.drop(columns="label")},
        "firms": panel[["firm_id"]].drop_duplicates().assign(industry="C39"),
        "provenance": Provenance(),
        "words": Words(language),
    }


def _replicated(panel, language="en", **config):
    config = ReplicateConfig(experiments="subspace.ratio", also=[], splits=1, years=1, **config)
    fitting = {"models": {}, "imputer": PanelImputer(), "store": None, "workers": Workers()}
    given = _given(panel, language) | fitting
    return workflow.replicate_papers(config, kmeans=_NoClusters(), seed=0, **given)


@pytest.mark.parametrize(
    ("panel", "add", "joins"), [(WITH_ROA, [], False), (WITH_ROA, "own", True), (PANEL, [], True)]
)
def test_own_variables_join_only_if_asked_for_or_alone_and_it_is_said(panel, add, joins):
    exhibits, figures, _ = _replicated(panel, add=add)
    assert (figures.query("measure == 'auc'")["value"].max() > 0.85) == joins
    assert ("not the papers': a" in exhibits[0].note) == joins


def test_no_paper_reads_the_set_own_by_itself():
    variants = [v for e in list_experiments(setups.make_setup(PANEL)) for v in e.variants]
    features = [variant.model.features for variant in variants]
    assert {name for f in features for name in f.indicators} == {"paper", "bp", "hybrid"}
    assert not any("own" in f.lagged for f in features)


def test_a_matched_sample_is_named_everywhere_and_in_chinese():
    config = {"match": 1, "match_on": "b"}
    exhibits, figures, scores = _replicated(PANEL, "zh", **config)
    assert scores["label"].mean() == 0.5
    assert set(figures["sample"]) == set(scores["sample"]) == {"matched 1:1"}
    selection = PANEL[:0].assign(table="", reason="", rows=0, step="")
    described = workflow.describe_sample(
        ReplicateConfig(**config), selection=selection, **_given(PANEL, "zh")
    )
    unmatched = [e.title for e in (*exhibits, *described) if "1:1 配对样本" not in e.title]
    assert unmatched == ["样本筛选", "变量定义"]
    table = exhibits[0]
    text = " ".join([table.note, *table.table, *table.table.iloc[:, 0]])
    assert re.findall("[a-z]{3,}", text.replace("Brier", "")) == []


def test_variables_that_the_data_lacks_are_refused():
    with pytest.raises(ForewarnError, match="none of roa to describe"):
        workflow.describe_sample(ReplicateConfig(variables="roa"), selection=None, **_given(PANEL))
    with pytest.raises(ForewarnError, match="no value of roa"):
        workflow.added_variables(ReplicateConfig(add="roa"), _given(PANEL)["tables"], INDICATORS)
