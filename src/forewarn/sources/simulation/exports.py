"""The simulated market as CSMAR tables, with the gaps and stray rows of a real download."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forewarn.indicators import INDICATORS
from forewarn.sources.simulation.discussions import discussions
from forewarn.sources.simulation.exchange import DAY, DELISTED, NORMAL, ST, STAR_ST
from forewarn.sources.simulation.fields import ITEM_NAMES, RATIO_FIELDS, STATEMENT_FIELDS
from forewarn.sources.simulation.market import SimulatedMarket
from forewarn.tables import FLASH_REPORT, PRE_ANNOUNCEMENT

NAME_PREFIXES = {NORMAL: "", ST: "ST", STAR_ST: "*ST", DELISTED: "退市"}
MARKET_TYPES = {"shanghai": 1, "shenzhen": 4, "chinext": 16}
OPINIONS = ("标准无保留意见", "无保留意见加事项段", "保留意见", "无法表示意见")
# Totals and the items that the exchange tests are always reported.
SOMETIMES_BLANK = [
    "receivables",
    "other_receivables",
    "prepayments",
    "inventory",
    "construction_in_progress",
    "intangibles",
    "notes_payable",
    "payables",
    "selling_expense",
    "impairment",
    "investment_income",
    "cash_from_sales",
]
BLANK_WHEN_ZERO = ["goodwill", "short_loans", "current_debt_due", "long_loans"]
BLANK_CHANCE = 0.02
STRAY_CHANCE = 0.02
FIRST_B_SHARE = 900_901
FORECAST_MEASURES = {"004": "parent_profit", "005": "recurring_profit", "006": "revenue"}
FORECAST_RANGE = 0.15


def csmar_tables(
    market: SimulatedMarket, rng: np.random.Generator
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each table by name, one at a time to spare memory.

    The field codes of CSMAR's announced amounts are not known, so those tables are Eastmoney's
    and Tushare's.
    """
    reports = market.reports.rename(columns={"firm_id": "Stkcd", "period_end": "Accper"})
    annual = reports[reports["Accper"].dt.month == 12]
    yield "TRD_Co", _companies(market.firms)
    yield "SPT_Trdchg", _status_changes(market)
    yield from _statements(reports, annual, rng)
    yield from _vendor_ratios(annual)
    recurring_profit = reports["recurring_profit"].astype("Int64")
    yield "FI_T2", reports[["Stkcd", "Accper"]].assign(F020102=recurring_profit)
    yield "TRD_Mnth", _prices(market.prices)
    opinion = annual["audit_opinion"].map(dict(enumerate(OPINIONS)))
    yield "FIN_Audit", annual[["Stkcd", "Accper"]].assign(Audittyp=opinion)
    yield "IAR_Rept", _publication_dates(reports.dropna(subset="published_on"))
    yield "BDT_MDAEmotAnal", discussions(annual, market.events, rng)
    notices = market.announcements
    yield "pre_announcements", _pre_announcements(notices[notices["kind"] == PRE_ANNOUNCEMENT])
    yield "flash_reports", _flash_reports(notices[notices["kind"] == FLASH_REPORT])


def _statements(
    reports: pd.DataFrame, annual: pd.DataFrame, rng: np.random.Generator
) -> Iterator[tuple[str, pd.DataFrame]]:
    rows = pd.concat([reports.assign(Typrep="A"), *_stray_rows(annual, rng)])
    rows = rows.sort_values(["Stkcd", "Accper", "Typrep"], ignore_index=True)
    blank = rng.random((len(rows), len(SOMETIMES_BLANK))) < BLANK_CHANCE
    rows[SOMETIMES_BLANK] = rows[SOMETIMES_BLANK].mask(blank)
    rows[BLANK_WHEN_ZERO] = rows[BLANK_WHEN_ZERO].replace(0, np.nan)
    for table, fields in STATEMENT_FIELDS.items():
        amounts = {
            fields[item]: rows[item].astype("Int64") for item in ITEM_NAMES if item in fields
        }
        yield table, rows[["Stkcd", "Accper", "Typrep"]].assign(**amounts)


