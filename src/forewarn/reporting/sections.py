"""The report's sections. Tables are given under their names in the catalog."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import yaml

from forewarn.columns import FINANCIAL, Column
from forewarn.evaluation.folds import headline
from forewarn.exhibits import Exhibit
from forewarn.indicators import INDICATORS
from forewarn.reporting import cells
from forewarn.reporting.exposure import exposure
from forewarn.reporting.figures import Charts, exhibit_chart
from forewarn.reporting.firm_views import FirmViews
from forewarn.reporting.page import Page, Section
from forewarn.reporting.topics import needs_an_exchange
from forewarn.reporting.what_if import AMOUNTS
from forewarn.reporting.words import NOTHING, chance, in_yuan
from forewarn.watchlist.edition import Edition

# Parameters that say where and how a run was carried out, and nothing about its result.
_UNSHOWN = {"input_dir", "output_dir", "n_jobs", "cluster", "download", "replicate", "own"}
_SCORE_SETTINGS = {"scoring_date", "alerts", "report", "score", "sources", "indicators"}


def watchlist(page: Page, views: FirmViews, portfolio: bool) -> Section:
    """The lists of firms, and the page that a click on one opens. A flat table has neither."""
    if not page.edition.data.dated:
        return Section(name="watchlist", body="")
    return page.section(
        "watchlist",
        watchlist=views.watchlist,
        set_apart=views.set_apart,
        changes=views.changes,
        listed=views.listed,
        portfolio=portfolio,
        exposure=exposure(views.watchlist, views.set_apart, page.words),
        packed=views.packed(page),
    )


def what_if(page: Page, what_if: pd.DataFrame, firms: pd.DataFrame) -> Section:
    """Each changed firm before and after, side by side."""
    words = page.words
    writers: dict[str, Callable[[Any], str]] = {
        "risk": chance,
        "alert": lambda alert: words("yes" if alert else "no"),
        "status": words.status,
        **dict.fromkeys(AMOUNTS, partial(words.money, in_yuan=in_yuan(firms))),
    }
    cases = []
    for firm_id, rows in what_if.groupby("firm_id", sort=False):
        measures = rows.drop(columns=["firm_id", "name", "case"]).dropna(axis=1, how="all")
        written = [
            [words(f"column_{name}"), *values.map(writers.get(name, str), "ignore").fillna(NOTHING)]
            for name, values in measures.astype(object).items()
        ]
        cases.append(
            {"title": " ".join([*rows["name"].dropna()[:1], firm_id]), "measures": written}
        )
    return page.section("what_if", cases=cases)


def _record(slice_metrics: pd.DataFrame) -> dict[str, Any]:
    """The whole record, and its years."""
    years = slice_metrics.loc[slice_metrics["slice"] == "year", "group"]
    return {
        "record": slice_metrics[slice_metrics["slice"] == "all"].iloc[0].to_dict(),
        "years": "–".join(dict.fromkeys([years.min(), years.max()])),
    }


def _standing(rivals: pd.DataFrame) -> dict[str, list[str]]:
    """The rivals by what the paired interval of average precision says of the first row."""
    others = rivals.iloc[1:]
    better = others["lead_average_precision_low"] > 0
    worse = others["lead_average_precision_high"] < 0
    groups = {"better": better, "level": ~better & ~worse, "worse": worse}
    return {key: list(others.loc[held, "model"]) for key, held in groups.items() if held.any()}


def track_record(
    page: Page, *, rival_metrics: pd.DataFrame, lineup: pd.DataFrame, **tables: pd.DataFrame
) -> Section:
    """How a training run's lists did, beside the rivals'."""
    inputs, leader = lineup.set_index("model")["inputs"], rival_metrics["model"].iloc[0]
    rivals = rival_metrics.assign(inputs=rival_metrics["model"].map(inputs))
    return page.section(
        "validation",
        **tables,
        **_record(tables["slice_metrics"]),
        rival_metrics=rivals,
        leader=leader,
        standing=_standing(rivals),
        own_inputs=inputs[page.edition.members].max(),
        charts=Charts(page.words, leader, rivals["model"]),
    )


def saved_record(
    page: Page, slice_metrics: pd.DataFrame, grade_tests: pd.DataFrame, trained_in: str
) -> Section:
    """How a saved model's lists did in the backtest of the run that it was ``trained_in``."""
    record = _record(slice_metrics) if len(slice_metrics) else {"record": None}
    tables = {"slice_metrics": slice_metrics, "grade_tests": grade_tests}
    section = page.section("saved_record", **tables, **record, trained_in=trained_in)
    return section.model_copy(update={"name": "validation"})


