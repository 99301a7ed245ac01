"""What an indicator is, and the ones that ship with the package."""

import csv
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import Field

from forewarn.config import Config

# Group id: (English, Chinese).
GROUPS = {
    "solvency": ("Solvency", "偿债能力"),
    "operations": ("Operations", "营运能力"),
    "growth": ("Growth", "发展能力"),
    "valuation": ("Valuation", "相对价值"),
    "profitability": ("Profitability", "盈利能力"),
    "per_share": ("Per share", "每股指标"),
    "cash": ("Cash", "现金流"),
    "quality": ("Earnings quality", "盈余质量"),
    "interim": ("Latest results", "最新业绩"),
    "triggers": ("Exchange triggers", "风险警示标准"),
    "profile": ("Profile", "公司特征"),
    "innovation": ("Innovation", "创新能力"),
    "value": ("Value creation", "价值创造"),
    "ownership": ("Ownership", "股权结构"),
    "sentiment": ("Tone", "语调"),
    "text": ("Wording", "文本"),
    "own": ("Your own", "自定义"),
}


class Indicator(Config):
    """One column of the firm-year table. ``docs/indicators.md`` describes the formula language."""

    # A double underscore separates the parts of a feature's name.
    id: str = Field(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$")
    formula: str
    english: str
    chinese: str = ""
    group: str = "own"
    sets: list[str] = Field(default=["own"])
    csmar_code: str | None = None
    # How the report writes a value: 0.12, 12% or yes.
    unit: Literal["number", "percent", "flag"] = "number"


def _bundled() -> tuple[dict[str, Indicator], dict[str, str]]:
    text = files(__package__).joinpath("definitions.csv").read_text(encoding="utf-8")
    rows = list(csv.DictReader(text.splitlines()))
    riskier = {row["id"]: end for row in rows if (end := row.pop("riskier"))}
    indicators = {
        row["id"]: Indicator.model_validate(
            row | {"sets": row["sets"].split(), "csmar_code": row["csmar_code"] or None}
        )
        for row in rows
    }
    return indicators, riskier


# RISKIER holds the indicators that a deeper loss, less equity or a worse opinion moves, with the
# end that it moves them to: "high" or "low". An "erratic" one can go either way, as return on
# equity does when equity shrinks.
INDICATORS, RISKIER = _bundled()


@cache
def follows_rules(name: str) -> bool:
    """Whether a bundled indicator depends on the exchange's rules of its own year.

    >>> follows_rules("exposed_interim_roa"), follows_rules("equity_headroom")
    (True, False)
    """
    formula = INDICATORS[name].formula if name in INDICATORS else ""
    others = re.findall(r"(?<![.\w])\w+", formula)
    return bool(re.search(r"\brule\.|\.tests_failed", formula)) or any(map(follows_rules, others))


def with_own(own: Iterable[Indicator]) -> dict[str, Indicator]:
    """The bundled indicators and the user's, by id."""
    return INDICATORS | {indicator.id: indicator for indicator in own}
