"""Small fits of the estimators and settings that the stored watchlist model leaves out."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from forewarn import models
from forewarn.models import baselines
from forewarn.panel.grades import HealthGrades

RATIOS = ["roa", "debt_ratio", "current_ratio", "cash_share"]
PLAIN = ("lda", "decision_tree", "svm", "knn", "neural_network", "bagged_svm", "subspace_svm")
BOOSTED = ("adaboost", "plain_lightgbm", "regularised_lightgbm")


def rows():
    rng = np.random.default_rng(0)
    firms, years = [f"{n:06}" for n in range(40)], range(2015, 2020)
    index = pd.MultiIndex.from_product([firms, years], names=["firm_id", "fiscal_year"])
    columns = [f"financial__{name}__t0" for name in RATIOS]
    X = pd.DataFrame(rng.normal(size=(len(index), 4)), index, columns)
    return X, (X.iloc[:, 0] + rng.normal(size=len(X)) < -1).astype(int)


def fitted():
    X, y = rows()
    estimators = {
        **{name: getattr(baselines, name)() for name in PLAIN},
        **{name: getattr(baselines, name)(n_estimators=3) for name in BOOSTED},
        "single_score": models.SingleScoreClassifier(riskier="low"),
        "cascade_of_trees": models.BaggingCascadeClassifier(
            estimator=DecisionTreeClassifier(max_depth=2), n_rounds=2, n_members=1
        ),
        "cascade_by_settings": models.BaggingCascadeClassifier(
            booster={"n_estimators": 3}, n_rounds=2, n_members=1, calibrate=False
        ),
        "subspace": models.FusionSubspaceClassifier(n_members=2, exact_rows=50),
        "factor_bp": models.FactorBPClassifier(n_factors=2, scaling="standard", max_epochs=3),
        "hybrid": models.XGBoostCNNBiLSTMClassifier(
            booster="lightgbm", trees={"n_estimators": 3}, n_folds=2, network=False
        ),
    }
    fits = {name: model.fit(_inputs(name, X), y) for name, model in estimators.items()}
    return fits | {"grades": HealthGrades(random_state=0).fit(_inputs("grades", X))}


def _inputs(name, X):
    return {"single_score": X.iloc[:, :1], "grades": X.set_axis(RATIOS, axis=1)}.get(name, X)


def answers(fits, X):
    def answer(name, model):
        if name == "grades":
            return model.predict(_inputs(name, X)).cat.codes
        return model.predict_proba(_inputs(name, X))[:, 1]

    return pd.DataFrame({name: answer(name, model) for name, model in fits.items()}, X.index)
