import json
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from matplotlib.figure import Figure

from forewarn.errors import ForewarnError
from forewarn.sources import OwnTable, SourceConfig, read_market
from forewarn.sources.annual_reports import cut_discussion, parse_name, read_discussion
from forewarn.sources.formats.files import RawFile
from tests.sources.markets import dropped, write

CHINESE_REPORT = """目录
第三节 管理层讨论与分析........12
第四节 公司治理........40
第二节 公司简介
详见第三节 管理层讨论与分析。
第三节　管理层讨论与分析
一、行业情况
收入下降。
第三节 管理层讨论与分析
明年将改善。
第四节 公司治理
董事会有九人。"""
OLD_REPORT = (
    "七、股东大会情况简介\n八、董事会报告\n一、经营回顾\n收入下降。\n九、监事会报告\n无异议。"
)
FORM_10K = """Item 7. Management’s Discussion and Analysis of Financial Condition 31
Item 8. Financial Statements 50
ITEM 6. [RESERVED]
ITEM 7.
MANAGEMENT’S DISCUSSION AND ANALYSIS
Sales fell, see
Item 1A for the risks that we face.
Item 7A. Quantitative and Qualitative Disclosures About Market Risk
Rates rose."""


@pytest.fixture
def folder(tmp_path):
    rows = "".join(f"{firm},{year}-12-31,1\n" for firm in (1, 600000) for year in (2018, 2019))
    write(tmp_path, "FS_Combas.csv", f"Stkcd,Accper,A001000000\n{rows}")
    return tmp_path


def documents(market):
    return sorted(
        (f, y, f"{day:%Y-%m-%d}", text) for f, y, day, text in market.documents.to_numpy()
    )


