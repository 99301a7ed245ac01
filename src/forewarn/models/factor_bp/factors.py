"""Factor analysis with varimax rotation, as a transformer."""

import warnings
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
lazy from factor_analyzer import Rotator, calculate_bartlett_sphericity, calculate_kmo

from forewarn.errors import ForewarnError
from forewarn.exhibits import Exhibit
from forewarn.models._inputs import Scaler, Scaling, read_table
from forewarn.models._names import column_label

Extraction = Literal["principal", "likelihood"]

# An indicator is collinear if those before it explain more than this share of its variance.
MAX_EXPLAINED = 0.99
# A column that is mostly filled in would make a factor of its gaps.
MIN_KNOWN = 0.3
SPARSE, CONSTANT, COLLINEAR = "mostly missing", "constant", "collinear"


def independent_columns(correlation: np.ndarray) -> np.ndarray:
    """Marks each column that the marked ones before it do not nearly determine."""
    residual, kept = correlation.copy(), np.zeros(len(correlation), bool)
    for j in range(len(correlation)):
        if residual[j, j] > 1 - MAX_EXPLAINED:
            kept[j] = True
            residual -= np.outer(residual[j], residual[j]) / residual[j, j]
    return kept


def _rotated(loadings: np.ndarray) -> np.ndarray:
    """Varimax loadings, the largest factor first, each with its largest loading positive."""
    # Kaiser's normalisation divides by the communality.
    loaded = np.abs(loadings).sum(axis=1) > 1e-9
    if loadings.shape[1] > 1 and loaded.sum() > 1:
        loadings = loadings.copy()
        loadings[loaded] = Rotator(method="varimax").fit_transform(loadings[loaded])
    loadings = loadings[:, np.argsort(-(loadings**2).sum(axis=0), kind="stable")]
    strongest = loadings[np.abs(loadings).argmax(axis=0), np.arange(loadings.shape[1])]
    return loadings * np.where(strongest < 0, -1, 1)


