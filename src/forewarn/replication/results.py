"""From finished trials to an experiment's table, its charts and its scores."""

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
from forewarn.replication.measures import FALSE_ALARM_RATES, HEADINGS, SAME_YEARS, measure, roc
from forewarn.replication.trials import RANDOM, WALK, Runner, Trial
from forewarn.tables import KEY, Provenance
from forewarn.watchlist.ranking import as_shown

PRINTED = "Printed"
# Parts a column's group from its heading.
GROUP = ": "
_COSTS = ["parameters", "fit_seconds", "score_seconds"]
_CHOSEN = "Best of earlier years"

Figures = dict[str, float]


def _name(variant: Variant) -> str:
    return ", ".join(map(str, variant.labels.values()))


def _peers(variant: Variant) -> tuple:
    return tuple(variant.labels.values())[:-1]


def _averaged(trial: Trial) -> Figures:
    """The mean over the splits. Timings take the median, as a first fit also loads libraries."""
    by_split = pd.DataFrame.from_dict(trial.figures, orient="index").sort_index()
    return by_split.mean().to_dict() | by_split[_COSTS].median().to_dict()


class Outcome:
    """What came of one experiment."""

    def __init__(self, experiment: Experiment, runner: Runner, bootstrap: FirmBootstrap) -> None:
        self.experiment, self._bootstrap = experiment, bootstrap
        self._budget = runner.study.budget
        obstacles = [runner.obstacle(variant) for variant in experiment.variants]
        pairs = list(zip(experiment.variants, obstacles, strict=True))
        self._skipped = {_name(variant): why for variant, why in pairs if why}
        self._variants = [variant for variant, why in pairs if not why]
        self._random = [runner.trial(experiment, v, RANDOM) for v in self._variants]
        walks = [runner.trial(experiment, v, WALK) for v in self._variants]
        self._walked = {row: trial.pooled() for row, trial in enumerate(walks) if trial.splits}
        self._rows = self._measured()

    def _measured(self) -> list[tuple[Variant, dict[str, Figures]]]:
        """Each row, and its figures by source."""
        resampled = {row: self._bootstrap.ranking(own) for row, own in self._walked.items()}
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
        scores = [own.assign(model=str(row)) for row, own in self._walked.items()]
        ranked = pd.concat(scores).assign(horizon=self._variants[0].target.horizon)
        shown = as_shown(ranked, [str(row) for row in self._walked])
        return measure(shown) | with_intervals(self._bootstrap.ranking(shown))

    def figures(self) -> Iterator[tuple]:
        """Every figure as (experiment, horizon, model, source, measure, value)."""
        for variant, by_source in self._rows:
            row = self.experiment.name, variant.target.horizon, _name(variant)
            for source, figures in by_source.items():
                for name, value in figures.items():
                    yield *row, source, name, value

    def scores(self) -> Iterator[pd.DataFrame]:
        """The walk-forward scores, or for data without years those of the first repeat."""
        for row, (variant, trial) in enumerate(zip(self._variants, self._random, strict=True)):
            if row in self._walked or trial.scores:
                own = self._walked[row] if row in self._walked else trial.pooled()
                yield own.drop_duplicates(KEY).assign(
                    experiment=self.experiment.name,
                    model=_name(variant),
                    horizon=variant.target.horizon,
                    protocol=WALK if row in self._walked else RANDOM,
                )

    def _cells(self, by_source: dict[str, Figures]) -> dict[str, Any]:
        cells: dict[str, Any] = {}
        for source in (PRINTED, RANDOM, WALK):
            figures = by_source.get(source, {})
            for name in (*self.experiment.measures, SAME_YEARS):
                cells[source + GROUP + HEADINGS[name]] = figures.get(name, np.nan)
        walked = by_source.get(WALK, {})
        if np.isfinite(walked.get("auc", np.nan)):
            cells[f"{WALK}{GROUP}AP"] = walked["average_precision"]
            cells[f"{WALK}{GROUP}AUC interval"] = "{auc_low:.3f} to {auc_high:.3f}".format(**walked)
        if np.isfinite(walked.get("auc_gap", np.nan)):
            gap = "{auc_gap:+.3f} ({auc_gap_low:+.3f} to {auc_gap_high:+.3f})".format(**walked)
            cells[f"{WALK}{GROUP}AUC less the paper's method"] = gap
        return cells

    def _note(self) -> str:
        parts = [self.experiment.note]
        if self._variants:
            protocol = self.experiment.protocol
            ran, all_splits = len(self._random[0].splits), protocol.n_splits * protocol.repeats
            parts.append(f"{RANDOM}: the mean over {ran} of {all_splits} random splits.")
        walked = {self._variants[row].target.name: own for row, own in self._walked.items()}
        for name, own in walked.items():
            parts.append(
                f"{WALK} at {name}: fiscal {own['fiscal_year'].min()} to "
                f"{own['fiscal_year'].max()}, {len(own):,} rows, {own['label'].sum():,} events."
            )
        for why in dict.fromkeys(self._skipped.values()):
            names = "; ".join(name for name, own in self._skipped.items() if own == why)
            parts.append(f"Skipped, because {why}" + (f": {names}." if self._variants else "."))
        if self._variants and self._budget.light:
            parts.append("Quick preset: the models are smaller than the paper's.")
        if self._variants and self._budget.max_rows:
            parts.append(
                f"Each fit learns from at most {self._budget.max_rows:,} rows, which can shift the "
                "Brier score and the measures at a threshold."
            )
        return " ".join(parts)

    def exhibits(self) -> list[Exhibit]:
        table = pd.DataFrame([v.labels | self._cells(figures) for v, figures in self._rows])
        shown = [Exhibit(self.experiment.title, table.dropna(axis=1, how="all"), self._note())]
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
            table = pd.DataFrame({"False alarm rate": FALSE_ALARM_RATES} | lines)
            title = (
                f"{self.experiment.title}: ROC at {self._variants[0].target.name}, {source.lower()}"
            )
            if lines:
                charts.append(Exhibit(title, table, "Recall", chart="line"))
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
        return Exhibit(f"{self.experiment.title}: chart", table, "AUC", chart="line")


