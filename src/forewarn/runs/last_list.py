"""Finds the list that a new one is compared with."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from forewarn.runs.history import load_table
from forewarn.runs.manifest import Manifest, Stored, finished_runs, load_manifest

MARKET_LIST = "market_list"


def _earlier_lists(run: Manifest, output_dir: Path) -> Iterator[Path]:
    for past in finished_runs(output_dir):
        stored = past.written.get(MARKET_LIST)
        if stored and past.run_id < run.run_id and past.simulated == run.simulated:
            yield output_dir / stored.path


def last_list(run: Manifest, market_list: pd.DataFrame) -> pd.DataFrame | None:
    """Of the earlier runs' lists of the same market, the latest that is dated before this one.

    A reproduction takes the list that its original took, which may have been pruned since.
    """
    output_dir, day, found = Path(run.parameters["output_dir"]), market_list["as_of"].max(), None
    if run.reproduces:
        then = load_table(output_dir, load_manifest(output_dir, run.reproduces), "last_list")
        return None if then is None or then.empty else then
    for path in _earlier_lists(run, output_dir):
        table = pd.read_parquet(path, columns=["firm_id", "as_of"])
        same_market = market_list["firm_id"].isin(table["firm_id"]).mean() > 0.5
        if same_market and (made := table["as_of"].max()) < day and (not found or made > found[0]):
            found = made, path
    return pd.read_parquet(found[1]) if found else None


def lists_to_keep(output_dir: Path, finished: list[Manifest]) -> list[Stored]:
    """The lists of the two latest days: one for the next list, and one for a rerun of the last."""
    kept = []
    for simulated in (False, True):
        by_day: dict[pd.Timestamp, Stored] = {}
        for run in finished:
            if run.simulated == simulated and (stored := run.written.get(MARKET_LIST)):
                days = pd.read_parquet(output_dir / stored.path, columns=["as_of"])["as_of"]
                by_day.setdefault(days.max(), stored)
        kept += [by_day[day] for day in sorted(by_day)[-2:]]
    return kept
