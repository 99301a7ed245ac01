import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from forewarn.errors import ForewarnError
from forewarn.exhibits import Exhibit
from forewarn.models import FactorBPClassifier, FactorScores, paper_factor_bp
from forewarn.models._inputs import Scaler, validation_split
from forewarn.models.factor_bp.backpropagation import BackPropagation, Rows, forward
from forewarn.watchlist.model_file import load_model, save_model


def planted(n_firms=200, seed=0):
    """Three factors behind five, four and three indicators, over ten years."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product(
        [[f"f{k}" for k in range(n_firms)], range(2010, 2020)], names=["firm_id", "fiscal_year"]
    )
    factors = rng.normal(size=(len(index), 3))
    values = np.repeat(factors, [5, 4, 3], axis=1) + rng.normal(0, 0.5, (len(index), 12))
    return pd.DataFrame(values, index).add_prefix("x"), factors


def events_of(factors, seed=0):
    """Risk lies at both ends of the first factor, which no line can find."""
    chance = expit(3 * np.abs(factors[:, 0]) - 7)
    return (np.random.default_rng(seed).random(len(factors)) < chance).astype(int)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [FactorScores(), FactorBPClassifier(hidden_sizes=4)])
def test_the_scikit_learn_contract(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize(
    "arguments", [{"n_factors": "eigenvalue"}, {"n_factors": 3, "extraction": "likelihood"}]
)
def test_planted_factors_are_recovered_through_heavy_tails(arguments):
    X, factors = planted()
    X = np.sinh(2 * X)
    fitted = FactorScores(**arguments).fit(X)
    truth = np.repeat(np.eye(3), [5, 4, 3], axis=0)
    assert fitted.loadings_ == pytest.approx(0.9 * truth, abs=0.07)
    assert np.diag(np.corrcoef(fitted.transform(X).T, factors.T)[:3, 3:]).min() > 0.93


def test_kmo_bartlett_and_eigenvalues_by_hand():
    """Three columns that correlate 1/2: partial correlations are 1/3, the determinant is 1/2."""
    noise = np.random.default_rng(0).normal(size=(50, 3))
    orthogonal = np.linalg.qr(noise - noise.mean(axis=0))[0]
    X = orthogonal @ np.linalg.cholesky(0.5 + np.eye(3) / 2).T
    fitted = FactorScores("eigenvalue", scaling="standard").fit(X)
    assert fitted.eigenvalues_ == pytest.approx([2, 0.5, 0.5])
    assert fitted.loadings_ == pytest.approx(np.full((3, 1), np.sqrt(2 / 3)))
    assert fitted.kmo_ == pytest.approx((1 / 4) / (1 / 4 + 1 / 9))
    assert fitted.bartlett_[0] == pytest.approx((49 - 11 / 6) * np.log(2))


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 8))
def test_scores_are_uncorrelated_and_rotation_keeps_the_variance(seed, n_factors):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 6)) @ rng.normal(size=(6, 6))
    fitted = FactorScores(n_factors).fit(X)
    n = fitted.loadings_.shape[1]
    assert np.atleast_2d(np.cov(fitted.transform(X).T)) == pytest.approx(np.eye(n), abs=1e-8)
    assert (fitted.loadings_**2).sum() == pytest.approx(fitted.eigenvalues_[:n].sum())


def test_collinear_and_empty_columns_are_left_out_and_named():
    X, _ = planted(30)
    messy = X.assign(total=X["x0"] - 2 * X["x7"], flat=0.1, empty=np.nan, sector="steel")
    fitted, clean = (FactorScores(3, scaling="standard").fit(table) for table in (messy, X))
    assert fitted.left_out_ == {"total": "collinear", "flat": "constant", "empty": "mostly missing"}
    assert fitted.transform(messy) == pytest.approx(clean.transform(X))
    with pytest.raises(ForewarnError, match="no factors"):
        FactorScores().fit(messy[["flat", "empty", "sector"]])


def test_standard_scaling_fills_gaps_with_the_training_mean():
    scaler = Scaler(np.array([[1.0], [np.nan], [5.0]]), "standard")
    assert scaler.transform(np.array([[np.nan], [7.0]])).tolist() == [[0], [2]]


def test_the_forward_pass_by_hand():
    """The hidden unit is sigmoid(2 ln 3 - ln 3) = 3/4, and the output 4 * 3/4 - 1."""
    weights = np.array([np.log(3), -np.log(3), 4, -1])
    assert forward(weights, np.array([[2.0]]))[0] == pytest.approx([2])


@pytest.mark.parametrize("loss", ["log_loss", "squared_error"])
def test_back_propagation_gives_the_slope_of_the_loss(loss):
    rng = np.random.default_rng(0)
    rows = Rows(rng.normal(size=(20, 3)), rng.integers(2, size=20), rng.random(20))
    trainer, weights = BackPropagation(loss, 0.7, 0), rng.normal(size=21)
    slope = approx_fprime(weights, lambda w: trainer.objective(w, rows)[0])
    assert trainer.objective(weights, rows)[1] == pytest.approx(slope, abs=1e-5)


def split_of(n_years, horizon):
    """Fifty firms a year, of which twelve have an event."""
    years, firms = np.repeat(np.arange(n_years), 50), np.tile(np.arange(50), n_years)
    split = validation_split((firms < 12) * 1, years, firms, 0.2, horizon, np.random.default_rng(0))
    return split, years, firms


@pytest.mark.parametrize(
    ("n_years", "horizon", "last_trained", "validated"),
    [(10, 1, 7, {8, 9}), (10, 3, 5, {8, 9}), (3, 5, 0, {2})],
)
def test_validation_rows_come_a_horizon_after_training_rows(
    n_years, horizon, last_trained, validated
):
    split, years, _ = split_of(n_years, horizon)
    assert (years[split.train].max(), set(years[split.validate])) == (last_trained, validated)


def test_a_single_year_is_split_by_firm_with_its_share_of_events():
    split, _, firms = split_of(1, 2)
    assert split.first_year is None
    assert (len(split.validate), (firms[split.validate] < 12).sum()) == (10, 2)


@pytest.fixture(scope="module")
def fitted():
    X, factors = planted()
    return FactorBPClassifier(3, healthy_per_event=3, random_state=0).fit(X, events_of(factors))


def test_it_learns_a_curve_and_undoes_the_undersampling(fitted):
    X, factors = planted(seed=1)
    y, probability = events_of(factors, 1), fitted.predict_proba(X)[:, 1]
    assert fitted.offset_ < -1
    assert roc_auc_score(y, probability) > 0.87
    assert probability.sum() == pytest.approx(events_of(planted()[1]).sum(), rel=0.15)


def test_the_same_seed_and_a_saved_copy_give_the_same_scores(fitted, tmp_path):
    X, factors = planted()
    again = FactorBPClassifier(**fitted.get_params()).fit(X, events_of(factors))
    save_model(fitted, tmp_path / "model.skops")
    for model in (again, load_model(tmp_path / "model.skops")):
        assert np.array_equal(model.predict_proba(X), fitted.predict_proba(X))


def test_a_score_does_not_depend_on_the_later_rows_scored_with_it(fitted):
    X, _ = planted(20, seed=2)
    early = X.index.get_level_values("fiscal_year") < 2015
    changed = X.mul(np.where(early, 1, 100), axis=0)
    assert fitted.predict_proba(changed)[early] == pytest.approx(fitted.predict_proba(X[early]))


def test_the_papers_settings_stop_early_and_keep_the_best_size():
    X, factors = planted(68)
    model = paper_factor_bp(hidden_sizes=[2, 6], random_state=0).fit(
        X[:578], events_of(factors)[:578]
    )
    tables = {e.title: Exhibit.from_plain(e.to_plain()).table for e in model.exhibits()}
    sizes, curve = tables["Hidden layer"], tables["Training curve"]
    best = sizes.loc[sizes["Validation loss"].idxmin()]
    assert (best["Outcome"], best["Parameters"]) == ("chosen", 9 * model.hidden_size_ + 1)
    assert len(curve) == best["Epochs"] + model.patience
    assert tables["Error histogram"]["Rows"].sum() == 0.15 * 680
    # The weights kept are those of the best epoch, not the last.
    assert np.mean(model.training_.errors**2) / 2 == pytest.approx(best["Validation loss"], 1e-4)
