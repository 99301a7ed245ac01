"""XGBoost, convolutions and a BiLSTM, fused into one probability."""

from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from forewarn.columns import firm_groups, fiscal_years, is_text, recency_weights
from forewarn.exhibits import Exhibit
from forewarn.features.imputer import PanelImputer
from forewarn.models._base import LogOddsClassifier, Seed, generator, one_thread
from forewarn.models._inputs import (
    Scaling,
    Split,
    Table,
    Validation,
    read_table,
    read_target,
    validation_split,
)
from forewarn.models._names import column_label
from forewarn.models._sampling import deal_groups, undersample
from forewarn.models._training_record import TrainingRecord
from forewarn.models.hybrid.branches import SelectedColumns, TokenSequences, YearlySeries
from forewarn.models.hybrid.screening import Booster, Screening, TreeSettings
from forewarn.models.hybrid.torch_process import call_network, require_torch

# Each variant, as the settings in which it differs from the whole model.
HYBRID_ABLATIONS: dict[str, dict[str, Any]] = {
    "xgboost_alone": {"network": False},
    "without_xgboost": {"booster": "none"},
    "with_lightgbm": {"booster": "lightgbm"},
    "without_cnn": {"convolution": "none"},
    "with_residual_cnn": {"convolution": "residual"},
    "with_lstm": {"sequence": "lstm"},
    "with_gru": {"sequence": "gru"},
    "with_transformer": {"sequence": "transformer"},
}
COLUMNS_SHOWN = 20

_PARTS = {"dense": "Dense layers", "years": "Yearly sequence", "text": "Text"}


class _Rows(NamedTuple):
    """Rows as the network's encoders take them. ``first`` is the booster's log-odds."""

    numbers: np.ndarray
    documents: pd.Series
    first: np.ndarray

    def take(self, positions: np.ndarray) -> _Rows:
        return _Rows(self.numbers[positions], self.documents.iloc[positions], self.first[positions])


class _Labels(NamedTuple):
    """The rows' outcomes, weights, and folds of firms."""

    y: np.ndarray
    weight: np.ndarray
    folds: np.ndarray

    def take(self, positions: np.ndarray) -> _Labels:
        return _Labels(*(part[positions] for part in self))


