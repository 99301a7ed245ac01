"""A fit is reused only where fitting again would give the same."""

from dataclasses import replace
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from forewarn.evaluation import store as store_module
from forewarn.evaluation.backtest import run_folds
from forewarn.evaluation.store import FitStore, model_digest
from forewarn.panel.restated import TROUBLE
from forewarn.tables import KEY
from forewarn.watchlist.model_file import load_model, save_model
from tests.in_memory import compute, demo_market

YEARS = (2013, 2014, 2015)
rng = np.random.default_rng(0)
INDEX = pd.MultiIndex.from_product([[f"f{k}" for k in range(40)], range(2010, 2016)], names=KEY)
X = pd.DataFrame(rng.normal(size=(len(INDEX), 2)), INDEX, ["a", "b"])
ROWS = INDEX.to_frame(index=False).assign(
    horizon=1, label=(rng.random(len(X)) < 0.3) * 1.0, apart=False, reported=True
)
FOLDS = pd.concat(
    ROWS.assign(fold=year, training=ROWS["fiscal_year"] < year).query(f"fiscal_year <= {year}")
    for year in YEARS
).reset_index(drop=True)
TARGETS = ROWS[KEY].assign(
    entry=TROUBLE, applies_from=0, known_from=ROWS["fiscal_year"], failed=rng.random(len(X)) < 0.3
)


def logit(**settings):
    return Pipeline([("classify", LogisticRegression(**settings))])


def run(folder, name="m", **changes):
    store = FitStore(folder, save_model, load_model)
    arguments = {"model": logit(), "X": X, "folds": FOLDS} | changes
    scores, final = run_folds(name, store=store, **arguments)
    return scores, final, (store.reused, store.fitted)


def changed(table, year, column, value):
    """The table with one firm-year's cell changed."""
    flat = table.reset_index() if table is X else table
    at = ((flat["firm_id"] == "f0") & (flat["fiscal_year"] == year)).to_numpy()
    return table.assign(**{column: table[column].mask(at, value(table[column]))})


@pytest.mark.parametrize("targets", [None, TARGETS], ids=["plain", "further targets"])
def test_a_reused_result_equals_a_fresh_one_under_any_name(tmp_path, targets):
    fresh, fresh_final = run_folds("other", logit(), X, FOLDS, targets=targets)
    assert run(tmp_path, targets=targets)[2] == (0, 3)
    scores, final, counts = run(tmp_path, "other", targets=targets)
    assert counts == (3, 0)
    pd.testing.assert_frame_equal(scores, fresh, check_exact=True)
    np.testing.assert_array_equal(final[1].predict_proba(X), fresh_final[1].predict_proba(X))


@pytest.mark.parametrize(
    ("change", "refitted"),
    [
        ({"X": changed(X, 2010, "a", lambda a: np.nextafter(a, 9))}, 3),
        ({"X": changed(X, 2015, "b", lambda b: b + 1)}, 1),
        ({"X": X.rename(columns={"a": "c"})}, 3),
        ({"X": X.set_axis(["b", "a"], axis=1)[["a", "b"]]}, 3),
        ({"folds": changed(FOLDS, 2013, "label", lambda label: 1 - label)}, 2),
        ({"model": logit(alpha=2)}, 3),
        ({"seed": 1}, 3),
        ({"targets": TARGETS}, 3),
    ],
    ids=["training row", "scored row", "name", "swap", "label", "setting", "seed", "targets"],
)
def test_a_change_refits_the_folds_that_it_reaches(tmp_path, change, refitted):
    run(tmp_path, final_fits=False)
    assert run(tmp_path, final_fits=False, **change)[2] == (3 - refitted, refitted)


def test_a_changed_target_refits_only_the_folds_to_which_it_was_public(tmp_path):
    run(tmp_path, targets=TARGETS, final_fits=False)
    other = changed(TARGETS, 2015, "failed", lambda failed: ~failed)
    assert run(tmp_path, targets=other, final_fits=False)[2] == (2, 1)


