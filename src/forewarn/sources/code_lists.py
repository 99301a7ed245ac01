"""A file that lists firms: a bare list of codes, or a table with a column of them."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.codes import A_SHARE, MARK, SHANGHAI_INDEX, SHANGHAI_MARK, stock_code
from forewarn.sources.formats.cells import (
    MISSING,
    CellError,
    decimal_mark,
    mostly_numbers,
    numbers,
    reject,
)
from forewarn.sources.formats.files import RawFile, opening
from forewarn.sources.formats.grids import DELIMITERS, GRID_SUFFIXES, read_grids
from forewarn.sources.formats.units import FOREIGN, SUFFIXES, scaled, stated_unit
from forewarn.sources.layouts.extract import unit_in_titles

logger = logging.getLogger(__name__)

type Known = Iterable[str] | pd.DataFrame
MAX_MEGABYTES = 20
UNTITLED = r"^column \d+$"
_CODE_TITLE = (
    r"(?i)(?:(?:ts|stock|security|firm|company)[ _]?)?codes?|firm[ _]?id|stkcd|symbol|ticker"
    r"|(?:证券|股票|公司|A股|成分券)?代码"
)
# The best first. A count of shares is no size, and 总市值 is the value of the whole firm.
_SIZE_TITLES = (
    r"(?:持仓|持有|持股|参考|最新|当前|股票|证券)?市值|(?:market|position|holding)?[ _]?value",
    r"(?:持仓|持有|投资)?金额|(?:风险)?敞口|exposure|amount|position(?:[ _]?size)?",
    r"(?:持仓)?(?:权重|占比)|持仓比例|仓位|(?:市值)?占(?:基金)?净值比例?|(?:portfolio[ _])?weight",
)
_MARKET_TITLE = r"(?i)(?:交易|上市)?(?:市场|地点?)|交易所|币种|market|exchange|currency"
_ABROAD = r"(?i)港|美|hk|usd|^us$|nyse|nasdaq"
# Stock Connect runs both ways, so under these names only the code tells the market.
_CONNECT = r"(?i)(?:沪|深|沪深|陆)港通|(?:shanghai|shenzhen|sh|sz)\W*(?:hk|hong kong)"
# Bloomberg's markets whose tickers are numbers, as in 2 HK and 000660 KS Equity.
_OTHER_MARKET = r"(?i:HK|H[12]|K[SQP]|J[PT]|TT|MK|I[NB]|AB)"
# CG and CS are Bloomberg's marks. 沪深 names both exchanges.
_SHANGHAI = rf"(?i)\b(?:{SHANGHAI_MARK}|CG|shanghai)\b|沪(?!深)|上[海交证]"
_MARK = rf"(?i:{MARK}|CG|CS)"
_LIST_TITLE = r"(?i)组合|持仓|自选|名单|清单|股票|样本|holding|portfolio|list|stock|firm|sample"
_NOT_A_HOLDING = (
    r"(?i)(?:[合总小共] ?计|汇总|(?:grand |sub)?total)[:：]?$"
    r"|(?:数据来源|来源|备?注|说明|source|notes?)[:：]|#"
)
_SEPARATORS = r"[\s,;|，；、]+"
_HONG_KONG = r"0\d{3,4}|\d+\.(?i:hk)|(?i:hk)\.?\d+"
_TICKER = r"[A-Z]{1,5}(?:[. -][A-Z]{1,2})?"


def _is_row_counter(column: pd.Series) -> bool:
    """1, 2, 3 would read as 000001, 000002 and 000003."""
    counts = column[column.str.fullmatch(r"0|[1-9]\d{0,5}")].astype(int)
    return len(counts) > 1 and counts.iloc[0] <= 1 and bool(counts.diff().iloc[1:].eq(1).all())


class _Holdings:
    """Finds the holdings in a grid of cells."""

    def __init__(self, name: str, known_ids: Known) -> None:
        firms = (
            known_ids
            if isinstance(known_ids, pd.DataFrame)
            else pd.DataFrame({"firm_id": list(known_ids)})
        )
        self.name, self.known = name, set(firms["firm_id"].tolist())
        changed = firms.reindex(columns=["firm_id", "former_codes"]).dropna().to_numpy()
        self.new_codes = {old: firm for firm, codes in changed for old in codes.split()}
        self.a_share = any(re.fullmatch(A_SHARE, firm) for firm in self.known)

    def spell(self, cell: str) -> str:
        """As the data spells it, or else as written. A name after the code is left off."""
        cell = cell.lstrip("'")
        if cell in self.known:
            return cell
        first, *rest = re.split(_SEPARATORS, cell)
        if self.a_share and rest:
            if re.fullmatch(_OTHER_MARKET, rest[0]):
                return cell
            if re.fullmatch(_MARK, first) or re.fullmatch(_MARK, rest[0]):
                first = f"{first} {rest[0]}".upper().replace("CG", "SH").replace("CS", "SZ")
        code = stock_code(first) if self.a_share else first
        return code if code in self.known else self.new_codes.get(code, cell)

    def spelled(self, cells: pd.Series) -> pd.Series:
        return cells.map(self.spell, na_action="ignore").astype("str")

    def in_grid(self, grid: pd.DataFrame) -> pd.DataFrame:
        """``firm_id``, ``known`` and the other columns. Empty if the grid is no list of firms."""
        titled = grid.stack().dropna().astype("str").str.fullmatch(_CODE_TITLE)
        if titled.any():
            header, column = titled.idxmax()
            return self._table(grid.loc[header + 1 :], column, grid.loc[header])
        if (codes := self._bare_codes(grid)) is not None:
            return self._table(codes.to_frame(0), 0, pd.Series())
        grid = grid.astype("str")
        if (column := self._only_column(grid)) is None:
            return pd.DataFrame()
        above = grid[~self.spelled(grid[column]).isin(self.known).cummax()]
        titles = above[[_is_title(row, column, grid.shape[1]) for _, row in above.iterrows()]]
        has_header = len(titles) and titles.iloc[-1].count() > 1
        header = titles.iloc[-1] if has_header else pd.Series()
        return self._table(grid.drop(titles.index), column, header)

    def _bare_codes(self, grid: pd.DataFrame) -> pd.Series | None:
        """Codes written in full cannot be weights or row numbers, wherever they stand."""
        cells = grid.stack().dropna().astype("str")
        words = cells.where(cells.isin(self.known), cells.str.split(_SEPARATORS)).explode()
        words = words[words != ""].astype("str").reset_index(drop=True)
        if self.a_share and (is_mark := words.str.fullmatch(_MARK)).any():
            opens = is_mark.shift(fill_value=False) if is_mark.iloc[0] else is_mark
            words = words.groupby((~opens).cumsum()).agg(" ".join)
        in_full = words.isin(self.known) | words.str.fullmatch(rf".*\d{{6}}.*|{_HONG_KONG}")
        if len(grid) == 1:
            in_full |= words.str.fullmatch(_TICKER)
        known = self.spelled(words).isin(self.known)
        return words if in_full.all() and known.mean() > (len(grid) > 1) / 2 else None

    def _only_column(self, grid: pd.DataFrame) -> int | None:
        columns = [at for at in grid if grid.shape[1] == 1 or not _is_row_counter(grid[at])]
        found = [at for at in columns if self.spelled(grid[at]).isin(self.known).any()]
        if len(found) > 1:
            raise ForewarnError(
                f"{self.name} has {len(found)} columns that could hold firm codes. Put the title "
                "'code' over the right one, or list one code a line."
            )
        return found[0] if found else None

    def _table(self, rows: pd.DataFrame, column: int, header: pd.Series) -> pd.DataFrame:
        """The rows without totals, notes and repeats of the header."""
        if rows.empty:
            return pd.DataFrame()
        rows = rows.astype("str")
        if self.a_share and column + 1 in rows and column + 1 not in header.dropna():
            # In a list that is separated by spaces, a ticker's market is a cell of its own.
            ticker = rows[column] + " " + rows[column + 1]
            rows[column] = rows[column].mask(rows[column + 1].str.fullmatch(_OTHER_MARKET), ticker)
        codes = self.spelled(rows[column])
        first_cell = rows.bfill(axis=1).iloc[:, 0]
        aside = first_cell.str.match(_NOT_A_HOLDING) | codes.str.fullmatch(_CODE_TITLE)
        aside |= (rows.isna() | rows.isin(MISSING)).all(axis=1)
        kept = codes.isin(self.known) | ~aside
        own = rows[kept].drop(columns=column).dropna(axis=1, how="all")
        own.columns = _distinct([header.dropna().get(at, f"column {at + 1}") for at in own])
        codes, written = codes[kept], rows.loc[kept, column].str.lstrip("'")
        known = codes.isin(self.known)
        for market in _markets(own) if self.a_share else ():
            elsewhere = known & _is_elsewhere(codes, written, market)
            # Alone, these digits would pass for the firm's code wherever they are looked up.
            written = written.mask(elsewhere & written.isin(self.known), written + " " + market)
            known &= ~elsewhere
        firm_id = codes.where(known, written)
        return pd.concat([firm_id.rename("firm_id"), known.rename("known"), own], axis=1)


def _markets(own: pd.DataFrame) -> list[pd.Series]:
    """The columns that say where each holding is traded, by their title or by their marks."""
    titled = [title for title in own if re.fullmatch(_MARKET_TITLE, title)]
    marks = [own[title].where(own[title].str.fullmatch(_MARK)) for title in own]
    return [*(own[title] for title in titled), *(cells for cells in marks if cells.notna().any())]


def _is_elsewhere(codes: pd.Series, written: pd.Series, market: pd.Series) -> pd.Series:
    """Whether the market is not that of the A-share with these digits."""
    # Excel turns Hong Kong's 00700 into 700, so only such a column tells it from 000700.
    northbound = market.str.contains(_CONNECT) & written.str.contains(r"\d{6}")
    # A bare 地点 may be where the firm has its seat.
    in_shanghai = market.str.contains(_SHANGHAI) & (market.name not in ("地", "地点"))
    is_index = in_shanghai & codes.str.fullmatch(SHANGHAI_INDEX)
    return ~northbound & (market.str.contains(_ABROAD) | is_index)


def _is_title(row: pd.Series, column: int, width: int) -> bool:
    """Whether a row above the first known code is a title or a header, and not a holding."""
    cells = row.dropna()
    if pd.notna(row[column]) and re.fullmatch(rf"{_TICKER}|\S*\d{{3}}[\w.]*", row[column], re.A):
        return False
    if len(cells) > 1:
        return not cells.str.match(r"[-\d]").any()
    return bool(re.search(_LIST_TITLE, cells.iloc[0])) or width > 2


def _distinct(titles: list[str]) -> list[str]:
    """A title that is repeated, or is one of ours, is numbered."""
    seen, distinct = Counter(["firm_id", "known"]), []
    for title in titles:
        seen[title] += 1
        distinct.append(title if seen[title] == 1 else f"{title} ({seen[title]})")
    return distinct


class _Size(NamedTuple):
    """A sheet's column of positions: what it measures, and its unit as a power of ten."""

    title: str
    measure: str
    power: int


