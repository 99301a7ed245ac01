"""Changes to a firm's statements, checked by hand."""

from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.errors import ForewarnError
from forewarn.watchlist.what_if import CHANGEABLE, Change, parse_change, read_changes, with_changes
from tests.watchlist.markets import TRAINED_ON, april, model, study_of, until

BOOKS = {
    **dict.fromkeys(CHANGEABLE, 10.0),
    **{"cash": 50, "goodwill": 100, "current_assets": 300, "total_assets": 1000},
    **{"current_liabilities": 400, "total_liabilities": 600, "equity": 400},
    **{"revenue": 500, "cost_of_sales": 400, "net_profit": 20},
}
SHOWN = ["revenue", "net_profit", "cash", "short_loans", "total_assets", "equity"]


def changed(*changes):
    ends = pd.to_datetime(["2019-12-31", "2020-12-31", "2021-03-31"])
    statements = pd.DataFrame([BOOKS] * 3, dtype=float).assign(firm_id="a", period_end=ends)
    rows = pd.DataFrame({"firm_id": ["a"], "fiscal_year": 2020})
    return with_changes(
        replace(until(TRAINED_ON), statements=statements), rows, list(changes)
    ).statements


@pytest.mark.parametrize(
    ("item", "by", "annual", "interim"),
    [
        ("goodwill", "-100%", [500, -80, 50, 10, 900, 300], [500, 20, 50, 10, 900, 300]),
        # The loss uses up 50 of cash, and 150 is borrowed.
        ("net_profit", -200, [500, -180, 0, 160, 950, 200], [500, 20, 0, 160, 950, 200]),
        # A fifth of the lost 150 was margin. The fall goes on into the next report.
        ("revenue", "-30%", [350, -10, 20, 10, 970, 370], [350, -10, 0, 20, 950, 340]),
        ("short_loans", 90, [500, 20, 140, 100, 1090, 400], [500, 20, 140, 100, 1090, 400]),
    ],
)
def test_a_change_is_carried_through_profit_equity_and_assets(item, by, annual, interim):
    earlier, *later = changed(parse_change("a", item, by))[SHOWN].to_numpy().tolist()
    assert earlier == [BOOKS[name] for name in SHOWN]
    assert later == [pytest.approx(annual), pytest.approx(interim)]


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(CHANGEABLE), st.floats(-0.9, 3)), max_size=3))
def test_the_books_still_balance(asked):
    books = changed(*(Change("a", item, by, True) for item, by in asked))
    assert books.eval("total_assets - total_liabilities - equity").abs().max() < 1e-6


def test_a_deep_loss_raises_the_risk_and_fails_a_test():
    firm = april().index[100]
    table = model().what_if(study_of(until(TRAINED_ON)), firm, {"net_profit": -9e11})
    before, after = table.to_dict("records")
    assert after["equity"] == pytest.approx(before["equity"] - 9e11)
    assert after["risk"] > before["risk"] == april().loc[firm, "risk"]
    assert (before["status"], after["status"]) == ("forecast", "test failed")


def test_a_spreadsheets_percentage_is_a_share_where_amounts_are_in_yuan():
    data, firm = until(TRAINED_ON), april().index[100]
    rows = april().reset_index()
    typed, stored = (
        with_changes(data, rows, [parse_change(firm, "revenue", by)]).statements
        for by in ("-30%", -0.3)
    )
    assert typed.equals(stored) and not typed.equals(data.statements)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("a", "goodwil", -5), "not an item that it can change. Did you mean goodwill"),
        (("a", "revenue", -0.3), "could be an amount or a share"),
        (("a", "revenue", "a lot"), "Give an amount"),
        (("a", "goodwill", -101), "below zero"),
        (("b", "revenue", -5), "names b, which is not ranked"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(change, message):
    with pytest.raises(ForewarnError, match=message):
        changed(parse_change(*change))


def test_changes_are_read_as_people_write_them(tmp_path):
    rows = [
        "Code,Item,Change",
        '1,Net profit,"-200,000,000"',
        "000001.SZ,goodwill,-100%",
        "1,revenue,-2亿",
    ]
    (tmp_path / "changes.csv").write_text("\n".join(rows), encoding="utf-8-sig")
    assert read_changes(tmp_path / "changes.csv", pd.DataFrame({"firm_id": ["000001"]})) == [
        Change("000001", "net_profit", -2e8, False),
        Change("000001", "goodwill", -1, True),
        Change("000001", "revenue", -2e8, False),
    ]


def test_an_amount_split_by_its_commas_is_refused(tmp_path):
    firm, path = april().index[0], tmp_path / "changes.csv"
    path.write_text(f"code,item,change\n{firm},net_profit,-200,000,000\n", encoding="utf-8")
    with pytest.raises(ForewarnError, match=f"{firm} has more cells than there are titles"):
        read_changes(path, until(TRAINED_ON).firms)


def test_the_library_takes_a_firms_ticker():
    study, firm = study_of(until(TRAINED_ON)), april().iloc[-1]
    answer = model().what_if(study, firm["ticker"], {"revenue": "-30%"})
    assert answer["firm_id"].tolist() == [firm.name] * 2


def from_file(folder, text):
    (folder / "changes.csv").write_text(text, encoding="utf-8")
    return read_changes(folder / "changes.csv", pd.DataFrame({"firm_id": ["000001"]}))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1;cash;-1.500\n1;revenue;-30,5%", [(-1500, False), (-0.305, True)]),
        ("1;cash;(1,500.5)\n1;revenue;(30%)", [(-1500.5, False), (-0.3, True)]),
    ],
)
def test_changes_follow_the_files_notation(tmp_path, rows, expected):
    assert [change[2:] for change in from_file(tmp_path, f"code;item;change\n{rows}")] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("单位：万元\ncode,item,change\n1,cash,-1500", "states a unit .* '单位：万元'"),
        ("code,item,change,unit\n1,cash,-30,%", "states a unit .* '%'"),
        ("code,item,change\n1,cash,-5\n,revenue,-3%", "row 3 lacks its code"),
        ("code,item,change,Change\n1,cash,-5,3", "once each"),
    ],
)
def test_an_unclear_file_of_changes_is_refused(tmp_path, text, message):
    with pytest.raises(ForewarnError, match=message):
        from_file(tmp_path, text)
