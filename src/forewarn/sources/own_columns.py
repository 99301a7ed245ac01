"""What a user's table must lose or change before its columns become features."""

import logging
import re
from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forewarn.indicators import INDICATORS
from forewarn.sources.codes import stock_code
from forewarn.sources.config import OwnTable
from forewarn.sources.formats.units import SUFFIXES, scaled
from forewarn.sources.layouts.layout import OWN, Layout, Role, Tables, normalise

logger = logging.getLogger(__name__)

# No market has a typical return of 60%, or a typical share or margin of 150%.
RETURNS = r"(?!.*percentile|market)(?:.*_)?(?:roa|roe|roic|return)(?:_change)?"
LARGEST_RETURN, LARGEST_FRACTION = 0.6, 1.5
# A file with fewer values is judged with the other small ones, and a handful can be extreme.
LEAST_VALUES, LARGEST_OF_FEW = 20, 3
# Rows are distinctive if no more than this share repeat within their file.
CHANCE_REPEATS = 0.1
# A column gives the outcome away if it marks this share of the failing firms' earlier rows, and
# spares this share of the other firms' rows. The best real ratios come nowhere near.
MARKED, SPARED, LEAST_FIRMS = 0.95, 0.9, 10
# So does one that sorts a year's firms by when they will end, with this share of the greatest
# possible disorder. A few hundred firms are enough to tell.
DISORDER, LEAST_ENDS, FIRMS_SORTED = 0.05, 3, 300


def review(tables: Tables, own: dict[Layout, OwnTable]) -> tuple[Tables, dict[Layout, list[str]]]:
    """The tables with the user's made fit to learn from, and a note on each change."""
    tables = dict(tables)
    notes: dict[Layout, list[str]] = defaultdict(list)
    for layout, table in own.items():
        if layout.all_but is None:
            continue
        rows = _in_our_terms(layout, tables[layout], notes[layout])
        if layout.role is Role.FLAT:
            rows = _without_copies(rows, notes[layout])
        kept = {*map(normalise, table.keep)}
        telling = [
            name
            for name in _outcome_columns(layout, rows, tables)
            if normalise(layout.column(name)) not in kept
        ]
        notes[layout] += [
            f"ignored {layout.column(name)}, which gives the outcome away (list it under keep if "
            "it was known at the time)"
            for name in telling
        ]
        tables[layout] = rows.drop(columns=telling)
        for note in notes[layout]:
            logger.warning("%s: %s.", layout.name, note)
    return tables, notes


