"""The papers' experiments and the tables for a thesis."""

from forewarn.pipelines.replicate.pipeline import create_pipeline

__all__ = ["create_pipeline"]
