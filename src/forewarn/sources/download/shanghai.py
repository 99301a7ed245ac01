"""Shanghai's ST history, which the exchange does not offer, from Tushare or baostock."""

import json
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import filelock
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.download.fetcher import (
    BadReplyError,
    DownloadConfig,
    Fetcher,
    Request,
    web_json,
)
from forewarn.sources.download.store import ReplyStore

# Tushare's own client posts the token to a plain HTTP address.
TUSHARE_URL = "https://api.tushare.pro"
TUSHARE_NAMES = "tushare_namechange"
TUSHARE_FIELDS = ("ts_code", "name", "start_date", "end_date", "ann_date", "change_reason")
TUSHARE_PAGE, TUSHARE_MOST_PAGES, TUSHARE_FEWEST_ROWS = 5000, 20, 10_000
BAOSTOCK_PAGE = 2000
BAOSTOCK_SUCCESS = "0"
# The address is banned, or has too many connections. Another try could only lengthen a ban.
BAOSTOCK_REFUSALS = ("10001011", "10001005")
BAOSTOCK_LOGGED_OUT = "10001001"
# Without a start date baostock begins in 2015.
SHANGHAI_OPENED = "1990-12-19"
TITLE = "Shanghai's ST history"


class TushareHistory:
    """Every short name that a firm has had, for the whole market at once."""

    def __init__(self, token: str, config: DownloadConfig) -> None:
        self.token = token
        self.config = config

    def names(self, fetcher: Fetcher, wanted: pd.DataFrame, known: pd.Series) -> pd.DataFrame:
        """The names of the ``known`` firms. One request covers them, whichever are ``wanted``."""
        request = Request(TUSHARE_NAMES, self._all_pages, TUSHARE_FIELDS, TUSHARE_FEWEST_ROWS)
        fetcher.require(TITLE, [request])
        names = fetcher.store.load(request.name)
        return names[names["ts_code"].isin(known + ".SH")]

    def _all_pages(self) -> pd.DataFrame:
        pages: list[pd.DataFrame] = []
        for _ in range(TUSHARE_MOST_PAGES):
            pages.append(self._page(offset=sum(map(len, pages))))
            if pages[-1].empty:
                return pd.concat(pages, ignore_index=True).drop_duplicates()
            time.sleep(self.config.pause_seconds)
        raise BadReplyError(f"Tushare sent more than {TUSHARE_MOST_PAGES} pages")

    def _page(self, offset: int) -> pd.DataFrame:
        query = {
            "api_name": "namechange",
            "token": self.token,
            "params": {"limit": TUSHARE_PAGE, "offset": offset},
            "fields": ",".join(TUSHARE_FIELDS),
        }
        answer = web_json("POST", TUSHARE_URL, self.config.timeout_seconds, json=query)
        match answer:
            case {"code": 0, "data": {"fields": list(fields), "items": list(items)}}:
                return pd.DataFrame(items, columns=fields)
        raise BadReplyError(f"Tushare: {answer.get('msg')}".replace(self.token, "<token>"))


class _Line(socket.socket):
    """baostock reads until it sees an end mark, and so spins for ever on a closed connection."""

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        if data := super().recv(size, flags):
            return data
        raise ConnectionError("baostock closed the connection")


