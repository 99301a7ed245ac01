import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from forewarn.errors import ForewarnError
from forewarn.sources.simulation import DemoConfig, write_demo_market


def small(**changes):
    return DemoConfig(firms=20, first_year=2018, last_year=2020, **changes)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_seed_decides_every_byte(tmp_path):
    for name, seed in [("first", 0), ("again", 0), ("other", 1)]:
        write_demo_market(tmp_path / name, small(seed=seed))
    assert contents(tmp_path / "first") == contents(tmp_path / "again")
    assert contents(tmp_path / "first") != contents(tmp_path / "other")


def test_xlsx_has_three_header_rows(tmp_path):
    write_demo_market(tmp_path, small(file_format="xlsx"))
    book = CalamineWorkbook.from_path(tmp_path / "FS_Combas.xlsx")
    header, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    sheet = pd.DataFrame(rows, columns=header)
    assert sheet["Stkcd"].head(3).tolist() == ["证券代码", "没有单位", "000001"]
    assert sheet["A001000000"].head(2).tolist() == ["资产总计", "元"]


def test_a_new_demo_leaves_nothing_of_the_old_one(tmp_path):
    (tmp_path / ".gitkeep").touch()
    write_demo_market(tmp_path, small())
    write_demo_market(tmp_path, small(file_format="csv"))
    assert not list(tmp_path.glob("*.xlsx"))
    assert (tmp_path / ".gitkeep").exists()
    assert "simulated" in (tmp_path / "SIMULATED.txt").read_text()


@pytest.mark.parametrize(("after_demo", "name"), [(False, "FS_Combas.csv"), (True, "mine.csv")])
def test_a_folder_with_other_files_is_left_untouched(tmp_path, after_demo, name):
    if after_demo:
        write_demo_market(tmp_path, small())
    (tmp_path / name).write_text("real")
    before = contents(tmp_path)
    with pytest.raises(ForewarnError, match=name):
        write_demo_market(tmp_path, small())
    assert contents(tmp_path) == before
