"""Fill ``input_dir`` from the exchanges and free sources."""

from forewarn.pipelines.download.pipeline import create_pipeline

__all__ = ["create_pipeline"]
