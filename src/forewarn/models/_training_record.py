"""What early stopping saw, and its exhibits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forewarn.exhibits import Exhibit

_LATER = "The validation rows are those of fiscal {0} and later."
_RANDOM = "The validation rows were drawn at random, so they are not out of time."
_ERRORS = "Outcome less probability, on the validation rows."


@dataclass
class TrainingRecord:
    """The run that chose the number of epochs.

    ``losses`` has a row per epoch: training, then validation. ``errors`` are the validation rows'
    outcomes less their probabilities. ``first_year`` is None where those rows are random.
    """

    losses: np.ndarray
    errors: np.ndarray
    first_year: int | None

    @property
    def best_epoch(self) -> int:
        return int(self.losses[:, 1].argmin()) + 1

    def exhibits(self) -> list[Exhibit]:
        curve = pd.DataFrame(self.losses, columns=["Training loss", "Validation loss"])
        curve.insert(0, "Epoch", curve.index + 1)
        counts, edges = np.histogram(self.errors, bins=20, range=(-1, 1))
        histogram = pd.DataFrame({"Error": (edges[:-1] + 0.05).round(2), "Rows": counts})
        note = _RANDOM if self.first_year is None else _LATER.format(self.first_year)
        return [
            Exhibit("Training curve", curve, note, "line"),
            Exhibit("Error histogram", histogram, _ERRORS, "bar"),
        ]
