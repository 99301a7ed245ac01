"""The report's charts. Each is drawn on one pair of axes, and laid out as SVG or as PNG."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib import rc_context
lazy from matplotlib.figure import Figure

from forewarn.exhibits import Exhibit
from forewarn.indicators import GROUPS
from forewarn.models.lineup import RIVALS
from forewarn.reporting.palette import ACCENT, ALARM, INK, MUTED, OTHERS, RULE
from forewarn.reporting.words import Words
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.track_record import AS_SHOWN

Chart = Callable[[Any], None]

# In inches: a panel, and its margins for the labels.
_WIDTH, _HEIGHT = 5.4, 3.7
_LEFT, _RIGHT, _BOTTOM, _TOP = 0.75, 0.2, 0.55, 0.35
_PNG_COLUMNS = 3
_OTHER_CURVES = 2
_STYLE = {
    # The browser draws the text, so Chinese needs no font here.
    "svg.fonttype": "none",
    "svg.hashsalt": "forewarn",
    "text.parse_math": False,
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    # A fixed place spares matplotlib from measuring every label to find one.
    "axes.titley": 1.02,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.fontsize": 8,
    "legend.edgecolor": "none",
}


def _saved(charts: Sequence[Chart], columns: int, stamp: str, **options: Any) -> bytes:
    rows, stream = -(-len(charts) // columns), io.BytesIO()
    width, height = columns * _WIDTH, rows * _HEIGHT
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((width, height))
        for at, chart in enumerate(charts):
            row, column = divmod(at, columns)
            corner = column * _WIDTH + _LEFT, (rows - 1 - row) * _HEIGHT + _BOTTOM
            size = _WIDTH - _LEFT - _RIGHT, _HEIGHT - _BOTTOM - _TOP
            chart(figure.add_axes(tuple(np.divide([*corner, *size], [width, height] * 2))))
        figure.text(0.99, 0.99, stamp, color=ALARM, ha="right", va="top")
        figure.savefig(stream, **options)
    return stream.getvalue()


def svg(chart: Chart, stamp: str = "") -> str:
    unsigned = dict.fromkeys(["Date", "Creator", "Format", "Type"])
    document = _saved([chart], 1, stamp, format="svg", metadata=unsigned).decode()
    return document[document.index("<svg") :]


def png(charts: Sequence[Chart], stamp: str = "") -> bytes:
    """Give it English words only: matplotlib's own font has no Chinese."""
    return _saved(charts, min(len(charts), _PNG_COLUMNS), stamp, format="png", dpi=110)


def _as_percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


