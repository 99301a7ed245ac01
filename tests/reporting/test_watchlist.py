import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from forewarn.errors import ForewarnError
from forewarn.reporting.spreadsheets import to_csv, to_xlsx
from forewarn.reporting.words import Words
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.scoring import chances
from tests.reporting.reports import AWKWARD, market, run, scored, trained, until

LIST_ONLY = ("watchlist", "set_apart", "edition", "drift")


def by_firm(table, column):
    return table.set_index("firm_id")[column].sort_index()


def shown_in(year):
    return by_firm(trained()["shown_rankings"].query(f"fiscal_year == {year}"), "probability")


def test_the_list_is_the_last_step_of_the_backtest():
    watchlist = trained()["watchlist"]
    assert watchlist["risk"].is_monotonic_decreasing
    pd.testing.assert_series_equal(by_firm(watchlist, "risk"), shown_in(2020), check_names=False)
    before = shown_in(2019).reindex(shown_in(2020).index)
    np.testing.assert_allclose(by_firm(watchlist, "change"), shown_in(2020) - before)


def test_contributions_add_up_to_each_firms_risk():
    total = trained()["contributions"].droplevel("fiscal_year").sum(axis=1).sort_index()
    np.testing.assert_allclose(expit(total), by_firm(trained()["watchlist"], "risk"), rtol=1e-5)


def test_firms_under_st_on_the_scoring_date_stand_apart():
    events = market().events.query("date <= '2021-04-30'")
    state = events.groupby("firm_id")["kind"].last()
    under_st = set(state.index[state == "designated"])
    apart = set(trained()["set_apart"]["firm_id"])
    assert len(under_st & apart) > 3
    assert (under_st | apart).isdisjoint(trained()["watchlist"]["firm_id"])


def test_chances_by_hand():
    hazards = pd.DataFrame([[0.1, 0.2, 0.5, 0, 0.5]], columns=range(1, 6))
    assert chances(hazards, [1, 2]).iloc[0].tolist() == pytest.approx(
        [0.28, 0.1, 0.28, 0.64, 0.64, 0.82]
    )
    assert chances(hazards[[2, 4]], [2]).iloc[0].to_dict() == pytest.approx(
        {"risk": 0.2, "hazard_2y": 0.2, "hazard_4y": 0}
    )
    # In January the first year is over.
    hazards[1] = np.nan
    assert chances(hazards, [2]).iloc[0].fillna(-1).tolist() == pytest.approx(
        [0.2, -1, 0.2, 0.6, 0.6, 0.8]
    )


def test_the_workbook_keeps_codes_and_text_as_they_are():
    watchlist = trained()["watchlist"]
    book = openpyxl.load_workbook(io.BytesIO(trained()["watchlist_xlsx"]))
    top, headings, *rows = book["Watchlist"].values
    table = pd.DataFrame(rows, columns=headings)
    assert table["Code"].tolist() == watchlist["firm_id"].tolist()
    assert table["Code"].str.startswith("00").any()
    assert table["Name"].tolist() == watchlist["name"].tolist()
    assert table["Risk"].tolist() == pytest.approx(watchlist["risk"].tolist())
    assert "simulated" in top[0]
    assert book["Listed apart"].max_row == len(trained()["set_apart"]) + 2
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]


def test_the_csv_file_opens_safely_in_excel():
    raw = trained()["watchlist_csv"]
    table = pd.read_csv(io.BytesIO(raw), dtype={"firm_id": str})
    assert raw.startswith(b"\xef\xbb\xbf")
    assert table["ticker"].str.fullmatch(r"\d{6}\.(SH|SZ|BJ)").all()
    assert table["name"].str.startswith("'" + AWKWARD[3]).any()
    assert set(table["data"]) == {"simulated"}
    assert (table["change"] < 0).any()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text('=+-@\t\r\n ",;万a1', min_size=1))
def test_no_text_becomes_a_formula_or_another_cell(text):
    written = to_csv(pd.DataFrame({"name": [text], "risk": [0.5]}), simulated=False)
    (cell, risk), *rest = pd.read_csv(io.BytesIO(written), dtype=str).to_numpy()
    assert (cell.removeprefix("'"), risk, rest) == (text, "0.5", [])
    assert not cell.lstrip().startswith(tuple("=+-@"))


