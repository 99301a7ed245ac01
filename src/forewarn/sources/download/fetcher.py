"""Call a service patiently: resume, pace, retry, show progress and stop when it is down."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Sequence

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.download.replies import BadReplyError, Request
from forewarn.sources.download.settings import DownloadConfig
from forewarn.sources.download.store import ReplyStore

logger = logging.getLogger(__name__)

DOWNLOADED, UP_TO_DATE, KEPT, MISSING = "downloaded", "up to date", "kept last good", "missing"
FAILURES_BEFORE_A_PROBE = 10
SECONDS_BETWEEN_REPORTS = 30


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

    def fetch(self, title: str, requests: Sequence[Request]) -> None:
        """Ask one service for everything that is not up to date."""
        due = []
        for request in requests:
            if self.store.age_in_days(request.name) < self.config.refresh_after_days:
                self.record(request.name, UP_TO_DATE)
            else:
                due.append(request)
        logger.info("%s: %d to fetch, %d up to date", title, len(due), len(requests) - len(due))
        progress, failures, known_good = _Progress(title, len(due)), 0, None
        for request in due:
            if problem := self._download(request):
                failures += 1
                self.record(
                    request.name, KEPT if self.store.rows(request.name) else MISSING, problem
                )
                if failures % FAILURES_BEFORE_A_PROBE == 0:
                    self._stop_if_down(title, known_good or self._any_answered(requests), problem)
            else:
                failures, known_good = 0, request
                self.record(request.name, DOWNLOADED)
            progress.advance()

    def require(self, title: str, requests: Sequence[Request]) -> None:
        """Fetch tables without which the rest would be of no use."""
        self.fetch(title, requests)
        for request in requests:
            if not self.store.rows(request.name):
                problem = self.log.set_index("table").loc[request.name, "problem"]
                raise _stopped(f"{title}: could not download {request.name}", problem)

    def record(self, name: str, status: str, problem: str = "") -> None:
        """Add a row to the log."""
        if problem:
            logger.warning("%s: %s (%s)", name, status, problem)
        self._outcomes.append((name, status, self.store.rows(name), problem))

    def _download(self, request: Request) -> str:
        """Keep a good reply, or return what was wrong with the last attempt."""
        for attempt in range(self.config.attempts):
            time.sleep(self.config.pause_seconds * 2**attempt)
            rows_before = self.store.rows(request.name)
            try:
                reply = request.check(
                    _within(self.config.timeout_seconds, request.ask), rows_before
                )
            except BadReplyError as error:
                problem = str(error)
            else:
                self.store.keep(request.name, reply)
                return ""
        return problem

    def _any_answered(self, requests: Sequence[Request]) -> Request | None:
        return next((request for request in requests if self.store.rows(request.name)), None)

    def _stop_if_down(self, title: str, known_good: Request | None, problem: str) -> None:
        """Repeat a request that once worked, to tell a dead service from firms that it lacks."""
        if known_good is None or self._download(known_good):
            raise _stopped(f"{title}: {FAILURES_BEFORE_A_PROBE} requests in a row failed", problem)


def _stopped(what: str, problem: str) -> ForewarnError:
    return ForewarnError(
        f"{what}: {problem}. The files in input_dir are unchanged. Check the connection and run "
        "the download again later, which resumes. If the service is limiting you, raise "
        "download.pause_seconds."
    )


def _within(seconds: float, ask: Callable[[], object]) -> object:
    """Most of the libraries' calls have no time limit, so wait for them on a disposable thread."""
    answers: queue.SimpleQueue[object] = queue.SimpleQueue()

    def run() -> None:
        try:
            answers.put(ask())
        except Exception as error:  # The libraries raise anything, bare Exception included.
            answers.put(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        answer = answers.get(timeout=seconds)
    except queue.Empty:
        raise BadReplyError(f"no reply in {seconds:g} seconds") from None
    if isinstance(answer, BadReplyError):
        raise answer
    if isinstance(answer, Exception):
        raise BadReplyError(f"the call raised {type(answer).__name__}: {answer}")
    return answer


class _Progress:
    def __init__(self, title: str, total: int) -> None:
        self.title, self.total, self.done = title, total, 0
        self.started = self.reported = time.monotonic()

    def advance(self) -> None:
        self.done += 1
        now = time.monotonic()
        if now - self.reported >= SECONDS_BETWEEN_REPORTS or self.done == self.total:
            self.reported = now
            minutes = (now - self.started) / self.done * (self.total - self.done) / 60
            logger.info("%s: %d of %d, %.0f min left", self.title, self.done, self.total, minutes)
