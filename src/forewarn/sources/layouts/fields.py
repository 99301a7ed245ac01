"""How the cells of each canonical field are read and checked."""

import re
from dataclasses import dataclass

import pandas as pd

from forewarn.sources.formats import cells
from forewarn.sources.formats.units import FOREIGN, squeezed
from forewarn.sources.layouts.layout import OWN, Layout, Role, normalise
from forewarn.sources.layouts.text_dates import OTHER_DATE
from forewarn.tables import ADVERSE_OR_DISCLAIMED, CLEAN, EMPHASIS, QUALIFIED

DATES = {
    *("period_end", "date", "name_until", "as_of", "event_on"),
    *("published_on", "version_on", "listed_on", "left_on"),
}
TEXTS = {
    *("name", "name_before", "industry", "format", "state", "status", "report"),
    *("new_code", "report_type", "update_flag"),
}
# Fields of coded values: what each must match, and what to tell the user if it does not.
CODES = {
    "scope": ("[A-D]", "is not a report type. Use A for consolidated and B for parent."),
    "change": ("[ABCDSTX]{2}", "is not a change of status, which is two letters such as AB."),
    **dict.fromkeys(
        ["indfmt", "datafmt", "consol", "popsrc"],
        (r"\w+", "is not one of Compustat's codes, such as INDL. Correct the cell."),
    ),
}
NEVER_EMPTY = {"firm_id", "period_end", "date", "change", "new_code"}
DISCLAIMER = "无法|拒绝|disclaim|unable"
# Tried in order, because 保留意见 is part of 无保留意见.
OPINIONS = {
    f"否定|adverse|{DISCLAIMER}": ADVERSE_OR_DISCLAIMED,
    "^(标准的?)?无保留(意见|审计|报告|的)*$|^(standard )?unqualified( opinion)?$": CLEAN,
    "无保留|unqualified": EMPHASIS,
    "保留|qualified": QUALIFIED,
}
NO_OPINION = ("未经审计", "经审计")
YES_OR_NO = {
    **dict.fromkeys(["1", "true", "yes", "y", "是", "failed"], 1),
    **dict.fromkeys(["0", "false", "no", "n", "否", "alive"], 0),
}
# An outcome that is said to be unknown. It lies between no and yes, so that the largest of a
# year's quarters is right.
UNKNOWN = 0.5
UNKNOWN_WORDS = (
    r"\?+|#?n/a|n\.?a\.?|unk|tb[acd]|pending|missing|nodata"
    r"|(?:un|not(?:yet)?)(?:known|clear|certain|determined|labell?ed|observed|available)"
    r"|未知|未定|待[定查]|[待未]确[认定]|待核实|不[详明]|不确定|不清楚|缺失|暂?无数据"
)


@dataclass(frozen=True)
class Notation:
    """How one sheet writes numbers and dates. None where nothing has settled it."""

    decimal: str | None
    day_first: bool | None
    # The unit of the field's amounts, as a power of ten.
    power: int = 0


def parse_field(name: str, raw: pd.Series, layout: Layout, notation: Notation) -> pd.Series:
    """The typed values of one field. A bad cell raises ``CellError``."""
    values = _parse(name, raw, layout, notation)
    names_a_change = layout.role in (Role.NAME_CHANGES, Role.NAME_HISTORY) and name in TEXTS
    if name in NEVER_EMPTY or names_a_change:
        cells.reject(values.isna(), raw, "is not allowed here. Fill it in or delete the row.")
    return values


def _parse(name: str, raw: pd.Series, layout: Layout, notation: Notation) -> pd.Series:
    if name in layout.parsers:
        return layout.parsers[name](raw, notation.day_first)
    if name == "firm_id":
        return cells.texts(raw, missing=[""])  # NA and NAN are tickers.
    if name == "text":
        return raw.astype("str")
    if name in DATES or name.startswith(OTHER_DATE):
        return cells.dates(raw, notation.day_first)
    if name in CODES:
        text, (pattern, problem) = cells.map_distinct(cells.texts(raw), _code, "str"), CODES[name]
        cells.reject(text.notna() & ~text.str.fullmatch(pattern), raw, problem)
        return text
    if name == "currency":
        return cells.map_distinct(cells.texts(raw), currency, "str")
    if name == "audit_opinion":
        return cells.map_distinct(cells.texts(raw), opinion, "float64")
    if name == "audit_disclaimed":
        return cells.map_distinct(cells.texts(raw), is_disclaimer, "float64")
    if name == "event":
        text = cells.texts(raw, missing=[""])
        return cells.map_distinct(text, lambda cell: _event(cell, layout), "float64")
    if name in TEXTS or _is_category(name, raw, layout):
        return cells.texts(raw)
    return cells.numbers(raw, notation.decimal, notation.power)


def _is_category(name: str, raw: pd.Series, layout: Layout) -> bool:
    return name.startswith(OWN) and (
        normalise(name.removeprefix(OWN)) in layout.categorical or not cells.mostly_numbers(raw)
    )


def _code(text: str) -> str:
    return squeezed(text).upper()


def currency(text: str) -> str:
    """CNY for the yuan by any name. A report in any other currency is left out."""
    code = _code(text)
    if re.fullmatch("人民币元?|元|RMB", code):
        return "CNY"
    if not re.fullmatch(f"[A-Z]{{3}}|{FOREIGN}", code):
        raise ValueError("is not a currency. Write it as CNY or USD.")
    return code


def opinion(text: str) -> int | None:
    """The grade of an audit opinion in words."""
    if text in NO_OPINION:
        return None
    for pattern, grade in OPINIONS.items():
        if re.search(pattern, text.casefold()):
            return grade
    raise ValueError("is not an audit opinion. Use the vendor's wording, such as 标准无保留意见.")


def is_disclaimer(text: str) -> int | None:
    if text.casefold() in YES_OR_NO:
        return YES_OR_NO[text.casefold()]
    return None if opinion(text) is None else bool(re.search(DISCLAIMER, text.casefold()))


def _event(text: str, layout: Layout) -> float | None:
    if text.casefold() in map(str.casefold, layout.positive):
        return 1
    if re.fullmatch(UNKNOWN_WORDS, squeezed(text).replace("_", "")):
        return UNKNOWN
    if text.casefold() in cells.MISSING:
        return None
    if layout.positive:
        return 0
    if text.casefold() not in YES_OR_NO:
        raise ValueError(
            "is not 0 or 1. Correct it, or say under sources.tables what an event is: "
            'positive: [bust] for words, or threshold: "<= -0.5" for a score.'
        )
    return YES_OR_NO[text.casefold()]
