"""Refusing amounts that are plainly in another unit than they claim, or for another span."""

from itertools import combinations

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.layouts.layout import Tables
from forewarn.tables import FLOW_ITEMS

# Roughly each item's share of total assets, by statement. An error of three times does no harm.
SHARES = {
    "balance sheet": {
        "total_assets": 1,
        **dict.fromkeys(["total_liabilities", "equity", "parent_equity", "current_assets"], 0.5),
    },
    "income statement": {
        **dict.fromkeys(["total_revenue", "revenue", "total_cost", "cost_of_sales"], 0.5),
        **dict.fromkeys(["net_profit", "parent_profit", "recurring_profit"], 0.04),
    },
    "cash flow statement": {
        **{"cash_from_sales": 0.5, "cash_equivalents": 0.1},
        **{"operating_cash_flow": 0.05, "depreciation": 0.02},
    },
    "market value": {"market_value": 1.5},
}
# Units differ by 1,000 times or more. Among 4,900 A-share firms, no firm's median gap between
# its statements is as much as 40 times, though single reports are 5,000 times apart.
PLAINLY_OFF, LEAST_REPORTS = 100, 3
# The smallest of those firms has median assets of 40m yuan.
SMALLEST_ASSETS, LEAST_MARKET = 1e7, 50
# More than there are between any two dates that are read.
QUARTERS = 1000
REMEDY = (
    "If it is in 万元 or the like, put a line such as 单位：万元 above its header, or set unit for "
    "a table of your own. Otherwise export it again in yuan."
)


def check_units(tables: Tables) -> None:
    """Stop at a file whose amounts are far too small for the same firms' other reports."""
    sizes = _sizes(tables)
    for (kind, one), (other_kind, other) in combinations(sizes, 2):
        _refuse_gap(one.join(other.add_suffix("_other"), how="inner"), kind, other_kind)
    for kind, rows in sizes:
        before = rows.iloc[:-1].set_axis(rows.index[1:]).add_suffix("_other")
        pairs = pd.concat([rows.iloc[1:], before], axis=1)
        _refuse_gap(pairs[pairs["firm"] == pairs["firm_other"]], kind, kind)
    if any(layout.a_share for layout in tables):
        _refuse_tiny([rows for kind, rows in sizes if kind == "balance sheet"])


def _sizes(tables: Tables) -> list[tuple[str, pd.DataFrame]]:
    """For each statement of each layout, the log of the total assets that each report implies."""
    parts = [
        (kind, rows, items)
        for rows in tables.values()
        for kind, shares in SHARES.items()
        if "period_end" in rows and (items := {i: s for i, s in shares.items() if i in rows})
    ]
    if not parts:
        return []
    firms = pd.factorize(pd.concat([rows["firm_id"] for _, rows, _ in parts], ignore_index=True))[0]
    each = np.split(firms, np.cumsum([len(rows) for _, rows, _ in parts]))
    return [
        (kind, _implied(rows, items, firm))
        for (kind, rows, items), firm in zip(parts, each, strict=False)
    ]


def _implied(rows: pd.DataFrame, shares: dict[str, float], firm: np.ndarray) -> pd.DataFrame:
    months = rows["period_end"].to_numpy().astype("datetime64[M]").astype(int)
    of_year = (months % 12 + 1) / 12
    # The largest, because any one item can be next to nothing.
    assets = np.fmax.reduce(
        [
            np.abs(rows[item].to_numpy(float)) / share / (of_year if item in FLOW_ITEMS else 1)
            for item, share in shares.items()
        ]
    )
    sizes = {
        "firm": firm,
        "quarter": months // 3,
        "file": _files(rows),
        "size": np.log10(np.where(assets > 0, assets, np.nan)),
    }
    return pd.DataFrame(sizes, sizes["firm"] * QUARTERS + sizes["quarter"]).dropna().sort_index()


def _files(rows: pd.DataFrame) -> pd.Categorical:
    return pd.Categorical.from_codes(rows.index.codes[0], rows.index.levels[0])


