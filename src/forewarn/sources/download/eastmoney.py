"""Statements, earnings announcements and month-end prices from Eastmoney's data centre.

One query gives a period for all firms, in pages. Only the firms that it lacks are asked for singly.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from forewarn.sources.download.fetcher import (
    BadReplyError,
    DownloadConfig,
    Fetcher,
    Request,
    web_json,
)
from forewarn.sources.download.store import ReplyStore, joined, now
from forewarn.sources.layouts.eastmoney import BALANCE, CASH_FLOW, INCOME
from forewarn.tables import statutory_deadline

URL = "https://datacenter-web.eastmoney.com/api/data/v1/get"
PAGE_ROWS = 500
NO_ROWS = 9201
CODE, PERIOD = "SECURITY_CODE", "REPORT_DATE"
A_SHARES = '(SECURITY_TYPE_CODE in ("058001001","058001008"))'
# General companies, banks, brokers and insurers each have their own report of a statement.
COMPANY_KINDS = "GBSI"
QUARTERLY_FROM = 2002
# From these years on, nearly every listed firm has all three annual, or interim, statements.
COMPLETE_FROM = {"annual": 1999, "interim": 2004}
# By then the late filers are in. Anything later is a restatement, which a backtest must not see.
LATE_FILING = pd.DateOffset(months=6)
LATE_PRICES = pd.DateOffset(days=7)
LONGEST_HOLIDAY = 8
PROSPECTUS_YEARS = 3
# Kept once every period has been fetched. Until then, the periods at hand are not a market.
WHOLE_MARKET = "whole_market"


@dataclass(frozen=True)
class Report:
    """A table of the data centre. ``key`` names a row, and ``item`` is a figure it must have."""

    name: str
    service_name: str
    first_year: int
    item: str
    others: tuple[str, ...]
    key: tuple[str, ...] = (CODE, PERIOD)
    only: str = A_SHARES

    @property
    def required(self) -> tuple[str, ...]:
        return (*self.key, self.item)


def _statement(name: str, kind: str, first_year: int, item: str, items: dict[str, str]) -> Report:
    about = ("SECURITY_NAME_ABBR", "ORG_TYPE", "CURRENCY", "OPINION_TYPE", "NOTICE_DATE")
    return Report(name, f"RPT_F10_FINANCE_G{kind}", first_year, item, (*about, *items.values()))


STATEMENTS = (
    _statement("balance_sheet", "BALANCE", 1995, "TOTAL_ASSETS", BALANCE),
    _statement("profit_sheet", "INCOME", 1995, "NETPROFIT", INCOME),
    _statement("cash_flow_sheet", "CASHFLOW", 1998, "NETCASH_OPERATE", CASH_FLOW),
)
# The service replaces a notice by its revision. With the day in the key, the store keeps both.
ANNOUNCEMENTS = (
    Report(
        "pre_announcements",
        "RPT_PUBLIC_OP_NEWPREDICT",
        2009,
        "PREDICT_TYPE",
        ("PREDICT_AMT_LOWER", "PREDICT_AMT_UPPER"),
        key=(CODE, PERIOD, "NOTICE_DATE", "PREDICT_FINANCE_CODE"),
        only="",
    ),
    Report(
        "flash_reports",
        "RPT_FCI_PERFORMANCEE",
        2010,
        "PARENT_NETPROFIT",
        ("PARENT_NETPROFIT_SQ", "TOTAL_OPERATE_INCOME", "PARENT_BVPS"),
        key=(CODE, PERIOD, "UPDATE_DATE"),
    ),
)
PRICES = Report(
    "prices",
    "RPT_VALUEANALYSIS_DET",
    2018,
    "TOTAL_MARKET_CAP",
    ("CLOSE_PRICE", "NOTLIMITED_MARKETCAP_A", "TOTAL_SHARES"),
    key=(CODE, "TRADE_DATE"),
)


class DataCentre:
    """Answers queries, and remembers what each answer showed of the service."""

    def __init__(self, config: DownloadConfig) -> None:
        self.config = config
        self._columns: dict[str, str] = {}
        self._kinds: dict[str, str] = {}

    def rows(self, report: Report, condition: str) -> pd.DataFrame:
        """Every row that meets the condition, or an error if any page of them is lost."""
        rows, count = self._page(report, condition, 1)
        for number in range(2, -(-count // PAGE_ROWS) + 1):
            time.sleep(self.config.pause_seconds)
            more, count_now = self._page(report, condition, number)
            if count_now != count:
                raise BadReplyError(
                    f"the table went from {count} to {count_now} rows between pages"
                )
            rows += more
        if len(rows) != count:
            raise BadReplyError(f"the reply is cut short: {len(rows)} rows of {count}")
        table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=report.required)
        return _wanted(report, table)

    def of_firm(self, report: Report, ticker: str) -> pd.DataFrame:
        """A firm's statement for all periods, from whichever kind of company's report has it."""
        for kind in self._kinds.get(ticker, COMPANY_KINDS):
            of_kind = replace(report, service_name=report.service_name.replace("_G", f"_{kind}"))
            if len(table := self.rows(of_kind, f'(SECUCODE="{ticker}")')):
                self._kinds[ticker] = kind
                break
            time.sleep(self.config.pause_seconds)
        return table

    def closing_prices(self, month_end: pd.Timestamp) -> pd.DataFrame:
        """Those of the month's last trading day."""
        for day in pd.bdate_range(end=month_end, periods=LONGEST_HOLIDAY)[::-1]:
            if len(table := self.rows(PRICES, f"(TRADE_DATE='{day:%Y-%m-%d}')")):
                break
            time.sleep(self.config.pause_seconds)
        return table

    def _page(self, report: Report, condition: str, number: int) -> tuple[list[Any], int]:
        """Some rows, and the count of all. Pages overlap unless they are sorted by a key."""
        query = {
            "reportName": report.service_name,
            # An unknown column is refused, and all of them are ten times the bytes. So the first
            # page of a report has all, and later ones those that it showed and forewarn reads.
            "columns": self._columns.get(report.service_name, "ALL"),
            "filter": condition,
            "sortColumns": ",".join(report.key),
            "sortTypes": ",".join("1" for _ in report.key),
            "pageSize": PAGE_ROWS,
            "pageNumber": number,
        }
        answer = web_json("GET", URL, self.config.timeout_seconds, params=query)
        if answer.get("code") == NO_ROWS:
            return [], 0
        match answer:
            case {"result": {"data": [dict(first), *_] as rows, "count": int(count)}}:
                if set(report.required) <= set(first):
                    shown = _wanted(report, pd.DataFrame([first]))
                    self._columns[report.service_name] = ",".join(shown)
                return list(rows), count
        raise BadReplyError(f"Eastmoney refused: {answer.get('message')}")


