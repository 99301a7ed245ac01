"""CPU time of reading a folder that has a file for each firm and statement.

usage: python -m tests.benchmarks.one_firm_files [FILES]

Each file has 80 quarters, and as many lines as NetEase's: 108, 45 and 89.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from forewarn.sources.layouts import line_names, tushare
from tests.benchmarks.reading import measure, with_forewarn

ENDS = pd.date_range(end="2021-12-31", periods=80, freq="QE")[::-1]
STATEMENTS = [
    ("zcfzb", 108, line_names.BALANCE, tushare.BALANCE),
    ("lrb", 45, line_names.INCOME, tushare.INCOME),
    ("xjllb", 89, line_names.CASH_FLOW, tushare.CASH_FLOW),
]


def figures(fields, lines, is_flow):
    """In 万元, a column for each line, with three cells in ten blank."""
    rng = np.random.default_rng(0)
    names = [name if isinstance(name, str) else name[0] for name in fields.values()]
    names += [f"other{number}" for number in range(lines - len(names))]
    table = pd.DataFrame(rng.uniform(9e4, 11e4, (len(ENDS), lines)), ENDS, names)
    table = table.mul(ENDS.quarter / 4, axis=0) if is_flow else table
    return table.round().astype("Int64").mask(rng.random(table.shape) < 0.3)


def as_netease(statement):
    prefix, lines, fields, _ = statement
    table = figures(fields, lines, prefix != "zcfzb").add_suffix("(万元)").T
    text = table.set_axis(ENDS.strftime("%Y-%m-%d"), axis=1)
    return text.to_csv(index_label="报告日期", na_rep="--").encode("gbk")


def as_tushare(statement):
    prefix, lines, _, fields = statement
    table = (figures(fields, lines, prefix != "zcfzb") * 10_000).assign(ts_code="FIRM")
    return table.to_csv(index_label="end_date", date_format="%Y%m%d").encode()


def main(files=4000):
    for write in as_netease, as_tushare:
        templates = [write(statement) for statement in STATEMENTS]
        with tempfile.TemporaryDirectory() as folder:
            for number in range(files):
                firm, kind = divmod(number, len(STATEMENTS))
                data = templates[kind].replace(b"FIRM", b"%06d.SZ" % (firm + 1))
                Path(folder, f"{STATEMENTS[kind][0]}{firm + 1:06}.csv").write_bytes(data)
            print(write.__name__, end=": ")
            measure(with_forewarn, Path(folder))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
