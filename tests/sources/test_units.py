import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from forewarn.errors import ForewarnError
from forewarn.sources import SourceConfig, read_market
from tests.sources import vendors
from tests.sources.markets import csv, seeded, write, xlsx

PANEL = {"file": "p*", "firm": "Company", "year": "FY"}
MARKET = vendors.market(0, [f"{600000 + number}" for number in range(50)])
UNITS = {"千元": 3, "万元": 4, "百万元": 6, "亿元": 8}
# The three statements, each in a file for 2019 and one for 2020.
FILES = [(statement, year) for statement in vendors.STATEMENTS for year in ("2019", "2020")]


def restated(statement, year, unit=None, told=None):
    """One CSMAR file, with its unit told in one of four ways or not at all."""
    rows = vendors.named(MARKET, statement, vendors.CSMAR)
    rows = rows[rows.index.get_level_values("end").str.startswith(year)]
    rows = vendors.in_unit(rows, UNITS.get(unit, 0), suffix=unit if told == "cells" else "")
    rows = rows.add_suffix(f"({unit})" if told == "header" else "")
    head, body = csv(rows.rename_axis(["Stkcd", "Accper"]).reset_index()).decode().split("\n", 1)
    above = f"单位：{unit}\n" if told == "title" else ""
    under = ",".join(["没有单位"] * 2 + [unit] * rows.shape[1]) + "\n" if told == "row" else ""
    return f"{above}{head}\n{under}{body}".encode()


def statements(folder, changes):
    files = {
        f"{name}{year}.csv": restated(name, year, *changes.get((name, year), ()))
        for name, year in FILES
    }
    return read_market(vendors.save(folder, files)).statements


@pytest.fixture(scope="module")
def in_yuan(tmp_path_factory):
    return statements(tmp_path_factory.mktemp("yuan"), {})


@seeded(8)
@given(
    st.dictionaries(
        st.sampled_from(FILES),
        st.tuples(
            st.sampled_from(list(UNITS)), st.sampled_from(["title", "header", "row", "cells", None])
        ),
        min_size=1,
    )
)
@example(dict.fromkeys(FILES, ("千元", None)))
@example(dict.fromkeys(FILES[1::2], ("万元", None)))
@example({FILES[-1]: ("千元", None)})
def test_files_in_other_units_give_the_same_statements_or_are_named(
    tmp_path_factory, in_yuan, changes
):
    folder = tmp_path_factory.mktemp("market")
    if untold := ["".join(file) for file, (_, told) in changes.items() if told is None]:
        with pytest.raises(ForewarnError, match=rf"^The [a-z ]+ in ({'|'.join(untold)})\.csv"):
            statements(folder, changes)
    else:
        pd.testing.assert_frame_equal(statements(folder, changes), in_yuan, check_exact=True)


def test_one_year_of_a_file_in_another_unit_is_named(tmp_path):
    rows = [(f, y, 5 if y == 2013 else 5e4) for f in "ABC" for y in range(2010, 2020)]
    (tmp_path / "p.csv").write_bytes(csv(pd.DataFrame(rows, columns=["Company", "FY", "A"])))
    config = SourceConfig(tables=[PANEL | {"items": {"total_assets": "A"}}])
    with pytest.raises(ForewarnError, match=r"p\.csv around 2013 are about 10,000 times too small"):
        read_market(tmp_path, config)


def test_a_reverse_merger_is_no_change_of_unit(tmp_path):
    write(tmp_path, "600001.csv", "科目,2017,2018,2019,2020\n资产总计,2e6,1e6,5e9,6e9")
    assert read_market(tmp_path).statements["total_assets"].tolist() == [2e6, 1e6, 5e9, 6e9]


def test_a_stated_unit_replaces_the_vendors_usual_one(tmp_path):
    write(tmp_path, "a.csv", "Stkcd,Trdynt,Ysmvttl\n没有单位,没有单位,千元\n1,2018,7")
    write(tmp_path, "b.csv", "Stkcd,Trdynt,Ysmvttl\n没有单位,没有单位,万元\n1,2019,7")
    write(tmp_path, "c.csv", "单位：万元\nStkcd,Accper,F050201B,F011201A\n,,%,\n1,2019,5,0.4")
    market = read_market(tmp_path)
    assert market.statements["market_value"].tolist() == [7e3, 7e4]
    assert market.ratios[["roa", "debt_ratio"]].to_numpy().tolist() == [[0.05, 0.4]]


