"""The labelled panels T-1 to T-5."""

from forewarn.pipelines.lag_panels.pipeline import PANELS, create_pipeline

__all__ = ["PANELS", "create_pipeline"]