def gather_results(
    experiments: Sequence[Experiment], runner: Runner
) -> tuple[list[Exhibit], pd.DataFrame, pd.DataFrame]:
    """The tables and charts, every figure as one row, and the scores."""
    study = runner.study
    bootstrap = FirmBootstrap(study.tables[FINANCIAL]["firm_id"], study.seed)
    outcomes = [Outcome(experiment, runner, bootstrap) for experiment in experiments]
    figures = pd.DataFrame(
        [figure for outcome in outcomes for figure in outcome.figures()],
        columns=["experiment", "horizon", "model", "source", "measure", "value"],
    )
    if figures.empty:
        reasons = {runner.obstacle(v) for experiment in experiments for v in experiment.variants}
        raise ForewarnError(f"No experiment can run: {'; '.join(sorted(map(str, reasons)))}.")
    scores = pd.concat([own for outcome in outcomes for own in outcome.scores()], ignore_index=True)
    names = ["experiment", "model", "protocol"]
    scores = scores[[*names, *KEY, "horizon", "label", "probability"]]
    return (
        [exhibit for outcome in outcomes for exhibit in outcome.exhibits()],
        figures.dropna(subset="value"),
        scores.astype(dict.fromkeys(names, "category")),
    )


def reading_notes(preset: str, target: Provenance) -> list[str]:
    """What a reader must know of all the tables."""
    walk = (
        f"{WALK}: each year is scored by a model that knew only earlier outcomes. This is what to "
        "expect in use. Its 95% intervals resample whole firms, and differences are paired. Some "
        f"years are harder than others, so set it against '{HEADINGS[SAME_YEARS]}': the random "
        "splits' AUC on just the years that the walk scores."
    )
    return [
        *(
            ["The market is simulated, so no figure here says anything of real firms."]
            * target.simulated
        ),
        f"Labels: {target.label_source}. Preset: {preset}.",
        f"{PRINTED}: the paper's figure, measured on its own data. {RANDOM}: random splits of this "
        "data, which let a model learn from later years and from the tested firms.",
        walk if target.dated else "The data has no years, so nothing is tested out of time.",
    ]
