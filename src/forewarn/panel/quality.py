"""Signs that the data is broken, incomplete, or knows the answer."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from forewarn.features.imputer import MAX_CATEGORIES
from forewarn.panel.labels import label
from forewarn.sources.events.gaps import year_spans
from forewarn.tables import DESIGNATED, KEY

# Statements are rounded, so an identity may be off by this share of total assets.
TOLERANCE = 0.01
# A change of unit is a factor of 1,000 or more, which a shrinking firm can partly hide.
UNIT_JUMP = 300
SUSPICIOUS_AUC = 0.95
# A gap is suspicious if this share of the events has it, and this many times that of the rest.
GAP_SHARE, GAP_LIFT = 0.2, 5
_LEAST_EVENTS = 10
_EXAMPLES = 5


class Finding(NamedTuple):
    """``found`` of the ``checked`` cases show the sign. More than ``limit`` of them is flagged."""

    check: str
    found: int
    checked: int
    limit: float
    examples: str = ""


def _finding(check: str, signs: pd.Series, limit: float) -> Finding:
    """``signs`` is indexed by what the cases are called: a name, or a firm and a year."""
    cases = signs.index[signs.to_numpy(bool)][:_EXAMPLES]
    names = (f"{case[0]} ({case[1]})" if isinstance(case, tuple) else case for case in cases)
    return Finding(check, int(signs.sum()), len(signs), limit, ", ".join(names))


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """Those checks that the data allows, and whether each is ``flagged``."""
    table = pd.DataFrame([f for f in findings if f.checked], columns=list(Finding._fields))
    return table.assign(flagged=table["found"] > table["limit"] * table["checked"])


def missing_statement(statements: pd.DataFrame) -> str | None:
    """Which of the two main statements is absent, if the data has just one of them."""
    signs = {
        "balance sheet": ["total_assets"],
        "income statement": ["net_profit", "parent_profit"],
    }
    absent = [name for name, items in signs.items() if statements[items].isna().all(axis=None)]
    return absent[0] if len(absent) == 1 else None


def statement_findings(statements: pd.DataFrame) -> list[Finding]:
    """Accounting identities and changes of unit, in the annual reports."""
    annual = statements[statements["period_end"].dt.month == 12]
    annual = annual.set_index(["firm_id", annual["period_end"].dt.year]).sort_index()
    assets, liabilities = annual["total_assets"], annual["total_liabilities"]
    excesses = {
        "balance": (assets - liabilities - annual["equity"]).abs(),
        "parts": np.fmax(
            annual["current_assets"] - assets, annual["current_liabilities"] - liabilities
        ),
        "profit": (annual["pretax_profit"] - annual["income_tax"] - annual["net_profit"]).abs(),
    }
    size = np.log(assets[assets > 0])
    jumps = size.groupby(level="firm_id").diff().dropna().abs() > np.log(UNIT_JUMP)
    return [
        *(
            _finding(name, (excess / assets.abs()).dropna() > TOLERANCE, 0.01)
            for name, excess in excesses.items()
        ),
        _finding("unit_jump", jumps, 0.001),
    ]


def designations(
    events: pd.DataFrame, firms: pd.DataFrame, firm_years: pd.DataFrame
) -> pd.DataFrame:
    """Non-financial firms' events up to two years after the data ends.

    ``fiscal_year`` is the year before the event. ``covered`` says whether the firm has that year,
    or the data's last one if that is earlier.
    """
    table = events[events["kind"] == DESIGNATED].merge(firms[["firm_id", "exchange", "financial"]])
    table = table.assign(fiscal_year=table["date"].dt.year.astype("int64") - 1)
    first, last = firm_years["fiscal_year"].agg(["min", "max"])
    table = table[~table["financial"] & table["fiscal_year"].between(first, last + 1)]
    needed = [table["firm_id"], table["fiscal_year"].clip(upper=last)]
    known = pd.MultiIndex.from_frame(firm_years[KEY])
    covered = pd.MultiIndex.from_arrays(needed).isin(known)
    return table[[*KEY, "exchange"]].assign(covered=covered)


def coverage(firms: pd.DataFrame, firm_years: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """By fiscal year and exchange: firms ``at_risk``, next year's ``events``, those ``covered``."""
    rows = firm_years.merge(firms[["firm_id", "exchange"]], how="left")
    following = designations(events, firms, firm_years).assign(events=1)
    counts = pd.concat([rows, following]).fillna({"exchange": ""})
    columns = ["at_risk", "events", "covered"]
    counts[columns] = counts[columns].astype(float)
    return counts.groupby(["fiscal_year", "exchange"])[columns].sum().astype(int).reset_index()


def survivor_findings(
    firms: pd.DataFrame, firm_years: pd.DataFrame, events: pd.DataFrame, reported: pd.DataFrame
) -> list[Finding]:
    """Signs that failed firms, or their years under ST, were left out of the download.

    ``reported`` holds the firm-years that have an annual report.
    """
    following = designations(events, firms, firm_years).sort_values("fiscal_year", ascending=False)
    covered = following.set_index(KEY)["covered"]
    # A firm under ST goes on reporting. Elsewhere an event is often the firm's end.
    flagged = following[following["covered"] & following["exchange"].notna()]
    flagged = flagged[KEY].assign(fiscal_year=flagged["fiscal_year"] + 1)
    spells = pd.MultiIndex.from_frame(
        flagged[flagged["fiscal_year"].isin(firm_years["fiscal_year"])]
    )
    absent = pd.Series(~spells.isin(pd.MultiIndex.from_frame(reported[KEY])), spells)
    # In any real market, some of the firms of five years ago have since stopped reporting.
    latest, years = firm_years["fiscal_year"].max(), reported.groupby("firm_id")["fiscal_year"]
    stayed = (years.max() >= latest)[years.min() <= latest - 5]
    return [
        _finding("events_without_statements", ~covered, 0.05),
        _finding("st_years_missing", absent, 0.5),
        Finding("only_survivors", int(stayed.sum()), len(stayed), 0.995),
    ]


