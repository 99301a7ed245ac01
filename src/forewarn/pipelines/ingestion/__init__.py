"""Raw files to canonical tables."""

from forewarn.pipelines.ingestion.pipeline import create_pipeline

__all__ = ["create_pipeline"]
