import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from forewarn.errors import ForewarnError
from forewarn.evaluation.tuning import inner_folds, tune
from forewarn.models import BaggingCascadeClassifier

YEARS = np.repeat(range(2010, 2016), 50)
X = pd.DataFrame(
    np.random.default_rng(0).normal(size=(300, 1)), pd.Index(YEARS, name="fiscal_year")
)
Y = (X[0] > 0).to_numpy(int)


class Tunable(LogisticRegression):
    def search_space(self, trial):
        return {"alpha": trial.suggest_float("alpha", 1, 10)}


def test_inner_folds_leave_the_horizon_between_training_and_validation():
    spans = [(YEARS[train].max(), *set(YEARS[test])) for train, test in inner_folds(YEARS, Y, 2)]
    assert spans == [(2011, 2013), (2012, 2014), (2013, 2015)]


@pytest.mark.parametrize(("own", "kept"), [(1e6, False), (0.01, True)])
def test_own_settings_are_kept_only_if_no_trial_beats_them(own, kept):
    tuned = tune(make_pipeline(Tunable(alpha=own)), X, Y, horizon=1, trials=3, seed=0)
    assert (own == tuned[-1].alpha) == kept


def test_too_few_years_to_tune_is_explained():
    with pytest.raises(ForewarnError, match="more than 6 training years"):
        tune(make_pipeline(Tunable()), X, Y, horizon=6, trials=1, seed=0)


def test_the_cascade_accepts_what_its_search_space_draws():
    import optuna

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    for _ in range(10):
        model = BaggingCascadeClassifier()
        model.set_params(**model.search_space(study.ask())).check_settings()
        assert 100 <= model.booster["n_estimators"] <= 500