def _stray_rows(annual: pd.DataFrame, rng: np.random.Generator) -> list[pd.DataFrame]:
    """Parent-only, opening and B-share rows, whose amounts differ so that keeping one shows."""
    sample = annual.sample(frac=STRAY_CHANCE, random_state=rng).assign(Typrep="A")
    amounts = sample.select_dtypes(float).columns
    sample[amounts] *= 2
    b_shares = sample.head(10)
    return [
        sample.assign(Typrep="B"),
        sample.assign(Accper=sample["Accper"] + DAY),
        b_shares.assign(Stkcd=(FIRST_B_SHARE + np.arange(len(b_shares))).astype(str)),
    ]


def _vendor_ratios(annual: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Like CSMAR, leave a ratio blank unless its denominator is positive."""
    for table, fields in RATIO_FIELDS.items():
        ratios = annual[["Stkcd", "Accper"]].assign(Typrep="A")
        for indicator, (top, bottom) in fields.items():
            ratio = annual[top] / annual[bottom].where(annual[bottom] > 0)
            ratios[INDICATORS[indicator].csmar_code] = ratio.round(6)
        yield table, ratios


def _prices(prices: pd.DataFrame) -> pd.DataFrame:
    month, ends = pd.factorize(prices["date"])
    return pd.DataFrame(
        {
            "Stkcd": prices["firm_id"],
            "Trdmnt": ends.strftime("%Y-%m").take(month),
            "Mclsprc": prices["close"],
            "Mretwd": prices["total_return"],
            "Msmvttl": (prices["market_value"] // 1000).astype(int),
        }
    )


def _pre_announcements(notices: pd.DataFrame) -> pd.DataFrame:
    """A row for each measure, with a range around the estimate."""
    profit, before = notices["parent_profit"], notices["previous_profit"]
    cases = [(profit < 0) & (before < 0), profit < 0, before < 0, profit > before]
    about = {
        "SECURITY_CODE": notices["firm_id"],
        "REPORT_DATE": notices["period_end"],
        "NOTICE_DATE": notices["date"],
        "PREDICT_TYPE": np.select(cases, ["续亏", "首亏", "扭亏", "预增"], "预减"),
    }
    measures = []
    for code, item in FORECAST_MEASURES.items():
        amount, margin = (
            notices[item].astype(int),
            (FORECAST_RANGE * notices[item].abs()).astype(int),
        )
        bounds = {"PREDICT_AMT_LOWER": amount - margin, "PREDICT_AMT_UPPER": amount + margin}
        measures.append(pd.DataFrame(about | {"PREDICT_FINANCE_CODE": code} | bounds))
    return pd.concat(measures).sort_index(kind="stable")


def _flash_reports(notices: pd.DataFrame) -> pd.DataFrame:
    amounts = {
        "revenue": "revenue",
        "pretax_profit": "total_profit",
        "parent_profit": "n_income",
        "parent_equity": "total_hldr_eqy_exc_min_int",
        "previous_profit": "yoy_net_profit",
    }
    names = {"firm_id": "ts_code", "date": "ann_date", "period_end": "end_date"} | amounts
    return notices[list(names)].astype(dict.fromkeys(amounts, int)).rename(columns=names)


def _publication_dates(reports: pd.DataFrame) -> pd.DataFrame:
    return reports[["Stkcd", "Accper"]].assign(
        Reptyp=reports["Accper"].dt.quarter, Annodt=reports["published_on"]
    )


def _companies(firms: pd.DataFrame) -> pd.DataFrame:
    """The name and status are as of the download, as in the real table."""
    firms = firms.sort_values("firm_id")
    return pd.DataFrame(
        {
            "Stkcd": firms["firm_id"],
            "Stknme": firms["state"].map(NAME_PREFIXES) + firms["name"],
            "Listdt": firms["listed_on"],
            "Nnindcd": firms["industry"],
            "Markettype": firms["market"].map(MARKET_TYPES),
            "Statco": np.where(firms["state"] == DELISTED, "D", "A"),
            "Statdt": firms["left_on"],
        }
    )


def _status_changes(market: SimulatedMarket) -> pd.DataFrame:
    events = market.events.merge(market.firms[["firm_id", "name"]], on="firm_id")
    return pd.DataFrame(
        {
            "Stkcd": events["firm_id"],
            "Stknmebc": events["before"].map(NAME_PREFIXES) + events["name"],
            "Stknmeac": events["after"].map(NAME_PREFIXES) + events["name"],
            "Chgtype": events["before"] + events["after"],
            "Annoudt": events["date"] - DAY,
            "Execudt": events["date"],
        }
    )
