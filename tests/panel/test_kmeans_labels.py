from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import BacktestConfig, scored_years, walk_forward_folds
from forewarn.indicators import INDICATORS
from forewarn.panel.kmeans_exhibits import cross_table
from forewarn.panel.kmeans_labels import at_risk_of_warning, grade_outcomes
from forewarn.panel.labelling import by_clusters
from forewarn.panel.labels import LabelConfig, label
from forewarn.tables import KEY, Provenance

KMEANS = LabelConfig(source="kmeans")


def events(*records):
    table = pd.DataFrame(list(records), columns=["firm_id", "date", "kind"])
    return table.astype({"firm_id": "str", "date": "datetime64[us]", "kind": "str"})


def histories(**firms):
    """From 2010 on: h is healthy, w is warning, ? has no grade and a space has no row."""
    rows = [
        (firm, 2010 + k, {"h": "healthy", "w": "warning"}.get(mark))
        for firm, marks in firms.items()
        for k, mark in enumerate(marks)
        if mark != " "
    ]
    table = pd.DataFrame(rows, columns=[*KEY, "grade"])
    return table.astype({"grade": pd.CategoricalDtype(["healthy", "warning"], ordered=True)})


def labels_of(marks, horizon):
    table = grade_outcomes(histories(a=marks, b="wwwww"), events(), "04-30", 2014)
    return dict(zip(table["fiscal_year"], label(table, horizon).fillna(-1), strict=True))


@pytest.mark.parametrize(
    ("marks", "horizon", "expected"),
    [
        ("hhwhw", 1, {2010: 0, 2011: 1, 2013: 1}),
        ("hhwhw", 2, {2010: 1, 2011: -1, 2013: -1}),
        ("hhhhh", 2, {2010: 0, 2011: 0, 2012: 0, 2013: -1, 2014: -1}),
        # A year without a grade could hide an entry, and unknown is never 0.
        ("hh?hw", 1, {2010: 0, 2011: -1, 2013: 1}),
        ("hh wh", 2, {2010: -1, 2011: -1, 2014: -1}),
        ("hh", 1, {2010: 0, 2011: -1}),
    ],
)
def test_the_event_is_the_next_entry_into_the_warning_cluster(marks, horizon, expected):
    assert labels_of(marks, horizon) == expected


def test_the_cluster_and_not_st_decides_who_is_at_risk():
    rows = histories(a="hhhh")[KEY].assign(
        status=["already in distress", "at risk", "at risk", "no longer listed"]
    )
    assert list(at_risk_of_warning(rows, histories(a="hw?"))["status"]) == [
        "at risk",
        "already in the warning cluster",
        "too few indicators for a grade",
        "no longer listed",
    ]


def test_the_cross_table_counts_each_firm_year_once():
    record = events(("a", "2012-04-30", "designated"), ("a", "2014-04-30", "restored"))
    table = cross_table(histories(a="hwwhh", b="hw?"), record)
    assert table.to_numpy().tolist() == [["healthy", 1, 0, 3], ["warning", 1, 1, 1]]


def market():
    """Ratios in one cloud, so that the clusters move with any change to the rows."""
    keys = pd.MultiIndex.from_product([[f"f{k}" for k in range(80)], range(2010, 2020)], names=KEY)
    noise = np.random.default_rng(0).normal(size=(len(keys), 2))
    return pd.DataFrame(noise, keys, ["roa", "debt_ratio"]).reset_index()


def labelled(indicators, first_year=2014, config=KMEANS, **provenance):
    return by_clusters(
        indicators[KEY].assign(status="at risk"),
        SimpleNamespace(provenance=Provenance(**provenance), events=events(), firms=None),
        config,
        "04-30",
        indicators=indicators,
        known=INDICATORS,
        scored_years=partial(scored_years, config=BacktestConfig(first_year=first_year)),
        seed=0,
    )


def folds_of(indicators, first_year=2014):
    found, backtest = labelled(indicators, first_year), BacktestConfig(first_year=first_year)
    return walk_forward_folds(found.to_learn, [1, 2], backtest), found.outcomes


def test_later_years_change_neither_the_training_labels_nor_who_is_scored():
    before = market()
    after = before.assign(roa=before["roa"].where(before["fiscal_year"] <= 2015, before["roa"] - 3))
    (folds, final), (changed, changed_final) = folds_of(before), folds_of(after)

    def known_in_2015(table):
        table = table[table["fold"] <= 2015].reset_index(drop=True)
        return table.assign(label=table["label"].where(table["training"]))

    pd.testing.assert_frame_equal(known_in_2015(folds), known_in_2015(changed))
    # One clustering of all years would have changed the early rows too.
    assert (final["fiscal_year"] <= 2015).sum() != (changed_final["fiscal_year"] <= 2015).sum()


def test_the_final_fold_has_the_rows_of_the_outcomes():
    folds, final = folds_of(market())
    last = folds[(folds["fold"] == 2019) & (folds["horizon"] == 1)]
    assert list(last["label"].fillna(-1)) == list(label(final, 1).fillna(-1))


def test_a_first_year_that_cannot_be_clustered_is_refused():
    table = market()
    few_at_first = table[(table["fiscal_year"] > 2012) | table["firm_id"].isin(["f0", "f1"])]
    with pytest.raises(ForewarnError, match=r"Set backtest\.first_year to"):
        folds_of(few_at_first, first_year=2012)


def test_the_target_is_not_st_and_needs_no_events():
    target = labelled(market(), simulated=True).target
    assert (target.event, target.observed_through, target.simulated) == ("other", 2019, True)
    assert "K-means" in target.label_source
    with pytest.raises(ForewarnError, match="end with fiscal 2019"):
        labelled(market(), config=LabelConfig(source="kmeans", observed_through=2020))
    with pytest.raises(ForewarnError, match="from year to year"):
        labelled(market(), dated=False)
