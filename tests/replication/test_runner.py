import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

from forewarn.errors import ForewarnError
from forewarn.evaluation import store as store_module
from forewarn.evaluation.store import FitStore
from forewarn.features.imputer import PanelImputer
from forewarn.models import baselines
from forewarn.replication.config import ReplicateConfig
from forewarn.replication.experiments import Protocol
from forewarn.replication.measures import measure
from forewarn.replication.papers import cascade, list_experiments
from forewarn.replication.runner import RANDOM, WALK, Runner
from tests.replication import setups

LOGIT = {"logit": {"alpha": 1}}


class Counting(FitStore):
    """Counts the new fits, and is interrupted after ``limit`` of them."""

    def __init__(self, folder, limit=None):
        super().__init__(folder)
        self.new, self.limit = 0, limit

    def put(self, key, **arrays):
        if self.new == self.limit:
            raise KeyboardInterrupt
        super().put(key, **arrays)
        self.new += 1


def _run(table, store, models=LOGIT, **options):
    setup = setups.make_setup(table, **options)
    return setups.run(setup, [setups.experiment(setup, models)], store)


def test_measures_by_hand():
    rows = pd.DataFrame({"label": [1, 1, 0, 0, 0], "probability": [0.9, 0.3, 0.6, 0.2, 0.1]})
    figures = measure(rows.assign(alert=rows["probability"] >= 0.5))
    expected = {"auc": 5 / 6, "accuracy": 3 / 5, "precision": 1 / 2, "recall": 1 / 2, "f1": 1 / 2}
    expected |= {"specificity": 2 / 3, "type_i_error": 1 / 2, "brier": 0.91 / 5}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert measure(rows.assign(alert=False))["precision"] == 0


def test_the_table_has_the_printed_figure_and_both_protocols(tmp_path):
    table = setups.panel()
    exhibits, _, scores = _run(table, FitStore(tmp_path), {"decision_tree": {}} | LOGIT)
    tree, row = (own for _, own in exhibits[0].table.iterrows())

    X, y = table[["a", "b"]].to_numpy(), table["label"].to_numpy()
    aucs, recalls, same_years, events = [], [], [], []
    for train, test in RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0).split(X, y):
        chance = baselines.logit(alpha=1).fit(X[train], y[train]).predict_proba(X[test])[:, 1]
        aucs.append(roc_auc_score(y[test], chance))
        recalls.append(recall_score(y[test], chance >= 0.5))
        late = table["fiscal_year"].isin(setups.SCORED).to_numpy()[test]
        same_years.append(roc_auc_score(y[test][late], chance[late]))
        events.append(y[test][late].sum())
    assert row[f"{RANDOM}: Events, same years"] == round(np.mean(events))
    walked = scores[scores["model"] == "logit"]
    assert row[f"{RANDOM}: AUC, same years"] == pytest.approx(np.mean(same_years))
    assert row["Printed: AUC"] == 0.123
    assert row[f"{RANDOM}: AUC"] == pytest.approx(np.mean(aucs))
    assert row[f"{RANDOM}: Recall"] == pytest.approx(np.mean(recalls))
    assert row[f"{WALK}: AUC"] == pytest.approx(
        roc_auc_score(walked["label"], walked["probability"])
    )
    assert sorted(set(walked["fiscal_year"])) == list(setups.SCORED)
    gap = tree[f"{WALK}: AUC"] - row[f"{WALK}: AUC"]
    assert tree[f"{WALK}: AUC less the paper's method"].startswith(
        f"{gap:+.3f} [".replace("-", "−")
    )


def test_later_years_do_not_reach_earlier_walk_forward_scores(tmp_path):
    table, budget = setups.panel(), setups.UNLIMITED._replace(max_rows=300, splits=1)
    changed = table.copy()
    changed.loc[table["fiscal_year"] >= 2006, "a"] *= -5
    changed.loc[table["fiscal_year"] >= 2005, "label"] = 1 - table["label"]
    before, after = (
        _run(own, FitStore(tmp_path), budget=budget)[2].set_index("fiscal_year")["probability"]
        for own in (table, changed)
    )
    assert before[2005].tolist() == after[2005].tolist()
    assert before[2007].tolist() != after[2007].tolist()


def test_thinned_training_rows_still_give_the_true_base_rate(tmp_path):
    budget = setups.UNLIMITED._replace(max_rows=600, splits=1)
    scores = _run(setups.panel(600), FitStore(tmp_path), budget=budget)[2]
    assert len(scores) == 1800
    assert scores["probability"].mean() == pytest.approx(scores["label"].mean(), rel=0.15)


def test_a_training_share_shrinks_both_protocols():
    setup = setups.make_setup(setups.panel())
    experiment = setups.experiment(setup, LOGIT, Protocol(1, train_share=0.8))
    half, runner = replace(experiment.variants[0], train_share=0.4), Runner(setup, PanelImputer())
    sizes = {
        source: [
            len(split.fit.train) for split in runner.evaluation(experiment, half, source).splits
        ]
        for source in (RANDOM, WALK)
    }
    assert sizes == {RANDOM: [480], WALK: [525, 450, 375]}


