import sys
import threading
from types import SimpleNamespace

import pandas as pd
import pytest
from kedro.io import DataCatalog, MemoryDataset
from kedro.runner import SequentialRunner

from forewarn.errors import ForewarnError
from forewarn.pipelines.download import create_pipeline
from forewarn.sources.download import DownloadConfig, download_market

BALANCE = ("stock_balance_sheet_by_report_em", "SZ000001")


def published(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def raising(error):
    def change(reply):
        raise error

    return change


def test_a_second_run_asks_for_nothing(services, download):
    assert set(download()["status"]) == {"downloaded"}
    services.calls.clear()
    assert set(download()["status"]) == {"up to date"}
    assert services.calls == []


def test_an_interrupted_run_publishes_nothing_and_resumes(
    services, download, tmp_path, monkeypatch
):
    def interrupt(seconds):
        if BALANCE in services.calls:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("time.sleep", interrupt)
        download()
    assert published(tmp_path) == {}
    assert download()["status"].tolist() == ["up to date"] * 8 + ["downloaded"] * 5


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda reply: pd.DataFrame(), "empty"),
        (lambda reply: reply.head(23), "cut short"),
        (lambda reply: None, "not a table"),
        (lambda reply: pd.DataFrame({"<html>": ["busy"]}), "lacks the columns"),
        (raising(KeyError("data")), "KeyError"),
    ],
)
def test_a_bad_reply_leaves_the_last_good_files(services, download, tmp_path, change, problem):
    download()
    before = published(tmp_path)
    services.spoil(*BALANCE, change)
    outcome = download(refresh_after_days=0).loc["balance_sheet/000001"]
    assert (outcome["status"], outcome["rows"]) == ("kept last good", 24)
    assert problem in outcome["problem"]
    assert published(tmp_path) == before


def test_a_good_reply_replaces_an_old_one(services, download, tmp_path):
    download()
    services.spoil(*BALANCE, lambda reply: reply.assign(TOTAL_ASSETS=1.0))
    download(refresh_after_days=0)
    sheets = pd.read_parquet(tmp_path / "downloaded_balance_sheet_000.parquet")
    assert set(sheets["TOTAL_ASSETS"]) == {1.0}


def test_statements_that_stop_at_a_page_are_refused_the_first_time_too(services, download):
    services.spoil(*BALANCE, lambda reply: reply.head(10))
    assert download().loc["balance_sheet/000001", "status"] == "missing"


def test_a_cut_stock_list_stops_the_first_download(services, download, tmp_path):
    services.spoil("stock_info_sz_name_code", "A股列表", lambda reply: reply.head(900))
    with pytest.raises(ForewarnError, match="szse_listed: the reply is cut short"):
        download()
    assert published(tmp_path) == {}


def test_retries_wait_longer_and_bypass_akshares_cache(services, download, monkeypatch):
    waits, lengths = [], iter([0, 5, None])
    monkeypatch.setattr("time.sleep", waits.append)
    services.spoil("stock_info_sz_name_code", "A股列表", lambda reply: reply[: next(lengths)])
    log = download(pause_seconds=2, attempts=3)
    assert log.loc["szse_listed", "status"] == "downloaded"
    assert waits == [2, 4, 8] + [2] * (len(log) - 1)


def test_a_call_that_hangs_is_given_up(services, download):
    download()
    released = threading.Event()
    services.spoil(*BALANCE, lambda reply: released.wait(30))
    log = download(refresh_after_days=0, timeout_seconds=0.5)
    released.set()
    assert log.loc["balance_sheet/000001", "problem"] == "no reply in 0.5 seconds"


def test_a_service_that_goes_down_is_left_alone(services, download, tmp_path):
    services.tamper = lambda call, reply: None if "report" in call[0] and call != BALANCE else reply
    log = download(max_firms=5)
    assert (log["status"] == "missing").sum() == 14, "firms it lacks do not stop the run"
    before = published(tmp_path)
    services.tamper = lambda call, reply: None if "report" in call[0] else reply
    services.calls.clear()
    with pytest.raises(ForewarnError, match="10 requests in a row"):
        download(max_firms=5)
    assert len(services.calls) == 11
    assert published(tmp_path) == before


def test_a_firm_without_st_history_gets_no_statements(services, download, tmp_path):
    download(token="secret")
    services.spoil("flags", "sh.605050", lambda reply: services.Flags("sh.605050", pages=1))
    log = download()
    assert "cut short" in log.loc["st_flags/605050", "problem"]
    assert "withheld" in log.loc["statements/605050", "problem"]
    assert not list(tmp_path.glob("*_605.parquet"))


def test_a_history_of_exactly_one_page_is_whole(services, download):
    services.spoil("flags", "sh.605050", lambda reply: services.Flags("sh.605050", days=2000))
    assert download().loc["st_flags/605050", "rows"] == 2000


def test_baostock_logs_in_again_only_after_a_failure(services, download):
    results = iter([SimpleNamespace(error_code="10002007", error_msg="网络接收错误")])
    services.tamper = lambda call, reply: next(results, reply) if call[0] == "flags" else reply
    assert set(download(max_firms=4, attempts=2)["status"]) == {"downloaded"}
    calls = [function for function, _ in services.calls if function in ("login", "flags")]
    assert calls == ["login", "flags", "login", "flags", "flags"]


def test_tushares_http_error_is_not_taken_for_the_last_page(services, download):
    services.spoil("namechange", 10_000, lambda reply: pd.DataFrame())
    with pytest.raises(ForewarnError, match="HTTP error at row 10000"):
        download(token="secret")


def test_the_token_is_never_repeated(services, download, caplog):
    services.spoil("namechange", 0, raising(Exception("bad token secret")))
    with pytest.raises(ForewarnError, match="bad token <token>"):
        download(token="secret")
    assert "secret" not in caplog.text


@pytest.mark.parametrize(("source", "entry"), [("tushare", None), ("auto", {"tokn": "x"})])
def test_tushare_without_a_token_is_refused(services, tmp_path, source, entry):
    with pytest.raises(ForewarnError, match="needs a token"):
        download_market(tmp_path, DownloadConfig(shanghai_history=source), {"tushare": entry})
    assert services.calls == []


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


def test_a_trial_keeps_the_firms_of_a_larger_download(download, tmp_path):
    download(max_firms=4)
    before = published(tmp_path)
    download(max_firms=1)
    assert published(tmp_path) == before


def test_the_pipeline_runs(services, tmp_path):
    inputs = {
        "params:input_dir": str(tmp_path / "new"),
        "params:download": DownloadConfig(max_firms=1, pause_seconds=0),
        "download_credentials": {},
    }
    catalog = DataCatalog({name: MemoryDataset(value) for name, value in inputs.items()})
    log = SequentialRunner().run(create_pipeline(), catalog)["download_log"].load()
    assert log["status"].tolist() == ["downloaded"] * 9
    assert (tmp_path / "new" / "downloaded_profit_sheet_000.parquet").exists()
