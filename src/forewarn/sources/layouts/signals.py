"""The user's tables of dated facts: a layout for each of ``sources.signals``, and their records."""

import logging
from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.codes import among
from forewarn.sources.events.gaps import IMPOSSIBLE, silent_years
from forewarn.sources.formats import cells
from forewarn.sources.layouts.layout import Layout, Role, Tables, with_role
from forewarn.sources.selection import Selection
from forewarn.sources.signal_config import SignalTable
from forewarn.tables import as_table

logger = logging.getLogger(__name__)

WHERE = "where:"
FIRMS_NAMED = 5
# How long after its last record a table can still be complete, at least and at most.
SHORTEST_WAIT, LONGEST_WAIT = pd.Timedelta(days=31), pd.Timedelta(days=366)


def _layout_name(signal: SignalTable) -> str:
    return f"Signal {signal.name}"


def _days(raw: pd.Series, day_first: bool | None) -> pd.Series:
    year_only = cells.texts(raw).str.fullmatch(r"\d{4}")
    cells.reject(year_only, raw, "is not a day. Give the day on which the fact became public.")
    return cells.dates(raw, day_first)


def _texts(raw: pd.Series, day_first: bool | None) -> pd.Series:
    return cells.texts(raw, missing=[""])


def _marked(signal: SignalTable, rows: pd.DataFrame) -> pd.DataFrame:
    """Add ``counts``. Rows that ``where`` leaves out still show which days the table covers."""
    counts = np.ones(len(rows), dtype=bool)
    for column, words in signal.where.items():
        text = rows[WHERE + column].str
        counts &= np.any([text.contains(word, case=False, regex=False) for word in words], axis=0)
    return rows.assign(counts=counts)


def signal_layouts(signals: Iterable[SignalTable]) -> dict[Layout, SignalTable]:
    """A layout for each configured signal."""
    layouts: dict[Layout, SignalTable] = {}
    for signal in signals:
        if any(other.name == signal.name for other in layouts.values()):
            raise ForewarnError(f"sources.signals has two signals named {signal.name}. Rename one.")
        filters = {WHERE + column: column for column in signal.where}
        columns = {"firm_id": signal.firm, "date": signal.date}
        layout = Layout(
            _layout_name(signal),
            Role.SIGNAL,
            columns | ({"value": signal.value} if signal.value else {}) | filters,
            derive=partial(_marked, signal),
            a_share=False,
            parsers={"date": _days, **dict.fromkeys(filters, _texts)},
        )
        layouts[layout] = signal
    return layouts


def _of_known_firms(
    signal: SignalTable, rows: pd.DataFrame, firms: pd.DataFrame, selection: Selection
) -> pd.DataFrame:
    unknown = ~among(rows["firm_id"], firms["firm_id"])
    if not unknown.any():
        return rows
    (file, row), codes = unknown.idxmax(), rows.loc[unknown, "firm_id"].unique()
    more = f" and {len(codes) - FIRMS_NAMED:,} more" if len(codes) > FIRMS_NAMED else ""
    problem = (
        f"The signal {signal.name} names firms that no other table has: "
        f"{', '.join(codes[:FIRMS_NAMED])}{more} ({file}, row {row}, column {signal.firm})."
    )
    if unknown.all():
        raise ForewarnError(f"{problem} It has no other firm. Check firm under sources.signals.")
    logger.warning("%s Their %d records are left out.", problem, unknown.sum())
    return selection.drop(_layout_name(signal), rows, unknown, "unknown firm")


def _next_due(days: pd.Series) -> pd.Timestamp:
    """The day by which a table that went on would have had another record."""
    days = days.drop_duplicates().sort_values()
    waits = days.diff()[days > days.iloc[-1] - 2 * LONGEST_WAIT].dropna()
    wait = waits.max() if len(waits) else LONGEST_WAIT
    return days.iloc[-1] + min(max(wait, SHORTEST_WAIT), LONGEST_WAIT)


def _coverage(signal: SignalTable, dates: pd.Series) -> pd.DataFrame:
    """``since`` and ``until`` for each record. Years that the table skips divide it."""
    gaps = silent_years(dates, range(dates.min().year, dates.max().year), IMPOSSIBLE)
    stretch = pd.Series(np.searchsorted(gaps, dates.dt.year), dates.index)
    since, until = (dates.groupby(stretch).transform(end) for end in ("min", _next_due))
    if signal.since:
        since = since.mask(stretch == stretch.min(), pd.Timestamp(signal.since))
    if signal.until:
        until = until.mask(stretch == stretch.max(), pd.Timestamp(signal.until))
    return pd.DataFrame({"since": since, "until": until})


def _exchanges(recorded: pd.Series, firms: pd.DataFrame) -> str | None:
    """The exchanges that a table covers, if it plainly leaves one out."""
    named = among(firms["firm_id"], recorded)
    by_exchange = named.groupby(firms["exchange"]).agg(["sum", "size"])
    absent = by_exchange["sum"] == 0
    share = named.sum() / max(by_exchange.loc[~absent, "size"].sum(), 1)
    left_out = absent & (by_exchange["size"] * share >= IMPOSSIBLE)
    return " ".join(by_exchange.index[~left_out]) if left_out.any() else None


def _records(
    signal: SignalTable, rows: pd.DataFrame, firms: pd.DataFrame, selection: Selection
) -> pd.DataFrame:
    if rows.empty:
        raise ForewarnError(
            f"The signal {signal.name} has no record in {signal.file} "
            f"({selection.describe(_layout_name(signal)) or 'it is empty'}). "
            "Check file and firm under sources.signals."
        )
    rows = _of_known_firms(signal, rows, firms, selection).reset_index(drop=True)
    if not rows["counts"].any():
        raise ForewarnError(
            f"No row of {signal.file} has the words that the signal {signal.name} asks for in "
            f"{' and '.join(signal.where)}. Check where under sources.signals."
        )
    rows = rows.assign(
        signal=signal.name,
        exchanges=_exchanges(rows["firm_id"], firms),
        **_coverage(signal, rows["date"]),
    )
    rows = selection.drop(_layout_name(signal), rows, ~rows["counts"], "left out by where")
    return rows.sort_values(["date", "firm_id"], kind="stable")


def build_signals(
    tables: Tables, signals: Iterable[SignalTable], firms: pd.DataFrame, selection: Selection
) -> pd.DataFrame:
    """The ``signals`` table."""
    found = {layout.name: rows for layout, rows in with_role(tables, Role.SIGNAL).items()}
    parts = (_records(each, found[_layout_name(each)], firms, selection) for each in signals)
    return as_table("signals", parts)
