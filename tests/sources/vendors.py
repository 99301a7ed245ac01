"""One small market, written as each vendor of statements writes it."""

from decimal import Decimal

import numpy as np
import pandas as pd

from tests.sources.markets import csv, xlsx

FIRMS = ["000651", "300104", "600000", "920002"]
ENDS = ["2020-12-31", "2020-06-30", "2020-03-31", "2019-12-31"]
# Item: its size beside total assets, then CSMAR's, Tushare's, Compustat's and two Chinese names.
STATEMENTS = {
    "资产负债表": {
        "inventory": (0.1, "A001123000", "inventories", "invt", "存货", "存货"),
        "total_assets": (1, "A001000000", "total_assets", "at", "资产总计", "*资产合计"),
        "equity": (
            *(0.5, "A003000000", "total_hldr_eqy_inc_min_int", "teq"),
            *("所有者权益(或股东权益)合计", "所有者权益（或股东权益）合计"),
        ),
    },
    "利润表": {
        "revenue": (0.6, "B001101000", "revenue", "sale", "营业收入", "其中：营业收入"),
        "finance_expense": (0.01, "B001211000", "fin_exp", "xint", "财务费用", "财务费用"),
        "income_tax": (0.01, "B002100000", "income_tax", "txt", "所得税费用", "减：所得税费用"),
        "net_profit": (-0.04, "B002000000", "n_income", "ni", "净利润", "五、净利润"),
    },
    "现金流量表": {
        "operating_cash_flow": (
            *(0.05, "C001000000", "n_cashflow_act", "oancf"),
            *("经营活动产生的现金流量净额", "经营活动产生的现金流量净额"),
        ),
    },
}
LINES = {item: line for lines in STATEMENTS.values() for item, line in lines.items()}
CSMAR, TUSHARE, COMPUSTAT, PLAIN, ORNATE = range(1, 6)


