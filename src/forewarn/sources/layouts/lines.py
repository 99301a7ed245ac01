"""What vendors' statements share: lines that were merged or changed sign, and single quarters."""

import numpy as np
import pandas as pd

from forewarn.sources.layouts.layout import PERIOD, Drop

LOSSES_NEGATIVE_FROM = 2019
# Fewer reports than this do not show which sign a period gives its losses.
LEAST_VOTES = 10


def split_merged_lines(rows: pd.DataFrame) -> pd.DataFrame:
    """The reports of 2018 show notes and accounts as one line."""
    for item, notes in ("receivables", "notes_receivable"), ("payables", "notes_payable"):
        line = rows.reindex(columns=[item, notes, f"notes_and_{item}"])
        accounts = line[f"notes_and_{item}"] - line[notes].fillna(0)
        rows = rows.assign(**{item: line[item].fillna(accounts)})
    return rows


def losses_positive(rows: pd.DataFrame) -> pd.DataFrame:
    """Add credit losses to impairment, and undo the minus sign that reports have had since 2019.

    Losses far outnumber reversals, so the sign that most firms have in a period means a loss.
    Among a few firms, it is the sign of all their lines since 2019 added up.
    """
    lines = rows.reindex(columns=["impairment", "credit_impairment"])
    period = rows["period_end"]
    recent = period.dt.year >= LOSSES_NEGATIVE_FROM
    votes = np.sign(lines).groupby(period)
    negative = (votes.transform("sum") < 0).where(
        votes.transform("count") >= LEAST_VOTES, lines[recent].sum().sum() < 0
    )
    flipped = negative.mul(recent, axis=0)
    return rows.assign(impairment=lines.mask(flipped, -lines).sum(axis=1, min_count=1))


def year_to_date(rows: pd.DataFrame, flows: list[str], drop: Drop) -> pd.DataFrame:
    """Add up single quarters. A blank leaves the rest of its year unknown."""
    rows = drop(rows, ~rows["period_end"].dt.is_quarter_end, "not a quarter end")
    rows = drop(rows, rows.duplicated(["firm_id", "period_end", *flows]), "repeated row")
    rows = rows.sort_values("period_end", kind="stable")
    end = rows["period_end"].dt
    year = [rows["firm_id"], end.year]
    totals = rows[flows].groupby(year).cumsum(skipna=False)
    # Two versions of a quarter stay, for the check of repeats to name.
    repeated = rows.duplicated(["firm_id", "period_end"], keep=False)
    gap = (rows.groupby(year).cumcount() + 1 != end.quarter) & ~repeated
    return drop(rows.assign(**totals), gap, "single quarter without the earlier ones")


def with_quarters_added(
    rows: pd.DataFrame, single: pd.Series, flows: list[str], drop: Drop
) -> pd.DataFrame:
    """The ``single`` quarters are added up, unless there is a report for the period itself."""
    whole, added = rows[~single], year_to_date(rows[single], flows, drop)
    twin = pd.MultiIndex.from_frame(added[PERIOD]).isin(pd.MultiIndex.from_frame(whole[PERIOD]))
    return pd.concat([whole, drop(added, pd.Series(twin, added.index), "repeated row")])
