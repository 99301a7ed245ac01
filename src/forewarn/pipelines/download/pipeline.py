"""The wiring of the download."""

from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.download.nodes import download_raw_files


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                download_raw_files,
                ["params:input_dir", "params:download", "download_credentials"],
                "download_log",
                name="download_raw_files",
            )
        ]
    )