def test_csmars_discussions_count_from_the_annual_report(folder):
    write(folder, "IAR.csv", "Stkcd,Accper,Reptyp,Annodt\n1,2019-12-31,4,2020-06-20")
    rows = [
        ["Symbol", "Enddate", "ManaDiscAnal", "EmotionTone1"],
        ["证券代码", "统计截止日期", "管理层讨论与分析内容", "情感语调1"],
        ["没有单位"] * 4,
        ["000001", "2018-12-31", "收入1,5亿元。", 0.1],
        ["000001", "2019-06-30", "半年。", 0.1],
        ["000001", "2019-12-31", "迟到。", 0.1],
        ["600000", "2019-12-31", None, 0.1],
        ["600001", "2019-12-31", "别家。", 0.1],
    ]
    pd.DataFrame(rows).to_excel(folder / "BDT.xlsx", index=False, header=False)
    market = read_market(folder)
    assert documents(market) == [
        ("000001", 2018, "2019-04-30", "收入1,5亿元。"),
        ("000001", 2019, "2020-06-20", "迟到。"),
    ]
    assert dropped(market, "CSMAR MD&A") == {
        "read": 5,
        "no text": 1,
        "interim period": 1,
        "firm without statements": 1,
    }
    assert market.firms["firm_id"].tolist() == ["000001", "600000"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_any_table_of_texts_keeps_its_own_dates(folder, encoding):
    table = """firm_id,fiscal_year,text,publish_date
        1.SZ,2019,"他说""好"",\n谢谢",2020-05-12
        1.SZ,2019,另一份,
        000001,2019,另一份,
        600000,2018,日期有误,2018-12-31"""
    write(folder, "briefings.csv", table, encoding)
    assert documents(read_market(folder)) == [
        ("000001", 2019, "2020-04-30", "另一份"),
        ("000001", 2019, "2020-05-12", '他说"好",\n谢谢'),
        ("600000", 2018, "2019-04-30", "日期有误"),
    ]


def days(folder, *tables):
    market = read_market(folder, SourceConfig(tables=list(tables)))
    return [day for _, _, day, _ in documents(market)]


@pytest.mark.parametrize("column", ["ann_date", "NOTICE_DATE", "披露时间", "发布时间", "召开日"])
@pytest.mark.parametrize("described", [False, True])
def test_a_text_never_counts_before_its_date_in_any_column(folder, column, described):
    rows = "1,2018,甲,45000,20190301\n1,2019,乙,46000,2021-06-30 15:00:00\n600000,2019,丙,47000,"
    write(folder, "texts.csv", f"code,year,text,words,{column}\n{rows}")
    tables = [OwnTable(file="texts.csv", firm="code", year="year", text="text")] * described
    early = "2019-04-30" if column == "召开日" else "2019-03-01"
    assert days(folder, *tables) == [early, "2021-06-30", "2020-04-30"]


def test_a_typed_date_holds_a_text_back_unless_it_is_ignored(folder):
    row = {"code": "1", "year": 2019, "text": "甲", "held": pd.Timestamp("2021-06-30")}
    pd.DataFrame([row]).to_parquet(folder / "texts.parquet")
    assert days(folder) == ["2021-06-30"]
    table = OwnTable(file="texts.parquet", firm="code", year="year", text="text", ignore=["held"])
    assert days(folder, table) == ["2020-04-30"]


def test_a_date_of_the_firm_or_the_download_holds_nothing_back(folder):
    for year in (2018, 2019):
        row = f"1,{year},文,2022-05-06,{year + 5}-01-02,{year}-12-31"
        write(folder, f"{year}.csv", f"code,year,text,failed_on,crawl_time,report_date\n{row}")
    assert days(folder) == ["2019-04-30", "2020-04-30"]


def test_the_texts_of_several_years_can_be_published_on_one_day(folder):
    write(folder, "t.csv", "code,year,text,发表于\n1,2018,甲,2021-06-30\n1,2019,乙,2021-06-30")
    assert days(folder) == ["2021-06-30"] * 2


def test_a_panel_can_carry_its_text_and_have_reports_beside_it(tmp_path):
    write(tmp_path, "panel.csv", "co,fy,debt,failed,mdna\nACME,2018,1,0,Fine\nACME,2019,2,1,")
    write(tmp_path, "10k/ACME_2019.txt", FORM_10K)
    columns = {"firm": "co", "year": "fy", "event": "failed", "text": "mdna"}
    table = OwnTable(file="panel.csv", event_timing="next_year", **columns)
    market = read_market(tmp_path, SourceConfig(tables=[table]))
    assert [text[:10] for *_, text in documents(market)] == ["Fine", "Sales fell"]
    assert "mdna" not in market.ratios


def test_reports_are_read_from_folders_zips_and_pdfs(folder):
    write(folder, "reports/000001_2018.txt", CHINESE_REPORT, "gbk")
    write(folder, "reports/000001_2018年年度报告摘要.txt", "摘要")
    write(folder, "reports/000001_2019年年度报告（更正后）.txt", "事后")
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("2018/600000.txt", "已经截好。")
    page = Figure()
    lines = ["Item 1. Business", "We bake.", "Item 7. Management's Discussion and Analysis"]
    for at, line in enumerate([*lines, "Sales fell.", "Item 8. Statements", "Cash"]):
        page.text(0.1, 0.9 - at / 10, line)
    page.savefig(folder / "reports/600000_2019_2020-03-05.pdf")
    Figure().savefig(folder / "reports/000001_2019.pdf")
    market = read_market(folder)
    assert documents(market) == [
        ("000001", 2018, "2019-04-30", "一、行业情况\n收入下降。\n明年将改善。"),
        ("600000", 2018, "2019-04-30", "已经截好。"),
        ("600000", 2019, "2020-03-05", "Sales fell."),
    ]
    notes = " ".join(market.files["note"])
    assert all(reason in notes for reason in ("a summary", "a later revision", "OCR"))
    assert market.files.set_index("file").loc["reports/*", "rows"] == 2


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("002019-2018.txt", ("002019", 2018, None)),
        ("600000_20191231.pdf", ("600000", 2019, None)),
        ("20200214_000001：2019年年度报告.PDF", ("000001", 2019, pd.Timestamp("2020-02-14"))),
        ("000014_2020年4月28日_2019年年度报告.txt", ("000014", 2019, pd.Timestamp("2020-04-28"))),
        ("000001_2019_20201231.txt", ("000001", 2019, pd.Timestamp("2020-12-31"))),
        ("000001_2019年12月31日.txt", ("000001", 2019, None)),
        ("MARS_10_2019.txt", ("MARS_10", 2019, None)),
        ("DECK_10-K_2019.txt", ("DECK_10-K", 2019, None)),
        ("000001/2019.txt", ("000001", 2019, None)),
        ("BRK.B_FY2019.txt", ("BRK.B", 2019, None)),
    ],
)
def test_file_names(name, expected):
    firm, end, published = parse_name(name)
    assert (firm, end.year, published) == expected


@pytest.mark.parametrize(
    "day",
    [
        *("2021年6月30日", "2021-6-30", "2021.6.30", "2021年6月", "20210630153000"),
        *("30.06.2021", "6-30-2021", "30Jun2021", "June 30, 2021"),
    ],
)
def test_a_day_in_a_name_is_read_however_it_is_written(day):
    for name in (f"000008_2019年年度报告_{day}.txt", f"000008_{day}_2019.txt"):
        assert parse_name(name) == ("000008", *pd.to_datetime(["2019-12-31", "2021-06-30"]))


