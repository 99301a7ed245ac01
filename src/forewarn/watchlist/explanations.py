"""Why a firm has its risk: what each input adds to the log-odds, for any model.

A table of contributions has a row per firm-year, a column per raw input, and ``BASELINE``. Each
row adds up to the log-odds that it explains.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.pipeline import Pipeline

from forewarn.columns import Column
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.watchlist.forecaster import FittedModel, log_odds
from forewarn.watchlist.ranking import cumulative

BASELINE = "baseline"
# How many made-up rows one fit may score to trace its riskiest firms input by input.
PATH_ROWS = 30_000
# The other firms' inputs are rounded to this many values, which all of them share.
BINS = 16
_RISKY_BACKDROPS = 2
_BATCH = 10_000
_NOWHERE = -1


def explain_fit(fit: Pipeline, X: pd.DataFrame) -> pd.DataFrame:
    """The classifier's own ``contributions`` if it has them, else ones found from its answers."""
    if not hasattr(fit[-1], "contributions"):
        return _Probe(fit, X).contributions()
    prepared = fit[:-1].transform(X) if len(fit) > 1 else X
    owners = [_owner(name, X.columns) for name in prepared.columns]
    parts = pd.DataFrame(fit[-1].contributions(prepared).T, [*owners, BASELINE], X.index)
    return parts.groupby(level=0).sum().T.reindex(columns=[*X.columns, BASELINE], fill_value=0.0)


def _owner(name: str, raw: pd.Index) -> str:
    """The raw column behind a prepared one, such as a missing flag, a category or a word."""
    unflagged = str(Column.parse(name)._replace(suffix=""))
    return next((column for column in (name, unflagged) if column in raw), TOKENS_COLUMN)


