"""The exchanges' stock lists, delistings and Shenzhen's short-name changes, through akshare."""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

import pandas as pd

from forewarn.sources.codes import A_SHARE
from forewarn.sources.download.replies import Request
from forewarn.sources.download.store import ReplyStore

# akshare reads only the first page of Shanghai's delistings.
SHANGHAI_DELISTINGS_PAGE = 500
LIST_SHRINKAGE = 0.05


@dataclass(frozen=True)
class StockList:
    """An akshare call that lists firms. ``columns`` start with the code and the listing date."""

    function: str
    symbol: str
    columns: tuple[str, ...]
    # Well under the length of the list in 2024.
    fewest_rows: int
    delisted: bool = False


STOCK_LISTS = {
    "szse_listed": StockList(
        "stock_info_sz_name_code", "A股列表", ("A股代码", "A股上市日期"), 2000
    ),
    "sse_listed": StockList("stock_info_sh_name_code", "主板A股", ("证券代码", "上市日期"), 1200),
    "sse_star_listed": StockList(
        "stock_info_sh_name_code", "科创板", ("证券代码", "上市日期"), 400
    ),
    "szse_delisted": StockList(
        "stock_info_sz_delist", "终止上市公司", ("证券代码", "上市日期", "终止上市日期"), 50, True
    ),
    "sse_delisted": StockList(
        "stock_info_sh_delist", "全部", ("公司代码", "上市日期", "暂停上市日期"), 50, True
    ),
}


def exchange_requests(akshare: ModuleType) -> list[Request]:
    """The tables that cover a whole exchange."""
    name_changes = Request(
        "szse_name_changes",
        _afresh(akshare.stock_info_sz_change_name, "简称变更"),
        ("变更日期", "证券代码", "变更前简称", "变更后简称"),
        fewest_rows=4000,
    )
    return [*(_list_request(akshare, name) for name in STOCK_LISTS), name_changes]


def listed_firms(store: ReplyStore) -> pd.DataFrame:
    """Every A-share ever listed: ``firm_id``, ``listed_on``, ``delisted`` and ``exchange``."""
    lists = []
    for name, stock_list in STOCK_LISTS.items():
        firms = store.load(name)[list(stock_list.columns[:2])]
        firms.columns = ["firm_id", "listed_on"]
        lists.append(firms.assign(delisted=stock_list.delisted))
    firms = pd.concat(lists).drop_duplicates("firm_id")
    firms = firms[firms["firm_id"].str.fullmatch(A_SHARE)].reset_index(drop=True)
    return firms.assign(
        listed_on=pd.to_datetime(firms["listed_on"], format="ISO8601", errors="coerce"),
        exchange=firms["firm_id"].str.startswith("6").map({True: "SH", False: "SZ"}),
    )


def _list_request(akshare: ModuleType, name: str) -> Request:
    stock_list = STOCK_LISTS[name]
    return Request(
        name,
        _afresh(getattr(akshare, stock_list.function), stock_list.symbol),
        stock_list.columns,
        stock_list.fewest_rows,
        may_shrink=LIST_SHRINKAGE,
        is_cut_short=lambda reply: (
            name == "sse_delisted" and len(reply) == SHANGHAI_DELISTINGS_PAGE
        ),
    )


def _afresh(function: Callable, symbol: str) -> Callable[[], object]:
    """akshare memoises some calls, so a retry would otherwise get the same bad reply."""
    return lambda: getattr(function, "__wrapped__", function)(symbol=symbol)
