"""Annual reports as text or PDF files: whose they are, and their management discussion."""

import json
import re
import unicodedata
from itertools import compress
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy import pypdfium2

from forewarn.sources.codes import codes_in
from forewarn.sources.formats.files import RawFile
from forewarn.sources.formats.sheets import decode
from forewarn.sources.layouts.text_dates import MONTH

REPORT_FORMATS = (".txt", ".pdf")

_Y, _M, _D = r"(?P<y>(?:19|20)\d\d)", r"(?P<m>0?[1-9]|1[0-2])", r"(?P<d>[0-3]?\d)"
_DATES = [
    re.compile(rf"(?i)(?<!\d)(?:{form})(?!\d)")
    for form in (
        rf"{_Y}[-_.]?(?P<m>0[1-9]|1[0-2])[-_.]?(?P<d>[0-3]\d)",
        rf"{_Y}(?P<m>0[1-9]|1[0-2])(?P<d>[0-3]\d)\d{{4}}(?:\d\d)?",
        rf"{_Y}(?P<mark>[-_. ]){_M}(?P=mark){_D}",
        rf"{_Y}年{_M}月(?:{_D}[日号]?)?",
        rf"(?P<m>\d\d?)(?P<mark>[-.])(?P<d>\d\d?)(?P=mark){_Y}",
        rf"{_D}[-_ ]?(?P<m>{MONTH})[-_ ]?{_Y}",
        rf"(?<![a-z])(?P<m>{MONTH})[-_ ]?{_D}[-_, ]+{_Y}",
    )
]
_YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)"
# Some of these words also occur in firms' names (中国中期, Quarterhill), so they must stand apart.
_APART = r"(?:^|[\W\d_年度告报])"
_OTHER_KINDS = {
    r"摘要|summary": "a summary, not the annual report",
    rf"半年|中报(?!业)|季度|季报|中期(?:报|业绩|财务)|{_APART}中期(?![\u4e00-\u9fff])|10-?q"
    r"|(?:interim|quarter(?:ly)?)(?:report|(?![a-z]))|(?<![a-z])(q[1-4]|h1)(?!\d)": (
        "an interim report"
    ),
    rf"更正|修订|取消|补充|{_APART}(?:修正|更新)(?:[后版稿]|(?![\u4e00-\u9fff]))"
    r"|amend|revised|10-?k[-_ ]?a(?![a-z])": "a later revision, which can know what happened since",
    r"英文": "a translation",
    r"审计报告|问询|回复|社会责任|内部控制|的公告": "not an annual report",
}
_JSON = re.compile(r"""\s*(?:\[\s*)?\{\s*["']""")
_HTML = re.compile(r"(?i)<(?:html|body|div|span|font|xbrl|\?xml)\b|</p>")

