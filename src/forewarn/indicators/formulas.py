"""Evaluates indicator formulas over a table of firm-years."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.indicators.registry import Indicator
from forewarn.indicators.reports import PublicReports
from forewarn.tables import ITEMS, KEY, years_earlier

VIEWS = ("interim", "year_ago", "quarter_before", "q3", "trailing")


class Formulas(dict[str, Any]):
    """The names that a formula can use. An indicator is computed when first asked for.

    ``rows`` holds the keys and ``at_risk``. ``supplied`` has the vendor's values, which win over
    computed ones, and ``tables`` any further names, all on the index of ``rows``.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        reports: PublicReports,
        indicators: Mapping[str, Indicator],
        supplied: pd.DataFrame,
        **tables: pd.DataFrame,
    ) -> None:
        self._rows, self._reports = rows, reports
        self._indicators, self._supplied = indicators, supplied
        self._keys = pd.MultiIndex.from_frame(rows[KEY])
        self._earlier: dict[int, np.ndarray] = {}
        super().__init__(tables | self._functions())

    def __missing__(self, name: str) -> Any:
        if name in ITEMS:
            return self._reports.annual[name]
        if name in VIEWS:
            return getattr(self._reports, name)
        if name not in self._indicators:
            return self._supplied[name]
        self[name] = self._compute(self._indicators[name])
        return self[name]

    def _compute(self, indicator: Indicator) -> pd.Series:
        try:
            # Formulas come from the package and the project's own settings, never from data.
            with np.errstate(all="ignore"):
                result = eval(indicator.formula, {"__builtins__": {}}, self)
            values = pd.Series(result, index=self._rows.index, dtype=float)
        except (SyntaxError, NameError, AttributeError, TypeError, RecursionError) as error:
            raise ForewarnError(
                f"The formula of indicator '{indicator.id}' ({indicator.formula}) does not work: "
                f"{error}. docs/indicators.md lists the items and functions that it can use."
            ) from error
        values = values.where(np.isfinite(values))
        if indicator.id in self._supplied:
            return self._supplied[indicator.id].astype(float).fillna(values)
        return values

    def _prior(self, values: pd.Series, years: int = 1) -> pd.Series:
        if years < 1:
            raise TypeError("prior() looks back, so it needs 1 year or more")
        if years not in self._earlier:
            self._earlier[years] = self._keys.get_indexer(years_earlier(self._keys, years))
        found = self._earlier[years]
        return pd.Series(values.to_numpy(float)[found], index=values.index).where(found >= 0)

    def _zero(self, values: pd.Series) -> pd.Series:
        """A blank line means zero, but only in years in which the source has that line."""
        reported = values.notna().groupby(self._rows["fiscal_year"]).transform("any")
        return values.mask(values.isna() & reported, 0.0)

    def _percentile(self, values: pd.Series) -> pd.Series:
        among_at_risk = values.where(self._rows["at_risk"])
        return among_at_risk.groupby(self._rows["fiscal_year"]).rank(pct=True)

    def _functions(self) -> dict[str, Callable[..., Any]]:
        return {
            "prior": self._prior,
            "zero": self._zero,
            "percentile": self._percentile,
            "growth": lambda x: x / self._prior(x).where(lambda before: before > 0) - 1,
            "positive": lambda x: x.where(x > 0),
            "negative": lambda x: (x < 0).astype(float).where(x.notna()),
            "either": lambda *xs: reduce(pd.Series.fillna, xs),
            "total": lambda *xs: reduce(lambda a, b: a.add(b, fill_value=0), xs),
            "highest": lambda *xs: reduce(np.fmax, xs),
            "lowest": lambda *xs: reduce(np.fmin, xs),
            "where": lambda test, x, other: x.where(test, other),
            "log": np.log,
            "abs": np.abs,
        }
