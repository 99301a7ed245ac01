"""One model, and a list for any day."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from tests.watchlist.markets import april, listed, market, model, study_of, until


@pytest.mark.parametrize(
    ("day", "latest_reports", "covers_until"),
    [
        ("2021-08-20", {"2021-03-31", "2021-06-30"}, "2022-12-31"),
        ("2021-11-15", {"2021-09-30"}, "2022-12-31"),
        ("2022-04-10", {"2021-09-30", "2021-12-31"}, "2022-12-31"),
    ],
)
def test_a_list_uses_all_that_was_public_and_nothing_later(day, latest_reports, covers_until):
    ranked = listed(market(), day)
    pd.testing.assert_frame_equal(ranked, listed(until(day), day), check_exact=True)
    assert latest_reports <= set(ranked["latest_report"].astype(str))
    assert set(ranked["covers_until"].astype(str)) == {covers_until}


def test_a_new_report_moves_only_the_firm_that_filed_it_much():
    data = until("2021-08-20")
    filed = data.statements.query("period_end == '2021-06-30'")
    firm = filed[filed["firm_id"].isin(april().index[60:])].iloc[0]
    worse = data.statements.copy()
    for item in ("operating_profit", "net_profit", "parent_profit", "recurring_profit"):
        worse.loc[firm.name, item] = -0.1 * firm["total_assets"]
    before, after = (
        listed(d, "2021-08-20")["risk"] for d in (data, replace(data, statements=worse))
    )
    assert (after / before).idxmax() == firm["firm_id"]


def test_without_a_day_the_list_is_of_the_latest_that_the_folder_supports():
    data = until("2021-09-15")
    assert set(listed(data)["as_of"]) == {data.statements["available_on"].max()}
    assert set(april()["as_of"].astype(str)) == {"2021-04-30"}


def test_an_october_list_is_that_of_a_model_trained_for_october():
    data = until("2021-10-31")
    october = study_of(data, scoring_date="10-31", backtest={"min_events": 2, "any_day": False})
    expected = october.fit("logit").watchlist(october).set_index("firm_id")["risk"]
    np.testing.assert_allclose(listed(data, "2021-10-31")["risk"][expected.index], expected)


def test_less_of_the_year_is_left_as_it_goes_on():
    data = until("2021-04-30")
    july = listed(data, "2021-07-20").loc[april().index]
    assert (july["hazard_1y"] < april()["hazard_1y"]).all()
    np.testing.assert_allclose(july["hazard_2y"], april()["hazard_2y"])
    assert listed(market(), "2022-01-31")["hazard_1y"].isna().all()


@pytest.mark.parametrize(
    ("day", "message"),
    [
        ("2021-04-29", "has seen that day's future"),
        ("2024-01-01", "choose a day up to 2023-12-31"),
        ("last Friday", "score.as_of cannot be 'last Friday'"),
    ],
)
def test_a_day_that_cannot_be_scored_is_refused(day, message):
    with pytest.raises(ForewarnError, match=message):
        listed(market(), day)


def test_every_listed_firm_is_ranked_or_set_apart_with_the_reason_of_the_day():
    day, data = "2021-11-15", market()
    apart = model().set_apart(study_of(data), day).set_index("firm_id")["status"]
    events = data.events.query("date <= @day")
    gone = events.query("kind == 'left'")["firm_id"]
    firms = data.firms[(data.firms["listed_on"] <= day) & ~data.firms["firm_id"].isin(gone)]
    ranked = listed(data, day).index
    assert ranked.intersection(apart.index).empty
    assert set(firms["firm_id"]) <= {*ranked, *apart.index}
    assert set(apart[firms.query("financial")["firm_id"]]) == {"financial firm"}
    last = events.query("firm_id in @firms.firm_id").groupby("firm_id").last()
    lifted = last.query("kind == 'restored' and date >= '2021-01-01'").index
    assert set(apart[lifted]) == {"distress lifted since the fiscal year ended"}


def test_a_firm_goes_by_its_name_of_the_day():
    later = market().events.query("kind == 'designated' and date > '2022-01-01'")["firm_id"]
    assert market().firms.set_index("firm_id")["name"][later].str.contains("ST").any()
    assert not listed(market(), "2021-04-30")["name"].str.contains("ST").any()


def test_changes_since_the_last_list():
    study = study_of(market())
    changed = model().changes(study, "2021-04-30", "2021-11-15").set_index("firm_id")
    now = model().watchlist(study, "2021-11-15", since="2021-04-30").set_index("firm_id")
    then = april().reindex(now.index)
    np.testing.assert_allclose(now["change_since_last"], now["risk"] - then["risk"])
    kinds = {kind: set(rows.index) for kind, rows in changed.groupby("kind")}
    assert kinds["new_alert"] == set(now.index[now["alert"] & then["alert"].ne(True)])
    assert kinds["alert_cleared"] == set(now.index[~now["alert"] & then["alert"].eq(True)])
    designated = market().events.query(
        "kind == 'designated' and '2021-04-30' < date <= '2021-11-15'"
    )
    assert kinds["designated"] == set(designated["firm_id"])
    assert (
        changed.loc[list(kinds["new_alert"]), "detail"]
        .str.startswith("New third-quarter report of 2021")
        .all()
    )
