"""What early stopping saw, and its exhibits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forewarn.exhibits import Exhibit

_LATER = "The validation rows are those of fiscal {0} and later."
_RANDOM = "The validation rows were drawn at random, so they are not out of time."
_ERRORS = "Outcome less probability, on the validation rows."
_CHINESE = {
    "Training curve": "训练曲线",
    "Epoch": "轮次",
    "Training loss": "训练损失",
    "Validation loss": "验证损失",
    "Error histogram": "误差直方图",
    "Error": "误差",
    "Rows": "样本数",
    _RANDOM: "验证样本为随机抽取，并非样本外时间段。",
    _ERRORS: "验证样本上实际结果减预测概率。",
}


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
        later = _LATER.format(self.first_year)
        chinese = _CHINESE | {later: f"验证样本为 {self.first_year} 年度及以后的样本。"}
        note = _RANDOM if self.first_year is None else later
        return [
            Exhibit("Training curve", curve, note, "line", chinese),
            Exhibit("Error histogram", histogram, _ERRORS, "bar", chinese),
        ]
