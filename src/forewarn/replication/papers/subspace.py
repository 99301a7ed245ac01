"""The weighted-fusion random subspace paper (WFAIB_RS)."""

from itertools import combinations

from forewarn.features.inputs import FeatureConfig, available_sets
from forewarn.replication.experiments import Experiment, Protocol, Setup, Task, Variant, entry
from forewarn.research.feature_sets import SYMBOLS

PROTOCOL = Protocol(10, repeats=10)
MEASURES = ("accuracy", "auc", "type_i_error", "type_ii_error")
HORIZONS = (3, 4, 5)
PLAIN, PROPOSED = "Random subspace", "WFAIB_RS"
RATIO = 0.5
RATIOS, FEW_RATIOS = [tenths / 10 for tenths in range(1, 10)], [0.1, 0.5, 0.9]

_AS_IN_THE_PAPER = {
    "fusion_penalty": [0.001, 0.01, 0.1, 1, 10],
    "reliability": "accuracy",
    "half_life": None,
    "screen_sets": False,
}
_FEW = {"n_estimators": 3, "max_rows": 1000}
# Name: the estimator, its cost, its settings, and its lighter settings.
METHODS: dict[str, tuple[str, float, dict, dict]] = {
    "SVM": ("baselines.svm", 0.3, {}, {"max_rows": 1000}),
    "Bagging": ("baselines.bagged_svm", 2, {}, _FEW),
    PLAIN: ("baselines.subspace_svm", 2, {}, _FEW),
    PROPOSED: (
        "FusionSubspaceClassifier",
        2,
        _AS_IN_THE_PAPER,
        {"n_members": 3, "fusion_penalty": 0.1, "exact_rows": 1000, "max_rows": 1000},
    ),
}
# Our copy lacks the tables. Its text ties only these figures, all of F1+F2+F3, to one cell.
PRINTED = {3: {"auc": 0.9524}, 4: {"auc": 0.943}, 5: {"auc": 0.9591, "accuracy": 0.9767}}


def _row(
    setup: Setup, task: Task, method: str, sets: tuple, labels: dict, ratio: float = RATIO
) -> Variant:
    estimator, cost, settings, light = METHODS[method]
    settings = settings | (light if setup.budget.light else {})
    settings |= {PLAIN: {"max_features": ratio}, PROPOSED: {"subspace_ratio": ratio}}.get(
        method, {}
    )
    features = FeatureConfig(sets=list(sets), indicators=setup.with_added("paper"), lags=0)
    proposed = method == PROPOSED and "Features" in labels
    printed = PRINTED.get(task.horizon, {}) if proposed and len(sets) == len(SYMBOLS) else {}
    model = entry(estimator, settings, features=features)
    return Variant(labels, model, task, cost, printed, proposed)


def _methods(setup: Setup, task: Task) -> Experiment:
    present = available_sets(setup.tables)
    choices = [sets for n in range(len(present)) for sets in combinations(present, n + 1)]
    rows = [
        _row(
            setup,
            task,
            method,
            sets,
            {"Features": "+".join(SYMBOLS[name] for name in sets), "Method": method},
        )
        for sets in choices
        for method in METHODS
    ]
    notes = [setup.words("replicate_methods_note", ratio=RATIO)]
    if len(present) < len(SYMBOLS):
        notes.append(setup.words("replicate_no_documents"))
        if printed := PRINTED.get(task.horizon):
            notes.append(setup.words("replicate_all_three", auc=printed["auc"]))
    title, note = setup.title("methods", task), " ".join(notes)
    return Experiment("subspace.methods", title, note, PROTOCOL, MEASURES, rows, "base rate")


def _ratios(setup: Setup, task: Task) -> Experiment:
    sets = tuple(available_sets(setup.tables))
    rows = [
        _row(setup, task, method, sets, {"Method": method, "Subspace ratio": ratio}, ratio)
        for method in (PROPOSED, PLAIN)
        for ratio in (FEW_RATIOS if setup.budget.light else RATIOS)
    ]
    title, note = setup.title("ratio", task), setup.words("replicate_ratio_note")
    return Experiment("subspace.ratio", title, note, PROTOCOL, ["auc"], rows, "base rate", "sweep")


def experiments(setup: Setup) -> list[Experiment]:
    tasks = setup.at(*HORIZONS)
    swept = tasks[:1] if setup.budget.light else tasks
    return [*(_methods(setup, t) for t in tasks), *(_ratios(setup, t) for t in swept)]
