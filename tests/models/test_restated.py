"""Further targets: the table, what a fold may read of it, and the model that learns from it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

from forewarn.evaluation.targets import FoldTargets
from forewarn.models import BaseRateClassifier, RestatedClassifier
from forewarn.models.restated.classifier import _shared_out
from forewarn.panel.restated import TROUBLE, further_targets
from forewarn.rules import Rule
from forewarn.tables import ITEMS, KEY, Provenance
from forewarn.watchlist.model_file import load_model, save_model

RULES = [
    Rule(announced="2000-01-01", first_fiscal_year=2000, boards=["main"], two_losses=True),
    Rule(
        announced="2020-12-31", first_fiscal_year=2020, boards=["main"], loss_with_revenue_under=100
    ),
]
# Firm and year: profit and revenue, on assets of 100.
REPORTS = {
    ("twice", 2017): (-1, 500),
    ("twice", 2018): (-20, 500),
    ("small", 2017): (1, 50),
    ("small", 2018): (-1, 50),
    ("small", 2019): (-1, 50),
    ("late", 2017): (1, 50),
    ("late", 2018): (-1, 50),
    ("blank", 2018): (np.nan, 50),
}
ROWS = [("twice", 2017), ("small", 2017), ("small", 2018), ("late", 2017), ("blank", 2017)]


def table_of(provenance=None, **items):
    firm, year = map(pd.Series, zip(*REPORTS, strict=True))
    profit, revenue = np.array(list(REPORTS.values())).T
    late = (firm == "late") & (year == 2018)
    statements = pd.DataFrame(np.nan, firm.index, ITEMS).assign(
        firm_id=firm,
        period_end=pd.to_datetime(year.astype(str) + "-12-31"),
        available_on=pd.to_datetime((year + 1).astype(str) + np.where(late, "-05-01", "-04-30")),
        net_profit=profit,
        revenue=revenue,
        total_assets=100.0,
        **items,
    )
    firms = pd.DataFrame({"firm_id": firm.unique(), "board": "main", "listed_on": pd.NaT})
    about = provenance or Provenance()
    return further_targets(statements, firms, about, rules=RULES, scoring_date="04-30")


def fold(year, horizon=2, table=None):
    targets = FoldTargets(
        table_of() if table is None else table, pd.MultiIndex.from_tuples(ROWS, names=KEY)
    )
    found = targets.of_fold(year, horizon, np.empty(0, int), np.empty(0))
    return found if found is None else found.rename(index=dict(enumerate(ROWS)))


def test_a_report_is_a_target_from_the_first_scoring_date_on_which_it_was_public():
    assert fold(2017).empty
    assert list(fold(2018).index) == [("twice", 2017), ("small", 2017)]
    assert list(fold(2019).index) == ROWS[:4]


def test_a_report_without_the_opinion_that_its_peers_have_is_no_target():
    opinions = [0, 0, 0, np.nan, 0, 0, 0, 0]
    assert ("small", 2017) in fold(2018).index
    assert list(fold(2018, table=table_of(audit_opinion=opinions)).index) == [("twice", 2017)]


def test_history_is_restated_only_once_the_new_rules_are_announced():
    # Fiscal 2019 is scored in April 2020, before the rules for fiscal 2020 came out.
    assert fold(2019)["fails_today"].tolist() == [1, 0, 1, 0]
    after = fold(2020)
    # The small firm would have been designated on its 2018 report, so 2018 is no row at risk.
    np.testing.assert_array_equal(after["fails_today"], [0, 1, 1])
    assert list(after.index) == [("twice", 2017), ("small", 2017), ("late", 2017)]
    assert after["failed_then"].tolist() == [1, 0, 0]
    assert after["trouble"].tolist() == [1, 0, 0]


def test_for_st_horizon_one_has_no_further_targets_and_three_reads_two_years_on():
    assert fold(2019, horizon=1) is None
    assert fold(2019, horizon=3)["fails_today"].to_dict() == {("small", 2017): 1}


def test_without_an_exchange_trouble_is_a_collapse_in_value_or_else_in_the_statements():
    value = [np.nan, np.nan, 100, 19, 10, 100, 21, np.nan]
    table = table_of(Provenance(event="other"), market_value=value)
    assert set(table["entry"]) == {TROUBLE}
    assert fold(2019, 1, table)["trouble"].tolist() == [1, 1, 0, 0]
    assert fold(2019, table=table_of(Provenance(dated=False))) is None


def market(n, seed, new_rule=True):
    """Column a brought the old test, b brings the new one, and c every other event."""
    rng = np.random.default_rng(seed)
    keys = pd.MultiIndex.from_arrays(np.divmod(range(n), 5), names=KEY)
    X = pd.DataFrame(rng.normal(size=(n, 3)), keys, list("abc"))
    old, new, other = (
        rng.random(n) < expit(2 * X[c] - at) for c, at in zip(X, (4, 4, 7), strict=True)
    )
    targets = {
        "event": old | other,
        "trouble": rng.random(n) < expit(2 * X["c"] - 3),
        "fails_today": new if new_rule else old,
        "failed_then": old,
    }
    return X, pd.DataFrame(targets).astype(float), (new if new_rule else old) | other


def fitted(estimator, new_rule=True):
    X, targets, _ = market(3000, 0, new_rule)
    y = targets["event"].to_numpy(int)
    return RestatedClassifier(estimator, random_state=0).fit(
        X, y, X.reindex, targets.set_axis(X.index)
    )


@pytest.fixture(scope="module")
def model():
    return fitted(BaseRateClassifier())


def test_a_new_rule_is_learned_without_one_real_event_under_it(model):
    X, _, coming = market(3000, 1)
    assert roc_auc_score(coming, model.decision_function(X)) > 0.85
    assert model.predict_proba(X)[:, 1].sum() == pytest.approx(coming.sum(), rel=0.25)
    assert model.weight_ < 0.1


def test_under_unchanged_rules_any_classifier_keeps_half_of_the_score():
    model, (X, _, coming) = fitted(GaussianNB(), new_rule=False), market(3000, 1, new_rule=False)
    assert model.weight_ == pytest.approx(0.5)
    assert not hasattr(model, "contributions")
    assert model.predict_proba(X)[:, 1].sum() == pytest.approx(coming.sum(), rel=0.25)


def test_without_examples_it_is_the_classifier_alone():
    X, targets, _ = market(300, 0)
    y, none = targets["event"].to_numpy(int), targets.assign(trouble=0.0, fails_today=np.nan)
    found = RestatedClassifier(GaussianNB()).fit(X, y, X.reindex, none).predict_proba(X)
    np.testing.assert_allclose(found, GaussianNB().fit(X, y).predict_proba(X), atol=2e-6)


def test_contributions_add_up_and_a_saved_copy_agrees(model, tmp_path):
    X, _, _ = market(200, 1)
    save_model(model, tmp_path / "model.skops")
    parts = load_model(tmp_path / "model.skops").contributions(X)
    np.testing.assert_allclose(parts.sum(axis=1), model.decision_function(X), atol=1e-9)
    assert np.ptp(parts[:, -1]) < 1e-9
    assert parts[:, 0].std() < parts[:, 2].std() < parts[:, 1].std()


def test_two_causes_share_the_log_odds_as_by_hand():
    # Each cause has odds of 1 at its baseline. The first rises to 3 and the second to 7.
    first, second = np.log([[3, 1, 1]]), np.log([[1, 7, 1]])
    # The odds of either are (1 + a)(1 + b) - 1: 3 at the baseline, 7 or 15 with one risen, then 31.
    expected = [np.log(7 / 3 * 31 / 15) / 2, np.log(15 / 3 * 31 / 7) / 2, logit(0.75)]
    np.testing.assert_allclose(_shared_out([first, second]), [expected])
