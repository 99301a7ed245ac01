"""Shanghai's ST history, which the exchange does not offer, from Tushare or baostock."""

import time
from functools import partial
from types import ModuleType
from typing import Any

import pandas as pd

from forewarn.sources.download.fetcher import Fetcher
from forewarn.sources.download.replies import BadReplyError, Request

TUSHARE_NAMES = "tushare_namechange"
TUSHARE_FIELDS = ("ts_code", "name", "start_date", "end_date", "ann_date", "change_reason")
TUSHARE_PAGE, TUSHARE_MOST_PAGES, TUSHARE_FEWEST_ROWS = 5000, 20, 10_000
BAOSTOCK_PAGE = 2000
BAOSTOCK_SUCCESS = "0"
# Without a start date baostock begins in 2015.
SHANGHAI_OPENED = "1990-12-19"


class TushareHistory:
    """Every short name that a firm has had, for the whole market at once."""

    def __init__(self, tushare: ModuleType, token: str, pause_seconds: float) -> None:
        self.api = tushare.pro_api(token)
        self.token = token
        self.pause_seconds = pause_seconds

    def names(self, fetcher: Fetcher, wanted: pd.Series, known: pd.Series) -> pd.DataFrame:
        """The names of the ``known`` firms. One request covers them, whichever are ``wanted``."""
        request = Request(TUSHARE_NAMES, self._all_pages, TUSHARE_FIELDS, TUSHARE_FEWEST_ROWS)
        fetcher.require("Shanghai's ST history", [request])
        names = fetcher.store.load(request.name)
        return names[names["ts_code"].isin(known + ".SH")]

    def _all_pages(self) -> pd.DataFrame:
        pages: list[pd.DataFrame] = []
        for _ in range(TUSHARE_MOST_PAGES):
            pages.append(self._page(offset=sum(map(len, pages))))
            if pages[-1].empty:
                return pd.concat(pages, ignore_index=True).drop_duplicates()
            time.sleep(self.pause_seconds)
        raise BadReplyError(f"Tushare sent more than {TUSHARE_MOST_PAGES} pages")

    def _page(self, offset: int) -> pd.DataFrame:
        fields = ",".join(TUSHARE_FIELDS)
        try:
            page = self.api.namechange(fields=fields, limit=TUSHARE_PAGE, offset=offset)
        except Exception as error:  # The client raises bare Exception with the server's words.
            raise BadReplyError(f"Tushare: {error}".replace(self.token, "<token>")) from None
        # The page after the last has columns. An HTTP error gives a table without any.
        if page.columns.empty:
            raise BadReplyError(f"the reply is cut short by an HTTP error at row {offset}")
        return page


class BaostockHistory:
    """Each firm's daily ST flag."""

    def __init__(self, baostock: ModuleType) -> None:
        self.baostock = baostock
        self.connected = False

    def names(self, fetcher: Fetcher, wanted: pd.Series, known: pd.Series) -> pd.DataFrame:
        """Fetch the ``wanted`` firms, and give all the ``known`` ones held, in Tushare's layout.

        baostock has no past names, so the name is the firm's code, after ``ST`` while flagged.
        """
        requests = [
            Request(_flags_name(firm_id), partial(self._flags, firm_id), ("date", "isST"))
            for firm_id in wanted
        ]
        fetcher.fetch("Shanghai's ST history", requests)
        rows, last_days = [], []
        for firm_id in known:
            if fetcher.store.rows(_flags_name(firm_id)):
                days = fetcher.store.load(_flags_name(firm_id))
                days = days[days["isST"].isin(["0", "1"])].sort_values("date")
                rows += _as_names(firm_id, days[days["isST"] != days["isST"].shift()])
                last_days += _as_names(firm_id, days.tail(1))
        # The latest day of all is a row too: the reader dates a source by its last record.
        rows += sorted(last_days, key=lambda row: row[-1])[-1:]
        names = pd.DataFrame(rows, columns=TUSHARE_FIELDS[:3]).drop_duplicates()
        return names.reindex(columns=TUSHARE_FIELDS).astype("str")

    def _flags(self, firm_id: str) -> pd.DataFrame:
        # A call that fails or hangs leaves the connection unusable, so the next logs in again.
        connected, self.connected = self.connected, False
        if not connected:
            _succeeded(self.baostock.login())
        result = self.baostock.query_history_k_data_plus(
            f"sh.{firm_id}", "date,isST", start_date=SHANGHAI_OPENED, frequency="d"
        )
        # The result's own get_data() needs DataFrame.append, which pandas has removed.
        days = []
        while _succeeded(result).next():
            days.append(result.get_row_data())
        # When a page is lost, next() just returns False and the last full page stays in place.
        if len(_succeeded(result).data) == BAOSTOCK_PAGE:
            raise BadReplyError(f"the reply is cut short after a full page, at {len(days)} rows")
        self.connected = True
        return pd.DataFrame(days, columns=result.fields)


def _as_names(firm_id: str, days: pd.DataFrame) -> list[tuple[str, str, str]]:
    return [
        (f"{firm_id}.SH", f"ST{firm_id}" if flag == "1" else firm_id, date.replace("-", ""))
        for date, flag in zip(days["date"], days["isST"], strict=True)
    ]


def _flags_name(firm_id: str) -> str:
    return f"st_flags/{firm_id}"


def _succeeded(result: Any) -> Any:
    if result.error_code != BAOSTOCK_SUCCESS:
        raise BadReplyError(f"baostock error {result.error_code}: {result.error_msg}")
    return result
