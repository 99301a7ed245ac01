"""Loopback servers that answer as Eastmoney, Tushare and baostock do, and a stand-in for akshare.

Each records its calls, and passes every answer through ``tamper(call, answer)``.
"""

import datetime
import json
import re
import socketserver
import threading
import zlib
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pandas as pd

LISTED, LEFT = datetime.date(2015, 6, 1), datetime.date(2020, 7, 1)
BANK, DELISTED, UNKNOWN_TO_EASTMONEY = "600000", "605050", "003001"
# Answers that make the baostock server drop the connection, or say nothing.
HANG_UP, SILENCE = "hang up", "silence"
ITEMS = {
    "BALANCE": {"TOTAL_ASSETS": 9e8, "TOTAL_LIABILITIES": 4e8, "TOTAL_EQUITY": 5e8},
    "INCOME": {"OPERATE_INCOME": 6e8, "NETPROFIT": 3e7, "PARENT_NETPROFIT": 2e7},
    "CASHFLOW": {"NETCASH_OPERATE": 5e7, "CCE_ADD": 1e7, "END_CCE": 8e7},
}


def ticker(code):
    return f"{code}.{'SH' if code.startswith('6') else 'SZ'}"


def stamp(day):
    return f"{pd.Timestamp(day):%Y-%m-%d %H:%M:%S}"


