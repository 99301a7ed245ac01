"""A booklet of tables, and its files. Text stays text in each of them."""

import io
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
lazy import xlsxwriter

from forewarn.errors import ForewarnError
from forewarn.exhibits import Exhibit
from forewarn.reporting.config import Language
from forewarn.reporting.figures import exhibit_chart, png, svg
from forewarn.reporting.palette import OTHERS
from forewarn.reporting.words import Words
from forewarn.research.booklet import layout
lazy from forewarn.research.booklet.word import write_document

_LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "²": r"\textsuperscript{2}",
    }
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)
_CHINESE = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_SHEET_NAME_LENGTH = 31


@dataclass(frozen=True)
class Booklet:
    """Tables and charts with their notes, in one language.

    Attributes
    ----------
    title
    exhibits
        Tables are in the booklet's language. A chart's labels are in English, and are translated
        wherever the reader's own fonts draw them.
    notes
        What holds for all of the tables.
    simulated
        Whether every title must say that the data is simulated.
    language
    """

    title: str
    exhibits: Sequence[Exhibit]
    notes: Sequence[str] = ()
    simulated: bool = False
    language: Language = "en"

    @cached_property
    def words(self) -> Words:
        return Words(self.language)

    def titled(self, text: str) -> str:
        return self.words("thesis_simulated", title=text) if self.simulated else text

    def picture(self, exhibit: Exhibit) -> bytes:
        """A chart as PNG, in English, since matplotlib brings no Chinese font."""
        return png([partial(_draw, exhibit, str)], "simulated" * self.simulated)

    def to_html(self) -> bytes:
        """One offline page."""

        def drawn(exhibit: Exhibit) -> str:
            return svg(partial(_draw, exhibit, self.words.phrase), "simulated" * self.simulated)

        return _template("page.html", autoescape=True).render(booklet=self, svg=drawn).encode()

    def to_xlsx(self) -> bytes:
        """A sheet of contents, then a sheet per table. A chart is given as its numbers."""
        return _workbook(self)

    def to_latex(self) -> bytes:
        """A zip of one file per table or figure, and a ``main.tex`` that takes them all in."""
        return _latex(self)

    def to_docx(self) -> bytes:
        """A Word document of three-line tables."""
        return write_document(
            self.titled(self.title), self.notes, self.exhibits, self.titled, self.picture
        )

    def save(self, path: str | Path) -> None:
        """Write the format that the name ends in: .html, .xlsx, .docx, or .zip for LaTeX."""
        writers = {
            ".html": self.to_html,
            ".xlsx": self.to_xlsx,
            ".docx": self.to_docx,
            ".zip": self.to_latex,
        }
        if (suffix := Path(path).suffix.lower()) not in writers:
            raise ForewarnError(f"{path} must end in .html, .xlsx, .docx, or .zip for LaTeX.")
        Path(path).write_bytes(writers[suffix]())

    def _repr_html_(self) -> str:
        """Without the page's style, which would spread to the whole notebook."""
        return self.to_html().decode().partition("<body>")[2].rpartition("</body>")[0]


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


def _draw(exhibit: Exhibit, translate: Callable[[str], str], axes: Any) -> None:
    """A chart's note names what is drawn upwards. Once the colours run out, lines are dashed."""
    exhibit_chart(exhibit, lambda text: translate(str(text)))(axes)
    axes.set_ylabel(translate(exhibit.note))
    for line in axes.lines[len(OTHERS) + 1 :]:
        line.set_linestyle("--")
    axes.legend()


def latex_escape(text: object) -> str:
    r"""The stars after a figure are raised.

    >>> print(latex_escape("R&D_1 at 5%"), latex_escape("0.12**"))
    R\&D\_1 at 5\% 0.12\textsuperscript{**}
    """
    return re.sub(r"(?<=\d)\*+$", r"\\textsuperscript{\g<0>}", str(text).translate(_LATEX))


