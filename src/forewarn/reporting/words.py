"""Everything that a reader sees, in English or Chinese."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
import yaml

from forewarn.columns import FINANCIAL, TEXT, Column
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.features.text.measures import NAMES
from forewarn.indicators import GROUPS, INDICATORS, Indicator
from forewarn.reporting.config import Language
from forewarn.tables import ADVERSE_OR_DISCLAIMED

NOTHING = "–"
_LANGUAGES = ("en", "zh")
# Words whose keys start so replace the others where the event is not ST.
_ELSEWHERE = "elsewhere_"
_OPINIONS = ("audit_grade", "worst_earlier_opinion")
_MAGNITUDES = {"en": {1e9: "bn", 1e6: "m"}, "zh": {1e8: "亿", 1e4: "万"}}


@cache
def wording() -> dict[str, Any]:
    """``words`` in both languages by key, and the Chinese for other stages' ``phrases``."""
    pages = sorted(files(__package__).joinpath("translations").iterdir(), key=str)
    parts = [yaml.load(page.read_bytes(), yaml.CSafeLoader) for page in pages]
    return {
        section: {key: text for part in parts for key, text in part.get(section, {}).items()}
        for section in ("words", "phrases")
    }


def _minus(text: str) -> str:
    return text.replace("-", "−") if text.strip("-0.%") else text.lstrip("-")


def percent(share: float, digits: int = 1) -> str:
    """
    >>> percent(0.1234), percent(-0.00001), percent(float("nan"))
    ('12.3%', '0.0%', '–')
    """
    return NOTHING if pd.isna(share) else _minus(f"{share:,.{digits}%}")


def chance(probability: float) -> str:
    """A small chance keeps its digits, and no chance reads as certain.

    >>> [chance(p) for p in (0.00001, 0.0012, 0.25, 0.99999)]
    ['<0.01%', '0.12%', '25.0%', '>99.9%']
    """
    if 0 < probability < 0.0001 or 0.999 < probability < 1:
        return "<0.01%" if probability < 0.5 else ">99.9%"
    return percent(probability, 2 if probability < 0.01 else 1)


def decimal(value: float, digits: int = 3) -> str:
    return NOTHING if pd.isna(value) else _minus(f"{value:,.{digits}f}")


def in_yuan(firms: pd.DataFrame) -> bool:
    """Whether the statements' unit is known. It is for the firms of the Chinese exchanges."""
    return bool(firms["exchange"].notna().any())


