"""Evaluates indicator formulas over a table of firm-years."""

import ast
from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import Any

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.indicators.registry import Indicator
from forewarn.indicators.reports import PublicReports
from forewarn.rules import Rule
from forewarn.tables import ITEMS, KEY, years_earlier

VIEWS = ("interim", "year_ago", "quarter_before", "q3", "trailing")

# Beyond this a ratio has divided by next to nothing, and would not fit a 32-bit float.
LARGEST = 1e30
# CSMAR's market value may include debt, so a year that has it is not filled up with equity values.
_VENDORS_OWN = ("market_capitalisation", "book_to_market")

_ARITHMETIC = (
    *(ast.Expression, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Name, ast.Load, ast.keyword),
    *(ast.operator, ast.unaryop, ast.cmpop),
)
_FUNCTIONS = (
    *("prior", "zero", "percentile", "growth", "positive", "negative", "either", "total"),
    *("highest", "lowest", "where", "log", "abs"),
)
_FIELDS = {
    **dict.fromkeys(VIEWS, ITEMS),
    "rule": tuple(Rule.model_fields),
    "firm": ("age", "growth_board", "earlier_spells", "years_since_spell", "tests_failed"),
}


def is_arithmetic(formula: str) -> bool:
    """Whether it uses only numbers, operators and the listed names, and so can run no code.

    >>> is_arithmetic("prior(interim.cash) / 2"), is_arithmetic("cash.to_csv('x')")
    (True, False)
    """

    def allowed(node: ast.AST) -> bool:
        match node:
            case ast.Constant(value):
                return isinstance(value, int | float)
            case ast.Call(ast.Name(function)):
                return function in _FUNCTIONS
            case ast.Attribute(ast.Name(prefix), field):
                return field in _FIELDS.get(prefix, ())
            case ast.BinOp(left, ast.Pow() | ast.LShift(), right):
                # A tower of whole numbers would take for ever.
                return any(
                    isinstance(n, ast.Name) for side in (left, right) for n in ast.walk(side)
                )
        return isinstance(node, _ARITHMETIC)

    try:
        return all(map(allowed, ast.walk(ast.parse(formula.strip(), mode="eval"))))
    except SyntaxError, ValueError, RecursionError:
        return False


def years_read(indicators: Mapping[str, Indicator]) -> float:
    """How many earlier rows of a firm its indicators can depend on. Infinite if code could say.

    >>> formulas = {"a": "growth(cash)", "b": "prior(a, 2) - prior(cash)"}
    >>> years_read({k: Indicator(id=k, formula=v, english=k) for k, v in formulas.items()})
    3
    """

    @cache
    def of(name: str) -> float:
        formula = indicators[name].formula.strip()
        return back(ast.parse(formula, mode="eval")) if is_arithmetic(formula) else np.inf

    def back(node: ast.AST) -> float:
        match node:
            case ast.Name(name) if name in indicators and name not in ITEMS:
                return of(name)
            case ast.Call(ast.Name("prior" | "growth"), [values], []):
                return 1 + back(values)
            case ast.Call(ast.Name("prior"), [values, ast.Constant(int(years))], []):
                return years + back(values)
            case ast.Call(ast.Name("prior" | "growth")):
                return np.inf
        return max(map(back, ast.iter_child_nodes(node)), default=0)

    try:
        return max(map(of, indicators), default=0)
    except RecursionError:
        # A circular formula, which gets its message when it is computed.
        return np.inf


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
        super().__init__(tables)

    def __missing__(self, name: str) -> Any:
        if name in ITEMS:
            return self._reports.annual[name]
        if name in VIEWS:
            return getattr(self._reports, name)
        # Kept in here, the methods would make a cycle that holds every table in memory.
        if name in _FUNCTIONS:
            return self._functions()[name]
        if name not in self._indicators:
            return self._supplied[name]
        self[name] = self._compute(self._indicators[name])
        return self[name]

    def _compute(self, indicator: Indicator) -> pd.Series:
        try:
            # Formulas come from the package or the settings. A saved model's are checked first.
            with np.errstate(all="ignore"):
                result = eval(indicator.formula, {"__builtins__": {}}, self)
            values = pd.Series(result, index=self._rows.index, dtype=float)
        except (SyntaxError, NameError, AttributeError, TypeError, RecursionError) as error:
            raise ForewarnError(
                f"The formula of indicator '{indicator.id}' ({indicator.formula}) does not work: "
                f"{error}. docs/indicators.md lists the items and functions that it can use."
            ) from error
        values = values.where(values.abs() < LARGEST)
        if indicator.id not in self._supplied:
            return values
        supplied = self._supplied[indicator.id].astype(float)
        if indicator.id in _VENDORS_OWN:
            return supplied.where(
                supplied.notna().groupby(self._rows["fiscal_year"]).transform("any"), values
            )
        return supplied.fillna(values)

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
        among_at_risk, years = values.where(self._rows["at_risk"]), self._rows["fiscal_year"]
        percentile = among_at_risk.groupby(years).rank(pct=True)
        if "part_filed" in self._rows and (early := self._rows["part_filed"]).any():
            # The few firms that have filed a year are set among all those of the year before.
            peers = np.sort(among_at_risk[years == years[early].min() - 1].dropna())
            own = among_at_risk[early].dropna()
            places = peers.searchsorted(own, "left") + peers.searchsorted(own, "right")
            percentile[own.index] = (places / 2 + 1) / (len(peers) + 1)
        return percentile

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
