"""One logit, with errors clustered by firm and marginal effects."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, xlogy
lazy from statsmodels.discrete.discrete_model import Logit

from forewarn.errors import ForewarnError

CONSTANT = "constant"
# A column repeats the earlier ones if they leave less than this share of its spread.
_REPEATED = 1e-3
# In log-odds per standard deviation. A standard error this large means a flat likelihood.
_UNBOUNDED = 100


class Separated(ForewarnError):
    """The likelihood has no maximum. The message is the term to blame."""


def _scaling(terms: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Centres and spreads, so that amounts in yuan and ratios can share a fit. Flags stay 0/1."""
    flag = terms.isin([0, 1]).all()
    return terms.mean().mask(flag, 0), terms.std(ddof=0).mask(flag, 1)


def repeated_terms(terms: pd.DataFrame) -> list[str]:
    """The columns that are constant, or a linear combination of those before them.

    >>> repeated_terms(pd.DataFrame({"a": [1, 2, 3, 4], "b": [0, 0, 1, 0], "c": [3, 5, 7, 9]}))
    ['c']
    """
    varying = terms.loc[:, terms.nunique() > 1]
    standard = (varying - varying.mean()) / varying.std(ddof=0) / np.sqrt(len(terms))
    left = np.abs(np.diag(np.linalg.qr(standard.to_numpy(), mode="r")))
    new = {name for name, share in zip(varying, left, strict=False) if share > _REPEATED}
    return [name for name in terms if name not in new]


def _tested(estimate: np.ndarray, variance: np.ndarray) -> dict[str, np.ndarray]:
    z = estimate / np.sqrt(variance)
    return {"std_error": np.sqrt(variance), "z": z, "p": 2 * stats.norm.sf(np.abs(z))}


class ClusteredLogit:
    """A fit by statsmodels. The errors are those of Stata's ``vce(cluster)``.

    Parameters
    ----------
    terms
        Numbers without gaps, none of which repeats the others. The constant is added.
    label, firms
        For each row, 0 or 1 and its firm.

    Raises
    ------
    Separated
        If no estimate exists.
    """

    def __init__(self, terms: pd.DataFrame, label: pd.Series, firms: pd.Series) -> None:
        self._centre, self._spread = _scaling(terms)
        self._design = ((terms - self._centre) / self._spread).assign(**{CONSTANT: 1.0})
        clusters, names = pd.factorize(firms)
        fit = self._fit(label.to_numpy(float), clusters)
        self._slopes = fit.params
        self._covariance = fit.cov_params() * len(names) / (len(names) - 1)
        rate = label.mean()
        null = len(label) * (xlogy(rate, rate) + xlogy(1 - rate, 1 - rate))
        self.log_likelihood, self.pseudo_r2 = fit.llf, 1 - fit.llf / null

    def _fit(self, label: np.ndarray, clusters: np.ndarray) -> Any:
        model = Logit(label, self._design.to_numpy(), check_rank=False)
        clustered = {
            "cov_type": "cluster",
            "cov_kwds": {"groups": clusters, "use_correction": False},
        }
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                fit = model.fit(disp=False, **clustered)
            except np.linalg.LinAlgError:
                raise Separated(self._design.columns[0]) from None
        # A term that parts the outcomes has a small clustered error, and would earn stars.
        errors = np.nan_to_num(np.abs(np.diag(fit.normalized_cov_params)) ** 0.5, nan=np.inf)[:-1]
        if not fit.mle_retvals["converged"] or errors.max() > _UNBOUNDED:
            raise Separated(self._design.columns[errors.argmax()])
        return fit

    def coefficients(self) -> pd.DataFrame:
        """By term, in its own units: ``coefficient``, ``std_error``, ``z`` and ``p``."""
        unscale = np.diag([*1 / self._spread, 1])
        unscale[-1, :-1] = -self._centre / self._spread
        slopes, covariance = unscale @ self._slopes, unscale @ self._covariance @ unscale.T
        table = {"coefficient": slopes} | _tested(slopes, np.diag(covariance))
        return pd.DataFrame(table, self._design.columns)

    def joint_p(self, terms: Sequence[str]) -> float:
        """Wald's test that all of these coefficients are 0."""
        at = self._design.columns.get_indexer(terms)
        slopes, covariance = self._slopes[at], self._covariance[np.ix_(at, at)]
        return stats.chi2.sf(slopes @ np.linalg.pinv(covariance) @ slopes, len(at))

    def marginal_effects(self, siblings: Mapping[str, Sequence[str]]) -> pd.DataFrame:
        """The mean change in probability for each term in ``siblings``, with delta-method errors.

        That is the slope for a number, and the step from 0 to 1 for a flag. A flag's siblings are
        all the flags of its variable, which are 0 meanwhile. statsmodels' own ``get_margeff``
        knows no siblings, and differentiates numerically through every year and industry.
        """
        is_flag = self._design.isin([0, 1]).all()
        found = [
            self._step(term, others) if is_flag[term] else self._slope(term)
            for term, others in siblings.items()
        ]
        effects, gradients = map(np.array, zip(*found, strict=True))
        variances = ((gradients @ self._covariance) * gradients).sum(axis=1)
        table = {"effect": effects} | _tested(effects, variances)
        return pd.DataFrame(table, list(siblings)).add_prefix("marginal_")

    def _slope(self, term: str) -> tuple[float, np.ndarray]:
        X, at = self._design.to_numpy(), self._design.columns.get_loc(term)
        p = expit(X @ self._slopes)
        density = (p * (1 - p)).mean()
        gradient = self._slopes[at] * (p * (1 - p) * (1 - 2 * p)) @ X / len(X)
        gradient[at] += density
        return density * self._slopes[at] / self._spread[term], gradient / self._spread[term]

    def _step(self, term: str, siblings: Sequence[str]) -> tuple[float, np.ndarray]:
        off = self._design.assign(**dict.fromkeys(siblings, 0.0))
        means = []
        for X in (off.assign(**{term: 1.0}).to_numpy(), off.to_numpy()):
            p = expit(X @ self._slopes)
            means.append((p.mean(), (p * (1 - p)) @ X))
        (high, high_gradient), (low, low_gradient) = means
        return high - low, (high_gradient - low_gradient) / len(off)
