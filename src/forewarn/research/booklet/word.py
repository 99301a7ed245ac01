"""A Word document of three-line tables, as journals and Chinese theses set them."""

import io
import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from docx import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from forewarn.exhibits import Exhibit
from forewarn.research.booklet import layout

# In centimetres: A4 on its side, and the room that a character of a table takes.
_PAGE, _MARGIN, _CHARACTER = (29.7, 21), 2, 0.17
# In eighths of a point.
_THICK, _THIN = 10, 4
_TABLE_TEXT = "Table Text"


def _storable(text: str) -> str:
    """XML cannot hold control characters."""
    return re.sub("[\x00-\x1f\ufffe\uffff]", " ", text)


def _blank_document() -> Any:
    document = Document()
    page = document.sections[0]
    page.orientation = WD_ORIENT.LANDSCAPE
    page.page_width, page.page_height = map(Cm, _PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(_MARGIN)
    styles: Any = document.styles
    styles.add_style(_TABLE_TEXT, WD_STYLE_TYPE.PARAGRAPH)
    for name, points in (("Normal", 10.5), ("Caption", 10.5), (_TABLE_TEXT, 9)):
        font = styles[name].font
        font.name, font.size, font.color.rgb = "Times New Roman", Pt(points), RGBColor(0, 0, 0)
        styles[name].element.rPr.rFonts.set(qn("w:eastAsia"), "宋体")
    spacing = styles[_TABLE_TEXT].paragraph_format
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(1), Pt(1), 1
    caption = styles["Caption"].paragraph_format
    caption.space_before, caption.keep_with_next = Pt(18), True
    caption.alignment = WD_ALIGN_PARAGRAPH.CENTER
    document.core_properties.author = document.core_properties.comments = ""
    return document


def _rule(cell: Any, **thickness: int) -> None:
    """Lines along a cell's ``top`` or ``bottom``. python-docx has no call for them."""
    borders = OxmlElement("w:tcBorders")
    for edge, size in thickness.items():
        line = {qn("w:val"): "single" if size else "nil", qn("w:sz"): str(size)}
        borders.append(OxmlElement(f"w:{edge}", line))
    cell._tc.get_or_add_tcPr().append(borders)


def _write(cell: Any, text: str, side: str, style: Any) -> None:
    paragraph = cell.paragraphs[0]
    # By id, since python-docx would search all the styles again for each cell.
    paragraph._p.style = style.style_id
    paragraph.alignment = getattr(WD_ALIGN_PARAGRAPH, side.upper())
    body, *stars = re.split(r"(?<=\d)(\*+)$", _storable(text))
    paragraph.add_run(body)
    if stars:
        paragraph.add_run(stars[0]).font.superscript = True


def _widths(rows: list[Sequence[str]]) -> list[Cm]:
    """Each column's width, by its longest text. A heading may break between its words."""

    def size(text: str) -> int:
        return sum(1 + (char >= "\u2e80") for char in text)

    wanted = [
        _CHARACTER * (4 + min(max(map(size, [*heading.split(" "), *texts])), layout.MAX_CHARACTERS))
        for heading, *texts in zip(*rows, strict=True)
    ]
    scale = min(1, (_PAGE[0] - 2 * _MARGIN) / sum(wanted))
    return [Cm(scale * width) for width in wanted]


def _add_table(document: Any, table: pd.DataFrame) -> None:
    spans, sides = layout.groups(table), layout.alignments(table)
    rows: list[Sequence[str]] = [layout.headings(table), *layout.cells(table)]
    grid, style = document.add_table(0, table.shape[1]), document.styles[_TABLE_TEXT]
    grid.alignment, grid.autofit = WD_ALIGN_PARAGRAPH.CENTER, False
    for column, width in zip(grid.columns, _widths(rows), strict=True):
        column.width = width
    above = grid.add_row().cells if spans else []
    for text, first, count in spans:
        merged = above[first].merge(above[first + count - 1])
        _write(merged, text, "center", style)
        _rule(merged, top=_THICK, bottom=_THIN if text else 0)
    for number, texts in enumerate(rows):
        for cell, text, side in zip(grid.add_row().cells, texts, sides, strict=True):
            _write(cell, text, side, style)
            if number == 0:
                _rule(cell, **({} if spans else {"top": _THICK}), bottom=_THIN)
            elif number == len(rows) - 1:
                _rule(cell, bottom=_THICK)
    # The headings come again on each page.
    for row in grid.rows[: 1 + bool(spans)]:
        row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))


def write_document(
    title: str,
    notes: Sequence[str],
    exhibits: Sequence[Exhibit],
    caption: Callable[[str], str],
    picture: Callable[[Exhibit], bytes],
) -> bytes:
    """The title and the notes, then each table or chart under its caption."""
    document, stream = _blank_document(), io.BytesIO()
    document.add_paragraph(_storable(title), "Caption")
    for note in notes:
        document.add_paragraph(_storable(note))
    for exhibit in exhibits:
        document.add_paragraph(_storable(caption(exhibit.title)), "Caption")
        if exhibit.chart:
            document.add_picture(io.BytesIO(picture(exhibit)), width=Cm(14))
            document.paragraphs[-1].alignment = WD_ALIGN_PARAGRAPH.CENTER
            continue
        for number, part in enumerate([] if exhibit.table.empty else layout.parts(exhibit.table)):
            if number:
                # Word joins tables that touch.
                document.add_paragraph(style=_TABLE_TEXT)
            _add_table(document, part)
        document.add_paragraph(_storable(exhibit.note), _TABLE_TEXT)
    document.save(stream)
    return stream.getvalue()