@pytest.mark.parametrize(
    "wrapped",
    [
        "详见本报告\n第十节财务报告中的相关说明\n。",
        "详见本报告\n第十节 财务报告\n附注七。",
        "情况载于\n\n第五节 重要事项\n\n中的诉讼部分。",
        "请参阅公司年报\n第十节财务报告之附注\n七。",
        "See\nItem 8. Financial Statements.\n",
    ],
)
def test_a_wrapped_cross_reference_does_not_end_the_discussion(wrapped):
    text = f"收入增长。{wrapped}债务逾期。\n独立董事意见\n某公司2019年年度报告"
    report = f"第三节 管理层讨论与分析\n{text}\n第四节 公司治理\n中国证监会有要求。"
    assert cut_discussion(report) == text


def test_a_day_of_publication_is_not_taken_for_the_fiscal_year():
    assert parse_name("000001_2020-02-14.pdf") is None


def test_the_discussion_is_cut_from_older_and_american_reports():
    assert cut_discussion(OLD_REPORT) == "一、经营回顾\n收入下降。"
    assert cut_discussion(FORM_10K) == "Sales fell, see\nItem 1A for the risks that we face."
    assert cut_discussion(CHINESE_REPORT.replace("管理层讨论与分析", "股份变动")) == ""


def discussion(text, name="000001_2019.txt"):
    return read_discussion(RawFile(name, text.encode))


def test_a_file_that_is_not_prose_is_never_taken_whole():
    lines = [{"type": "text", "inside": line} for line in OLD_REPORT.splitlines()]
    lines.insert(3, {"type": "页眉", "inside": "年度报告全文"})
    assert discussion("\n".join(map(json.dumps, lines)))[0] == "一、经营回顾\n收入下降。"
    assert discussion(json.dumps({"item_1": "We bake."}, indent=1))[1].startswith("is JSON")
    assert discussion("<HTML><p>We bake.</p>")[1].startswith("is a web page")
    on_one_line = "".join(f"第{number}节 标题 正文。" for number in "一二三四五六")
    assert discussion(on_one_line)[0] == ""


@pytest.mark.parametrize(
    "pointer",
    [
        "See pages F-2 to F-9 of this filing.",
        "Pages 20 to 41 of the Annual Report are incorporated\nherein by reference.",
        "Not applicable.",
        "详见第三节。",
    ],
)
def test_a_pointer_is_followed_or_refused(folder, pointer):
    items = f"Item 7. Management's Discussion and Analysis\n{pointer}\nItem 8. Statements\nCash\n"
    appended = (
        "Management's Discussion and Analysis of Financial Condition and Results of Operations\n"
        "Fell.\nReport of Independent Registered Public Accounting Firm\nWe audited."
    )
    assert [cut_discussion(text) for text in (items + appended, items, pointer)] == [
        "Fell.",
        "",
        "",
    ]
    write(folder, "texts.csv", f'firm_id,fiscal_year,text\n1,2018,"{pointer}"\n1,2019,Fell.')
    assert read_market(folder).documents["text"].tolist() == ["Fell."]


@pytest.mark.parametrize(
    ("name", "used"),
    [
        ("000996_中国中期2019年年度报告.txt", True),
        ("2020-03-02__中国中期投资股份有限公司__000996__中国中期__2019年__年度报告.txt", True),
        ("000001_城市更新_2019.txt", True),
        ("QUARTERHILL_2019.txt", True),
        ("000996_中国中期2019年中期报告.txt", False),
        ("000001_2019中期.txt", False),
        ("000001_平安银行中报2019.txt", False),
        ("000001_2019年年度报告（更新后）.txt", False),
        ("ACME_2019_Quarterly.txt", False),
        ("ACME_10-KA_2019.txt", False),
    ],
)
def test_a_firms_name_is_not_taken_for_the_kind_of_report(name, used):
    assert bool(discussion("收入下降。", name)[0]) == used


def test_documents_alone_and_a_damaged_pdf_are_refused(tmp_path):
    write(tmp_path, "000001_2019.txt", "收入下降。")
    with pytest.raises(ForewarnError, match="documents but no statements"):
        read_market(tmp_path)
    write(tmp_path, "000002_2019.pdf", "<html>Not found</html>")
    with pytest.raises(ForewarnError, match=r"000002_2019\.pdf cannot be read"):
        read_market(tmp_path)


PEAK_WHILE_READING = """
import pathlib, pyarrow
from forewarn.sources import read_market

read_market(pathlib.Path())
print(pyarrow.default_memory_pool().max_memory())
"""


def test_a_corpus_is_not_copied_while_it_is_read(folder):
    texts = [f"Report {number}. " + "Sales fell. " * 1000 for number in range(12_000)]
    corpus = pd.DataFrame({"firm_id": "000001", "fiscal_year": 2019, "text": texts})
    corpus.to_parquet(folder / "texts.parquet")
    peak = subprocess.check_output([sys.executable, "-c", PEAK_WHILE_READING], cwd=folder)
    assert 1 < int(peak) / sum(map(len, texts)) < 1.7
