"""The ``documents`` table, from tables of text and from annual reports."""

import logging
import re
from collections import Counter
from itertools import chain
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forewarn.sources.annual_reports import ReportName, are_pointers
from forewarn.sources.codes import among, stock_code
from forewarn.sources.formats.cells import map_distinct
from forewarn.sources.layouts.layout import PERIOD, Layout, Role, Tables
from forewarn.sources.layouts.text_dates import OF_PUBLICATION, OTHER_DATE, PUBLISHED
from forewarn.sources.screening import fiscal_years
from forewarn.sources.selection import Selection
from forewarn.tables import date_in_year, statutory_deadline

logger = logging.getLogger(__name__)

DOCUMENTS = {
    "firm_id": "str",
    "fiscal_year": "int64",
    "available_on": "datetime64[us]",
    "text": "str",
}
_PUBLISHED = {"published_on": (*PUBLISHED, "date")}
_FIRM = ("firm_id", "Symbol", "Stkcd", "code", "ts_code", "证券代码", "股票代码")
LAYOUTS = [
    Layout(
        "CSMAR MD&A",
        Role.DOCUMENTS,
        {"firm_id": _FIRM, "period_end": ("Enddate", "Accper"), "text": "ManaDiscAnal"},
        optional=_PUBLISHED,
    ),
    Layout(
        "Documents",
        Role.DOCUMENTS,
        {
            "firm_id": _FIRM,
            "period_end": ("fiscal_year", "year", "会计年度", "年份", "年度"),
            "text": ("text", "文本", "经营讨论与分析内容"),
        },
        optional=_PUBLISHED,
    ),
]
REPORTS = Layout("Annual reports", Role.DOCUMENTS, {})


class ReportShelf:
    """Gathers report files into one table, and counts them by folder: there can be thousands."""

    def __init__(self) -> None:
        self.folders: Counter[str] = Counter()
        self._names: list[ReportName] = []
        self._texts: list[pa.Array] = []

    def add(self, file: str, name: ReportName, text: str) -> None:
        self.folders[str(PurePosixPath(file).with_name("*"))] += 1
        self._names.append(name)
        self._texts.append(pa.array([text], pa.large_string()))

    def table(self) -> pd.DataFrame:
        rows = pd.DataFrame(self._names).astype({"published_on": "datetime64[us]"})
        return rows.assign(text=_column(self._texts))


def _column(chunks: list[pa.Array]) -> pd.api.extensions.ExtensionArray:
    return pd.array(pa.chunked_array(chunks, pa.large_string()), dtype="str")


def build_documents(
    tables: Tables, reports: list[pd.DataFrame], a_share: bool, selection: Selection
) -> pd.DataFrame:
    """Every usable document. ``reports`` are the tables that say which firms filed, and when."""
    filed = pd.concat([table[[*PERIOD, "available_on"]] for table in reports])
    filed = filed.groupby(PERIOD)["available_on"].min()
    parts = [pd.DataFrame(columns=list(DOCUMENTS)).astype(DOCUMENTS)]
    for layout, rows in tables.items():
        texts = rows["text"].reset_index(drop=True)
        kept = _screen(layout, rows, set(filed.index.unique("firm_id")), a_share, selection)
        if kept.empty:
            logger.warning(
                "%s: no usable document (%s)", layout.name, selection.describe(layout.name)
            )
            continue
        dated = kept.assign(
            fiscal_year=kept["period_end"].dt.year, available_on=_dates(kept, filed)
        )
        parts.append(
            dated.assign(text=_slices(texts, kept.index))[list(DOCUMENTS)].astype(DOCUMENTS)
        )
    return pd.concat(parts, ignore_index=True)


def _screen(
    layout: Layout, rows: pd.DataFrame, firms: set[str], a_share: bool, selection: Selection
) -> pd.DataFrame:
    """The keys and dates of the rows to keep, by position. The text is too large to carry along."""
    name, texts = layout.name, rows["text"].array
    selection.count(name, "read", len(rows))
    # For such a pattern, pandas would first copy every text into a Python string.
    has_words = pc.match_substring_regex(pa.array(texts), r"[^\s\pZ\pN.,\-]").fill_null(False)
    blank = ~np.array(has_words)
    points = are_pointers(rows["text"])
    not_before = _latest_other_date(name, rows).to_numpy()
    rows = rows.reindex(columns=[*PERIOD, "published_on"]).reset_index(drop=True)
    rows = rows.assign(not_before=not_before)
    rows = selection.drop(name, rows.astype({"published_on": "datetime64[us]"}), blank, "no text")
    rows = selection.drop(name, rows, points[rows.index], "only a pointer to the text")
    if a_share:
        rows = rows.assign(firm_id=map_distinct(rows["firm_id"], stock_code, "str"))
        rows = selection.drop(name, rows, rows["period_end"].dt.month != 12, "interim period")
    rows = rows.assign(period_end=date_in_year(fiscal_years(rows["period_end"]), "12-31"))
    rows = selection.drop(name, rows, ~among(rows["firm_id"], firms), "firm without statements")
    rows = rows.sort_values(["published_on", "not_before"], kind="stable")
    if layout is REPORTS:
        again = rows.duplicated(PERIOD)
    else:
        again = rows[PERIOD].assign(text=[hash(texts[at]) for at in rows.index]).duplicated()
    return selection.drop(name, rows, again, "repeated document").sort_index()


def _latest_other_date(name: str, rows: pd.DataFrame) -> pd.Series:
    """Each row's latest day in the columns that are not known by name, but may date its text."""
    days = [pd.Series(pd.NaT, rows.index, "datetime64[us]")]
    for column in rows.filter(regex=f"^{OTHER_DATE}"):
        firms = rows[[*PERIOD, column]].dropna().groupby("firm_id").nunique()
        distinct = firms.loc[firms["period_end"] > 1, column]
        # One day for all of a firm's years is that of its listing, its failure or the download.
        if 2 * distinct.eq(1).sum() > len(distinct) and not re.search(OF_PUBLICATION, column):
            continue
        days.append(rows[column])
        if (rows[column] > statutory_deadline(rows["period_end"])).any():
            logger.warning(
                "%s: no text counts before its day in the column %s. If those days are not of "
                "the texts, delete the column, or list it in ignore under sources.tables.",
                name,
                column.removeprefix(OTHER_DATE),
            )
    return pd.concat([day.reset_index(drop=True) for day in days], axis=1).max(axis=1)


def _dates(rows: pd.DataFrame, filed: pd.Series) -> pd.Series:
    """The document's own day, else that of the year's annual report, else the deadline.

    A date of unknown meaning can only delay a document, for it may be that of a draft.
    """
    own = rows["published_on"].where(rows["published_on"] > rows["period_end"])
    of_report = filed.reindex(pd.MultiIndex.from_frame(rows[PERIOD])).set_axis(rows.index)
    assumed = of_report.fillna(statutory_deadline(rows["period_end"]))
    return own.fillna(assumed.mask(rows["not_before"] > assumed, rows["not_before"]))


def _slices(texts: pd.Series, positions: pd.Index) -> pd.api.extensions.ExtensionArray:
    """The texts at rising positions, as views: a copy would double the memory."""
    whole = pa.chunked_array(pa.array(texts))
    runs = np.split(positions.to_numpy(), np.flatnonzero(np.diff(positions) > 1) + 1)
    return _column(list(chain.from_iterable(whole.slice(r[0], len(r)).chunks for r in runs)))
