"""Stores a small model and a manifest of the current format, for all later releases to open.

usage: python -m tests.stored.make

Run it once for each new format version. A folder that is there is never rewritten.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from forewarn.indicators import INDICATORS
from forewarn.pipelines.features import FEATURE_SETS
from forewarn.tables import KEY
from forewarn.watchlist.model_file import FORMAT_VERSION, save_model
from tests.in_memory import compute, demo_market
from tests.running import kedro_run, latest_run
from tests.stored import variants

FEW = ["roa", "debt_ratio", "interim_roa", "made_a_loss", "current_ratio", "cash_share"]
FEATURES = {"indicators": FEW, "lagged": ["roa"], "max_terms": 5}
SETTINGS = {
    "cascade": {"n_rounds": 2, "n_members": 1, "booster": {"n_estimators": 5}},
    "subspace": {},
    "factor_bp": {"n_factors": 2},
    "hybrid": {},
    "xgboost": {"n_estimators": 5},
    "logit": {},
    "random_forest": {"n_estimators": 2},
}


def make(folder):
    models = {name: {"settings": own, "features": FEATURES} for name, own in SETTINGS.items()}
    market = demo_market(firms=250, first_year=2011)
    options = {"horizons": 2, "backtest": {"first_year": 2021}, "models": models}
    made = compute(["model", *FEATURE_SETS.values()], market, **options)
    members = []
    for name in SETTINGS:
        pipeline = name if name in ("cascade", "subspace", "factor_bp", "hybrid") else "baselines"
        members += compute([f"model_of_{name}"], market, pipeline, **options).values()
    firms = made["indicators"].query("fiscal_year == 2022")["firm_id"].head(8)
    tables = {
        kind: made[name][made[name]["firm_id"].isin(firms) & (made[name]["fiscal_year"] > 2017)]
        for kind, name in FEATURE_SETS.items()
    }
    tables["financial"] = tables["financial"][[*KEY, *FEW]]
    rows = tables["financial"].query("fiscal_year == 2022")
    model = replace(made["model"], name="blend", members=members)
    folder.mkdir()
    save_model(model, folder / "model.skops")
    for kind, table in tables.items():
        table.to_parquet(folder / f"{kind}.parquet")
    hazards = {
        m.name: replace(model, members=[m]).hazards(rows, tables, INDICATORS)[2] for m in members
    }
    pd.DataFrame(hazards).to_parquet(folder / "hazards.parquet")
    fits, X = variants.fitted(), variants.rows()[0].head(30)
    save_model(fits, folder / "variants.skops")
    X.join(variants.answers(fits, X)).to_parquet(folder / "variants.parquet")
    with tempfile.TemporaryDirectory() as scratch:
        kedro_run("cascade", scratch)
        run = latest_run(Path(scratch))
    run.parameters |= {"input_dir": "data/01_raw", "output_dir": "data"}
    run.save(folder)


if __name__ == "__main__":
    make(Path(__file__).with_name(f"format_{FORMAT_VERSION}"))