def test_the_units_of_an_own_table(tmp_path):
    write(tmp_path, "p1.csv", "Company,FY,A,cover,roe\nA,2018,5,2.7倍,1")
    write(tmp_path, "p2.csv", "(in millions)\nCompany,FY,A,cover,roe\nA,2019,6,3倍,2")

    def read(unit):
        table = PANEL | {"items": {"total_assets": "A"}, "unit": unit}
        market = read_market(tmp_path, SourceConfig(tables=[table]))
        return [market.statements["total_assets"], market.ratios["cover"], market.ratios["roe"]]

    np.testing.assert_array_equal(read(1000), [[5e3, 6e6], [2.7, 3], [1, 2]])
    np.testing.assert_array_equal(
        read({"A": "万元", "roe": "%"}), [[5e4, 6e4], [2.7, 3], [0.01, 0.02]]
    )


def test_numbers_with_an_unknown_unit_are_no_category(tmp_path):
    write(tmp_path, "p.csv", "Company,FY,load\nA,2018,2.5kg\nA,2019,3.5kg")
    with pytest.raises(ForewarnError, match=r"row 2, column load: '2\.5kg' is not a number"):
        read_market(tmp_path, SourceConfig(tables=[PANEL]))


@pytest.mark.parametrize("decimal", [",", None])
def test_a_numeric_cell_has_no_decimal_mark(tmp_path, decimal):
    table = pd.DataFrame({"Company": [*"ABC"], "FY": 2020, "x": [1.234, "--", "2,5"]})
    (tmp_path / "p.xlsx").write_bytes(xlsx(table))
    ratios = read_market(tmp_path, SourceConfig(tables=[PANEL], decimal=decimal)).ratios
    assert ratios["x"].tolist() == [1.234, 2.5]


def test_percents_under_an_indicators_name_become_fractions_file_by_file(tmp_path):
    fractions = pd.DataFrame({"roa": np.arange(-5.5, 14) / 1000, "cost_ratio": 0.95, "age": "old"})
    for year, factor in (2018, 1), (2019, 200):
        rows = fractions.assign(Company=range(20), FY=year, roa=fractions["roa"] * factor)
        (tmp_path / f"p{year}.csv").write_bytes(csv(rows))
    market = read_market(tmp_path, SourceConfig(tables=[PANEL]))
    last = market.ratios[market.ratios["firm_id"] == "19"]
    assert last[["roa", "cost_ratio", "own_age"]].to_numpy().tolist() == [
        [0.0135, 0.95, "old"],
        [0.027, 0.95, "old"],
    ]
    assert "read roa as percents" in market.files["note"].iloc[1]


QUARTERS = ["2019-03-31", "2019-06-30", "2019-09-30", "2019-12-31"]


def test_eastmoneys_single_quarters_are_added_up(tmp_path):
    kinds = ["一季度", "二季度", "三季度", "四季度"]
    rows = [
        f"1,{end},{kind},{x}" for end, kind, x in zip(QUARTERS, kinds, [10, 12, 9, -5], strict=True)
    ]
    lines = ["SECURITY_CODE,REPORT_DATE,REPORT_TYPE,NETPROFIT", *rows, "2,2019-12-31,四季度,3"]
    write(tmp_path, "q.csv", "\n".join([*lines, "1,2019-06-30,中报,23"]))
    assert read_market(tmp_path).statements["net_profit"].tolist() == [10, 23, 31, 26]


def test_single_quarters_that_do_not_say_so_are_refused(tmp_path):
    write(tmp_path, "600001.csv", f"科目,{','.join(QUARTERS)}\n营业收入,100,110,90,80")
    with pytest.raises(ForewarnError, match=r"600001\.csv seems to hold single quarters"):
        read_market(tmp_path)


