import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from forewarn.errors import ForewarnError
from forewarn.models import (
    HYBRID_ABLATIONS,
    XGBoostCNNBiLSTMClassifier,
    paper_hybrid,
)
from forewarn.models.hybrid import torch_process
from forewarn.models.hybrid.branches import TokenSequences, YearlySeries
from forewarn.models.hybrid.screening import Screening, TreeSettings
from forewarn.watchlist.model_file import save_model

# The tests never import torch themselves: on macOS it must stay out of this process.
TOKENS = "text__tokens__t0"
FEW_TREES = {"n_estimators": 20, "learning_rate": 0.3, "colsample_bytree": 1, "reg_lambda": 1}
QUICK = {"trees": FEW_TREES, "n_folds": 2, "refit": False, "random_state": 0}


def hybrid(**settings):
    return XGBoostCNNBiLSTMClassifier(**QUICK | settings)


def noise(n_firms, seed=0):
    """Two series of five years, with no signal, and a fair coin for each row."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product(
        [[f"f{k}" for k in range(n_firms)], range(2010, 2020)], names=["firm_id", "fiscal_year"]
    )
    columns = [f"financial__{name}__t{lag}" for name in ("roa", "size") for lag in range(5)]
    X = pd.DataFrame(rng.normal(size=(len(index), 10)), index, columns)
    return X, rng.integers(2, size=len(index))


def order_only(n_firms, seed):
    """The same five values, falling for events and rising otherwise, from any level."""
    X, y = noise(n_firms, seed)
    rising = np.sort(X.iloc[:, :5].to_numpy(), axis=1)[:, ::-1]
    X.iloc[:, :5] = np.where(y[:, None] == 1, rising[:, ::-1], rising) + X.iloc[:, [5]].to_numpy()
    return X, y


def text_only(n_firms, seed):
    """Events have one telling word among twelve. A tenth of the rows have no document."""
    X, y = noise(n_firms, seed)
    rng = np.random.default_rng(seed)
    words = rng.choice([f"w{k}" for k in range(40)], (len(X), 12)).astype(object)
    words[np.flatnonzero(y), rng.integers(12, size=y.sum())] = "逾期"
    documents = pd.Series(map(" ".join, words), X.index).mask(rng.random(len(X)) < 0.1)
    return X.assign(**{TOKENS: documents}), y


def auc(model, X, y):
    return roc_auc_score(y, model.decision_function(X))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_scikit_learn_contract():
    check_estimator(hybrid(max_epochs=1))


def test_it_learns_a_signal_that_lies_only_in_the_order_of_the_years():
    """One column for the dense layers and one stump a fold leave the order to the sequence."""
    model = hybrid(n_columns=1, trees={"n_estimators": 1, "max_depth": 1}, max_epochs=8)
    model.fit(*order_only(100, 0))
    X, y = order_only(50, 1)
    assert roc_auc_score(y, model.screening_.log_odds(X.to_numpy())) < 0.8
    assert auc(model, X, y) > 0.98
    X.iloc[:, :5] = np.random.default_rng(0).permuted(X.iloc[:, :5], axis=1)
    assert auc(model, X, y) == pytest.approx(0.5, abs=0.07)


@pytest.fixture(scope="module")
def reader():
    X, y = text_only(100, 0)
    return XGBoostCNNBiLSTMClassifier(random_state=0).fit(X.filter(like="t0"), y)


def test_it_learns_a_signal_that_lies_only_in_the_text(reader):
    X, y = text_only(50, 1)
    X = X.filter(like="t0")
    assert auc(reader, X, y) > 0.95
    assert auc(reader, X.assign(**{TOKENS: np.nan}), y) == pytest.approx(0.5, abs=0.07)


def everything(seed=0):
    """All three branches, with missing years, sentiment and a category."""
    X, y = text_only(15, seed)
    X["financial__roa__t0"] -= 3 * y
    X["sentiment__net_tone__t0"], X["sentiment__net_tone__t1"] = X.iloc[:, 6], X.iloc[:, 7]
    X["financial__sector__t0"] = np.resize(["steel", "coal", None], len(X))
    X.loc[X.index[::3], X.filter(like="t2").columns] = np.nan
    X.iloc[0] = np.nan
    return X, y


@pytest.fixture(scope="module")
def whole():
    return hybrid(max_epochs=2, refit=True, horizon=2).fit(*everything())


def test_the_layers_have_the_papers_sizes(whole):
    tables = {exhibit.title: exhibit.table for exhibit in whole.exhibits()}
    dense = (15 + 1 + 1) * 128 + (128 + 1) * 64
    convolutions = (4 * 3 + 1) * 32 + (32 * 3 + 1) * 64
    bilstm = 2 * 4 * 64 * ((64 + 64 + 2) + (128 + 64 + 2))
    sizes = tables["Network size"].set_index("Part")["Parameters"]
    assert (sizes["Dense layers"], sizes["Yearly sequence"]) == (dense, convolutions + bilstm)
    assert tables["Columns that the booster ranks highest"].iloc[0, 0] == "Net profit to assets"
    assert whole.training_.first_year >= 2016


@pytest.mark.parametrize("name", HYBRID_ABLATIONS)
def test_each_ablation_is_another_working_model(name, whole):
    model = clone(whole).set_params(**HYBRID_ABLATIONS[name]).fit(*everything())
    X, y = everything(1)
    assert np.abs(model.decision_function(X) - whole.decision_function(X)).max() > 0.01
    assert auc(model, X, y) > (0.6 if name == "without_xgboost" else 0.9)


def test_the_papers_settings_stop_after_ten_epochs_without_gain():
    X, y = noise(15)
    model = paper_hybrid(trees=FEW_TREES, booster="none", random_state=0).fit(X.iloc[:, :1], y)
    assert len(model.training_.losses) == model.training_.best_epoch + 10


def test_years_are_read_oldest_first_on_one_scale_with_a_mask():
    names = ["financial__roa__t0", "financial__roa__t2", "financial__age__t0"]
    X = np.array([[3.0, 1.0, 9.0], [1.0, 3.0, 9.0]])
    series = YearlySeries(X, names, np.ones(3), None, "standard")
    values, mask = series.transform(np.array([[4.0, 1.0, 9.0], [np.nan, 2.0, 9.0]]))
    assert values[:, :, 0].tolist() == [[-1, 0, 2], [0, 0, 0]]
    assert mask.tolist() == [[True, False, True], [True, False, False]]


def test_the_booster_picks_the_series_but_sentiment_always_joins():
    model = hybrid(n_series=1, max_epochs=1).fit(*everything())
    assert model.series_.names == ["roa", "net_tone"]


def test_the_vocabulary_is_the_telling_words_of_the_training_rows():
    documents = pd.Series(["the loss the loss"] * 5 + ["the gain"] * 5 + ["rare gain loss", None])
    tokens = TokenSequences(documents, np.array([1] * 5 + [0] * 7), size=2, max_tokens=9)
    assert tokens.words == ["gain", "loss"]
    encoded = tokens.transform(pd.Series([None, "new loss gain loss", "gain"]))
    assert encoded.tolist() == [[0, 0], [2, 1], [1, 0]]


def test_the_first_prediction_never_sees_its_own_firm():
    """Each firm has its own value and its own outcome, which a leak would learn by heart."""
    rng = np.random.default_rng(0)
    X, _ = noise(100)
    X[:] = np.repeat(rng.normal(size=(100, 10)), 10, axis=0)
    y, seen = np.repeat(rng.integers(2, size=100), 10), []

    def spy(self, *arguments, real=Screening.fit_predict):
        seen.append(real(self, *arguments))
        return seen[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Screening, "fit_predict", spy)
        model = hybrid(network=False).fit(X, y)
    assert auc(model, X, y) > 0.85
    assert roc_auc_score(y, seen[0]) < 0.65


def test_the_booster_does_not_see_the_years_that_judge_early_stopping():
    X, y = noise(60)
    fitted_on = []

    def spy(self, numbers, *arguments, real=Screening.fit_predict):
        fitted_on.append(X.index[X.iloc[:, 0].isin(numbers[:, 0])].get_level_values(1).max())
        return real(self, numbers, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Screening, "fit_predict", spy)
        model = hybrid(max_epochs=1, refit=True).fit(X, y)
    assert fitted_on == [model.training_.first_year - 1, 2019]


def test_undersampling_is_undone():
    X, _ = noise(500)
    y = (np.random.default_rng(1).random(len(X)) < 0.02).astype(int)
    model = hybrid(trees=TreeSettings(n_estimators=5), max_epochs=1).fit(X.iloc[:, :1], y)
    assert model.offset_ < -1
    assert model.predict_proba(X.iloc[:, :1])[:, 1].sum() == pytest.approx(y.sum(), rel=0.2)


def test_a_score_does_not_depend_on_the_later_rows_scored_with_it(whole):
    X, _ = everything(1)
    early = X[X.index.get_level_values("fiscal_year") < 2012]
    together = pd.Series(whole.decision_function(X), X.index)[early.index]
    assert whole.decision_function(early) == pytest.approx(together.to_numpy(), abs=1e-12)


APART = """
import sys
import lightgbm, numpy as np, pandas as pd
from sklearn.base import clone
from forewarn.models.hybrid import torch_process
from forewarn.watchlist.model_file import load_model

