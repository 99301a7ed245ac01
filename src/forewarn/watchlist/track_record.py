"""How the watchlist did in past years, ranked and cut off as it would have been shown.

Only forecasts are measured. A firm that had failed a test, or was overdue, needed no model.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forewarn.evaluation.metrics import AlertConfig, FirmBootstrap, alert_shares, compare_models
from forewarn.evaluation.validation import curves, measurable, per_repeat
from forewarn.indicators.reports import scoring_dates
from forewarn.panel.status import FORECAST
from forewarn.tables import KEY
from forewarn.watchlist.grades import jeffreys_tests, migration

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
# A firm that ties for the last alerts counts as warned if it has this share of one.
_SURE = 0.5


def with_alerts(ranked: pd.DataFrame, config: AlertConfig) -> pd.DataFrame:
    """The backtest's lists, each forecast with its ``alert`` and the share of them that it beat.

    As on the day, a forecast that is ``warned`` by a fact is an alert whatever its risk.
    """
    lists = ranked[ranked["reported"]].reset_index(drop=True)
    risk = lists["probability"].where(lists["status"] == FORECAST)
    cross_section, warned = [lists["model"], lists["fiscal_year"]], lists["warned"] & risk.notna()
    return lists.assign(
        alert=alert_shares(risk, cross_section, config).mask(warned, 1),
        top_tenth=alert_shares(risk, cross_section, AlertConfig(capacity=0.1)),
        percentile=risk.groupby(cross_section).rank(pct=True),
    )


def judged(lists: pd.DataFrame) -> pd.DataFrame:
    """The forecasts whose outcome is known."""
    return lists[(lists["status"] == FORECAST) & lists["label"].notna()]


def year_only(dates: pd.Series) -> pd.Series:
    """Whether each event is known only to the year, and so was dated 31 December."""
    return dates.dt.is_year_end


def with_next_event(lists: pd.DataFrame, outcomes: pd.DataFrame, scoring_date: str) -> pd.DataFrame:
    """Adds ``designated_on``, the ``months`` until then, and ``lists_left`` with this one.

    Where most events are known only to the year, there are no months.
    """
    table = lists.merge(outcomes[[*KEY, "designated_on"]], on=KEY, how="left")
    day = table["designated_on"]
    before_that_years_list = day.dt.month * 100 + day.dt.day <= int(scoring_date.replace("-", ""))
    scored_on = scoring_dates(table["fiscal_year"], scoring_date)
    days = (day - scored_on).dt.days
    return table.assign(
        scored_on=scored_on,
        months=days / _DAYS_A_MONTH if year_only(day.dropna()).mean() < 0.5 else np.nan,
        lists_left=day.dt.year - table["fiscal_year"] - before_that_years_list,
    )


def _slices(rows: pd.DataFrame, firms: pd.DataFrame, indicators: pd.DataFrame) -> pd.DataFrame:
    """For each way of dividing the firms, every row's group. Missing where the data cannot say."""
    facts = rows[KEY].merge(indicators[[*KEY, "size", "earlier_spells"]], "left")
    facts = facts.merge(firms[["firm_id", "industry", "board"]], "left").set_axis(rows.index)
    events = rows["label"].groupby(facts["industry"]).sum().loc[lambda count: count > 0]
    named = events.nlargest(max(LEAST_INDUSTRIES, (events >= LEAST_EVENTS).sum())).index
    industry = facts["industry"].where(facts["industry"].isin(named), OTHERS)
    size = facts["size"].groupby(rows["fiscal_year"]).rank(pct=True)
    slices = pd.DataFrame(
        {
            "size": pd.cut(size, np.linspace(0, 1, len(SIZES) + 1), labels=SIZES),
            "industry": pd.Categorical(industry, named.union([OTHERS], sort=False)),
            "board": facts["board"],
            "history": facts["earlier_spells"].clip(upper=1).map({0: "first_time", 1: "relapse"}),
        },
        rows.index,
    )
    return slices.loc[:, slices.nunique() > 1]


def _notice(rows: pd.DataFrame) -> pd.DataFrame:
    """The slice without the events of a list's first week, if the rows show any."""
    at_once = (rows["label"] == 1) & (rows["months"] * _DAYS_A_MONTH < 7.5)
    return pd.DataFrame({"notice": at_once.map({False: "over_a_week"})} if at_once.any() else {})


