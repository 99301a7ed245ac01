import numpy as np
import pandas as pd

from forewarn.reporting.accounts import Accounts
from forewarn.reporting.words import Words
from forewarn.rules import exchange_rules
from forewarn.tables import ITEMS, statutory_deadline

ENDS = pd.Series(pd.date_range("2018-03-31", "2020-09-30", freq="QE", unit="us"))
# Each quarter brings 20m more revenue than the last, and loses 1m.
REVENUE = pd.Series(2e7 * np.arange(1, 12)).groupby(ENDS.dt.year).cumsum()
STATEMENTS = pd.DataFrame(
    {"firm_id": "300001", "period_end": ENDS, "available_on": statutory_deadline(ENDS)}
    | dict.fromkeys(ITEMS, np.nan)
    | {"revenue": REVENUE, "parent_profit": -1e6 * ENDS.dt.quarter, "parent_equity": 5e7}
)


def accounts(day):
    return Accounts(pd.Series(["300001", "no reports"]), STATEMENTS, day)


def test_quarters_have_their_own_flows_and_stop_at_the_lists_day():
    table = accounts("2020-09-15").quarters()
    assert table["period"].tolist() == ["2019Q2", "2019Q3", "2019Q4", "2020Q1", "2020Q2"]
    assert (table["revenue"] / 2e7).tolist() == [6, 7, 8, 9, 10]
    assert set(table["parent_profit"]) == {-1e6}
    assert set(table["parent_equity"]) == {5e7}


def test_years_end_with_the_last_public_annual_report():
    assert accounts("2020-04-29").years(Words())["period"].tolist() == [*range(2014, 2019)]
    assert accounts("2020-04-30").years(Words())["revenue"].tolist()[-2:] == [2e8, 5.2e8]
    assert accounts("2018-01-01").quarters().empty


def test_distances_by_hand_and_a_rule_shows_once_it_is_announced():
    def tests(board, day):
        firms = pd.DataFrame({"firm_id": ["300001"], "board": board, "listed_on": ENDS[0]})
        table = accounts(day).tests(firms, exchange_rules(), Words())
        return (
            table.set_index("test")[["value", "limit", "failed", "since"]]
            .fillna(-1)
            .T.to_dict("list")
        )

    assert tests("main", "2020-04-30") == {
        "Two losses in a row": [2, 2, True, -1],
        "Revenue under the limit": [5.2e8, 1e7, False, -1],
        "Negative equity": [5e7, 0, False, -1],
        "Adverse or disclaimed audit": [-1, 3, False, -1],
    }
    assert tests("chinext", "2020-04-30") == {}
    assert tests("chinext", "2020-08-31")["Loss with low revenue"] == [5.2e8, 1e8, False, 2020]
