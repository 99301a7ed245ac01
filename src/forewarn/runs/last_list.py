"""Finds the list that a new one is compared with."""

from pathlib import Path

import pandas as pd

from forewarn.runs.manifest import Manifest, finished_runs

MARKET_LIST = "market_list"


def last_list(run: Manifest, market_list: pd.DataFrame) -> pd.DataFrame | None:
    """Of the earlier runs' lists of the same market, the latest that is dated before this one."""
    output_dir, day, found = Path(run.parameters["output_dir"]), market_list["as_of"].max(), None
    for past in finished_runs(output_dir):
        stored = past.written.get(MARKET_LIST)
        if not stored or past.run_id >= run.run_id or past.simulated != run.simulated:
            continue
        table = pd.read_parquet(output_dir / stored.path, columns=["firm_id", "as_of"])
        same_market = market_list["firm_id"].isin(table["firm_id"]).mean() > 0.5
        if same_market and (then := table["as_of"].max()) < day and (not found or then > found[0]):
            found = then, output_dir / stored.path
    return pd.read_parquet(found[1]) if found else None
