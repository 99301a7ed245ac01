"""The exchanges' stock lists, delistings and Shenzhen's short-name changes, through akshare."""

import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any

import pandas as pd

from forewarn.sources.codes import A_SHARE
from forewarn.sources.download.fetcher import BadReplyError, Request
from forewarn.sources.download.store import ReplyStore

# akshare reads only the first page of Shanghai's delistings.
SHANGHAI_DELISTINGS_PAGE = 500
LIST_SHRINKAGE = 0.05


@dataclass(frozen=True)
class StockList:
    """An akshare call that lists firms. ``columns`` are the code, listing and any delisting."""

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


def exchange_requests(akshare: ModuleType, timeout: float) -> list[Request]:
    """The tables that cover a whole exchange."""
    name_changes = Request(
        "szse_name_changes",
        partial(_call, akshare.stock_info_sz_change_name, "简称变更", timeout),
        ("变更日期", "证券代码", "变更前简称", "变更后简称"),
        fewest_rows=4000,
    )
    return [*(_list_request(akshare, name, timeout) for name in STOCK_LISTS), name_changes]


def listed_firms(store: ReplyStore) -> pd.DataFrame:
    """Every A-share ever listed, with ``listed_on``, ``delisted``, ``left_on`` and ``exchange``."""
    lists = []
    for name, stock_list in STOCK_LISTS.items():
        firms = store.load(name, list(stock_list.columns))
        firms.columns = ["firm_id", "listed_on", "left_on"][: firms.shape[1]]
        lists.append(firms.assign(delisted=stock_list.delisted))
    firms = pd.concat(lists).drop_duplicates("firm_id")
    firms = firms[firms["firm_id"].str.fullmatch(A_SHARE)].reset_index(drop=True)
    days = firms[["listed_on", "left_on"]].apply(pd.to_datetime, format="ISO8601", errors="coerce")
    exchange = firms["firm_id"].str.startswith("6").map({True: "SH", False: "SZ"})
    return firms.assign(**days, exchange=exchange)


def _list_request(akshare: ModuleType, name: str, timeout: float) -> Request:
    stock_list = STOCK_LISTS[name]

    def ask() -> object:
        reply = _call(getattr(akshare, stock_list.function), stock_list.symbol, timeout)
        is_table = isinstance(reply, pd.DataFrame)
        if name == "sse_delisted" and is_table and len(reply) == SHANGHAI_DELISTINGS_PAGE:
            raise BadReplyError(f"the reply is cut short after a full page, at {len(reply)} rows")
        return reply

    return Request(name, ask, stock_list.columns, stock_list.fewest_rows, LIST_SHRINKAGE)


def _call(function: Callable, symbol: str, timeout: float) -> Any:
    """Most of akshare's calls have no time limit, so wait for them on a disposable thread."""
    answers: queue.SimpleQueue[object] = queue.SimpleQueue()

    def run() -> None:
        try:
            # akshare memoises some calls, so a retry would otherwise get the same bad reply.
            answers.put(getattr(function, "__wrapped__", function)(symbol=symbol))
        except Exception as error:  # It raises anything, bare Exception included.
            answers.put(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        answer = answers.get(timeout=timeout)
    except queue.Empty:
        raise BadReplyError(f"no reply in {timeout:g} seconds") from None
    if isinstance(answer, Exception):
        raise BadReplyError(f"the call raised {type(answer).__name__}: {answer}")
    return answer