def _size(holdings: pd.DataFrame, grid: pd.DataFrame) -> _Size | None:
    own = holdings.iloc[:, 2:]
    plain = {title: re.sub(r"\s*[(（].*[)）]|\s*%$", "", title).casefold() for title in own}
    sizes = [t for pattern in _SIZE_TITLES for t in own if re.fullmatch(pattern, plain[t])]
    if (title := next((title for title in sizes if mostly_numbers(own[title])), None)) is None:
        return None
    if "%" in title or re.fullmatch(_SIZE_TITLES[-1], plain[title]):
        return _Size(title, "weights", SUFFIXES["%"] * bool(re.search("[%％]", title)))
    above = grid.loc[: holdings.index[0] - 1].to_numpy().tolist()
    if (power := stated_unit(title)) is None:
        power = unit_in_titles(above, len(above) - 1) or 0
    foreign = re.search(f"(?i){FOREIGN}|hkd|usd", title)
    return _Size(title, foreign[0].upper() if foreign else "money", power)


def _refuse_split_amounts(own: pd.DataFrame, title: str) -> None:
    """1,234.5 without quotes is two cells, and pushes its row beyond the titles."""
    following = own.iloc[:, list(own).index(title) + 1 :]
    if len(following.columns):
        too_long = following.filter(regex=UNTITLED).notna().any(axis=1)
        split = own[title].str.fullmatch(r"-?\d{1,3}") & too_long
        split &= following.iloc[:, 0].str.fullmatch(r"\d{3}(?:\.\d+)?")
        reject(split, own[title], "runs on into the next cell. Write amounts without commas.")