_DISCUSSION = re.compile(
    r"(?:管理层|经营情况)的?讨论[与及和]分析|董事[会局](?:工作)?报告"
    r"|management(?:'?s)?discussion(?:and|&)analysis"
)
# Headings are matched in lower case and without spaces. A line of the contents has a page number.
_CHAPTER = re.compile(
    r"第[一二三四五六七八九十\d]+[节章]、?[\u4e00-\u9fff、,()]{2,25}"
    r"|(?:item\d{1,2}[ab]?|(?:section|chapter)[ivx\d]{1,4})"
    # Without a full stop or a known title, it is a cross-reference that happens to open a line.
    r"(?:[.:\-–—]+|(?=management|quantitative|financialstatements|corporate|$))[a-z,'&\[\]\-]*\.?"
)
# Older reports number their chapters as they do their paragraphs, or not at all.
_PLAIN_CHAPTER = re.compile(
    r"(?:[一二三四五六七八九十]+、)?"
    rf"(?:{_DISCUSSION.pattern}|监事会(?:工作)?报告|重要事项|财务(?:会计)?报告"
    r"|corporategovernance(?:report)?|directors'?report|independentauditor'?s'?report"
    r"|reportofindependent[a-z]*|notesto(?:the)?consolidatedfinancialstatements|signatures)"
    r"(?:offinancialconditionandresultsofoperations?)?"
)
# A cross-reference can wrap so that it has a line to itself. Its sentence then runs on around it.
_LEADS_IN = re.compile(
    r"(?:(?<![意预可])见|[参查]阅|(?<![存所现])在|[于、，“《（]|[详参请][见阅][^。；]{0,12}(?:本|年度?)报告(?:全文|正文)?[之的中]?"
    r"|[”》][及和与]|\b(?:[Ss]ee(?: also)?|in|under|to|and)(?: Part [IV]+,?)?(?: \")?)$"
)
_RUNS_ON = re.compile(
    r"[。，；）”》的]|之[附中相“一二三四五六七八九十]|中[的披所详予]|部分[的。，]"
)
_IN_A_SENTENCE = re.compile(r"[节章].*(?:中的|之|所述|相关(?:说明|内容)|[详参]见)")
_CHAPTER_NUMBER = re.compile(r"第[一二三四五六七八九十]+[节章]|(?i:item) ?\d{1,2}\.")
# A discussion refers to a few other chapters. A text that names more is a whole report.
MOST_REFERENCES = 5
# Arrow runs this over whole tables, so it keeps to what its regular expressions can do.
_POINTER = (
    r"(?i)^[\s(（]*(?:(?:please\s+)?(?:see|refer\s+to)\s|reference\s+is\s+made|请?[详参][见阅]"
    r"|见[本第附“《]|(?:not\s+(?:applicable|required)|none|omitted|不适用|无|略)[\s.。)）]*$)"
    r"|incorporated\s+(?:\w+\s+){0,4}by\s+(?:this\s+)?reference"
    r"|(?:required|called\s+for)\s+by\s+(?:this\s+)?item"
    r"|(?:appears?|begins?|beginning|forth|found|included|contained|presented)\s+on\s+pages?\s"
)
# In bytes, as a Chinese character says about as much as three letters.
LONGEST_POINTER = 1000
LONGEST_HEADING = 150


class ReportName(NamedTuple):
    firm_id: str
    period_end: pd.Timestamp
    published_on: pd.Timestamp | None


def parse_name(name: str) -> ReportName | None:
    """The firm and fiscal year in a file's name or its folder's, and any day of publication.

    >>> firm, end, day = parse_name("reports/000001_平安银行2019年年度报告_2020-02-14.pdf")
    >>> firm, end.year, day.month
    ('000001', 2019, 2)
    """
    path = PurePosixPath(unicodedata.normalize("NFKC", name).removesuffix(".gz"))
    stem, days = _without_days(path.stem)
    ends = sorted(day for day in days if day.is_year_end)
    years = re.findall(rf"{_YEAR}(?=年)", stem) or re.findall(_YEAR, stem)
    years = years or [end.year for end in ends] or re.findall(rf"^{_YEAR}", path.parent.name)
    codes = codes_in(stem) or codes_in(path.parent.name)
    # Outside China, the firm is whatever comes before the year.
    firm = codes[0] if codes else re.split(rf"(?:FY)?{_YEAR}", stem)[0].strip("_-. ")
    if not (years and (firm := firm or path.parent.name)):
        return None
    end = pd.Timestamp(int(years[0]), 12, 31)
    return ReportName(firm, end, max((day for day in days if day > end), default=None))


def _without_days(stem: str) -> tuple[str, list[pd.Timestamp]]:
    """A name without its dates, and each day that they can mean. A month means its last day."""
    days = []
    for form in _DATES:
        for found in form.finditer(stem):
            year, month, day = found.group("y", "m", "d")
            readings = [f"{year}-{month[:3]}-{day or 1}"]
            if found.start("m") < found.start("y") and month.isdigit():
                readings.append(f"{year}-{day}-{month}")
            layout = "%Y-%m-%d" if month.isdigit() else "%Y-%b-%d"
            read = pd.to_datetime(readings, format=layout, errors="coerce").dropna()
            days += list(read if day else read + pd.offsets.MonthEnd())
        stem = form.sub(" ", stem)
    return stem, days


def has_stock_code(report: ReportName) -> bool:
    return bool(codes_in(report.firm_id))