def _in_our_terms(layout: Layout, rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A column named like an indicator is taken for it, so it must be of the same kind."""
    for name, indicator in INDICATORS.items():
        if (field := OWN + name) not in rows:
            continue
        if rows[field].dtype != float:
            rows = rows.rename(columns={field: f"{OWN}own_{name}"})
            notes.append(f"read {name} as own_{name}, since the indicator {name} is a number")
        elif indicator.unit == "percent" and normalise(name) not in layout.column_units:
            largest = LARGEST_RETURN if re.fullmatch(RETURNS, name) else LARGEST_FRACTION
            largest = largest if rows[field].count() >= LEAST_VALUES else LARGEST_OF_FEW
            if (percents := _typical(rows[field]) > largest).any():
                fractions = scaled(rows[field].to_numpy(), percents.to_numpy() * SUFFIXES["%"])
                rows = rows.assign(**{field: fractions})
                notes.append(f"read {name} as percents (set unit: {{{name}: 1}} if it is not)")
    return rows


def _typical(values: pd.Series) -> pd.Series:
    """For each row the median size in its file, for parts can be in different units."""
    size = values.abs().where(values != 0)
    file = values.index.codes[0]
    large = size.groupby(file).transform("count") >= LEAST_VALUES
    return size.groupby(np.where(large, file, -1)).transform("median")


def _without_copies(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A flat table has no key, so a copied row would be both learned from and tested on."""
    half, file = len(rows) // 2, pd.Series(rows.index.codes[0], rows.index)
    first, second = (part.reset_index(drop=True) for part in (rows[:half], rows[half:]))
    if half >= LEAST_VALUES and first.equals(second):
        copied = pd.Series(np.arange(len(rows)) >= half, rows.index)
    elif file.nunique() == 1:
        return rows
    else:
        hashes = pd.util.hash_pandas_object(rows, index=False)
        # Where rows repeat by chance, only a whole file can be told to be a copy.
        by_chance = pd.concat([file, hashes], axis=1).duplicated().mean() > CHANCE_REPEATS
        alike = hashes.groupby(file).transform("sum") if by_chance else hashes
        copied = file != file.groupby(alike).transform("first")
    if copied.any():
        notes.append(f"dropped {copied.sum():,} copied rows, from {copied.idxmax()[0]} on")
    return rows[~copied]


def _outcome_columns(layout: Layout, rows: pd.DataFrame, tables: Tables) -> list[str]:
    """The columns that were filled in once it was known which firms failed."""
    features = [name for name in rows if name.startswith(OWN)]
    found: list[str] = []
    if "event" in rows and layout.timing != "same_year":
        events, others = rows["event"].to_numpy() == 1, rows["event"].to_numpy() == 0
        if min(events.sum(), others.sum()) >= LEAST_FIRMS:
            found += [name for name in features if _tells(rows[name], events, others, 1, 1)]
    if not features or layout.role is not Role.PANEL:
        return found
    firm = _codes(rows["firm_id"])
    found += _lifetime_columns(rows[features], firm, rows["period_end"])
    if (failed_in := _first_events(tables)) is not None:
        year = firm.map(failed_in)
        earlier, healthy = rows["period_end"].dt.year < year, year.isna()
        if min(firm[earlier].nunique(), firm[healthy].nunique()) >= LEAST_FIRMS:
            found += [n for n in features if _tells(rows[n], earlier, healthy, MARKED, SPARED)]
        found += _countdowns(rows[features], firm, rows["period_end"], year)
    return list(dict.fromkeys(found))


def _lifetime_columns(features: pd.DataFrame, firm: pd.Series, period: pd.Series) -> list[str]:
    """The columns that say how long a firm stays in the panel, and so when it fails."""
    year = period.dt.year
    years = year.groupby(firm)
    last = years.transform("max")
    leaves = last < year.max()
    if last[leaves].nunique() < LEAST_ENDS or firm[leaves].nunique() < LEAST_FIRMS:
        return []
    found = _countdowns(features, firm, period, last.where(leaves))
    numbers = features.select_dtypes("number")[leaves]
    for fact in years.transform("size"), last - years.transform("min") + 1, year == last:
        if fact[leaves].nunique() > 1:
            found += list(numbers.columns[numbers.eq(fact[leaves], axis=0).all()])
    return found


def _countdowns(
    features: pd.DataFrame, firm: pd.Series, period: pd.Series, ends_in: pd.Series
) -> list[str]:
    """The columns that sort the firms of each period by the year in which they will end.

    A last year does, and so does the time left in any unit. No real ratio tells a firm with five
    years left from one with six.
    """
    chosen = period.dt.year <= ends_in
    firms = firm[chosen].unique()
    chosen &= firm.isin(firms[:: len(firms) // FIRMS_SORTED + 1])
    month, end = period[chosen].to_numpy().astype("datetime64[M]"), ends_in[chosen].to_numpy()
    in_order, reverse = np.lexsort([end, month]), np.lexsort([-end, month])
    worst = np.abs(end[reverse] - end[in_order])
    moved = firm[chosen].iloc[in_order[worst > 0]]
    if moved.nunique() < LEAST_FIRMS or len(np.unique(end)) < LEAST_ENDS:
        return []

    def disorder(ranks: np.ndarray) -> float:
        # Ties go the wrong way, or a constant would sort the firms perfectly.
        return np.abs(end[np.lexsort([-end, ranks, month])] - end[in_order]).sum() / worst.sum()

    ranked = (
        (name, pd.factorize(column, sort=True)[0]) for name, column in features[chosen].items()
    )
    return [name for name, ranks in ranked if min(disorder(ranks), disorder(-ranks)) <= DISORDER]


def _codes(firm_id: pd.Series) -> pd.Series:
    """One spelling for each firm, as the tables have not been screened yet."""
    return firm_id.map({code: stock_code(code) for code in firm_id.unique()})


def _first_events(tables: Tables) -> pd.Series | None:
    """By firm, the fiscal year just before its first event. Earlier rows cannot know of it."""
    for layout, rows in reversed(tables.items()):
        if "event_on" in rows:
            return rows["event_on"].dt.year.groupby(_codes(rows["firm_id"])).min().dropna() - 1
        if "event" in rows and layout.role is Role.PANEL:
            marked = rows[rows["event"] == 1]
            years = marked["period_end"].dt.year.groupby(_codes(marked["firm_id"]))
            first = years.max() if layout.timing == "after_last_row" else years.min()
            return first - (layout.timing == "same_year")
    return None


def _tells(
    values: pd.Series, failing: ArrayLike, healthy: ArrayLike, marked: float, spared: float
) -> bool:
    """Whether one value, or a blank, is the mark of either group."""
    codes, _ = pd.factorize(values.array, use_na_sentinel=False)
    ours, theirs = codes[failing], codes[healthy]
    marks = (lambda c: c == np.bincount(ours).argmax(), lambda c: c != np.bincount(theirs).argmax())
    return any(mark(ours).mean() >= marked and (~mark(theirs)).mean() >= spared for mark in marks)
