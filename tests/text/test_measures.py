import math

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.errors import ForewarnError
from forewarn.features.text.config import TextConfig
from forewarn.features.text.features import text_tables
from forewarn.features.text.measures import NAMES, levels
from forewarn.features.text.tokens import Tokeniser
from forewarn.features.text.word_lists import load_word_lists

LISTS = load_word_lists()


@pytest.fixture(scope="module")
def tokenise():
    return Tokeniser(LISTS)


def tokens(tokenise, *texts):
    words = tokenise(texts)
    return words.joined(np.ones(len(words.ids), bool)).to_pylist()


def tables(*rows, scoring_date="04-30", **config):
    documents = pd.DataFrame(rows, columns=["firm_id", "fiscal_year", "available_on", "text"])
    documents = documents.astype({"available_on": "datetime64[us]", "text": "str"})
    return text_tables(documents, scoring_date, TextConfig(**config))


def test_the_measures_by_hand(tokenise):
    text = "Sales grew 5.2%, but losses worsened. A lawsuit may bring risk! We will pledge land."
    assert levels(tokenise([text]), LISTS).iloc[0].to_dict() == pytest.approx(
        {
            "positive_share": 1 / 14,
            "negative_share": 2 / 14,
            "uncertain_share": 1 / 14,
            "litigious_share": 1 / 14,
            "constraining_share": 1 / 14,
            "hedging_share": 1 / 14,
            "net_tone": -1 / 3,
            "forward_share": 1 / 3,
            "sentence_length": 14 / 3,
            "log_length": math.log(14),
        }
    )


@pytest.mark.parametrize(
    ("text", "tone"),
    [
        ("业绩改善。", 1),
        ("业绩没有改善。", -1),
        ("未能实现盈利。", -1),
        ("销量不断提高。", 1),
        ("收入稳步增长。", 1),
        ("出现亏损。", -1),
        ("未出现亏损。", 0),
        ("无法避免亏损。", -1),
        ("产量不高，利润增长。", 1),
        ("公司无法偿还到期债务。", -1),
        ("公司不能清偿到期债务。", -1),
        ("借款未按期归还。", -1),
        ("公司已按期偿还债务。", 0),
        ("尚未偿还的借款。", 0),
        ("We were unable to repay the notes.", -1),
        ("Margins didn’t improve.", -1),
        ("There were no losses.", 0),
        ("Not only strong.", 1),
        ("It did not. Strong year.", 1),
    ],
)
def test_negation(tokenise, text, tone):
    assert levels(tokenise([text]), LISTS)["net_tone"].item() == tone


def test_a_negation_does_not_reach_into_the_next_document(tokenise):
    assert levels(tokenise(["没有", "改善"]), LISTS)["net_tone"].tolist() == [0, 1]


@pytest.mark.parametrize(
    "announcement",
    [
        "公司股票将被实施退市风险警示。",
        "股票交易实行特别\r\n处理。",
        "简称变更为“＊ＳＴ康美”。",
        "简称变更为ST 康美。",
        "公司可能被ST。",
        "存在暂停上市的可能；",
        "We filed for Chapter 11 in March. ",
        "The exchange will delist our shares. ",
        "The Company filed voluntary petitions for reorganization in the Bankruptcy Court. ",
        "We filed a petition for relief under the Bankruptcy Code. ",
        "We may have to seek relief under the U.S. Bankruptcy Code. ",
        "We expect to file for protection under the bankruptcy laws. ",
        "The loss of a customer may force us into bankruptcy. ",
        "We are operating as debtor-in-possession. ",
        "法院已受理公司破产清算。",
        "法院裁定受理公司重整。",
        "债权人向法院申请对公司进行重整。",
        "因客户流失公司已进入破产程序。",
        "公司股票存在被摘牌的风险。",
        "交易所决定终止公司股票上市。",
    ],
)
def test_announcing_the_event_changes_nothing(tokenise, announcement):
    assert tokens(tokenise, f"收入下降。{announcement}利润减少。") == ["收入 下降 利润 减少"]


