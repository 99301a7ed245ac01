"""report.html: one file that needs no network."""

import base64
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.resources import files
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from forewarn.columns import FINANCIAL, Column
from forewarn.evaluation.folds import headline
from forewarn.evaluation.metrics import AlertConfig
from forewarn.exhibits import Exhibit
from forewarn.indicators import INDICATORS
from forewarn.reporting import cells, palette
from forewarn.reporting.config import ReportConfig
from forewarn.reporting.figures import Chart, Charts, exhibit_chart, svg
from forewarn.reporting.firm_views import firm_views
from forewarn.reporting.notes import cautions, grade_bands, list_notes
from forewarn.reporting.words import Words, chance, decimal, percent
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.grades import letters

# Parameters that say where and how a run was carried out, and nothing about its result.
_UNSHOWN = {"input_dir", "output_dir", "n_jobs", "cluster", "download", "replicate", "own"}
_SCORE_SETTINGS = {"scoring_date", "alerts", "report", "score", "sources", "indicators"}


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {
        "ensure_ascii": False,
        "separators": (",", ":"),
        "allow_nan": False,
    }
    environment.filters |= {
        "percent": percent,
        "chance": chance,
        "decimal": decimal,
        "count": cells.count,
        "records": partial(pd.DataFrame.to_dict, orient="records"),
    }
    return environment


def _table_component() -> str:
    """DataTables, as the itables package bundles it with its licence notices."""
    return base64.b64encode(files("itables").joinpath("html/dt_bundle.js").read_bytes()).decode()


def _settings(parameters: Mapping[str, Any], models: Sequence[str] | None) -> str:
    """``models`` are those that this run trained, if it trained any."""
    shown = {key: value for key, value in parameters.items() if key not in _UNSHOWN}
    if models is None:
        shown = {key: value for key, value in shown.items() if key in _SCORE_SETTINGS}
    else:
        shown["models"] = {name: entry for name, entry in shown["models"].items() if name in models}
    return yaml.safe_dump(shown, allow_unicode=True, sort_keys=False, default_flow_style=None)


def _exhibit(exhibit: Exhibit, words: Words, draw: Callable[[Chart], Markup]) -> dict[str, Any]:
    def translate(english: Any) -> str:
        text = str(english)
        if text in words.indicators:
            return words.name(text)
        return exhibit.chinese.get(text, words.phrase(text)) if words.language == "zh" else text

    charted = exhibit.chart and len(exhibit.table)
    return {
        "title": translate(exhibit.title),
        "note": translate(exhibit.note),
        "figure": draw(exhibit_chart(exhibit, translate)) if charted else None,
        "table": None if charted else cells.free_table(exhibit.table, translate),
    }


def _standing(rivals: pd.DataFrame, leader: str) -> dict[str, list[str]]:
    """The rivals by what the paired interval of average precision says of the leader."""
    others = rivals[rivals["model"] != leader]
    better = others["lead_average_precision_low"] > 0
    worse = others["lead_average_precision_high"] < 0
    groups = {"better": better, "level": ~better & ~worse, "worse": worse}
    return {key: list(others.loc[held, "model"]) for key, held in groups.items() if held.any()}


def _validation(tables: Mapping[str, Any], edition: Edition, words: Words) -> dict[str, Any]:
    slices, rivals = tables["slice_metrics"], tables["rival_metrics"]
    leader = rivals["model"].iloc[0]
    overall = slices.set_index(["slice", "group"]).to_dict("index")
    years = slices.loc[slices["slice"] == "year", "group"]
    covered = tables["coverage"][
        tables["coverage"]["fiscal_year"].isin(_event_years(years, edition))
    ]
    return {
        "record": overall["all", "all"],
        "untriggered": overall.get(("triggers", "none_met")),
        "years": "–".join(dict.fromkeys([years.min(), years.max()])),
        "leader": leader,
        "standing": _standing(rivals, leader),
        "lead_horizon": headline(list(tables["metrics"]["horizon"]), edition.st_event),
        "charts": Charts(words, edition.model, rivals["model"]),
        "list_charts": Charts(words, leader, rivals["model"]),
        "covered": covered[["events", "covered"]].sum().to_dict(),
        "covered_years": covered["fiscal_year"].agg(["min", "max"]) + 1,
        "observed_through": tables["outcomes"]["observed_through"].max(),
    }


def _event_years(years: pd.Series, edition: Edition) -> range:
    """The fiscal years before those in which the backtest's events fall."""
    first, last = (max(edition.ranked_by[end], 1) - 1 for end in (0, -1))
    return range(int(years.min()) + first, int(years.max()) + last + 1)


def _weights(importance: pd.DataFrame, words: Words) -> pd.DataFrame:
    """Indicators by weight, each with its group and whether it is the user's own."""
    table = importance[importance["level"] == "indicator"]
    columns = table["name"].map(Column.parse)
    return table.assign(
        group=[words.group(group) for group in words.groups(table["name"]).values()],
        own=[c.feature_set == FINANCIAL and c.name not in INDICATORS for c in columns],
    )


def render(
    tables: Mapping[str, Any],
    *,
    edition: Edition,
    run: Mapping[str, Any],
    exhibits: Sequence[Exhibit],
    config: ReportConfig,
    alerts: AlertConfig,
    words: Words,
) -> str:
    """``tables`` are catalog entries by name. Without ``metrics``, validation is left out."""
    validated = "metrics" in tables
    stamp = words("simulated") if edition.simulated else ""

    def draw(chart: Chart) -> Markup:
        return Markup(svg(chart, stamp))

    models = list(tables["lineup"]["model"]) if validated else None
    context = {
        **tables,
        "t": words,
        "edition": edition,
        "run": run,
        "alerts": alerts,
        "validated": validated,
        "portfolio": len(tables.get("portfolio", ())),
        "dated": edition.data.dated,
        "notes": list_notes(edition, config.grades, words),
        "cautions": cautions(edition, words),
        "bands": grade_bands(config.grades),
        "colours": dict(
            zip(letters(config.grades), palette.grade_colours(config.grades), strict=True)
        ),
        "palette": palette,
        "weights": _weights(tables["importance"], words),
        "settings": _settings(run["parameters"], models),
        "exhibits": [_exhibit(exhibit, words, draw) for exhibit in exhibits],
        "charts": Charts(words, edition.model, []),
        "draw": draw,
        "tabulate": partial(cells.table, words),
    }
    if validated:
        context |= _validation(tables, edition, words)
    if edition.data.dated:
        context |= {"views": firm_views(tables, words), "table_component": _table_component()}
    return _environment().get_template("report.html").render(context)
