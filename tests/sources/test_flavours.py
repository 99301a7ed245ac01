import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.sources import read_market
from tests.sources.markets import FLAVOURS, csmar_market, save, seeded, write

TABLES = len(csmar_market(0))


def read(tmp_path_factory, seed, flavours):
    return read_market(save(tmp_path_factory.mktemp("market"), csmar_market(seed), flavours))


def assert_same(market, clean):
    for table in ("firms", "statements", "ratios", "events", "documents"):
        pd.testing.assert_frame_equal(getattr(market, table), getattr(clean, table), rtol=0, atol=0)
    assert market.provenance == clean.provenance


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read(tmp_path_factory, 0, [None] * TABLES)


def test_the_clean_market_holds_its_consolidated_figures(clean):
    source = csmar_market(0)["FS_Combas"]
    kept = source.query("Typrep == 'A' and Accper != '2018-01-01' and Stkcd != '900901'")
    assert clean.statements["total_assets"].tolist() == kept["A001000000"].tolist()
    assert clean.statements["firm_id"].tolist() == kept["Stkcd"].tolist()
    assert (len(clean.ratios), len(clean.events)) == (21, 3)


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_each_flavour_gives_the_same_tables(tmp_path_factory, clean, flavour):
    assert_same(read(tmp_path_factory, 0, [flavour] * TABLES), clean)


@seeded(6)
@given(
    seed=st.integers(0, 2**32),
    flavours=st.lists(st.sampled_from(list(FLAVOURS)), min_size=TABLES, max_size=TABLES),
)
def test_any_market_in_any_mix_of_flavours_gives_the_same_tables(tmp_path_factory, seed, flavours):
    assert_same(
        read(tmp_path_factory, seed, flavours), read(tmp_path_factory, seed, [None] * TABLES)
    )


def test_a_download_lists_its_members_by_their_chinese_names(tmp_path_factory):
    files = read(tmp_path_factory, 0, ["zip"] + [None] * (TABLES - 1)).files.set_index("file")
    assert (
        "not named by firm and year" in files.loc["表FS_Combas211423212.zip/版权声明.pdf", "note"]
    )
    assert "description" in files.loc["表FS_Combas211423212.zip/FS_Combas[DES][csv].txt", "note"]


@pytest.mark.parametrize(
    ("name", "encoding"), [("Doë Räsü", "utf-8"), ("欣泰退", "utf-8"), ("欣泰退", "gbk")]
)
def test_a_few_letters_among_numbers_keep_their_encoding(tmp_path, name, encoding):
    write(tmp_path, "a.csv", f"ts_code,list_date,name\n300372.SZ,20140127,{name}", encoding)
    assert read_market(tmp_path).firms["name"].item() == name
