"""Units as files state them, each as the power of ten that turns it into plain yuan or ones."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

# Longer words first, as they are tried in order.
SCALES = {
    **{"万亿": 12, "千亿": 11, "百亿": 10, "十亿": 9, "亿": 8},
    **{"千万": 7, "百万": 6, "十万": 5, "万": 4, "千": 3},
}
ENGLISH_SCALES = {"thousand": 3, "000": 3, "million": 6, "mn": 6, "billion": 9, "bn": 9}
# What may follow the number in a cell.
SUFFIXES = {
    **{scale + noun: power for scale, power in SCALES.items() for noun in ("", "元", "股")},
    **dict.fromkeys(["元", "股", "倍", "次", "天", "x"], 0),
    **{"%": -2, "‰": -3},
}
FOREIGN = "美元|港元|港[币幣]|[欧歐]元|日元"
_CURRENCY = r"(?:rmb|cny|yuan|usd|hkd|eur|us\$|hk\$|[$¥€£])"
_UNIT = (
    rf"(?:人民币)?(?P<scale>{'|'.join(SCALES)})?(?:元|股|{FOREIGN}|(?(scale)|(?!)))(?:人民币)?"
    rf"|(?:in)?{_CURRENCY}?(?:in)?['’]?(?P<english>{'|'.join(ENGLISH_SCALES)})s?(?:of)?{_CURRENCY}?"
    r"|(?P<percent>%|percent|百分比)"
)
_WHOLE = re.compile(rf"(?:{_UNIT})")
# After 单位, in brackets (NetEase loses a closing one), or after a bar at the end.
_WITHIN = re.compile(
    rf"(?:(?:单位|units?)均?[为是]?[:\]]?|[(\[]|[_/](?=[^_/]*元$))(?:{_UNIT})"
    r"(?=$|[)\[\],;.。(]|币种|编制)"
)
# After these words a multiple of the currency is a unit, whatever follows: 以人民币千元列示.
_IN_A_SENTENCE = re.compile(
    rf"(?:单位均?[为是]?:?|以|人民币)(?P<scale>{'|'.join(SCALES)})(?:元|{FOREIGN})(?!/)"
    rf"|(?:in{_CURRENCY}?|rmb|cny)['’]?(?P<english>thousand|million|billion|000(?!\d))"
)
_SIMPLIFIED = str.maketrans("單萬億幣額為併編種圓", "单万亿币额为并编种元")
SIGNIFICANT_DIGITS = 15


def squeezed(text: object) -> str:
    """Text in lower case and half width, without spaces, and with the words of units simplified."""
    plain = unicodedata.normalize("NFKC", str(text)).casefold().translate(_SIMPLIFIED)
    return "".join(plain.split())


def _power(match: re.Match[str] | None) -> int | None:
    if match is None:
        return None
    if match.groupdict().get("percent"):
        return SUFFIXES["%"]
    return ENGLISH_SCALES.get(match["english"], SCALES.get(match["scale"], 0))


@lru_cache(maxsize=4096)
def stated_unit(text: str) -> int | None:
    """The unit that a cell, a column's name or a title states, if it states one.

    >>> [stated_unit(text) for text in ("万元", "资产总计（千元", "单位：亿元", "Sales ($000)")]
    [4, 3, 8, 3]
    >>> [stated_unit(text) for text in ("元", "ROA (%)", "没有单位", "万科", "每股收益(元/股)")]
    [0, -2, None, None, None]
    """
    text = squeezed(text)
    return _power(_WHOLE.fullmatch(text) or _WITHIN.search(text) or _IN_A_SENTENCE.search(text))


def unit_in_name(name: str) -> int | None:
    """The unit of money in the name of a sheet, a file or a folder.

    >>> [unit_in_name(name) for name in ("利润表(万元).csv", "a_千元.xls", "000", "过亿元企业")]
    [4, 3, None, None]
    """
    parts = (name, *re.split(r"[-_. ]|(?<=表)", name))
    stated = (stated_unit(part) for part in parts if re.search("(?i)[元圓]|thousand|illion", part))
    return next((power for power in stated if power is not None and power >= 0), None)


def without_unit(name: object) -> str:
    """A column's name, squeezed, up to the unit that it states."""
    text = squeezed(name)
    return text[: match.start()] if (match := _WITHIN.search(text)) else text


def scaled(values: np.ndarray, power: np.ndarray | int) -> np.ndarray:
    """The values times a power of ten, each as the float that writing it out would give.

    >>> scaled(np.array([1.1, 12.3]), np.array([8, -2])).tolist()
    [110000000.0, 0.123]
    """
    if not np.any(power):
        return values
    with np.errstate(all="ignore"):
        product = values * 10.0**power
        # 1.1 * 1e8 is 110000000.00000001. Powers of ten are exact up to 1e22.
        places = SIGNIFICANT_DIGITS - 1 - np.floor(np.log10(np.abs(product)))
        rounded = np.round(product * 10.0**places) / 10.0**places
    return np.where((power != 0) & (places >= 0) & (places <= 22), rounded, product)
