"""The XGBoost-CNN-BiLSTM paper (PLOS ONE), which the journal retracted."""

from typing import Any

from forewarn.features.inputs import FeatureConfig
from forewarn.replication.experiments import Experiment, Protocol, Setup, Variant, entry
lazy from forewarn.models import HYBRID_ABLATIONS

# The paper names both an 80:20 split and k folds.
PROTOCOL = Protocol(5)
MEASURES = ("accuracy", "recall", "f1", "auc")
COSTS = ("parameters", "fit_seconds", "score_seconds")
LIGHT = {"max_epochs": 2, "n_folds": 2, "max_tokens": 16, "trees": {"n_estimators": 50}}
PROPOSED = "XGBoost-CNN-BiLSTM"
COST = 100

# Those of the paper's rivals that are parts of its own architecture.
RIVALS: dict[str, dict[str, Any]] = {
    "XGBoost": {"network": False},
    "XGBoost-MLP": {},
    "CNN-LSTM": {"booster": "none", "sequence": "lstm"},
}
# Our copy lacks the tables. These are the figures that its text gives for the S&P 500.
PRINTED = {
    PROPOSED: {"accuracy": 0.9384, "recall": 0.9575, "f1": 0.9262, "auc": 0.9243},
    "With GRU": {"accuracy": 0.8701, "recall": 0.9143},
}
_SPELLING = {"xgboost": "XGBoost", "lightgbm": "LightGBM"} | {
    word: word.upper() for word in ("cnn", "lstm", "gru")
}


def _row(setup: Setup, name: str, changes: dict[str, Any]) -> Variant:
    settings = changes | (LIGHT if setup.budget.light else {})
    indicators = setup.with_added("hybrid")
    whole = FeatureConfig(sets="available", indicators=indicators, lagged=indicators, lags=4)
    # Without earlier years or text, only the booster and the dense layers have any input.
    flat = FeatureConfig(indicators=indicators, lags=0)
    network = settings.get("network", True)
    model = entry(
        "paper_hybrid",
        settings,
        features=flat if name == "XGBoost-MLP" else whole,
        raw=True,
        extra="torch" if network else None,
    )
    cost = COST if network else 2
    return Variant(
        {"Model": name}, model, setup.headline, cost, PRINTED.get(name, {}), name == PROPOSED
    )


def _in_words(ablation: str) -> str:
    words = " ".join(_SPELLING.get(word, word) for word in ablation.split("_"))
    return words[0].upper() + words[1:]


def experiments(setup: Setup) -> list[Experiment]:
    ablations = {_in_words(name): changes for name, changes in HYBRID_ABLATIONS.items()}
    tables = {"comparison": (RIVALS, MEASURES), "ablations": (ablations, (*MEASURES, *COSTS))}
    return [
        Experiment(
            f"hybrid.{name}",
            setup.title(name, setup.headline),
            " ".join(setup.words(f"replicate_{key}") for key in ("retracted", "flagged")),
            PROTOCOL,
            measures,
            [*(_row(setup, *variant) for variant in variants.items()), _row(setup, PROPOSED, {})],
        )
        for name, (variants, measures) in tables.items()
    ]
