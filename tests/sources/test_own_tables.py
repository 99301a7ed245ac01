import pandas as pd
import pytest
from pydantic import ValidationError

from forewarn.errors import ForewarnError
from forewarn.sources import SourceConfig, read_market
from tests.sources.markets import events, write

PANEL = {"file": "panel.csv", "firm": "Company", "year": "FY"}
NEXT_YEAR = {**PANEL, "event": "bad", "event_timing": "next_year"}
ROWS = """Company,FY,bad,margin,Région,assets,status
    Acme,2001,0,5%,north,10,dead
    Acme,2002,1,,south,20,dead
    Acme,2003,0,7%,south,30,dead
    Brio,2001,0,8%,,40,live"""


def read(folder, *tables):
    return read_market(folder, SourceConfig(tables=tables))


def test_a_panel_keeps_its_columns_but_never_its_event(tmp_path):
    write(tmp_path, "panel.csv", ROWS, "cp1252")
    market = read(tmp_path, {**NEXT_YEAR, "items": {"total_assets": "assets"}})
    assert list(market.ratios) == ["firm_id", "period_end", "available_on", "margin", "Région"]
    assert market.ratios["margin"].dropna().tolist() == [0.05, 0.07, 0.08]
    assert market.ratios["Région"].dtype == "str"
    assert market.statements["total_assets"].tolist() == [10, 20, 30, 40]
    assert "status" in market.files["note"].item()
    assert market.provenance.event == "other"


@pytest.mark.parametrize(
    ("timing", "designated", "observed_through"),
    [("same_year", 2002, 2003), ("next_year", 2003, 2004), ("after_last_row", 2004, 2004)],
)
def test_event_timing(tmp_path, timing, designated, observed_through):
    write(tmp_path, "panel.csv", ROWS)
    market = read(tmp_path, {**NEXT_YEAR, "event_timing": timing})
    assert ("Acme", f"{designated}-12-31", "designated") in events(market)
    assert ("Brio", "2002-12-31", "left") in events(market)
    assert market.provenance.observed_through == observed_through
    assert market.statements.empty


def test_an_empty_outcome_is_unknown(tmp_path):
    write(tmp_path, "panel.csv", "Company,FY,bad,x\nA,2001,1,1\nB,2001,0,1\nB,2002,,1")
    assert read(tmp_path, NEXT_YEAR).provenance.observed_through == 2002
    write(tmp_path, "panel.csv", "Company,FY,bad,x\nB,2001,,1\nB,2002,0,1")
    with pytest.raises(ForewarnError, match=r"panel\.csv, row 2, column bad is empty"):
        read(tmp_path, NEXT_YEAR)


def test_events_from_a_file_of_their_own(tmp_path):
    write(tmp_path, "panel.csv", "Company,FY,x,filed\nA,2001-06-30,1,2003\nB,2001-06-30,2,")
    write(tmp_path, "failures.csv", "Company,filed,court\nA,2003-02-01,Delaware")
    market = read(tmp_path, PANEL, {"file": "fail*", "firm": "Company", "event_date": "filed"})
    assert events(market) == [("A", "2003-02-01", "designated")]
    assert market.firms["labelled"].all()
    assert list(market.ratios)[3:] == ["x"]
    assert set(market.ratios["available_on"]) == {pd.Timestamp("2002-04-30")}


def test_extra_columns_join_a_csmar_panel(tmp_path):
    write(tmp_path, "csmar.csv", "Stkcd,Accper,F050201B,A001000000\n000001,2019-12-31,0.1,9")
    write(tmp_path, "panel.csv", "Company,FY,pledged,owner,known\n000001.SZ,2019,0.4,2,2020-08-01")
    market = read(tmp_path, {**PANEL, "categorical": ["owner"], "available_on": "known"})
    row = market.ratios.squeeze()
    assert row[["firm_id", "roa", "pledged", "owner"]].tolist() == ["000001", 0.1, 0.4, "2"]
    assert row["available_on"] == pd.Timestamp("2020-08-01")
    assert market.statements["available_on"].item() == pd.Timestamp("2020-04-30")


def test_a_flat_table_makes_each_row_a_firm(tmp_path):
    header = "@relation r\n@attribute id numeric\n@attribute x numeric\n@attribute y {ok,bust}"
    write(tmp_path, "flat.arff", f"{header}\n@data\n7,0.5,ok\n8,?,bust\n9,2,?")
    market = read(tmp_path, {"file": "flat.arff", "event": "y", "positive": ["bust"]})
    assert events(market) == [("2", "2001-12-31", "designated")]
    assert list(market.ratios)[3:] == ["x"]
    assert market.ratios["period_end"].dt.year.tolist() == [2000] * 3
    assert market.firms["labelled"].tolist() == [True, True, False]
    assert (market.provenance.dated, market.provenance.observed_through) == (False, 2001)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"file": "pannel.csv"}, "describes pannel.csv, but no such table"),
        ({"year": "Year"}, "lacks the column Year"),
        ({"ignore": ["assetz"]}, "lacks the column assetz"),
        ({"event": "status"}, "row 2, column status: 'dead' is not 0 or 1"),
        ({"event": "status", "positive": ["gone"]}, "never has the value gone"),
    ],
)
def test_a_mapping_that_does_not_fit_the_file_says_so(tmp_path, change, message):
    write(tmp_path, "panel.csv", ROWS)
    with pytest.raises(ForewarnError, match=message):
        read(tmp_path, NEXT_YEAR | change)


def test_a_word_among_numbers_is_a_mistake_not_a_category(tmp_path):
    write(tmp_path, "panel.csv", ROWS.replace(",30,", ",thirty,"))
    with pytest.raises(ForewarnError, match="row 4, column assets: 'thirty' is not a number"):
        read(tmp_path, NEXT_YEAR)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ([{**PANEL, "event": "bad"}], "needs event_timing"),
        ([{**PANEL, "items": {"assets": "x"}}], "unknown items"),
        ([{"file": "a.csv", "firm": "x"}], "needs year"),
        ([{"file": "a.csv"}], "flat table"),
        ([NEXT_YEAR, NEXT_YEAR], "only one table may give events"),
    ],
)
def test_bad_settings_are_refused(tables, message):
    with pytest.raises(ValidationError, match=message):
        SourceConfig(tables=tables)
