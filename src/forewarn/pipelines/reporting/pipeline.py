from collections.abc import Callable, Sequence

from kedro.pipeline import Node, Pipeline

from forewarn.pipelines.market import FIGURES, named
from forewarn.pipelines.reporting import nodes
from forewarn.pipelines.stage import stage
from forewarn.watchlist.track_record import compare_lists

_PAGE = named("edition", "params:report", "params:alerts", "params:sources")
_PAGE |= {"own_indicators": "params:indicators"}
_RECORD = ("slice_metrics", "grade_tests", "grade_migration", "first_warnings", "worst_misses")
_QUALITY = ("quality_findings", "column_profile", "coverage")
_PLOTS = ("roc", "precision_recall", "capture", "calibration", "by_year", "importance")
_FIRM_VIEWS = (
    *("watchlist", "set_apart", "changes", "drivers", "importance", "list_indicators"),
    *("past_lists", "firms", "names", "statements", "params:rules"),
)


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
            compare_lists,
            ["shown_rankings", "rankings", *settings],
            ["rival_metrics", "capture_curves"],
            name="compare_watchlists",
        ),
        Node(
            nodes.review_watchlists,
            named("shown_rankings", "outcomes", "firms", "names", "indicators", *settings)
            | named("params:report", "params:scoring_date"),
            named(*_RECORD),
            name="review_watchlists",
        ),
        Node(
            nodes.draw_figures,
            named("edition", "rival_metrics", "curves", "capture_curves", "importance")
            | named("slice_metrics", "grade_tests"),
            named(*(f"{name}_plot" for name in _PLOTS)),
            name="draw_figures",
        ),
    ]


def _quality() -> list[Node]:
    return [
        Node(
            nodes.check_data,
            named("target", "sample_rows", "outcomes", "indicators", "backtest_scores") | FIGURES,
            named(*_QUALITY),
            name="check_data",
        ),
        Node(
            nodes.compare_rule_labels,
            named("firms", "statements", "events", "provenance", "params:rules"),
            "rule_agreement",
            name="compare_rule_labels",
        ),
    ]


def _section(write: Callable[..., bytes], *inputs: str) -> Node:
    name = write.__name__
    return Node(write, _PAGE | named(*inputs), name.replace("write", "section_of"), name=name)


def _with_report(*sections: Node) -> list[Node]:
    """The sections, and the report that has them in this order."""
    written = named(*(name for section in sections for name in section.outputs))
    return [*sections, Node(nodes.write_report, _PAGE | written, "report", name="write_report")]


def create_pipeline(appendices: Sequence[str] = ()) -> Pipeline:
    """``appendices`` name datasets that hold lists of exhibits for the report."""
    rivals = ("rival_metrics", "capture_curves", "lineup", "accuracy_by_date")
    sample = ("sample_selection", "rule_agreement", "slice_metrics")
    report = _with_report(
        _section(nodes.write_lists, *_FIRM_VIEWS),
        _section(nodes.write_what_if, "what_if", "firms"),
        _section(nodes.write_track_record, *rivals, *_RECORD),
        _section(nodes.write_models, "metrics", "curves", "lineup", "slice_metrics"),
        _section(nodes.write_drivers, "importance"),
        _section(nodes.write_data, "files", "drift", *_QUALITY, *sample),
        _section(nodes.write_card, "run", "lineup", "coverage", "slice_metrics"),
        _section(nodes.write_appendix, "exhibits_of_model", *appendices),
    )
    return stage("reporting", [*_validation(), *_quality(), *report])


def score_pipeline() -> Pipeline:
    """The report of a saved model's list, with the record that the model brings along."""
    record = ["slice_metrics", "grade_tests"]
    steps = [
        Node(
            nodes.recall_record,
            ["past_lists", "params:report", "params:alerts", "params:seed"],
            record,
            name="recall_record",
        ),
        Node(nodes.check_market, FIGURES, "quality_findings", name="check_market"),
    ]
    report = _with_report(
        _section(nodes.write_lists, *_FIRM_VIEWS, "portfolio"),
        _section(nodes.write_what_if, "what_if", "firms"),
        _section(nodes.write_saved_record, "run", *record),
        _section(nodes.write_drivers, "importance"),
        _section(nodes.write_data, "files", "drift", "quality_findings"),
        _section(nodes.write_card, "run"),
        _section(nodes.write_appendix, "exhibits_of_model"),
    )
    return stage("reporting", [*steps, *report])
