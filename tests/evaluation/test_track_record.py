import numpy as np
import pandas as pd
import pytest

from forewarn.evaluation.metrics import AlertConfig, point_measures
from forewarn.evaluation.validation import curves
from forewarn.watchlist import track_record
from forewarn.watchlist.drift import drift, reference_bins
from forewarn.watchlist.grades import jeffreys_tests, migration

FORECASTS = {"model": "m", "horizon": 1, "reported": True, "status": "forecast", "warned": False}
# Each firm's risk on the lists of fiscal 2010 to 2012, and its designation.
HISTORY = {
    "early": ([0.5, 0.02, 0.02], "2014-04-28"),
    "late": ([0.02, 0.02, 0.6], "2013-05-06"),
    "missed": ([0.001, 0.001, 0.001], "2013-09-01"),
    "too soon to tell": ([0.02, 0.7], "2013-04-30"),
    "gone": ([0.02], None),
}


@pytest.fixture(scope="module")
def lists():
    rows = pd.DataFrame(
        [
            (firm, 2010 + at, risk, pd.Timestamp(day))
            for firm, (risks, day) in HISTORY.items()
            for at, risk in enumerate(risks)
        ],
        columns=["firm_id", "fiscal_year", "probability", "designated_on"],
    )
    label = rows["designated_on"].dt.year <= rows["fiscal_year"] + 2
    ranked = rows.drop(columns="designated_on").assign(label=label * 1.0, **FORECASTS)
    alerted = track_record.with_alerts(ranked, AlertConfig(capacity=0.2))
    return track_record.with_next_event(alerted, rows, "04-30")


def test_the_first_warning_counts_only_events_with_a_full_look_back(lists):
    table = track_record.first_warnings(lists).set_index("lead")
    assert table["events"].to_dict() == {
        "over_30": 1,
        "under_30": 0,
        "under_18": 0,
        "under_6": 1,
        "never": 1,
    }
    assert table.loc["over_30", "months"] == pytest.approx(36, abs=0.1)


def test_events_known_only_to_the_year_get_no_months(lists):
    rows = lists.assign(designated_on=lists["designated_on"] + pd.offsets.YearEnd(0))
    yearly = track_record.with_next_event(lists.drop(columns="designated_on"), rows, "04-30")
    table = track_record.first_warnings(yearly).set_index("lead")
    assert table["events"].to_dict() == {"list_3": 0, "list_2": 1, "list_1": 1, "never": 1}
    assert table["months"].isna().all()


def test_a_fact_takes_no_alert_and_is_in_no_measure():
    status = ["test failed", *["forecast"] * 4]
    ranked = graded([1, 0, 1, 1, 0], [0.9, 0.5, 0.3, 0.2, 0.1]).assign(**FORECASTS)
    ranked = ranked.assign(status=status, warned=[False, False, False, True, False])
    lists = track_record.with_alerts(ranked, AlertConfig(capacity=0.25))
    assert lists["alert"].tolist() == [0, 1, 0, 1, 0]
    table = track_record.measure_slices(lists, 0).set_index("slice")
    assert table.loc["all", ["rows", "events", "recall"]].tolist() == [4, 2, 0.5]
    assert table.loc["all", "average_precision"] == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert table.loc["facts", ["group", "rows", "events"]].tolist() == ["test failed", 1, 1]


def test_migration_follows_each_firm_to_the_next_list(lists):
    table = migration(lists, [0.01, 0.1]).set_index("grade")
    assert table["rows"].to_dict() == {"A": 2, "B": 5, "C": 2}
    assert table.loc["B", ["B", "C", "gone"]].tolist() == pytest.approx([0.4, 0.4, 0.2])
    assert table.loc["C", ["B", "distressed"]].tolist() == [0.5, 0.5]


def test_the_worst_miss_is_the_firm_that_looked_safest(lists):
    firms = pd.DataFrame({"firm_id": list(HISTORY), "name": "", "industry": ""})
    dates = pd.to_datetime(["2005-01-01", "2013-09-01"])
    names = pd.DataFrame({"firm_id": "missed", "date": dates, "name": ["then", "*ST later"]})
    misses = track_record.worst_misses(lists, firms, names)
    assert misses[["firm_id", "fiscal_year", "name"]].iloc[0].tolist() == ["missed", 2011, "then"]
    assert set(misses["firm_id"]) == {"missed", "late", "early"}


def graded(labels, probability):
    ids = np.arange(len(labels))
    return pd.DataFrame({"firm_id": ids, "label": labels, "probability": probability}).assign(
        fiscal_year=2010
    )


@pytest.mark.parametrize("tied", [16, 40])
def test_a_tie_fills_the_top_tenth_and_no_more(tied):
    flagged = (np.arange(100) < tied) * 1.0
    ranked = graded(flagged, flagged).assign(**FORECASTS)
    table = track_record.measure_rivals(track_record.with_alerts(ranked, AlertConfig()), "m", 0)
    assert table["top_tenth"][0] == pytest.approx(10 / tied)


def test_jeffreys_by_hand():
    # No event in one firm gives Beta(1/2, 3/2), whose distribution at 1/2 is 1/2 + 1/pi.
    assert jeffreys_tests(graded([0], 0.5), [0.1])["p_value"][0] == pytest.approx(0.5 + 1 / np.pi)
    rows = graded([1] * 10 + [0] * 90, 0.0)
    verdicts = [jeffreys_tests(rows.assign(probability=p), [0.5]) for p in (0.02, 0.1, 0.3)]
    assert [table["verdict"][0] for table in verdicts] == ["understated", "held", "overstated"]


def test_repeated_folds_do_not_sharpen_the_test():
    rows = graded([1] * 10 + [0] * 90, 0.07)
    thrice = jeffreys_tests(pd.concat([rows] * 3), [0.5])
    pd.testing.assert_frame_equal(thrice, jeffreys_tests(rows, [0.5]))


def test_confusion_and_curves_by_hand():
    rows = graded([1, 0, 1, 0, 0], [0.9, 0.8, 0.3, 0.2, 0.1]).assign(model="m", horizon=1)
    measures = point_measures(rows.assign(alert=[True, True, False, False, False]))
    wanted = {"caught": 1, "missed": 1, "false_alarms": 1, "cleared": 2, "accuracy": 0.6}
    assert {name: measures[name] for name in wanted} == wanted
    assert measures["specificity"] == pytest.approx(2 / 3)
    all_caught = curves(rows).query("recall == 1").iloc[0]
    assert all_caught[["false_rate", "precision", "reviewed"]].tolist() == pytest.approx(
        [1 / 3, 2 / 3, 3 / 5]
    )


def test_drift_by_hand_and_only_for_new_gaps():
    def psi(then, now):
        return drift(reference_bins(pd.DataFrame({"x": then})), pd.DataFrame({"x": now})).iloc[0]

    even = [0.0] * 50 + [1.0] * 50
    assert psi(even, [0.0] * 25 + [1.0] * 75)["psi"] == pytest.approx(np.log(3) / 4)
    assert psi(even + [np.nan] * 50, even)["psi"] == pytest.approx(0)
    assert psi(even, even + [np.nan] * 50)["verdict"] == "changed"
