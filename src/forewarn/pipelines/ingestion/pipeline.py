from collections.abc import Callable
from typing import Any

from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.ingestion import nodes
from forewarn.pipelines.stage import stage
from forewarn.sources import reader

PARSED, DETAILS, RULES = "parsed_tables", "firm_details", "params:rules"
COUNTED = ("rows", "prices", "statements", "events", "documents", "announcements", "signals")


def create_pipeline() -> Pipeline:
    raw = ["raw_files", "params:sources", "params:demo", RULES]
    dropped = {table: f"dropped_{table}" for table in COUNTED}
    steps: list[tuple[Callable[..., Any], list[str], str | list[str]]] = [
        (nodes.read_raw_files, raw, [PARSED, "files", dropped["rows"]]),
        (reader.read_firms, [PARSED], [DETAILS, "names"]),
        (reader.read_prices, [PARSED], ["prices", dropped["prices"]]),
        (
            nodes.read_statements,
            [PARSED, "prices"],
            ["statements", "ratios", dropped["statements"]],
        ),
        (
            reader.read_events,
            [PARSED, DETAILS, "statements", "ratios", RULES],
            ["events", "unobserved", "firms", "provenance", dropped["events"]],
        ),
        (
            reader.read_documents,
            [PARSED, "statements", "ratios"],
            ["documents", dropped["documents"]],
        ),
        (reader.read_announcements, [PARSED], ["announcements", dropped["announcements"]]),
        (reader.read_signals, [PARSED, DETAILS], ["signals", dropped["signals"]]),
        # Were it to read the parsed tables, their documents would stay in memory for longer.
        (reader.count_rows, list(dropped.values()), "rows_read"),
    ]
    return stage(
        "ingestion", [Node(step, given, made, name=step.__name__) for step, given, made in steps]
    )