class Charts:
    """Each method returns a chart of one of the catalog's tables.

    Curves are drawn for the ``leader``, the usual rivals, and the first few other ``models``.
    """

    def __init__(self, words: Words, leader: str, models: Sequence[str]) -> None:
        self.words = words
        others = [model for model in models if model not in (leader, AS_SHOWN, *RIVALS)]
        rivals = [model for model in (*RIVALS, *others[:_OTHER_CURVES]) if model != leader]
        self._looks = {leader: {"color": ACCENT, "lw": 2, "zorder": 3}} | {
            model: {"color": colour, "ls": dashes, "lw": 1}
            for model, colour, dashes in zip(rivals, OTHERS, cycle(["-", "--", "-."]))
        }

    def _label(self, axes: Any, key: str, **values: Any) -> None:
        title, across, up = (self.words(f"{key}_{part}", **values) for part in ("title", "x", "y"))
        axes.set(title=title, xlabel=across, ylabel=up)

    def _lines(self, axes: Any, curves: pd.DataFrame, x: str, y: str, legend: str) -> None:
        for model, look in self._looks.items():
            if len(own := curves[curves["model"] == model]):
                axes.plot(own[x], own[y], label=self.words.known("model", model), **look)
        axes.set(xlim=(0, 1), ylim=(0, 1.01))
        axes.legend(loc=legend)
        _as_percent(axes.xaxis, axes.yaxis)

    def roc(self, curves: pd.DataFrame, horizon: int) -> Chart:
        def draw(axes: Any) -> None:
            axes.plot([0, 1], [0, 1], color=MUTED, lw=0.6, ls=":")
            own = curves[curves["horizon"] == horizon]
            self._lines(axes, own, "false_rate", "recall", "lower right")
            self._label(axes, "roc", horizon=self.words.horizon(horizon))

        return draw

    def precision_recall(self, curves: pd.DataFrame, horizon: int) -> Chart:
        def draw(axes: Any) -> None:
            own = curves[(curves["horizon"] == horizon) & (curves["recall"] > 0)]
            high = own.loc[own["recall"] > 0.3, "precision"].max() > 0.6
            self._lines(axes, own, "recall", "precision", "lower left" if high else "upper right")
            self._label(axes, "precision_recall", horizon=self.words.horizon(horizon))

        return draw

    def capture(self, curves: pd.DataFrame) -> Chart:
        def draw(axes: Any) -> None:
            axes.plot([0, 1], [0, 1], color=MUTED, lw=0.6, ls=":")
            self._lines(axes, curves, "reviewed", "recall", "lower right")
            axes.set_xlim(0, 0.5)
            self._label(axes, "capture")

        return draw

    def calibration(self, tests: pd.DataFrame) -> Chart:
        def draw(axes: Any) -> None:
            # A grade without events is drawn on the floor, as a log scale has no zero.
            floor = 10 ** np.floor(np.log10(max(tests["predicted"].min() / 2, 1e-5)))
            x = tests["predicted"].clip(lower=floor)
            y, low, high = (tests[f"observed{e}"].clip(lower=floor) for e in ("", "_low", "_high"))
            axes.plot([floor, 1], [floor, 1], color=MUTED, lw=0.6, ls=":")
            axes.vlines(x, low, high, color=ACCENT, lw=1)
            axes.plot(x, y, "o", color=ACCENT, ms=5, clip_on=False)
            for letter, *point in zip(tests["grade"], x, y, strict=True):
                axes.annotate(letter, point, (-11, 3), textcoords="offset points")
            axes.set(xscale="log", yscale="log", xlim=(floor, 1), ylim=(floor, 1))
            axes.minorticks_off()
            _as_percent(axes.xaxis, axes.yaxis)
            self._label(axes, "calibration")

        return draw

    def by_year(self, slices: pd.DataFrame) -> Chart:
        def draw(axes: Any) -> None:
            years = slices[slices["slice"] == "year"]
            for measure, colour in {"auc": ACCENT, "average_precision": OTHERS[0]}.items():
                x, ends = years["group"].astype(int), years[[f"{measure}_low", f"{measure}_high"]]
                axes.vlines(x, *ends.to_numpy().T, color=colour, lw=1, alpha=0.6)
                label = self.words(f"column_{measure}")
                axes.plot(x, years[measure], "o-", color=colour, ms=4, lw=1.5, label=label)
            axes.set(ylim=(0, 1.02), xticks=x.iloc[:: 1 + len(x) // 11])
            axes.legend(loc="lower left", ncols=2)
            self._label(axes, "by_year")

        return draw

    def by_date(self, accuracy: pd.DataFrame) -> Chart:
        def draw(axes: Any) -> None:
            for (horizon, own), colour in zip(
                accuracy.groupby("horizon"), cycle([ACCENT, *OTHERS])
            ):
                line = own["scoring_date"], own["average_precision"]
                axes.plot(*line, "o-", color=colour, ms=4, label=self.words.horizon(horizon))
            axes.set_ylim(0, 1.15 * accuracy["average_precision"].max())
            axes.legend(loc="lower right")
            self._label(axes, "by_date")

        return draw

    def importance(self, importance: pd.DataFrame) -> Chart:
        def draw(axes: Any) -> None:
            groups = importance[importance["level"] == "group"].iloc[::-1]
            places, box = np.arange(len(groups)), axes.get_position()
            axes.barh(places, groups["share"], color=ACCENT, height=0.62)
            axes.set_yticks(places, [self.words.group(name) for name in groups["name"]])
            axes.set_position([box.x0 + box.width / 7, box.y0, box.width * 6 / 7, box.height])
            axes.set_ylim(min(0, len(groups) - 6) - 0.6, len(groups) - 0.4)
            axes.grid(False, axis="y")
            _as_percent(axes.xaxis)
            self._label(axes, "importance")

        return draw


def pictures(
    edition: Edition, *, rival_metrics: pd.DataFrame, **tables: pd.DataFrame
) -> dict[str, bytes]:
    """The catalog's pictures of its tables. They are in English, whatever the report's language."""
    words, rivals = Words(st_event=edition.st_event), rival_metrics["model"]
    models, lists = Charts(words, edition.model, rivals), Charts(words, rivals.iloc[0], rivals)
    curves, weights = tables["curves"], tables["importance"]
    weights = weights.assign(name=weights["name"].where(weights["name"].isin(GROUPS), "own"))
    horizons = curves["horizon"].unique()
    charts = {
        "roc_plot": [models.roc(curves, h) for h in horizons],
        "precision_recall_plot": [models.precision_recall(curves, h) for h in horizons],
        "capture_plot": [lists.capture(tables["capture_curves"])],
        "calibration_plot": [lists.calibration(tables["grade_tests"])],
        "by_year_plot": [lists.by_year(tables["slice_metrics"])],
        "importance_plot": [models.importance(weights)],
    }
    stamp = words("simulated") if edition.simulated else ""
    return {name: png(panels, stamp) for name, panels in charts.items()}


def exhibit_chart(exhibit: Exhibit, translate: Callable[[Any], str]) -> Chart:
    """The table's first column across, and the others up."""
    return partial(_draw_exhibit, exhibit.table, exhibit.chart == "bar", translate)


def _draw_exhibit(
    table: pd.DataFrame, bars: bool, translate: Callable[[Any], str], axes: Any
) -> None:
    across, series = table.iloc[:, 0], table.iloc[:, 1:].astype(float)
    named = not pd.api.types.is_numeric_dtype(across)
    x = np.arange(len(table)) if named else across.to_numpy(float)
    room = 0.8 * min(np.diff(np.unique(x)), default=1)
    width = room / series.shape[1]
    for at, (colour, name) in enumerate(zip(cycle([ACCENT, *OTHERS]), series)):
        look = {"color": colour, "label": translate(name)}
        if bars:
            axes.bar(x + (at + 0.5) * width - room / 2, series[name], width, **look)
        else:
            axes.plot(x, series[name], "o-" if len(table) <= 40 else "-", ms=3, **look)
    if named:
        labels = [translate(value) for value in across]
        crowded = sum(map(len, labels)) > 60
        axes.set_xticks(x, labels, **({"rotation": 40, "ha": "right"} if crowded else {}))
        if crowded:
            box = axes.get_position()
            axes.set_position([box.x0, box.y0 + box.height / 4, box.width, box.height * 3 / 4])
    elif pd.api.types.is_integer_dtype(across):
        axes.locator_params(axis="x", integer=True)
    axes.set_xlabel(translate(across.name))
    axes.legend()