def test_ordinary_wording_is_not_taken_for_an_announcement(tokenise):
    text = "Our first cost centre is in St Louis"
    assert tokens(tokenise, text, "公司于去年上市") == [text.lower(), "公司 于 去年 上市"]


@pytest.mark.parametrize(
    "text",
    [
        "公司完成重大资产重组",
        "客户破产清算可能造成坏账",
        "法院已受理客户破产清算",
        "公司通过竞拍摘牌取得土地",
        "该地块已被摘牌",
        "申请项目时注重整体效益",
        "The bankruptcy of a customer could hurt us",
        "Our tenants may seek protection under the bankruptcy laws",
        "We face competition for relief supplies",
    ],
)
def test_the_affairs_of_others_are_no_announcement(tokenise, text):
    assert tokens(tokenise, text) != [""]


def test_version_1_removes_only_the_announcements_that_it_knew():
    row = ("A", 2019, "2020-03-01", "公司已进入破产程序。")
    assert [len(tables(row, version=version)[1]) for version in (1, 2)] == [1, 0]


def test_announcements_can_be_kept():
    _, kept = tables(("A", 2019, "2020-03-01", "实施风险警示"), keep_announcements=True)
    assert kept["tokens"].item() == "实施 风险 警示"


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.text("增长亏损不将，。 \nloss1.５'*", max_size=20), min_size=1, max_size=4))
def test_a_document_measures_the_same_alone_and_wrapped_anywhere(tokenise, texts):
    together = levels(tokenise(texts), LISTS)
    wrapped = [text.replace("增长", "增\r\n长") for text in texts]
    alone = pd.concat([levels(tokenise([text]), LISTS) for text in wrapped], ignore_index=True)
    pd.testing.assert_frame_equal(alone, together, check_dtype=False)


def test_changes_are_from_the_same_firms_year_before(monkeypatch):
    monkeypatch.setattr("forewarn.features.text.features.CHARACTERS_AT_ONCE", 5)
    sentiment, _ = tables(
        ("B", 2020, "2021-03-01", "strong"),
        ("A", 2019, "2020-03-01", "weak sales"),
        ("A", 2016, "2017-03-01", "strong"),
        ("A", 2018, "2019-03-01", "strong sales"),
    )
    assert list(sentiment) == ["firm_id", "fiscal_year", *NAMES]
    assert len(NAMES) == 12
    np.testing.assert_allclose(sentiment["tone_change"], [np.nan, np.nan, -2, np.nan])
    np.testing.assert_allclose(sentiment["wording_change"], [np.nan, np.nan, 0.5, np.nan])


def test_a_document_counts_from_its_publication():
    rows = [
        ("A", 2019, "2020-05-01", "The late news"),
        ("A", 2019, "2020-04-30", "The report"),
        ("B", 2019, "2020-06-30", "Overdue"),
        ("C", 2019, "2020-03-01", "被实施退市风险警示。"),
    ]
    assert tables(*rows)[1].to_numpy().tolist() == [["A", 2019, "report"]]
    later = tables(*rows, scoring_date="08-31")[1]
    assert later["tokens"].tolist() == ["report late news", "overdue"]


def test_without_documents_the_tables_keep_their_columns():
    sentiment, text = tables()
    assert sentiment.shape == (0, 14)
    assert text.dtypes.astype(str).tolist() == ["str", "int64", "str"]


def workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for title, words in sheets.items():
            book.add_worksheet(title).write_column(0, 0, words)
    return path


def test_the_master_dictionary_replaces_only_the_english_words(tmp_path):
    path = tmp_path / "master.csv"
    path.write_text(
        "Word,Seq_num,Word Count,Negative,Positive,Uncertainty,Weak_Modal\n"
        "GLOOMY,1,5,2009,0,0,0\nREMOVED,2,5,-2020,0,0,0\nSUNNY,3,5,0,2011,0,0\nIFFY,4,5,0,0,0,2009\n"
    )
    lists = load_word_lists([path])
    assert {word for word in lists["negative"] if word.isascii()} == {"gloomy"}
    assert {"sunny", "增长"} <= lists["positive"]
    assert "iffy" in lists["hedging"]


