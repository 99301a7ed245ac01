"""The ranges of stock codes that a list of events leaves out, such as a board or a cut-off end."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forewarn.rules import TESTS, Rule, exchange_rules, limits_in_force
from forewarn.sources.codes import among
from forewarn.sources.events.gaps import UNLIKELY
from forewarn.sources.events.rule_labels import tested_reports
from forewarn.sources.events.spells import Labels
from forewarn.tables import DESIGNATED, KEY

# Designations are rare soon after listing, and level off at about this age.
MATURE = 6
# A range is missing if chance would leave one so empty in fewer than one source in this many.
ODDS = 100
# Where this share of the designated firms follow one another, a sample has numbered them by class.
IN_A_ROW = 0.9
RANGES_NAMED = 3


@dataclass(frozen=True)
class Exposure:
    """What says how likely each firm was to be designated. ``periods`` are those of all reports."""

    firms: pd.DataFrame
    statements: pd.DataFrame
    periods: pd.DataFrame
    rules: Sequence[Rule] | None

    def firm_years(self, recorded: pd.DataFrame) -> pd.DataFrame:
        """The listed firms' years under some test, in the ``recorded`` years of their exchange.

        Each has the firm's ``age``, and whether its report ``failed``: 1, 0, or -1 if unknown.
        """
        reported = self.periods["period_end"].dt.year.groupby(self.periods["firm_id"])
        firms = self.firms.join(reported.agg(["min", "max"]), on="firm_id")
        rows = firms.merge(recorded, on="exchange")
        year, listed = rows["fiscal_year"], rows["listed_on"].dt.year
        age = year - listed.fillna(rows["min"])
        # A firm that no stock list has is known to be there only while it reports.
        gone = (year >= rows["left_on"].dt.year) | (listed.isna() & (year > rows["max"]))
        rules = exchange_rules() if self.rules is None else self.rules
        limits = limits_in_force(rules, rows["board"], year)
        # Without the day of listing, nothing says whether a young firm is spared.
        ruled = limits[list(TESTS)].any(axis=1) & (listed.notna() | (limits["grace_years"] == 0))
        rows = rows[KEY].assign(age=age.clip(upper=MATURE))[(age >= 0) & ~gone & ruled]
        tested = tested_reports(self.statements, self.firms, rules).query("decided")
        rows = rows.merge(tested[KEY].assign(failed=tested["after"].astype(int)), how="left")
        return rows.fillna({"failed": -1})


def _due(labels: Labels, records: pd.DataFrame, exposure: Exposure) -> pd.Series:
    """For each firm, minus the log of its chance to escape designation, as the source's others do.

    While that chance is high, this is the number of designations that were due.
    """
    year = records["date"].dt.year
    recorded = records[["firm_id"]].assign(fiscal_year=year - 1)[year <= labels.observed_through]
    recorded = recorded.merge(exposure.firms[["firm_id", "exchange"]].dropna())
    rows = exposure.firm_years(recorded[["exchange", "fiscal_year"]].drop_duplicates())
    designated = labels.events[labels.events["kind"] == DESIGNATED]
    first = designated.groupby("firm_id")["date"].min().dt.year.reindex(rows["firm_id"])
    wait = first.to_numpy(float) - (rows["fiscal_year"] + 1)
    rows = rows.assign(hit=wait == 0)[~(wait < 0) & among(rows["firm_id"], labels.covered)]
    alike = rows.groupby(["age", "failed"])["hit"]
    rate = alike.transform("sum") / (alike.transform("size") + 1)
    # Where no test failed, a range can be sounder than the market, as the blue chips' is.
    rate = rate.where(rows["failed"] == 1, rate / 2)
    # One firm that escapes year after year is one oddity, and no missing range.
    return (-np.log1p(-rate)).groupby(rows["firm_id"]).sum().clip(upper=UNLIKELY)


def left_out(labels: Labels, exposure: Exposure) -> frozenset[str]:
    """The firms in each run of codes that has no record, though too many were due for chance."""
    firms = exposure.firms.dropna(subset="exchange").sort_values(["exchange", "firm_id"])
    firms = firms[among(firms["firm_id"], labels.covered)]
    if labels.records is None or firms.empty:
        return frozenset()
    firm_id, exchange = firms["firm_id"], firms["exchange"]
    designated = among(firm_id, labels.events.loc[labels.events["kind"] == DESIGNATED, "firm_id"])
    if (designated & designated.shift(fill_value=True)).sum() > IN_A_ROW * designated.sum():
        return frozenset()
    recorded = among(firm_id, labels.records["firm_id"])
    run = (recorded | (exchange != exchange.shift())).cumsum()
    due = firm_id.map(_due(labels, labels.records, exposure)).mask(recorded, 0)
    # The more places there are to look, the longer the longest chance run. Few are a board's end.
    board = firms.groupby(["exchange", "board"])["firm_id"]
    at_end = (firm_id == board.transform("first")) | (firm_id == board.transform("last"))
    at_end = at_end.groupby(run).transform("any")
    places = np.where(at_end, run[at_end].nunique(), run.nunique())
    missing = due.groupby(run).transform("sum") >= np.log(ODDS * places)
    # Where a file breaks off, the records of its last firm may do so too.
    last = run == run.groupby(exchange).transform("max")
    return frozenset(firm_id[missing & (~recorded | last)])


def unlabelled_codes(firms: pd.DataFrame, periods: pd.DataFrame) -> str | None:
    """A message on the A-share firms that have reports and are not ``labelled``, if others are."""
    firms = firms[among(firms["firm_id"], periods["firm_id"]) & firms["exchange"].notna()]
    firms = firms.sort_values("firm_id")
    if firms["labelled"].nunique() < 2:
        return None
    runs = firms["firm_id"][~firms["labelled"]].groupby(firms["labelled"].cumsum())
    runs = runs.agg(["first", "last", "size"])
    named = runs.nlargest(RANGES_NAMED, "size").sort_index().itertuples(index=False)
    codes = ", ".join(first if size == 1 else f"{first} to {last}" for first, last, size in named)
    return (
        f"The label source has no records, or too few, for {runs['size'].sum():,} of the "
        f"{len(firms):,} firms with reports: {codes}{' and others' * (len(runs) > RANGES_NAMED)}. "
        "They are scored, but have no label. Export the events again, whole and for every board."
    )