class XGBoostCNNBiLSTMClassifier(LogOddsClassifier):
    """A booster screens the columns, and a network reads them, their history and the text.

    X may have gaps. Columns that come with lags form the yearly sequence, and a column of the
    ``text`` set holds tokens joined by spaces. A branch without input is left out.
    ``paper_hybrid`` gives the paper's settings; ``docs/hybrid.md`` explains the others.

    Parameters
    ----------
    booster : {"xgboost", "lightgbm", "none"}
        Without one, the network gets every column and no first prediction.
    trees : dict, optional
        Settings that replace those of ``TreeSettings``.
    n_folds : int
        The folds of firms behind the first prediction.
    n_columns, n_series : int
        How many columns the dense layers get, and how many indicators the yearly sequence.
    network : bool
        False leaves the booster alone.
    convolution : {"plain", "residual", "none"}
    sequence : {"bilstm", "lstm", "gru", "transformer"}
    n_words, max_tokens : int
        The size of the vocabulary, and how many of its words are read from one document.
    scaling : {"ranks", "standard"}
        Normal scores of the ranks, or standard scores with gaps filled by the mean.
    dropout, learning_rate, batch_size, max_epochs, patience
        Adam stops after ``patience`` epochs without a lower validation loss.
    validation, validation_share, refit, healthy_per_event, half_life, horizon, random_state
        As in ``FactorBPClassifier``.
    device : {"auto", "cpu", "cuda", "mps"}
        Where the network trains. "auto" takes a CUDA GPU if there is one.

    Attributes
    ----------
    n_parameters_ : int
        The network's.
    training_ : TrainingRecord
    """

    _takes_gaps = True

    def __init__(
        self,
        *,
        booster: Booster = "xgboost",
        trees: TreeSettings | None = None,
        n_folds: Annotated[int, Field(ge=2)] = 4,
        n_columns: PositiveInt = 64,
        n_series: PositiveInt = 16,
        network: bool = True,
        convolution: Literal["plain", "residual", "none"] = "plain",
        sequence: Literal["bilstm", "lstm", "gru", "transformer"] = "bilstm",
        n_words: PositiveInt = 200,
        max_tokens: PositiveInt = 64,
        scaling: Scaling = "ranks",
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.5,
        learning_rate: PositiveFloat = 0.001,
        batch_size: PositiveInt = 128,
        max_epochs: PositiveInt = 30,
        patience: PositiveInt = 3,
        validation: Validation = "later",
        validation_share: Annotated[float, Field(gt=0, le=0.5)] = 0.2,
        refit: bool = True,
        healthy_per_event: PositiveFloat | None = 8,
        half_life: PositiveFloat | None = 5,
        horizon: PositiveInt = 1,
        device: Literal["auto", "cpu", "cuda", "mps"] = "auto",
        random_state: Seed = None,
    ) -> None:
        self.booster = booster
        self.trees = trees
        self.n_folds = n_folds
        self.n_columns = n_columns
        self.n_series = n_series
        self.network = network
        self.convolution = convolution
        self.sequence = sequence
        self.n_words = n_words
        self.max_tokens = max_tokens
        self.scaling = scaling
        self.dropout = dropout
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.patience = patience
        self.validation = validation
        self.validation_share = validation_share
        self.refit = refit
        self.healthy_per_event = healthy_per_event
        self.half_life = half_life
        self.horizon = horizon
        self.device = device
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        if self.booster == "none" and not self.network:
            raise ValueError("booster is none and network is false, which leaves no model")

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.check_settings()
        if self.network:
            require_torch()
        table = read_table(self, X, reset=True)
        target = self._encode_target(read_target(y, table))
        rng = generator(self.random_state)
        pool, share = undersample(target, self.healthy_per_event, rng)
        self.offset_, self.n_parameters_ = float(np.log(share)), 0
        weight = recency_weights(X, len(target), self.half_life)[pool]
        target, groups, years = target[pool], firm_groups(X, len(target))[pool], fiscal_years(X)
        self.categories_ = PanelImputer().fit(table.texts) if self.text_columns_ else None
        numbers, self.names_, documents = self._unpack(table)
        rows = _Rows(numbers[pool], documents.iloc[pool], np.zeros(len(pool)))
        labels = _Labels(target, weight, deal_groups(target, groups, rng, self.n_folds))
        seed = int(rng.integers(2**30))
        with one_thread():
            if not self.network:
                self._screened(rows, labels, np.arange(len(pool)), seed)
                return self
            if self.validation == "random":
                years, groups = None, np.arange(len(pool))
            years = None if years is None else years[pool]
            split = validation_split(
                target, years, groups, self.validation_share, self.horizon, rng
            )
            self._fit_network(rows, labels, split, seed)
        return self

    def _screened(self, rows: _Rows, labels: _Labels, train: np.ndarray, seed: int) -> _Rows:
        """Fit the booster on the ``train`` rows, and give every row a first prediction."""
        settings = TreeSettings.model_validate(self.trees or {})
        self.screening_ = Screening(self.booster, settings, seed)
        first, unseen = np.empty(len(labels.y)), np.setdiff1d(np.arange(len(labels.y)), train)
        first[train] = self.screening_.fit_predict(rows.numbers[train], *labels.take(train))
        if len(unseen):
            first[unseen] = self.screening_.log_odds(rows.numbers[unseen])
        return rows._replace(first=first)

    def _unpack(self, table: Table) -> tuple[np.ndarray, list[str], pd.Series]:
        """The numbers with a 0/1 column for each category, their names, and the documents."""
        numbers, names = table.numbers, table.names
        documents = pd.Series(index=range(len(numbers)), dtype=object)
        if self.categories_ is not None:
            coded: pd.DataFrame = self.categories_.transform(table.texts)
            if tokens := [name for name in coded if is_text(name)]:
                documents, coded = coded[tokens[0]], coded.drop(columns=tokens)
            numbers, names = np.hstack([numbers, coded.to_numpy(float)]), [*names, *coded]
        return numbers, names, documents

    def _fit_encoders(self, rows: _Rows, y: np.ndarray) -> None:
        gains, selects = self.screening_.gains, self.booster != "none"
        n_columns, n_series = (self.n_columns, self.n_series) if selects else (None, None)
        self.columns_ = SelectedColumns(rows.numbers, gains, n_columns, self.scaling)
        self.series_ = YearlySeries(rows.numbers, self.names_, gains, n_series, self.scaling)
        self.tokens_ = TokenSequences(rows.documents, y, self.n_words, self.max_tokens)
        self.layout_: dict[str, Any] = {
            "n_columns": len(self.columns_.positions),
            "n_years": len(self.series_.positions),
            "n_series": len(self.series_.names),
            "n_words": len(self.tokens_.words),
            "convolution": self.convolution,
            "sequence": self.sequence,
            "dropout": self.dropout,
        }

    def _encoded(self, rows: _Rows) -> dict[str, np.ndarray]:
        years, mask = self.series_.transform(rows.numbers)
        return {
            "first": rows.first - self.screening_.base,
            "base": np.full(len(rows.first), self.screening_.base),
            "columns": self.columns_.transform(rows.numbers),
            "years": years,
            "mask": mask,
            "tokens": self.tokens_.transform(rows.documents),
        }

    def _fit_network(self, rows: _Rows, labels: _Labels, split: Split, seed: int) -> None:
        y, weight, _ = labels

        def labelled(screened: _Rows, at: np.ndarray) -> dict[str, np.ndarray]:
            outcome = {"y": y[at].astype(float), "weight": weight[at] / weight[at].mean()}
            return self._encoded(screened.take(at)) | outcome

        def train(at: np.ndarray, epochs: int, held: np.ndarray | None) -> tuple[np.ndarray, _Rows]:
            # The booster is fitted anew, or it would know the outcomes that judge early stopping.
            screened = self._screened(rows, labels, at, seed)
            self._fit_encoders(screened.take(at), y[at])
            names = ("learning_rate", "batch_size", "patience", "device")
            schedule = {n: getattr(self, n) for n in names} | {"epochs": epochs, "seed": seed}
            sides = labelled(screened, at), None if held is None else labelled(screened, held)
            self.weights_, losses = call_network("train", self.layout_, schedule, *sides)
            return losses, screened

        losses, screened = train(split.train, self.max_epochs, split.validate)
        errors = y[split.validate] - expit(self._log_odds(screened.take(split.validate)))
        self.training_ = TrainingRecord(losses, errors.astype(np.float32), split.first_year)
        if self.refit:
            train(np.arange(len(y)), self.training_.best_epoch, None)
        self.n_parameters_ = sum(array.size for array in self.weights_.values())

    def _log_odds(self, rows: _Rows) -> np.ndarray:
        if not self.network:
            return rows.first + self.offset_
        return (
            call_network("score", self.layout_, self.weights_, self._encoded(rows)) + self.offset_
        )

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The log-odds of distress."""
        check_is_fitted(self)
        numbers, _, documents = self._unpack(read_table(self, X, reset=False))
        return self._log_odds(_Rows(numbers, documents, self.screening_.log_odds(numbers)))

    def exhibits(self) -> list[Exhibit]:
        """The booster's ranking, the network's size, the training curve and the errors."""
        check_is_fitted(self)
        gains, shown = self.screening_.gains, []
        if len(top := np.argsort(-gains, kind="stable")[: min(COLUMNS_SHOWN, (gains > 0).sum())]):
            labels = [column_label(self.names_[j]) for j in top]
            ranking = pd.DataFrame(
                {"Column": [en for en, _ in labels], "Share of gain": gains[top]}
            )
            title = "Columns that the booster ranks highest"
            shown.append(Exhibit(title, ranking, chinese=dict(labels)))
        if self.network:
            size = Exhibit("Network size", self._sizes())
            shown += [size, *self.training_.exhibits()]
        return shown

    def _sizes(self) -> pd.DataFrame:
        inputs = [self.layout_[key] for key in ("n_columns", "n_series", "n_words")]
        counts = [
            sum(array.size for name, array in self.weights_.items() if name.startswith(part))
            for part in _PARTS
        ]
        sizes = {
            "Part": [*_PARTS.values(), "Whole network"],
            "Inputs": [*inputs, sum(inputs)],
            "Parameters": [*counts, self.n_parameters_],
        }
        return pd.DataFrame(sizes)


def paper_hybrid(**changes: Any) -> XGBoostCNNBiLSTMClassifier:
    """Mean imputation, standardising, Adam at 0.001, batch 64, dropout 0.5 and patience 10."""
    settings: dict[str, Any] = {
        "scaling": "standard",
        "learning_rate": 0.001,
        "batch_size": 64,
        "dropout": 0.5,
        "patience": 10,
        "max_epochs": 100,
        "refit": False,
        "healthy_per_event": None,
        "half_life": None,
    }
    return XGBoostCNNBiLSTMClassifier(**settings | changes)