def _refuse_gap(pairs: pd.DataFrame, kind: str, other_kind: str) -> None:
    """One firm that jumps 100 times has had a reverse merger. Most of a file's firms have not."""
    gap = (pairs["size"] - pairs["size_other"]).to_numpy()
    far = np.sign(gap) * (np.abs(gap) >= np.log10(PLAINLY_OFF))
    if not far.any():
        return
    file, other_file = pairs["file"].cat, pairs["file_other"].cat
    files = file.codes.to_numpy(int) * len(other_file.categories) + other_file.codes.to_numpy()
    # A pair of files is judged as a whole, and then period by period.
    for by_period in (False, True):
        group = pd.factorize(files * QUARTERS + by_period * pairs["quarter"].to_numpy())[0]
        reports = np.bincount(group)
        off = (reports >= LEAST_REPORTS) & (2 * np.abs(np.bincount(group, far)) > reports)
        if off.any():
            raise _too_small(pairs[group == off.argmax()], kind, other_kind, by_period)


def _too_small(pairs: pd.DataFrame, kind: str, other_kind: str, by_period: bool) -> ForewarnError:
    gap, first = (pairs["size"] - pairs["size_other"]).median(), pairs.iloc[0]
    sides = [f"the {kind} in {first['file']}", f"the {other_kind} in {first['file_other']}"]
    small, large = sides if gap < 0 else sides[::-1]
    when = f" around {1970 + first['quarter'] // 4}" if by_period else ""
    return ForewarnError(
        f"The amounts of {small}{when} are about {10 ** abs(gap):,.0f} times too small beside "
        f"{'its other periods' if small == large else large}, for the same firms. {REMEDY}"
    )


def _refuse_tiny(balances: list[pd.DataFrame]) -> None:
    """The exchanges' limits are in yuan, so files that agree with each other can all be wrong."""
    for rows in balances:
        if min(rows["firm"].nunique(), rows["size"].nunique()) < LEAST_MARKET:
            continue
        assets = 10 ** rows.groupby("file")["size"].median()
        if assets.min() < SMALLEST_ASSETS:
            raise ForewarnError(
                f"The firms in {assets.idxmin()} have assets of about {assets.min():,.0f} yuan, "
                f"too little for a listed company. {REMEDY}"
            )


def check_year_to_date(rows: pd.DataFrame) -> None:
    """Stop at a file whose revenue does not build up through the year, as a report's does."""
    item = next((item for item in ("revenue", "total_revenue") if item in rows), None)
    if item is None or (rows["period_end"].dt.month == 12).all():
        return
    months = rows["period_end"].to_numpy().astype("datetime64[M]").astype(int)
    firm, revenue = pd.factorize(rows["firm_id"])[0], rows[item].to_numpy(float)
    order = np.lexsort([months, firm, rows.index.codes[0]])
    order = order[revenue[order] > 0]
    late, early = order[1:], order[:-1]
    step = (firm[late] == firm[early]) & (months[late] // 12 == months[early] // 12)
    step &= (months[late] > months[early]) & (_files(rows).codes[late] == _files(rows).codes[early])
    late, early = late[step], early[step]
    # 1 where revenue grows in step with the months that it covers, 0 where it stays level.
    pace = np.log(revenue[late] / revenue[early]) / np.log(
        (months[late] % 12 + 1) / (months[early] % 12 + 1)
    )
    by_file = pd.DataFrame({"pace": pace, "fell": pace < 0}).groupby(_files(rows)[late])
    falls = by_file["fell"].agg(["sum", "mean"])
    level = (by_file["pace"].median() < 0.5) & (falls["sum"] >= 2) & (falls["mean"] >= 0.1)
    if level.any():
        raise ForewarnError(
            f"{level.idxmax()} seems to hold single quarters, for revenue does not build up "
            "through the year. Download it by report period (按报告期), or set quarterly: single "
            "for a table of your own."
        )
