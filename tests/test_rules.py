"""The exchanges' tests, on firms small enough to judge by eye."""

import numpy as np
import pandas as pd
import pytest

from forewarn.reporting.words import wording
from forewarn.rules import TESTS, Rule, distances, exchange_rules, failed_tests, limits_in_force

SOUND = {
    "revenue": 1e9,
    "pretax_profit": 1.0,
    "parent_profit": 1.0,
    "recurring_profit": 1.0,
    "parent_equity": 5.0,
    "share_capital": 2.0,
    "audit_opinion": 0.0,
}
LOSS = {"parent_profit": -1.0}
SMALL_LOSS = LOSS | {"revenue": 2e7}
UNDERLYING_LOSS = {"recurring_profit": -1.0}
UNPUBLISHED = dict.fromkeys(SOUND, np.nan)
REVENUE_TEST = ["loss_with_revenue_under"]


def failed(board, year, *reports, years_listed=20, rules=None, known_on=None):
    """``reports`` are the departures from a sound report, from the tested year backwards."""

    def report(later):
        return pd.DataFrame([SOUND | (reports[-later] if -later < len(reports) else {})])

    limits = limits_in_force(rules or exchange_rules(), pd.Series([board]), year, known_on)
    tests = failed_tests(limits, report, pd.Series([years_listed])).iloc[0]
    return tests.index[tests].tolist()


def test_equity_below_par_counts_until_fiscal_2003():
    assert failed("main", 2003, {"parent_equity": 1.9}) == ["equity_below_par"]
    assert failed("main", 2003, {"parent_equity": 2.0}) == []
    assert failed("main", 2004, {"parent_equity": 1.9}) == []


@pytest.mark.parametrize(("board", "first"), [("main", 2020), ("chinext", 2020), ("star", 2024)])
def test_three_losses_need_doubt_and_all_three_years(board, first):
    doubted = UNDERLYING_LOSS | {"audit_opinion": 1}
    assert failed(board, first, doubted, LOSS, UNDERLYING_LOSS) == ["three_losses_with_doubt"]
    assert failed(board, first - 1, doubted, LOSS, UNDERLYING_LOSS) == []
    assert failed(board, first, doubted, LOSS, {}) == []
    assert failed(board, first, doubted, UNPUBLISHED, LOSS) == []
    assert failed(board, first, UNDERLYING_LOSS, LOSS, LOSS) == []


@pytest.mark.parametrize("board", ["main", "chinext", "star"])
def test_a_loss_before_tax_counts_from_2024(board):
    tax_credit = {"pretax_profit": -1.0, "revenue": 9e7}
    assert failed(board, 2023, tax_credit) == []
    assert failed(board, 2024, tax_credit) == REVENUE_TEST


def test_the_limit_of_300m_is_the_main_boards_and_waits_for_its_announcement():
    report = LOSS | {"revenue": 2.9e8}
    assert failed("main", 2024, report, known_on=pd.Timestamp("2024-04-30")) == REVENUE_TEST
    assert failed("main", 2024, report, known_on=pd.Timestamp("2024-04-29")) == []
    assert failed("chinext", 2024, report) == []


def test_star_spares_a_firm_listed_without_profit_until_its_fourth_full_year():
    always = [SMALL_LOSS] * 6
    by_age = [failed("star", 2023, *always, years_listed=years) for years in range(5)]
    assert by_age == [[], [], [], [], REVENUE_TEST]
    assert failed("chinext", 2023, *always, years_listed=1) == REVENUE_TEST
    assert failed("star", 2023, *always, years_listed=np.nan) == REVENUE_TEST
    # It made a profit in the year before listing.
    assert failed("star", 2023, SMALL_LOSS, SMALL_LOSS, {}, years_listed=1) == REVENUE_TEST
    assert failed("star", 2023, SMALL_LOSS, SMALL_LOSS, UNPUBLISHED, years_listed=1) == []
    insolvent = SMALL_LOSS | {"parent_equity": -1.0}
    assert failed("star", 2023, insolvent, *always, years_listed=1) == ["negative_equity"]


def test_an_entry_has_only_the_tests_that_it_names():
    rule = Rule(
        announced="2000-01-01", first_fiscal_year=2000, boards=["star"], loss_with_revenue_under=1e8
    )
    wreck = SMALL_LOSS | {"parent_equity": -1.0, "audit_opinion": 3}
    assert failed("star", 2024, *[wreck] * 3, years_listed=0, rules=[rule]) == REVENUE_TEST
    assert failed("star", 2024, {"pretax_profit": -1.0, "revenue": 1.0}, rules=[rule]) == []


def test_distances_give_the_tested_figure_beside_its_limit():
    history = [LOSS | {"revenue": 1.5e8}, UNDERLYING_LOSS, {}]
    limits = limits_in_force(exchange_rules(), pd.Series(["main"]), 2021)
    table = distances(limits, lambda k: pd.DataFrame([SOUND | history[-k]]), pd.Series([20]))
    assert table.to_numpy().tolist() == [
        ["loss_with_revenue_under", 1.5e8, 1e8, "amount", False],
        ["negative_equity", 5, 0, "amount", False],
        ["audit_opinion", 0, 3, "opinion", False],
        ["three_losses_with_doubt", 2, 3, "years", False],
    ]


def test_every_test_has_its_words():
    assert {f"test_{test}" for test in TESTS} <= set(wording()["words"])
