import sys
import threading

import pandas as pd
import pytest
from kedro.io import DataCatalog, MemoryDataset
from kedro.runner import SequentialRunner

from forewarn.errors import ForewarnError
from forewarn.pipelines.download import create_pipeline
from forewarn.sources import read_market
from forewarn.sources.download import DownloadConfig, download_market, eastmoney
from forewarn.sources.download.fetcher import BadReplyError, Fetcher, Request
from forewarn.sources.download.store import ReplyStore
from forewarn.tables import DESIGNATED, LEFT
from tests.download.stand_ins import BANK, DELISTED, UNKNOWN_TO_EASTMONEY, stamp, ticker

BALANCE = "RPT_F10_FINANCE_GBALANCE"


def published(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def asked(services, report):
    return {call[1] for call in services.calls if call[0] == report}


@pytest.mark.parametrize("token", [None, "secret"], ids=["baostock", "tushare"])
def test_a_download_is_a_labelled_market(services, download, tmp_path, token):
    assert set(download(token=token)["status"]) == {"downloaded"}
    singly = {subject for subject in asked(services, BALANCE) if "." in subject}
    assert singly == set(map(ticker, [BANK, DELISTED, UNKNOWN_TO_EASTMONEY]))
    market = read_market(tmp_path)

    assert sorted(market.files["file"]) == sorted(published(tmp_path))
    assert market.files["layout"].notna().all()
    periods = market.statements["firm_id"].value_counts().to_dict()
    assert periods == {"000001": 7, "000002": 7, "688001": 7, BANK: 12, DELISTED: 7}
    items = market.statements[["total_assets", "net_profit", "operating_cash_flow"]]
    assert (items == [9e8, 3e7, 5e7]).all(axis=None)
    firms = market.firms.set_index("firm_id").loc[list(periods)]
    assert firms["labelled"].all()
    assert firms.index[firms["financial"]].tolist() == [BANK]
    assert market.events.query("firm_id in @firms.index").to_numpy().tolist() == [
        ["000001", pd.Timestamp("2019-05-06"), DESIGNATED],
        [DELISTED, pd.Timestamp("2020-05-06"), DESIGNATED],
        [DELISTED, pd.Timestamp("2020-07-01"), LEFT],
    ]
    prices = market.prices.query("firm_id == '000001'")
    assert prices["date"].tolist() == pd.date_range("2021-01", "2021-12", freq="ME").tolist()
    assert set(prices["market_value"]) == {2e9}
    notices = market.announcements.sort_values("date")
    assert notices["parent_profit"].tolist() == [2.1e7, -2e7]


def test_a_refresh_asks_only_for_what_can_have_changed(services, download, tmp_path):
    download()
    services.calls.clear()
    assert set(download()["status"]) == {"up to date"}
    assert services.calls == []

    services.today = pd.Timestamp("2022-02-10")
    services.listed["A股列表"] = ["000001", "000002", "000003"]
    services.forecast = {"NOTICE_DATE": stamp("2022-01-28"), "PREDICT_AMT_LOWER": -9e7}
    download()
    recent = {"2021-06-30", "2021-09-30", "2021-12-31"}
    assert asked(services, BALANCE) == recent | {"000003.SZ", ticker(BANK)}
    assert asked(services, "RPT_VALUEANALYSIS_DET") == {"2021-12-31", "2022-01-31"}
    flags = [call[1:] for call in services.calls if call[0] == "flags"]
    assert flags == [(f"sh.{BANK}", 1, "2021-12-20"), ("sh.688001", 1, "2021-12-20")]
    market = read_market(tmp_path)
    periods = market.statements["firm_id"].value_counts()
    assert (periods["000001"], periods["000003"]) == (8, 13)
    # The service has dropped the first forecast, which earlier lists must still see.
    assert market.announcements.sort_values("date")["parent_profit"].tolist()[1:] == [-2e7, -5e7]

    before = published(tmp_path)["downloaded_profit_sheet_688.parquet"]
    download(max_firms=1)
    after = published(tmp_path)["downloaded_profit_sheet_688.parquet"]
    assert after == before, "a trial keeps the firms of a larger download"


def test_a_lost_period_publishes_nothing_and_resumes(services, download, tmp_path):
    services.spoil(BALANCE, "2020-06-30", 2, to=lambda answer: 502)
    with pytest.raises(ForewarnError, match=r"balance_sheet/2020-06-30: .* HTTP 502"):
        download()
    assert published(tmp_path) == {}
    services.spoil("nothing", to=None)
    download(max_firms=1)
    assert set(read_market(tmp_path).statements["firm_id"]) == {"000001"}
    services.calls.clear()
    download()
    assert {period for period in asked(services, BALANCE) if "-" in period} == {"2020-06-30"}


def changed(answer, **result):
    return answer | {"result": answer["result"] | result}


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda answer: {"code": 9201, "result": None}, "from 3 to 0 rows"),
        (lambda answer: changed(answer, count=4), "from 3 to 4 rows"),
        (lambda answer: changed(answer, data=answer["result"]["data"] * 2), "4 rows of 3"),
        (lambda answer: {"code": 9701, "message": "busy", "result": None}, "refused: busy"),
        (lambda answer: "<html>busy</html>", "JSONDecodeError"),
        (lambda answer: [], "not a table"),
        (lambda answer: 429, "HTTP 429"),
    ],
)
def test_a_bad_page_spoils_the_whole_period(services, change, problem):
    services.spoil(BALANCE, "2020-12-31", 2, to=change)
    centre = eastmoney.DataCentre(DownloadConfig(pause_seconds=0))
    with pytest.raises(BadReplyError, match=problem):
        centre.rows(eastmoney.STATEMENTS[0], "(REPORT_DATE='2020-12-31')")


