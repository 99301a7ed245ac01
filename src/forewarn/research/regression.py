"""The regression table of a paper: the event on chosen variables, in nested columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from forewarn.exhibits import Exhibit
from forewarn.indicators import INDICATORS, Indicator
from forewarn.panel.labels import HORIZONS, label
from forewarn.reporting.config import Language
from forewarn.reporting.watchlist import readers_words
from forewarn.reporting.words import Words
from forewarn.research.booklet import Booklet
from forewarn.research.booklet.layout import figure, stars
from forewarn.research.config import RegressionConfig
from forewarn.research.description import Description, no_forecast, panel_name, source_notes
from forewarn.research.matching import Matching
from forewarn.research.regression_sample import (
    CONTROL,
    DURATION,
    INDUSTRY,
    VARIABLE,
    YEAR,
    RegressionSample,
    choose_roles,
    context_of,
)
from forewarn.research.variables import Tables, values_of, winsorised
from forewarn.sources.signal_config import SignalTable
from forewarn.tables import KEY, Provenance

# The roles that each column of the table holds. A hazard's duration is in all of them.
_COLUMNS = (
    {CONTROL, YEAR, INDUSTRY},
    {VARIABLE},
    {VARIABLE, CONTROL},
    {VARIABLE, CONTROL, YEAR, INDUSTRY},
)


@dataclass(frozen=True)
class Regression:
    """What ``regress`` found.

    Attributes
    ----------
    coefficients
        A row per ``horizon``, ``column`` of the table and ``term``: ``role``, ``coefficient``,
        ``std_error``, ``z``, ``p``, and the same four of the average marginal effect.
    fits
        A row per ``horizon`` and ``column``: ``rows``, ``events``, ``firms``, ``log_likelihood``,
        ``pseudo_r2`` and ``joint_p``, which tests all of the variables at once.
    tables
        The regression and the tables that describe its sample. ``tables.save(path)`` writes them.
    """

    coefficients: pd.DataFrame
    fits: pd.DataFrame
    tables: Booklet

    def _repr_html_(self) -> str:
        return self.tables._repr_html_()


def regression_booklet(
    exhibits: Sequence[Exhibit], provenance: Provenance, language: Language
) -> Booklet:
    words = Words(language)
    notes = [words("regression_reading"), *source_notes(provenance, words)]
    return Booklet(words("regression_booklet"), exhibits, notes, provenance.simulated, language)


def _number(value: float) -> str:
    """
    >>> _number(-1.23456), _number(0.004321), _number(1.5e-10)
    ('−1.235', '0.0043', '1.50e−10')
    """
    if 0 < abs(value) < 0.0001:
        return f"{value:.2e}".replace("-", "−")
    return figure(value, 3 if abs(value) >= 0.1 else 4)


class _Table:
    """The nested fits of one sample. Columns that would be empty or alike are left out."""

    def __init__(self, sample: RegressionSample, config: RegressionConfig, words: Words) -> None:
        self._sample, self._config, self._words = sample, config, words
        present = frozenset(sample.about["role"])
        self._roles = [roles for roles in dict.fromkeys(present & c for c in _COLUMNS) if roles]
        fitted = [sample.fit(set(roles)) for roles in self._roles]
        self._terms, self._fits = zip(*fitted, strict=True)

    def coefficients(self) -> pd.DataFrame:
        numbered = [terms.assign(column=n) for n, terms in enumerate(self._terms, 1)]
        return pd.concat(numbered).drop(columns=["source", "title"])

    def fits(self) -> pd.DataFrame:
        return pd.DataFrame([{"column": n} | fit for n, fit in enumerate(self._fits, 1)])

    def _estimates(self, terms: pd.DataFrame, estimate: str, prefix: str = "") -> list[str]:
        """Two cells for each term of the fullest column: the estimate, and its precision below."""
        cells = []
        for _, term in terms.reindex(self._terms[-1].index).iterrows():
            if pd.isna(term[estimate]):
                cells += ["", ""]
                continue
            below = figure(term[prefix + "z"], 2)
            if self._config.parentheses == "std_error":
                below = _number(term[prefix + "std_error"])
            cells += [_number(term[estimate]) + stars(term[prefix + "p"]), f"({below})"]
        return cells

    def _foot(self, roles: frozenset[str], fit: Mapping[str, float]) -> dict[str, str]:
        words = self._words
        foot = {
            f"{role}_effects": words("regression_yes" if role in roles else "regression_no")
            for role in (YEAR, INDUSTRY)
            if role in self._roles[-1]
        }
        foot |= {key: figure(fit[key], 0) for key in ("rows", "events", "firms")}
        foot["log_likelihood"] = figure(fit["log_likelihood"], 1)
        foot["pseudo_r2"] = figure(fit["pseudo_r2"], 3)
        if (self._terms[-1]["role"] == VARIABLE).sum() > 1:
            foot["joint_p"] = "<0.001" if fit["joint_p"] < 0.001 else figure(fit["joint_p"], 3)
        return {words(f"regression_{key}"): text for key, text in foot.items()}

    def cells(self) -> pd.DataFrame:
        words, full = self._words, self._terms[-1]
        feet = list(map(self._foot, self._roles, self._fits, strict=True))
        titles = [text for title in full["title"] for text in (title, "")]
        table = {words("thesis_variable"): [*titles, *feet[0]]}
        for number, (terms, foot) in enumerate(zip(self._terms, feet, strict=True), 1):
            table[f"({number})"] = [*self._estimates(terms, "coefficient"), *foot.values()]
        effects = self._estimates(full, "marginal_effect", "marginal_")
        table[words("regression_marginal", column=len(feet))] = effects + [""] * len(feet[0])
        return pd.DataFrame(table)

    def notes(self) -> list[str]:
        words, config = self._words, self._config
        notes = [
            words(f"regression_{config.model}_note"),
            words(f"regression_{config.parentheses}"),
        ]
        notes += [words("thesis_stars"), words("regression_measures")]
        if config.winsorise:
            notes.append(words("thesis_winsorised", percent=100 * config.winsorise))
        return notes + self._sample.notes


def _exhibits(
    table: _Table,
    sample: RegressionSample,
    config: RegressionConfig,
    provenance: Provenance,
    matching: Matching | None,
    caveat: str,
    words: Words,
) -> list[Exhibit]:
    """The regression, and then the tables that describe its rows."""
    title = words(f"regression_{config.model}", panel=sample.name)
    title = matching.titled(title, words) if matching else title
    shown = [Exhibit(title, table.cells(), " ".join([*table.notes(), caveat]).strip())]
    numbers = sample.values.select_dtypes("number").drop(columns=DURATION, errors="ignore")
    if not numbers.empty:
        described = Description(
            sample.name, sample.rows, numbers, words, config.winsorise, matching
        )
        shown += [
            described.statistics(),
            described.correlations(),
            described.differences(provenance),
        ]
    return shown + sample.balance


def regress(
    config: RegressionConfig,
    *,
    outcomes: pd.DataFrame,
    tables: Tables,
    firms: pd.DataFrame,
    provenance: Provenance,
    horizons: Iterable[int] = HORIZONS,
    indicators: Mapping[str, Indicator] = INDICATORS,
    signals: Sequence[SignalTable] = (),
    language: Language = "en",
) -> Regression:
    """A logit or discrete-time hazard of the event on the chosen variables and controls.

    The fit is in sample: it shows an association, where ``ablate`` tests a forecast.

    Parameters
    ----------
    config
        The variables, controls, effects and matching.
    outcomes
        What followed each at-risk firm-year, as in the dataset of that name.
    tables
        A firm-year table for each feature set: ``financial``, and perhaps ``sentiment``.
    firms
        Gives each firm's ``industry``.
    provenance
        Of the labels.
    horizons
        Those of the run. Of all five, only the headline one is taken unless ``config`` says so.
    indicators
        The bundled indicators and the user's, by id.
    signals
        The entries of ``sources.signals``, which give their columns' titles.
    language
        Of the tables.
    """
    words = readers_words(language, indicators, signals, provenance.event == "st")
    outcomes = outcomes.reset_index(drop=True)
    chosen = choose_roles(config, tables, indicators)
    values = values_of(list(chosen), outcomes, tables)
    context = context_of(config, outcomes, tables, firms, provenance.dated)
    roles = {str(column): role for column, role in chosen.items()} | {c: c for c in context}
    matching = Matching.of(config, tables, firms, indicators, "regression")
    coefficients, fits, exhibits = [], [], []
    for horizon in config.tested_horizons(horizons, provenance):
        rows = outcomes[KEY].assign(label=label(outcomes, horizon)).dropna(subset="label")
        clipped = winsorised(values.loc[rows.index], config.winsorise).join(context)
        name = words.phrase(panel_name(horizon, provenance))
        sample = RegressionSample(name, rows, clipped, roles, matching, words)
        table = _Table(sample, config, words)
        coefficients.append(table.coefficients().assign(horizon=horizon))
        fits.append(table.fits().assign(horizon=horizon))
        caveat = words("thesis_no_forecast") * no_forecast(horizon, provenance)
        exhibits += _exhibits(table, sample, config, provenance, matching, caveat, words)
    return Regression(
        pd.concat(coefficients).set_index(["horizon", "column", "term"]).reset_index(),
        pd.concat(fits).set_index(["horizon", "column"]).reset_index(),
        regression_booklet(exhibits, provenance, language),
    )