class _Probe:
    """Asks a model about made-up firms that lie between a real firm and the typical one.

    A made-up firm is a row of positions: for each column, the row of X to take its value from.
    """

    def __init__(self, fit: Pipeline, X: pd.DataFrame) -> None:
        self._fit, self._X = fit, X
        self._is_text = X.columns == TOKENS_COLUMN
        self._stand_ins = np.column_stack([_stand_ins(X[name]) for name in X])
        self._typical = np.array([_typical(X[name]) for name in X])
        self._varying = np.flatnonzero(
            np.ptp(self._stand_ins, axis=0).astype(bool) & ~self._is_text
        )

    def _ask(self, positions: np.ndarray) -> np.ndarray:
        answers = []
        for start in range(0, len(positions), _BATCH):
            batch = positions[start : start + _BATCH]
            values = {
                name: self._X[name].array.take(rows, allow_fill=True)
                for name, rows in zip(self._X, batch.T, strict=True)
            }
            keys = [np.arange(len(batch)).astype(str), np.full(len(batch), self._X.index[0][1])]
            made_up = pd.DataFrame(
                values, pd.MultiIndex.from_arrays(keys, names=self._X.index.names)
            )
            answers.append(self._score(made_up))
        return np.concatenate(answers)

    def _score(self, X: pd.DataFrame) -> np.ndarray:
        return log_odds(self._fit.predict_proba(X)[:, 1].astype(float))

    def contributions(self) -> pd.DataFrame:
        scores, start = self._score(self._X), self._ask(self._typical[None])[0]
        parts, reached = self._without_text(scores, start), scores
        if self._is_text.any():
            start, reached = self._with_typical_text()
        # What the inputs do only together is shared out by the size of what each does alone.
        size = np.abs(parts).sum(axis=1)
        rest = np.divide(reached - start - parts.sum(axis=1), size, where=size > 0, out=0 * size)
        parts += rest[:, None] * np.abs(parts)
        parts[:, self._is_text] = (scores - reached)[:, None]
        table = pd.DataFrame(parts, self._X.index, self._X.columns)
        return table.assign(**{BASELINE: scores - parts.sum(axis=1)})

    def _with_typical_text(self) -> tuple[float, np.ndarray]:
        """The typical firm's score and every firm's, given the document of median effect."""
        own = np.arange(len(self._X))[:, None]
        effects = self._ask(np.where(self._is_text, own, self._typical))
        middle = np.argsort(effects, kind="stable")[len(effects) // 2]
        return effects[middle], self._ask(np.where(self._is_text, middle, own))

    def _without_text(self, scores: np.ndarray, start: float) -> np.ndarray:
        """The other inputs' parts. Reading a document for every made-up firm would take long."""
        parts = np.zeros(self._X.shape)
        if not len(self._varying):
            return parts
        traced = max(1, PATH_ROWS // (2 * len(self._varying)))
        riskiest, others = np.split(np.argsort(-scores, kind="stable"), [traced])
        if len(others):
            # Many models are flat around a healthy firm, so risky firms are backdrops too.
            risky = np.where(self._is_text, _NOWHERE, others[:_RISKY_BACKDROPS, None])
            parts = np.mean([self._one_at_a_time(b) for b in (self._typical, *risky)], axis=0)
        parts[riskiest] = self._along_paths(riskiest, start)
        return parts

    def _one_at_a_time(self, backdrop: np.ndarray) -> np.ndarray:
        """How far each of a firm's inputs, in place of the typical value, moves the backdrop."""
        parts, made_up, answer_at, asked = np.zeros(self._X.shape), [], [], 0
        for column in self._varying:
            wanted = np.append(self._stand_ins[:, column], self._typical[column])
            rows, which = np.unique(wanted, return_inverse=True)
            made_up.append(np.tile(backdrop, (len(rows), 1)))
            made_up[-1][:, column] = rows
            answer_at.append(asked + which)
            asked += len(rows)
        answers = self._ask(np.vstack(made_up))[np.column_stack(answer_at)]
        parts[:, self._varying] = answers[:-1] - answers[-1]
        return parts

    def _along_paths(self, rows: np.ndarray, start: float) -> np.ndarray:
        """Sampled Shapley values: swap in the firm's inputs in a random order, then its reverse.

        The pair is exact for effects of up to two inputs.
        """
        count = len(self._varying)
        draws = np.random.default_rng(0).random((len(rows), count))
        parts = np.zeros((len(rows), self._X.shape[1]))
        for keys in (draws, -draws):
            turn = keys.argsort(axis=1).argsort(axis=1)
            made_up = np.tile(self._typical.astype(np.int32), (len(rows), count, 1))
            swapped = turn[:, None, :] <= np.arange(count)[None, :, None]
            made_up[:, :, self._varying] = np.where(
                swapped, rows[:, None, None], self._typical[self._varying]
            )
            path = self._ask(made_up.reshape(-1, self._X.shape[1])).reshape(len(rows), count)
            steps = np.diff(path, axis=1, prepend=start)
            parts[:, self._varying] += np.take_along_axis(steps, turn, axis=1) / 2
        return parts


def _typical(column: pd.Series) -> int:
    """A row with the median value or the commonest category, unless most rows have none."""
    known = column.reset_index(drop=True).dropna()
    if len(known) <= len(column) / 2 or column.name == TOKENS_COLUMN:
        return _NOWHERE
    if not pd.api.types.is_numeric_dtype(known):
        return int(known.eq(known.mode().iloc[0]).idxmax())
    return int(known.sort_values(kind="stable").index[len(known) // 2])


def _stand_ins(column: pd.Series) -> np.ndarray:
    """For each row, the row in the middle of its bin. A category is its own bin."""
    known = column.reset_index(drop=True).dropna()
    bins = known
    if pd.api.types.is_numeric_dtype(known):
        known = known.sort_values(kind="stable")
        bins = (known.rank() - 0.5) * BINS // max(len(known), 1)
    stand_ins = np.full(len(column), _NOWHERE)
    for members in bins.groupby(bins).indices.values():
        stand_ins[known.index[members]] = known.index[members[len(members) // 2]]
    return stand_ins


def combine_horizons(by_horizon: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """From contributions to successive hazards, those to the chance that any of them strikes.

    Each horizon's parts are scaled by its mean slope on the straight way from the baselines to the
    firm (integrated gradients). That slope is the hazard over the combined risk.
    """
    if len(by_horizon) == 1:
        return by_horizon[0]
    start = np.column_stack([parts[BASELINE] for parts in by_horizon])
    end = np.column_stack([parts.sum(axis=1) for parts in by_horizon])
    slopes = np.zeros_like(start)
    for point, weight in zip(*np.polynomial.legendre.leggauss(48), strict=True):
        z = start + (point + 1) / 2 * (end - start)
        slopes += weight / 2 * expit(z) / -np.expm1(-np.logaddexp(0, z).sum(axis=1, keepdims=True))
    combined = sum(parts.mul(slopes[:, at], axis=0) for at, parts in enumerate(by_horizon))
    baseline = log_odds(cumulative(pd.DataFrame(expit(start))).iloc[:, -1].to_numpy())
    return pd.DataFrame(combined).assign(**{BASELINE: baseline})


def explain_risk(
    members: Sequence[FittedModel], inputs: Mapping[str, pd.DataFrame], horizons: Sequence[int]
) -> pd.DataFrame:
    """Contributions to the watchlist's risk. ``inputs`` holds each member's X, by its name."""

    def blended(horizon: int) -> pd.DataFrame:
        parts = [explain_fit(member.fits[horizon], inputs[member.name]) for member in members]
        return pd.concat(parts, axis=1).T.groupby(level=0, sort=False).sum().T / len(members)

    return combine_horizons([blended(horizon) for horizon in horizons])


def indicator_of(column: str) -> str:
    """An indicator goes by its column for the fiscal year itself.

    >>> indicator_of("financial__roa__t2")
    'financial__roa__t0'
    """
    return str(Column.parse(column)._replace(lag=0))


def by_indicator(contributions: pd.DataFrame) -> pd.DataFrame:
    """Each indicator's years added together, without the baseline."""
    return contributions.drop(columns=BASELINE).T.groupby(indicator_of, sort=False).sum().T


def by_group(contributions: pd.DataFrame, groups: Mapping[str, str]) -> pd.DataFrame:
    """``groups`` names the group of each column."""
    return contributions.drop(columns=BASELINE).T.groupby(dict(groups)).sum().T


def importance(contributions: pd.DataFrame, groups: Mapping[str, str]) -> pd.DataFrame:
    """``level`` (indicator or group), ``name`` and its ``share`` of how the firms' risks differ.

    That is the mean distance of its contribution from the market's average. A group's indicators
    are added up first, so those that offset each other do not count twice.
    """
    levels = {"indicator": by_indicator(contributions), "group": by_group(contributions, groups)}
    tables = []
    for level, table in levels.items():
        spread = (table - table.mean()).abs().mean().sort_values(ascending=False, kind="stable")
        share = spread[spread > 1e-9] / spread.sum()
        tables.append(pd.DataFrame({"level": level, "name": share.index, "share": share.array}))
    return pd.concat(tables, ignore_index=True)
