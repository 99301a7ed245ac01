from collections.abc import Sequence

from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.reporting import nodes
from forewarn.pipelines.stage import bound, stage


def _named(*datasets: str) -> dict[str, str]:
    return {name: name for name in datasets}


_SETTINGS = {"config": "params:report", "alerts": "params:alerts", "own": "params:indicators"}
_RECORD = ("slice_metrics", "grade_tests", "grade_migration", "first_warnings", "worst_misses")
_QUALITY = ("quality_findings", "column_profile", "coverage")
_PLOTS = ("roc", "precision_recall", "capture", "calibration", "by_year", "importance")


def _validation() -> list[Node]:
    settings = ["params:alerts", "params:seed"]
    return [
        Node(
            nodes.measure_backtest,
            ["fold_scores", "firms", "edition", *settings],
            ["metrics", "curves"],
            name="measure_backtest",
        ),
        Node(
            nodes.compare_watchlists,
            ["shown_rankings", "rankings", *settings],
            ["rival_metrics", "capture_curves"],
            name="compare_watchlists",
        ),
        Node(
            nodes.review_watchlists,
            _named("outcomes", "firms", "indicators")
            | {name: f"params:{name}" for name in ("alerts", "scoring_date", "seed")}
            | {"shown": "shown_rankings", "config": "params:report"},
            _named(*_RECORD),
            name="review_watchlists",
        ),
        Node(
            nodes.draw_figures,
            _named("edition", "rival_metrics", "curves", "capture_curves", "importance")
            | _named("slice_metrics", "grade_tests"),
            _named(*(f"{name}_plot" for name in _PLOTS)),
            name="draw_figures",
        ),
    ]


def _quality() -> list[Node]:
    return [
        Node(
            nodes.check_data,
            _named("outcomes", "indicators", "target", "firms", "events", "statements", "ratios")
            | {"rows": "sample_rows"},
            _named(*_QUALITY),
            name="check_data",
        ),
        Node(
            nodes.compare_rule_labels,
            ["firms", "statements", "events", "provenance", "params:rules"],
            "rule_agreement",
            name="compare_rule_labels",
        ),
    ]


def _report(tables: Sequence[str], appendices: Sequence[str] = ()) -> Node:
    appendices = ["exhibits_of_model", *appendices]
    always = _named(
        *("edition", "run", "watchlist", "set_apart", "forecasts", "contributions", "drivers"),
        *("importance", "drift", "list_indicators", "firms", "files"),
    )
    return Node(
        bound(nodes.write_report, appendices),
        always | _named(*tables, *appendices) | _SETTINGS,
        "report",
        name="write_report",
    )


def create_pipeline(appendices: Sequence[str] = ()) -> Pipeline:
    """``appendices`` name datasets that hold lists of exhibits for the report."""
    validated = [
        *("metrics", "curves", "rival_metrics", "capture_curves", "lineup", "shown_rankings"),
        *("outcomes", "sample_selection", "rule_agreement", *_RECORD, *_QUALITY),
    ]
    steps = [*_validation(), *_quality(), _report(validated, appendices)]
    return stage("reporting", steps)


def score_pipeline() -> Pipeline:
    """The report of a saved model's list, which has no validation."""
    return stage("reporting", [_report(["portfolio"])])
