import numpy as np
import pandas as pd
import pytest
import yaml
from pydantic import ValidationError

import forewarn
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


def test_a_sheet_and_rows_are_selected(tmp_path):
    with pd.ExcelWriter(tmp_path / "panel.xlsx") as book:
        for sheet, x in ("old", 7), ("latest", 1):
            rows = {"Company": "A", "FY": 2001, "basis": ["group", "parent"], "x": [x, "none yet"]}
            pd.DataFrame(rows).to_excel(book, sheet_name=sheet, index=False)
    table = PANEL | {"file": "panel.xlsx", "sheet": "Latest", "where": {"basis": "Group"}}
    assert read(tmp_path, table).ratios.iloc[:, 3:].to_dict("list") == {"x": [1]}
    with pytest.raises(ForewarnError, match=r"No row of panel\.xlsx has the values"):
        read(tmp_path, table | {"where": {"basis": "other"}})


def test_the_column_that_tells_repeated_rows_apart_is_named(tmp_path):
    write(tmp_path, "panel.csv", "Company,FY,x,basis\nA,2001,1,group\nA,2001,2,parent")
    with pytest.raises(ForewarnError, match=r"as in where: \{basis: group\}"):
        read(tmp_path, PANEL)


def test_a_vendors_versions_and_download_day_columns_are_settled(tmp_path):
    write(
        tmp_path,
        "panel.csv",
        """Company,FY,indfmt,update_flag,x,costat,dldte,tic
        A,2001,FS,0,1,I,20200615,AQ
        A,2001,INDL,1,2,I,20200615,AQ
        A,2001,INDL,0,3,I,20200615,AQ""",
    )
    assert read(tmp_path, PANEL).ratios.iloc[:, 3:].to_dict("list") == {"x": [3]}


def test_numbered_periods_and_an_event_by_threshold(tmp_path):
    write(tmp_path, "panel.csv", "Company,FY,bad,x\nA,1,0.2,1\nA,2,-0.5,1\nB,1,-0.4,1\nB,2,1,1")
    table = NEXT_YEAR | {"threshold": "<= -0.5"}
    assert events(read(tmp_path, table)) == [("A", "2003-12-31", "designated")]
    assert events(read(tmp_path, table | {"first_year": 1990}))[0][1] == "1992-12-31"
    write(tmp_path, "panel.csv", "Company,FY,x\nA,99,1\nA,0,1")
    with pytest.raises(ForewarnError, match="row 2, column FY: '99' is not a year"):
        read(tmp_path, PANEL)


@pytest.mark.parametrize(
    ("ends", "years"),
    [(["2011-01-01", "2011-12-31"], [2010, 2011]), (["2011-01-01", "2012-01-01"], [2011, 2012])],
)
def test_a_year_of_53_weeks_is_told_from_a_year_written_as_1_january(tmp_path, ends, years):
    write(tmp_path, "panel.csv", f"Company,FY,x\nA,{ends[0]},1\nA,{ends[1]},2")
    assert read(tmp_path, PANEL).ratios["period_end"].dt.year.tolist() == years


def test_quarterly_rows(tmp_path):
    write(
        tmp_path,
        "panel.csv",
        """Company,FY,bad,sales,x
        A,2019-03-31,0,10,1
        A,2019-06-30,1,20,2
        A,2019-09-30,0,30,3
        A,2019-12-31,0,40,4""",
    )
    table = NEXT_YEAR | {"event_timing": "same_year", "items": {"revenue": "sales"}}
    with pytest.raises(ForewarnError, match="is quarterly: firm A has 4 dates in 2019"):
        read(tmp_path, table)
    market = read(tmp_path, table | {"quarterly": "single"})
    assert market.statements["revenue"].tolist() == [10, 30, 60, 100]
    assert market.ratios["x"].tolist() == [4]
    assert [kind for _, _, kind in events(market)] == ["designated"]
    with pytest.raises(ForewarnError, match="row 3 marks an event in a quarter"):
        read(tmp_path, table | {"quarterly": "single", "event_timing": "next_year"})