class Services:
    """A market of a few firms, as the services would show it on the day ``today``."""

    def __init__(self):
        self.today = pd.Timestamp("2021-12-20")
        self.listed = {"A股列表": ["000001", "000002"], "主板A股": [BANK], "科创板": ["688001"]}
        self.delisted = {"终止上市公司": [UNKNOWN_TO_EASTMONEY, "200002"], "全部": [DELISTED]}
        self.forecast = {"NOTICE_DATE": stamp("2021-10-15"), "PREDICT_AMT_LOWER": -3e7}
        self.calls, self.connections = [], []
        self.tamper = lambda call, answer: answer

    def answer(self, call, answer):
        self.calls.append(call)
        return self.tamper(call, answer)

    def spoil(self, *start, to):
        """Pass the answer to each call that starts so through ``to``."""
        self.tamper = lambda call, answer: to(answer) if call[: len(start)] == start else answer

    def akshare(self):
        def stock_list(symbol):
            columns = (
                ["A股代码", "A股上市日期"] if symbol == "A股列表" else ["证券代码", "上市日期"]
            )
            return pd.DataFrame([(code, LISTED) for code in self.listed[symbol]], columns=columns)

        def delistings(symbol):
            code, left = (
                ("公司代码", "暂停上市日期") if symbol == "全部" else ("证券代码", "终止上市日期")
            )
            return pd.DataFrame({code: self.delisted[symbol], "上市日期": LISTED, left: LEFT})

        def name_changes(symbol):
            rows = [(datetime.date(2019, 5, 6), "000001", "样例", "*ST样例")]
            for year in range(2016, 2022):
                day = datetime.date(year, 12, 6)
                rows += [(day, f"{code:06}", "旧名", "新名") for code in range(2, 700)]
            return pd.DataFrame(rows, columns=["变更日期", "证券代码", "变更前简称", "变更后简称"])

        def call(reply):
            return lambda symbol: self.answer(("akshare", symbol), reply(symbol))

        return SimpleNamespace(
            stock_info_sz_name_code=lru_cache(call(stock_list)),
            stock_info_sh_name_code=lru_cache(call(stock_list)),
            stock_info_sz_delist=call(delistings),
            stock_info_sh_delist=call(delistings),
            stock_info_sz_change_name=call(name_changes),
        )

    def report(self, name, wanted):
        """The rows of one of Eastmoney's reports that have the ``wanted`` values."""
        return [row for row in self._rows(name, wanted) if wanted.items() <= row.items()]

    def _rows(self, name, wanted):
        codes = [code for codes in self.listed.values() for code in codes]
        if name == "RPT_VALUEANALYSIS_DET":
            # The last day of September 2021 is made a holiday.
            figures = {"TOTAL_MARKET_CAP": 2e9, "CLOSE_PRICE": 4.0, "TOTAL_SHARES": 5e8}
            open_ = wanted["TRADE_DATE"] != stamp("2021-09-30")
            return [{"SECURITY_CODE": code, **wanted, **figures} for code in codes if open_]
        notice = {"SECURITY_CODE": "000002", "REPORT_DATE": stamp("2021-12-31")}
        if name == "RPT_PUBLIC_OP_NEWPREDICT":
            about = {"PREDICT_FINANCE_CODE": "004", "PREDICT_TYPE": "首亏"}
            return [notice | about | self.forecast | {"PREDICT_AMT_UPPER": -1e7}]
        if name == "RPT_FCI_PERFORMANCEE":
            days = {"REPORT_DATE": stamp("2020-12-31"), "UPDATE_DATE": stamp("2021-02-26")}
            return [notice | days | {"PARENT_NETPROFIT": 2.1e7, "PARENT_NETPROFIT_SQ": 2e7}]
        kind, statement = re.fullmatch(r"RPT_F10_FINANCE_(.)(\w+)", name).groups()
        # A query by period is taken not to show delisted firms.
        codes += [DELISTED] * ("SECUCODE" in wanted)
        return [
            {"SECUCODE": ticker(code), "SECURITY_CODE": code, "REPORT_DATE": stamp(end)}
            | {"ORG_TYPE": "银行" if code == BANK else "通用", "OPINION_TYPE": None, "UNREAD": 1}
            | ITEMS[statement]
            for code in sorted(codes)
            if kind == ("B" if code == BANK else "G")
            for end in pd.date_range("2018-12-31", self.today - pd.Timedelta(days=30), freq="QE")
            if code != DELISTED or end.date() < LEFT
        ]

    def eastmoney(self, query):
        terms = dict(re.findall(r"""\((\w+)=["'](.*?)["']\)""", query["filter"]))
        wanted = {name: stamp(term) if "DATE" in name else term for name, term in terms.items()}
        rows, size = self.report(query["reportName"], wanted), int(query["pageSize"])
        number, columns = int(query["pageNumber"]), query["columns"].split(",")
        page = rows[(number - 1) * size : number * size]
        if not page:
            answer = {"result": None, "success": False, "message": "返回数据为空", "code": 9201}
        elif columns != ["ALL"] and not set(columns) <= set(page[0]):
            answer = {"result": None, "success": False, "message": "返回字段不存在", "code": 9501}
        else:
            data = page if columns == ["ALL"] else [{c: row[c] for c in columns} for row in page]
            result = {"pages": -(-len(rows) // size), "data": data, "count": len(rows)}
            answer = {"result": result, "success": True, "message": "ok", "code": 0}
        return self.answer((query["reportName"], *terms.values(), number), answer)

    def tushare(self, query):
        assert (query["api_name"], query["token"]) == ("namechange", "secret")
        rows = [(f"{code:06}.SZ", "样例", "20150601") for code in range(10_000)]
        rows += [(ticker(code), "样例", "20150601") for code in (BANK, "688001", DELISTED)]
        rows += [(ticker(DELISTED), "*ST样例", "20200506"), (ticker(BANK), "新名", "20211206")]
        start, size = query["params"]["offset"], query["params"]["limit"]
        items = [[*row, None, None, "其他"] for row in rows[start : start + size]]
        data = {"fields": query["fields"].split(","), "items": items}
        return self.answer(("tushare", start), {"code": 0, "msg": "", "data": data})

    def baostock(self, method, user, *asked):
        """The fields of the answer to one message."""
        if method != "query_history_k_data_plus":
            return self.answer((method,), ["0", "success", method, user])
        page, size, code, fields, since, *rest = asked[:8]
        last = LEFT if code == f"sh.{DELISTED}" else self.today
        days = pd.date_range(max(since, str(LISTED)), last).strftime("%Y-%m-%d")
        rows = [[day, "01"[code == f"sh.{DELISTED}" and day >= "2020-05-06"]] for day in days]
        record = json.dumps({"record": rows[(int(page) - 1) * int(size) :][: int(size)]})
        answer = ["0", "success", method, user, page, size, record, code, fields, since, *rest, ""]
        return self.answer(("flags", code, int(page), since), answer)


class _Web(BaseHTTPRequestHandler):
    """A whole number as the answer is an HTTP status, and text is sent as it is."""

    def do_GET(self):
        self._send(self.server.services.eastmoney(dict(parse_qsl(urlsplit(self.path).query))))

    def do_POST(self):
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(self.server.services.tushare(query))

    def _send(self, answer):
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

    def log_message(self, *_):
        pass


class _Baostock(socketserver.StreamRequestHandler):
    def handle(self):
        services = self.server.services
        services.connections.append(self.connection)
        for message in self.rfile:
            asked = message.decode()[21:].split("\1")
            answer = services.baostock(*asked)
            if answer == HANG_UP:
                return
            if answer != SILENCE:
                body, kind = "\1".join(answer).encode(), "01"
                if asked[0].startswith("query"):
                    body, kind = zlib.compress(body + b"\1\n"), "96"
                header = f"00.9.40\1{kind}\1{len(body):010}".encode()
                self.wfile.write(header + body + b"\1<![CDATA[]]>\n")


def serve(services):
    """The running web and baostock servers. Each serves one connection at a time."""
    address = ("127.0.0.1", 0)
    servers = HTTPServer(address, _Web), socketserver.TCPServer(address, _Baostock)
    for server in servers:
        server.services = services
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    return servers
