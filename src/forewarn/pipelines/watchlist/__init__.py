"""The model applied to the market on one day: the ranked firms, and those set apart."""

from forewarn.pipelines.watchlist.pipeline import create_pipeline

__all__ = ["create_pipeline"]
