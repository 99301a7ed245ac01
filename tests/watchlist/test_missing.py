"""Missing is never safe, and a fact is not a forecast."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.panel.rows import NOT_IN_FOLDER, annual_reports, firm_years
from forewarn.tables import BALANCE_ITEMS
from forewarn.watchlist.training import never_safe_when_overdue
from tests.watchlist.markets import TRAINED_ON, april, listed, until, without_reports


@settings(derandomize=True, max_examples=4, deadline=None)
@given(
    st.sets(st.integers(0, 140), min_size=1, max_size=9),
    st.sampled_from(["2019-12-31", "2020-12-31", "2021-03-31"]),
)
def test_no_firm_becomes_safer_by_withholding_its_reports(places, since):
    late = april().index[sorted(places)]
    ranked = listed(without_reports(until(TRAINED_ON), late, since))
    assert set(ranked.index[ranked["status"] == "report overdue"]) == set(late)
    assert ranked.loc[late, "alert"].all()
    assert ranked.loc[late, ["rank", "risk", "grade", "reason_1"]].isna().all(axis=None)


def test_where_many_reports_are_missing_firms_are_ranked_on_their_last(caplog):
    data, absent = until(TRAINED_ON), april().index[::3]
    early = without_reports(data, absent, "2020-12-31")
    ranked = listed(early)
    assert "the download is early or incomplete" in caplog.text
    assert "report overdue" not in set(ranked["status"])
    assert set(ranked.loc[absent, "fiscal_year"]) == {2019}
    assert ranked.loc[absent, "risk"].corr(april()["risk"], "spearman") > 0.5
    assert ranked.loc[absent, "alert"].any()
    reports = annual_reports(early.statements, early.ratios)
    rows = firm_years(early.firms, reports, early.events, "04-30").query("fiscal_year == 2020")
    assert set(rows.loc[rows["status"] == NOT_IN_FOLDER, "firm_id"]) == set(absent)


def test_a_late_filer_in_a_panel_without_listing_dates_keeps_its_row():
    firms = pd.DataFrame({"firm_id": list("abc"), "listed_on": pd.NaT, "financial": False})
    reports = pd.DataFrame({"firm_id": list("abcabc"), "fiscal_year": [2019] * 3 + [2020] * 3})
    days = ["2020-03-01"] * 3 + ["2021-03-01", "2021-03-01", "2021-05-20"]
    reports["available_on"] = pd.to_datetime(days)
    rows = firm_years(firms, reports, until(TRAINED_ON).events.iloc[:0], "04-30")
    assert rows.query("not reported")[
        ["firm_id", "fiscal_year", "at_risk"]
    ].to_numpy().tolist() == [["c", 2020, True]]


@pytest.mark.parametrize(
    ("period", "status"), [("2021-03-31", "forecast"), ("2020-12-31", "test failed")]
)
def test_negative_equity_is_an_alert_that_takes_no_place_from_a_forecast(period, status):
    data, firm = until(TRAINED_ON), april().index[-1]
    statements = data.statements.copy()
    report = (statements["firm_id"] == firm) & (statements["period_end"] == period)
    statements.loc[report, ["equity", "parent_equity"]] = -7e9
    ranked = listed(replace(data, statements=statements))
    assert ranked.loc[firm, ["alert", "status"]].tolist() == [True, status]
    assert "equity" in ranked.loc[firm, "warning" if status == "forecast" else "triggers"].lower()
    forecasts = ranked.query("status == 'forecast'")
    assert forecasts["alert"].head(int(np.ceil(0.05 * len(forecasts)))).all()


@pytest.mark.parametrize("lacking", ["the next balance sheet", "many annual reports"])
def test_negative_equity_stays_an_alert_when_other_figures_are_missing(lacking):
    data, firm = until("2021-08-31"), april().index[-1]
    statements = data.statements.copy()
    own, period = statements["firm_id"] == firm, statements["period_end"]
    statements.loc[own & (period >= "2021"), ["equity", "parent_equity"]] = -7e9
    if lacking == "the next balance sheet":
        statements.loc[own & (period == "2021-06-30"), list(BALANCE_ITEMS)] = np.nan
        data, used = replace(data, statements=statements), "2021-06-30"
    else:
        absent = april().index[::-3]
        gone = [
            table[~(table["firm_id"].isin(absent) & (table["period_end"] == "2020-12-31"))]
            for table in (statements, data.ratios)
        ]
        data, used = replace(data, statements=gone[0], ratios=gone[1]), "2020-09-30"
    row = listed(data, "2021-08-31").loc[firm]
    assert row["alert"]
    assert "negative equity" in row["warning"]
    assert row["latest_report"] == pd.Timestamp(used)


def test_a_list_says_which_firms_and_days_its_events_do_not_reach(caplog):
    data = until("2021-11-15")
    listed(data, "2021-11-15")
    assert "record of events" not in caplog.text
    listed(replace(data, events=data.events[data.events["date"] < "2021-02"]), "2021-11-15")
    assert "stops well before 2021-11-15" in caplog.text
    covered = ~data.firms["firm_id"].isin(april().index[-7:])
    listed(replace(data, firms=data.firms.assign(labelled=covered)), "2021-11-15")
    assert "does not cover 7 of the ranked firms" in caplog.text


def test_an_overdue_row_of_the_backtest_gets_at_least_the_rate_of_earlier_ones():
    keys = {"firm_id": list("abcd"), "fiscal_year": [2010, 2010, 2010, 2012]}
    folds = pd.DataFrame(keys | {"horizon": 2, "fold": 2012, "label": [1, 0, 0, 0]})
    folds["training"] = folds["fiscal_year"] < 2012
    scores = pd.DataFrame({"firm_id": list("def"), "fiscal_year": 2012, "horizon": 2})
    scores["probability"] = [0.01, 0.9, 0.01]
    overdue = pd.concat([pd.DataFrame(keys), scores.loc[[1], list(keys)]])
    found = never_safe_when_overdue(scores, folds, overdue)["probability"]
    assert found.tolist() == [1.5 / 4, 0.9, 0.01]


def test_a_missing_report_clears_no_warning():
    data, absent = until(TRAINED_ON), april().index[::3]
    early = without_reports(data, absent, "2020-12-31")
    statements = early.statements.copy()
    third_quarter = (statements["period_end"] == "2020-09-30") & statements["firm_id"].isin(absent)
    firm = statements.index[third_quarter][-1]
    statements.loc[firm, "parent_equity"] = -1
    ranked = listed(replace(early, statements=statements))
    assert "equity" in ranked.loc[statements.loc[firm, "firm_id"], "warning"]


def test_no_firm_is_overdue_in_a_download_from_before_the_deadline(caplog):
    ranked = listed(until("2021-04-29"))
    assert set(ranked["fiscal_year"]) == {2019, 2020}
    assert "report overdue" not in set(ranked["status"])
    assert "no annual report for 2020" in caplog.text


def test_a_day_whose_year_the_folder_lacks_altogether_is_cautioned(caplog):
    listed(until("2021-12-31"), "2022-11-15")
    assert "no annual report for 2021" in caplog.text
