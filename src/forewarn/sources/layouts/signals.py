"""The user's tables of dated facts: a layout for each of ``sources.signals``, and their records."""

import logging
from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.codes import among, listing_place
from forewarn.sources.events.gaps import IMPOSSIBLE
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
EXCHANGES = ("BSE", "SSE", "SZSE")


def _layout_name(signal: SignalTable) -> str:
    return f"Signal {signal.name}"


def _days(raw: pd.Series, day_first: bool | None) -> pd.Series:
    # A year or a quarter would be read as its last day, before the fact was public.
    period = cells.texts(raw).str.fullmatch(r"\d{4}年?|.*(?:[Qq]|H[12]|[季报度]).*")
    cells.reject(period, raw, "is not a day. Give the day on which the fact became public.")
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


def _coverage(signal: SignalTable, dates: pd.Series) -> pd.DataFrame:
    """For each day with a record: ``since`` and ``until``, judged from no later record."""
    records = dates.value_counts().sort_index()
    days, lately = records.index.to_series(), 2 * LONGEST_WAIT
    busy = records.rolling(lately).sum() >= IMPOSSIBLE
    resumed = (days.dt.year.diff() > 1) & busy.shift(fill_value=False)
    since = days.where(resumed).ffill().fillna(pd.Timestamp(signal.since or days.iloc[0]))
    if signal.until:
        return pd.DataFrame({"since": since, "until": pd.Timestamp(signal.until)})
    longest = days.diff().dt.days.mask(resumed).rolling(lately).max()
    # A few records show no rhythm, and any wait is now and then a little longer than those before.
    wait = pd.to_timedelta(2 * longest.where(busy), unit="D").fillna(LONGEST_WAIT)
    return pd.DataFrame({"since": since, "until": days + wait.clip(SHORTEST_WAIT, LONGEST_WAIT)})


def _exchanges(rows: pd.DataFrame) -> pd.Series:
    """For each day with a record: the exchanges that the table is covering. Rows are in order.

    The firms of the market are not counted, as they include those that list later.
    """
    new_firms = (~rows["firm_id"].duplicated()).groupby(rows["date"]).sum()
    days, covered = new_firms.index.to_series(), pd.Series("", new_firms.index)
    place = listing_place(rows["firm_id"])["exchange"]
    for exchange in EXCHANGES:
        own = (place == exchange).groupby(rows["date"]).sum()
        last = days.where(own > 0).ffill()
        busy = own.rolling(LONGEST_WAIT).sum().where(own > 0).ffill() >= IMPOSSIBLE
        never = last.isna() & (new_firms.cumsum() >= IMPOSSIBLE)
        stopped = busy & (days - last > LONGEST_WAIT)
        covered = covered.where(never | stopped, covered + " " + exchange)
    return covered.str.strip()


def _records(
    signal: SignalTable, rows: pd.DataFrame, firms: pd.DataFrame, selection: Selection
) -> pd.DataFrame:
    if rows.empty:
        raise ForewarnError(
            f"The signal {signal.name} has no record in {signal.file} "
            f"({selection.describe(_layout_name(signal)) or 'it is empty'}). "
            "Check file and firm under sources.signals."
        )
    kept = _of_known_firms(signal, rows, firms, selection)
    if not kept["counts"].any():
        raise ForewarnError(
            f"No row of {signal.file} has the words that the signal {signal.name} asks for in "
            f"{' and '.join(signal.where)}. Check where under sources.signals."
        )
    kept = selection.drop(_layout_name(signal), kept, ~kept["counts"], "left out by where")
    # Every row shows what the table covers, even that of a firm which is known only later.
    coverage = _coverage(signal, rows["date"])
    if firms["exchange"].notna().any():
        coverage["exchanges"] = _exchanges(rows.sort_values("date"))
    records = coverage.reset_index().merge(kept, on="date", how="left")
    return records.assign(signal=signal.name).sort_values(["date", "firm_id"], kind="stable")


def build_signals(
    tables: Tables, signals: Iterable[SignalTable], firms: pd.DataFrame, selection: Selection
) -> pd.DataFrame:
    """The ``signals`` table."""
    found = {layout.name: rows for layout, rows in with_role(tables, Role.SIGNAL).items()}
    parts = (_records(each, found[_layout_name(each)], firms, selection) for each in signals)
    return as_table("signals", parts)
