from dataclasses import fields

from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.ingestion.nodes import read_raw_files
from forewarn.pipelines.stage import stage
from forewarn.tables import Market


def create_pipeline() -> Pipeline:
    tables = {field.name: field.name for field in fields(Market)} | {"selection": "rows_read"}
    inputs = ["raw_files", "params:sources", "params:demo", "params:rules"]
    return stage("ingestion", [Node(read_raw_files, inputs, tables, name="read_raw_files")])
