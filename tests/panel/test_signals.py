"""Signals and announced results on the day of scoring."""

import numpy as np
import pandas as pd
import pytest

from forewarn.features.signals import announced_results, signal_features, signal_reasons
from forewarn.indicators.reports import PublicReports
from forewarn.reporting.announced import announced_sentences, signal_titles
from forewarn.reporting.words import Words
from forewarn.rules import TESTS, exchange_rules
from forewarn.sources.signal_config import SignalTable
from forewarn.tables import (
    ANNOUNCED_FIGURES,
    FLASH_REPORT,
    ITEMS,
    PRE_ANNOUNCEMENT,
    as_table,
    empty_table,
)

FILE = {"file": "f", "firm": "f", "date": "d"}
PLEDGED = SignalTable(name="pledged", value="v", english="Shares pledged", unit="%", **FILE)
PROBE = SignalTable(name="probe", english="CSRC investigation opened", chinese="被立案调查", **FILE)


def scored(*pairs, fiscal_year=2020):
    rows = pd.DataFrame(pairs, columns=["firm_id", "scored_on"], index=range(len(pairs), 0, -1))
    return rows.astype({"scored_on": "datetime64[us]"}).assign(fiscal_year=fiscal_year)


def signals(name, *records, **coverage):
    table = pd.DataFrame(records, columns=["firm_id", "date", "value"])
    table = pd.concat([pd.DataFrame({"date": ["2019-01-01"]}), table.astype({"date": "str"})])
    covered = {"since": "2019-01-01", "until": "2022-06-30"} | coverage
    return as_table("signals", [table.assign(signal=name, **covered)])


PLEDGES = signals(
    "pledged", ("a", "2020-04-30", 10), ("a", "2021-02-16", 35), ("a", "2021-05-01", 80)
)


@pytest.mark.parametrize(
    ("firm", "day", "expected"),
    [
        ("a", "2021-04-30", [35, 1, 1 / 1.2]),  # 73 days on, and the first is a year old.
        ("a", "2021-04-29", [35, 2, 1 / (1 + 72 / 365)]),
        ("a", "2021-05-01", [80, 2, 1]),
        ("b", "2021-04-30", [0, 0, 0]),
        ("b", "2019-12-31", [0, np.nan, 0]),  # The table holds only part of the past year.
        ("b", "2018-12-31", [np.nan] * 3),
        ("a", "2022-07-01", [np.nan] * 3),
    ],
)
def test_latest_count_and_recency(firm, day, expected):
    table = signal_features(scored((firm, day)), PLEDGES, [PLEDGED])
    assert list(table)[2:] == ["pledged_latest", "pledged_count", "pledged_recency"]
    assert table.iloc[0, 2:].tolist() == pytest.approx(expected, nan_ok=True)


def test_a_value_can_lapse():
    weekly = PLEDGED.model_copy(update={"lasts_days": 14})
    table = signal_features(scored(("a", "2021-05-15"), ("a", "2021-05-16")), PLEDGES, [weekly])
    assert table["pledged_latest"].tolist() == [80, 0]


def test_no_record_on_an_exchange_that_is_not_covered_is_unknown():
    letters = signals("probe", ("000001", "2021-03-04", None), exchanges="SZSE")
    rows = scored(*((firm, "2021-04-30") for firm in ("000001", "000002", "600000")))
    assert signal_features(rows, letters, [PROBE])["probe_count"].fillna(-1).tolist() == [1, 0, -1]


def test_reasons_name_the_record():
    both = pd.concat([PLEDGES, signals("probe", ("a", "2021-03-04", None))])
    rows = scored(("a", "2021-04-30"), ("b", "2021-04-30"))
    reasons = signal_reasons(rows, both, [PLEDGED, PROBE])
    assert reasons["probe_count"].iloc[0] == "CSRC investigation opened 2021-03-04"
    assert reasons["pledged_latest"].iloc[0] == "Shares pledged 35% (2021-02-16)"
    assert reasons.iloc[1, 2:].isna().all()
    assert signal_reasons(rows, both, [PROBE], "zh")["probe_recency"][2] == "被立案调查 2021-03-04"
    assert signal_titles([PROBE], Words("zh"))["probe_count"] == "被立案调查：近一年次数"


