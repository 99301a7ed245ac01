"""What a Chinese stock code or short name says about a firm."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

BOARDS = {
    ("SSE", "main"): r"60[0135]\d{3}",
    ("SSE", "star"): r"68[89]\d{3}",
    ("SZSE", "main"): r"00[0-4]\d{3}",
    ("SZSE", "chinext"): r"30\d{4}",
    ("BSE", "beijing"): r"(?:43\d|8[378]\d|920)\d{3}",
}
A_SHARE = "|".join(BOARDS.values())
# A large simulated market outgrows the ranges, and goes round them again as 600000S1 and so on.
SIMULATED_A_SHARE = rf"(?:{A_SHARE})(?:S\d+)?"
B_SHARE = r"(?:900|20\d)\d{3}"
SHANGHAI_MARK = "SH|SS|SSE|SHSE|XSHG"
MARK = f"{SHANGHAI_MARK}|SZ|SZSE|XSHE|BJ|BSE|BJSE"
_MARKED = rf"(?:(?<![A-Z])({MARK})[-.:_ ]?)?(?<!\d)(%s)(?!\d)(?:[-._ ]?({MARK})(?![A-Z]))?"
# The apostrophe is how some downloads keep Excel from stripping the zeros.
_WRITTEN = re.compile("'?" + _MARKED % r"\d{6}|[1-9]\d{0,4}")
_IN_A_NAME = re.compile(_MARKED % r"\d{6}")
# Under Shanghai's mark, these are its indexes and the terminals' indexes of sectors.
SHANGHAI_INDEX = r"(?:000|88\d)\d{3}"


def stock_code(text: str) -> str:
    """Six digits, however the code was written. Anything else is returned as it is.

    A spreadsheet strips all of a code's leading zeros or none, so 00700 is Hong Kong's. Only
    Shanghai's indexes share their digits with firms, so no other mark matters.

    >>> [stock_code(code) for code in ("1", "002594.XSHE", "sh.600000", "SH600519")]
    ['000001', '002594', '600000', '600519']
    >>> [stock_code(code) for code in ("00700", "000001.SH", "T00018")]
    ['00700', '000001.SH', 'T00018']
    """
    if len(text) == 6 and text.isascii() and text.isdigit():
        return text
    match = _WRITTEN.fullmatch(unicodedata.normalize("NFKC", text).upper())
    if not match:
        return text
    mark, code = match[1] or match[3] or "", match[2].zfill(6)
    is_index = re.fullmatch(SHANGHAI_MARK, mark) and re.fullmatch(SHANGHAI_INDEX, code)
    return text if is_index else code


def codes_in(name: str) -> list[str]:
    """The six-digit codes in a name or a title, each as ``stock_code`` reads it with its mark.

    >>> codes_in("cash000001"), codes_in("lrb_sh000001.csv"), codes_in("600519.SH_20191231")
    (['000001'], ['SH000001'], ['600519'])
    """
    found = _IN_A_NAME.finditer(unicodedata.normalize("NFKC", name).upper())
    return [stock_code(match[0]) for match in found]


def among(firm_id: pd.Series, others: Collection[str]) -> pd.Series:
    """``isin``, which for text converts the ``others`` one at a time and so is 50 times slower."""
    known = pa.array(others, pa.large_string())
    return pd.Series(np.array(pc.is_in(pa.array(firm_id.astype("str")), known)), firm_id.index)


def listing_place(firm_id: pd.Series) -> pd.DataFrame:
    """The ``exchange`` and ``board`` of each code, missing unless it is an A-share's."""
    place = pd.DataFrame(index=firm_id.index, columns=["exchange", "board"], dtype="str")
    for where, pattern in BOARDS.items():
        place.loc[firm_id.str.fullmatch(rf"{pattern}(?:S\d+)?")] = where
    return place


def is_flagged(name: str) -> bool:
    """Whether a short name carries ST, *ST, PT or the delisting mark.

    >>> [is_flagged(name) for name in ("S*ST 生化", "欣泰退", "G万科A", "万科A(退)")]
    [True, True, False, False]
    """
    name = re.sub(r"\s", "", unicodedata.normalize("NFKC", name)).upper()
    # A bracketed 退 is a vendor's note of a later delisting, not part of the name.
    return bool(re.search(r"^(XD|XR|DR)?([SGNU]?\*?ST|PT)|^退|退市?$", name))
