"""Canonical tables to one firm-year table per feature set."""

from forewarn.pipelines.features.pipeline import FEATURE_SETS, create_pipeline

__all__ = ["FEATURE_SETS", "create_pipeline"]
