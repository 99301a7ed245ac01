"""Stand-ins for akshare 1.19, baostock 0.9 and tushare 1.4, with the shapes their source gives."""

import datetime
import sys
from functools import lru_cache, partial
from types import SimpleNamespace

import pandas as pd
import pytest

from forewarn.sources.download import DownloadConfig, download_market

LISTED = datetime.date(2015, 6, 1)
LEFT = datetime.date(2021, 7, 1)
PERIODS = pd.date_range("2014-12-31", "2020-12-31", freq="QE")[::-1].delete(-2)
ITEMS = {
    "balance_sheet": {"TOTAL_ASSETS": 9e8, "TOTAL_LIABILITIES": 4e8, "TOTAL_EQUITY": 5e8},
    "profit_sheet": {"OPERATE_INCOME": 6e8, "NETPROFIT": 3e7, "PARENT_NETPROFIT": 2e7},
    "cash_flow_sheet": {"NETCASH_OPERATE": 5e7, "CCE_ADD": 1e7, "END_CCE": 8e7},
}


def codes(first, count):
    return [f"{code:06d}" for code in range(first, first + count)]


def stock_list(symbol):
    if symbol == "A股列表":
        names = {"板块": "主板", "A股代码": codes(1, 2000), "A股简称": "深市样例"}
        shares = {"A股总股本": "1,000,000", "A股流通股本": "900,000", "所属行业": "C 制造业"}
        return pd.DataFrame(names | {"A股上市日期": str(LISTED)} | shares)
    listed = {"主板A股": codes(600000, 1200), "科创板": codes(688001, 400)}[symbol]
    names = dict.fromkeys(["证券简称", "证券全称", "公司简称", "公司全称"], "沪市样例")
    return pd.DataFrame({"证券代码": listed, **names, "上市日期": LISTED})


def delistings(symbol):
    columns, firms = {
        "终止上市公司": (
            ["证券代码", "证券简称", "上市日期", "终止上市日期"],
            ["200002", *codes(3001, 50)],
        ),
        "全部": (
            ["公司代码", "公司简称", "上市日期", "暂停上市日期"],
            ["900902", *codes(605001, 50)],
        ),
    }[symbol]
    return pd.DataFrame([(code, "样例退", LISTED, LEFT) for code in firms], columns=columns)


def name_changes(symbol):
    assert symbol == "简称变更"
    rows = [(datetime.date(2019, 5, 6), "000001", "*ST样例", "深市样例", "*ST样例")]
    for day, before, after in [((2016, 1, 4), "旧名", "新名"), ((2021, 12, 6), "新名", "深市样例")]:
        rows += [(datetime.date(*day), code, "深市样例", before, after) for code in codes(2, 2000)]
    return pd.DataFrame(
        rows, columns=["变更日期", "证券代码", "证券简称", "变更前简称", "变更后简称"]
    )


def statement(kind, delisted, symbol):
    exchange, code = symbol[:2], symbol[2:]
    assert exchange == ("SH" if code.startswith("6") else "SZ")
    assert delisted == code.startswith(("003", "605"))
    keys = {
        "SECUCODE": f"{code}.{exchange}",
        "SECURITY_CODE": code,
        "SECURITY_NAME_ABBR": "样例",
        "ORG_TYPE": "通用",
        "REPORT_DATE": PERIODS.date if delisted else PERIODS.strftime("%Y-%m-%d %H:%M:%S"),
    }
    growth = {f"{item}_YOY": 1.5 for item in ITEMS[kind]}
    return pd.DataFrame(keys | ITEMS[kind] | growth | {"OPINION_TYPE": None})


def tushare_page(fields, limit, offset):
    rows = [(f"{code}.SZ", "深市样例", "20150601") for code in codes(1, 9000)]
    for code in [*codes(600000, 1200), *codes(688001, 400), *codes(605001, 50)]:
        rows += [(f"{code}.SH", "沪市样例", "20150601")]
    rows += [("605050.SH", "*ST样例", "20200506")]
    rows = [(*row, None, None, "其他") for row in rows[offset : offset + limit]]
    return pd.DataFrame(rows, columns=fields.split(","))


class Flags:
    """baostock's paged result. With ``pages`` it loses the connection after that many."""

    error_code, error_msg, fields = "0", "success", ("date", "isST")

    def __init__(self, code, days=2400, pages=None):
        dates = pd.date_range(LISTED, periods=days).strftime("%Y-%m-%d")
        rows = [[day, "01"[code == "sh.605050" and day >= "2020-05-06"]] for day in dates]
        self.data, *self.later = [rows[i : i + 2000] for i in range(0, days + 1, 2000)][:pages]
        self.row = 0

    def next(self):
        if self.row == len(self.data) and self.later:
            self.data, self.row = self.later.pop(0), 0
        return self.row < len(self.data)

    def get_row_data(self):
        self.row += 1
        return self.data[self.row - 1]


class Services:
    """Records each call as (function, subject), and passes its reply through ``tamper``."""

    Flags = Flags

    def __init__(self):
        self.calls = []
        self.tamper = lambda call, reply: reply

    def answer(self, call, reply):
        self.calls.append(call)
        return self.tamper(call, reply)

    def spoil(self, function, subject, change):
        self.tamper = lambda call, reply: change(reply) if call == (function, subject) else reply

    def akshare(self):
        replies = {
            "stock_info_sz_name_code": stock_list,
            "stock_info_sh_name_code": stock_list,
            "stock_info_sz_delist": delistings,
            "stock_info_sh_delist": delistings,
            "stock_info_sz_change_name": name_changes,
        }
        for kind in ITEMS:
            replies[f"stock_{kind}_by_report_em"] = partial(statement, kind, False)
            replies[f"stock_{kind}_by_report_delisted_em"] = partial(statement, kind, True)

        def function(name):
            def call(symbol):
                return self.answer((name, symbol), replies[name](symbol))

            return lru_cache(call) if name.endswith("name_code") else call

        return SimpleNamespace(**{name: function(name) for name in replies})

    def baostock(self):
        def query(code, fields, start_date, frequency):
            return self.answer(("flags", code), Flags(code))

        return SimpleNamespace(
            login=lambda: self.answer(("login", ""), SimpleNamespace(error_code="0")),
            query_history_k_data_plus=query,
        )

    def tushare(self):
        def namechange(**paging):
            return self.answer(("namechange", paging["offset"]), tushare_page(**paging))

        return SimpleNamespace(pro_api=lambda token: SimpleNamespace(namechange=namechange))


@pytest.fixture
def services(monkeypatch):
    services = Services()
    for name in ("akshare", "baostock", "tushare"):
        monkeypatch.setitem(sys.modules, name, getattr(services, name)())
    return services


@pytest.fixture
def download(services, tmp_path):
    """By default, download 000001 and the delisted 605050 into ``tmp_path``."""

    def run(token=None, **settings):
        config = DownloadConfig(**{"max_firms": 2, "pause_seconds": 0, "attempts": 1} | settings)
        credentials = {"tushare": {"token": token}} if token else {}
        return download_market(tmp_path, config, credentials).set_index("table")

    return run