class BaostockSession:
    """The one connection that baostock allows. A second at the same time earns a ban of hours."""

    def __init__(self, baostock: ModuleType, config: DownloadConfig) -> None:
        self.baostock = baostock
        self.config = config
        self._line: _Line | None = None

    @property
    def _is_open(self) -> bool:
        return self._line is not None and self._line.fileno() >= 0

    def close(self) -> None:
        if self._line:
            self._line.close()

    def flags(self, firm_id: str, since: str) -> pd.DataFrame:
        """A firm's ``date`` and ``isST`` for each trading day from ``since`` on."""
        try:
            if not self._is_open:
                self._log_in()
            result = self.baostock.query_history_k_data_plus(
                f"sh.{firm_id}", "date,isST", start_date=since, frequency="d"
            )
            # The result's own get_data() needs DataFrame.append, which pandas has removed.
            days = []
            while self._succeeded(result).next():
                days.append(result.get_row_data())
        except (LookupError, json.JSONDecodeError) as error:
            self.close()
            raise BadReplyError(f"baostock's reply is garbled: {error!r}") from None
        # When a page is lost, next() just returns False and the last full page stays in place.
        if len(self._succeeded(result).data) == BAOSTOCK_PAGE:
            self.close()
            raise BadReplyError(f"the reply is cut short after a full page, at {len(days)} rows")
        return pd.DataFrame(days, columns=result.fields)

    def _log_in(self) -> None:
        """The client takes no socket or time limit, so it is lent ours while it connects."""
        client = self.baostock.util.socketutil
        self._line = line = _Line()
        line.settimeout(self.config.timeout_seconds)
        client.socket = SimpleNamespace(**vars(socket) | {"socket": lambda *_: line})
        try:
            result = self.baostock.login()
        finally:
            client.socket = socket
        if result.error_code != BAOSTOCK_SUCCESS:
            self.close()
        self._succeeded(result)

    def _succeeded(self, result: Any) -> Any:
        code, problem = result.error_code, f"error {result.error_code}: {result.error_msg}"
        if code in BAOSTOCK_REFUSALS:
            raise ForewarnError(
                f"baostock refuses this address ({problem}). It allows one connection at a time, "
                "and a ban lasts six hours or more. The files in input_dir are unchanged. Run the "
                "download again after that, which resumes, or use Tushare: see docs/download.md."
            )
        if code != BAOSTOCK_SUCCESS:
            # The codes of network errors start so.
            if code == BAOSTOCK_LOGGED_OUT or code.startswith("10002"):
                self.close()
            raise BadReplyError(f"baostock {problem}")
        return result

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keep other downloads on this machine away from baostock, and hang up afterwards."""
        lock = filelock.FileLock(Path(tempfile.gettempdir(), "forewarn-baostock.lock"), mode=0o666)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise ForewarnError(
                "Another download on this machine is using baostock, which bans a second "
                "connection. Run this one when it has finished."
            ) from None
        try:
            yield
            if self._is_open:
                self.baostock.logout()
        finally:
            self.close()
            lock.release()


class BaostockHistory:
    """Each firm's daily ST flag."""

    def __init__(self, baostock: ModuleType, config: DownloadConfig) -> None:
        self.session = BaostockSession(baostock, config)

    def names(self, fetcher: Fetcher, wanted: pd.DataFrame, known: pd.Series) -> pd.DataFrame:
        """Fetch the ``wanted`` firms, and give all the ``known`` ones held, in Tushare's layout.

        baostock has no past names, so the name is the firm's code, after ``ST`` while flagged.
        """
        requests = [
            Request(
                _flags_name(firm.firm_id),
                partial(self._new_flags, fetcher.store, firm.firm_id),
                ("date", "isST"),
                key=("date",),
                settled_on=firm.left_on + pd.DateOffset(months=1),
            )
            for firm in wanted.itertuples()
        ]
        with self.session.alone():
            fetcher.fetch(TITLE, requests)
        rows, last_days = [], []
        for firm_id in known:
            if fetcher.store.holds(_flags_name(firm_id)):
                days = fetcher.store.load(_flags_name(firm_id))
                days = days[days["isST"].isin(["0", "1"])].sort_values("date")
                rows += _as_names(firm_id, days[days["isST"] != days["isST"].shift()])
                last_days += _as_names(firm_id, days.tail(1))
        # The latest day of all is a row too: the reader dates a source by its last record.
        rows += sorted(last_days, key=lambda row: row[-1])[-1:]
        names = pd.DataFrame(rows, columns=TUSHARE_FIELDS[:3]).drop_duplicates()
        return names.reindex(columns=TUSHARE_FIELDS).astype("str")

    def _new_flags(self, store: ReplyStore, firm_id: str) -> pd.DataFrame:
        """From the last day held, so that a good reply is never empty."""
        name = _flags_name(firm_id)
        since = store.load(name, ["date"])["date"].max() if store.holds(name) else SHANGHAI_OPENED
        return self.session.flags(firm_id, since)


def _as_names(firm_id: str, days: pd.DataFrame) -> list[tuple[str, str, str]]:
    return [
        (f"{firm_id}.SH", f"ST{firm_id}" if flag == "1" else firm_id, date.replace("-", ""))
        for date, flag in zip(days["date"], days["isST"], strict=True)
    ]


def _flags_name(firm_id: str) -> str:
    return f"st_flags/{firm_id}"
