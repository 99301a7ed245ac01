"""Two models' scores of the same rows: how far they differ, and how sure that is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from forewarn.evaluation.metrics import FirmBootstrap
from forewarn.research.booklet.layout import figure
from forewarn.tables import KEY

MEASURES = ("auc", "average_precision", "brier", "recall")
_ENDS = [0.025, 0.975, 0.0125, 0.9875]


def _resampled(scores: pd.DataFrame, bootstrap: FirmBootstrap) -> dict[str, np.ndarray]:
    events = scores[scores["label"] == 1]
    squared_error = (scores["probability"] - scores["label"]) ** 2
    return bootstrap.ranking(scores) | {
        "brier": bootstrap.mean(scores["firm_id"], squared_error),
        "recall": bootstrap.mean(events["firm_id"], events["alert"].astype(float)),
    }


def paired_differences(
    with_: pd.DataFrame, without: pd.DataFrame, bootstrap: FirmBootstrap, seed: int = 0
) -> pd.DataFrame:
    """By measure: its mean over the seeds on each side, and the difference with a 95% interval.

    Each side has ``seed``, ``firm_id``, ``label``, ``probability`` and ``alert``. A resample draws
    firms and also seeds, so the interval holds the luck of training beside that of the sample.
    ``strict_low`` and ``strict_high`` bound a 97.5% interval, and ``lowest`` and ``highest`` the
    differences under single seeds.
    """
    sides = [
        [_resampled(scores, bootstrap) for _, scores in side.groupby("seed")]
        for side in (with_, without)
    ]
    n_seeds, n_resamples = len(sides[0]), len(sides[0][0]["auc"])
    weights = np.random.default_rng(seed).multinomial(n_seeds, [1 / n_seeds] * n_seeds, n_resamples)
    # The first resample is the estimate itself.
    weights[0] = 1
    rows = []
    for measure in MEASURES:
        first, second = (np.array([run[measure] for run in side]) for side in sides)
        gaps = first - second
        # A year without events has no AUC, and nor has a resample without one.
        ends = pd.Series((gaps * weights.T).mean(axis=0)[1:]).quantile(_ENDS)
        means, by_seed = (first[:, 0].mean(), second[:, 0].mean()), gaps[:, 0]
        rows.append((measure, *means, by_seed.mean(), *ends, by_seed.min(), by_seed.max()))
    limits = ["low", "high", "strict_low", "strict_high", "lowest", "highest"]
    return pd.DataFrame(rows, columns=["measure", "with", "without", "difference", *limits])


def finding(differences: pd.DataFrame) -> str:
    """``helps``, ``harms``, ``mixed``, ``weak`` or ``unproven``, from ``paired_differences``.

    AUC or average precision must move under every seed, and with its whole 97.5% interval: two
    measures are two chances, and together they should err at most one time in twenty. A gain that
    only the 95% interval bears out is weak.
    """
    ranking = differences[differences["measure"].isin(["auc", "average_precision"])]
    gains, weak = (
        (ranking[[end, "lowest"]] > 0).all(axis=1).any() for end in ("strict_low", "low")
    )
    if (ranking[["strict_high", "highest"]] < 0).all(axis=1).any():
        return "mixed" if gains else "harms"
    return "helps" if gains else "weak" if weak else "unproven"


def with_interval(values: Sequence[float], places: int = 3) -> str:
    """
    >>> with_interval([0.02, -0.001, 0.05])
    '+0.020 [−0.001, +0.050]'
    """
    if np.isnan(values[0]):
        return ""
    return "{} [{}, {}]".format(*(figure(value, places, "+") for value in values))


def _placements(event: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """For each row, the share of the other outcome's rows that it is rightly ranked against."""
    rank_within = pd.Series(probability).groupby(event).rank().to_numpy()
    others_below = stats.rankdata(probability) - rank_within
    return np.where(event, others_below / (~event).sum(), 1 - others_below / event.sum())


def delong(with_: pd.DataFrame, without: pd.DataFrame) -> dict[str, float]:
    """The test of DeLong, DeLong and Clarke-Pearson (1988) that two AUCs are equal.

    It is applied to each firm-year's mean probability over the seeds. ``z`` and ``p`` take the rows
    as independent, as published. ``clustered_p`` sums them by firm, after Obuchowski (1997).
    """
    first, second = (
        side.groupby(KEY)[["label", "probability"]].mean() for side in (with_, without)
    )
    event = first["label"].to_numpy() == 1
    placed = [_placements(event, side["probability"].to_numpy()) for side in (first, second)]
    gaps = pd.Series(placed[0] - placed[1], first.index)
    by_outcome, gain = gaps.groupby(event), gaps[event].mean()
    variance = (by_outcome.var() / by_outcome.size()).sum(skipna=False)
    by_firm = ((gaps - gain) / by_outcome.transform("size")).groupby("firm_id").sum()
    clustered = by_firm.var() * len(by_firm)
    z, clustered_z = (gain / v**0.5 if v > 0 else np.nan for v in (variance, clustered))
    return {
        "rows": len(event),
        "events": int(event.sum()),
        "auc_gain": gain,
        "z": z,
        "p": 2 * stats.norm.sf(abs(z)),
        "clustered_p": 2 * stats.norm.sf(abs(clustered_z)),
    }
