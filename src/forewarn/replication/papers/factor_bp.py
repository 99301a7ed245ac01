"""Song, Jing and Qin (2023), Cogent Economics & Finance 11(1), 2210362."""

from forewarn.errors import ForewarnError
from forewarn.features.inputs import OWN, FeatureConfig
from forewarn.replication.experiments import SAME_YEAR, Experiment, Protocol, Study, Variant, entry

# The network holds 15 of these 85 parts back for validation.
PROTOCOL = Protocol(1, train_share=0.85)
MEASURES = ("accuracy", "precision", "recall", "specificity", "auc")
FEATURES = FeatureConfig(indicators=["bp", OWN], lags=0)
PRINTED = {"accuracy": 0.9951, "precision": 0.9971, "recall": 0.9971, "specificity": 0.983}
LIGHT = {"hidden_sizes": [4, 8], "max_epochs": 200}

_NOTE = (
    "Rows are split 70/15/15 into training, validation and test. The paper predicts a cluster from "
    "the very ratios that defined it, which is circular in any protocol and warns of nothing. The "
    "other targets lie in the future. A firm is flagged from a probability of 0.5. Recall is of "
    "the warning cluster; the paper does not say which cluster it counts as positive."
)


def experiments(study: Study) -> list[Experiment]:
    note, targets = _NOTE, [study.headline]
    try:
        targets[:0] = study.cluster_targets()
    except ForewarnError as error:
        note += f" The K-means targets are skipped: {error}"
    settings = LIGHT if study.budget.light else {}
    network = entry("paper_factor_bp", settings, features=FEATURES, raw=True)
    logit = entry("baselines.logit", {}, features=FEATURES)
    rows = []
    for target in targets:
        at, printed = {"Target": target.name}, PRINTED if target.name == SAME_YEAR else {}
        rows.append(Variant(at | {"Model": "Factor BP"}, network, target, 10, printed, True))
        rows.append(Variant(at | {"Model": "LR"}, logit, target, cost=0.05))
    return [
        Experiment("factor_bp.split", "Factor BP, K-means labels", note, PROTOCOL, MEASURES, rows)
    ]
