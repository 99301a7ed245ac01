"""On the demo market, the default model moves as an analyst knows that it must."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forewarn.columns import Column
from forewarn.evaluation.backtest import run_folds
from forewarn.features.imputer import PanelImputer
from forewarn.features.recipe import Recipe
from forewarn.indicators.registry import INDICATORS, RISKIER
from forewarn.models.building import build_model
from forewarn.panel.restated import further_targets
from forewarn.rules import exchange_rules
from forewarn.watchlist.training import model_inputs
from tests.in_memory import compute, demo_market, parameters

YEAR = 2019
PROFITS = ["operating_profit", "pretax_profit", "net_profit", "parent_profit", "recurring_profit"]
EQUITY = ["equity", "parent_equity", "undistributed_profit"]


@pytest.fixture(scope="module")
def market():
    """Without a vendor's ratios, which a change to the statements would not reach."""
    whole = demo_market(firms=300, first_year=2009, last_year=YEAR)
    return replace(whole, ratios=whole.ratios.iloc[:0])


@pytest.fixture(scope="module")
def made(market):
    return compute(["firm_years", "outcomes", "folds"], market, horizons=2)


def inputs(market, made, rules):
    panel = Recipe(INDICATORS, rules).panel(made["firm_years"], market)
    config = parameters().models["cascade"]
    return model_inputs(config, made["outcomes"], {"financial": panel}, INDICATORS)


def final_fit(market, made, rules):
    X, folds = inputs(market, made, rules), made["folds"]
    model = build_model("cascade", parameters().models["cascade"], PanelImputer())
    targets = further_targets(
        market.statements, market.firms, market.provenance, rules=rules, scoring_date="04-30"
    )
    _, fits = run_folds("cascade", model, X, folds[folds["fold"] == YEAR], targets=targets)
    return fits[2], X.xs(YEAR, level="fiscal_year", drop_level=False)


@pytest.fixture(scope="module")
def fit(market, made):
    return final_fit(market, made, exchange_rules())


@pytest.mark.parametrize(
    ("items", "period"),
    [
        (PROFITS, f"{YEAR}-12-31"),
        (PROFITS + EQUITY, f"{YEAR}-12-31"),
        (EQUITY, f"{YEAR}-12-31"),
        (PROFITS + EQUITY, f"{YEAR + 1}-03-31"),
        (["audit_opinion"], f"{YEAR}-12-31"),
    ],
    ids=["loss", "loss and equity", "equity", "interim loss", "opinion"],
)
def test_worse_news_never_lowers_the_risk(market, made, fit, items, period):
    (model, X), statements = fit, market.statements.copy()
    at = statements["period_end"] == period
    if items == ["audit_opinion"]:
        statements.loc[at, items] = (statements.loc[at, items] + 1).clip(upper=3)
    else:
        depth = np.random.default_rng(0).choice([0.01, 0.1, 1], at.sum())
        loss = depth * statements.loc[at, "total_assets"]
        statements.loc[at, items] = statements.loc[at, items].sub(loss, axis=0)
    worse = inputs(replace(market, statements=statements), made, exchange_rules()).loc[X.index]
    # A percentile also moves with the other firms' news.
    ranks = [name for name in X if Column.parse(name).name.endswith("percentile")]
    worse[ranks] = X[ranks]
    moved = ~np.isclose(worse, X, rtol=1e-4, atol=1e-6, equal_nan=True).all(axis=0)
    assert {Column.parse(name).name for name in X.columns[moved]} <= set(RISKIER)
    rise = model.decision_function(worse) - model.decision_function(X)
    assert rise.min() > -1e-5
    assert rise.mean() >= 0.1 * (items != ["audit_opinion"])


def test_a_new_entry_in_the_rules_moves_the_forecast_with_no_labelled_year(market, made, fit):
    model, X = fit
    revenue = np.exp(X["financial__revenue_size__t0"])
    entry = exchange_rules()[2].model_copy(
        update={
            "announced": pd.Timestamp(f"{YEAR + 1}-04-01").date(),
            "first_fiscal_year": YEAR + 1,
            "two_losses": False,
            "loss_with_revenue_under": revenue.median(),
        }
    )
    restated, X_then = final_fit(market, made, [*exchange_rules(), entry])
    before, after = model.predict_proba(X)[:, 1], restated.predict_proba(X_then)[:, 1]
    main = X["financial__growth_board__t0"] == 0
    small, large = (
        main & (revenue < revenue.quantile(0.4)),
        main & (revenue > revenue.quantile(0.6)),
    )
    assert after[small].sum() > 1.5 * before[small].sum()
    assert after[large].sum() < before[large].sum()