def test_an_interrupted_grid_resumes(tmp_path, caplog):
    table = setups.panel()
    with pytest.raises(KeyboardInterrupt):
        _run(table, Counting(tmp_path / "cut", limit=4))
    with caplog.at_level(logging.INFO, "forewarn"):
        resumed = _run(table, rest := Counting(tmp_path / "cut"))
    assert rest.new == 5
    assert "4 of 9 fits are reused" in caplog.text
    # Five fits of 6,000 s for 10,000 rows, here on 800, 800, 1,050, 900 and 750 rows.
    assert "expect roughly 119 minutes on 1 worker" in caplog.text
    whole = _run(table, FitStore(tmp_path / "whole"))
    pd.testing.assert_frame_equal(resumed[0][0].table, whole[0][0].table, check_exact=True)


def test_stored_fits_are_keyed_by_data_settings_seed_and_code(tmp_path, monkeypatch):
    table, budget = setups.panel(), setups.UNLIMITED._replace(splits=1, years=1)

    def new_fits(own=table, **options):
        _run(own, store := Counting(tmp_path), budget=budget, **options)
        return store.new

    assert [new_fits(), new_fits()] == [2, 0]
    assert new_fits(table.assign(b=table["b"].mask(table.index == 0, 9))) == 2
    assert new_fits(table.assign(label=table["label"].shift(fill_value=0))) == 2
    assert new_fits(models={"logit": {"alpha": 2}}) == 2
    assert new_fits(seed=1) == 2
    for damaged, size in zip(tmp_path.rglob("*.npz"), [0, 100] * 5, strict=True):
        damaged.write_bytes(damaged.read_bytes()[:size])
    assert [new_fits(), new_fits()] == [2, 0]
    monkeypatch.setattr(store_module, "code_version", lambda: "the next release")
    assert new_fits() == 2


def test_a_table_without_years_has_no_walk_forward_column(tmp_path):
    exhibits, _, scores = _run(setups.panel(), FitStore(tmp_path), dated=False)
    assert not [column for column in exhibits[0].table if column.startswith(WALK)]
    assert len(scores) == 1200
    assert set(scores["protocol"]) == {RANDOM}


def test_a_model_without_its_extra_is_skipped_and_said_to_be(tmp_path):
    setup = setups.make_setup(setups.panel(), setups.UNLIMITED._replace(splits=1, years=1))
    experiment = setups.experiment(setup)
    tree, logit = experiment.variants
    tree = replace(tree, model=tree.model.model_copy(update={"extra": "no_such_extra"}))
    (shown,), *_ = setups.run(
        setup, [replace(experiment, variants=[tree, logit])], FitStore(tmp_path)
    )
    assert list(shown.table["Model"]) == ["logit"]
    assert "no_such_extra is not installed: decision_tree" in shown.note


def test_too_few_events_are_refused(tmp_path):
    with pytest.raises(ForewarnError, match="fewer than 10 rows of one outcome"):
        _run(setups.panel(5), FitStore(tmp_path))


def test_the_grid_search_chooses_on_earlier_years_only(tmp_path):
    setup = setups.make_setup(setups.panel(400), setups.UNLIMITED._replace(splits=1))
    models = {"decision_tree": {"max_depth": 1}} | LOGIT
    experiment = setups.experiment(setup, models, search=True)
    (shown,), _, scores = setups.run(setup, [experiment], FitStore(tmp_path))
    # Nothing is known before the first year, so it falls to the first row however poor that is.
    used = scores[(scores["model"] == "logit") == (scores["fiscal_year"] > 2005)]
    expected = roc_auc_score(used["label"], used["probability"])
    assert shown.table[f"{WALK}: AUC"].iloc[-1] == pytest.approx(expected)


def test_the_full_preset_has_the_papers_repeat_counts():
    setup = setups.make_setup(setups.panel(), ReplicateConfig(preset="full").budget())
    protocols = {e.name: e.protocol for e in list_experiments(setup)}
    assert protocols["cascade.table4"] == Protocol(10, 50, 0.8)
    assert protocols["subspace.methods"] == Protocol(10, 10)
    assert setup.budget.splits is setup.budget.max_rows is None


def test_the_printed_f1_scores_follow_from_precision_and_recall():
    """A slip in copying the paper's tables would break this."""
    tables = [cascade.TABLE_4, cascade.TABLE_5, *cascade.TABLE_6.values()]
    for _, precision, recall, f1, _ in (row for table in tables for row in table.values()):
        assert f1 * (precision + recall) == pytest.approx(2 * precision * recall, abs=2e-4)


def test_experiments_are_chosen_by_paper_or_by_name():
    setup = setups.make_setup(setups.panel())
    wanted = ReplicateConfig(experiments="cascade.table5+hybrid").experiments
    names = [experiment.name for experiment in list_experiments(setup, wanted)]
    assert names == ["cascade.table5", "hybrid.comparison", "hybrid.ablations"]
    with pytest.raises(ForewarnError, match=r"cascade\.table9, which is none of .*cascade\.table4"):
        list_experiments(setup, ["cascade.table9"])
