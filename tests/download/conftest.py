import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import baostock.common.contants as baostock_settings
import pytest

from forewarn.sources.download import DownloadConfig, download_market, eastmoney, exchanges
from tests.download.stand_ins import Services, serve


@pytest.fixture(autouse=True)
def services(monkeypatch, tmp_path_factory):
    """Points every client at the stand-ins, whose market is small and has a short history."""
    services = Services()
    web, flags = servers = serve(services)
    url, package = f"http://127.0.0.1:{web.server_port}", "forewarn.sources.download"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(eastmoney, "URL", url)
    monkeypatch.setattr(f"{package}.shanghai.TUSHARE_URL", url)
    monkeypatch.setattr(baostock_settings, "BAOSTOCK_SERVER_IP", "127.0.0.1")
    monkeypatch.setattr(baostock_settings, "BAOSTOCK_SERVER_PORT", flags.server_address[1])
    monkeypatch.setitem(sys.modules, "akshare", services.akshare())
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp("locks")))

    started = time.time()
    clock = SimpleNamespace(time=lambda: services.today.timestamp() + time.time() - started)
    monkeypatch.setattr(f"{package}.store.time", clock)
    monkeypatch.setattr(eastmoney, "PAGE_ROWS", 2)
    for name in ("STATEMENTS", "ANNOUNCEMENTS"):
        reports = [replace(report, first_year=2020) for report in getattr(eastmoney, name)]
        monkeypatch.setattr(eastmoney, name, reports)
    monkeypatch.setattr(eastmoney, "PRICES", replace(eastmoney.PRICES, first_year=2021))
    for name, stock_list in exchanges.STOCK_LISTS.items():
        monkeypatch.setitem(exchanges.STOCK_LISTS, name, replace(stock_list, fewest_rows=1))
    yield services
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def download(tmp_path):
    """Download into ``tmp_path``, and give the log."""

    def run(token=None, **settings):
        config = DownloadConfig(**{"pause_seconds": 0, "attempts": 1} | settings)
        credentials = {"tushare": {"token": token}} if token else {}
        return download_market(tmp_path, config, credentials).set_index("table")

    return run
