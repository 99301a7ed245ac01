"""The tables as a page, a workbook and LaTeX, and the data for Stata. Text stays text."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from functools import partial
from string import digits
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from forewarn.exhibits import Exhibit
from forewarn.replication import layout
from forewarn.reporting.figures import Chart, exhibit_chart, png, svg
from forewarn.reporting.palette import OTHERS

SIMULATED = "simulated"

_LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)
_CHINESE = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_SHEET_NAME_LENGTH, _STATA_NAME_LENGTH, _STATA_LABEL_LENGTH = 31, 32, 80
_STATA_RESERVED = "byte double float if in int long strL using with"


def _titled(text: str, simulated: bool) -> str:
    return f"{text} ({SIMULATED})" if simulated else text


class Booklet(NamedTuple):
    """Everything that is shown. ``notes`` are about the run as a whole."""

    exhibits: Sequence[Exhibit]
    notes: Sequence[str]
    simulated: bool

    def title(self, text: str) -> str:
        return _titled(text, self.simulated)

    @property
    def stamp(self) -> str:
        return SIMULATED if self.simulated else ""


def latex_escape(text: object) -> str:
    r"""
    >>> print(latex_escape("R&D_1 at 5%"))
    R\&D\_1 at 5\%
    """
    return str(text).translate(_LATEX)


def _template(name: str, **options: Any) -> Any:
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    return environment.get_template(name, globals={"layout": layout})


def _draw(exhibit: Exhibit, axes: Any) -> None:
    """A chart's note names what is drawn upwards. Once the colours run out, lines are dashed."""
    exhibit_chart(exhibit, str)(axes)
    axes.set_ylabel(exhibit.note)
    for line in axes.lines[len(OTHERS) + 1 :]:
        line.set_linestyle("--")
    axes.legend()


def _chart(exhibit: Exhibit) -> Chart:
    return partial(_draw, exhibit)


def to_html(booklet: Booklet) -> bytes:
    page = _template("replication.html", autoescape=True).render(
        booklet=booklet, svg=lambda exhibit: svg(_chart(exhibit), booklet.stamp)
    )
    return page.encode()


def to_latex(booklet: Booklet) -> bytes:
    """A zip of one file per table or figure, and a ``main.tex`` that takes them all in."""
    # Every value printed is escaped, so that a template cannot forget to.
    tex = partial(
        _template,
        finalize=latex_escape,
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
    )
    files: dict[str, str | bytes] = {}
    parts, exhibit_template = {}, tex("exhibit.tex")
    for number, exhibit in enumerate(booklet.exhibits, 1):
        name = f"{number:02}-" + re.sub("[^a-z0-9]+", "-", exhibit.title.lower())
        parts[name] = exhibit_template.render(booklet=booklet, exhibit=exhibit, name=name)
        if exhibit.chart:
            files[f"{name}.png"] = png([_chart(exhibit)], booklet.stamp)
    chinese = any(map(_CHINESE.search, [*parts.values(), *booklet.notes]))
    files["main.tex"] = tex("main.tex").render(booklet=booklet, names=parts, chinese=chinese)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in (
            files | {f"{name}.tex": text for name, text in parts.items()}
        ).items():
            # A ZipInfo carries a fixed date, so that the same tables make the same file.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _write_table(sheet: Any, table: pd.DataFrame, styles: dict[Any, Any]) -> None:
    """By the typed calls, because ``write`` takes some text for a formula."""
    for name, first, width in layout.groups(table):
        for column in range(first, first + width):
            sheet.write_string(3, column, name if column == first else "", styles["heading"])
    for at, (heading, is_number) in enumerate(
        zip(layout.headings(table), layout.numeric(table), strict=True)
    ):
        values = table.iloc[:, at].reset_index(drop=True)
        sheet.write_string(4, at, heading, styles["heading"])
        places = layout.decimals(values) if is_number else np.empty(0)
        for row, value in values.dropna().items():
            if is_number:
                sheet.write_number(row + 5, at, value, styles[places[row]])
            else:
                sheet.write_string(row + 5, at, str(value))
    shown = [layout.headings(table), *layout.cells(table)]
    for at, texts in enumerate(zip(*shown, strict=True)):
        sheet.set_column(at, at, min(max(map(len, texts)) + 3, 50))
    sheet.freeze_panes(5, 1)


def to_xlsx(booklet: Booklet) -> bytes:
    """A sheet of contents, then a sheet per table. A chart is given as its numbers."""
    import xlsxwriter

    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        styles: dict[Any, Any] = {
            n: book.add_format({"num_format": f"{0:.{n}f}".replace("0", "#,##0", 1)})
            for n in range(5)
        }
        styles["heading"] = book.add_format({"bold": True, "bottom": 1})
        bold, contents = book.add_format({"bold": True}), book.add_worksheet("Contents")
        contents.write_string(0, 0, booklet.title("Tables for a thesis"), bold)
        for row, note in enumerate(booklet.notes, 1):
            contents.write_string(row, 0, note)
        for number, exhibit in enumerate(booklet.exhibits, 1):
            name = re.sub(r"[^\w ,.-]", "", f"{number} {exhibit.title}")[
                :_SHEET_NAME_LENGTH
            ].strip()
            link = f"internal:'{name}'!A1"
            contents.write_url(len(booklet.notes) + 1 + number, 0, link, string=exhibit.title)
            sheet = book.add_worksheet(name)
            sheet.write_string(0, 0, booklet.title(exhibit.title), bold)
            sheet.write_string(1, 0, exhibit.note)
            _write_table(sheet, exhibit.table, styles)
    return stream.getvalue()


def stata_names(columns: Sequence[str]) -> list[str]:
    """Names that Stata takes, each once.

    >>> stata_names(["净利率 (%)", "2x", "in", "a b", "a_b"])
    ['净利率', 'v_2x', 'v_in', 'a_b', 'a_b_2']
    """
    names: list[str] = []
    for column in columns:
        stem = "_".join("".join(c if c.isalpha() or c in digits else " " for c in column).split())
        if not stem[:1].isalpha() or stem in _STATA_RESERVED.split():
            stem = f"v_{stem}"
        name, copy = stem[:_STATA_NAME_LENGTH], 1
        while name in names:
            copy += 1
            name = f"{stem[: _STATA_NAME_LENGTH - len(str(copy)) - 1]}_{copy}"
        names.append(name)
    return names


def to_stata(table: pd.DataFrame, title: str, simulated: bool, labels: Mapping[str, str]) -> bytes:
    """Stata 14's format, which holds Chinese. Each variable is labelled with its full name."""
    # Stata's xtset needs a number for the firm.
    number = pd.Series(
        pd.factorize(table["firm_id"], sort=True)[0] + 1, table.index, name="firm_no"
    )
    table = pd.concat([number, table], axis=1)
    names = stata_names(list(table))
    full = {
        name: labels.get(column, column)[:_STATA_LABEL_LENGTH]
        for name, column in zip(names, table, strict=True)
    }
    table = table.set_axis(names, axis=1)
    text = table.select_dtypes(["str", "object"]).fillna("").astype(object)
    stream = io.BytesIO()
    table.assign(**text).to_stata(
        stream,
        write_index=False,
        version=118,
        data_label=_titled(title, simulated),
        variable_labels=full,
    )
    return stream.getvalue()
