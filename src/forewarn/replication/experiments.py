"""What an experiment is. ``papers`` lists them, and ``runner`` runs any of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedShuffleSplit

from forewarn.evaluation.backtest import measured_folds
from forewarn.evaluation.folds import headline
from forewarn.indicators import Indicator
from forewarn.models.building import ModelConfig
from forewarn.replication.config import Budget
from forewarn.reporting.words import Words
from forewarn.research.ablation import learnable_folds
from forewarn.research.matching import Matching
from forewarn.tables import KEY, Provenance

SAME_YEAR = "Same-year cluster (circular)"


class Protocol(NamedTuple):
    """A paper's random splits: ``n_splits`` folds, or as many draws of ``train_share``."""

    n_splits: int
    repeats: int = 1
    train_share: float | None = None

    def splitter(self, seed: int) -> Any:
        if self.train_share is None:
            return RepeatedStratifiedKFold(
                n_splits=self.n_splits, n_repeats=self.repeats, random_state=seed
            )
        draws = self.n_splits * self.repeats
        return StratifiedShuffleSplit(draws, train_size=self.train_share, random_state=seed)


@dataclass(frozen=True, eq=False)
class Task:
    """What is predicted: labelled firm-years, and walk-forward folds if the data has years."""

    name: str
    horizon: int
    rows: pd.DataFrame
    folds: pd.DataFrame | None

    @classmethod
    def of(cls, name: str, horizon: int, rows: pd.DataFrame, folds: pd.DataFrame | None) -> Self:
        if folds is not None:
            folds = measured_folds(folds[folds["horizon"] == horizon]).dropna(subset="label")
            folds = folds if len(folds) else None
        return cls(name, horizon, rows[[*KEY, "label"]].dropna(), folds)

    def matched(self, matching: Matching | None) -> Self:
        """On a matched sample, if one is asked for."""
        if matching is None:
            return self
        folds = () if self.folds is None else learnable_folds(matching.sample(self.folds))
        return replace(self, rows=matching.sample(self.rows), folds=folds if len(folds) else None)


@dataclass(frozen=True)
class Variant:
    """One row of a table.

    Attributes
    ----------
    labels
        The row's headings, in English. Rows that differ only in the last are compared.
    cost
        Roughly the seconds that one fit on 10,000 rows takes under the full preset.
    printed
        The paper's figures, by measure.
    proposed
        Whether this is the paper's own method.
    train_share
        In place of the protocol's. Walking forward, the known rows are thinned in proportion.
    entry_name
        Its key under ``models``, if the model is one of forewarn's or the user's.
    """

    labels: dict[str, Any]
    model: ModelConfig
    task: Task
    cost: float
    printed: dict[str, float] = field(default_factory=dict)
    proposed: bool = False
    train_share: float | None = None
    entry_name: str | None = None


@dataclass(frozen=True)
class Experiment:
    """One table, and perhaps a chart.

    Attributes
    ----------
    name
        As ``replicate.experiments`` takes it: the paper's name, a dot, and its own.
    title, note
        In the reader's language.
    threshold
        The probability from which a firm counts as flagged. "base rate" is where missing an event
        and a false alarm cost in inverse proportion to how common they are.
    chart
        The ROC curves, or AUC against the last of the labels.
    search
        Whether to add a row that takes, each year, the variant that did best before.
    """

    name: str
    title: str
    note: str
    protocol: Protocol
    measures: Sequence[str]
    variants: Sequence[Variant]
    threshold: float | Literal["base rate"] = 0.5
    chart: Literal["roc", "sweep"] | None = None
    search: bool = False


@dataclass(frozen=True)
class Setup:
    """All that the experiments are made from.

    Attributes
    ----------
    tasks
        By horizon.
    kmeans_tasks
        Makes the tasks of K-means labels, and names the user's variables among those clustered.
    tables
        One per feature set.
    also
        The entries of ``models`` that join Table 4.
    added
        The ids of the variables that join each paper's indicators.
    """

    tasks: Mapping[int, Task]
    kmeans_tasks: Callable[[], tuple[list[Task], list[str]]]
    tables: Mapping[str, pd.DataFrame]
    indicators: Mapping[str, Indicator]
    provenance: Provenance
    also: Mapping[str, ModelConfig]
    budget: Budget
    seed: int
    words: Words = field(default_factory=Words)
    added: Sequence[str] = ()
    matching: Matching | None = None

    @property
    def headline(self) -> Task:
        return self.tasks[headline(list(self.tasks), self.provenance.event == "st")]

    def at(self, *horizons: int) -> list[Task]:
        """The paper's horizons, as far as the run has them, or else the headline one."""
        return [self.tasks[h] for h in horizons if h in self.tasks] or [self.headline]

    def with_added(self, paper_set: str) -> list[str]:
        """The indicators of a paper's model."""
        return [paper_set, *self.added]

    def title(self, key: str, task: Task, **values: Any) -> str:
        return self.words(f"replicate_{key}", panel=self.words.phrase(task.name), **values)


def entry(estimator: str, settings: Mapping[str, Any], **others: Any) -> ModelConfig:
    """A model's configuration, with the estimator's path given from ``forewarn.models``."""
    return ModelConfig(estimator=f"forewarn.models.{estimator}", settings=dict(settings), **others)
