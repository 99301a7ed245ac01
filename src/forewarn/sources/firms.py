"""The ``firms`` table."""

import pandas as pd

from forewarn.sources.codes import listing_place
from forewarn.sources.layout import Role
from forewarn.sources.statements import Tables, with_role

DETAILS = {
    **dict.fromkeys(["firm_id", "name", "industry", "industry_2001", "format"], "str"),
    **dict.fromkeys(["listed_on", "left_on"], "datetime64[us]"),
}
# The 2012 scheme, which Shenzhen's list shortens to "J 金融业", and Tushare's names.
FINANCE = r"J(?:6[6-9]|\s|$)|.*(?:银行|证券|保险|金融)"


def build_firms(tables: Tables, a_share: bool) -> pd.DataFrame:
    """Every firm seen in any table, with ``left_on`` and without ``labelled``."""
    lists = [_details(rows) for rows in with_role(tables, Role.FIRMS).values()]
    seen = [rows[["firm_id"]].drop_duplicates() for rows in tables.values()]
    firms = pd.concat([*lists, *seen], ignore_index=True).reindex(columns=list(DETAILS))
    firms = firms.astype(DETAILS).groupby("firm_id").first().reset_index()
    place = listing_place(firms["firm_id"])
    return firms[["firm_id", "name"]].assign(
        industry=firms["industry"].fillna(firms["industry_2001"]),
        exchange=place["exchange"].where(place["exchange"].notna() & a_share),
        board=place["board"].where(place["board"].notna() & a_share),
        listed_on=firms["listed_on"],
        financial=_is_financial(firms) & a_share,
        left_on=firms["left_on"],
    )


def _details(rows: pd.DataFrame) -> pd.DataFrame:
    if "status" in rows and "left_on" in rows:
        return rows.assign(left_on=rows["left_on"].where(rows["status"] == "D"))
    return rows


def _is_financial(firms: pd.DataFrame) -> pd.Series:
    """By the format of the firm's statements where that is known, else by its industry."""
    by_industry = firms["industry"].str.match(FINANCE)
    by_industry |= firms["industry"].isna() & firms["industry_2001"].str.match("I")
    return (firms["format"] != "通用").where(firms["format"].notna(), by_industry)
