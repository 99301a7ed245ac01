"""baostock's own client, and our Tushare client, against the loopback stand-ins."""

import threading

import baostock
import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.sources.download import DownloadConfig
from forewarn.sources.download.fetcher import BadReplyError
from forewarn.sources.download.shanghai import TUSHARE_URL, BaostockSession
from tests.download.stand_ins import BANK, DELISTED, HANG_UP, SILENCE


def session():
    return BaostockSession(baostock, DownloadConfig(timeout_seconds=1))


@pytest.mark.parametrize(
    ("call", "fault"),
    [
        (("login",), HANG_UP),
        (("flags",), SILENCE),
        (("flags",), HANG_UP),
        (("flags",), ["0", "garbled"]),
        (("flags", f"sh.{BANK}", 2), HANG_UP),
    ],
)
def test_a_broken_connection_is_closed_before_the_next_is_opened(services, call, fault):
    """The stand-in serves one connection at a time, so a second beside the first would time out."""
    client, threads = session(), threading.active_count()
    with client.alone():
        services.spoil(*call, to=lambda answer: fault)
        with pytest.raises(BadReplyError):
            client.flags(BANK, "1990-12-19")
        assert threading.active_count() <= threads
        services.spoil("nothing", to=None)
        assert len(client.flags(BANK, "1990-12-19")) == 2395
        client.flags(DELISTED, "2020-01-01")
    assert len(services.connections) == 2
    assert services.calls[-1] == ("logout",)


def test_an_error_about_one_firm_keeps_the_connection(services):
    services.spoil("flags", f"sh.{BANK}", to=lambda answer: ["10004011", "no such code"])
    client = session()
    with client.alone():
        with pytest.raises(BadReplyError, match="no such code"):
            client.flags(BANK, "2021-01-01")
        one_page = pd.Timestamp("2021-12-20") - pd.Timedelta(days=1999)
        assert len(client.flags("688001", f"{one_page:%Y-%m-%d}")) == 2000
    assert len(services.connections) == 1


@pytest.mark.parametrize("call", ["login", "flags"])
def test_a_ban_is_never_retried(services, download, call):
    services.spoil(call, to=lambda answer: ["10001011", "黑名单用户"])
    with pytest.raises(ForewarnError, match="six hours"):
        download(attempts=3)
    assert [each[0] for each in services.calls].count(call) == 1
    assert services.calls[-1][0] == call


def test_two_downloads_never_use_baostock_together(services, download):
    with session().alone(), pytest.raises(ForewarnError, match="Another download"):
        download()
    assert services.connections == []


def test_a_firm_without_st_history_gets_no_statements(services, download, tmp_path):
    services.spoil("flags", "sh.688001", to=lambda answer: HANG_UP)
    assert "withheld" in download().loc["statements/688001", "problem"]
    assert not list(tmp_path.glob("*_688.parquet"))


def test_the_token_goes_only_to_an_https_address(services, download):
    assert TUSHARE_URL.startswith("https://")
    services.spoil("tushare", to=lambda answer: 307)
    with pytest.raises(ForewarnError, match="HTTP 307"):
        download(token="secret")
    assert [call for call in services.calls if call[0] == "tushare"] == [("tushare", 0)]


def test_tushares_refusal_ends_no_list_and_never_repeats_the_token(services, download, caplog):
    services.spoil("tushare", 10_000, to=lambda answer: {"code": 40101, "msg": "bad token secret"})
    with pytest.raises(ForewarnError, match="bad token <token>"):
        download(token="secret")
    assert "secret" not in caplog.text
