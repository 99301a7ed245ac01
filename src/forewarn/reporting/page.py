"""report.html: one file that needs no network, put together from sections."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from forewarn.config import Config
from forewarn.evaluation.metrics import AlertConfig
from forewarn.reporting import cells, palette
from forewarn.reporting.config import ReportConfig
from forewarn.reporting.figures import Chart, svg
from forewarn.reporting.notes import cautions, grade_bands, list_notes
from forewarn.reporting.words import Words, chance, decimal, percent
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.grades import letters


class Section(Config):
    """A part of the page as HTML, and what it adds to the first screen. Any may be empty."""

    name: str
    body: str
    answer: str = ""
    remarks: str = ""
    tiles: str = ""

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": percent,
        "chance": chance,
        "decimal": decimal,
        "count": cells.count,
        "records": partial(pd.DataFrame.to_dict, orient="records"),
    }
    return environment


@dataclass(frozen=True)
class Page:
    """What every section of one report is written for."""

    edition: Edition
    config: ReportConfig
    alerts: AlertConfig
    words: Words

    def draw(self, chart: Chart) -> Markup:
        return Markup(svg(chart, self.words("simulated") if self.edition.simulated else ""))

    def _module(self, template: str, context: dict[str, Any]) -> Any:
        edition, words, grades = self.edition, self.words, self.config.grades
        shared = {
            "t": words,
            "edition": edition,
            "alerts": self.alerts,
            "dated": edition.data.dated,
            "notes": list_notes(edition, grades, words),
            "cautions": cautions(edition, words),
            "bands": grade_bands(grades),
            "draw": self.draw,
            "tabulate": partial(cells.table, words),
        }
        ui = _environment().get_template("parts.html").make_module(shared)
        return _environment().get_template(template).make_module(shared | context | {"ui": ui})

    def section(self, name: str, /, **context: Any) -> Section:
        """The template of that name, which may also set ``answer``, ``remarks`` and ``tiles``."""
        module = self._module(f"{name}.html", context)
        extras = {
            part: getattr(module, part, "").strip() for part in ("answer", "remarks", "tiles")
        }
        return Section(name=name, body=str(module).strip(), **extras)

    def whole(self, sections: Sequence[Section]) -> str:
        grades = self.config.grades
        colours = dict(zip(letters(grades), palette.grade_colours(grades), strict=True))
        context = {"sections": sections, "palette": palette, "colours": colours}
        return str(self._module("report.html", context))
