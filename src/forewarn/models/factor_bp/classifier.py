"""Factor analysis into a back-propagation network."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from forewarn.columns import firm_groups, fiscal_years, recency_weights
from forewarn.exhibits import Exhibit
from forewarn.models._base import LogOddsClassifier, Seed, generator, one_thread
from forewarn.models._inputs import Scaling, Validation, read_table, read_target, validation_split
from forewarn.models._sampling import undersample
from forewarn.models._training_record import TrainingRecord
from forewarn.models.factor_bp.backpropagation import BackPropagation, Loss, Rows, forward
from forewarn.models.factor_bp.factors import Extraction, FactorScores


class FactorBPClassifier(LogOddsClassifier):
    """Rotated factor scores, fed to a network with one hidden sigmoid layer.

    ``paper_factor_bp`` gives the paper's settings; ``docs/factor_bp.md`` explains the others.

    Parameters
    ----------
    n_factors, extraction, scaling
        Those of ``FactorScores``.
    hidden_sizes : int or sequence of int
        The sizes tried. The one with the lowest validation loss is kept.
    loss : {"log_loss", "squared_error"}
    penalty : float
        Weight decay, against the summed loss.
    max_epochs, patience : int
        Training stops after ``patience`` epochs without a lower validation loss.
    validation : {"later", "random"}
        The latest years, or random rows.
    validation_share : float
        Of the events, or of the random rows.
    refit : bool
        Whether to train the chosen size again on all rows, for the chosen number of epochs.
    healthy_per_event : float or None
        The network sees all events and this many healthy rows for each. None keeps all.
    half_life : float or None
        The years over which a training row's weight halves.
    horizon : int
        The years until an outcome is known, and so the gap before the validation rows.
    random_state : int, optional

    Attributes
    ----------
    factors_ : FactorScores
    hidden_size_ : int
    n_parameters_ : int
    training_ : TrainingRecord

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(400, weights=[0.9], class_sep=2, random_state=0)
    >>> model = FactorBPClassifier(random_state=0).fit(X[:300], y[:300])
    >>> model.score(X[300:], y[300:]) > 0.9
    True
    """

    _takes_gaps = True

    def __init__(
        self,
        n_factors: PositiveInt | Literal["eigenvalue"] = 7,
        *,
        extraction: Extraction = "principal",
        scaling: Scaling = "ranks",
        hidden_sizes: Annotated[Sequence[PositiveInt], Field(min_length=1)] | PositiveInt = (
            4,
            8,
            12,
        ),
        loss: Loss = "log_loss",
        penalty: NonNegativeFloat = 3.0,
        max_epochs: PositiveInt = 200,
        patience: PositiveInt = 20,
        validation: Validation = "later",
        validation_share: Annotated[float, Field(gt=0, le=0.5)] = 0.2,
        refit: bool = True,
        healthy_per_event: PositiveFloat | None = 15,
        half_life: PositiveFloat | None = 5,
        horizon: PositiveInt = 1,
        random_state: Seed = None,
    ) -> None:
        self.n_factors = n_factors
        self.extraction = extraction
        self.scaling = scaling
        self.hidden_sizes = hidden_sizes
        self.loss = loss
        self.penalty = penalty
        self.max_epochs = max_epochs
        self.patience = patience
        self.validation = validation
        self.validation_share = validation_share
        self.refit = refit
        self.healthy_per_event = healthy_per_event
        self.half_life = half_life
        self.horizon = horizon
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.check_settings()
        table = read_table(self, X, reset=True)
        target = self._encode_target(read_target(y, table))
        rng = generator(self.random_state)
        self.factors_ = FactorScores(
            self.n_factors, extraction=self.extraction, scaling=self.scaling
        )
        with one_thread():
            scores = self.factors_.fit_transform(pd.DataFrame(table.numbers, columns=table.names))
            self._fit_network(X, scores, target, rng)
        return self

    def _fit_network(
        self, X: ArrayLike, scores: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        pool, share = undersample(y, self.healthy_per_event, rng)
        self.offset_ = float(np.log(share))
        everything = Rows(scores, y, recency_weights(X, len(y), self.half_life))
        in_time = X if self.validation == "later" else None
        years, groups = fiscal_years(in_time), firm_groups(in_time, len(y))
        split = validation_split(y, years, groups, self.validation_share, self.horizon, rng)
        train, held = (everything.take(np.intersect1d(side, pool)) for side in split[:2])
        trainer = BackPropagation(self.loss, self.penalty, int(rng.integers(2**31)))
        runs = {
            int(size): trainer.train(train, size, self.max_epochs, held, self.patience)
            for size in np.unique(self.hidden_sizes)
        }
        self.trials_ = [
            (size, len(weights), int(losses[:, 1].argmin()) + 1, float(losses[:, 1].min()))
            for size, (weights, losses) in runs.items()
        ]
        self.hidden_size_, self.n_parameters_, epochs, _ = min(self.trials_, key=lambda t: t[-1])
        self.weights_, losses = runs[self.hidden_size_]
        errors = y[split.validate] - expit(self._log_odds(scores[split.validate]))
        self.training_ = TrainingRecord(losses, errors.astype(np.float32), split.first_year)
        if self.refit:
            self.weights_, _ = trainer.train(everything.take(pool), self.hidden_size_, epochs)

    def _log_odds(self, scores: np.ndarray) -> np.ndarray:
        return forward(self.weights_, scores)[0] + self.offset_

    def factor_scores(self, X: ArrayLike) -> np.ndarray:
        """The network's inputs, shape (n_rows, n_factors)."""
        check_is_fitted(self)
        table = read_table(self, X, reset=False)
        return self.factors_.transform(pd.DataFrame(table.numbers, columns=table.names))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The log-odds of distress."""
        return self._log_odds(self.factor_scores(X))

    def exhibits(self) -> list[Exhibit]:
        """The factor analysis, the sizes tried, the training curve and the error histogram."""
        check_is_fitted(self)
        columns = ["Hidden units", "Parameters", "Epochs", "Validation loss"]
        trials = pd.DataFrame(self.trials_, columns=columns)
        trials["Outcome"] = np.where(trials["Hidden units"] == self.hidden_size_, "chosen", "")
        sizes = Exhibit("Hidden layer", trials)
        return [*self.factors_.exhibits(), sizes, *self.training_.exhibits()]


def paper_factor_bp(**changes: Any) -> FactorBPClassifier:
    """Standard scores, squared error and random validation rows.

    Fitted on 85% of a table, it trains on 70% of that table and validates on 15%.
    """
    settings: dict[str, Any] = {
        "scaling": "standard",
        "hidden_sizes": tuple(range(4, 14)),
        "loss": "squared_error",
        "penalty": 0,
        "max_epochs": 1000,
        "validation": "random",
        "validation_share": 15 / 85,
        "refit": False,
        "healthy_per_event": None,
        "half_life": None,
    }
    return FactorBPClassifier(**settings | changes)
