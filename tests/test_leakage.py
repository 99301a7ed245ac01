"""Nothing later than a scoring date may reach that date's probabilities."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from forewarn.evaluation.backtest import run_folds
from forewarn.features.inputs import build_features
from forewarn.indicators import INDICATORS
from forewarn.models.building import build_model
from forewarn.sources.layouts.prices import with_market_values
from forewarn.tables import KEY
from tests.in_memory import compute, demo_market, parameters

YEAR = 2018
DATED = ("events", "names", "prices", "announcements", "signals")
QUICK = {"n_rounds": 2, "n_members": 2, "max_levels": 2, "booster": {"n_estimators": 15}}


@pytest.fixture(scope="module")
def market():
    return demo_market(firms=300, first_year=2009, last_year=2019)


def priced(market):
    """Prices reach a score only as the statements' market values, which ingestion sets."""
    statements = market.statements.assign(market_value=np.nan)
    return replace(market, statements=with_market_values(statements, market.prices))


def scores_of(market, pipeline="cascade", year=YEAR, *, with_targets_and_prices=True, **settings):
    defaults = {
        "horizons": "1-2",
        "backtest": {"first_year": year, "last_year": year},
        "models": {"cascade": {"settings": QUICK}},
    }
    names = [f"{kind}_of_{pipeline}" for kind in ("scores", "model", "inputs")]
    scores, model, X = compute(names, priced(market), pipeline, **defaults | settings).values()
    if with_targets_and_prices:
        assert len(model.fits[2][-1].causes_) == 2
        assert X["financial__market_capitalisation__t0"].notna().mean() > 0.9
    scores = scores[scores["fiscal_year"] == year]
    return scores.set_index(["horizon", "firm_id"])["probability"]


def as_known_on(market, day):
    """The market with everything later deleted."""
    return replace(
        market,
        firms=market.firms[~(market.firms["listed_on"] > day)],
        statements=market.statements[market.statements["available_on"] <= day],
        ratios=market.ratios[market.ratios["available_on"] <= day],
        documents=market.documents[market.documents["available_on"] <= day],
        **{name: getattr(market, name).loc[lambda t: t["date"] <= day] for name in DATED},
        provenance=market.provenance.model_copy(update={"observed_through": day.year - 1}),
    )


def with_another_future(market, day):
    """The market with everything later, and everything as of the download, changed."""
    rng = np.random.default_rng(0)

    def scrambled(table, date, columns):
        table, later = table.copy(), table[date] > day
        for column in columns:
            table.loc[later, column] = rng.permutation(table.loc[later, column].to_numpy())
        return table

    statements, ratios = (
        scrambled(table, "available_on", table.select_dtypes("float"))
        for table in (market.statements, market.ratios)
    )
    return replace(
        market,
        firms=market.firms.assign(name="*ST", industry=market.firms["industry"].array[::-1]),
        statements=statements,
        ratios=ratios,
        documents=scrambled(market.documents, "available_on", ["text"]),
        **{name: scrambled(getattr(market, name), "date", ["firm_id"]) for name in DATED},
    )


@pytest.mark.parametrize("scoring_date", ["04-30", "08-31", "10-31"])
def test_the_future_changes_no_probability(market, scoring_date):
    day = pd.Timestamp(f"{YEAR + 1}-{scoring_date}")
    expected = scores_of(market, scoring_date=scoring_date)
    assert len(expected) > 500
    for altered in (as_known_on(market, day), with_another_future(market, day)):
        found = scores_of(altered, scoring_date=scoring_date)
        pd.testing.assert_series_equal(found, expected, check_exact=True)


@pytest.mark.parametrize(
    ("system", "settings"),
    [
        ("subspace", {"n_members": 2}),
        ("factor_bp", {"n_factors": 3}),
        ("hybrid", {"max_epochs": 1, "n_folds": 2}),
    ],
)
def test_the_future_reaches_no_other_system_either(market, system, settings):
    if system == "hybrid":
        pytest.importorskip("torch")
    features = {"sets": ["financial"], "indicators": ["bp", "market", "market_capitalisation"]}
    entry = {"settings": settings, "features": features}
    options = {
        "horizons": 2,
        "models": {system: entry},
        "backtest": {"first_year": YEAR, "last_year": YEAR},
    }
    altered = with_another_future(market, pd.Timestamp(f"{YEAR + 1}-04-30"))
    found, expected = (scores_of(data, system, **options) for data in (altered, market))
    pd.testing.assert_series_equal(found, expected, check_exact=True)


def test_reports_from_just_before_the_scoring_date_do_count(market):
    altered = with_another_future(market, pd.Timestamp(f"{YEAR + 1}-04-20"))
    assert not scores_of(altered, horizons=2).equals(scores_of(market, horizons=2))


def test_scores_follow_the_seed_and_not_the_workers(market):
    alone = scores_of(market, horizons=2, n_jobs=1)
    pd.testing.assert_series_equal(scores_of(market, horizons=2, n_jobs=2), alone, check_exact=True)
    assert not scores_of(market, horizons=2, seed=1).equals(alone)


def test_shuffled_labels_cannot_be_predicted():
    market = demo_market(firms=700, first_year=2009)
    settings = {"horizons": 2, "backtest": {"first_year": 2015}}
    made = compute(["folds", "indicators", "imputer"], market, **settings)
    config = parameters(models={"cascade": {"settings": QUICK}}).models["cascade"]
    rows = made["folds"].drop_duplicates(KEY).astype({"firm_id": "str", "fiscal_year": "int64"})
    X = build_features(rows, {"financial": made["indicators"]}, config.features, INDICATORS)

    def auc(labels):
        folds = made["folds"].drop(columns="label").merge(labels, on=KEY, how="left")
        scores, _ = run_folds("m", build_model("m", config, made["imputer"]), X, folds)
        scores = scores.dropna(subset="label")
        return roc_auc_score(scores["label"], scores["probability"])

    labels = rows[[*KEY, "label"]].dropna()
    shuffled = labels.assign(label=np.random.default_rng(0).permutation(labels["label"]))
    assert auc(labels) > 0.8
    assert auc(shuffled) == pytest.approx(0.5, abs=0.1)


def test_dated_rules_help_after_a_reform():
    market = demo_market(firms=1500, first_year=2010)
    before_reform = [rule.model_dump(mode="json") for rule in parameters().rules[:3]]

    def precision(**rules):
        settings = {"horizons": 2, "backtest": {"first_year": 2020}}
        settings["models"] = {"cascade": {"settings": {"n_members": 1, "max_levels": 1}}}
        scores = compute(["scores_of_cascade"], market, **settings, **rules)["scores_of_cascade"]
        scores = scores.dropna(subset="label")
        return average_precision_score(scores["label"], scores["probability"])

    assert precision() > precision(rules=before_reform)


def test_with_no_events_left_in_the_year_its_hazard_is_their_rate(market):
    settings = {"scoring_date": "10-31", "models": {"cascade": {"settings": QUICK}}}
    backtest = {"first_year": 2017, "any_day": False}
    made = compute(["watchlist", "folds"], market, horizons="1-2", backtest=backtest, **settings)
    labels = made["folds"].query("horizon == 0 and fold == 2019 and training")["label"]
    ranked = made["watchlist"]
    assert not labels.any()
    assert ranked["hazard_1y"].dropna().to_numpy() == pytest.approx(0.5 / (len(labels) + 1))
    assert ranked["risk"].nunique() > 150
