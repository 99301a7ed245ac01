"""How the watchlist did in past years, ranked and cut off as it would have been shown."""

import numpy as np
import pandas as pd

from forewarn.evaluation.metrics import AlertConfig, FirmBootstrap, alerts, compare_models
from forewarn.evaluation.validation import per_repeat
from forewarn.indicators.reports import scoring_dates
from forewarn.tables import KEY

# Stands for whichever model was on the watchlist in each year.
AS_SHOWN = "as_shown"
# Beyond those with the most events, industries with few are pooled: their figures would be noise.
LEAST_INDUSTRIES, LEAST_EVENTS = 5, 10
OTHERS = "others"
SIZES = ["smallest", "small", "large", "largest"]
LOOK_BACK = 3
# Lists and designations both cluster around one day of the year, so the limits lie half-way.
LEADS = {"under_6": 6, "under_18": 18, "under_30": 30, "over_30": np.inf}
NEVER = "never"
MISSES = 10
_DAYS_A_MONTH = 365.25 / 12


def with_alerts(ranked: pd.DataFrame, config: AlertConfig) -> pd.DataFrame:
    """The backtest's lists, each row with its ``alert`` and the share of its list that it beat."""
    lists = ranked[ranked["reported"]]
    cross_section = [lists["model"], lists["fiscal_year"]]
    return lists.assign(
        alert=alerts(lists["probability"], cross_section, config),
        # Not from the percentile, by which a large tie is wholly in or wholly out.
        top_tenth=alerts(lists["probability"], cross_section, AlertConfig(capacity=0.1)),
        percentile=lists["probability"].groupby(cross_section).rank(pct=True),
    ).reset_index(drop=True)


def with_next_event(lists: pd.DataFrame, outcomes: pd.DataFrame, scoring_date: str) -> pd.DataFrame:
    """Adds ``designated_on``, the ``months`` until then, and ``lists_left`` with this one."""
    table = lists.merge(outcomes[[*KEY, "designated_on"]], on=KEY, how="left")
    day = table["designated_on"]
    before_that_years_list = day.dt.month * 100 + day.dt.day <= int(scoring_date.replace("-", ""))
    return table.assign(
        months=(day - scoring_dates(table["fiscal_year"], scoring_date)).dt.days / _DAYS_A_MONTH,
        lists_left=day.dt.year - table["fiscal_year"] - before_that_years_list,
    )


def _slices(rows: pd.DataFrame, firms: pd.DataFrame, indicators: pd.DataFrame) -> pd.DataFrame:
    """For each way of dividing the firms, every row's group. Missing where the data cannot say."""
    facts = rows[KEY].merge(indicators[[*KEY, "size", "earlier_spells", "tests_failed"]], "left")
    facts = facts.merge(firms[["firm_id", "industry", "board"]], "left").set_axis(rows.index)
    events = rows["label"].groupby(facts["industry"]).sum().loc[lambda count: count > 0]
    named = events.nlargest(max(LEAST_INDUSTRIES, (events >= LEAST_EVENTS).sum())).index
    industry = facts["industry"].where(facts["industry"].isin(named), OTHERS)
    size = facts["size"].groupby(rows["fiscal_year"]).rank(pct=True)
    return pd.DataFrame(
        {
            "year": rows["fiscal_year"].astype("str"),
            "size": pd.cut(size, np.linspace(0, 1, len(SIZES) + 1), labels=SIZES),
            "industry": pd.Categorical(industry, named.union([OTHERS], sort=False)),
            "board": facts["board"],
            "history": facts["earlier_spells"].clip(upper=1).map({0: "first_time", 1: "relapse"}),
            "triggers": facts["tests_failed"].clip(upper=1).map({0: "none_met", 1: "some_met"}),
        },
        rows.index,
    )


def measure_slices(
    lists: pd.DataFrame, firms: pd.DataFrame, indicators: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """Every measure for each ``group`` of each ``slice``. The slice "all" is the whole record."""
    rows = lists.dropna(subset="label")
    slices = _slices(rows, firms, indicators)
    slices = slices.loc[:, (slices.nunique() > 1) | (slices.columns == "year")].assign(all="all")
    bootstrap = FirmBootstrap(rows["firm_id"], seed)
    tables = [
        compare_models(rows.assign(group=groups), ["group"], bootstrap).assign(slice=name)
        for name, groups in slices.items()
    ]
    return per_repeat(pd.concat(tables, ignore_index=True).drop(columns="model"), rows)


def measure_rivals(lists: pd.DataFrame, leader: str, seed: int) -> pd.DataFrame:
    """The leader's lists, then the others' from the best down, with each top tenth's catch."""
    rows = lists.dropna(subset="label")
    table = compare_models(rows, ["horizon"], FirmBootstrap(rows["firm_id"], seed), leader)
    table = table.sort_values("average_precision", ascending=False, kind="stable")
    table = table.sort_values("model", key=lambda m: m != leader, kind="stable", ignore_index=True)
    events = rows[rows["label"] == 1]
    top_tenth = events.groupby("model")["top_tenth"].mean()
    return per_repeat(table, rows).assign(top_tenth=table["model"].map(top_tenth))


def first_warnings(lists: pd.DataFrame) -> pd.DataFrame:
    """Events by the ``lead`` of the first alert before them, with its median in ``months``.

    Only events whose last ``LOOK_BACK`` lists all lie in the backtest count, as a warning before
    its first year could not be seen. A shorter backtest looks back as far as it goes.
    """
    years = lists["fiscal_year"]
    depth = min(LOOK_BACK, years.nunique())
    last_list = years + lists["lists_left"] - 1
    in_view = last_list.between(years.min() + depth - 1, years.max())
    rows = lists[in_view & lists["lists_left"].between(1, depth)]
    warned = rows["months"].where(rows["alert"])
    months = warned.groupby([rows["firm_id"], rows["designated_on"]]).max()
    lead = pd.cut(months, [0, *LEADS.values()], labels=list(LEADS)).astype("str").fillna(NEVER)
    table = months.groupby(lead).agg(events="size", months="median")
    in_reach = list(LEADS)[: depth + 1]
    table = table.reindex(pd.Index([*reversed(in_reach), NEVER], name="lead"))
    counts = table["events"].fillna(0).astype(int)
    return table.assign(events=counts, share=counts / counts.sum(), lists=depth).reset_index()


def worst_misses(lists: pd.DataFrame, firms: pd.DataFrame) -> pd.DataFrame:
    """The events that no alert covered, from the firm that looked safest."""
    missed = lists[(lists["label"] == 1) & ~lists["alert"]].sort_values(["percentile", *KEY])
    worst = missed.drop_duplicates("firm_id").head(MISSES)
    columns = [*KEY, "probability", "percentile", "designated_on"]
    return worst[columns].merge(firms[["firm_id", "name", "industry"]], how="left")
