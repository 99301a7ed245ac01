"""Finds the list that a new one is compared with."""

import logging
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from forewarn.runs.history import load_table
from forewarn.runs.manifest import Manifest, Stored, finished_runs, load_manifest

logger = logging.getLogger(__name__)

MARKET_LIST = "market_list"


def _read(path: Path, columns: list[str] | None = None) -> pd.DataFrame | None:
    """None for a damaged list, which must not stop later runs, or the prune that removes it."""
    try:
        return pd.read_parquet(path, columns=columns)
    except (OSError, ValueError) as error:
        logger.warning("%s cannot be read (%s), so no list is compared with it", path, error)
        return None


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
        if (table := _read(path, ["firm_id", "as_of"])) is None:
            continue
        same_market = market_list["firm_id"].isin(table["firm_id"]).mean() > 0.5
        if same_market and (made := table["as_of"].max()) < day and (not found or made > found[0]):
            found = made, path
    return _read(found[1]) if found else None


def lists_to_keep(output_dir: Path, finished: list[Manifest]) -> list[Stored]:
    """The lists of the two latest days: one for the next list, and one for a rerun of the last."""
    kept = []
    for simulated in (False, True):
        by_day: dict[pd.Timestamp, Stored] = {}
        for run in finished:
            stored = run.written.get(MARKET_LIST) if run.simulated == simulated else None
            if stored and (table := _read(output_dir / stored.path, ["as_of"])) is not None:
                by_day.setdefault(table["as_of"].max(), stored)
        kept += [by_day[day] for day in sorted(by_day)[-2:]]
    return kept