def market(seed, firms=FIRMS):
    """Whole yuan by firm and period, with some inventories blank."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([firms, ENDS], names=["firm", "end"])
    assets = np.repeat(10 ** rng.uniform(8.5, 11, len(firms)), len(ENDS))
    of_year = np.tile([int(end[5:7]) / 12 for end in ENDS], len(firms))
    amounts = {
        item: assets * line[0] * rng.uniform(0.8, 1.2, len(index))
        * (1 if item in STATEMENTS["资产负债表"] else of_year)
        for item, line in LINES.items()
    }  # fmt: skip
    table = pd.DataFrame(amounts, index).round()
    return table.assign(inventory=table["inventory"].mask(rng.random(len(index)) < 0.3))


def named(table, statement, vendor):
    lines = STATEMENTS[statement]
    return table[list(lines)].rename(columns={item: line[vendor] for item, line in lines.items()})


def in_unit(table, power, blank="", suffix=""):
    """As text, exactly."""
    return table.map(lambda x: blank if np.isnan(x) else f"{Decimal(x).scaleb(-power):f}{suffix}")


def by_firm(table, vendor):
    for statement in STATEMENTS:
        for firm, reports in named(table, statement, vendor).groupby("firm"):
            yield firm, statement, reports.droplevel("firm")


def compact(ends):
    return ends.str.replace("-", "")


def csmar(table):
    keys = {"firm": "Stkcd", "end": "Accper"}
    return {
        f"{name}.csv": csv(named(table, name, CSMAR).reset_index().rename(columns=keys))
        for name in STATEMENTS
    }


def netease(table):
    prefixes = dict(zip(STATEMENTS, ["zcfzb", "lrb", "xjllb"], strict=True))
    files = {}
    for firm, statement, reports in by_firm(table, PLAIN):
        if statement == "现金流量表":  # Its supplement, with other figures.
            reports = reports.assign(净利润=reports.iloc[:, 0], 财务费用=9e4)
        lines = in_unit(reports, 4, "--").T
        rows = [["报告日期", *lines], *([f" {n}(万元)", *row] for n, row in lines.iterrows())]
        text = "".join(",".join(row) + ",\r\n" for row in rows).replace("净额(万元)", "净额(万元")
        files[f"{prefixes[statement]}{firm}.csv"] = f"{text}\t\t".encode("gbk")
    return files


def sina_button(table):
    files = {}
    for firm, statement, reports in by_firm(table, ORNATE):
        lines = in_unit(reports, 0, "0").T.assign(**{"1970-01-01": "0"})
        rows = [["报表日期", *compact(lines.columns)], ["单位", *["元"] * lines.shape[1]]]
        rows += [["流动资产"], *([name, *row] for name, row in lines.iterrows())]
        text = "".join("\t".join(row) + "\t\n" for row in rows)
        files[f"{firm}/finance/{statement}.xls"] = text.encode("gbk")
    return files


def sina_akshare(table):
    files = {}
    for firm, statement, reports in by_firm(table, PLAIN):
        group = reports.assign(币种="CNY", 类型="合并期末", 更新日期="2024-04-30T18:00:00")
        both = pd.concat([group, (reports / 2).assign(类型="母公司期末")])
        both.insert(0, "报告日", compact(both.index))
        files[f"sz{firm}_{statement}.csv"] = both.reset_index(drop=True).to_csv().encode()
    return files


def tonghuashun(table):
    files = {}
    for firm, statement, reports in by_firm(table, ORNATE):
        cells = in_unit(reports, 8, False, "亿").where(reports.abs() >= 1e8, None)
        cells = cells.fillna(in_unit(reports, 4, False, "万"))
        files[f"{statement}/{firm}.xlsx"] = xlsx(cells.rename_axis("报告期").reset_index())
    return files


def wind(table):
    reports = {"12-31": "年报", "06-30": "中报", "03-31": "一季报"}
    wide = (table / 1e8).unstack("end")
    wide.columns = [
        f"{LINES[item][PLAIN]}\r\n[报告期] {end[:4]}{reports[end[5:]]}\n"
        "[报表类型] 合并报表\n[单位] 亿元"
        for item, end in wide.columns
    ]
    wide[wide.columns[-1].replace("合并", "母公司")] = 1.0
    wide["上市日期"] = "2010-01-04"
    wide = wide.rename(index="{}.SZ".format).rename_axis("证券代码").reset_index()
    footer = pd.DataFrame({"证券代码": [None, "数据来源：Wind"]})
    return {"全部A股.xlsx": xlsx(pd.concat([wide, footer]))}


def one_long_sheet(table):
    """As RESSET names its columns, under a title that gives the unit."""
    rows = in_unit(table, 3).rename(columns={i: f"{line[PLAIN]}()_X" for i, line in LINES.items()})
    rows = rows.rename_axis(["股票代码_Stkcd", "截止日期_EndDt"]).reset_index()
    return {"all.csv": "单位：千元\n".encode() + csv(rows)}


def stacked(table):
    """Items down, one firm under another, with a column of units."""
    lines = (table / 1e4).rename(columns={item: line[PLAIN] for item, line in LINES.items()})
    lines = lines.rename_axis(columns="科目").stack().unstack("end")
    lines.insert(0, "单位", "万元")
    return {"all.xlsx": xlsx(lines.rename_axis(["证券代码", "科目"]).reset_index())}


def tushare(table):
    files = {}
    for name in STATEMENTS:
        first = named(table, name, TUSHARE)
        versions = [
            (first + 1).assign(report_type=1, update_flag=1),
            first.assign(report_type=1, update_flag=0),
            (first + 2).assign(report_type=6, update_flag=0),
        ]
        rows = pd.concat(versions).rename_axis(["ts_code", "end_date"]).reset_index()
        rows = rows.assign(ts_code=rows["ts_code"] + ".SZ", end_date=compact(rows["end_date"]))
        files[f"{name}.csv"] = csv(rows)
    return files


def compustat(table):
    """Annual reports only, and each again in the two formats that are not wanted."""
    annual = table[table.index.get_level_values("end").str.endswith("12-31")]
    annual = annual.rename(columns={item: line[COMPUSTAT] for item, line in LINES.items()})
    formats = [
        (annual + 1).assign(indfmt="FS", datafmt="STD"),
        annual.assign(indfmt="INDL", datafmt="STD"),
        (annual + 2).assign(indfmt="INDL", datafmt="SUMM_STD"),
    ]
    rows = pd.concat(formats).rename_axis(["gvkey", "datadate"]).reset_index()
    return {"funda.csv": csv(rows.assign(gvkey=rows["gvkey"].astype(int)))}


VENDORS = [
    *(csmar, netease, sina_button, sina_akshare, tonghuashun),
    *(wind, one_long_sheet, stacked, tushare, compustat),
]


def save(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
