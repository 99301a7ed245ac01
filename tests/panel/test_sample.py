import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.panel.sample import SampleConfig, restrict_sample
from forewarn.sources.code_lists import read_firm_codes

KNOWN = ["000001", "000002", "000003", "000100", "000651", "600000"]
WANTED = ["000651", "600000"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("000651\n600000\n", "utf-8"),
        ("651\r\n\r\n600000.0\r\n651", "utf-8-sig"),
        ("000651.SZ, sh600000", "utf-8"),
        ("000651、600000", "gbk"),
        ("000651 格力电器\n600000 浦发银行\n", "gbk"),
        (
            "我的组合\n\n序号,证券代码,股数\n1,000651,100\n2,600000,2\n合计,,102\n数据来源：Wind",
            "gbk",
        ),
        ('name\tStkcd\nGree\t\'000651\nSPDB\t="600000"\n', "utf-16"),
        ("holdings\n651\n600000\n", "utf-8"),
        ("1,000651,Gree\n2,600000,SPDB\n", "utf-8"),
        ("1;000651;0,5\n2;600000;0,5\n", "utf-8"),
        ("000651\t0.5\n600000\t0.5\n", "utf-8"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "firms.csv").write_bytes(text.encode(encoding))
    assert read_firm_codes(tmp_path / "firms.csv", KNOWN) == WANTED


@pytest.mark.parametrize("header", [True, False])
def test_excel_drops_the_leading_zeros(tmp_path, header):
    table = pd.DataFrame({"名称": ["格力电器", "浦发银行"], "代码": [651, 600000]})
    table.to_excel(tmp_path / "firms.xlsx", header=header)
    assert read_firm_codes(tmp_path / "firms.xlsx", KNOWN) == WANTED


def test_other_markets_keep_their_codes(tmp_path):
    (tmp_path / "firms.txt").write_text("Ticker\nNA\n17\nBRK B\n")
    assert read_firm_codes(tmp_path / "firms.txt", ["17", "BRK B", "NA"]) == ["NA", "17", "BRK B"]


def test_unknown_codes_are_returned_and_logged(tmp_path, caplog):
    (tmp_path / "firms.txt").write_text("600999\n000651\n")
    assert read_firm_codes(tmp_path / "firms.txt", KNOWN) == ["600999", "000651"]
    assert "such as 600999" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("firms.csv", None, "is not a file"),
        ("firms.csv", "", "names no firm"),
        ("firms.csv", "code,item,change\n", "names no firm"),
        ("firms.csv", "AAPL\n", "look like 000001"),
        ("firms.csv", "651,100\n600000,2\n", "2 columns that could hold"),
        ("firms.docx", "000651", "must be a csv"),
        ("firms.xlsx", "PK\x03\x04 cut short", "cannot be read"),
    ],
)
def test_a_bad_list_is_refused(tmp_path, name, text, message):
    if text is not None:
        (tmp_path / name).write_text(text)
    with pytest.raises(ForewarnError, match=message):
        read_firm_codes(tmp_path / name, KNOWN)


def statuses(known=("C39", "C27", "I65", None), **config):
    firms = pd.DataFrame({"firm_id": KNOWN[:4], "industry": known}, dtype="str")
    rows = firms[["firm_id"]].assign(status="at risk", at_risk=True)
    restricted = restrict_sample(rows, firms, SampleConfig(**config))
    assert restricted["at_risk"].equals(restricted["status"] == "at risk")
    return list(restricted["status"])


def test_a_firm_must_be_in_the_industries_and_on_the_list(tmp_path):
    (tmp_path / "firms.txt").write_text("000001\n000003\n")
    assert statuses() == ["at risk"] * 4
    assert statuses(industries="c", firms_file=tmp_path / "firms.txt") == [
        "at risk",
        "not in the list of firms",
        *["in another industry"] * 2,
    ]
    with pytest.raises(ForewarnError, match="no firm at risk"):
        statuses(industries="C27", firms_file=tmp_path / "firms.txt")


def test_a_firm_may_be_listed_under_its_former_code(tmp_path):
    (tmp_path / "firms.txt").write_text("000001\n830799\n")
    firms = pd.DataFrame(
        {"firm_id": ["000001", "000002", "920799"], "former_codes": [None, None, "830799"]}
    )
    rows = firms[["firm_id"]].assign(status="at risk", at_risk=True)
    restricted = restrict_sample(rows, firms, SampleConfig(firms_file=tmp_path / "firms.txt"))
    assert restricted["at_risk"].tolist() == [True, False, True]


def test_an_industry_that_the_data_lacks_is_refused():
    with pytest.raises(ForewarnError, match=r"begins with C38.*C39"):
        statuses(industries="I65+C38")
    with pytest.raises(ForewarnError, match="gives no firm's industry"):
        statuses(known=[None] * 4, industries="C")
