"""Fill a folder with the A-share market from the exchanges and free sources."""

import importlib
import logging
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.download import eastmoney, exchanges, shanghai
from forewarn.sources.download.fetcher import MISSING, DownloadConfig, Fetcher
from forewarn.sources.download.store import ReplyStore
from forewarn.sources.formats.files import SIMULATED_MARKER

logger = logging.getLogger(__name__)


def download_market(
    input_dir: Path, config: DownloadConfig, credentials: Mapping[str, Any]
) -> pd.DataFrame:
    """Download what is missing or out of date, and return the log of every request.

    ``credentials`` may hold ``{"tushare": {"token": ...}}``. The files that the reader sees
    change only once every request has been tried, so an interrupted run leaves them as they were.
    """
    if (input_dir / SIMULATED_MARKER).exists():
        raise ForewarnError(
            f"{input_dir} holds the simulated demo market, and real data must not mix with it. "
            "Set input_dir to another folder."
        )
    history = _shanghai_source(config, credentials)
    akshare = _library("akshare")
    fetcher = Fetcher(ReplyStore(input_dir), config)
    exchange_requests = exchanges.exchange_requests(akshare, config.timeout_seconds)
    fetcher.require("Exchange lists", exchange_requests)
    firms = exchanges.listed_firms(fetcher.store)
    wanted = _spread(firms, config.max_firms)
    names = history.names(fetcher, _in_shanghai(wanted), _in_shanghai(firms)["firm_id"])
    # Without its ST history a firm would pass for healthy, so its statements are withheld.
    has_history = (firms["exchange"] == "SZ") | firms["firm_id"].isin(names["ts_code"].str[:6])
    for firm_id in wanted.loc[~has_history[wanted.index], "firm_id"]:
        fetcher.record(f"statements/{firm_id}", MISSING, "withheld: the firm has no ST history")
    eastmoney.fetch_statements(fetcher, firms, wanted[has_history[wanted.index]])
    eastmoney.fetch_announcements_and_prices(fetcher)
    tables = {request.name: fetcher.store.load(request.name) for request in exchange_requests}
    figures = eastmoney.tables(fetcher.store, firms.loc[has_history, "firm_id"])
    fetcher.store.publish(chain(tables.items(), [("sse_name_changes", names)], figures))
    logger.info("Download finished: %s", fetcher.log["status"].value_counts().to_dict())
    return fetcher.log


def _shanghai_source(
    config: DownloadConfig, credentials: Mapping[str, Any]
) -> shanghai.TushareHistory | shanghai.BaostockHistory:
    entry = credentials.get("tushare") or {}
    token = entry.get("token") if isinstance(entry, Mapping) else None
    # An entry without a token is a slip, which must not quietly change the source.
    if config.shanghai_history == "baostock" or (config.shanghai_history == "auto" and not entry):
        return shanghai.BaostockHistory(_library("baostock"), config)
    if not token:
        raise ForewarnError(
            "Tushare needs a token. Put `tushare: {token: YOUR_TOKEN}` in "
            "conf/local/credentials.yml, or set download.shanghai_history to baostock."
        )
    return shanghai.TushareHistory(str(token), config)


def _library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ForewarnError(
            f"Downloading needs {name}, which could not be imported ({error}). Install forewarn's "
            'download extra: pip install -e ".[download]" in its source folder.'
        ) from error


def _spread(firms: pd.DataFrame, count: int | None) -> pd.DataFrame:
    """Evenly spaced firms, so that a trial meets both exchanges and the delisted too."""
    count = min(count or len(firms), len(firms))
    return firms.iloc[np.linspace(0, len(firms) - 1, count).round().astype(int)]


def _in_shanghai(firms: pd.DataFrame) -> pd.DataFrame:
    return firms[firms["exchange"] == "SH"]
