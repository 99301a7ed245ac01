"""A reason as a sentence that can be quoted, with the amounts behind the ratio.

The sentences are in ``translations/reasons.yml``. ``reason_low_roa`` speaks of a firm whose ``roa``
is low, which also says that low is the risky side, and ``reason_low_roa_negative`` of one whose
value is under zero. Their braces name statement items, as ``{interim_revenue}``.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from string import Formatter

import pandas as pd

from forewarn.columns import FINANCIAL, Column
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.indicators.registry import RISKIER
from forewarn.indicators.reports import PublicReports
from forewarn.reporting.topics import topic_of
from forewarn.reporting.words import Words

SIDES = {"low": -1, "high": 1}
_AMOUNT = re.compile(r"(minus_)?(?:(prior|interim|year_ago|trailing)_)?(\w+)")
_DERIVED = {
    "gross_profit": "revenue - cost_of_sales",
    "short_debt": "short_loans.fillna(0) + current_debt_due.fillna(0)",
}


@dataclass
class Sentences:
    """``reports`` and ``told`` have the rows of ``keys``, in their order.

    ``told`` has a column of sentences for each measure of a dated signal, as ``pledges_count``.
    """

    keys: pd.DataFrame
    reports: PublicReports
    words: Words
    in_yuan: bool
    told: pd.DataFrame = field(default_factory=pd.DataFrame)

    def topic(self, column: str) -> str:
        """A signal's measures are one topic."""
        name = Column.parse(column).name
        return topic_of(name.rpartition("_")[0] if name in self.told else column)

    def risky_side(self, column: str) -> int:
        """1 if high is risky, -1 if low is, and 0 where neither sentences nor definitions say."""
        for name, side in SIDES.items():
            stem = self._stem(column, name)
            if stem in self.words or f"{stem}_negative" in self.words:
                return side
        return SIDES.get(RISKIER.get(Column.parse(column).name, ""), 0)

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
        fields = {name for _, name, *_ in Formatter().parse(self.words.template(key)) if name}
        names = fields - {"name", "value", "median", "year", "period", "event"}
        return pd.DataFrame({name: self._amount(name) for name in names}, self.keys.index)

    def _amount(self, name: str) -> pd.Series:
        minus, view, item = _AMOUNT.findall(name)[0]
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
        _, name, lag, _ = Column.parse(column)
        sentences = pd.concat(written)
        if name in self.told and not lag:
            return (self.told[name][rows.index] + self.words("full_stop")).fillna(sentences)
        return sentences
