"""One model, and a list for any day."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.rules import Rule, exchange_rules
from forewarn.tables import FLASH_REPORT
from tests.watchlist.markets import TRAINED_ON, april, listed, market, model, study_of, until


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
    data, firm = until("2021-08-31"), april().index[60]
    filed = data.statements.copy()
    report = (filed["firm_id"] == firm) & (filed["period_end"] == "2021-06-30")
    filed.loc[report, "available_on"] = pd.Timestamp("2021-08-10")
    data, worse = replace(data, statements=filed), filed.copy()
    for item in ("operating_profit", "net_profit", "parent_profit", "recurring_profit"):
        worse.loc[report, item] = -0.1 * worse["total_assets"]
    before, after = (
        listed(d, "2021-08-20")["risk"] for d in (data, replace(data, statements=worse))
    )
    assert (after / before).idxmax() == firm


def test_without_a_day_the_list_is_of_the_latest_that_the_folder_supports():
    data = until("2021-09-15")
    assert set(listed(data)["as_of"]) == {data.statements["available_on"].max()}
    assert set(april()["as_of"].astype(str)) == {"2021-04-30"}


def test_an_october_list_is_that_of_a_model_trained_for_october():
    data = until("2021-10-31")
    october = study_of(data, scoring_date="10-31", backtest={"min_events": 2, "any_day": False})
    expected = october.fit("logit").watchlist(october).set_index("firm_id")["risk"]
    np.testing.assert_allclose(
        listed(data, "2021-10-31")["risk"][expected.index], expected, rtol=0.02
    )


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


def test_a_bank_under_st_is_shown_as_in_distress():
    data, bank = market(), april().index[-1]
    data = replace(data, firms=data.firms.assign(financial=data.firms["firm_id"] == bank))
    event = {"firm_id": [bank], "date": pd.Timestamp("2020-05-06"), "kind": "designated"}
    events = pd.concat([data.events, pd.DataFrame(event).astype(data.events.dtypes)])
    apart = model().set_apart(study_of(replace(data, events=events)), "2021-11-15")
    assert apart.set_index("firm_id").at[bank, "status"] == "already in distress"


def test_a_name_of_the_download_does_not_tell_of_a_later_delisting():
    data = until(TRAINED_ON)
    noted = replace(data, firms=data.firms.assign(name="经纬纺机(退)"), names=data.names.iloc[:0])
    assert set(listed(noted)["name"]) == {"经纬纺机"}


def test_a_firm_goes_by_its_name_of_the_day():
    firm, days = april().index[0], pd.to_datetime(["2000-01-01", "2021-03-01", "2021-05-06"])
    names = pd.DataFrame({"firm_id": firm, "date": days, "name": ["Old", "New", "*ST New"]})
    assert listed(replace(market(), names=names), "2021-04-30").loc[firm, "name"] == "New"


def test_a_signal_and_a_failing_announcement_count_from_their_day():
    data, (probed, warned) = until("2021-10-31"), april().index[[70, 71]]
    record = {
        "signal": "probe",
        "firm_id": probed,
        "date": "2021-11-10",
        "since": "2000",
        "until": "2030",
    }
    notice = {
        "firm_id": warned,
        "date": "2022-01-25",
        "period_end": "2021-12-31",
        "kind": FLASH_REPORT,
    }
    notice |= {"revenue": 5e7, "parent_profit": -2e7, "loss": 1}
    tables = {
        name: pd.DataFrame([row])
        .reindex(columns=getattr(data, name).columns)
        .astype(getattr(data, name).dtypes)
        for name, row in {"signals": record, "announcements": notice}.items()
    }
    described = {
        "name": "probe",
        "file": "probes.csv",
        "firm": "code",
        "date": "day",
        "english": "Probe opened",
    }
    study = study_of(replace(data, **tables), sources={"signals": [described]})
    assert pd.isna(
        model().watchlist(study, "2022-01-24").set_index("firm_id").loc[warned, "warning"]
    )
    latest = model().watchlist(study).set_index("firm_id").loc[warned]
    assert (str(latest["as_of"].date()), latest["alert"], latest["status"]) == (
        "2022-01-25",
        True,
        "forecast",
    )
    assert "2022-01-25" in latest["warning"]
    counts = [
        model()._scoring(study, day).indicators().set_index("firm_id")["probe_count"]
        for day in ("2021-11-09", "2021-11-10")
    ]
    assert [count.sum() for count in counts] == [0, 1]


def test_changes_since_the_last_list():
    designated = pd.DataFrame(
        {"firm_id": [april().index[9]], "date": pd.Timestamp("2021-06-01"), "kind": "designated"}
    )
    events = (
        pd.concat([market().events, designated]).sort_values("date").astype(market().events.dtypes)
    )
    study = study_of(replace(market(), events=events))
    changed = model().changes(study, "2021-04-30", "2022-03-01").set_index("firm_id")
    now = model().watchlist(study, "2022-03-01", since="2021-04-30").set_index("firm_id")
    then = april().reindex(now.index)
    np.testing.assert_allclose(now["change_since_last"], now["risk"] - then["risk"])
    kinds = {kind: set(rows.index) for kind, rows in changed.groupby("kind")}
    assert kinds["new_alert"] == set(now.index[now["alert"] & then["alert"].ne(True)])
    assert kinds["alert_cleared"] == set(now.index[~now["alert"] & then["alert"].eq(True)])
    designated = events.query("kind == 'designated' and '2021-04-30' < date <= '2022-03-01'")
    assert kinds["designated"] == set(designated["firm_id"])
    assert changed.loc[list(kinds["new_alert"]), "detail"].str.startswith("New ").all()


def test_a_source_without_dates_counts_only_from_its_scoring_date():
    study = study_of(market())
    source = (
        market()
        .firms[["firm_id"]]
        .merge(pd.DataFrame({"fiscal_year": [2020, 2021], "fee": 1.0}), "cross")
    )
    study.recipe = replace(study.recipe, sources=[source])
    seen = model()._scoring(study, "2022-04-10").indicators().groupby("fiscal_year")["fee"].count()
    assert seen[2020] > 0 == seen[2021]


def test_an_early_filer_is_set_among_the_whole_market():
    first, later = (
        model()
        ._scoring(study_of(market()), day)
        .indicators()
        .query("fiscal_year == 2021")
        .set_index("firm_id")["revenue_percentile"]
        for day in ("2022-03-10", "2022-04-29")
    )
    assert 0 < len(first) < len(later) / 5
    pd.testing.assert_series_equal(first, later[first.index])


def test_a_model_on_clusters_keeps_to_its_date_and_answers_a_what_if():
    study = study_of(market(), labels={"source": "kmeans"}, horizons=1)
    clustered = study.fit("logit")
    ranked = clustered.watchlist(study)
    with pytest.raises(ForewarnError, match="fitted for 04-30 alone"):
        clustered.watchlist(study, "2023-01-31")
    firm = ranked.dropna(subset="risk")["firm_id"].iloc[0]
    answer = clustered.what_if(study, firm, {"net_profit": -9e11})
    assert answer["status"].tolist() == ["forecast", "already in the warning cluster"]


def test_changes_are_never_counted_backwards():
    with pytest.raises(ForewarnError, match="since is 2022-01-31, which is after the list's day"):
        model().changes(study_of(market()), since="2022-01-31", as_of=20210820)


def test_a_reform_moves_the_forecast_from_the_day_it_is_announced(caplog):
    reform = Rule(
        announced="2021-06-15",
        first_fiscal_year=2021,
        boards=["main", "chinext"],
        loss_with_revenue_under=1e12,
    )
    data, lags = until(TRAINED_ON), {"indicators": ["core"], "lags": 0}
    settings = {"horizons": 2, "models": {"logit": {"further_targets": True, "features": lags}}}
    before = study_of(data, **settings)
    after = study_of(data, **settings, rules=[*map(dict, exchange_rules()), dict(reform)])
    old, new = before.fit("logit"), after.fit("logit")

    def risk(fitted, study, day):
        return fitted.watchlist(study, day).set_index("firm_id")["risk"].sort_index()

    pd.testing.assert_series_equal(risk(new, after, "2021-06-14"), risk(old, before, "2021-06-14"))
    assert risk(new, after, "2021-06-15").sum() > 1.5 * risk(old, before, "2021-06-15").sum()
    assert "rules have changed" not in caplog.text
    risk(old, after, "2021-06-15")
    assert "rules have changed" in caplog.text
