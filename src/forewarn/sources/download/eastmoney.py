"""Each firm's annual and interim statements from Eastmoney, through akshare."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

import pandas as pd

from forewarn.sources.download.replies import Request
from forewarn.sources.download.store import ReplyStore

# akshare's name for each statement, and an item that it has in every industry.
STATEMENTS = {
    "balance_sheet": "TOTAL_ASSETS",
    "profit_sheet": "NETPROFIT",
    "cash_flow_sheet": "NETCASH_OPERATE",
}
# akshare asks for this many periods at a time, newest first, and stops silently at a refusal.
PERIODS_A_PAGE = 5
# Older firms' records may start later than their listing, but not later than this.
RECORDS_START_BY = 2001


def statement_requests(akshare: ModuleType, firms: pd.DataFrame) -> list[Request]:
    """Three requests for each of the firms that ``listed_firms`` gives."""
    return [_request(akshare, firm, kind) for firm in firms.itertuples() for kind in STATEMENTS]


def joined_statements(store: ReplyStore, firm_ids: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
    """The firms' replies as one named table per statement and code prefix, to bound memory."""
    for statement in STATEMENTS:
        for prefix, group in firm_ids.groupby(firm_ids.str[:3]):
            names = [f"{statement}/{firm_id}" for firm_id in sorted(group)]
            replies = [_filled_items(store.load(name)) for name in names if store.rows(name)]
            if replies:
                yield f"{statement}_{prefix}", pd.concat(replies, ignore_index=True)


def _request(akshare: ModuleType, firm: Any, statement: str) -> Request:
    # The ordinary call knows only listed firms, and a sample without its failures flatters.
    variant = "delisted_em" if firm.delisted else "em"
    function = getattr(akshare, f"stock_{statement}_by_report_{variant}")
    return Request(
        f"{statement}/{firm.firm_id}",
        lambda: function(symbol=firm.exchange + firm.firm_id),
        ("SECURITY_CODE", "REPORT_DATE", STATEMENTS[statement]),
        is_cut_short=lambda reply: not firm.delisted and _stops_early(reply, firm.listed_on),
    )


def _stops_early(reply: pd.DataFrame, listed_on: pd.Timestamp) -> bool:
    first_year = int(reply["REPORT_DATE"].astype(str).min()[:4])
    return len(reply) % PERIODS_A_PAGE == 0 and first_year > max(RECORDS_START_BY, listed_on.year)


def _filled_items(reply: pd.DataFrame) -> pd.DataFrame:
    """Leave out Eastmoney's growth rates, and spell dates alike for listed and delisted firms."""
    items = reply.loc[:, ~reply.columns.str.endswith("_YOY")]
    return items.assign(REPORT_DATE=items["REPORT_DATE"].astype(str).str[:10])
