import re
from pathlib import Path

from forewarn.sources.layouts import csmar

CODE = r"\b[A-F]\d{6}(?:\d{3}|[A-C])?\b"


def test_the_manual_lists_exactly_the_csmar_codes_that_are_read():
    manual = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8")
    read = " ".join(layout.column(name) for layout in csmar.LAYOUTS for name in layout.values)
    assert set(re.findall(CODE, manual)) == set(re.findall(CODE, read))