def models(page: Page, *, metrics: pd.DataFrame, **tables: pd.DataFrame) -> Section:
    """Every model at every horizon."""
    best = metrics.groupby("model")["average_precision"].mean().sort_values(ascending=False)
    return page.section(
        "models",
        **tables,
        **_record(tables["slice_metrics"]),
        metrics=metrics,
        lead_horizon=headline(list(metrics["horizon"]), page.edition.st_event),
        charts=Charts(page.words, page.edition.model, list(best.index)),
    )


def drivers(page: Page, importance: pd.DataFrame) -> Section:
    """Groups and indicators by weight, and the user's own indicators again."""
    words, by_indicator = page.words, importance["level"] == "indicator"
    table, groups = importance[by_indicator], importance[~by_indicator]
    columns = table["name"].map(Column.parse)
    weights = table.assign(
        name=table["name"].map(words.name),
        group=[words.group(group) for group in words.groups(table["name"]).values()],
        own=[c.feature_set == FINANCIAL and c.name not in INDICATORS for c in columns],
    )
    return page.section(
        "drivers", weights=weights, groups=groups.assign(name=groups["name"].map(words.group))
    )


def _covered(
    coverage: pd.DataFrame, slice_metrics: pd.DataFrame, edition: Edition
) -> dict[str, int]:
    """The ``events`` from the backtest's ``first`` to its ``last`` year, and those ``covered``."""
    years = slice_metrics.loc[slice_metrics["slice"] == "year", "group"].astype(int)
    first, last = (max(edition.ranked_by[end], 1) - 1 for end in (0, -1))
    rows = coverage[coverage["fiscal_year"].between(years.min() + first, years.max() + last)]
    span = {"first": rows["fiscal_year"].min() + 1, "last": rows["fiscal_year"].max() + 1}
    return rows[["events", "covered"]].sum().to_dict() | span


def data(page: Page, **tables: pd.DataFrame) -> Section:
    """The checks, the drift and the files. With a ``coverage``, also the way to the sample."""
    context: dict[str, Any] = {"validated": "coverage" in tables}
    if context["validated"]:
        context["covered"] = _covered(tables["coverage"], tables["slice_metrics"], page.edition)
    if not page.edition.st_event:
        for name in tables.keys() & {"column_profile", "drift"}:
            foreign = tables[name]["indicator"].map(needs_an_exchange).astype(bool)
            tables[name] = tables[name][~foreign]
    return page.section("data", **tables, **context)


def _settings(parameters: Mapping[str, Any], edition: Edition, models: Sequence[str]) -> str:
    """``models`` are those that this run trained, if it trained any."""
    idle = _UNSHOWN | {"rules" * (not edition.st_event), "demo" * (not edition.simulated)}
    shown = {key: value for key, value in parameters.items() if key not in idle}
    if models:
        shown["models"] = {name: entry for name, entry in shown["models"].items() if name in models}
    else:
        shown = {key: value for key, value in shown.items() if key in _SCORE_SETTINGS}
    return yaml.safe_dump(shown, allow_unicode=True, sort_keys=False, default_flow_style=None)


def card(page: Page, run: Mapping[str, Any], **tables: pd.DataFrame) -> Section:
    """The model card. A training run adds its ``lineup``, ``coverage`` and ``slice_metrics``."""
    trained = list(tables["lineup"]["model"]) if tables else []
    return page.section(
        "card",
        run=run,
        trained=trained,
        covered=tables and _covered(tables["coverage"], tables["slice_metrics"], page.edition),
        settings=_settings(run["parameters"], page.edition, trained),
    )


def _exhibit(page: Page, exhibit: Exhibit) -> dict[str, Any]:
    words = page.words

    def translate(english: Any) -> str:
        text = str(english)
        if text in words.indicators:
            return words.name(text)
        return exhibit.chinese.get(text, words.phrase(text)) if words.language == "zh" else text

    charted = exhibit.chart and len(exhibit.table)
    return {
        "title": translate(exhibit.title),
        "note": translate(exhibit.note),
        "figure": page.draw(exhibit_chart(exhibit, translate)) if charted else None,
        "table": None if charted else cells.free_table(exhibit.table, translate),
    }


def appendix(page: Page, exhibits: Sequence[Exhibit]) -> Section:
    return page.section("appendix", exhibits=[_exhibit(page, exhibit) for exhibit in exhibits])
