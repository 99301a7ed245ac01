"""The validation of the backtest, the data checks and the report."""

from forewarn.pipelines.reporting.pipeline import create_pipeline, score_pipeline

__all__ = ["create_pipeline", "score_pipeline"]