def _wanted(report: Report, table: pd.DataFrame) -> pd.DataFrame:
    """The columns that forewarn reads, with dates as days."""
    table = table.filter(dict.fromkeys([*report.required, *report.others]))
    days = {name: table[name].astype("str").str[:10] for name in table.filter(like="_DATE")}
    return table.assign(**days)


def _periods(report: Report, until: pd.Timestamp) -> pd.Series:
    """The deadline of each period's report, by the period's end, from the latest back."""
    ends = pd.date_range(f"{report.first_year}-01-01", until, freq="QE", unit="us")[::-1]
    ends = ends[(ends.year >= QUARTERLY_FROM) | (ends.month % 6 == 0)]
    return statutory_deadline(ends.to_series())


def _period_request(
    centre: DataCentre, report: Report, end: pd.Timestamp, deadline: pd.Timestamp, fewest: int = 0
) -> Request:
    return Request(
        f"{report.name}/{end:%Y-%m-%d}",
        partial(centre.rows, report, f"{report.only}({PERIOD}='{end:%Y-%m-%d}')"),
        report.required,
        fewest,
        key=report.key,
        settled_on=deadline + LATE_FILING,
    )


def _statement_requests(centre: DataCentre, report: Report, firms: pd.DataFrame) -> list[Request]:
    """A period that is past its deadline must have half of the firms that are known to be in it."""
    listed_on, requests = firms.loc[~firms["delisted"], "listed_on"], []
    for end, deadline in _periods(report, now()).items():
        complete = end.year >= COMPLETE_FROM["annual" if end.month == 12 else "interim"]
        fewest = (listed_on <= end).sum() // 2 if complete and deadline < now().normalize() else 0
        requests.append(_period_request(centre, report, end, deadline, int(fewest)))
    return requests


