"""What an experiment is. ``papers`` lists them, and ``trials`` runs any of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedShuffleSplit

from forewarn.evaluation.backtest import measured_folds
from forewarn.evaluation.folds import headline
from forewarn.indicators import Indicator
from forewarn.models.building import ModelConfig
from forewarn.replication.config import Budget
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
class Target:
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


@dataclass(frozen=True)
class Variant:
    """One row of a table.

    Attributes
    ----------
    labels
        The row's headings. Rows that differ only in the last are compared with each other.
    cost
        Roughly the seconds that one fit on 10,000 rows takes under the full preset.
    printed
        The paper's figures, by measure.
    proposed
        Whether this is the paper's own method.
    train_share
        In place of the protocol's. Walking forward, the known rows are thinned in proportion.
    """

    labels: dict[str, Any]
    model: ModelConfig
    target: Target
    cost: float
    printed: dict[str, float] = field(default_factory=dict)
    proposed: bool = False
    train_share: float | None = None


@dataclass(frozen=True)
class Experiment:
    """One table, and perhaps a chart.

    Attributes
    ----------
    name
        As ``replicate.experiments`` takes it: the paper's name, a dot, and its own.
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
class Study:
    """All that the experiments are made from. ``tables`` holds one table per feature set."""

    targets: Mapping[int, Target]
    cluster_targets: Callable[[], list[Target]]
    tables: Mapping[str, pd.DataFrame]
    indicators: Mapping[str, Indicator]
    provenance: Provenance
    also: Mapping[str, ModelConfig]
    budget: Budget
    seed: int

    @property
    def headline(self) -> Target:
        return self.targets[headline(list(self.targets), self.provenance.event == "st")]

    def at(self, *horizons: int) -> list[Target]:
        """The paper's horizons, as far as the run has them, or else the headline one."""
        return [self.targets[h] for h in horizons if h in self.targets] or [self.headline]


def entry(estimator: str, settings: Mapping[str, Any], **others: Any) -> ModelConfig:
    """A model's configuration, with the estimator's path given from ``forewarn.models``."""
    return ModelConfig(estimator=f"forewarn.models.{estimator}", settings=dict(settings), **others)
