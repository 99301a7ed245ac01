"""A firm's last years and quarters, and its distance from each of the exchange's tests."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from forewarn.indicators.reports import PublicReports
from forewarn.reporting.words import Words
from forewarn.rules import TESTS, Rule, distances, limits_in_force
from forewarn.sources.codes import among

PERIODS = 5
FLOWS = ["revenue", "parent_profit"]
BALANCES = ["parent_equity", "cash", "total_liabilities", "short_loans"]
# Interim reports often leave these out.
ANNUAL_BALANCES = ["long_loans", "goodwill"]


class Accounts:
    """The statements of some firms as they were public on one day.

    A firm's years end with its own last annual report. One without any is left out.
    """

    def __init__(self, firm_ids: pd.Series, statements: pd.DataFrame, day: str) -> None:
        self._day = pd.Timestamp(day)
        public = (statements["available_on"] <= self._day) & among(statements["firm_id"], firm_ids)
        year = statements["period_end"].dt.year
        annual = statements["period_end"].dt.month == 12
        last = year.where(public & annual).groupby(statements["firm_id"]).transform("max")
        # The quarters reach back into the year before the last.
        recent = statements[public & (year > last - np.where(annual, PERIODS, 2))]
        rows = recent[["firm_id"]].assign(fiscal_year=last[recent.index], scored_on=self._day)
        self._rows = rows.drop_duplicates(ignore_index=True).astype({"fiscal_year": int})
        self._reports = reports = PublicReports(recent, self._rows)
        self._annual = cache(lambda years_later: reports.report(years_later, 12))

    def years(self, words: Words) -> pd.DataFrame:
        """``firm_id``, ``period``, the items and the ``opinion``, from the earliest year."""
        tables = []
        for back in reversed(range(PERIODS)):
            report = self._annual(-back)
            table = report[[*FLOWS, *BALANCES, *ANNUAL_BALANCES]].assign(
                opinion=words.opinions(report["audit_opinion"], report["audit_disclaimed"])
            )
            tables.append(self._named(table, self._rows["fiscal_year"] - back))
        return pd.concat(tables)

    def quarters(self) -> pd.DataFrame:
        """The same by quarter, with each one's own flows. Empty for a source without quarters."""
        # In quarters from the first of the fiscal year.
        latest = 3 + self._reports.latest_month // 3
        counts = [latest - back for back in reversed(range(PERIODS + 1))]
        reports = [
            self._reports.report(n // 4, 3 * (n % 4 + 1))[[*FLOWS, *BALANCES]] for n in counts
        ]
        tables = []
        for n, report, before in zip(counts[1:], reports[1:], reports, strict=False):
            flows = report[FLOWS] - before[FLOWS].mask(pd.Series(n % 4 == 0), 0, axis=0)
            year, quarter = self._rows["fiscal_year"] + n // 4, pd.Series(n % 4 + 1)
            period = year.astype("str") + "Q" + quarter.astype("str")
            tables.append(self._named(report.assign(**flows), period))
        table = pd.concat(tables)
        interim = table[~table["period"].str.endswith("Q4")].dropna(
            subset=[*FLOWS, *BALANCES], how="all"
        )
        return table[among(table["firm_id"], interim["firm_id"])]

    def _named(self, table: pd.DataFrame, period: pd.Series) -> pd.DataFrame:
        return pd.concat([self._rows["firm_id"], period.rename("period"), table], axis=1)

    def tests(self, firms: pd.DataFrame, rules: Sequence[Rule], words: Words) -> pd.DataFrame:
        """The ``distances`` of the last annual report, with the ``test`` and ``opinion`` in words.

        Any further test that the next report will meet follows, with the year ``since`` when.
        """
        facts = self._rows.merge(firms, how="left", on="firm_id")
        year = facts["fiscal_year"]
        listed = year - facts["listed_on"].dt.year

        def measured(later: int) -> pd.DataFrame:
            limits = limits_in_force(rules, facts["board"], year + later, self._day)
            table = distances(limits, self._annual, listed + later)
            own = facts.loc[table.index]
            since = (own["fiscal_year"] + later).to_numpy() if later else np.nan
            return table.assign(firm_id=own["firm_id"].to_numpy(), since=since)

        table = pd.concat([measured(0), measured(1)]).drop_duplicates(["firm_id", "test", "limit"])
        disclaimed = self._annual(0)["audit_disclaimed"].to_numpy()[table.index]
        table = table.reset_index(drop=True)
        opinions = words.opinions(table["value"], pd.Series(disclaimed))
        names = {test: words(f"test_{test}") for test in TESTS}
        return table.assign(
            test=table["test"].map(names), opinion=opinions.where(table["unit"] == "opinion")
        )
