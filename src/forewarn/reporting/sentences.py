"""A reason as a sentence that can be quoted, with the amounts behind the ratio.

The sentences are in ``translations/reasons.yml``. ``reason_low_roa`` speaks of a firm whose ``roa``
is low, which also says that low is the risky side, and ``reason_low_roa_negative`` of one whose
value is under zero. Their braces name statement items, as ``{interim_revenue}``.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from string import Formatter

import pandas as pd

from forewarn.columns import FINANCIAL, Column
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.indicators.reports import PublicReports
from forewarn.reporting.words import Words

SIDES = {"low": -1, "high": 1}
_AMOUNT = re.compile(r"(minus_)?(?:(prior|interim|year_ago|trailing)_)?(\w+)")
_DERIVED = {
    "gross_profit": "revenue - cost_of_sales",
    "short_debt": "short_loans.fillna(0) + current_debt_due.fillna(0)",
}


@dataclass
class Sentences:
    """``reports`` and the ``values`` of every method have the rows of ``keys``, in their order."""

    keys: pd.DataFrame
    reports: PublicReports
    words: Words
    in_yuan: bool

    def risky_side(self, column: str) -> int:
        """1 or -1 for an input that has sentences of its own, else 0."""
        stems = ((side, self._stem(column, name)) for name, side in SIDES.items())
        return next(
            (s for s, key in stems if key in self.words or f"{key}_negative" in self.words), 0
        )

    def _stem(self, column: str, side: str) -> str:
        feature_set, name, lag, _ = Column.parse(column)
        return f"reason_{side}_{name}" if feature_set == FINANCIAL and not lag else ""

    def keys_for(self, column: str, values: pd.Series) -> pd.Series:
        """The key of each row's own sentence. Missing if there is none, or it lacks an amount."""
        keys = pd.Series(None, values.index, dtype=object)
        for stem in (self._stem(column, side) for side in SIDES):
            for key in (k for k in (stem, f"{stem}_negative") if k in self.words):
                fits = values.notna() if key == stem else values < 0
                whole = self._amounts(key).notna().all(axis=1).to_numpy()
                keys = keys.mask(fits, None).mask(fits & whole, key)
        return keys

    def _amounts(self, key: str) -> pd.DataFrame:
        fields = {field for _, field, *_ in Formatter().parse(self.words.template(key)) if field}
        names = fields - {"name", "value", "median", "year", "period", "event"}
        return pd.DataFrame({name: self._amount(name) for name in names}, self.keys.index)

    def _amount(self, field: str) -> pd.Series:
        minus, view, item = _AMOUNT.findall(field)[0]
        report = self._prior if view == "prior" else getattr(self.reports, view or "annual")
        amount = report.eval(_DERIVED[item], engine="python") if item in _DERIVED else report[item]
        return -amount if minus else amount

    @cached_property
    def _prior(self) -> pd.DataFrame:
        return self.reports.report(-1, 12)

    @cached_property
    def _dates(self) -> pd.DataFrame:
        year, months = self.keys["fiscal_year"], self.reports.latest_month
        periods = map(self.words.year_to_date, year + 1, months)
        return pd.DataFrame({"year": year, "period": list(periods)})

    def value(self, column: str, values: pd.Series) -> pd.Series:
        """The values as text. Only the statements tell a disclaimer from an adverse opinion."""
        _, name, lag, _ = Column.parse(column)
        if name != "audit_grade":
            return self.words.values(column, values)
        return self.words.opinions(values, self.reports.report(-lag, 12)["audit_disclaimed"])

    def write(self, column: str, rows: pd.DataFrame) -> pd.Series:
        """``rows`` are some of ``keys``, with ``key`` and, as text, ``name, value, median``."""
        if column == TOKENS_COLUMN:
            return pd.Series(self.words("reason_documents"), rows.index)
        plain = rows["median"].isna().map({True: "reason_alone", False: "reason"})
        written = []
        for key, own in rows.groupby(rows["key"].fillna(plain)):
            amounts = self._amounts(key).loc[own.index].map(self.words.money, in_yuan=self.in_yuan)
            fields = {name: values.tolist() for name, values in (*own.items(), *amounts.items())}
            fields |= {name: values[own.index].tolist() for name, values in self._dates.items()}
            filled = (
                dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)
            )
            written.append(pd.Series([self.words(key, **row) for row in filled], own.index))
        return pd.concat(written)
