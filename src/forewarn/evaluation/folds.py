"""Which rows each model is trained on and which it scores, written down before any fit.

A folds table has one row per (``horizon``, ``fold``, firm-year): ``training`` says on which side
the firm-year stands, and ``label`` is missing where a scored row has none. ``apart`` marks firms
that were designated or gone by the scoring date, and ``reported`` the folds of the backtest
proper. A ``scarce`` fold has too few events for more than their rate to be learned. The highest
fold is the final fit.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from sklearn.model_selection import RepeatedStratifiedKFold

from forewarn.config import Config
from forewarn.errors import ForewarnError
from forewarn.panel.labels import label
from forewarn.tables import KEY

logger = logging.getLogger(__name__)

# Stands beside horizons 1 to 5 for the first year's hazard from the scoring date on.
REST_OF_YEAR = 0
DEFAULT_YEARS = 8


class BacktestConfig(Config):
    """``first_year`` and ``last_year`` are fiscal years scored; by default the latest eight.

    Without ``any_day``, the final model is fitted for the scoring date alone.
    """

    first_year: int | None = None
    last_year: int | None = None
    min_events: int = Field(default=10, ge=2)
    any_day: bool = True

    @model_validator(mode="after")
    def _in_order(self) -> BacktestConfig:
        if self.first_year and self.last_year and self.first_year > self.last_year:
            raise ValueError("first_year is after last_year")
        return self


def headline(horizons: Sequence[int], st_event: bool) -> int:
    """The horizon to lead with. For ST, horizon 1 is no forecast."""
    fitted = sorted(h for h in set(horizons) if h != REST_OF_YEAR)
    return int(next((h for h in fitted if h > 1 or not st_event), fitted[0]))


def _labelled(outcomes: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """The labels are the lag panel's, where ``outcomes`` carries them."""
    year = max(horizon, 1)
    labels = outcomes[f"label_t{year}"] if f"label_t{year}" in outcomes else label(outcomes, year)
    table = outcomes[KEY].assign(
        horizon=np.int8(horizon),
        label=labels.astype("float32"),
        apart=outcomes["designated_early"] | outcomes["left_early"],
    )
    return table[~table["apart"]] if horizon == REST_OF_YEAR else table


def _year_fold(table: pd.DataFrame, horizon: int, year: int) -> pd.DataFrame:
    training = table["label"].notna() & (table["fiscal_year"] + max(horizon, 1) <= year)
    fold = table.assign(fold=np.int16(year), training=training)
    return fold[training | (table["fiscal_year"] == year)]


def _enough(fold: pd.DataFrame, min_events: int) -> bool:
    labels = fold.loc[fold["training"], "label"]
    return bool(min((labels == 1).sum(), (labels == 0).sum()) >= min_events)


def _too_few(fold: pd.DataFrame, horizon: int, year: int, remedy: str) -> ForewarnError:
    labels = fold.loc[fold["training"], "label"]
    return ForewarnError(
        f"Too few events to score fiscal {year} at horizon {max(horizon, 1)}: the {len(labels)} "
        f"rows whose outcome was known by then hold {int(labels.sum())} events, and "
        f"backtest.min_events of each outcome are needed. {remedy}"
    )


def backtest_years(fiscal_years: pd.Series, config: BacktestConfig) -> range:
    """The fiscal years that the backtest reports on."""
    earliest, latest = int(fiscal_years.min()), int(fiscal_years.max())
    for key, year in (("first_year", config.first_year), ("last_year", config.last_year)):
        if year is not None and not earliest <= year <= latest:
            raise ForewarnError(
                f"backtest.{key} is {year}, but the firms at risk have reported for fiscal "
                f"{earliest} to {latest}. Choose a year in that range."
            )
    last = config.last_year or latest
    return range(config.first_year or max(earliest, last - DEFAULT_YEARS + 1), last + 1)


def scored_years(fiscal_years: pd.Series, config: BacktestConfig) -> list[int]:
    """The backtest's years and the latest; also the one before that, to show each firm's change."""
    latest = int(fiscal_years.max())
    return sorted({*backtest_years(fiscal_years, config), latest - 1, latest})


