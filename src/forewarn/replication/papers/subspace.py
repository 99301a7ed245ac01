"""The weighted-fusion random subspace paper (WFAIB_RS)."""

from itertools import combinations

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT
from forewarn.features.inputs import OWN, FeatureConfig, available_sets
from forewarn.replication.experiments import Experiment, Protocol, Study, Target, Variant, entry

PROTOCOL = Protocol(10, repeats=10)
MEASURES = ("accuracy", "auc", "type_i_error", "type_ii_error")
HORIZONS = (3, 4, 5)
SET_NAMES = {FINANCIAL: "F1", SENTIMENT: "F2", TEXT: "F3"}
PLAIN, PROPOSED = "Random subspace", "WFAIB_RS"
RATIO = 0.5
RATIOS, FEW_RATIOS = [tenths / 10 for tenths in range(1, 10)], [0.1, 0.5, 0.9]

_AS_IN_THE_PAPER = {
    "fusion_penalty": [0.001, 0.01, 0.1, 1, 10],
    "reliability": "accuracy",
    "half_life": None,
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

_NOTE = (
    "F1 is financial, F2 sentiment and F3 text. A firm is flagged above the training rows' share "
    "of events, which is what the paper's class costs amount to. Type I is a missed event, and "
    "type II a false alarm."
)


def _row(
    study: Study, target: Target, method: str, sets: tuple, labels: dict, ratio: float = RATIO
) -> Variant:
    estimator, cost, settings, light = METHODS[method]
    settings = settings | (light if study.budget.light else {})
    settings |= {PLAIN: {"max_features": ratio}, PROPOSED: {"subspace_ratio": ratio}}.get(
        method, {}
    )
    features = FeatureConfig(sets=list(sets), indicators=["paper", OWN], lags=0)
    proposed = method == PROPOSED and "Features" in labels
    printed = PRINTED.get(target.horizon, {}) if proposed and len(sets) == len(SET_NAMES) else {}
    model = entry(estimator, settings, features=features)
    return Variant(labels, model, target, cost, printed, proposed)


def _methods(study: Study, target: Target) -> Experiment:
    present = available_sets(study.tables)
    choices = [sets for n in range(len(present)) for sets in combinations(present, n + 1)]
    rows = [
        _row(
            study,
            target,
            method,
            sets,
            {"Features": "+".join(SET_NAMES[name] for name in sets), "Method": method},
        )
        for sets in choices
        for method in METHODS
    ]
    note = f"{_NOTE} The subspace ratio is {RATIO}."
    if len(present) < len(SET_NAMES):
        note += " The data has no documents, so F2 and F3 are left out."
        if printed := PRINTED.get(target.horizon):
            note += f" With all three, the paper prints an AUC of {printed['auc']}."
    title = f"Subspace, methods by feature set at {target.name}"
    return Experiment("subspace.methods", title, note, PROTOCOL, MEASURES, rows, "base rate")


def _ratios(study: Study, target: Target) -> Experiment:
    sets = tuple(available_sets(study.tables))
    rows = [
        _row(study, target, method, sets, {"Method": method, "Subspace ratio": ratio}, ratio)
        for method in (PROPOSED, PLAIN)
        for ratio in (FEW_RATIOS if study.budget.light else RATIOS)
    ]
    title, note = f"Subspace, ratio at {target.name}", "On all the feature sets that the data has."
    return Experiment("subspace.ratio", title, note, PROTOCOL, ["auc"], rows, "base rate", "sweep")


def experiments(study: Study) -> list[Experiment]:
    targets = study.at(*HORIZONS)
    swept = targets[:1] if study.budget.light else targets
    return [*(_methods(study, t) for t in targets), *(_ratios(study, t) for t in swept)]
