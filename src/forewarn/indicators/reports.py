"""The statements that are public on each firm-year's scoring date."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.extensions import take

from forewarn.rules import TESTED_ITEMS
from forewarn.tables import FLOW_ITEMS, ITEMS, date_in_year

# An item that the source lacks follows from others. Earlier entries may feed later ones.
IDENTITIES = {
    "revenue": "total_revenue",
    "total_revenue": "revenue",
    "equity": "total_assets - total_liabilities",
    "parent_equity": "equity",
    "net_profit": "parent_profit",
    "parent_profit": "net_profit",
    "noncurrent_liabilities": "total_liabilities - current_liabilities",
    "retained_earnings": "surplus_reserve.fillna(0) + undistributed_profit",
    "ebit": "net_profit + income_tax.fillna(0) + finance_expense",
}


def scoring_dates(fiscal_year: pd.Series, scoring_date: str) -> pd.Series:
    """The day on which each fiscal year is scored."""
    return date_in_year(fiscal_year + 1, scoring_date)


def with_identities(statements: pd.DataFrame) -> pd.DataFrame:
    """Every item, derived from others where the source lacks it."""
    given = {name: statements.get(name, np.nan) for name in ITEMS}
    items = pd.DataFrame(given, statements.index, copy=False)
    for item, identity in IDENTITIES.items():
        items[item] = items[item].fillna(items.eval(identity, engine="python"))
    return items


def _period(firm: np.ndarray, year: np.ndarray, month: ArrayLike) -> np.ndarray:
    return (firm * 10_000 + year) * 100 + np.asarray(month)


class PublicReports:
    """Looks up reports for each (firm_id, fiscal_year), hiding those not yet published.

    Every formula reads statements through this class, so this is the one place where a later
    figure could get in. Each view has one row per key and one column per item.

    ``rows`` hold ``firm_id``, ``fiscal_year`` and the day on which each is ``scored_on``. Interim
    reports for periods beyond the month ``through`` are left aside.
    """

    def __init__(self, statements: pd.DataFrame, rows: pd.DataFrame, through: int = 9) -> None:
        self._keys, self._through = rows, through
        self._scored_on = rows["scored_on"].to_numpy()
        self._available_on = statements["available_on"].to_numpy()
        self._items = {
            name: own.to_numpy(float) for name, own in with_identities(statements).items()
        }
        # A firm's period as one number, which is far quicker to look up than a triple.
        firm, firms = pd.factorize(statements["firm_id"])
        ends = statements["period_end"].dt
        self._periods = pd.Index(_period(firm, ends.year.to_numpy(), ends.month.to_numpy()))
        self._firm = firms.get_indexer(rows["firm_id"])

    def _positions(self, years_later: ArrayLike, month: ArrayLike) -> np.ndarray:
        """Where each row's report stands among the statements, or -1."""
        year = self._keys["fiscal_year"].to_numpy(int) + np.asarray(years_later)
        found = self._periods.get_indexer(_period(self._firm, year, month))
        exists = found >= 0
        late = self._available_on[found[exists]] > self._scored_on[exists]
        found[np.flatnonzero(exists)[late]] = -1
        return found

    def report(
        self, years_later: ArrayLike, month: ArrayLike, items: Sequence[str] = ITEMS
    ) -> pd.DataFrame:
        """The report for the period ending in ``month`` of the fiscal year plus ``years_later``."""
        found = self._positions(years_later, month)
        values = {name: take(self._items[name], found, allow_fill=True) for name in items}
        return pd.DataFrame(values, self._keys.index, copy=False)

    def tested(self, years_later: ArrayLike) -> pd.DataFrame:
        """As much of an annual report as the exchanges' tests read."""
        return self.report(years_later, 12, TESTED_ITEMS)

    @cached_property
    def latest_month(self) -> np.ndarray:
        """The month that ends the latest public interim report of the next year, or 0."""
        months = range(0, self._through + 1, 3)
        return np.max([month * (self._positions(1, month) >= 0) for month in months], axis=0)

    @cached_property
    def annual(self) -> pd.DataFrame:
        return self.report(0, 12)

    @cached_property
    def interim(self) -> pd.DataFrame:
        return self.report(1, self.latest_month)

    @cached_property
    def year_ago(self) -> pd.DataFrame:
        return self.report(0, self.latest_month)

    @cached_property
    def quarter_before(self) -> pd.DataFrame:
        return self.report(1, self.latest_month - 3)

    @cached_property
    def q3(self) -> pd.DataFrame:
        return self.report(0, 9)

    @cached_property
    def trailing(self) -> pd.DataFrame:
        """Flows over the twelve months to the latest interim report, else the annual ones."""
        annual = self.annual[list(FLOW_ITEMS)]
        return (annual + self.interim[annual.columns] - self.year_ago[annual.columns]).fillna(
            annual
        )
