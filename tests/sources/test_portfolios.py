import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.sources.code_lists import read_firm_codes, read_portfolio

KNOWN = ["000001", "000700", "002318", "002594", "600000"]


def read(folder, text, known=KNOWN):
    (folder / "holdings.csv").write_text(text, encoding="utf-8")
    return read_portfolio(folder / "holdings.csv", known)


def rows(table):
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def test_every_holding_has_a_row_and_keeps_its_columns(tmp_path):
    table = read(
        tmp_path,
        "我的组合\n股票名称,股票代码,账户,股数,持仓市值(万元)\n"
        '甲,600000,01,100,"1,200.5"\n乙,00700,01,1,30\n丙,BABA,02,2,\n丁,,02,3,4\n'
        "戊,002594.XSHE,02,4,5\n甲,sh600000,02,5,6\n合计,,,115,1245.5\n数据来源：Wind",
    )
    assert list(table) == [
        "firm_id",
        "known",
        "position",
        "股票名称",
        "账户",
        "股数",
        "持仓市值(万元)",
    ]
    assert rows(table.iloc[:, :6]) == [
        ["600000", True, 1200.5, "甲", "01", 100],
        ["00700", False, 30, "乙", "01", 1],
        ["BABA", False, None, "丙", "02", 2],
        [None, False, 4, "丁", "02", 3],
        ["002594", True, 5, "戊", "02", 4],
        ["600000", True, 6, "甲", "02", 5],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "BABA\n02318\n600000",
        "BABA, 02318, 600000",
        "holdings\nBABA\n02318\n600000",
        "BABA Alibaba\n02318 平安\n600000 浦发",
        "标的,备忘\nBABA,a\n02318,b\n600000,c",
    ],
)
def test_foreign_holdings_are_kept_without_a_title_over_the_codes(tmp_path, text):
    table = read(tmp_path, text)[["firm_id", "known"]]
    assert rows(table) == [["BABA", False], ["02318", False], ["600000", True]]


def test_a_market_column_tells_hong_kong_codes_that_excel_shortened(tmp_path):
    with pd.ExcelWriter(tmp_path / "holdings.xlsx") as book:
        mixed = pd.DataFrame({"代码": [700, 700], "交易市场": ["深A", "港股通"]})
        mixed.to_excel(book, sheet_name="A", index=False)
        pd.DataFrame({"Ticker": ["BABA"]}).to_excel(book, sheet_name="US", index=False)
        pd.DataFrame({"Notes": ["As of June"]}).to_excel(book, sheet_name="About", index=False)
    table = read_portfolio(tmp_path / "holdings.xlsx", KNOWN)[["firm_id", "known"]]
    assert rows(table) == [["000700", True], ["700", False], ["BABA", False]]


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("code,Weight\n1,2.5%", [0.025]),
        ("code;weight;Market Value\n1;1;1.200,5", [1200.5]),
        ("code,position\n1,7", [7]),
        ("code,position\n1,long", None),
        ("代码,股数,总市值\n1,100,9000", None),
    ],
)
def test_a_position_is_a_value_an_amount_or_a_weight(tmp_path, text, position):
    table = read(tmp_path, text)
    assert table.columns.is_unique
    assert table.to_dict("list").get("position") == position


def test_an_unreadable_position_is_refused(tmp_path):
    with pytest.raises(ForewarnError, match="row 3, column amount: 'lots' is not a number"):
        read(tmp_path, "code,amount\n1,5\n600000,lots")


def test_a_brokers_text_file_named_xls_is_read_as_text(tmp_path):
    text = '资金股份查询\n证券代码\t证券名称\t最新市值\n="000001"\t平安银行\t1200\n合计\t1200'
    (tmp_path / "holdings.xls").write_bytes(text.encode("gbk"))
    table = read_portfolio(tmp_path / "holdings.xls", KNOWN)
    assert rows(table.iloc[:, :3]) == [["000001", True, 1200]]


@pytest.mark.parametrize(
    "text",
    [
        "ticker,name\n600000 CH Equity,a\n1 HK Equity,b\n000700 KS Equity,c",
        "ticker\n600000 CH Equity\n1 HK Equity\n000700 KS Equity",
        "600000 CH\n1 HK\n000700 KS",
        "代码,交易市场\n600000,沪港通\n00700,沪港通\n700,深港通",
        "代码,交易市场\n002594,深港通\n00001,深港通\n000700,港股通(深)",
    ],
)
def test_a_code_is_an_a_share_only_in_its_own_market(tmp_path, text):
    assert read(tmp_path, text)["known"].tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("代码,市值(万元)\n1,1200.5\n600000,3.5亿", [1200.5, 35000]),
        ("单位：万元\n代码,市值\n1,1200.5\n600000,3.5亿", [1200.5, 35000]),
        ("代码,成本(万元),市值\n1,1,1200.5\n600000,1,3.5亿", [1200.5, 3.5e8]),
        ("代码,权重%\n1,2.5\n600000,7%", [2.5, 7]),
    ],
)
def test_positions_are_in_their_columns_unit(tmp_path, text, position):
    assert read(tmp_path, text)["position"].tolist() == position


@pytest.mark.parametrize(
    ("other", "position"),
    [("市值(万元)", [3, 5]), ("市值(元)", [3e4, 5]), ("权重", None), ("市值(万港元)", None)],
)
def test_the_positions_of_several_sheets_share_one_unit(tmp_path, other, position):
    with pd.ExcelWriter(tmp_path / "holdings.xlsx") as book:
        for sheet, title, size in ("A", "市值(万元)", 3), ("B", other, 5):
            pd.DataFrame({"代码": ["600000"], title: size}).to_excel(
                book, sheet_name=sheet, index=False
            )
    table = read_portfolio(tmp_path / "holdings.xlsx", KNOWN)
    assert table.to_dict("list").get("position") == position


@pytest.mark.parametrize(
    "text",
    [
        "sh000001\n600000.SH\n000700.SZ",
        "000001 SH\n600000 SH\n000700 SZ",
        "000001 SH, 600000 SH, 000700 SZ",
        "SH 000001\nSH 600000\nSZ 000700",
        "code,name\n000001 CG Equity,a\n600000 CG Equity,b\n000700 CS Equity,c",
        "000001,指数,SH\n600000,浦发,SH\n000700,甲,SZ",
        "代码,交易所\n000001,上交所\n600000,上交所\n000700,沪深A股",
        "code,exchange\n000001,XSHG\n600000,Shanghai\n000700,XSHE",
    ],
)
def test_an_index_of_shanghai_is_not_the_firm_with_its_digits(tmp_path, text):
    assert read(tmp_path, text)["known"].tolist() == [False, True, True]
    assert "000001" not in read_firm_codes(tmp_path / "holdings.csv", KNOWN)


def test_a_firms_seat_is_not_its_exchange(tmp_path):
    assert read(tmp_path, "代码,地点\n000001,上海")["known"].all()


def test_a_row_of_dashes_is_no_holding(tmp_path):
    assert rows(read(tmp_path, "代码,市值\n,-\n600000,5\n--,--")) == [["600000", True, 5, 5]]


def test_a_position_split_by_its_commas_is_refused(tmp_path):
    with pytest.raises(ForewarnError, match="row 3, column value: '1' runs on into the next cell"):
        read(tmp_path, "code,value,name\n000001,900,a\n600000,1,234.5,b")
