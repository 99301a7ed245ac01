"""One code for each firm, where the folder's tables know it by several."""

import unicodedata

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.sources.codes import stock_code
from forewarn.sources.formats.cells import map_distinct
from forewarn.sources.layouts import compustat
from forewarn.sources.layouts.layout import Role, Tables, with_role

GVKEY_DIGITS = 6


def with_one_code(tables: Tables) -> tuple[Tables, dict[str, str]]:
    """Old codes become the new ones of a table of changes, and gvkeys get their zeros back.

    Outside China, spellings of one firm become one. Also gives the new code of each old one.
    """
    changes = with_role(tables, Role.CODE_CHANGES)
    latest = _latest_codes(pd.concat(changes.values())) if changes else {}
    tables = {layout: rows for layout, rows in tables.items() if layout not in changes}
    for layout in [layout for layout, rows in tables.items() if "firm_id" in rows]:
        if latest:
            tables[layout] = _recoded(tables[layout], latest)
        if compustat.ANNUAL in tables:
            tables[layout] = _padded(tables[layout])
    if not any(layout.a_share and layout.role is not Role.DOCUMENTS for layout in tables):
        tables |= _spelled_alike(tables)
    return tables, latest


def with_former_codes(firms: pd.DataFrame, new_codes: dict[str, str]) -> pd.DataFrame:
    """Where codes have changed, add each firm's ``former_codes``, parted by spaces."""
    if not new_codes:
        return firms
    former = pd.Series(list(new_codes)).groupby(list(map(stock_code, new_codes.values())))
    codes = firms["firm_id"].map(stock_code).map(former.agg(" ".join))
    return firms.assign(former_codes=codes.astype("str"))


def _padded(rows: pd.DataFrame) -> pd.DataFrame:
    code = rows["firm_id"].str
    return rows.assign(firm_id=code.zfill(GVKEY_DIGITS).where(code.isdigit(), rows["firm_id"]))


def _spelled_alike(tables: Tables) -> Tables:
    """Each firm as the panels first write it. Under another spelling, its event would be lost."""
    first: dict[str, str] = {}

    def spelling(firm: str) -> str:
        plain = " ".join(unicodedata.normalize("NFKC", firm).casefold().split())
        return first.setdefault(plain.lstrip("0") if plain.isdigit() else plain, firm)

    return {
        layout: rows.assign(firm_id=map_distinct(rows["firm_id"], spelling, "str"))
        for layout, rows in (with_role(tables, Role.PANEL) | tables).items()
        if "firm_id" in rows
    }


def _latest_codes(changes: pd.DataFrame) -> dict[str, str]:
    """For each old code the last of its successors, as the table writes that."""
    written = {stock_code(code): code for code in changes["new_code"]}
    successor: dict[str, str] = {}
    for (file, row), old, new in changes[["firm_id", "new_code"]].map(stock_code).itertuples():
        if old != new and successor.setdefault(old, new) != new:
            raise ForewarnError(
                f"{file}, row {row} changes the code {old} to {new}, but another row changes it "
                f"to {successor[old]}. Keep the right one."
            )
    latest = successor
    for _ in successor:
        if successor.keys().isdisjoint(latest.values()):
            return {old: written[new] for old, new in latest.items()}
        latest = {old: successor.get(new, new) for old, new in latest.items()}
    if latest:
        raise ForewarnError(
            f"The changes of code in {changes.index[0][0]} go round in a circle. "
            "List each firm's old code with its present one."
        )
    return latest


def _recoded(rows: pd.DataFrame, latest: dict[str, str]) -> pd.DataFrame:
    new = map_distinct(rows["firm_id"], lambda code: latest.get(stock_code(code)), "str")
    rows = rows.assign(firm_id=new.fillna(rows["firm_id"]))
    # A stock list shows the old code as delisted, though the firm stayed.
    return rows.assign(left_on=rows["left_on"].mask(new.notna())) if "left_on" in rows else rows