def test_an_empty_past_period_is_not_taken_for_the_truth(services, download):
    services.spoil(BALANCE, to=lambda answer: {"code": 9201})
    with pytest.raises(ForewarnError, match="the reply is empty"):
        download(max_firms=1)


@pytest.fixture
def fetcher(tmp_path):
    config = DownloadConfig(pause_seconds=0, attempts=1, refresh_after_days=0)
    return Fetcher(ReplyStore(tmp_path), config)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (pd.DataFrame(), "empty"),
        (pd.DataFrame({"a": [9]}), "cut short"),
        (None, "not a table"),
        (pd.DataFrame({"<html>": ["busy"]}), "lacks the columns"),
    ],
)
def test_a_bad_reply_leaves_the_last_good_one(fetcher, reply, problem):
    fetcher.store.keep("table", pd.DataFrame({"a": [1, 2]}))
    fetcher.fetch("Test", [Request("table", lambda: reply, ("a",))])
    assert fetcher.log.loc[0, "status"] == "kept last good"
    assert problem in fetcher.log.loc[0, "problem"]
    assert fetcher.store.load("table")["a"].tolist() == [1, 2]


def test_a_keyed_reply_updates_rows_and_loses_none(fetcher):
    fetcher.store.keep("table", pd.DataFrame({"firm": ["a", "gone"], "x": [1.0, 2.0]}))
    reply = pd.DataFrame({"firm": ["a"], "x": [3.0]})
    fetcher.fetch("Test", [Request("table", lambda: reply, ("x",), key=("firm",))])
    assert fetcher.store.load("table").to_numpy().tolist() == [["a", 3], ["gone", 2]]


def test_a_service_that_is_down_is_left_alone(fetcher):
    calls = []
    dead = [Request(str(n), lambda: calls.append(1), ("a",)) for n in range(25)]
    with pytest.raises(ForewarnError, match="10 requests in a row"):
        fetcher.fetch("Test", dead)
    fetcher.fetch("Test", dead, optional=True)
    assert len(calls) == 20
    assert fetcher.log["problem"].iloc[-1] == "not asked, as the service is down"
    fetcher.fetch("Test", [Request("good", lambda: pd.DataFrame({"a": [1]}), ("a",)), *dead])
    assert len(calls) == 45, "tables that a live service lacks do not stop the run"


def test_retries_wait_longer_and_bypass_akshares_cache(services, download, monkeypatch):
    waits, lengths = [], iter([0, 0, None])
    monkeypatch.setattr("time.sleep", waits.append)
    services.spoil("akshare", "A股列表", to=lambda reply: reply[: next(lengths)])
    log = download(pause_seconds=2, attempts=3, max_firms=1)
    assert log.loc["szse_listed", "status"] == "downloaded"
    assert waits[:4] == [2, 8, 32, 2]
    assert len(waits) >= len(services.calls), "every page is paced"


def test_an_akshare_call_that_hangs_is_given_up(services, download):
    released = threading.Event()
    services.spoil("akshare", "科创板", to=lambda reply: released.wait(30))
    with pytest.raises(ForewarnError, match=r"no reply in 0\.5 seconds"):
        download(timeout_seconds=0.5)
    released.set()


def test_a_missing_library_names_the_extra(download, monkeypatch):
    monkeypatch.setitem(sys.modules, "akshare", None)
    with pytest.raises(ForewarnError, match=r"needs akshare.*\[download\]"):
        download()


@pytest.mark.parametrize("name", ["SIMULATED.txt", "downloaded_profit_sheet_600.parquet"])
def test_a_demo_or_a_copied_download_is_not_written_over(download, tmp_path, name):
    (tmp_path / name).write_bytes(b"kept")
    with pytest.raises(ForewarnError, match="input_dir"):
        download()
    assert published(tmp_path) == {name: b"kept"}


def test_the_statements_of_an_earlier_release_are_kept(download, tmp_path):
    (folder := tmp_path / ".download" / "balance_sheet").mkdir(parents=True)
    sheet = {"SECURITY_CODE": "000002", "REPORT_DATE": ["2010-12-31 00:00:00"], "TOTAL_ASSETS": 1.0}
    pd.DataFrame(sheet).to_parquet(folder / "000002.reply")
    download(max_firms=1)
    sheets = pd.read_parquet(tmp_path / "downloaded_balance_sheet_000.parquet")
    assert sheets.query("SECURITY_CODE == '000002'")["REPORT_DATE"].tolist() == ["2010-12-31"]


@pytest.mark.parametrize(("source", "entry"), [("tushare", None), ("auto", {"tokn": "x"})])
def test_tushare_without_a_token_is_refused(services, tmp_path, source, entry):
    with pytest.raises(ForewarnError, match="needs a token"):
        download_market(tmp_path, DownloadConfig(shanghai_history=source), {"tushare": entry})
    assert services.calls == []


def test_the_pipeline_runs(tmp_path):
    inputs = {
        "params:input_dir": str(tmp_path / "new"),
        "params:download": DownloadConfig(max_firms=1, pause_seconds=0),
        "download_credentials": {},
    }
    catalog = DataCatalog({name: MemoryDataset(value) for name, value in inputs.items()})
    log = SequentialRunner().run(create_pipeline(), catalog)["download_log"].load()
    assert set(log["status"]) == {"downloaded"}
    assert (tmp_path / "new" / "downloaded_profit_sheet_000.parquet").exists()