def test_the_class_is_the_file_and_a_copy_counts_once(tmp_path):
    write(tmp_path, "bust_shops.csv", 'Shops\n"";"V1";"V2"\n"1";-3,25;NA\n"2";-8,5;0,12')
    for name in "sound_shops.csv", "sound (1)_shops.csv":
        write(tmp_path, name, '"";"V1";"V2"\n"1";4,75;1,3')
    market = read(tmp_path, {"file": "*_shops.csv", "positive_files": "bust_*"})
    assert market.ratios["V1"].tolist() == [-3.25, -8.5, 4.75]
    assert [firm for firm, _, _ in events(market)] == ["1", "2"]
    with pytest.raises(ForewarnError, match="must name some of the files"):
        read(tmp_path, {"file": "*_shops.csv", "positive_files": "*"})


@pytest.mark.parametrize("listed", [False, True])
def test_columns_filled_in_afterwards_are_no_features(tmp_path, listed):
    rows = pd.MultiIndex.from_product([range(40), range(2001, 2005)], names=["Company", "FY"])
    rows = rows.to_frame(index=False)
    fails = rows["Company"] < 12
    rows = rows.assign(
        fate=fails.map({True: "failed", False: "alive"}).mask(rows["Company"] > 30, "merged"),
        years_left=(2005 - rows["FY"]).where(fails, 99),
        court_fee=rows["Company"].where(fails),
        weak=(rows["Company"] < 20).astype(int),
        score=rows.index / 10,
    )
    tables = [NEXT_YEAR]
    if listed:
        write(tmp_path, "e.csv", "Company,on\n" + "".join(f"{n},2005\n" for n in range(12)))
        tables = [PANEL, {"file": "e.csv", "firm": "Company", "event_date": "on"}]
    else:
        bad = (fails & (rows["FY"] == 2004)).astype(int)
        rows = rows.assign(bad=bad, survived=1 - bad)
    rows.to_csv(tmp_path / "panel.csv", index=False)
    assert list(read(tmp_path, *tables).ratios)[3:] == ["weak", "score"]
    tables[0] = tables[0] | {"keep": ["fate"]}
    assert list(read(tmp_path, *tables).ratios)[3:] == ["fate", "weak", "score"]


@pytest.mark.parametrize(
    ("text", "features", "designated"),
    [
        ("Report\nTicker,Fiscal year,Bankrupt?,Sales,x\nA,2001,1,5,1\nB,2001,0,6,2", ["x"], "A"),
        ("x,y: z,Class\n1,2,ok\n3,4,bust\n5,6,ok", ["x", "y: z"], "2"),
        ("Company,Time,Financial Distress,x\nA,1,0.5,1\nB,1,-0.7,2\nC,1,2,3", ["x"], "B"),
    ],
)
def test_the_suggested_settings_read_the_table(tmp_path, text, features, designated):
    write(tmp_path, "table.csv", text)
    with pytest.raises(ForewarnError, match="has none of the fields") as error:
        read(tmp_path)
    settings = yaml.safe_load(str(error.value).split("\n\n")[1])["sources"]
    market = read_market(tmp_path, SourceConfig(**settings))
    assert list(market.ratios)[3:] == features
    assert [firm for firm, _, _ in events(market)] == [designated]