def _with_position(
    sheet: str, holdings: pd.DataFrame, size: _Size | None, power: int
) -> pd.DataFrame:
    """The holdings with their numbers as numbers, and any size as ``position``, in that unit."""
    own = holdings.iloc[:, 2:]
    for title in own:
        # A leading zero or a great length marks an account's number, which stays text.
        if own[title].dropna().str.fullmatch(r"-?(?:0|[1-9]\d{0,13})(?:\.\d+)?").all():
            holdings = holdings.assign(**{title: pd.to_numeric(own[title])})
    if size and size.title == "position":
        holdings = holdings.drop(columns=size.title)
    holdings = holdings.rename(columns={"position": "position (2)"})
    if size:
        cells = own[size.title]
        try:
            _refuse_split_amounts(own, size.title)
            position = numbers(cells, decimal_mark([cells]) or ".", size.power)
        except CellError as error:
            raise ForewarnError(f"{sheet}, row {error.row}, column {size.title}: {error}") from None
        holdings.insert(2, "position", scaled(position.to_numpy(), -power))
    return holdings


def read_holdings(
    path: Path, known_ids: Known
) -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    """The holdings on each sheet that has any, as text by row number, and each sheet's cells."""
    file, finder = RawFile(str(path), path.read_bytes), _Holdings(str(path), known_ids)
    if not path.is_file():
        raise ForewarnError(f"The list of firms {path} is not a file. Check the path.")
    if file.suffix not in GRID_SUFFIXES or path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise ForewarnError(
            f"The list of firms {path} must be a csv, txt or Excel file of at most "
            f"{MAX_MEGABYTES} MB. Save its column of codes as one."
        )
    with opening(file.name):
        # Tickers can hold spaces, and A-share codes cannot.
        grids = read_grids(file, DELIMITERS + " " * finder.a_share)
    sheets = {name: rows for name, grid in grids.items() if len(rows := finder.in_grid(grid))}
    if not any(rows["known"].any() for rows in sheets.values()):
        raise ForewarnError(
            f"{path} names no firm of the input folder, whose codes look like "
            f"{min(finder.known, default='000001')}. List one code a line."
        )
    return sheets, grids


