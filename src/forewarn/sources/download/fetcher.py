"""Call a service patiently: resume, pace, check, retry, and stop when it is down."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
from pydantic import Field
lazy import requests

from forewarn.config import Config
from forewarn.errors import ForewarnError
from forewarn.sources.download.store import ReplyStore, now

logger = logging.getLogger(__name__)

DOWNLOADED, UP_TO_DATE, KEPT, MISSING = "downloaded", "up to date", "kept last good", "missing"
FAILURES_BEFORE_A_PROBE = 10
BACKOFF, LONGEST_BACKOFF = 4, 256
SECONDS_BETWEEN_REPORTS = 30


class DownloadConfig(Config):
    """The ``download:`` block of parameters.yml."""

    # Where Shanghai's ST history comes from. "auto" is Tushare given a token, else baostock.
    shanghai_history: Literal["auto", "baostock", "tushare"] = "auto"
    # For a trial: ask for this many firms, spread over the market.
    max_firms: int | None = Field(default=None, ge=1)
    # A reply younger than this is not asked for again, which is how a download resumes.
    refresh_after_days: float = Field(default=0.5, ge=0, le=36_500)
    # The wait before each request. It grows fourfold with each failed attempt.
    pause_seconds: float = Field(default=0.3, ge=0)
    attempts: int = Field(default=3, ge=1, le=10)
    timeout_seconds: float = Field(default=180, gt=0)


class BadReplyError(Exception):
    """A reply that must not replace the last good one."""


@dataclass(frozen=True)
class Request:
    """One table to fetch. ``name`` is where its reply is kept."""

    name: str
    ask: Callable[[], object]
    columns: tuple[str, ...]
    fewest_rows: int = 1
    # The share of the last good reply's rows that may be gone. History only ever grows.
    may_shrink: float = 0
    # With a key, a reply is merged into the last one, so that no row is ever lost.
    key: tuple[str, ...] = ()
    # A reply fetched after this day is final, and is never asked for again.
    settled_on: pd.Timestamp = pd.NaT

    def check(self, reply: object, rows_before: int) -> pd.DataFrame:
        """The reply, unless it is not a table, lacks columns or is cut short."""
        if not isinstance(reply, pd.DataFrame):
            raise BadReplyError(f"the reply is a {type(reply).__name__}, not a table")
        if reply.empty and self.fewest_rows:
            raise BadReplyError("the reply is empty")
        if absent := [name for name in self.columns if name not in reply]:
            raise BadReplyError(f"the reply lacks the columns {', '.join(absent)}")
        as_before = 0 if self.key else round(rows_before * (1 - self.may_shrink))
        if len(reply) < (expected := max(self.fewest_rows, as_before)):
            raise BadReplyError(f"the reply is cut short: {len(reply)} rows of at least {expected}")
        return reply


def web_json(method: str, url: str, timeout: float, **request: Any) -> dict[str, Any]:
    """A web service's answer. A redirect is not followed, as it could carry a token elsewhere."""
    try:
        response = requests.request(method, url, timeout=timeout, allow_redirects=False, **request)
        if response.status_code != requests.codes.ok:
            raise BadReplyError(f"the service answered HTTP {response.status_code}")
        answer = response.json()
    except requests.RequestException as error:
        raise BadReplyError(f"the call raised {type(error).__name__}: {error}") from None
    if not isinstance(answer, dict):
        raise BadReplyError(f"the reply is a {type(answer).__name__}, not a table")
    return answer


class Fetcher:
    """Brings the store up to date, and records what became of every request."""

    def __init__(self, store: ReplyStore, config: DownloadConfig) -> None:
        self.store = store
        self.config = config
        self._outcomes: list[tuple[str, str, int, str]] = []

    @property
    def log(self) -> pd.DataFrame:
        """One row per request: ``table``, ``status``, ``rows`` now held, and any ``problem``."""
        return pd.DataFrame(self._outcomes, columns=["table", "status", "rows", "problem"])

    def fetch(self, title: str, requests: Sequence[Request], *, optional: bool = False) -> None:
        """Ask one service for everything that is not up to date.

        A service that is down stops the download, unless its tables are ``optional``.
        """
        due = self._due(requests)
        logger.info("%s: %d to fetch, %d up to date", title, len(due), len(requests) - len(due))
        progress, failures, down = _Progress(title, len(due)), 0, ""
        known_good = next((each for each in requests if self.store.rows(each.name)), None)
        for request in due:
            problem = down or self._download(request)
            failures = failures + 1 if problem else 0
            kept = KEPT if self.store.holds(request.name) else MISSING
            self.record(request.name, kept if problem else DOWNLOADED, problem)
            if not problem:
                known_good = request
            # Repeating a request that once worked tells a dead service from tables that it lacks.
            elif (
                not down
                and failures % FAILURES_BEFORE_A_PROBE == 0
                and (known_good is None or self._download(known_good))
            ):
                if not optional:
                    raise _stopped(f"{title}: {failures} requests in a row failed", problem)
                down = "not asked, as the service is down"
            progress.advance()

    def require(self, title: str, requests: Sequence[Request]) -> None:
        """Fetch tables without which the rest would be of no use, or would mislead."""
        self.fetch(title, requests)
        for request in requests:
            if not self.store.holds(request.name):
                problem = self.log.set_index("table").loc[request.name, "problem"]
                raise _stopped(f"{title}: could not download {request.name}", problem)

    def record(self, name: str, status: str, problem: str = "") -> None:
        """Add a row to the log."""
        if problem:
            logger.warning("%s: %s (%s)", name, status, problem)
        self._outcomes.append((name, status, self.store.rows(name), problem))

    def _due(self, requests: Sequence[Request]) -> list[Request]:
        fresh_since = now() - pd.Timedelta(days=self.config.refresh_after_days)
        due = []
        for request in requests:
            fetched = self.store.fetched_at(request.name)
            if fetched > fresh_since or fetched > request.settled_on:
                self.record(request.name, UP_TO_DATE)
            else:
                due.append(request)
        return due

    def _download(self, request: Request) -> str:
        """Keep a good reply, or return what was wrong with the last attempt."""
        for attempt in range(self.config.attempts):
            time.sleep(self.config.pause_seconds * min(BACKOFF**attempt, LONGEST_BACKOFF))
            try:
                reply = request.check(request.ask(), self.store.rows(request.name))
            except BadReplyError as error:
                problem = str(error)
            else:
                self.store.keep(request.name, reply, request.key)
                return ""
        return problem


def _stopped(what: str, problem: str) -> ForewarnError:
    return ForewarnError(
        f"{what}: {problem}. The files in input_dir are unchanged. Check the connection and run "
        "the download again later, which resumes. If the service is limiting you, raise "
        "download.pause_seconds."
    )


class _Progress:
    def __init__(self, title: str, total: int) -> None:
        self.title, self.total, self.done = title, total, 0
        self.started = self.reported = time.monotonic()

    def advance(self) -> None:
        self.done += 1
        clock = time.monotonic()
        if clock - self.reported >= SECONDS_BETWEEN_REPORTS or self.done == self.total:
            self.reported = clock
            minutes = (clock - self.started) / self.done * (self.total - self.done) / 60
            logger.info("%s: %d of %d, %.0f min left", self.title, self.done, self.total, minutes)