@pytest.mark.parametrize(
    "sheets",
    [
        {"negative": ["Negative Word", "阴雨绵绵 "], "positive": ["Positive Word", "晴好"]},
        {"说明": ["词典"], "年报负面": ["阴雨绵绵"], "年报正面": ["晴好"], "社媒负面": ["割肉"]},
    ],
)
def test_chinese_dictionaries_are_read_by_their_sheets(tmp_path, sheets):
    path = workbook(tmp_path / "词典.xlsx", sheets)
    assert {w for w in load_word_lists([path])["negative"] if not w.isascii()} == {"阴雨绵绵"}
    sentiment, _ = tables(("A", 2019, "2020-03-01", "阴雨绵绵，增长。"), word_lists=str(path))
    assert sentiment["net_tone"].item() == -1


@pytest.mark.parametrize(
    "text",
    [
        "亏损,下滑,违约",
        "亏损、下滑、违约",
        "亏损 下滑\n违约",
        "亏损，下滑\n违约",
        "亏损 -2\n下滑 -1\n违约 -3",
        "亏损:-2\n下滑:-1.5\n违约:-3",
        "亏损\tn\n下滑\tn\n违约\tn",
        "中文负面情感词语\t3\n\n亏损\n下滑\n违约",
        "负面词表（2021）\n序号,词语,释义\n1,亏损,入不敷出\n2,下滑,走低\n3,违约,失信",
        "# my list\n亏损\n下滑\n违约",
    ],
)
def test_a_list_reads_the_same_however_it_was_laid_out(tmp_path, text):
    (tmp_path / "negative.txt").write_text(text, encoding="utf-8")
    words = load_word_lists([tmp_path / "negative.txt"])["negative"]
    assert words - LISTS["negative"] == set()
    assert {word for word in words if not word.isascii()} == {"亏损", "下滑", "违约"}


@pytest.mark.parametrize("text", ["gloom doom", "Negative words\nGloom\ngoing concern\ndoom"])
def test_an_english_phrase_is_not_taken_for_its_words(tmp_path, text):
    (tmp_path / "negative.txt").write_text(text)
    words = load_word_lists([tmp_path / "negative.txt"])["negative"]
    assert {word for word in words if word.isascii()} == {"gloom", "doom"}


def test_version_1_measures_as_the_models_that_learned_from_it_expect(tmp_path):
    row = ("A", 2019, "2020-03-01", "公司无法偿还到期债务。")
    assert [tables(row, version=v)[0]["net_tone"].item() for v in (1, 2)] == [0, -1]
    (tmp_path / "negative.txt").write_text("word,note\ngloom,doom")
    assert "doom" not in load_word_lists([tmp_path / "negative.txt"], version=1)["negative"]


@pytest.mark.parametrize(
    ("text", "kept", "kept_in_version_1"),
    [
        ("gloom\ncouldn’t\nnaïve", {"亏损"}, set()),
        ("阴雨\nST", {"loss"}, set()),
        ("阴雨\n寒潮\n霜冻\nEBITDA", {"loss"}, set()),
        ("阴雨\n寒潮\ngloom\ndoom", set(), set()),
        ("bad", {"亏损"}, {"亏损"}),
    ],
)
def test_a_stray_word_does_not_replace_a_language(tmp_path, text, kept, kept_in_version_1):
    (path := tmp_path / "negative.txt").write_text(text, encoding="utf-8")
    found = [load_word_lists([path], v)["negative"] & {"亏损", "loss"} for v in (2, 1)]
    assert found == [kept, kept_in_version_1]


def test_a_plain_list_is_named_for_its_category(tmp_path):
    (tmp_path / "my_negative.txt").write_bytes("阴雨\r\n寒潮\r\n".encode("gbk"))
    assert {"阴雨", "寒潮", "loss"} <= load_word_lists([tmp_path / "my_negative.txt"])["negative"]
    (tmp_path / "words.txt").write_text("gloomy\n")
    with pytest.raises(ForewarnError, match=r"words\.txt holds no word list"):
        load_word_lists([tmp_path / "words.txt"])
    with pytest.raises(ForewarnError, match=r"text\.word_lists names"):
        load_word_lists([tmp_path / "absent.csv"])