torch_process.KEEP_APART = True
saved, X = load_model("model.skops"), pd.read_parquet("X.parquet")
again = clone(saved).fit(X, np.load("y.npy"))
np.save("scores.npy", [saved.decision_function(X), again.decision_function(X)])
loaded = lambda: {"torch", "lightgbm", "xgboost"} & set(__import__("sys").modules)
assert loaded() == {"lightgbm", "xgboost"}
assert torch_process.torch_process().submit(loaded).result() == {"torch"}
"""


def test_a_new_process_that_keeps_torch_apart_loads_and_refits_to_the_same_scores(whole, tmp_path):
    X, y = everything()
    save_model(whole, tmp_path / "model.skops")
    X.to_parquet(tmp_path / "X.parquet")
    np.save(tmp_path / "y.npy", y)
    subprocess.run([sys.executable, "-c", APART], cwd=tmp_path, check=True)
    assert np.array_equal(np.load(tmp_path / "scores.npy"), [whole.decision_function(X)] * 2)


def test_without_torch_it_says_how_to_install_it(whole, monkeypatch):
    monkeypatch.setattr(torch_process, "find_spec", lambda name: None)
    X, y = everything()
    for use in (lambda: hybrid().fit(X, y), lambda: whole.predict_proba(X)):
        with pytest.raises(ForewarnError, match="pip install torch"):
            use()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sequence": "rnn"}, "sequence cannot be 'rnn'"),
        ({"trees": {"depth": 3}}, "trees.depth cannot be"),
        ({"booster": "none", "network": False}, "leaves no model"),
        ({"device": "cuda" if sys.platform == "darwin" else "mps"}, "torch finds no"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        hybrid(**settings).fit(*noise(5))
