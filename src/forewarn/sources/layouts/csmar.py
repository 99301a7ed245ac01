"""The layouts of CSMAR's tables."""

import pandas as pd

from forewarn.indicators import INDICATORS
from forewarn.sources.layouts.layout import Columns, Layout, Role
from forewarn.sources.layouts.lines import losses_positive
from forewarn.sources.layouts.tushare import first_published

FIRM = {"firm_id": ("Stkcd", "Symbol", "code")}
PERIOD: Columns = {**FIRM, "period_end": ("Accper", "EndDate")}
SCOPE = {"scope": "Typrep"}

BALANCE = {
    "cash": "A001101000",
    "receivables": "A001111000",
    "prepayments": "A001112000",
    "other_receivables": "A001121000",
    "inventory": "A001123000",
    "current_assets": "A001100000",
    "fixed_assets": "A001212000",
    "construction_in_progress": "A001213000",
    "intangibles": "A001218000",
    "goodwill": "A001220000",
    "total_assets": "A001000000",
    "short_loans": "A002101000",
    "notes_payable": "A002107000",
    "payables": "A002108000",
    "wages_payable": "A002112000",
    "taxes_payable": "A002113000",
    "other_payables": "A002120000",
    "current_debt_due": "A002125000",
    "current_liabilities": "A002100000",
    "long_loans": "A002201000",
    "noncurrent_liabilities": "A002200000",
    "total_liabilities": "A002000000",
    "share_capital": "A003101000",
    "capital_reserve": "A003102000",
    "surplus_reserve": "A003103000",
    "undistributed_profit": "A003105000",
    "parent_equity": "A003100000",
    "equity": "A003000000",
}
INCOME = {
    "total_revenue": "B001100000",
    "revenue": "B001101000",
    "total_cost": "B001200000",
    "cost_of_sales": "B001201000",
    "selling_expense": "B001209000",
    "admin_expense": "B001210000",
    "research_expense": "B001216000",
    "finance_expense": "B001211000",
    "impairment": "B001212000",
    "credit_impairment": "B001307000",
    "investment_income": "B001302000",
    "operating_profit": "B001300000",
    "nonoperating_income": "B001400000",
    "nonoperating_expense": "B001500000",
    "pretax_profit": "B001000000",
    "income_tax": "B002100000",
    "net_profit": "B002000000",
    "parent_profit": "B002000101",
}
CASH_FLOW = {
    "cash_from_sales": "C001001000",
    "operating_cash_flow": "C001000000",
    "net_cash_flow": "C005000000",
    "cash_equivalents": "C006000000",
}


def _ratio_layouts() -> list[Layout]:
    """One layout per FI_T table. A code's second and third characters number its table."""
    tables: dict[int, dict[str, str]] = {}
    for name, indicator in INDICATORS.items():
        if indicator.csmar_code:
            tables.setdefault(int(indicator.csmar_code[1:3]), {})[name] = indicator.csmar_code
    return [
        Layout(f"CSMAR FI_T{number}", Role.RATIOS, PERIOD, codes, SCOPE)
        for number, codes in sorted(tables.items())
    ]


def _company(rows: pd.DataFrame) -> pd.DataFrame:
    """Latest details first. Statdt dates any change of status, and only D is a delisting."""
    about = rows.reindex(columns=["status", "left_on", "as_of"])
    delisted = about["status"].astype("str").str.upper() == "D"
    rows = rows.assign(left_on=about["left_on"].where(delisted), as_of=about["as_of"])
    return rows.sort_values("as_of", ascending=False, na_position="first", kind="stable")


LAYOUTS = [
    Layout("CSMAR FS_Combas", Role.BALANCE, PERIOD, BALANCE, SCOPE),
    Layout("CSMAR FS_Comins", Role.INCOME, PERIOD, INCOME, SCOPE, losses_positive),
    Layout("CSMAR FS_Comscfd", Role.ITEMS, PERIOD, CASH_FLOW, SCOPE),
    Layout("CSMAR FS_Comscfi", Role.ITEMS, PERIOD, {"depreciation": "D000103000"}, SCOPE),
    Layout("CSMAR FI_T2", Role.ITEMS, PERIOD, {"recurring_profit": "F020102"}, SCOPE),
    *_ratio_layouts(),
    Layout(
        "CSMAR FIN_Audit",
        Role.ITEMS,
        PERIOD,
        {"audit_opinion": "Audittyp"},
        {"published_on": "Annodt"},
        prepare=first_published,
        beside=True,
    ),
    Layout(
        "CSMAR TRD_Year",
        Role.ITEMS,
        {**FIRM, "period_end": ("Trdynt", "Accper", "EndDate")},
        {"market_value": "Ysmvttl"},
        units={"market_value": 3},
    ),
    Layout(
        "CSMAR IAR_Rept",
        Role.PUBLICATION,
        # Reptyp tells this table from FIN_Audit, whose Annodt is the day the auditor signed.
        {**PERIOD, "report": "Reptyp"},
        {"published_on": "Annodt"},
    ),
    Layout(
        "CSMAR company details",
        Role.FIRMS,
        FIRM,
        {
            "listed_on": ("Listdt", "ListingDate"),
            "industry": ("Nnindcd", "IndustryCodeC", "IndustryCode", "Nindcd", "Indcd"),
        },
        {"name": "Stknme", "status": "Statco", "left_on": "Statdt", "as_of": ("EndDate", "Accper")},
        _company,
    ),
    Layout(
        "CSMAR SPT_Trdchg",
        Role.ST_EVENTS,
        {**FIRM, "date": ("Execudt", "Annoudt"), "change": "Chgtype"},
        optional={"name_before": "Stknmebc", "name": "Stknmeac"},
    ),
    Layout(
        "CSMAR STK_LISTEDCOINFOANL names",
        Role.YEARLY_NAMES,
        {"firm_id": "Symbol", "period_end": "EndDate"},
        {"name": "ShortName", "state": "ListingState"},
    ),
    # Stknme is never a label source: it is the name on the day of the download.
    Layout(
        "CSMAR statement names",
        Role.YEARLY_NAMES,
        {**FIRM, "period_end": "Accper"},
        {"name": "ShortName"},
        SCOPE,
    ),
]