class FactorScores(TransformerMixin, BaseEstimator):
    """Regression scores on varimax-rotated factors. Columns of text are ignored.

    Parameters
    ----------
    n_factors : int or "eigenvalue"
        At most this many factors, or one for each eigenvalue above 1.
    extraction : {"principal", "likelihood"}
        Principal components, or maximum likelihood.
    scaling : {"ranks", "standard"}
        Normal scores of the ranks, or standard scores with gaps filled by the mean.

    Attributes
    ----------
    loadings_ : ndarray of shape (n_kept, n_factors)
    names_ : list of str
        The columns kept, which are the rows of ``loadings_``.
    left_out_ : dict
        Why each other column was not.
    eigenvalues_ : ndarray of shape (n_kept,)
    kmo_ : float
    bartlett_ : tuple of float
        The statistic and its p-value.
    """

    def __init__(
        self,
        n_factors: int | Literal["eigenvalue"] = 7,
        *,
        extraction: Extraction = "principal",
        scaling: Scaling = "ranks",
    ) -> None:
        self.n_factors = n_factors
        self.extraction = extraction
        self.scaling = scaling

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        table = read_table(self, X, reset=True)
        self.n_rows_, self.scaler_ = len(table.numbers), Scaler(table.numbers, self.scaling)
        scaled = self.scaler_.transform(table.numbers)
        self._screen(table.numbers, scaled, table.names)
        kept = scaled[:, self.kept_]
        self.mean_, self.spread_ = kept.mean(axis=0), kept.std(axis=0, ddof=1)
        standard = (kept - self.mean_) / self.spread_
        self._test(standard)
        loadings = self._extract(standard)
        self.unrotated_variance_ = np.sort((loadings**2).sum(axis=0))[::-1]
        self.loadings_ = _rotated(loadings)
        correlation = standard.T @ standard / (len(standard) - 1)
        self.weights_ = np.linalg.solve(correlation, self.loadings_)
        return self

    def _screen(self, raw: np.ndarray, scaled: np.ndarray, names: list[str]) -> None:
        known = (~np.isnan(raw)).mean(axis=0)
        reason = np.select([known < MIN_KNOWN, scaled.std(axis=0) < 1e-9], [SPARSE, CONSTANT], "")
        if not len(usable := np.flatnonzero(reason == "")):
            raise ForewarnError(
                f"No numeric column varies and is known in {MIN_KNOWN:.0%} of the training rows "
                f"(n_samples={len(raw)}), so there are no factors. Choose other indicators."
            )
        independent = independent_columns(np.atleast_2d(np.corrcoef(scaled[:, usable].T)))
        reason[usable[~independent]] = COLLINEAR
        self.kept_ = usable[independent]
        self.names_ = [names[j] for j in self.kept_]
        self.left_out_ = {name: str(why) for name, why in zip(names, reason, strict=True) if why}

    def _test(self, standard: np.ndarray) -> None:
        self.kmo_, self.kmo_by_column_, self.bartlett_ = np.nan, np.full(1, np.nan), (np.nan,) * 2
        if standard.shape[1] > 1:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                # It takes any small determinant for a singular matrix; collinear columns are gone.
                warnings.filterwarnings("ignore", "The inverse of the variance-covariance")
                self.kmo_by_column_, kmo = calculate_kmo(standard)
                statistic, p_value = calculate_bartlett_sphericity(standard)
            self.kmo_, self.bartlett_ = float(kmo), (float(statistic), float(p_value))

    def _extract(self, standard: np.ndarray) -> np.ndarray:
        components = PCA(svd_solver="covariance_eigh").fit(standard)
        self.eigenvalues_ = components.explained_variance_
        n = max(1, int((self.eigenvalues_ > 1).sum()))
        if self.n_factors != "eigenvalue":
            n = min(self.n_factors, standard.shape[1])
        if self.extraction == "likelihood":
            # The tolerance is on the summed log-likelihood, so it has to grow with the rows.
            found = FactorAnalysis(n, tol=1e-4 * len(standard), svd_method="lapack").fit(standard)
            return found.components_.T
        return components.components_[:n].T * np.sqrt(self.eigenvalues_[:n])

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        scaled = self.scaler_.transform(read_table(self, X, reset=False).numbers)
        return (scaled[:, self.kept_] - self.mean_) / self.spread_ @ self.weights_

    def exhibits(self) -> list[Exhibit]:
        """The tests, the scree plot, the variance explained, the loadings, and what is left out."""
        check_is_fitted(self)
        p, (statistic, p_value) = len(self.names_), self.bartlett_
        tests = {
            "KMO": [self.kmo_],
            "Bartlett's chi-square": statistic,
            "Degrees of freedom": p * (p - 1) // 2,
            "p-value": p_value,
            "Rows": self.n_rows_,
            "Indicators": p,
        }
        scree = pd.DataFrame({"Component": np.arange(p) + 1, "Eigenvalue": self.eigenvalues_})
        left_out = [(column_label(name)[0], why) for name, why in self.left_out_.items()]
        variance, loadings = self._factor_tables()
        reading = "A KMO above 0.6 and a small p-value support factor analysis."
        parts: list[tuple] = [
            ("Suitability for factor analysis", pd.DataFrame(tests), reading),
            ("Scree plot", scree, "", "line"),
            ("Variance explained", variance),
            ("Rotated loadings", loadings, "Varimax, with Kaiser's normalisation."),
        ]
        if left_out:
            reasons = pd.DataFrame(left_out, columns=["Indicator", "Reason"])
            parts.append(("Indicators left out of the factors", reasons))
        chinese = dict(map(column_label, [*self.names_, *self.left_out_]))
        return [Exhibit(*part, chinese=chinese) for part in parts]  # type: ignore[misc]

    def _factor_tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        labels = np.array([column_label(name)[0] for name in self.names_])
        factors, squares = [f"F{k + 1}" for k in range(self.loadings_.shape[1])], self.loadings_**2
        variance = {
            "Factor": factors,
            "Share before rotation": self.unrotated_variance_ / len(labels),
            "Share after rotation": squares.mean(axis=0),
            "Cumulative share": squares.mean(axis=0).cumsum(),
            "Strongest indicator": labels[squares.argmax(axis=0)],
        }
        loadings = {
            "Indicator": labels,
            **dict(zip(factors, self.loadings_.T, strict=True)),
            "Communality": squares.sum(axis=1),
            "KMO": self.kmo_by_column_,
        }
        by_factor = np.lexsort([-squares.max(axis=1), squares.argmax(axis=1)])
        return pd.DataFrame(variance), pd.DataFrame(loadings).iloc[by_factor]