ASSETS = "科目,2020-12-31\n资产总计,5"
OTHER_LINES = "".join(f"\n其他{number},1" for number in range(30))


@pytest.mark.parametrize(
    ("name", "text", "assets"),
    [
        ("600001.csv", f"（除特别注明外，金额单位均为人民币千元）\n{ASSETS}", 5e3),
        ("600001.csv", f"本表金额以百万元列示\n{ASSETS}", 5e6),
        ("600001.csv", f"单位：万元 会企01表\n{ASSETS}", 5e4),
        ("600001.csv", f"All amounts in RMB thousands unless stated\n{ASSETS}", 5e3),
        ("600001.csv", f"單位：萬元\n{ASSETS}", 5e4),
        ("600001.csv", f"注册资本人民币500万元\n{ASSETS}", 5),
        ("600001.csv", f"{ASSETS}{OTHER_LINES}\n注：金额单位为万元", 5e4),
        ("600001.csv", f"{ASSETS}\n股本（单位：万股）", 5),
        ("600001.csv", "科目,2020-12-31(万元)\n资产总计,5", 5e4),
        ("600001.csv", "科目,2020年报（亿元）\n资产总计,5", 5e8),
        ("600001_资产负债表(万元).csv", ASSETS, 5e4),
        ("600001_资产负债表(万元).csv", f"单位：元\n{ASSETS}", 5),
        ("千元/600001.csv", ASSETS, 5e3),
        ("营收过亿元/000/600001.csv", ASSETS, 5),
        ("FS_Combas_万元.csv", "Stkcd,Accper,A001000000\n1,2020,5", 5e4),
    ],
)
def test_a_unit_counts_wherever_it_is_stated(tmp_path, name, text, assets):
    vendors.save(tmp_path, {name: text.encode()})
    assert read_market(tmp_path).statements["total_assets"].tolist() == [assets]


def test_each_small_file_has_the_unit_in_its_own_name(tmp_path):
    for number, unit in enumerate(["", "(万元)", ""], 1):
        write(tmp_path, f"{number}{unit}.csv", f"ts_code,end_date,total_assets\n{number},2019,5")
    assert read_market(tmp_path).statements["total_assets"].tolist() == [5, 5e4, 5]


@pytest.mark.parametrize(
    ("name", "corner"),
    [
        ("600001.csv", "利润表(单季度)\n报告期"),
        ("600001.csv", "利润表(单季度)"),
        ("单季度/600001.csv", "科目"),
        ("600001_benefit_simple.csv", "科目"),
    ],
)
def test_single_quarters_that_say_so_are_added_up(tmp_path, name, corner):
    text = f"{corner},{','.join(QUARTERS)}\n净利润,10,12,9,-5\n资产总计,90,91,92,93"
    parents = f"科目,{QUARTERS[0]}\n净利润,7"
    vendors.save(tmp_path, {name: text.encode(), "母公司/600001.csv": parents.encode()})
    statements = read_market(tmp_path).statements
    assert statements["net_profit"].tolist() == [10, 22, 31, 26]
    assert statements["total_assets"].tolist() == [90, 91, 92, 93]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("母公司/600002.csv", ASSETS),
        ("母公司/600002.csv", "科目,2020-12-31(万元)\n资产总计,5"),
        ("母公司报表/wind.csv", "证券代码,资产总计2020\n600002,5"),
        ("600002.csv", "母公司资产负债表,2020-12-31\n资产总计,5"),
        ("600002.csv", "科目,2020-12-31(母公司)\n资产总计,5"),
        ("600002.csv", "科目,2020-12-31(万美元)\n资产总计,5"),
        ("600002(万港元).csv", ASSETS),
        ("业绩快报/600002.csv", ASSETS),
    ],
)
def test_what_is_not_the_groups_report_in_yuan_is_left_out(tmp_path, name, text):
    vendors.save(tmp_path, {name: text.encode(), "母公司/合并600001.csv": ASSETS.encode()})
    assert read_market(tmp_path).statements["firm_id"].tolist() == ["600001"]
