"""What each feature set adds."""

from forewarn.pipelines.text_study.pipeline import create_pipeline

APPENDICES: list[str] = []

__all__ = ["APPENDICES", "create_pipeline"]
