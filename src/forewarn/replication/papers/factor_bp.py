"""Song, Jing and Qin (2023), Cogent Economics & Finance 11(1), 2210362."""

from forewarn.errors import ForewarnError
from forewarn.features.inputs import FeatureConfig
from forewarn.replication.experiments import SAME_YEAR, Experiment, Protocol, Setup, Variant, entry
from forewarn.research.description import listed

# The network holds 15 of these 85 parts back for validation.
PROTOCOL = Protocol(1, train_share=0.85)
MEASURES = ("accuracy", "precision", "recall", "specificity", "auc")
PRINTED = {"accuracy": 0.9951, "precision": 0.9971, "recall": 0.9971, "specificity": 0.983}
LIGHT = {"hidden_sizes": [4, 8], "max_epochs": 200}


def experiments(setup: Setup) -> list[Experiment]:
    words, tasks = setup.words, [setup.headline]
    notes = [words("replicate_factor_bp_note"), words("replicate_flagged")]
    try:
        clustered, users = setup.kmeans_tasks()
        tasks[:0] = [task.matched(setup.matching) for task in clustered]
        notes += [words("replicate_clustered", names=listed(users, words))] * bool(users)
    except ForewarnError as error:
        notes.append(words("replicate_no_kmeans", why=error))
    features = FeatureConfig(indicators=setup.with_added("bp"), lags=0)
    settings = LIGHT if setup.budget.light else {}
    network = entry("paper_factor_bp", settings, features=features, raw=True)
    logit = entry("baselines.logit", {}, features=features)
    rows = []
    for task in tasks:
        at, printed = {"Target": task.name}, PRINTED if task.name == SAME_YEAR else {}
        rows.append(Variant(at | {"Model": "Factor BP"}, network, task, 10, printed, True))
        rows.append(Variant(at | {"Model": "LR"}, logit, task, cost=0.05))
    title, note = words("replicate_factor_bp"), " ".join(notes)
    return [Experiment("factor_bp.split", title, note, PROTOCOL, MEASURES, rows)]
