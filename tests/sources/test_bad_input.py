import gzip

import pandas as pd
import pytest
import xlsxwriter

from forewarn.errors import ForewarnError
from forewarn.sources import SourceConfig, read_market
from forewarn.sources.formats import files
from tests.sources.markets import write, xlsx, zipped

HEADER = "Stkcd,Accper,A001000000,Remark\n"
GOOD = f"{HEADER}1,2019-12-31,5,x\n"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("2,2019-12-31,five,x", "a.csv, row 3, column A001000000: 'five' is not a number"),
        ('2,2019-12-31,5,"two\nlines"\n\n3,2019-13-31,5,x', "row 6, column Accper: .* not a date"),
        (",2019-12-31,5,x", "row 3, column Stkcd: the empty cell"),
        ("1,2019-12-31,6,x", "column A001000000 .* a.csv, row 2 has 5.0 but a.csv, row 3 has 6.0"),
        ("2,2019-12-31,5,x,y", "row 3 is damaged .5 fields under 4"),
        ("2,2019-12", "row 3 is damaged"),
        ("000002", "row 3 is damaged"),
        ('2,2019-12-31,5,"open\n3,2019-12-31,5,x', "row 3 is damaged"),
        ('2,2019-12-31,5,"open\n3,2019-12-31,5,"x', "row 3 is damaged"),
    ],
)
def test_a_bad_record_is_named(tmp_path, rows, message):
    write(tmp_path, "a.csv", GOOD + rows)
    with pytest.raises(ForewarnError, match=message):
        read_market(tmp_path)


def test_a_bad_cell_in_a_workbook_has_the_row_that_excel_shows(tmp_path):
    rows = [[None] * 3, ["Stkcd", "Accper", "A001000000"], ["1", "2019", 5], ["2", "2019", "x"]]
    (tmp_path / "a.xlsx").write_bytes(xlsx(pd.DataFrame(rows, columns=[None] * 3)))
    with pytest.raises(ForewarnError, match=r"a\.xlsx, row 5, column A001000000"):
        read_market(tmp_path)


def test_two_columns_of_one_name_must_agree(tmp_path):
    write(tmp_path, "a.csv", "Stkcd,Accper,A001000000,A001000000\n1,2019,5,5\n2,2019,5,6")
    with pytest.raises(ForewarnError, match=r"row 3.*differs from the other column"):
        read_market(tmp_path)


@pytest.mark.parametrize("name", ["a.xlsx", "a.zip", "a.parquet", "a.dta", "a.csv.gz", "a.arff"])
@pytest.mark.parametrize("content", [b"<html>Service unavailable</html>", b""])
def test_a_file_that_is_not_what_it_says_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ForewarnError, match=name):
        read_market(tmp_path)


def test_a_character_cut_in_two_is_located(tmp_path):
    (tmp_path / "a.csv").write_bytes(f"{GOOD}2,2019,5,保留意见".encode("utf-8-sig")[:-1] + b"\n")
    with pytest.raises(ForewarnError, match="line 3"):
        read_market(tmp_path)


def test_unused_files_are_listed_with_the_reason(tmp_path):
    write(tmp_path, "a.csv", GOOD)
    write(tmp_path, "b.csv", "Stkcd,Execudt\n1,2019-05-01")
    write(tmp_path, "c.csv", "")
    write(tmp_path, "d.csv", HEADER)
    write(tmp_path, ".download/e.csv", GOOD)
    files = read_market(tmp_path).files
    assert files["layout"].notna().tolist() == [True, False, False, True]
    assert files["note"].tolist()[1:3] == ["lacks the column Chgtype of CSMAR SPT_Trdchg", "empty"]


def test_a_folder_without_data_is_refused(tmp_path):
    with pytest.raises(ForewarnError, match="Check input_dir"):
        read_market(tmp_path / "absent")
    with pytest.raises(ForewarnError, match="is empty"):
        read_market(tmp_path)
    write(tmp_path, "a.csv", "colour,shape\nred,round")
    with pytest.raises(ForewarnError, match=r"No table in .* has a known layout"):
        read_market(tmp_path)
    write(tmp_path, "a.csv", "Stkcd,Accper,Typrep,A001000000\n1,2019,B,5")
    with pytest.raises(ForewarnError, match=r"a\.csv has no usable row .*parent company only: 1"):
        read_market(tmp_path)


LONG = GOOD.encode() * 4000


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.zip", zipped({"a.csv": LONG})),
        ("a.zip", zipped({"b.zip": zipped({"a.csv": LONG})})),
        ("a.xlsx", zipped({"xl/worksheets/sheet1.xml": LONG})),
        ("a.csv.gz", gzip.compress(LONG)),
    ],
    ids=["zip", "nested", "xlsx", "gzip"],
)
def test_an_archive_past_the_limit_is_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ForewarnError, match=f"{name} unpacks to more than 0.0001 GB"):
        read_market(tmp_path, SourceConfig(max_unpacked_gb=0.0001))


def test_no_member_is_written_anywhere(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.zip").write_bytes(zipped({"../out.csv": GOOD}))
    assert len(read_market(tmp_path / "in").statements) == 1
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.zip", "in"]


def test_simulated_and_real_data_never_mix(tmp_path):
    write(tmp_path, "demo/SIMULATED.txt", "simulated")
    write(tmp_path, "demo/a.csv", GOOD)
    assert read_market(tmp_path).provenance.simulated
    assert read_market(tmp_path / "demo").provenance.simulated
    write(tmp_path, "real.csv", GOOD)
    with pytest.raises(ForewarnError, match=r"simulated market in demo beside real\.csv"):
        read_market(tmp_path)


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A"])
def test_a_formula_error_in_a_workbook_is_treated_as_in_a_csv_file(tmp_path, error):
    with xlsxwriter.Workbook(tmp_path / "FS_Combas.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Stkcd", "Accper", "A001000000", "A001123000", "Unread"])
        sheet.write_row(1, 0, ["000001", "2019-12-31", 5])
        sheet.write_formula(1, 3, "=1/0", value=error)
        sheet.write_formula(1, 4, "=1/0", value="#REF!")
    if error == "#N/A":
        assert read_market(tmp_path).statements["inventory"].isna().all()
    else:
        with pytest.raises(ForewarnError, match="row 2, column A001123000: '#DIV/0!' is not a"):
            read_market(tmp_path)


@pytest.mark.parametrize(
    "header",
    [
        "ts_code,end_date,ann_date,pledge_count,total_share",
        "Company,year," + ",".join(f"x{number}" for number in range(1, 20)),
        "firm,year,total_assets,inventory,industry_code",
    ],
)
def test_a_few_common_columns_are_no_near_miss(tmp_path, header):
    write(tmp_path, "a.csv", GOOD)
    write(tmp_path, "b.csv", header)
    assert read_market(tmp_path).files["note"][1] == "has none of the fields that forewarn reads"


def test_endless_rows_are_refused_before_they_are_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "HARMLESS_BYTES", 1000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(LONG))
    with pytest.raises(ForewarnError, match="unpacks to over 100 times its size"):
        read_market(tmp_path)


@pytest.mark.parametrize("stray", [" ", None])
def test_a_far_cell_is_refused_unless_it_only_has_a_format(tmp_path, stray):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Stkcd", "Accper", "A001000000"])
        sheet.write_row(1, 0, ["000001", "2019-12-31", 5])
        sheet.write("XFD6000", stray, book.add_format({"bold": True}))
    if stray:
        with pytest.raises(ForewarnError, match="reaches to column XFD and row 6000"):
            read_market(tmp_path)
    else:
        assert len(read_market(tmp_path).statements) == 1