def _latex(booklet: Booklet) -> bytes:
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
        name = "-".join([f"{number:02}", *re.findall("[a-z0-9]+", exhibit.title.lower())[:10]])
        parts[name] = exhibit_template.render(booklet=booklet, exhibit=exhibit, name=name)
        if exhibit.chart:
            files[f"{name}.png"] = booklet.picture(exhibit)
    chinese = any(map(_CHINESE.search, [*parts.values(), *booklet.notes]))
    files["main.tex"] = tex("main.tex").render(booklet=booklet, names=parts, chinese=chinese)
    files |= {f"{name}.tex": text for name, text in parts.items()}
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            # A ZipInfo carries a fixed date, so that the same tables make the same file.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def sheet_name(number: int, title: str) -> str:
    """Words go from the middle, because titles of one kind differ in their endings.

    >>> sheet_name(12, "Subspace, methods by feature set at T-3")
    '12 Subspace methods by … at T-3'
    """
    tokens = re.findall(r"[\w.-]+", title)
    head, tail = [str(number), *tokens[: len(tokens) // 2]], tokens[len(tokens) // 2 :]
    name = " ".join(head + tail)
    while len(name) > _SHEET_NAME_LENGTH and (len(head) > 2 or len(tail) > 1):
        if len(head) > len(tail) + 1 or len(tail) == 1:
            head.pop()
        else:
            tail.pop(0)
        name = " ".join([*head, "…", *tail])
    return name[:_SHEET_NAME_LENGTH].strip()


def _write_table(sheet: Any, table: pd.DataFrame, styles: dict[Any, Any]) -> None:
    """By the typed calls, because ``write`` takes some text for a formula."""
    for name, first, width in layout.groups(table):
        for column in range(first, first + width):
            sheet.write_string(3, column, name if column == first else "", styles["heading_left"])
    columns = zip(layout.headings(table), layout.alignments(table), strict=True)
    for at, (heading, side) in enumerate(columns):
        values = table.iloc[:, at].reset_index(drop=True)
        sheet.write_string(4, at, heading, styles[f"heading_{side}"])
        places = layout.decimals(values) if side == "right" else np.empty(0)
        for row, value in values.dropna().items():
            if side == "right":
                sheet.write_number(row + 5, at, value, styles[places[row]])
            else:
                sheet.write_string(row + 5, at, str(value), styles[side])
    shown = [layout.headings(table), *layout.cells(table)]
    for at, texts in enumerate(zip(*shown, strict=True)):
        longest = max(len(text) + len(_CHINESE.findall(text)) for text in texts)
        sheet.set_column(at, at, min(longest + 3, 50))
    sheet.freeze_panes(5, 1)


def _styles(book: Any) -> dict[Any, Any]:
    """Numbers by their decimal places, and text by its alignment."""
    styles: dict[Any, Any] = {
        n: {"num_format": f"{0:.{n}f}".replace("0", "#,##0", 1)} for n in range(5)
    }
    for side in ("left", "center", "right"):
        styles[side] = {"align": side}
        styles[f"heading_{side}"] = {"align": side, "bold": True, "bottom": 1}
    styles["title"] = {"bold": True}
    return {key: book.add_format(style) for key, style in styles.items()}


def _workbook(booklet: Booklet) -> bytes:
    stream, translate = io.BytesIO(), booklet.words.phrase
    with xlsxwriter.Workbook(stream, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        styles, contents = _styles(book), book.add_worksheet(booklet.words("thesis_contents"))
        contents.write_string(0, 0, booklet.titled(booklet.title), styles["title"])
        for row, note in enumerate(booklet.notes, 1):
            contents.write_string(row, 0, note)
        for number, exhibit in enumerate(booklet.exhibits, 1):
            name, table, note = sheet_name(number, exhibit.title), exhibit.table, exhibit.note
            if exhibit.chart:
                table, note = table.rename(columns=translate), translate(note)
            link = f"internal:'{name}'!A1"
            contents.write_url(len(booklet.notes) + 1 + number, 0, link, string=exhibit.title)
            sheet = book.add_worksheet(name)
            sheet.write_string(0, 0, booklet.titled(exhibit.title), styles["title"])
            sheet.write_string(1, 0, note)
            _write_table(sheet, table, styles)
    return stream.getvalue()