def measure_slices(
    lists: pd.DataFrame, seed: int, slices: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Every measure for each ``group`` of each ``slice``, which are "year" and any ``slices``.

    The slice "all" is the whole record. "facts" counts the rows that were no forecasts, by status.
    """
    rows = judged(lists)
    groups = {"year": rows["fiscal_year"].astype("str"), "all": "all"}
    groups |= {} if slices is None else dict(slices.items())
    bootstrap = FirmBootstrap(rows["firm_id"], seed)
    tables = [
        compare_models(rows.assign(group=group), ["group"], bootstrap).assign(slice=name)
        for name, group in groups.items()
    ]
    labels = lists[lists["status"] != FORECAST].dropna(subset="label").groupby("status")["label"]
    facts = labels.agg(rows="size", events="sum").reset_index(names="group").assign(slice="facts")
    return per_repeat(pd.concat([*tables, facts], ignore_index=True).drop(columns="model"), rows)


def measure_rivals(lists: pd.DataFrame, leader: str, seed: int) -> pd.DataFrame:
    """The leader's lists, then the others' from the best down, with each top tenth's catch."""
    rows = judged(lists)
    table = compare_models(rows, ["horizon"], FirmBootstrap(rows["firm_id"], seed), leader)
    table = table.sort_values("average_precision", ascending=False, kind="stable")
    table = table.sort_values("model", key=lambda m: m != leader, kind="stable", ignore_index=True)
    events = rows[rows["label"] == 1]
    top_tenth = events.groupby("model")["top_tenth"].mean()
    return per_repeat(table, rows).assign(top_tenth=table["model"].map(top_tenth))


def first_warnings(lists: pd.DataFrame) -> pd.DataFrame:
    """Events by the ``lead`` of the first alert before them, with its median in ``months``.

    Only events whose last ``LOOK_BACK`` lists all lie in the backtest count, as a warning before
    its first year could not be seen. A shorter backtest looks back as far as it goes. Without
    months, the lead is counted in lists.
    """
    years = lists["fiscal_year"]
    depth = min(LOOK_BACK, years.nunique())
    last_list = years + lists["lists_left"] - 1
    in_view = last_list.between(years.min() + depth - 1, years.max())
    rows = lists[in_view & lists["lists_left"].between(1, depth)]
    warned = rows[["months", "lists_left"]].where(rows["alert"] >= _SURE, axis=0)
    first = warned.groupby([rows["firm_id"], rows["designated_on"]]).max()
    if lists["months"].notna().any():
        in_reach = list(LEADS)[: depth + 1]
        lead = pd.cut(first["months"], [0, *LEADS.values()], labels=list(LEADS))
    else:
        in_reach = [f"list_{left}" for left in range(1, depth + 1)]
        lead = first["lists_left"].map(dict(enumerate(in_reach, 1)))
    lead = lead.astype("str").fillna(NEVER)
    table = first["months"].groupby(lead).agg(events="size", months="median")
    table = table.reindex(pd.Index([*reversed(in_reach), NEVER], name="lead"))
    counts = table["events"].fillna(0).astype(int)
    return table.assign(events=counts, share=counts / counts.sum(), lists=depth).reset_index()


def worst_misses(lists: pd.DataFrame, firms: pd.DataFrame, names: pd.DataFrame) -> pd.DataFrame:
    """The events that no alert covered, from the firm that looked safest, by its name back then."""
    rows = judged(lists)
    missed = rows[(rows["label"] == 1) & (rows["alert"] < _SURE)].sort_values(["percentile", *KEY])
    worst = missed.drop_duplicates("firm_id").head(MISSES)
    then = worst.merge(names).query("date <= scored_on").sort_values("date", kind="stable")
    columns = [*KEY, "probability", "percentile", "designated_on"]
    table = worst[columns].merge(firms[["firm_id", "name", "industry"]], how="left")
    dated = table["firm_id"].map(then.groupby("firm_id")["name"].last()).astype("str")
    return table.assign(name=dated.fillna(table["name"]))


def compare_lists(
    shown: pd.DataFrame, rankings: pd.DataFrame, config: AlertConfig, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``measure_rivals`` and the capture curves of every model's lists.

    The lists as shown come first. They go by their model's name if it never changed.
    """
    models = shown.loc[shown["reported"], "model"].unique()
    leader = models[0] if len(models) == 1 else AS_SHOWN
    everyone = pd.concat([shown.assign(model=leader), rankings[rankings["model"] != leader]])
    rows = measurable(judged(with_alerts(everyone, config)))
    return measure_rivals(rows, leader, seed), curves(rows, "percentile")


def recall_record(
    past: pd.DataFrame, limits: Sequence[float], config: AlertConfig, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The years' measures and the grades' tests of a saved model's lists. Empty if it kept none."""
    if past.empty:
        return pd.DataFrame({"slice": []}, dtype="str"), pd.DataFrame({"grade": []}, dtype="str")
    lists = with_alerts(past.assign(model=AS_SHOWN), config)
    rows = judged(lists)
    return measure_slices(lists, seed, _notice(rows)), jeffreys_tests(rows, limits)


def review_lists(
    lists: pd.DataFrame,
    firms: pd.DataFrame,
    names: pd.DataFrame,
    indicators: pd.DataFrame,
    limits: Sequence[float],
    seed: int,
) -> dict[str, pd.DataFrame]:
    """The tables of the track record by name, from one model's lists ``with_next_event``."""
    rows = measurable(judged(lists))
    slices = _slices(rows, firms, indicators).join(_notice(rows))
    return {
        "slice_metrics": measure_slices(lists, seed, slices),
        "grade_tests": jeffreys_tests(rows, limits),
        "grade_migration": migration(lists, limits),
        "first_warnings": first_warnings(lists),
        "worst_misses": worst_misses(lists, firms, names),
    }