def _firm_request(centre: DataCentre, report: Report, firm: Any) -> Request:
    return Request(
        f"{report.name}/{firm.firm_id}",
        partial(centre.of_firm, report, f"{firm.firm_id}.{firm.exchange}"),
        report.required,
        # The service has nothing on some firms that left long ago.
        fewest_rows=0 if firm.delisted else 1,
        key=report.key,
        settled_on=firm.left_on + LATE_FILING,
    )


def _for_a_trial(requests: list[Request]) -> list[Request]:
    """The latest settled request alone, which shows whether the service still answers so."""
    return [request for request in requests if request.settled_on < now()][:1]


def _lacking(store: ReplyStore, periods: list[Request], firms: pd.DataFrame) -> pd.DataFrame:
    """The delisted firms that are in no settled period, and the listed ones that miss a late year.

    Besides banks and the like, those are the firms that have listed since the periods settled.
    """
    settled = [period.name for period in periods if period.settled_on < now()]
    found = {name: firms["firm_id"].isin(store.load(name, [CODE])[CODE]) for name in settled}
    is_in = pd.DataFrame(found, firms.index)
    in_late_years = is_in.filter(like="-12-31").iloc[:, :PROSPECTUS_YEARS].all(axis=1)
    return firms[~in_late_years.mask(firms["delisted"], is_in.any(axis=1))]


def fetch_statements(fetcher: Fetcher, firms: pd.DataFrame, wanted: pd.DataFrame) -> None:
    """Every period for all ``firms``, then the ``wanted`` ones that those lack.

    A trial asks for one period, and for each of its firms singly.
    """
    centre, trial, singly = DataCentre(fetcher.config), fetcher.config.max_firms, []
    for report in STATEMENTS:
        periods = _statement_requests(centre, report, firms)
        fetcher.require(f"{report.name} by period", _for_a_trial(periods) if trial else periods)
        lacking = wanted if trial else _lacking(fetcher.store, periods, wanted)
        singly += [_firm_request(centre, report, firm) for firm in lacking.itertuples()]
    if not trial:
        fetcher.store.keep(WHOLE_MARKET, firms[["firm_id"]])
    fetcher.fetch("Statements by firm", singly)


def fetch_announcements_and_prices(fetcher: Fetcher) -> None:
    """A model can do without these, so their failure stops nothing."""
    centre, today = DataCentre(fetcher.config), now().normalize()
    # A result can be pre-announced before its period has ended.
    ahead = today + pd.DateOffset(months=6)
    by_report = {
        report.name: [
            _period_request(centre, report, *days) for days in _periods(report, ahead).items()
        ]
        for report in ANNOUNCEMENTS
    }
    month_ends = pd.date_range(f"{PRICES.first_year}-01-01", today, freq="ME", inclusive="left")
    by_report[PRICES.name] = [
        Request(
            f"{PRICES.name}/{end:%Y-%m-%d}",
            partial(centre.closing_prices, end),
            PRICES.required,
            settled_on=end + LATE_PRICES,
        )
        for end in month_ends[::-1]
    ]
    for name, requests in by_report.items():
        trial = fetcher.config.max_firms
        fetcher.fetch(name, _for_a_trial(requests) if trial else requests, optional=True)


def tables(store: ReplyStore, firm_ids: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
    """All that the store holds on these firms, as named tables. Statements go by code prefix."""
    by_period = ["????-??-??"] if store.holds(WHOLE_MARKET) else []
    held = set()
    for report in STATEMENTS:
        table = _held(store, report, [*by_period, "??????"], firm_ids)
        held |= set(table[CODE])
        for prefix, rows in table.groupby(table[CODE].astype("str").str[:3]):
            yield f"{report.name}_{prefix}", rows
    for report in (*ANNOUNCEMENTS, PRICES):
        if len(table := _held(store, report, ["*"], pd.Series(list(held)))):
            yield report.name, table


def _held(
    store: ReplyStore, report: Report, patterns: list[str], firm_ids: pd.Series
) -> pd.DataFrame:
    names = [name for pattern in patterns for name in store.names(f"{report.name}/{pattern}")]
    table = joined([_wanted(report, store.load(name)) for name in names], report.key)
    return table[table[CODE].isin(firm_ids)].sort_values(list(report.key))
