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
_SHANGHAI = "SH|SS|SSE|SHSE|XSHG"
_EXCHANGE = f"{_SHANGHAI}|SZ|SZSE|XSHE|BJ|BSE|BJSE"
# The apostrophe is how some downloads keep Excel from stripping the zeros.
_WRITTEN = re.compile(rf"'?(?:({_EXCHANGE})[.:]?)?(\d{{6}}|[1-9]\d{{0,4}})(?:\.({_EXCHANGE}))?")


def stock_code(text: str) -> str:
    """Six digits, however the code was written. Anything else is returned as it is.

    A spreadsheet strips all of a code's leading zeros or none, so 00700 is Hong Kong's. In
    Shanghai, codes that begin with 000 are indexes.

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
    exchange, code = match[1] or match[3] or "", match[2].zfill(6)
    is_index = code.startswith("000") and re.fullmatch(_SHANGHAI, exchange)
    return text if is_index else code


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
