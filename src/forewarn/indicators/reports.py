"""The statements that are public on each firm-year's scoring date."""

from functools import cached_property

import numpy as np
import pandas as pd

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
    items = statements.reindex(columns=list(ITEMS))
    for item, identity in IDENTITIES.items():
        items[item] = items[item].fillna(items.eval(identity, engine="python"))
    return items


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
        ends = statements["period_end"].dt
        self._periods = pd.MultiIndex.from_arrays([statements["firm_id"], ends.year, ends.month])
        items = with_identities(statements)
        # Position -1, which means "no such report", reads this last row of blanks.
        self._values = np.vstack([items.to_numpy(float), np.full(len(ITEMS), np.nan)])

    def _positions(self, years_later: int, month: int | np.ndarray) -> np.ndarray:
        months = np.broadcast_to(month, len(self._keys))
        wanted = [self._keys["firm_id"], self._keys["fiscal_year"] + years_later, months]
        found = self._periods.get_indexer(pd.MultiIndex.from_arrays(wanted))
        exists = found >= 0
        late = self._available_on[found[exists]] > self._scored_on[exists]
        found[np.flatnonzero(exists)[late]] = -1
        return found

    def report(self, years_later: int, month: int | np.ndarray) -> pd.DataFrame:
        """The report for the period ending in ``month`` of the fiscal year plus ``years_later``."""
        values = self._values[self._positions(years_later, month)]
        return pd.DataFrame(values, index=self._keys.index, columns=ITEMS, copy=False)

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
