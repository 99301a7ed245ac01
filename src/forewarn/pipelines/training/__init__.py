"""The backtest and final fit of any model, and the choice between models."""

from forewarn.pipelines.training.pipeline import (
    MODEL_ENTRY,
    OPTIONAL,
    create_pipeline,
    model_pipeline,
)

__all__ = ["MODEL_ENTRY", "OPTIONAL", "create_pipeline", "model_pipeline"]
