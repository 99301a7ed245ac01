"""The exchanges' financial tests for Special Treatment, by board and date."""

import datetime
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
import pandas as pd
import yaml
from pydantic import Field, NonNegativeFloat

from forewarn.config import Config
from forewarn.tables import ADVERSE_OR_DISCLAIMED, EMPHASIS

TESTS = (
    "two_losses",
    "revenue_under",
    "loss_with_revenue_under",
    "negative_equity",
    "audit_opinion",
    "equity_below_par",
    "three_losses_with_doubt",
)
LIMITS = (*TESTS, "pretax_loss_counts", "grace_years")

# Given 0, the annual reports to be tested. Given -1, the same firms' reports of a year earlier.
Reports = Callable[[int], pd.DataFrame]

TESTED_ITEMS = (
    *("revenue", "pretax_profit", "parent_profit", "recurring_profit"),
    *("parent_equity", "share_capital", "audit_opinion"),
)


class Rule(Config):
    """The tests applied to annual reports from one fiscal year on. Amounts are in yuan.

    Attributes
    ----------
    announced
        No score uses the entry before this day.
    first_fiscal_year, boards
        The reports for which the entry replaces any earlier one, whole.
    two_losses
        A second net loss in a row.
    revenue_under
        Revenue under this amount.
    loss_with_revenue_under
        A loss before or after non-recurring items, with revenue under this amount.
    negative_equity, equity_below_par
        The parent's equity is under zero, or under the share capital.
    audit_opinion
        An adverse or disclaimed opinion.
    three_losses_with_doubt
        A third year of loss before or after non-recurring items, with doubt that the firm can go
        on. Any opinion that is not clean stands for that doubt.
    pretax_loss_counts
        Whether ``loss_with_revenue_under`` also takes a loss before tax.
    grace_years
        The full fiscal years after listing in which ``loss_with_revenue_under`` spares a firm
        that listed without a profit.
    """

    announced: datetime.date
    first_fiscal_year: int
    boards: list[Literal["main", "chinext", "star", "beijing"]]
    two_losses: bool = False
    revenue_under: NonNegativeFloat = 0
    loss_with_revenue_under: NonNegativeFloat = 0
    negative_equity: bool = False
    audit_opinion: bool = False
    equity_below_par: bool = False
    three_losses_with_doubt: bool = False
    pretax_loss_counts: bool = False
    grace_years: int = Field(default=0, ge=0, le=10)


def exchange_rules() -> list[Rule]:
    """The rules that ship with the package."""
    text = files("forewarn").joinpath("rules.yml").read_text(encoding="utf-8")
    return [Rule(**entry) for entry in yaml.safe_load(text)]


def limits_in_force(
    rules: Sequence[Rule],
    board: pd.Series,
    fiscal_year: pd.Series | int,
    known_on: pd.Series | pd.Timestamp | None = None,
) -> pd.DataFrame:
    """One column for each of ``LIMITS``: 0 where it does not apply, else 1 or the rule's amount.

    With ``known_on``, a rule announced after a row's date is ignored for that row.

    >>> limits = limits_in_force(exchange_rules(), pd.Series(["main", "beijing"]), 2024)
    >>> limits["loss_with_revenue_under"].tolist()
    [300000000.0, 50000000.0]
    """
    limits = np.zeros((len(board), len(LIMITS)))
    kinds, boards = pd.factorize(board, use_na_sentinel=False)
    for rule in sorted(rules, key=lambda rule: (rule.first_fiscal_year, rule.announced)):
        on_board = np.array([name in rule.boards for name in boards.astype(str)], bool)[kinds]
        applies = on_board & (np.asarray(fiscal_year) >= rule.first_fiscal_year)
        if known_on is not None:
            applies &= np.asarray(known_on >= pd.Timestamp(rule.announced))
        limits[applies] = [getattr(rule, limit) for limit in LIMITS]
    return pd.DataFrame(limits, index=board.index, columns=LIMITS)


def _lower_profit(report: pd.DataFrame) -> pd.Series:
    return np.fmin(report["parent_profit"], report["recurring_profit"])


def less_exemptions(limits: pd.DataFrame, report: Reports, years_listed: pd.Series) -> pd.DataFrame:
    """The ``limits`` without the tests from which a young firm is spared.

    A firm listed without a profit if its last report before listing shows a loss, or, where that
    report is missing, that of its listing year. The arguments are those of ``failed_tests``.
    """
    if not limits["grace_years"].any():
        return limits
    young = (limits["grace_years"] > 0) & years_listed.between(0, limits["grace_years"])
    spared = pd.Series(False, limits.index)
    for years in years_listed[young].astype(int).unique().tolist():
        at_listing = _lower_profit(report(-years - 1)).fillna(_lower_profit(report(-years)))
        spared |= young & (years_listed == years) & (at_listing < 0)
    return limits.assign(loss_with_revenue_under=limits["loss_with_revenue_under"].mask(spared, 0))


