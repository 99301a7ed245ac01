"""Share prices: the vendors' layouts, the ``prices`` table, and market values from it."""

import pandas as pd

from forewarn.sources.formats import cells
from forewarn.sources.layouts.layout import PERIOD, Layout, Role, Tables, with_role
from forewarn.sources.selection import Selection
from forewarn.tables import as_table

MONTH = ["firm_id", "date"]
# A suspended share keeps its last price, for as long as that says anything.
STALE_AFTER = pd.Timedelta(days=366)


def _months(raw: pd.Series, day_first: bool | None) -> pd.Series:
    """Days, with a month such as 2020-12 or 202012 as its first."""
    # Each month is read once: a market has it for thousands of firms.
    positions, _ = pd.factorize(raw, use_na_sentinel=False)
    index, raw = raw.index, raw[~pd.Index(positions).duplicated()]
    text = cells.texts(raw)
    # A spreadsheet takes 2020.10 for a number, and drops its zero.
    unclear = text.str.fullmatch(r"\d{4}\.1")
    cells.reject(unclear, raw, "could be January or October. Write it as 2020-10.")
    text = text.str.replace(r"^(\d{4})\D?(\d\d?)月?$", r"\1-\2-01", regex=True)
    cells.reject(text.str.fullmatch(r"\d{4}"), raw, "is not a month. Write it as 2020-12.")
    # What Excel makes of 2020-12 when it saves a csv file.
    short = pd.to_datetime(text.where(text.str.len() == 6), format="%b-%y", errors="coerce")
    days = cells.dates(text.mask(short.notna()), day_first).fillna(short)
    return days.take(positions).set_axis(index)


LAYOUTS = [
    Layout(
        "CSMAR TRD_Mnth",
        Role.PRICES,
        {"firm_id": ("Stkcd", "Symbol"), "date": "Trdmnt"},
        {
            "close": "Mclsprc",
            "total_return": ("Mretwd", "Mretnd"),
            "market_value": "Msmvttl",
            "float_value": "Msmvosd",
        },
        {"value_traded": "Mnvaltrd", "days_traded": "Ndaytrd"},
        units={"market_value": 3, "float_value": 3, "value_traded": 0},
        parsers={"date": _months},
    ),
    Layout(
        "Tushare daily_basic",
        Role.PRICES,
        {"firm_id": "ts_code", "date": "trade_date", "market_value": "total_mv"},
        optional={"close": "close", "float_value": "circ_mv", "shares": "total_share"},
        units={"market_value": 4, "float_value": 4},
        row_cap=6000,
    ),
    Layout(
        "Eastmoney valuations",
        Role.PRICES,
        {
            "firm_id": ("SECURITY_CODE", "SECUCODE"),
            "date": "TRADE_DATE",
            "market_value": "TOTAL_MARKET_CAP",
        },
        optional={
            "close": "CLOSE_PRICE",
            "float_value": "NOTLIMITED_MARKETCAP_A",
            "shares": "TOTAL_SHARES",
        },
        alone=True,
    ),
]


def _monthly(name: str, rows: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """Each firm's last row of a month, dated the month's last day so that it is never early."""
    rows = rows.sort_values(MONTH, kind="stable")
    rows = rows.assign(date=rows["date"] + pd.offsets.MonthEnd(0))
    earlier = rows.duplicated(MONTH, keep="last")
    rows = selection.drop(name, rows, earlier, "not the month's last price")
    # Vendors write 0 for a value that they do not know.
    levels = rows.filter(["close", "market_value", "float_value"])
    rows = rows.assign(**levels.where(levels > 0))
    if {"close", "shares"} <= set(rows):
        before = rows.groupby("firm_id")[["date", "close", "shares"]].shift()
        # These prices are not adjusted, so a split or an issue would pass for a fall.
        comparable = (before["shares"] == rows["shares"]) & (
            before["date"] + pd.offsets.MonthEnd(1) == rows["date"]
        )
        rows = rows.assign(total_return=(rows["close"] / before["close"] - 1).where(comparable))
    return rows


def build_prices(tables: Tables, selection: Selection) -> pd.DataFrame:
    """The ``prices`` table. Where two layouts give a figure, the earlier layout wins."""
    found = with_role(tables, Role.PRICES)
    parts = [_monthly(layout.name, rows, selection) for layout, rows in found.items()]
    prices = as_table("prices", parts)
    return prices.groupby(MONTH, as_index=False).first() if len(parts) > 1 else prices


def with_market_values(statements: pd.DataFrame, prices: pd.DataFrame) -> pd.DataFrame:
    """The statements, with a missing ``market_value`` taken from the last price of the period."""
    quoted = prices[[*MONTH, "market_value"]].dropna().sort_values("date", kind="stable")
    # Where the prices stop for everyone, an older one is no suspended share's last.
    wanted = statements.loc[statements["period_end"].isin(quoted["date"]), PERIOD]
    if wanted.empty:
        return statements
    wanted = wanted.sort_values("period_end")
    last = pd.merge_asof(
        wanted, quoted, left_on="period_end", right_on="date", by="firm_id", tolerance=STALE_AFTER
    )
    values = last["market_value"].set_axis(wanted.index)
    return statements.assign(market_value=statements["market_value"].fillna(values))