def label_findings(outcomes: pd.DataFrame) -> list[Finding]:
    """The firm-years after which the label source misses a year, with those years as examples."""
    if "unobserved_in" not in outcomes:
        return []
    years = outcomes["unobserved_in"].dropna().astype(int)
    return [Finding("label_gaps", len(years), len(outcomes), 0, year_spans(years.unique()))]


def _as_numbers(values: pd.Series, event: np.ndarray) -> np.ndarray:
    """A category stands for its rate of events. Text with too many values stands for nothing."""
    if not pd.api.types.is_numeric_dtype(values):
        if values.nunique() > MAX_CATEGORIES:
            return np.full(len(values), np.nan)
        values = pd.Series(event, values.index).groupby(values).transform("mean")
    return values.to_numpy(float, na_value=np.nan)


def _alone(numbers: np.ndarray, event: np.ndarray) -> float:
    """The AUC of one column where it is known, in its better direction."""
    known = ~np.isnan(numbers)
    events, healthy = numbers[known & event], np.sort(numbers[known & ~event])
    if min(len(events), len(healthy)) < _LEAST_EVENTS:
        return np.nan
    beaten = healthy.searchsorted(events, "left") + healthy.searchsorted(events, "right")
    auc = beaten.mean() / 2 / len(healthy)
    return float(max(auc, 1 - auc))


def column_profile(
    values: pd.DataFrame, labels: pd.Series, tested: np.ndarray | None = None
) -> pd.DataFrame:
    """By ``indicator``: the share ``missing``, also among events and the rest, and its AUC.

    ``auc`` is taken on the ``tested`` rows, by default all, and ``auc_all_years`` on all.
    """
    gaps, labelled = values.isna(), labels.notna().to_numpy()
    event = labels[labelled].to_numpy() == 1
    chosen = slice(None) if tested is None else tested[labelled]
    numbers = {name: _as_numbers(column, event) for name, column in values[labelled].items()}
    table = {
        "missing": gaps.mean(),
        "missing_events": gaps[labels == 1].mean(),
        "missing_healthy": gaps[labels == 0].mean(),
        "auc": {name: _alone(x[chosen], event[chosen]) for name, x in numbers.items()},
        "auc_all_years": {name: _alone(x, event) for name, x in numbers.items()},
    }
    return pd.DataFrame(table, values.columns, dtype=float).rename_axis("indicator").reset_index()


def _by_firm(values: pd.DataFrame, outcomes: pd.DataFrame) -> pd.Series:
    """For columns that never change within a firm: their AUC for its ever having an event.

    Most of such a firm's years are healthy, so by firm-year the leak can look like a good ratio.
    """
    by_firm = values.groupby(outcomes["firm_id"])
    ever = outcomes.groupby("firm_id")["designated_on"].count().to_numpy() > 0
    first = by_firm.first()
    constant = (by_firm.last().eq(first) | first.isna()).all() & (by_firm.count() > 1).any()
    names = [name for name in values.columns[constant] if by_firm[name].nunique().max() == 1]
    return pd.Series({n: _alone(_as_numbers(first[n], ever), ever) for n in names}, dtype=float)


def profile_indicators(
    indicators: pd.DataFrame,
    outcomes: pd.DataFrame,
    horizon: int,
    backtest: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The ``column_profile`` of the firm-years at risk, with ``auc_by_firm`` for the leak checks.

    With the ``backtest`` scores, ``auc`` is taken on its rows of that horizon, as a model's is.
    """
    values = outcomes[KEY].merge(indicators, how="left").drop(columns=KEY).set_axis(outcomes.index)
    tested = None
    if backtest is not None:
        scored = backtest.loc[backtest["horizon"] == horizon, KEY].drop_duplicates()
        scored = scored.astype(outcomes.dtypes[KEY])
        tested = pd.MultiIndex.from_frame(outcomes[KEY]).isin(pd.MultiIndex.from_frame(scored))
    profile = column_profile(values, label(outcomes, horizon), tested)
    return profile.assign(auc_by_firm=profile["indicator"].map(_by_firm(values, outcomes)))


def leak_findings(profile: pd.DataFrame) -> list[Finding]:
    """Columns that give the label away: by their values, their gaps, or the firms they mark."""
    table = profile[profile["missing"] < 1].set_index("indicator")
    among = table[["missing_events", "missing_healthy"]]
    most, least = among.max(axis=1), among.min(axis=1)
    aucs = {"too_predictive": "auc_all_years", "knows_the_end": "auc_by_firm"}
    return [
        *(
            _finding(check, table[auc].sort_values(ascending=False) > SUSPICIOUS_AUC, 0)
            for check, auc in aucs.items()
            if auc in table
        ),
        _finding("telling_gaps", (most >= GAP_SHARE) & (most > GAP_LIFT * least), 0),
    ]
