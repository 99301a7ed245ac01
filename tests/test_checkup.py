from forewarn.checkup import check_folder
from forewarn.sources import SourceConfig
from tests.sources.markets import write

YEARS = [year for year in range(2010, 2020) if year != 2012]


def write_statements(folder):
    rows = [f"{firm},{year},{1 - firm % 3},90,50,40" for firm in range(1, 31) for year in YEARS]
    header = "Stkcd,Accper,B002000000,A001000000,A002000000,A003000000\n"
    write(folder, "statements.csv", header + "\n".join(rows))


def test_a_folder_of_statements_alone(tmp_path):
    write_statements(tmp_path)
    write(tmp_path, "notes.csv", "Company,Year,score\nA,2019,0.5\nA,2020,0.7\nB,2019,0.1")
    checkup = check_folder(tmp_path)
    assert "270 rows in statements.csv" in checkup.recognised[0]
    assert checkup.unused[0].startswith("notes.csv: ")
    assert "file: notes.csv" in str(checkup)
    assert "Annual reports: 270, for 30 firms, fiscal 2010-2011, 2013-2019" in checkup.coverage
    assert "Would help most\n  Real designations" in str(checkup)
    assert not any("balance" in line for line in checkup.flagged)


def test_missing_years_of_events_are_flagged_and_asked_for(tmp_path):
    write_statements(tmp_path)
    changes = [
        f"{firm},{year}-12-01,甲,{'ST甲' if (firm, year) == (1, 2020) else '甲'}"
        for firm in range(1, 6)
        for year in range(1998, 2021)
        if year != 2017
    ]
    write(tmp_path, "names.csv", "证券代码,变更日期,变更前简称,变更后简称\n" + "\n".join(changes))
    checkup = check_folder(tmp_path)
    assert any("label source misses" in line and "2017" in line for line in checkup.flagged)
    assert checkup.wanted[0].startswith("The missing events of 2017")


def test_a_panel_of_other_firms_is_not_asked_for_chinese_tables(tmp_path):
    write(tmp_path, "panel.csv", "Company,FY,x\nACME,2019,1\nACME,2020,2")
    sources = SourceConfig(tables=[{"file": "panel.csv", "firm": "Company", "year": "FY"}])
    (wanted,) = check_folder(tmp_path, sources).wanted
    assert wanted.startswith("Events of distress (see docs/labels.md)")


def test_what_would_stop_a_run_is_flagged(tmp_path):
    write(tmp_path, "st.csv", "Stkcd,Chgtype,Execudt\n1,AB,2014-12-01")
    checkup = check_folder(tmp_path)
    assert checkup.flagged[0].startswith("No annual statements")
    assert checkup.wanted[0].startswith("Balance sheets and income statements")


def test_a_part_reported_year_is_flagged(tmp_path):
    write_statements(tmp_path)
    assert not any("early or incomplete" in line for line in check_folder(tmp_path).flagged)
    rows = "\n".join(f"{firm},2020,1,90" for firm in range(1, 19))
    write(tmp_path, "latest.csv", "Stkcd,Accper,B002000000,A001000000\n" + rows)
    flagged = check_folder(tmp_path).flagged
    assert flagged[0].startswith("Fiscal 2020 has 18 annual reports, against 30 in 2019")
