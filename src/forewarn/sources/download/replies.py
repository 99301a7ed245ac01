"""What to ask a service for, and what a good reply looks like."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd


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
    # Recognises a cut that the number of rows alone does not show.
    is_cut_short: Callable[[pd.DataFrame], bool] = lambda reply: False

    def check(self, reply: object, rows_before: int) -> pd.DataFrame:
        """The reply, unless it is not a table, is empty, lacks columns or is cut short."""
        if not isinstance(reply, pd.DataFrame):
            raise BadReplyError(f"the reply is a {type(reply).__name__}, not a table")
        if reply.empty:
            raise BadReplyError("the reply is empty")
        if absent := [name for name in self.columns if name not in reply]:
            raise BadReplyError(f"the reply lacks the columns {', '.join(absent)}")
        expected = max(self.fewest_rows, round(rows_before * (1 - self.may_shrink)))
        if len(reply) < expected:
            raise BadReplyError(f"the reply is cut short: {len(reply)} rows of at least {expected}")
        if self.is_cut_short(reply):
            raise BadReplyError(f"the reply is cut short after a full page, at {len(reply)} rows")
        return reply
