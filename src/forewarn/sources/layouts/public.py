"""The layouts of the exchanges' lists, Tushare's, and the public US bankruptcy panel."""

from forewarn.sources.layouts.layout import Layout, Role

US_ITEMS = {
    "current_assets": "X1",
    "cost_of_sales": "X2",
    "depreciation": "X3",
    "inventory": "X5",
    "net_profit": "X6",
    "receivables": "X7",
    "market_value": "X8",
    "revenue": "X9",
    "total_assets": "X10",
    "long_loans": "X11",
    "ebit": "X12",
    "current_liabilities": "X14",
    "retained_earnings": "X15",
    "total_revenue": "X16",
    "total_liabilities": "X17",
    "total_cost": "X18",
}

LAYOUTS = [
    Layout(
        "Short-name changes",
        Role.NAME_CHANGES,
        {
            "firm_id": "证券代码",
            "date": "变更日期",
            "name_before": "变更前简称",
            "name": "变更后简称",
        },
    ),
    Layout(
        "Tushare namechange",
        Role.NAME_HISTORY,
        {"firm_id": "ts_code", "name": "name", "date": "start_date"},
        optional={"name_until": "end_date"},
        row_cap=10_000,
    ),
    Layout(
        "Code changes",
        Role.CODE_CHANGES,
        {
            "firm_id": ("o_code", "old_code", "旧代码", "原代码", "旧证券代码", "原证券代码"),
            "new_code": ("n_code", "new_code", "新代码", "新证券代码"),
        },
        alone=True,
    ),
    Layout(
        "Exchange stock list",
        Role.FIRMS,
        {
            "firm_id": (
                "A股代码",
                "证券代码",
                "公司代码",
                "原公司代码",
                "A_STOCK_CODE",
                "COMPANY_CODE",
            ),
            "listed_on": ("A股上市日期", "上市日期", "LIST_DATE"),
        },
        optional={
            "name": (
                "A股简称",
                "证券简称",
                "公司简称",
                "原公司简称",
                "SEC_NAME_CN",
                "COMPANY_ABBR",
            ),
            "industry": "所属行业",
            # akshare calls Shanghai's delisting date 暂停上市日期.
            "left_on": ("终止上市日期", "暂停上市日期", "DELIST_DATE"),
        },
    ),
    Layout(
        "Tushare stock_basic",
        Role.FIRMS,
        {"firm_id": "ts_code", "listed_on": "list_date"},
        optional={"name": "name", "industry": "industry", "left_on": "delist_date"},
    ),
    Layout(
        "US bankruptcy panel",
        Role.PANEL,
        {"firm_id": "company_name", "period_end": "year", "event": "status_label", **US_ITEMS},
        a_share=False,
        timing="after_last_row",
    ),
]