class Words:
    """Call it with a key of the translations, and the values for its braces."""

    def __init__(
        self,
        language: Language = "en",
        indicators: Mapping[str, Indicator] = INDICATORS,
        st_event: bool = True,
    ) -> None:
        self.language, self.indicators, self._st_event = language, indicators, st_event
        self._side = _LANGUAGES.index(language)
        self._words = {key: pair[self._side] for key, pair in wording()["words"].items()}
        if not st_event:
            others = self.starting(_ELSEWHERE)
            self._words |= {key.removeprefix(_ELSEWHERE): text for key, text in others.items()}
        self._event = self._words["event_st" if st_event else "event_other"]
        self.magnitudes = _MAGNITUDES[language]
        self.name = cache(self._name)

    def __call__(self, key: str, /, **values: Any) -> str:
        return self._words[key].format(event=self._event, **values)

    def __contains__(self, key: str) -> bool:
        return key in self._words

    def template(self, key: str) -> str:
        """The words with their braces unfilled."""
        return self._words[key]

    def known(self, prefix: str, name: Any) -> str:
        """The words for one of the product's own names. A name from the user stays as it is."""
        key = f"{prefix}_{name}".replace(" ", "_")
        return self(key) if key in self else str(name)

    def status(self, status: str) -> str:
        """A status of the watchlist. A grade stays as it is."""
        return self.known("status", status)

    def horizon(self, horizon: int) -> str:
        key = "horizon_no_forecast" if horizon == 1 and self._st_event else "horizon"
        return self(key, horizon=horizon)

    def each(self, prefix: str, names: Iterable[str]) -> list[str]:
        return [self.known(prefix, name) for name in names]

    def starting(self, *prefixes: str) -> dict[str, str]:
        """The words whose keys start so, with their braces unfilled."""
        return {key: text for key, text in self._words.items() if key.startswith(prefixes)}

    def phrase(self, english: str) -> str:
        """Other stages speak English. What is known of it is translated.

        >>> Words("zh").phrase("the column failed of read.csv"), Words("zh").phrase("read")
        ('read.csv 的 failed 列', '读入')
        """
        if (key := f"phrase_{english}".replace(" ", "_")) in self:
            return self(key)
        for pattern, chinese in wording()["phrases"].items() if self.language == "zh" else ():
            english = re.sub(pattern, chinese, english)
        return english

    def joined(self, parts: Iterable[str]) -> str:
        return self("separator").join(parts)

    def groups(self, columns: Iterable[str]) -> dict[str, str]:
        """The group of each feature column. One from the user's tables is in "own"."""
        known = {name: indicator.group for name, indicator in self.indicators.items()}
        parsed = {column: Column.parse(column) for column in columns}
        if not self._st_event:
            # Away from the exchanges' tests, all that is left of their group is a margin of equity.
            known |= {name: "solvency" for name, group in known.items() if group == "triggers"}
        return {
            column: known.get(name, "own") if feature_set == FINANCIAL else feature_set
            for column, (feature_set, name, *_) in parsed.items()
        }

    def group(self, group: str) -> str:
        return GROUPS[group][self._side] if group in GROUPS else group

    def topic(self, topic: str) -> str | None:
        """An input of the user's, which is a topic by itself, has no other name."""
        if f"topic_{topic}" in self:
            return self(f"topic_{topic}")
        return self.group(topic) if topic in GROUPS else None

    def _name(self, column: str) -> str:
        feature_set, name = Column.parse(column)[:2]
        if feature_set == TEXT:
            return self("documents") if column == TOKENS_COLUMN else self("term", term=name)
        if feature_set != FINANCIAL:
            return NAMES[name][self._side] if name in NAMES else name
        if indicator := self.indicators.get(name):
            return (indicator.english, indicator.chinese or indicator.english)[self._side]
        return name

    def number(self, value: float) -> str:
        """Three significant digits, and large amounts in the language's own units.

        >>> [Words().number(value) for value in (2, 0.012345, -1234.5, 2.5e9)]
        ['2', '0.0123', '−1,234', '2.5bn']
        """
        if not math.isfinite(value):
            return NOTHING
        for size, unit in self.magnitudes.items():
            if abs(value) >= size:
                return self.number(value / size) + unit
        return _minus(f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4):.3g}")

    def money(self, amount: float, in_yuan: bool) -> str:
        """Other amounts are in the files' own unit, which is not known.

        >>> Words().money(-5.59e8, True), Words("zh").money(-5.59e8, True)
        ('−¥559m', '−5.59亿元')
        """
        if not in_yuan or pd.isna(amount):
            return self.number(amount)
        return self("yuan", sign="−" * bool(amount < 0), amount=self.number(abs(amount)))

    def year_to_date(self, year: int, month: int) -> str:
        return self(f"to_month_{month}", year=year) if month else NOTHING

    def opinions(self, grades: pd.Series, disclaimed: pd.Series) -> pd.Series:
        """Audit opinions in words. The worst grade holds two, which ``disclaimed`` tells apart.

        >>> Words().opinions(pd.Series([0, 3, 3, 3]), pd.Series([0, 1, 0, None])).tolist()
        ['unqualified', 'disclaimed', 'adverse', 'adverse or disclaimed']
        """
        names = grades.round().map({grade: self(f"opinion_{grade}") for grade in range(4)})
        worst = {0: self("opinion_adverse"), 1: self("opinion_disclaimed")}
        which = disclaimed.map(worst)
        told = (grades == ADVERSE_OR_DISCLAIMED) & which.notna()
        return names.astype("str").mask(told, which.astype("str"))

    def unit(self, column: str) -> str:
        feature_set, name = Column.parse(column)[:2]
        indicator = self.indicators.get(name) if feature_set == FINANCIAL else None
        return indicator.unit if indicator else "number"

    def values(self, column: str, values: np.ndarray) -> list[str | None]:
        """A feature column's values as text, in its unit. A percentile says from which end.

        >>> Words().values("financial__roa_percentile__t0", np.array([0.004, 0.97, np.nan]))
        ['lowest 0.4%', 'highest 3.0%', None]
        """
        name, unit = Column.parse(column).name, self.unit(column)
        is_rank = name.endswith("_percentile") and name in INDICATORS

        @cache
        def written(value: Any) -> str:
            if isinstance(value, str):
                return value
            if name in _OPINIONS:
                return self(f"opinion_{round(value)}")
            if is_rank:
                end = "lowest" if value <= 0.5 else "highest"
                return self(end, share=percent(max(min(value, 1 - value), 0.001)))
            if unit == "flag":
                return self("yes" if value else "no")
            return percent(value, int(abs(value) < 10)) if unit == "percent" else self.number(value)

        pairs = zip(values.tolist(), pd.notna(values).tolist(), strict=True)
        return [written(value) if known else None for value, known in pairs]
