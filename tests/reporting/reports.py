"""A small market whose text is as awkward as text can be, trained and reported on in memory."""

from dataclasses import make_dataclass, replace
from functools import cache

from forewarn.runs.manifest import Manifest, Stored
from tests.in_memory import compute, demo_market, parameters

AWKWARD = (
    '</script><img src="https://example.invalid/x" onerror="console.error(1)">',
    "=1+1",
    "{=SUM(A1:A2)}",
    "@万科 {{ 7 * 7 }} $x$",
)
OWN_NAME = "<b>Cash</b> to debt"
SETTINGS = {
    "horizons": "1-2",
    "backtest": {"first_year": 2018, "min_events": 2, "any_day": False},
    "models": {"cascade": {"settings": {"n_rounds": 2, "n_members": 1, "max_levels": 1}}},
    "indicators": [
        {"id": "cash_cover", "formula": "cash / total_liabilities", "english": OWN_NAME}
    ],
}
OUTPUTS = (
    *("edition", "watchlist", "set_apart", "contributions", "model_inputs", "drift"),
    *("watchlist_csv", "watchlist_xlsx", "report"),
)


@cache
def market():
    plain = demo_market(firms=200, first_year=2010, last_year=2021)
    firms = plain.firms.copy()
    firms["name"] = [f"{AWKWARD[at % len(AWKWARD)]} {at}" for at in firms.index]
    firms["industry"] = [AWKWARD[at % 3] for at in firms.index]
    return replace(plain, firms=firms, names=plain.names.iloc[:0])


def until(year):
    """The market as downloaded once that fiscal year was reported."""
    whole, day = market(), f"{year + 1}-04-30"
    return replace(
        whole,
        statements=whole.statements[whole.statements["available_on"] <= day],
        ratios=whole.ratios[whole.ratios["available_on"] <= day],
    )


def run(pipeline, data, outputs=OUTPUTS, model=None, **overrides):
    settings = SETTINGS | overrides
    manifest = Manifest(
        run_id="this-run",
        pipelines=[pipeline],
        nodes=[],
        simulated=True,
        parameters=parameters(**settings).model_dump(mode="json"),
        inputs={"<i>.csv": "0123abcd"},
        packages={},
        read={"model": Stored(version="training-run", path="", upstream=[])} if model else {},
    )
    given = vars(data) | {"run": manifest, "model": model}
    return compute(outputs, make_dataclass("Given", given)(**given), pipeline, **settings)


@cache
def trained():
    kept = ("model", "scores", "shown_rankings", "metrics", "slice_metrics", "roc_plot")
    return run("cascade", until(2020), (*OUTPUTS, *kept))


def scored(data, outputs=OUTPUTS, **overrides):
    return run("score", data, outputs, trained()["model"], **overrides)
