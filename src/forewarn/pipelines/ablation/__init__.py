"""Tests of a variable: a model with and without it, and a regression."""

from forewarn.pipelines.ablation.pipeline import create_pipeline, regression_pipeline

__all__ = ["create_pipeline", "regression_pipeline"]