def test_other_code_refits(tmp_path, monkeypatch):
    run(tmp_path)
    monkeypatch.setattr(store_module, "code_version", lambda: "the next release")
    assert run(tmp_path)[2] == (0, 3)


def test_a_users_own_class_counts_by_its_file_and_never_without_one(tmp_path, monkeypatch):
    source = "import sklearn.dummy\nclass Mine(sklearn.dummy.DummyClassifier): pass\n"
    (tmp_path / "own_model.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    model = Pipeline([("classify", __import__("own_model").Mine())])
    before = model_digest(model)
    assert model_digest(model) == before
    (tmp_path / "own_model.py").write_text(source + "LIMIT = 2\n")
    assert model_digest(model) != before
    (tmp_path / "own_model.py").unlink()
    assert model_digest(model) != model_digest(model)


@pytest.mark.parametrize("module", ["own_package.models.mine", "own_script"])
def test_the_modules_around_a_users_own_class_count_too(tmp_path, monkeypatch, module):
    path = tmp_path.joinpath(*module.split(".")).with_suffix(".py")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("import sklearn.dummy\nclass Mine(sklearn.dummy.DummyClassifier): pass\n")
    helpers = (tmp_path / "own_package" if "." in module else tmp_path) / "helpers.py"
    helpers.write_text("LIMIT = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    model = import_module(module).Mine()
    before = model_digest(model)
    assert model_digest(model) == before
    helpers.write_text("LIMIT = 2\n")
    assert model_digest(model) != before


@pytest.mark.parametrize(("suffix", "refitted"), [("npz", 3), ("skops", 1)])
def test_a_damaged_entry_is_fitted_again(tmp_path, suffix, refitted):
    expected, _, _ = run(tmp_path)
    for path in tmp_path.rglob(f"*.{suffix}"):
        path.write_bytes(path.read_bytes()[:-40])
    scores, final, counts = run(tmp_path)
    assert (counts, list(final)) == ((3 - refitted, refitted), [1])
    pd.testing.assert_frame_equal(scores, expected, check_exact=True)
    assert run(tmp_path)[2] == (3, 0)


def test_no_changed_byte_gives_other_scores(tmp_path):
    store, scores = FitStore(tmp_path), np.arange(5.0)
    store.put("abc", scores=scores)
    (path,) = tmp_path.rglob("*.npz")
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        found = store.get("abc")
        assert found is None or np.array_equal(found["scores"], scores)


def test_an_entry_that_holds_a_pickle_or_another_fit_is_not_opened(tmp_path):
    store = FitStore(tmp_path)
    store.put("abc", scores=np.zeros(1))
    (tmp_path / "ab/abc.npz").rename(tmp_path / "ab/abd.npz")
    assert store.get("abd") is None

    class Marks:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.savez(tmp_path / "ab/abc.npz", scores=np.array([Marks()]))
    assert store.get("abc") is None
    assert not (tmp_path / "ran").exists()


def test_new_reports_refit_only_the_folds_that_they_reach(tmp_path):
    market = demo_market(firms=300, first_year=2009, last_year=2019)
    booster = {"n_estimators": 5}
    settings = {
        "horizons": 2,
        "backtest": {"first_year": 2017},
        "models": {"cascade": {"settings": {"n_rounds": 2, "booster": booster}}},
    }

    def scores_until(period_end, store):
        held = {
            name: getattr(market, name).loc[lambda table: table["period_end"] <= period_end]
            for name in ("statements", "ratios")
        }
        name, given = "scores_of_cascade", {"fit_store": store}
        return compute([name], replace(market, **held), given=given, **settings)[name]

    before, after = (FitStore(tmp_path, save_model, load_model) for _ in range(2))
    scores_until("2019-12-31", before)
    found = scores_until("2020-03-31", after)
    assert (before.fitted, after.reused, after.fitted) == (3, 2, 1)
    pd.testing.assert_frame_equal(found, scores_until("2020-03-31", None), check_exact=True)