def test_scoring_a_later_year_needs_no_events():
    data = market()
    unlabelled = data.provenance.model_copy(update={"label_source": None, "observed_through": None})
    results = scored(replace(data, events=data.events.iloc[:0], provenance=unlabelled), LIST_ONLY)
    assert set(results["watchlist"]["fiscal_year"]) == {2021}
    assert set(results["set_apart"]["status"]) <= {
        "financial firm",
        "listed after the fiscal year ended",
        "no annual report in the folder",
    }
    assert Edition.from_frame(results["edition"]).status_behind
    assert not Edition.from_frame(trained()["edition"]).status_behind


def test_a_list_made_before_its_interim_reports_are_in_says_so(caplog):
    quick = {
        "horizons": 2,
        "backtest": {"first_year": 2020, "any_day": False},
        "scoring_date": "08-31",
    }
    training = run("cascade", until(2020), ["model", "edition"], **quick)
    assert "lack the interim report that is due by 2021-08-31" in caplog.text
    statements = market().statements.query("period_end <= '2021-06-30'")
    later = replace(until(2020), statements=statements)
    edition = run("score", later, ["edition"], training["model"], **quick)["edition"]
    assert not Edition.from_frame(edition).interim_behind


def test_text_that_looks_like_a_workbooks_own_xml_stays_text():
    ranked, apart = trained()["watchlist"].head(1), trained()["set_apart"]
    name, edition = "<r><t>A & B</t></r>", Edition.from_frame(trained()["edition"])
    written = to_xlsx(ranked.assign(name=name), apart, edition, [0.1], Words())
    assert name in [cell.value for cell in openpyxl.load_workbook(io.BytesIO(written)).active[3]]


def test_next_years_change_starts_from_this_years_list():
    before = by_firm(scored(market(), LIST_ONLY)["watchlist"], "previous_risk").dropna()
    assert len(before) > 100
    np.testing.assert_allclose(before, shown_in(2020)[before.index])


def test_later_reports_cannot_change_a_score():
    data = until(2020)
    later = market().statements.query("'2021-06-30' <= period_end <= '2021-09-30'")
    statements = pd.concat([data.statements, later]).drop_duplicates(["firm_id", "period_end"])
    again = scored(replace(data, statements=statements), LIST_ONLY)["watchlist"]
    pd.testing.assert_frame_equal(again, trained()["watchlist"])


def test_a_portfolio_keeps_market_ranks_and_names_what_it_cannot_rank(tmp_path):
    whole, apart = trained()["watchlist"], trained()["set_apart"]["firm_id"][0]
    codes = [*whole["firm_id"][[70, 3]], apart, "609999"]
    (tmp_path / "mine.csv").write_text("\n".join(codes))
    results = scored(until(2020), LIST_ONLY, score={"portfolio": str(tmp_path / "mine.csv")})
    pd.testing.assert_frame_equal(results["watchlist"], whole.loc[[3, 70]].reset_index(drop=True))
    assert results["set_apart"]["firm_id"].tolist() == [apart, "609999"]
    assert results["set_apart"]["status"][1] == "unknown code"


def test_a_folder_of_one_firm_and_a_portfolio_with_none_ranked_still_get_a_report(tmp_path):
    data, firm = until(2020), trained()["watchlist"]["firm_id"][0]
    tables = {"statements": data.statements, "ratios": data.ratios}
    own = {name: table[table["firm_id"] == firm] for name, table in tables.items()}
    distressed = trained()["set_apart"].query("status == 'already in distress'")
    (tmp_path / "mine.csv").write_text(distressed["firm_id"].iloc[0])
    results = scored(replace(data, **own), score={"portfolio": str(tmp_path / "mine.csv")})
    assert results["watchlist"].empty
    assert results["set_apart"]["status"].tolist() == ["already in distress"]
    assert b"bring the whole market" in results["report"]


