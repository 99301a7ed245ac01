"""From finished fits to an experiment's table, its charts and its scores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from forewarn.columns import FINANCIAL
from forewarn.errors import ForewarnError
from forewarn.evaluation.metrics import FirmBootstrap, with_intervals
from forewarn.exhibits import Exhibit
from forewarn.replication.experiments import Experiment, Variant
from forewarn.replication.measures import (
    FALSE_ALARM_RATES,
    SAME_YEARS,
    SAME_YEARS_EVENTS,
    measure,
    roc,
)
from forewarn.replication.runner import RANDOM, WALK, Evaluation, Runner
from forewarn.research.booklet.layout import GROUP, figure
from forewarn.research.description import listed
from forewarn.research.paired import with_interval
from forewarn.tables import KEY
from forewarn.watchlist.ranking import as_shown

PRINTED = "Printed"
_COSTS = ["parameters", "fit_seconds", "score_seconds"]
_CHOSEN = "Best of earlier years"

Figures = dict[str, float]


def _name(variant: Variant) -> str:
    return ", ".join(map(str, variant.labels.values()))


def _peers(variant: Variant) -> tuple:
    return tuple(variant.labels.values())[:-1]


def _averaged(evaluation: Evaluation) -> Figures:
    """The mean over the splits. Timings take the median, as a first fit also loads libraries."""
    by_split = pd.DataFrame.from_dict(evaluation.figures, orient="index").sort_index()
    return by_split.mean().to_dict() | by_split[_COSTS].median().to_dict()


class Results:
    """What came of one experiment."""

    def __init__(self, experiment: Experiment, runner: Runner, bootstrap: FirmBootstrap) -> None:
        self.experiment, self._bootstrap = experiment, bootstrap
        self._setup, self._words = runner.setup, runner.setup.words
        obstacles = [runner.obstacle(variant) for variant in experiment.variants]
        pairs = list(zip(experiment.variants, obstacles, strict=True))
        self._skipped = {_name(variant): why for variant, why in pairs if why}
        self._variants = [variant for variant, why in pairs if not why]
        self._random = [runner.evaluation(experiment, v, RANDOM) for v in self._variants]
        walks = [runner.evaluation(experiment, v, WALK) for v in self._variants]
        self._walked = {
            row: evaluation.pooled() for row, evaluation in enumerate(walks) if evaluation.splits
        }
        self._rows = self._measured()

    def _measured(self) -> list[tuple[Variant, dict[str, Figures]]]:
        """Each row, and its figures by source."""
        resampled = {row: self._bootstrap.ranking(rows) for row, rows in self._walked.items()}
        proposed = {_peers(v): row for row, v in enumerate(self._variants) if v.proposed}
        rows = []
        for row, variant in enumerate(self._variants):
            figures = {PRINTED: variant.printed, RANDOM: _averaged(self._random[row])}
            if row in resampled:
                figures[WALK] = measure(self._walked[row]) | with_intervals(resampled[row])
                if (other := proposed.get(_peers(variant), row)) != row:
                    gap = resampled[row]["auc"] - resampled[other]["auc"]
                    figures[WALK] |= with_intervals({"auc_gap": gap})
            rows.append((variant, figures))
        if self.experiment.search and self._walked:
            first = self._variants[0]
            chosen = replace(first, labels={next(iter(first.labels)): _CHOSEN})
            rows.append((chosen, {WALK: self._searched()}))
        return rows

    def _searched(self) -> Figures:
        scores = [rows.assign(model=str(row)) for row, rows in self._walked.items()]
        ranked = pd.concat(scores).assign(horizon=self._variants[0].task.horizon)
        shown = as_shown(ranked, [str(row) for row in self._walked])
        return measure(shown) | with_intervals(self._bootstrap.ranking(shown))

    def figures(self) -> Iterator[tuple]:
        """Every figure as (experiment, horizon, model, source, measure, value)."""
        for variant, by_source in self._rows:
            row = self.experiment.name, variant.task.horizon, _name(variant)
            for source, figures in by_source.items():
                for name, value in figures.items():
                    yield *row, source, name, value

    def scores(self) -> Iterator[pd.DataFrame]:
        """The walk-forward scores, or for data without years those of the first repeat."""
        for row, (variant, evaluation) in enumerate(zip(self._variants, self._random, strict=True)):
            if row in self._walked or evaluation.scores:
                rows = self._walked[row] if row in self._walked else evaluation.pooled()
                yield rows.drop_duplicates(KEY).assign(
                    experiment=self.experiment.name,
                    model=_name(variant),
                    horizon=variant.task.horizon,
                    protocol=WALK if row in self._walked else RANDOM,
                )

    def _headings(self, variant: Variant) -> dict[str, Any]:
        """A row's labels in the reader's language."""
        words, labels = self._words, dict(variant.labels)
        if name := variant.entry_name:
            in_words = words.known("model", name).replace("_", " ")
            labels["Model"] = f"{in_words[:1].upper()}{in_words[1:]}†"
        return {
            words.phrase(heading): words.phrase(value) if isinstance(value, str) else value
            for heading, value in labels.items()
        }

    def _cells(self, by_source: dict[str, Figures]) -> dict[str, Any]:
        cells: dict[tuple[str, str], Any] = {}
        for source in (PRINTED, RANDOM, WALK):
            figures = by_source.get(source, {})
            for name in (*self.experiment.measures, SAME_YEARS):
                cells[source, name] = figures.get(name, np.nan)
            cells[source, SAME_YEARS_EVENTS] = np.round(figures.get(SAME_YEARS_EVENTS, np.nan))
        walked = by_source.get(WALK, {})
        if np.isfinite(walked.get("auc", np.nan)):
            cells[WALK, "ap"], cells[WALK, "events"] = walked["average_precision"], walked["events"]
            ends = (figure(walked[end], 3) for end in ("auc_low", "auc_high"))
            cells[WALK, "auc_interval"] = "[{}, {}]".format(*ends)
        if np.isfinite(walked.get("auc_gap", np.nan)):
            gap = [walked[f"auc_gap{end}"] for end in ("", "_low", "_high")]
            cells[WALK, "auc_gap"] = with_interval(gap)
        return {
            self._words.phrase(source) + GROUP + self._words(f"thesis_{name}"): value
            for (source, name), value in cells.items()
        }

    def _notes(self) -> Iterator[str]:
        setup, words = self._setup, self._words
        yield self.experiment.note
        for why in dict.fromkeys(self._skipped.values()):
            names = words.joined(name for name, reason in self._skipped.items() if reason == why)
            key = "replicate_skipped" if self._variants else "replicate_all_skipped"
            yield words(key, why=words.phrase(why), names=names)
        if not self._variants:
            return
        protocol, ran = self.experiment.protocol, len(self._random[0].splits)
        yield words("replicate_splits", ran=ran, splits=protocol.n_splits * protocol.repeats)
        walked = {self._variants[row].task.name: rows for row, rows in self._walked.items()}
        for name, rows in walked.items():
            first, last = rows["fiscal_year"].agg(["min", "max"])
            panel = words.phrase(name)
            yield words("replicate_walked", panel=panel, first=first, last=last, rows=len(rows))
        if setup.added:
            yield words("replicate_added", names=listed(setup.added, words))
        if setup.matching:
            yield setup.matching.note(words)
        if setup.budget.light:
            yield words("replicate_light")
        if setup.budget.max_rows:
            yield words("replicate_max_rows", rows=setup.budget.max_rows)

    def _titled(self, title: str) -> str:
        matching = self._setup.matching
        return matching.titled(title, self._words) if matching else title

    def exhibits(self) -> list[Exhibit]:
        rows = [self._headings(variant) | self._cells(figures) for variant, figures in self._rows]
        table = pd.DataFrame(rows).dropna(axis=1, how="all")
        shown = [Exhibit(self._titled(self.experiment.title), table, " ".join(self._notes()))]
        if self._variants and self.experiment.chart:
            shown += self._roc_charts() if self.experiment.chart == "roc" else [self._sweep_chart()]
        return shown

    def _roc_charts(self) -> list[Exhibit]:
        """Of the rows that stand with the first."""
        charts = []
        rows = [r for r, v in enumerate(self._variants) if _peers(v) == _peers(self._variants[0])]
        # The first line drawn gets the accent colour.
        rows.sort(key=lambda row: not self._variants[row].proposed)
        curves = {
            RANDOM: {
                r: pd.DataFrame(self._random[r].curves).sort_index(axis=1).mean(axis=1)
                for r in rows
            },
            WALK: {r: roc(self._walked[r]) for r in rows if r in self._walked},
        }
        for source, by_row in curves.items():
            lines = {list(self._variants[r].labels.values())[-1]: c for r, c in by_row.items()}
            lines = {name.removeprefix("models."): curve for name, curve in lines.items()}
            table = pd.DataFrame({"False alarm rate": FALSE_ALARM_RATES} | lines)
            protocol = self._words.phrase(source)
            title = self._setup.title("roc", self._variants[0].task, protocol=protocol)
            if lines:
                charts.append(Exhibit(self._titled(title), table, "Recall", chart="line"))
        return charts

    def _sweep_chart(self) -> Exhibit:
        points = []
        for variant, by_source in self._rows:
            *others, (across, value) = variant.labels.items()
            for source in (RANDOM, WALK):
                line = ", ".join([*(str(label) for _, label in others), source])
                points.append((value, line, by_source.get(source, {}).get("auc", np.nan)))
        long = pd.DataFrame(points, columns=[across, "line", "auc"])
        table = long.pivot_table("auc", across, "line", sort=False).reset_index()
        title = self._words("replicate_chart", title=self.experiment.title)
        return Exhibit(self._titled(title), table, "AUC", chart="line")


def gather_results(
    experiments: Sequence[Experiment], runner: Runner
) -> tuple[list[Exhibit], pd.DataFrame, pd.DataFrame]:
    """The tables and charts, every figure as one row, and the scores."""
    setup = runner.setup
    bootstrap = FirmBootstrap(setup.tables[FINANCIAL]["firm_id"], setup.seed)
    gathered = [Results(experiment, runner, bootstrap) for experiment in experiments]
    figures = pd.DataFrame(
        [row for results in gathered for row in results.figures()],
        columns=["experiment", "horizon", "model", "source", "measure", "value"],
    )
    if figures.empty:
        reasons = {runner.obstacle(v) for experiment in experiments for v in experiment.variants}
        raise ForewarnError(f"No experiment can run: {'; '.join(sorted(map(str, reasons)))}.")
    scores = pd.concat(
        [rows for results in gathered for rows in results.scores()], ignore_index=True
    )
    sample = f"matched 1:{setup.matching.k}" if setup.matching else "all"
    names = ["experiment", "model", "protocol"]
    scores = scores[[*names, *KEY, "horizon", "label", "probability"]]
    return (
        [exhibit for results in gathered for exhibit in results.exhibits()],
        figures.dropna(subset="value").assign(sample=sample),
        scores.assign(sample=sample).astype(dict.fromkeys([*names, "sample"], "category")),
    )