def failed_tests(limits: pd.DataFrame, report: Reports, years_listed: pd.Series) -> pd.DataFrame:
    """Which tests each annual report fails. A missing item fails none.

    Parameters
    ----------
    limits
        From ``limits_in_force``, for the reports' own fiscal year or for any other.
    report
        ``report(0)`` gives the reports to test, ``report(-1)`` those of the year before, and so
        on: a column for each statement item, on the index of ``limits``.
    years_listed
        The tested fiscal year less the year of listing. Where it is missing, no firm is spared.

    Returns
    -------
    DataFrame
        One column of flags for each of ``TESTS``.
    """
    report = cache(report)
    limits, now = less_exemptions(limits, report, years_listed), report(0)
    losses = [_lower_profit(report(-years)) < 0 for years in range(3)]
    pretax_loss = (now["pretax_profit"] < 0) & (limits["pretax_loss_counts"] > 0)
    failed = {
        "two_losses": (now["parent_profit"] < 0) & (report(-1)["parent_profit"] < 0),
        "revenue_under": now["revenue"] < limits["revenue_under"],
        "loss_with_revenue_under": (losses[0] | pretax_loss)
        & (now["revenue"] < limits["loss_with_revenue_under"]),
        "negative_equity": now["parent_equity"] < 0,
        "audit_opinion": now["audit_opinion"] >= ADVERSE_OR_DISCLAIMED,
        "equity_below_par": now["parent_equity"] < now["share_capital"],
        "three_losses_with_doubt": np.all(losses, axis=0) & (now["audit_opinion"] >= EMPHASIS),
    }
    return pd.DataFrame(failed) & (limits[list(TESTS)] > 0)


def incomplete(reports: pd.DataFrame, cohort: pd.Series) -> pd.Series:
    """Whether each report lacks an item that could fail it, so that its passing proves nothing.

    Profit is always needed. Any other item is needed where most of the report's ``cohort`` give
    it: a source that has no audit opinions at all is tested without them.

    >>> reports = pd.DataFrame(1.0, range(3), TESTED_ITEMS).assign(audit_opinion=[0, None, 0])
    >>> incomplete(reports, pd.Series([2020, 2020, 2020])).tolist()
    [False, True, False]
    """
    lacking = reports[["revenue", "parent_equity", "audit_opinion"]].isna()
    usual = lacking.groupby(cohort).transform("mean") < 0.5
    return reports["parent_profit"].isna() | (lacking & usual).any(axis=1)


def distances(limits: pd.DataFrame, report: Reports, years_listed: pd.Series) -> pd.DataFrame:
    """How near each report is to each test in force. The arguments are those of ``failed_tests``.

    Returns
    -------
    DataFrame
        A row for each report and test, on the index of ``limits``: ``test``, the ``value`` tested,
        its ``limit``, their ``unit`` (``amount``, ``opinion``, or ``years`` of loss in a row), and
        ``failed``. A test with a further condition can be past its limit and not failed.
    """
    report = cache(report)
    limits, now = less_exemptions(limits, report, years_listed), report(0)
    net_losses = _years_of_loss([report(-years)["parent_profit"] for years in range(2)])
    any_losses = _years_of_loss([_lower_profit(report(-years)) for years in range(3)])
    measures = {
        "two_losses": (net_losses, 2, "years"),
        "revenue_under": (now["revenue"], limits["revenue_under"], "amount"),
        "loss_with_revenue_under": (now["revenue"], limits["loss_with_revenue_under"], "amount"),
        "negative_equity": (now["parent_equity"], 0, "amount"),
        "audit_opinion": (now["audit_opinion"], ADVERSE_OR_DISCLAIMED, "opinion"),
        "equity_below_par": (now["parent_equity"], now["share_capital"], "amount"),
        "three_losses_with_doubt": (any_losses, 3, "years"),
    }
    failed = failed_tests(limits, report, years_listed)
    return pd.concat(
        pd.DataFrame(
            {"test": test, "value": value, "limit": limit, "unit": unit, "failed": failed[test]}
        )[limits[test] > 0]
        for test, (value, limit, unit) in measures.items()
    ).sort_index(kind="stable")


def _years_of_loss(profits: list[pd.Series]) -> pd.Series:
    """The run of losses that ends with the first of ``profits``, which go back in time."""
    run = pd.concat(profits, axis=1).lt(0).cumprod(axis=1).sum(axis=1)
    return run.where(profits[0].notna())