def read_portfolio(path: Path | str, known_ids: Known) -> pd.DataFrame:
    """Every holding in a csv, txt or Excel file, in its order.

    Titles, totals and notes are left out. A firm that the file lists twice has two rows.

    Parameters
    ----------
    path
        A list of codes, or a table with a column of them. Every sheet of a workbook is read.
    known_ids
        The codes of the data, or its ``firms`` table, which also knows their former codes. A file
        that names none of them is an error.

    Returns
    -------
    DataFrame
        ``firm_id`` is spelled as in ``known_ids`` if the holding is ``known``. Otherwise it is the
        text as written, or missing for a row without a code. ``position`` is there if a column is
        titled as a market value, an amount or a weight, and is in that column's unit, or in yuan
        where the sheets' units differ. The file's other columns follow under their own titles.
    """
    sheets, grids = read_holdings(Path(path), known_ids)
    sizes = {name: size for name, rows in sheets.items() if (size := _size(rows, grids[name]))}
    if len({size.measure for size in sizes.values()}) > 1:
        titles = " and ".join(dict.fromkeys(size.title for size in sizes.values()))
        logger.warning("%s has no exposure, as its %s cannot be added up", path, titles)
        sizes = {}
    powers = {size.power for size in sizes.values()}
    power = powers.pop() if len(powers) == 1 else 0
    parts = [_with_position(name, rows, sizes.get(name), power) for name, rows in sheets.items()]
    table = pd.concat(parts, ignore_index=True)
    first = [name for name in ("firm_id", "known", "position") if name in table]
    return table[[*first, *table.columns.drop(first)]]


def read_firm_codes(path: Path | str, known_ids: Known) -> list[str]:
    """The distinct codes of ``read_portfolio``. Those that are not known are also logged."""
    sheets, _ = read_holdings(Path(path), known_ids)
    table = pd.concat(rows[["firm_id", "known"]] for rows in sheets.values())
    table = table.dropna().drop_duplicates("firm_id")
    if unknown := table.loc[~table["known"], "firm_id"].tolist():
        shown = ", ".join(unknown[:5])
        logger.warning("%d codes in %s are not in the data, such as %s", len(unknown), path, shown)
    return table["firm_id"].tolist()
