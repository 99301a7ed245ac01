"""The ``firms`` table."""

import pandas as pd

from forewarn.sources.codes import listing_place
from forewarn.sources.layouts.layout import Role, Tables, with_role

DETAILS = {
    **dict.fromkeys(["firm_id", "name", "industry", "format"], "str"),
    **dict.fromkeys(["listed_on", "left_on"], "datetime64[us]"),
}
# The two CSRC schemes swap the letters I and J, but their numbers never collide.
FINANCE = "|".join(
    [
        r"J6[6-9]",  # 2012 scheme
        r"I[0-49]\d",  # 2001 scheme
        r"0*1$",  # TRD_Co's six groups
        r".*(?:银行|证券|保险|金融)",  # Shenzhen's and Tushare's names
    ]
)
ORDINARY_FORMAT = "通用"
ABOUT_KNOWN_FIRMS = (Role.PRICES, Role.ANNOUNCEMENTS, Role.SIGNAL)


def build_firms(tables: Tables, a_share: bool) -> pd.DataFrame:
    """Every firm with reports, events or a listing, with ``left_on`` and without ``labelled``."""
    lists = with_role(tables, Role.FIRMS).values()
    named = [
        rows.sort_values("period_end", ascending=False).filter(["firm_id", "name"])
        for rows in with_role(tables, Role.YEARLY_NAMES).values()
    ]
    seen = [
        rows[["firm_id"]].drop_duplicates()
        for layout, rows in tables.items()
        if layout.role not in ABOUT_KNOWN_FIRMS
    ]
    rows = pd.concat([*lists, *named, *seen], ignore_index=True).reindex(columns=list(DETAILS))
    by_firm = rows.astype(DETAILS).groupby("firm_id", as_index=False)
    # A code can be used again after a merger, and the earlier holder's exit is not this firm's.
    firms = by_firm.first().assign(listed_on=by_firm["listed_on"].max()["listed_on"])
    place = listing_place(firms["firm_id"] if a_share else firms["firm_id"].str[:0])
    return firms[["firm_id", "name", "industry"]].assign(
        **place,
        listed_on=firms["listed_on"],
        financial=_is_financial(firms),
        left_on=firms["left_on"].mask(firms["left_on"] < firms["listed_on"]),
    )


def _is_financial(firms: pd.DataFrame) -> pd.Series:
    """By the format of the firm's statements where that is known, else by its industry."""
    by_format = firms["format"] != ORDINARY_FORMAT
    return by_format.where(firms["format"].notna(), firms["industry"].str.match(FINANCE))
