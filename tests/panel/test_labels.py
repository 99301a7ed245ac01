"""The definitions of a row and its label, on firms whose histories can be followed by eye."""

import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import BacktestConfig, walk_forward_folds
from forewarn.panel.labels import label, observed_through, outcomes
from forewarn.panel.rows import firm_years, latest_reported_year
from forewarn.pipelines.lag_panels.nodes import build_panels
from forewarn.tables import Provenance, as_table, empty_table

NO_GAPS = empty_table("unobserved")
FIRMS = pd.DataFrame(
    {
        "firm_id": ["healthy", "relapses", "leaves", "bank", "young", "uncovered"],
        "listed_on": pd.to_datetime(["2000-01-01"] * 4 + ["2012-12-31", "2000-01-01"]),
        "financial": [False, False, False, True, False, False],
        "labelled": [True] * 5 + [False],
    }
)
EVENTS = pd.DataFrame(
    [
        ("relapses", "2012-04-28", "designated"),
        ("relapses", "2013-05-01", "restored"),
        ("leaves", "2013-06-01", "left"),
        ("relapses", "2015-09-01", "designated"),
    ],
    columns=["firm_id", "date", "kind"],
).astype({"date": "datetime64[us]"})
REPORTS = pd.DataFrame(
    [(f, y, pd.Timestamp(y + 1, 4, 30)) for f in FIRMS["firm_id"] for y in range(2010, 2016)],
    columns=["firm_id", "fiscal_year", "available_on"],
)


def outcome_table(reports=REPORTS, events=EVENTS):
    return outcomes(
        firm_years(FIRMS, reports, events, "04-30"), FIRMS, events, "04-30", 2015, NO_GAPS
    )


def labels(firm, horizon):
    table = outcome_table()
    own = table[table["firm_id"] == firm]
    return label(own, horizon).set_axis(own["fiscal_year"]).dropna().to_dict()


def test_who_is_at_risk():
    years = outcome_table().groupby("firm_id")["fiscal_year"].agg(list)
    assert years["relapses"] == [2010, 2011, 2013, 2014]
    assert years["leaves"] == [2010, 2011, 2012]
    assert years["young"] == [2012, 2013, 2014, 2015]
    assert "bank" not in years


@pytest.mark.parametrize(
    ("firm", "horizon", "expected"),
    [
        ("relapses", 1, {2010: 0, 2011: 1, 2013: 0, 2014: 1}),
        ("relapses", 2, {2010: 1, 2013: 1}),
        ("relapses", 3, {}),
        ("leaves", 2, {2010: 0, 2011: 0}),
        ("healthy", 4, {2010: 0, 2011: 0}),
        ("uncovered", 1, {}),
    ],
)
def test_labels(firm, horizon, expected):
    assert labels(firm, horizon) == expected


def test_no_label_reaches_across_an_unobserved_year():
    gap = as_table("unobserved", [pd.DataFrame({"firm_id": ["healthy"], "year": 2013})])
    rows = firm_years(FIRMS, REPORTS, EVENTS, "04-30")
    table = outcomes(rows, FIRMS, EVENTS, "04-30", 2015, gap).query("firm_id == 'healthy'")
    assert table.loc[label(table, 2).notna(), "fiscal_year"].tolist() == [2010, 2013]


def test_a_designation_by_the_scoring_date_sets_a_firm_apart():
    early = outcome_table().query("designated_early")
    assert early[["firm_id", "fiscal_year"]].to_numpy().tolist() == [["relapses", 2011]]


def test_a_firm_that_is_late_with_its_report_is_still_scored():
    late = (REPORTS["firm_id"] == "healthy") & (REPORTS["fiscal_year"] == 2015)
    table = outcome_table(REPORTS[~late])
    assert len(table.query("firm_id == 'healthy' and fiscal_year == 2015")) == 1


@pytest.mark.parametrize("later", [[2020] * 2, [2020, 2021] * 2])
def test_a_few_early_reporters_do_not_open_a_year(later):
    years = [2018] * 3 + [2019] * 10 + later
    assert latest_reported_year(pd.DataFrame({"fiscal_year": years})) == 2019


def test_a_users_column_named_label_does_not_become_the_panels_label():
    table = outcome_table(REPORTS)
    own = table[["firm_id", "fiscal_year"]].assign(label="blue chip")
    panel = build_panels(table, own)[0]
    assert panel["label"].tolist() == label(table, 1).dropna().tolist()
    assert set(panel["own_label"]) == {"blue chip"}


def folds(**config):
    rows = pd.DataFrame([(f"f{n}", y) for n in range(40) for y in range(2010, 2016)])
    rows = rows.set_axis(["firm_id", "fiscal_year"], axis=1).assign(at_risk=True)
    events = pd.DataFrame(
        {"firm_id": [f"f{n}" for n in range(12)], "kind": "designated"}
        | {"date": [pd.Timestamp(2012 + n % 4, 6, 1) for n in range(12)]}
    )
    firms = pd.DataFrame({"firm_id": rows["firm_id"].unique(), "labelled": True})
    table = outcomes(rows, firms, events, "04-30", 2015, NO_GAPS)
    return walk_forward_folds(table, [2], BacktestConfig(**config))


def test_a_year_is_trained_only_on_outcomes_known_by_its_end():
    table = folds(min_events=6)
    training = table[table["training"]].groupby("fold")["fiscal_year"].max()
    assert training.to_dict() == {2013: 2011, 2014: 2012, 2015: 2013}
    scored = table[~table["training"]]
    assert (scored["fiscal_year"] == scored["fold"]).all()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: folds(min_events=6, first_year=2012), "fiscal 2012 at horizon 2.*2013 or later"),
        (lambda: folds(min_events=50), "Too few events.*shorter horizons"),
        (lambda: folds(first_year=1990), "first_year is 1990.*2010 to 2015"),
        (lambda: outcome_table(events=EVENTS.query("kind == 'left'")), "No firm at risk ever"),
        (lambda: observed_through(Provenance(), None), "no record of distress events"),
        (lambda: observed_through(Provenance(observed_through=2015), 2020), "count as healthy"),
    ],
)
def test_too_little_to_learn_from_is_explained(mistake, message):
    with pytest.raises(ForewarnError, match=message):
        mistake()