@pytest.mark.parametrize("seed", range(5))
def test_features_match_a_plain_count_that_never_sees_later_records(seed):
    rng = np.random.default_rng(seed)
    days = pd.date_range("2020-01-01", "2022-06-30", freq="7D")
    records = list(
        zip(rng.choice(list("abc"), 40), rng.choice(days, 40), rng.random(40), strict=True)
    )
    rows = scored(*zip(rng.choice(list("abcd"), 30), rng.choice(days, 30), strict=True))
    table = signal_features(rows, signals("pledged", *records), [PLEDGED])
    for at, (firm, day, _) in rows.iterrows():
        known = sorted((date, x) for f, date, x in records if f == firm and date <= day)
        assert table["pledged_latest"][at] == (known[-1][1] if known else 0)
        assert table["pledged_count"][at] == sum((day - date).days < 365 for date, _ in known)


FIRMS = pd.DataFrame({"firm_id": ["a"], "board": "main", "listed_on": pd.Timestamp("2000-01-01")})


def announced(day, year, *notices, fiscal_year=None):
    """Firm a lost money in the year before ``year``, and reports on ``year`` on 20 April.

    Its equity was 100m. By September it has lost 20m and raised 50m, which leaves 130m.
    """
    ends = [f"{year - 1}-12-31", f"{year}-09-30", f"{year}-12-31"]
    statements = pd.DataFrame(
        {
            "firm_id": "a",
            "period_end": pd.to_datetime(ends),
            "available_on": pd.to_datetime([f"{year}-04-20", f"{year}-10-30", f"{year + 1}-04-20"]),
            "parent_profit": [-1e6, -2e7, -1e6],
            "parent_equity": [1e8, 1.3e8, 1e8],
        }
    ).reindex(columns=["firm_id", "period_end", "available_on", *ITEMS])
    usual = {"firm_id": "a", "period_end": f"{year}-12-31", "kind": "pre-announcement"}
    table = as_table("announcements", [pd.DataFrame([usual | notice]) for notice in notices])
    rows = scored(("a", day), fiscal_year=fiscal_year or year - 1)
    return announced_results(rows, table, PublicReports(statements, rows), FIRMS, exchange_rules())


def failed(results):
    return [test for test in TESTS if results[test].iloc[0]]


LOSS = {"date": "2022-01-28", "parent_profit": -3e7, "loss": 1, "revenue": 8e7}
SMALL = ["loss_with_revenue_under"]


@pytest.mark.parametrize(
    ("day", "notices", "tests"),
    [
        ("2022-01-27", [LOSS], []),
        ("2022-01-28", [LOSS], SMALL),
        ("2022-04-20", [LOSS], []),  # The report itself is out.
        ("2022-03-01", [LOSS | {"revenue": 2e8}], []),
        ("2022-03-01", [LOSS | {"period_end": "2021-09-30"}], []),
        ("2022-03-01", [LOSS, {"date": "2022-03-01", "revenue": 1.1e8}], []),
        ("2022-03-01", [LOSS, {"date": "2022-03-02", "revenue": 1.1e8}], SMALL),
        ("2022-03-01", [LOSS, {"date": "2022-02-10", "loss": 0}], []),
        (
            "2022-03-01",
            [LOSS, {"date": "2022-02-10", "parent_equity": -5}],
            [*SMALL, "negative_equity"],
        ),
        ("2022-03-01", [], []),
    ],
)
def test_the_latest_figures_public_on_the_day_are_tested(day, notices, tests):
    results = announced(day, 2021, *notices)
    assert (failed(results), results["would_fail"].iloc[0]) == (tests, bool(tests))


