"""Small markets, and the many ways in which they get saved."""

import gzip
import io
import re
import zipfile

import numpy as np
import pandas as pd
import xlsxwriter
from hypothesis import Phase, settings

FIRMS = ["000001", "000651", "002002", "300104", "600000", "688001", "920002"]


def seeded(examples):
    """Without shrinking, which takes minutes when each example writes a folder."""
    phases = [Phase.explicit, Phase.generate]
    return settings(
        derandomize=True, max_examples=examples, deadline=None, database=None, phases=phases
    )


def write(folder, name, text, encoding="utf-8"):
    """A file from indented lines."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        "".join(f"{row.strip()}\n" for row in text.strip().split("\n")).encode(encoding)
    )


def events(market):
    return [(firm, f"{date:%Y-%m-%d}", kind) for firm, date, kind in market.events.to_numpy()]


def dropped(market, table):
    rows = market.selection[market.selection["table"] == table]
    return dict(zip(rows["reason"], rows["rows"], strict=True))


def csmar_market(seed):
    """CSMAR tables by name, with blanks and the rows that must be dropped."""
    rng = np.random.default_rng(seed)
    ends = ["2017-12-31", "2018-01-01", "2018-03-31", "2018-12-31", "2019-12-31"]
    keys = pd.MultiIndex.from_product(
        [[*FIRMS, "900901"], ends, ["A", "B"]], names=["Stkcd", "Accper", "Typrep"]
    ).to_frame(index=False)

    size = 10 ** rng.uniform(0, 11)

    def table(*codes):
        values = size * rng.uniform(0.5, 1.5, (len(keys), len(codes)))
        values[:, 0] *= rng.choice([-1, 1], len(keys))
        values[keys["Accper"].str.contains("-03-")] /= 4
        values = values.round(2)
        values[:, 1:][rng.random((len(keys), len(codes) - 1)) < 0.2] = np.nan
        return keys.assign(**dict(zip(codes, values.T, strict=True)))

    annual = keys.query("Typrep == 'A' and Accper == '2018-12-31'").drop(columns="Typrep")
    opinions = rng.choice(["标准无保留意见", "保留意见", "无法表示意见"], len(annual))
    return {
        "FS_Combas": table("A001000000", "A002000000", "A001123000"),
        "FS_Comins": table("B002000000", "B001101000"),
        "FI_T1": table("F010101A", "F011201A"),
        "FIN_Audit": annual.assign(Audittyp=opinions),
        "TRD_Co": pd.DataFrame(
            {"Stkcd": FIRMS, "Stknme": "平安银行", "Listdt": "1991-04-03", "Nnindcd": "C27"}
        ),
        "SPT_Trdchg": pd.DataFrame(
            {
                "Stkcd": ["000651", "600000", "000651"],
                "Chgtype": ["AB", "AD", "BA"],
                "Execudt": ["2018-05-03", "2019-04-30", "2020-12-14"],
            }
        ),
    }


def with_labels(table):
    labels = pd.DataFrame([["每股收益1"] * table.shape[1], ["没有单位"] * table.shape[1]])
    labels[0] = ["证券代码", "没有单位"]
    return pd.concat([labels.set_axis(table.columns, axis=1), table.astype(object)])


def date_columns(table):
    return table.columns.intersection(["Accper", "Listdt", "Execudt"])


def with_dates(table, convert):
    return table.assign(**{c: convert(pd.to_datetime(table[c])) for c in date_columns(table)})


def with_numbers(table, convert, missing=""):
    amounts = table.select_dtypes(float)
    return table.assign(**amounts.map(lambda x: missing if np.isnan(x) else convert(x)))


def xlsx(table):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "default_date_format": "d/m/yy"}) as book:
        sheet = book.add_worksheet()
        cells = table.astype(object).where(table.notna(), None).to_numpy().tolist()
        for number, row in enumerate([list(table), *cells]):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


def with_wrong_size(workbook):
    with zipfile.ZipFile(io.BytesIO(workbook)) as book:
        wrong = rb'<dimension ref="A1:A2"'
        return zipped(
            {n: re.sub(rb'<dimension ref="[^"]*"', wrong, book.read(n)) for n in book.namelist()}
        )


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def as_downloaded(name, table):
    """zipfile cannot write GBK names, so placeholders of the same length are replaced."""
    members = {
        f"{name}.csv": csv(table, quoting=1, encoding="utf-8-sig"),
        f"{name}[DES][csv].txt": "Stkcd [证券代码] - 以交易所公布的代码为准".encode(),
        "XXXXXXXX.pdf": b"%PDF-1.4",
    }
    return zipped(members).replace(b"XXXXXXXX", "版权声明".encode("gbk"))


def csv(table, encoding="utf-8", **options):
    return table.to_csv(index=False, **options).encode(encoding)


def stata(table, version):
    buffer = io.BytesIO()
    if version < 118:
        text = table.select_dtypes("str")
        table = table.assign(**text.map(lambda cell: cell.encode("gbk").decode("latin-1")))
    table.to_stata(buffer, write_index=False, version=version)
    return buffer.getvalue()


def resaved(table):
    """Opened in Excel on a Chinese Windows and saved again."""
    table = with_dates(table, lambda days: days.map(lambda d: f"{d.year}/{d.month}/{d.day}"))
    table = with_numbers(table, "{:,.2f}".format, "--").assign(Stkcd=table["Stkcd"].astype(int))
    return csv(table, "gbk", lineterminator="\r\n")


def european(table):
    table = with_dates(table, lambda days: days.dt.strftime("%d %b %Y"))
    return csv(table, sep=";", decimal=",")


def annotated(table):
    head, body = csv(table.rename(columns=str.upper)).split(b"\n", 1)
    return b"\n".join(["财务数据\n".encode(), head, b"", body, "数据来源：CSMAR".encode()])


def serial_days(days):
    return (days - pd.Timestamp("1899-12-30")).dt.days


# Each flavour turns one named table into files.
FLAVOURS = {
    "zip": lambda n, t: {f"表{n}211423212.zip": as_downloaded(n, t)},
    "xlsx": lambda n, t: {f"{n}.xlsx": with_wrong_size(xlsx(with_labels(t)))},
    "xlsx resaved": lambda n, t: {
        f"{n}.xlsx": xlsx(with_dates(t, lambda days: days).assign(Stkcd=t["Stkcd"].astype(int)))
    },
    "serial dates": lambda n, t: {f"{n}.csv": csv(with_dates(t, serial_days))},
    "gbk txt": lambda n, t: {f"{n}.txt": csv(with_labels(t), "gbk", sep="\t")},
    "utf-16": lambda n, t: {f"{n}.csv": csv(with_labels(t), "utf-16", sep="\t")},
    "resaved": lambda n, t: {f"{n}.csv": resaved(t)},
    "european": lambda n, t: {f"{n}.csv": european(t)},
    "annotated": lambda n, t: {f"{n}.CSV": annotated(t)},
    "stata": lambda n, t: {f"{n}.dta": stata(t.rename(columns=str.lower), 118)},
    "old stata": lambda n, t: {f"{n}.dta": stata(t, 114)},
    "parquet": lambda n, t: {f"{n}.parquet": t.to_parquet()},
    "gzip": lambda n, t: {f"{n}.csv.gz": gzip.compress(csv(t))},
    "overlapping parts": lambda n, t: {
        f"{n}.csv": csv(t.iloc[len(t) // 3 :]),
        f"old/{n}1.xlsx": xlsx(t.iloc[: len(t) // 2 + 1, ::-1]),
    },
    "joined query": lambda n, t: {f"{n}.csv": csv(t.add_prefix(f"{n}."))},
    "symbol": lambda n, t: {f"{n}.csv": csv(t.rename(columns={"Stkcd": "Symbol"}))},
}


def save(folder, tables, flavours):
    """Write each table in its flavour, or as a clean csv where that is None."""
    for (name, table), flavour in zip(tables.items(), flavours, strict=True):
        files = FLAVOURS[flavour](name, table) if flavour else {f"{name}.csv": csv(table)}
        for path, data in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
    return folder
