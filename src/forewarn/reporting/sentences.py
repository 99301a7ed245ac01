"""A reason as a sentence that can be quoted, with the amounts behind the ratio.

The sentences are in ``translations/reasons.yml``. ``reason_low_roa`` speaks of a firm whose ``roa``
is low, which also says that low is the risky side, and ``reason_low_roa_negative`` of one whose
value is under zero. Their braces name statement items, as ``{interim_revenue}``.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from string import Formatter

import numpy as np
import pandas as pd

from forewarn.columns import FINANCIAL, Column
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.indicators.registry import RISKIER
from forewarn.indicators.reports import PublicReports
from forewarn.reporting.topics import topic_of
from forewarn.reporting.words import Words, wording

_SIDES = {"low": -1, "high": 1}
_KEY = re.compile(r"reason_(low|high)_(\w+?)(?:_negative)?")
_AMOUNT = re.compile(r"(minus_)?(?:(prior|earlier|interim|year_ago|trailing)_)?(\w+)")
_YEARS_BACK = {"": 0, "prior": 1, "earlier": 2}
_DERIVED = {
    "gross_profit": "revenue - cost_of_sales",
    "short_debt": "short_loans.fillna(0) + current_debt_due.fillna(0)",
}
# The risky side of ratios that have neither a sentence nor a side in their definition.
_ALSO_RISKY = {
    "low": "quick_ratio cash_ratio working_capital_share receivables_turnover inventory_turnover "
    "payables_turnover revenue_per_share operating_cash_per_share liquid_share short_debt_cover "
    "working_capital_change sales_cash_ratio three_year_revenue_growth market_capitalisation "
    "market_to_current_liabilities market_to_debt market_cover_growth nine_month_roa "
    "fourth_quarter_revenue_growth fourth_quarter_gross_profit interim_cash_share interim_turnover",
    "high": "operating_cycle inventory_days receivables_days total_cost_ratio impairment_ratio "
    "earlier_roa_range cost_ratio_change receivables_change borrowing_cost finance_to_assets "
    "admin_burden interim_cost_ratio interim_cost_ratio_change interim_finance_burden "
    "interim_other_receivables interim_short_loans",
}


@cache
def risky_sides() -> dict[str, int]:
    """By indicator, 1 if high is risky and -1 if low is. One that can be read either way is absent.

    >>> [risky_sides().get(name) for name in ("debt_ratio", "cash_share", "price_to_earnings")]
    [1, -1, None]
    """
    named = {name: side for side, names in _ALSO_RISKY.items() for name in names.split()} | RISKIER
    named |= {key[2]: key[1] for key in map(_KEY.fullmatch, wording()["words"]) if key}
    return {name: _SIDES[side] for name, side in named.items() if side in _SIDES}


class Sentences:
    """Speaks of the rows of ``told``, by their position. ``reports`` has the same rows.

    ``told`` has their ``fiscal_year``, and a column of sentences for each measure of a dated
    signal, as ``pledges_count``.
    """

    def __init__(
        self, told: pd.DataFrame, reports: PublicReports, words: Words, in_yuan: bool
    ) -> None:
        self.words, self._told, self._reports, self._in_yuan = words, told, reports, in_yuan
        self._annual = cache(lambda years_back: reports.report(-years_back, 12))
        self._amounts = cache(self._find_amounts)
        self._years = told["fiscal_year"].tolist()
        self._periods = [
            words.year_to_date(year + 1, month)
            for year, month in zip(self._years, reports.latest_month.tolist(), strict=True)
        ]

    def _signal(self, name: str) -> bool:
        return name in self._told and name not in ("firm_id", "fiscal_year")

    def topic(self, column: str) -> str:
        """A signal's measures are one topic."""
        name = Column.parse(column).name
        return topic_of(name.rpartition("_")[0] if self._signal(name) else column)

    def keys_for(self, column: str, values: np.ndarray) -> np.ndarray:
        """The key of each row's own sentence. Empty if there is none, or it lacks an amount."""
        feature_set, name, lag, _ = Column.parse(column)
        keys = np.full(len(values), "", object)
        for side in _SIDES if feature_set == FINANCIAL and not lag else ():
            stem = f"reason_{side}_{name}"
            for key, fits in {stem: ~np.isnan(values), f"{stem}_negative": values < 0}.items():
                if key in self.words:
                    lacking = np.isnan(np.array([*self._amounts(key).values()])).any(axis=0)
                    keys[fits] = ""
                    keys[fits & ~lacking] = key
        return keys

    def _find_amounts(self, key: str) -> dict[str, np.ndarray]:
        fields = {name for _, name, *_ in Formatter().parse(self.words.template(key)) if name}
        names = fields - {"name", "value", "median", "year", "period", "event"}
        return {name: self._amount(name) for name in names}

    def _amount(self, name: str) -> np.ndarray:
        minus, view, item = _AMOUNT.findall(name)[0]
        annual = view in _YEARS_BACK
        report = self._annual(_YEARS_BACK[view]) if annual else getattr(self._reports, view)
        amount = report.eval(_DERIVED[item], engine="python") if item in _DERIVED else report[item]
        return amount.to_numpy() * (-1 if minus else 1)

    def names(self, column: str, rows: np.ndarray) -> list[str]:
        """An input of an earlier year is named with that year."""
        name, lag = self.words.name(column), Column.parse(column).lag
        if not lag:
            return [name] * len(rows)
        return [self.words("in_year", name=name, year=self._years[row] - lag) for row in rows]

    def values(self, column: str, rows: np.ndarray, values: np.ndarray) -> Sequence[str | None]:
        """As text. Only the statements tell a disclaimer from an adverse opinion."""
        _, name, lag, _ = Column.parse(column)
        if name == "audit_grade":
            disclaimed = self._annual(lag)["audit_disclaimed"].to_numpy()[rows]
            return self.words.opinions(pd.Series(values), pd.Series(disclaimed)).tolist()
        return [None] * len(rows) if column == TOKENS_COLUMN else self.words.values(column, values)

    def write(self, column: str, row: int, key: str, texts: Mapping[str, str | None]) -> str:
        """``texts`` are the input's ``name``, its ``value`` and the peers' ``median``."""
        if key:
            amounts = {
                name: self.words.money(float(values[row]), self._in_yuan)
                for name, values in self._amounts(key).items()
            }
            dates = {"year": self._years[row], "period": self._periods[row]}
            return self.words(key, **texts, **amounts, **dates)
        if column == TOKENS_COLUMN:
            return self.words("reason_documents")
        _, name, lag, _ = Column.parse(column)
        if self._signal(name) and not lag and pd.notna(said := self._told[name].iat[row]):
            return said + self.words("full_stop")
        if self.words.unit(column) == "flag":
            return self.words("reason_flag", **texts)
        return self.words("reason" if texts["median"] else "reason_alone", **texts)
