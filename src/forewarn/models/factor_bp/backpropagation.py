"""A network with one hidden sigmoid layer. Its weights are one flat array."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.special import expit

from forewarn.models._base import base_log_odds

Loss = Literal["log_loss", "squared_error"]


class Rows(NamedTuple):
    inputs: np.ndarray
    y: np.ndarray
    weight: np.ndarray

    def take(self, positions: np.ndarray) -> Rows:
        return Rows(*(part[positions] for part in self))


def _layers(weights: np.ndarray, n_inputs: int) -> tuple[np.ndarray, np.ndarray]:
    """Views of the hidden layer's weights and the output's, each with its bias last."""
    n_hidden = (len(weights) - 1) // (n_inputs + 2)
    return weights[: -n_hidden - 1].reshape(n_inputs + 1, n_hidden), weights[-n_hidden - 1 :]


def forward(weights: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log-odds, and the hidden units (the paper's equations 2 and 1)."""
    first, second = _layers(weights, inputs.shape[1])
    hidden = expit(inputs @ first[:-1] + first[-1])
    return hidden @ second[:-1] + second[-1], hidden


@dataclass(frozen=True)
class BackPropagation:
    """Minimises the summed loss plus ``penalty`` times half the squared weights, with L-BFGS.

    An epoch is one step on all rows.
    """

    loss: Loss
    penalty: float
    seed: int

    def _errors(self, z: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's loss, and its slope in the log-odds."""
        p = expit(z)
        if self.loss == "log_loss":
            return np.logaddexp(0, z) - y * z, p - y
        return (p - y) ** 2 / 2, (p - y) * p * (1 - p)

    def mean_loss(self, weights: np.ndarray, rows: Rows) -> float:
        losses, _ = self._errors(forward(weights, rows.inputs)[0], rows.y)
        return float(np.average(losses, weights=rows.weight))

    def objective(self, weights: np.ndarray, rows: Rows) -> tuple[float, np.ndarray]:
        """The penalised loss and its gradient (the paper's equations 5 to 8)."""
        first, second = _layers(weights, rows.inputs.shape[1])
        z, hidden = forward(weights, rows.inputs)
        losses, slope = self._errors(z, rows.y)
        slope = slope * rows.weight
        back = np.outer(slope, second[:-1]) * hidden * (1 - hidden)
        gradient = [
            (rows.inputs.T @ back + self.penalty * first[:-1]).ravel(),
            back.sum(axis=0),
            slope @ hidden + self.penalty * second[:-1],
            [slope.sum()],
        ]
        size = (first[:-1] ** 2).sum() + (second[:-1] ** 2).sum()
        return losses @ rows.weight + self.penalty * size / 2, np.concatenate(gradient)

    def _start(self, rows: Rows, n_hidden: int) -> np.ndarray:
        n_inputs = rows.inputs.shape[1]
        size = (n_inputs + 2) * n_hidden + 1
        weights = np.random.default_rng(self.seed).normal(0, n_inputs**-0.5, size)
        weights[-n_hidden - 1 :] = 0
        weights[-1] = base_log_odds(rows.y, rows.weight)
        return weights

    def train(
        self,
        rows: Rows,
        n_hidden: int,
        epochs: int,
        held_out: Rows | None = None,
        patience: int = 0,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights of the best epoch, or the last without held-out rows; and the losses."""
        path: list[np.ndarray] = []
        losses: list[list[float]] = []

        def watch(weights: np.ndarray) -> int:
            """The number of epochs since the best one."""
            path.append(weights.copy())
            losses.append([self.mean_loss(weights, part) for part in (rows, held_out) if part])
            return len(losses) - 1 - int(np.argmin(losses, axis=0)[-1])

        def stop_early(intermediate_result: OptimizeResult) -> None:
            if watch(intermediate_result.x) >= patience:
                raise StopIteration

        last = minimize(
            self.objective,
            self._start(rows, n_hidden),
            args=(rows,),
            method="L-BFGS-B",
            jac=True,
            callback=stop_early if held_out else None,
            options={"maxiter": epochs},
        )
        if not path:
            watch(last.x)
        return path[np.argmin(losses, axis=0)[-1]], np.array(losses)
