"""What each feature set adds."""

from forewarn.pipelines.text_study.pipeline import EXHIBITS, create_pipeline

APPENDICES = [EXHIBITS]

__all__ = ["APPENDICES", "create_pipeline"]