def lives():
    """Sixty firms that start in different years. Half of them fail, and leave, by 2010."""
    rows = [
        (firm, year, int(year == 2005 + firm % 6 and firm < 30))
        for firm in range(60)
        for year in range(2001 + firm % 7 // 2, 2006 + firm % 6 if firm < 30 else 2013)
    ]
    return pd.DataFrame(rows, columns=["Company", "FY", "bad"])


@pytest.mark.parametrize("word", ["unknown", "N/A", "？", "未知", "待定", "Not yet known"])
def test_an_outcome_called_unknown_has_no_label(tmp_path, word):
    rows = lives().assign(x=1.0)
    doubt = (
        (rows["FY"] >= 2010)
        | (rows["Company"] == 59)
        | rows["Company"].isin([0, 58]) & (rows["FY"] == 2005)
    )
    said = rows["bad"].map({1: "failed", 0: "alive"})
    rows.assign(bad=said.mask(doubt & ((rows["bad"] == 0) | (rows["Company"] == 0)), word)).to_csv(
        tmp_path / "panel.csv", index=False
    )
    table = NEXT_YEAR | {"positive": ["failed"]}
    _, labels = forewarn.load(tmp_path, horizons=1, sources={"tables": [table]}).panel(1)
    known = (
        rows[~doubt & rows["FY"].between(2005, 2008)]
        .astype({"Company": "str"})
        .set_index(["Company", "FY"])["bad"]
    )
    assert labels.drop(2009, level="fiscal_year", errors="ignore").to_dict() == known.to_dict()


def test_a_firm_of_unknown_fate_has_no_labels(tmp_path):
    rows = "A,2001,1\nB,2001,0\nB,2002,0\nC,2001,0\nC,2002,unknown"
    write(tmp_path, "panel.csv", f"Company,FY,bad\n{rows}")
    market = read(tmp_path, NEXT_YEAR | {"event_timing": "after_last_row"})
    assert market.firms["labelled"].tolist() == [True, True, False]
    write(tmp_path, "panel.csv", "Company,FY,bad\nA,2001,1\nB,2001,?\nC,2001,?")
    with pytest.raises(ForewarnError, match="is mostly unknown in every year"):
        read(tmp_path, NEXT_YEAR)


def test_columns_that_tell_when_a_firm_ends_are_no_features(tmp_path):
    rows, rng = lives(), np.random.default_rng(0)
    years = rows.groupby("Company")["FY"]
    last = years.transform("max")
    rows.assign(
        a=last,
        b=last - rows["FY"],
        c=(rows["FY"] - last) * 365 - rng.integers(0, 300, len(rows)),
        d=last.astype("str") + "-06-30",
        e=years.transform("size"),
        f=(last == rows["FY"]).astype(int),
        years_so_far=years.cumcount(),
        calendar=rows["FY"],
        constant=1,
        cover=last - rows["FY"] + rng.normal(size=len(rows)),
    ).to_csv(tmp_path / "panel.csv", index=False)
    kept = ["years_so_far", "calendar", "constant", "cover"]
    assert list(read(tmp_path, NEXT_YEAR).ratios)[3:] == kept


def test_a_countdown_is_no_feature_where_firms_outlive_their_event(tmp_path):
    rows = pd.MultiIndex.from_product([range(60), range(2001, 2013)], names=["Company", "FY"])
    rows = rows.to_frame(index=False)
    left = (2005 + rows["Company"] % 6).where(rows["Company"] < 30, 2013) - rows["FY"]
    rows = rows.assign(bad=(left == 0).astype(int), time=left, x=rows.index % 7)
    rows.to_csv(tmp_path / "panel.csv", index=False)
    assert list(read(tmp_path, NEXT_YEAR | {"event_timing": "same_year"}).ratios)[3:] == ["x"]


@pytest.mark.parametrize(
    ("firm", "listed"),
    [("Müller AG", "Mu\u0308ller AG"), ("Acme Corp", "ACME  CORP"), ("001004", "1004")],
)
def test_an_event_reaches_its_firm_under_another_spelling(tmp_path, firm, listed):
    write(tmp_path, "panel.csv", f"Company,FY,margin\n{firm},2001,1\nBrio,2001,2")
    write(tmp_path, "events.csv", f"Company,day\n{listed},2002-06-15")
    market = read(tmp_path, {"file": "events.csv", "firm": "Company", "event_date": "day"}, PANEL)
    assert events(market) == [(firm, "2002-06-15", "designated")]
    assert set(market.firms["firm_id"]) == {firm, "Brio"}
