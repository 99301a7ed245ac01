"""Stores a small model and a manifest of the current format, for all later releases to open.

usage: python -m tests.stored.make

Run it once for each new format version. A folder that is there is never rewritten.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from forewarn.models.lineup import SYSTEMS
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


def _blend(market):
    """A model with a member of each kind, and the tables that it was trained on."""
    models = {name: {"settings": own, "features": FEATURES} for name, own in SETTINGS.items()}
    options = {"horizons": 2, "backtest": {"first_year": 2021}, "models": models}
    made = compute(["model", *FEATURE_SETS.values()], market, **options)
    members = list(made["model"].members)
    for name in list(SETTINGS)[1:]:
        pipeline = name if name in SYSTEMS else "baselines"
        members += compute([f"model_of_{name}"], market, pipeline, **options).values()
    tables = {kind: made[name] for kind, name in FEATURE_SETS.items()}
    return replace(made["model"], name="blend", members=members), tables


def _store_model(folder):
    model, tables = _blend(demo_market(firms=250, first_year=2011))
    tables["financial"] = tables["financial"][[*KEY, *FEW]]
    rows = tables["financial"].query("fiscal_year == 2022").head(8)
    for kind, table in tables.items():
        recent = table["firm_id"].isin(rows["firm_id"]) & (table["fiscal_year"] > 2017)
        table[recent].to_parquet(folder / f"{kind}.parquet")
    save_model(model, folder / "model.skops")
    hazards = {m.name: m.fits[2].predict_proba(m.inputs(rows, tables))[:, 1] for m in model.members}
    index = pd.MultiIndex.from_frame(rows[KEY])
    pd.DataFrame(hazards, index).to_parquet(folder / "hazards.parquet")


def _store_variants(folder):
    # Not the training rows: a neighbour's distance of 0 rounds differently on each processor.
    fits, X = variants.fitted(), variants.rows()[0].head(30) + 0.1
    save_model(fits, folder / "variants.skops")
    X.join(variants.answers(fits, X)).to_parquet(folder / "variants.parquet")


def _store_manifest(folder):
    with tempfile.TemporaryDirectory() as scratch:
        kedro_run("cascade", scratch)
        run = latest_run(Path(scratch))
    run.parameters |= {"input_dir": "data/01_raw", "output_dir": "data"}
    run.save(folder)


def make(folder):
    folder.mkdir()
    for store in (_store_model, _store_variants, _store_manifest):
        store(folder)


if __name__ == "__main__":
    make(Path(__file__).with_name(f"format_{FORMAT_VERSION}"))
