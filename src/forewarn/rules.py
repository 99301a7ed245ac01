"""The exchanges' financial tests for Special Treatment, by board and date."""

import datetime
from collections.abc import Sequence
from importlib.resources import files
from typing import Literal

import numpy as np
import pandas as pd
import yaml

from forewarn.config import Config
from forewarn.tables import ADVERSE_OR_DISCLAIMED

TESTS = (
    "two_losses",
    "revenue_under",
    "loss_with_revenue_under",
    "negative_equity",
    "audit_opinion",
)


class Rule(Config):
    """The tests applied to annual reports from one fiscal year on. Amounts are in yuan."""

    announced: datetime.date
    first_fiscal_year: int
    boards: list[Literal["main", "chinext", "star", "beijing"]]
    two_losses: bool = False
    revenue_under: float = 0
    loss_with_revenue_under: float = 0
    negative_equity: bool = False
    audit_opinion: bool = False


def exchange_rules() -> list[Rule]:
    """The rules that ship with the package."""
    text = files("forewarn").joinpath("rules.yml").read_text(encoding="utf-8")
    return [Rule(**entry) for entry in yaml.safe_load(text)]


def limits_in_force(
    rules: Sequence[Rule],
    board: pd.Series,
    fiscal_year: pd.Series,
    known_on: pd.Series | None = None,
) -> pd.DataFrame:
    """One column per test for each row: 0 where it does not apply, else 1 or its revenue limit.

    With ``known_on``, a rule announced after a row's date is ignored for that row.
    """
    limits = np.zeros((len(board), len(TESTS)))
    for rule in sorted(rules, key=lambda rule: (rule.first_fiscal_year, rule.announced)):
        applies = board.isin(rule.boards) & (fiscal_year >= rule.first_fiscal_year)
        if known_on is not None:
            applies &= known_on >= pd.Timestamp(rule.announced)
        limits[applies.to_numpy()] = [getattr(rule, test) for test in TESTS]
    return pd.DataFrame(limits, index=board.index, columns=TESTS)


def failed_tests(
    limits: pd.DataFrame, report: pd.DataFrame, prior_profit: pd.Series
) -> pd.DataFrame:
    """Which of the tests in ``limits`` each annual report fails. A missing item fails none.

    ``report`` has the items ``parent_profit``, ``recurring_profit``, ``revenue``,
    ``parent_equity`` and ``audit_opinion``; ``prior_profit`` is the year before's parent profit.
    """
    loss = report["parent_profit"] < 0
    failed = {
        "two_losses": loss & (prior_profit < 0),
        "revenue_under": report["revenue"] < limits["revenue_under"],
        "loss_with_revenue_under": (loss | (report["recurring_profit"] < 0))
        & (report["revenue"] < limits["loss_with_revenue_under"]),
        "negative_equity": report["parent_equity"] < 0,
        "audit_opinion": report["audit_opinion"] >= ADVERSE_OR_DISCLAIMED,
    }
    return pd.DataFrame(failed) & (limits > 0)
