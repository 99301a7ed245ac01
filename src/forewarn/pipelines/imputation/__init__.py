"""The imputer, and the panel as the final fit sees it."""

from forewarn.pipelines.imputation.pipeline import create_pipeline

__all__ = ["create_pipeline"]