def test_missing_inputs_are_named_and_drift(caplog):
    data = until(2020)
    statements = data.statements.assign(audit_opinion=np.nan)
    results = scored(replace(data, statements=statements), LIST_ONLY)
    assert "financial__audit_grade__t0" in Edition.from_frame(results["edition"]).missing_inputs
    assert "audit_grade" in results["drift"]["indicator"].head(2).tolist()
    assert "Audit opinion" in caplog.text


def only_assets():
    data = until(2020)
    blank = data.statements.select_dtypes("float").drop(columns="total_assets") * np.nan
    return replace(data, statements=data.statements.assign(**blank), ratios=data.ratios.iloc[:0])


@pytest.mark.parametrize(
    ("data", "overrides", "message"),
    [
        (lambda: until(2019), {}, "ends with fiscal 2019.*has seen these firms' future"),
        (only_assets, {}, r"lacks \d+ of the model's"),
    ],
)
def test_what_would_be_scored_wrongly_is_refused(data, overrides, message):
    with pytest.raises(ForewarnError, match=message):
        scored(data(), ["edition"], **overrides)


def test_a_model_keeps_to_the_sample_that_it_was_trained_on(tmp_path):
    listed = market().firms["firm_id"][20:]
    (tmp_path / "firms.txt").write_text("\n".join(listed))
    sample = {"industries": ["=", "{", "<"], "firms_file": str(tmp_path / "firms.txt")}
    quick = {"horizons": 2, "backtest": {"first_year": 2021, "any_day": False}}
    training = run("cascade", market(), ["model", "watchlist"], sample=sample, **quick)
    again = run("score", market(), ["watchlist"], training["model"])
    assert training["watchlist"]["firm_id"].isin(listed).all()
    pd.testing.assert_frame_equal(again["watchlist"], training["watchlist"])


def test_a_listed_firm_that_was_never_at_risk_is_still_set_apart(tmp_path):
    data = market()
    (tmp_path / "firms.txt").write_text("\n".join(data.firms["firm_id"]))
    settings = {
        "sample": {"firms_file": str(tmp_path / "firms.txt")},
        "labels": {"source": "kmeans"},
        "backtest": {"first_year": 2021, "any_day": False},
    }
    made = run("cascade", data, ["clusters", "set_apart", "imputed_panel"], **settings)
    warned = made["clusters"].query("fiscal_year == 2021 and grade == 'warning'")
    apart = made["set_apart"].query("status == 'already in the warning cluster'")
    assert set(apart["firm_id"]) == set(warned["firm_id"]) - set(
        made["set_apart"].query("status.str.contains('left')")["firm_id"]
    )
    # Entering a cluster is no ST designation, so horizon 1 leads.
    assert set(made["imputed_panel"]["horizon"]) == {1}


def test_a_saved_model_keeps_its_own_formulas():
    other = [{"id": "cash_cover", "formula": "cash * 0", "english": "Another"}]
    for own in ([], other):
        risks = scored(until(2020), ["forecasts"], indicators=own)["forecasts"]
        pd.testing.assert_series_equal(
            by_firm(risks, "risk"), by_firm(trained()["watchlist"], "risk")
        )


def test_no_code_runs_from_a_saved_formula(tmp_path):
    formulas = trained()["model"].formulas | {"roa": f"cash.to_csv('{tmp_path}/x')"}
    with pytest.raises(ForewarnError, match="more than arithmetic"):
        run("score", until(2020), ["edition"], replace(trained()["model"], formulas=formulas))
    assert not list(tmp_path.iterdir())


def test_a_portfolio_keeps_its_columns_and_explains_every_row(tmp_path):
    firm = trained()["watchlist"]["firm_id"][5]
    rows = [
        "code,name,market value",
        f"{firm},mine,30",
        f"{firm},again,12",
        "00700,Tencent,5",
        ",Cash fund,1",
    ]
    (tmp_path / "mine.csv").write_text("\n".join(rows))
    results = scored(
        until(2020), ["watchlist", "set_apart"], score={"portfolio": str(tmp_path / "mine.csv")}
    )
    assert results["watchlist"][["rank", "own_name", "position"]].to_numpy().tolist() == [
        [6, "mine", 42]
    ]
    assert results["set_apart"][["own_name", "status"]].to_numpy().tolist() == [
        ["Tencent", "unknown code"],
        ["Cash fund", "no code"],
    ]
