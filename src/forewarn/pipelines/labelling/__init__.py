"""What became of each firm-year, and what was already a fact on its scoring date."""

from forewarn.pipelines.labelling.pipeline import create_pipeline

# The datasets of exhibits that this stage adds to the report.
APPENDICES = ["exhibits_of_clusters"]

__all__ = ["APPENDICES", "create_pipeline"]