def read_discussion(file: RawFile) -> tuple[str, str]:
    """The management discussion, or else nothing and the reason."""
    title = PurePosixPath(file.name).name.casefold()
    for pattern, kind in _OTHER_KINDS.items():
        if re.search(pattern, title):
            return "", kind
    is_pdf = file.suffix == ".pdf"
    text = _pdf_text(file.read()) if is_pdf else decode(file.read(), file.name)
    if not text.strip():
        return "", "has no text; a scanned report needs OCR first"
    if _JSON.match(text) and not (text := _json_lines(text)):
        return "", "is JSON, not plain text"
    if _HTML.search(text):
        return "", "is a web page, not plain text"
    discussion = cut_discussion(text, whole_report=is_pdf)
    return discussion, "" if discussion else "has no management discussion, or only points to one"


def _json_lines(text: str) -> str:
    """The running text of a report that was converted line by line, as FinGLM's are."""
    try:
        lines = [json.loads(line) for line in text.split("\n") if line.strip()]
        return "\n".join(line["inside"] for line in lines if line and line["type"] == "text")
    except ValueError, KeyError, TypeError:
        return ""


def _pdf_text(data: bytes) -> str:
    with pypdfium2.PdfDocument(data) as pdf:
        return "\n".join(page.get_textpage().get_text_bounded() for page in pdf)


def _squeezed(line: str) -> str:
    if len(line) > LONGEST_HEADING:
        return ""
    return "".join(unicodedata.normalize("NFKC", line).lower().split()).replace("’", "'")


def are_pointers(texts: pd.Series) -> np.ndarray:
    """Whether each text only says where the discussion is, or that there is none.

    >>> are_pointers(pd.Series(["See pages F-2 to F-9.", "Sales fell, see Note 4."])).tolist()
    [True, False]
    """
    column = pa.array(texts.astype("str"))
    is_short = pc.less_equal(pc.binary_length(column), LONGEST_POINTER).fill_null(False)
    found = np.array(is_short)
    found[found] = np.array(pc.match_substring_regex(column.filter(is_short), _POINTER))
    return found


def cut_discussion(text: str, *, whole_report: bool = False) -> str:
    """The longest chapter that is headed as a discussion, since the contents list one too.

    A text without chapters is taken to be the discussion itself, unless it is a ``whole_report``.
    """
    lines = text.splitlines()
    squeezed = [_squeezed(line.strip()) for line in lines]
    headings: list[int] = []
    for style in (_CHAPTER, _PLAIN_CHAPTER):
        matching = (at for at, line in enumerate(squeezed) if style.fullmatch(line))
        headings += [at for at in matching if not _is_reference(lines, at)]
        found = _discussions(lines, squeezed, sorted(headings))
        if real := list(compress(found, ~are_pointers(pd.Series(found)))):
            return max(real, key=len)
        whole_report |= bool(found) or len(headings) > 2
    whole_report |= len(set(_CHAPTER_NUMBER.findall(text))) > MOST_REFERENCES
    return "" if whole_report or are_pointers(pd.Series([text]))[0] else text.strip()


def _is_reference(lines: list[str], at: int) -> bool:
    """Whether a line that looks like a heading is part of a sentence."""
    before = "".join(lines[max(at - 2, 0) : at]).rstrip()
    after = "".join(lines[at + 1 : at + 3]).lstrip()
    return bool(
        _LEADS_IN.search(before[-LONGEST_HEADING:])
        or _IN_A_SENTENCE.search(lines[at])
        or _RUNS_ON.match(after)
    )


def _discussions(lines: list[str], squeezed: list[str], headings: list[int]) -> list[str]:
    """The text under each run of discussion headings, for a page header may repeat one."""
    runs: list[list[str]] = [[]]
    for start, end in zip(headings, [*headings[1:], len(lines)], strict=False):
        # "Item 7." often has its title on the next line.
        below = next((at for at in range(start + 1, end) if squeezed[at]), start)
        if _DISCUSSION.search(squeezed[start]):
            runs[-1] += lines[start + 1 : end]
        elif squeezed[start].startswith("item") and _DISCUSSION.match(squeezed[below]):
            runs[-1] += lines[below + 1 : end]
        else:
            runs.append([])
    return [text for run in runs if (text := "\n".join(run).strip())]
