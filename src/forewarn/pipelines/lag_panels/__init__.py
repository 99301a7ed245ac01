"""The panel with its earlier years, the labelled panels T-1 to T-5, and their folds."""

from forewarn.pipelines.lag_panels.pipeline import PANELS, create_pipeline

__all__ = ["PANELS", "create_pipeline"]