@pytest.mark.parametrize(("year", "tests"), [(2018, ["two_losses"]), (2021, [])])
def test_a_loss_without_an_amount_meets_the_rules_of_its_year(year, tests):
    day = f"{year + 1}-01-28"
    assert failed(announced(day, year, {"date": day, "loss": 1})) == tests


def test_an_alert_quotes_the_figures():
    sentence = announced_sentences(announced("2022-01-31", 2021, LOSS), Words()).iloc[0]
    assert sentence.startswith("On 2022-01-28 it pre-announced, for 2021, revenue of ¥80m")
    assert "net profit of −¥30m" in sentence
    assert announced_sentences(announced("2022-01-31", 2021), Words("zh")).isna().all()


WIPED_OUT = {"date": "2022-01-28", "parent_profit": -2e8, "highest_profit": -1.6e8, "loss": 1}
NEGATIVE = ["negative_equity"]
EARLIER = {"date": "2022-01-10", "parent_profit": -1e7, "loss": 1}


@pytest.mark.parametrize("fiscal_year", [2020, 2021])
@pytest.mark.parametrize(
    ("notices", "tests", "said"),
    [
        ([WIPED_OUT], NEGATIVE, "−¥200m, which leaves equity of −¥10m at best"),
        ([WIPED_OUT | {"highest_profit": -1.4e8}], [], None),
        ([WIPED_OUT | {"highest_profit": None}], NEGATIVE, "equity of −¥50m"),
        ([WIPED_OUT | {"equity_per_share": 0.1}], [], None),
        ([WIPED_OUT, {"date": "2022-02-10", "parent_equity": 5e6}], [], None),
        ([WIPED_OUT, {"date": "2022-02-10", "parent_profit": -1e8, "loss": 1}], [], None),
        ([WIPED_OUT, {"date": "2022-02-10", "loss": 0}], [], None),
        ([EARLIER | {"parent_equity": 1.4e8}, WIPED_OUT], NEGATIVE, "equity of −¥10m"),
        ([EARLIER | {"equity_per_share": -1.25}], NEGATIVE, "per share of −¥1.25"),
        (
            [EARLIER | {"parent_equity": -5}, {"date": "2022-02-10", "equity_per_share": 1}],
            [],
            None,
        ),
        ([LOSS | {"revenue": 1.2e8, "deducted_revenue": 6e7}], SMALL, "deductions of ¥60m"),
        ([LOSS | {"revenue": 1.2e8, "deducted_revenue": 1.1e8}], [], None),
    ],
)
def test_a_failure_that_the_figures_imply(notices, tests, said, fiscal_year):
    results = announced("2022-03-01", 2021, *notices, fiscal_year=fiscal_year)
    assert failed(results) == tests
    assert said is None or said in announced_sentences(results, Words()).iloc[0]


def test_a_loss_is_set_against_the_equity_that_is_public():
    notice = WIPED_OUT | {"date": "2021-10-15", "highest_profit": -1.2e8}
    left = [
        announced(day, 2021, notice)["implied_equity"].iloc[0]
        for day in ("2021-10-29", "2021-10-30")
    ]
    assert left == [-2e7, 3e7]


@pytest.mark.parametrize("seed", range(3))
def test_later_notices_change_no_earlier_result(seed):
    rng = np.random.default_rng(seed)
    days = pd.date_range("2021-10-01", "2022-04-30", freq="9D")
    notices = [
        {"date": day, **{name: rng.normal() * 2e8 for name in rng.choice(ANNOUNCED_FIGURES, 3)}}
        | {"loss": rng.choice([0, 1, np.nan]), "kind": rng.choice([FLASH_REPORT, PRE_ANNOUNCEMENT])}
        for day in rng.choice(days, 10)
    ]
    for day in rng.choice(days, 4):
        public = [notice for notice in notices if notice["date"] <= day]
        pd.testing.assert_frame_equal(announced(day, 2021, *notices), announced(day, 2021, *public))


def test_without_signals_there_are_no_columns():
    table = signal_features(scored(("a", "2021-04-30")), empty_table("signals"), [])
    assert list(table) == ["firm_id", "fiscal_year"]
