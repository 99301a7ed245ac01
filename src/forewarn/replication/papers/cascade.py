"""Symmetric Equilibrium Bagging-Cascading Boosting Ensemble for Financial Risk Early Warning."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterSampler

from forewarn.features.inputs import FeatureConfig
from forewarn.models.building import ModelConfig
from forewarn.replication.experiments import Experiment, Protocol, Setup, Task, Variant, entry
from forewarn.research.description import no_forecast

# "50 times repeated ... 10-fold cross-validation, with each fold maintaining an 80:20 split."
PROTOCOL = Protocol(10, repeats=50, train_share=0.8)
MEASURES = ("auc", "precision", "recall", "f1", "brier")
HORIZON = 1
PROPOSED = "LightGBM"

# Name: the baseline, its cost, and its lighter settings.
LEARNERS: dict[str, tuple[str, float, dict[str, Any]]] = {
    "LR": ("logit", 0.05, {}),
    "LDA": ("lda", 0.03, {}),
    "DT": ("decision_tree", 0.2, {}),
    "SVM": ("svm", 0.3, {}),
    "KNN": ("knn", 0.4, {}),
    "NN": ("neural_network", 0.5, {}),
    "RF": ("random_forest", 1.0, {"n_estimators": 30}),
    "AdaBoost": ("adaboost", 0.3, {"n_estimators": 20, "learning_rate": 0.5}),
    "XGBoost": ("xgboost", 0.25, {"n_estimators": 50, "learning_rate": 0.15}),
    "LightGBM": ("plain_lightgbm", 0.4, {}),
}
# Ten rounds of four members, on the two or three levels that are usually tried.
MEMBERS = 100
LIGHT = {"n_rounds": 3, "n_members": 1, "max_levels": 2}

TABLE_4 = {
    "LR": (0.8932, 0.25, 0.1667, 0.2, 0.0104),
    "LDA": (0.8991, 0.375, 0.25, 0.3, 0.0104),
    "DT": (0.8579, 0, 0, 0, 0.0088),
    "SVM": (0.9119, 0, 0, 0, 0.0090),
    "KNN": (0.8722, 0, 0, 0, 0.0087),
    "NN": (0.8880, 0.1429, 0.1667, 0.1538, 0.0142),
    "RF": (0.9448, 0.6735, 0.1919, 0.2986, 0.0304),
    "AdaBoost": (0.9191, 0.5833, 0.3256, 0.4179, 0.2444),
    "XGBoost": (0.9478, 0.6538, 0.2965, 0.4080, 0.0323),
    "LightGBM": (0.9446, 0.6812, 0.2733, 0.3900, 0.0373),
}
TABLE_5 = {
    "LR": (0.7611, 0.5217, 0.0698, 0.1231, 0.0472),
    "LDA": (0.8638, 0.5179, 0.1686, 0.2544, 0.0394),
    "KNN": (0.7730, 0.5263, 0.0581, 0.1047, 0.0404),
    "DT": (0.9160, 0.4946, 0.2674, 0.3472, 0.0327),
    "RF": (0.9477, 0.6471, 0.1919, 0.2960, 0.0302),
    "AdaBoost": (0.9350, 0.5694, 0.2384, 0.3361, 0.1913),
    "XGBoost": (0.9508, 0.5733, 0.25, 0.3482, 0.0333),
    "LightGBM": (0.9502, 0.6974, 0.3081, 0.4274, 0.0287),
}
TABLE_6 = {
    0.8: {name: TABLE_5[name] for name in ("RF", "XGBoost", "LightGBM")},
    0.7: {
        "RF": (0.9468, 0.6327, 0.1802, 0.2805, 0.0303),
        "XGBoost": (0.9462, 0.5595, 0.2733, 0.3672, 0.0347),
        "LightGBM": (0.9435, 0.6452, 0.3488, 0.4528, 0.0303),
    },
    0.6: {
        "RF": (0.9465, 0.6327, 0.1802, 0.2805, 0.0303),
        "XGBoost": (0.9443, 0.6098, 0.2907, 0.3937, 0.0335),
        "LightGBM": (0.9479, 0.5625, 0.2616, 0.3571, 0.0314),
    },
    0.5: {
        "RF": (0.9435, 0.6304, 0.1686, 0.2661, 0.0304),
        "XGBoost": (0.9441, 0.6420, 0.3023, 0.4111, 0.0332),
        "LightGBM": (0.9409, 0.5641, 0.2558, 0.3520, 0.0321),
    },
}
# "Dichotomy" is read as halving from the top of the range.
_SHARES, _PENALTIES = np.arange(60, 101, 5) / 100, 0.1 / 2 ** np.arange(14)
TABLE_2 = {
    "n_estimators": range(100, 501, 50),
    "learning_rate": (0.2 / 2 ** np.arange(8)).tolist(),
    "max_depth": range(3, 12),
    "subsample": _SHARES.tolist(),
    "colsample_bytree": _SHARES.tolist(),
    "min_split_gain": [0, 0.1, 0.2, 0.3, 0.4, 0.5],
    "reg_alpha": _PENALTIES.tolist(),
    "reg_lambda": _PENALTIES.tolist(),
    "n_rounds": range(10, 51, 10),
}
# Figure 2's axes are not in the text, which gives only their best points: 50 trees, 70 leaves.
# Setting: its heading, its values, and those of the quick preset.
FIGURE_2 = {
    "n_estimators": ("Trees", (10, 25, 50, 100, 200, 300), (10, 50, 100)),
    "num_leaves": ("Leaves", (10, 30, 50, 70, 90, 110), (10, 70, 110)),
}


def _printed(task: Task, figures: tuple[float, ...] = ()) -> dict[str, float]:
    return dict(zip(MEASURES, figures, strict=False)) if task.horizon == HORIZON else {}


def _features(setup: Setup) -> FeatureConfig:
    return FeatureConfig(indicators=setup.with_added("paper"), lags=0)


def _learner(setup: Setup, name: str, **changes: Any) -> ModelConfig:
    baseline, _, light = LEARNERS[name]
    settings = (light if setup.budget.light else {}) | changes
    return entry(f"baselines.{baseline}", settings, features=_features(setup))


def _cascade(setup: Setup, learner: str = PROPOSED, **changes: Any) -> ModelConfig:
    if learner != PROPOSED:
        member = _learner(setup, learner, calibrate=False)
        changes["estimator"] = member.model_dump(include={"estimator", "settings"})
    return entry(
        "paper_cascade", changes | (LIGHT if setup.budget.light else {}), features=_features(setup)
    )


def _cascade_row(
    setup: Setup, task: Task, learner: str, printed: tuple, labels: dict, **others: Any
) -> Variant:
    return Variant(
        labels | {"Model": f"Cascade {learner}"},
        _cascade(setup, learner),
        task,
        MEMBERS * LEARNERS[learner][1],
        _printed(task, printed),
        proposed=learner == PROPOSED,
        **others,
    )


def _table_4(setup: Setup) -> list[Variant]:
    rows = []
    for task in dict.fromkeys([*setup.at(HORIZON), setup.headline]):
        at = {"Panel": task.name}
        for name, printed in TABLE_4.items():
            model, cost = _learner(setup, name), LEARNERS[name][1]
            rows.append(Variant(at | {"Model": name}, model, task, cost, _printed(task, printed)))
        rows.append(_cascade_row(setup, task, PROPOSED, TABLE_5[PROPOSED], at))
        for name, model in setup.also.items():
            labels = at | {"Model": f"models.{name}"}
            rows.append(Variant(labels, model, task, cost=2, entry_name=name))
    return rows


def _booster_row(setup: Setup, task: Task, labels: dict, settings: dict) -> Variant:
    booster = {name: value for name, value in settings.items() if name != "n_rounds"}
    rounds, trees = settings.get("n_rounds", 10), settings.get("n_estimators", 50)
    cost = MEMBERS * LEARNERS[PROPOSED][1] * rounds / 10 * trees / 50
    return Variant(labels, _cascade(setup, booster=booster, n_rounds=rounds), task, cost)


def _grid(setup: Setup, task: Task) -> list[Variant]:
    grid = {name: list(values) for name, values in TABLE_2.items()}
    if setup.budget.light:
        grid |= {"n_estimators": [100], "n_rounds": [LIGHT["n_rounds"]]}
    points = ParameterSampler(grid, setup.budget.grid_points, random_state=setup.seed)
    rows = []
    for number, point in enumerate(points, 1):
        labels = {"Point": str(number)} | {name: f"{point[name]:.3g}" for name in grid}
        rows.append(_booster_row(setup, task, labels, point))
    return rows


def _sweep(setup: Setup, task: Task, setting: str) -> list[Variant]:
    heading, values, few = FIGURE_2[setting]
    return [
        _booster_row(setup, task, {heading: value}, {setting: value})
        for value in (few if setup.budget.light else values)
    ]


def experiments(setup: Setup) -> list[Experiment]:
    (task,), words = setup.at(HORIZON), setup.words

    def table(name: str, notes: list[str], rows: list[Variant], **others: Any) -> Experiment:
        note = [words(f"replicate_{key}") for key in notes]
        note += [words("thesis_no_forecast")] * no_forecast(task.horizon, setup.provenance)
        title = setup.title(name, task)
        usual = Experiment(f"cascade.{name}", title, " ".join(note), PROTOCOL, MEASURES, rows)
        return replace(usual, **others)

    learners = [_cascade_row(setup, task, name, TABLE_5[name], {}) for name in TABLE_5]
    shares = [
        _cascade_row(setup, task, name, printed, {"Training share": share}, train_share=share)
        for share, by_learner in TABLE_6.items()
        for name, printed in by_learner.items()
    ]
    sweep: dict[str, Any] = {"measures": ["auc"], "chart": "sweep"}
    search = {"protocol": PROTOCOL._replace(repeats=1), "measures": ["auc"], "search": True}
    return [
        table("table4", ["flagged", *["also"] * bool(setup.also)], _table_4(setup), chart="roc"),
        table("table5", ["flagged"], learners),
        table("table6", ["flagged", "table6_note"], shares),
        table("trees", ["figure2_note"], _sweep(setup, task, "n_estimators"), **sweep),
        table("leaves", ["figure2_note"], _sweep(setup, task, "num_leaves"), **sweep),
        table("grid", ["grid_note"], _grid(setup, task), **search),
    ]
