"""The unfitted imputer that every fit clones."""

from forewarn.pipelines.imputation.pipeline import create_pipeline

__all__ = ["create_pipeline"]