def _year_folds(
    outcomes: pd.DataFrame, horizon: int, years: Iterable[int]
) -> Iterator[tuple[int, pd.DataFrame]]:
    outcomes = outcomes.astype({"firm_id": "category", "fiscal_year": "int16"})
    outcomes = outcomes.reset_index(drop=True)
    # Labels that are themselves learned come in one vintage per scoring year.
    vintage, table = outcomes.get("vintage"), _labelled(outcomes, horizon)
    for year in years:
        known = table if vintage is None else table[vintage[table.index] == year]
        yield year, _year_fold(known, horizon, year)


def _walk(
    outcomes: pd.DataFrame, horizon: int, config: BacktestConfig, minor: bool
) -> Iterator[pd.DataFrame]:
    reported = backtest_years(outcomes["fiscal_year"], config)
    *_, latest = years = scored_years(outcomes["fiscal_year"], config)
    for year, fold in _year_folds(outcomes, horizon, reversed(years)):
        enough = _enough(fold, config.min_events)
        if enough or (minor and fold["training"].any()):
            yield fold.assign(reported=year in reported, scarce=not enough)
        elif year == latest:
            remedy = "Add more years or firms, or choose shorter horizons."
            if horizon == REST_OF_YEAR:
                remedy = "Only events after the scoring date count here. Set horizons to 1-2."
            raise _too_few(fold, horizon, year, remedy)
        elif config.first_year and year in reported:
            raise _too_few(fold, horizon, year, f"Set backtest.first_year to {year + 1} or later.")


def walk_forward_folds(
    outcomes: pd.DataFrame, horizons: Sequence[int], config: BacktestConfig
) -> pd.DataFrame:
    """Year t is scored by a model trained on rows with fiscal year + horizon <= t."""
    folds = [fold for h in horizons for fold in _walk(outcomes, h, config, minor=False)]
    if 1 in horizons:
        # Beside horizon 2, this is a small part of the risk, and its rate alone will do.
        folds += _walk(outcomes, REST_OF_YEAR, config, minor=2 in horizons)
    return pd.concat(folds, ignore_index=True)


def chosen_folds(
    outcomes: pd.DataFrame, years: Mapping[int, Iterable[int]], config: BacktestConfig
) -> pd.DataFrame:
    """The walk's folds for the given fiscal ``years`` of each horizon, however few their events."""
    return pd.concat(
        [
            fold.assign(reported=True, scarce=not _enough(fold, config.min_events))
            for horizon, own in years.items()
            for _, fold in _year_folds(outcomes, horizon, own)
        ],
        ignore_index=True,
    )


def plan_folds(
    outcomes: pd.DataFrame, dated: bool, horizons: Sequence[int], config: BacktestConfig, seed: int
) -> pd.DataFrame:
    """A walk forward, or random folds for a table without years."""
    if dated:
        return walk_forward_folds(outcomes, horizons, config)
    logger.warning("The table has no years, so it gets random folds, which are not out of time")
    rows = _labelled(outcomes, 1).dropna(subset="label")
    return stratified_folds(rows, horizon=1, n_splits=5, n_repeats=3, seed=seed)


def final_training_rows(folds: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """The firm-years that the final fit of this horizon learns from."""
    final = (folds["fold"] == folds["fold"].max()) & (folds["horizon"] == horizon)
    return folds.loc[final & folds["training"], KEY].astype(
        {"firm_id": "str", "fiscal_year": "int64"}
    )


def stratified_folds(
    rows: pd.DataFrame, *, horizon: int, n_splits: int, n_repeats: int, seed: int
) -> pd.DataFrame:
    """Random folds over labelled firm-years, then a final fit on all. These are not out of time."""
    if (rarer := rows["label"].value_counts().reindex([0, 1], fill_value=0).min()) < n_splits:
        raise ForewarnError(
            f"Too few events: {n_splits} folds need {n_splits} rows of each outcome, and one has "
            f"{rarer}. Check the label column, or add rows."
        )
    table = rows[[*KEY, "label"]].assign(horizon=np.int8(horizon), apart=False)
    splitter = RepeatedStratifiedKFold(n_splits=n_splits, n_repeats=n_repeats, random_state=seed)
    everyone = np.arange(len(table))
    training_rows = [train for train, _ in splitter.split(table, table["label"])] + [everyone]
    return pd.concat(
        [
            table.assign(fold=fold, training=np.isin(everyone, train), reported=True)
            for fold, train in enumerate(training_rows)
        ],
        ignore_index=True,
    )
