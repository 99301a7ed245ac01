"""CPU time and memory of reading a CSMAR xlsx set, against ``pandas.read_excel``.

usage: python tests/benchmarks/reading.py [FIRM_YEARS]

The set is three workbooks with 100 columns between them. It is read again at ten times the rows.
"""

import resource
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

from forewarn.sources import read_market
from forewarn.sources.layouts import csmar

SHEET = "xl/worksheets/sheet1.xml"
KEYS = ["Stkcd", "Accper", "Typrep"]
TABLES = {
    "FS_Combas": (csmar.BALANCE, 40),
    "FS_Comins": (csmar.INCOME, 35),
    "FS_Comscfd": (csmar.CASH_FLOW, 25),
}
FIRMS = [f"{code:06}" for start in (0, 300_000) for code in range(start, start + 5000)]


def write_workbook(path, codes, firm_years):
    """xlsxwriter makes the three header rows. The body is plain XML, which is far quicker."""
    template = path.with_suffix(".template")
    with xlsxwriter.Workbook(template) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([codes, ["名称"] * len(codes), ["没有单位"] * len(codes)]):
            sheet.write_row(number, 0, row)
    amounts = np.random.default_rng(0).normal(0, 1e9, (997, len(codes) - len(KEYS))).round(2)
    numbers = ["".join(f"<c><v>{value}</v></c>" for value in row) for row in amounts]
    with (
        zipfile.ZipFile(template) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in set(source.namelist()) - {SHEET}:
            target.writestr(name, source.read(name))
        head, end, tail = source.read(SHEET).partition(b"</sheetData>")
        with target.open(SHEET, "w", force_zip64=True) as out:
            out.write(head)
            for at in range(firm_years):
                keys = FIRMS[at % len(FIRMS)], f"{2022 - at // len(FIRMS)}-12-31", "A"
                text = "".join(f'<c t="inlineStr"><is><t>{key}</t></is></c>' for key in keys)
                out.write(f'<row r="{at + 4}">{text}{numbers[at % len(numbers)]}</row>'.encode())
            out.write(end + tail)
    template.unlink()


def write_set(folder, firm_years):
    for name, (fields, width) in TABLES.items():
        unread = [f"Z{number:09}" for number in range(width - len(KEYS) - len(fields))]
        write_workbook(folder / f"{name}.xlsx", [*KEYS, *fields.values(), *unread], firm_years)


def with_forewarn(folder):
    return len(read_market(folder).statements)


def with_pandas(folder):
    return max(len(pd.read_excel(path, skiprows=[1, 2])) for path in folder.glob("*.xlsx"))


def timed(read, folder):
    start = time.process_time()
    rows = read(folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return rows, time.process_time() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def measure(read, folder):
    """In a fresh process, so that the peak memory is this reader's own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        rows, seconds, megabytes = pool.submit(timed, read, folder).result()
    print(f"{read.__name__:14}{rows:>9,} rows{seconds:8.1f} s{megabytes:8,.0f} MB", flush=True)
    return seconds


def main(firm_years=60_000):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_set(folder, firm_years)
        ours = measure(with_forewarn, folder)
        print(f"{measure(with_pandas, folder) / ours:.1f}x faster than pandas")
        write_set(folder, 10 * firm_years)
        print(f"{measure(with_forewarn, folder) / ours:.1f}x the time at ten times the rows")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
