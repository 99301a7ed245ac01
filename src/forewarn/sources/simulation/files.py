"""Write the demo market as the files of a CSMAR download."""

import codecs
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import xlsxwriter

from forewarn.errors import ForewarnError
from forewarn.rules import Rule
from forewarn.sources.formats.files import SIMULATED_MARKER
from forewarn.sources.simulation.exports import csmar_tables
from forewarn.sources.simulation.fields import CHINESE_NAMES, unit_of
from forewarn.sources.simulation.market import simulate_market
from forewarn.sources.simulation.settings import DemoConfig

NOTICE = "This market is simulated by forewarn. No firm, figure or event in these files is real:"
MIXED_FORMATS = {"TRD_Co": "xlsx", "SPT_Trdchg": "xlsx", "TRD_Mnth": "parquet"}
# CSMAR splits a table at this length, which also keeps it within a worksheet.
ROWS_PER_FILE = 1_000_000
DEFAULT_CONFIG = DemoConfig()


def write_demo_market(
    folder: Path, config: DemoConfig = DEFAULT_CONFIG, rules: Sequence[Rule] | None = None
) -> None:
    """Write a simulated market into a folder that is new, empty or holds an earlier demo.

    Its exchange applies ``rules``, which by default are the real exchanges'.
    """
    _remove_earlier_demo(folder)
    folder.mkdir(parents=True, exist_ok=True)
    # A stream of its own, so that the gaps in the files are independent of the market.
    gaps = np.random.default_rng([config.seed, 1])
    # A file is listed before it exists, so even an interrupted demo is marked and replaceable.
    with (folder / SIMULATED_MARKER).open("w", encoding="utf-8", buffering=1) as marker:
        marker.write(f"{NOTICE}\n")
        for name, table in csmar_tables(simulate_market(config, rules), gaps):
            suffix: str = config.file_format
            if suffix == "mixed":
                suffix = MIXED_FORMATS.get(name, "csv")
            write = {"xlsx": _write_xlsx, "csv": _write_csv, "parquet": pq.write_table}[suffix]
            for part, start in enumerate(range(0, len(table), ROWS_PER_FILE)):
                path = folder / f"{name}{f'-{part}' if part else ''}.{suffix}"
                marker.write(f"{path.name}\n")
                write(_with_text_dates(table.iloc[start : start + ROWS_PER_FILE]), path)


def _remove_earlier_demo(folder: Path) -> None:
    marker = folder / SIMULATED_MARKER
    ours = (
        [SIMULATED_MARKER, *marker.read_text(encoding="utf-8").splitlines()]
        if marker.exists()
        else []
    )
    found = sorted(folder.glob("[!.]*"))
    if others := [path.name for path in found if path.name not in ours]:
        raise ForewarnError(
            f"{folder} holds {others[0]}, which is not part of a demo market. Simulated and real "
            "data must not mix: move it away, or write the demo to an empty folder."
        )
    for path in found:
        if path != marker:
            path.unlink()


def _with_text_dates(table: pd.DataFrame) -> pa.Table:
    columns = {name: pa.array(values) for name, values in table.items()}
    for name in table.select_dtypes("datetime"):
        columns[name] = columns[name].cast(pa.date32()).cast(pa.string())
    return pa.table(columns)


def _write_csv(table: pa.Table, path: Path) -> None:
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(quoting_style="all_valid"))


def _write_xlsx(table: pa.Table, path: Path) -> None:
    codes = table.column_names
    headers = [codes]
    if set(codes) <= set(CHINESE_NAMES):
        headers += [[CHINESE_NAMES[code] for code in codes], [unit_of(code) for code in codes]]
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        # A fixed date keeps the bytes, and so the file's hash, the same from run to run.
        book.set_properties({"created": pd.Timestamp("2000-01-01"), "title": "Simulated data"})
        sheet = book.add_worksheet("sheet1")
        rows = zip(*table.to_pydict().values(), strict=True)
        for number, row in enumerate([*headers, *rows]):
            sheet.write_row(number, 0, row)
