"""The lists of firms and a firm's page, in a real browser where there is one."""

import io
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from forewarn.evaluation.metrics import AlertConfig
from forewarn.reporting import sections
from forewarn.reporting.changes import as_last_list, changes
from forewarn.reporting.config import ReportConfig
from forewarn.reporting.firm_views import FirmViews
from forewarn.reporting.page import Page
from forewarn.reporting.spreadsheets import to_xlsx
from forewarn.reporting.words import Words, chance
from forewarn.rules import exchange_rules
from forewarn.watchlist.edition import Edition
from tests.reporting.reports import AWKWARD, OWN_NAME, scored, trained, until

VIEWS = ("watchlist", "set_apart", "drivers", "importance", "list_indicators", "past_lists")


def forecasts(tables):
    return tables["watchlist"].query("status == 'forecast'")


@cache
def cast():
    """Sound firms of the main board, which the market below puts in trouble or renames."""
    main = until(2020).firms.query("board == 'main'")["firm_id"]
    sound = forecasts(trained())["firm_id"].loc[lambda ids: ids.isin(main)].iloc[::-1]
    return dict(zip(["late", "ruined", "renamed"], sound, strict=False))


@cache
def troubled():
    data = until(2020)
    reports, firms = data.statements.copy(), data.firms.copy()
    annual = (reports["firm_id"] == cast()["ruined"]) & (reports["period_end"] == "2020-12-31")
    ruin = {"parent_profit": -3.06e9, "parent_equity": -5.59e8, "audit_opinion": 3}
    reports.loc[annual, [*ruin, "audit_disclaimed"]] = [*ruin.values(), 1]
    late = (reports["firm_id"] == cast()["late"]) & (reports["period_end"] >= "2020-12-31")
    ratios = data.ratios.query(f"firm_id != '{cast()['late']}'")
    firms.loc[::7, "industry"] = None
    dates = pd.to_datetime(["2001-01-01", "2015-01-01", "2023-01-01"]).astype("datetime64[us]")
    names = pd.DataFrame({"date": dates, "name": ["旧名股份", "今名科技", "退后名"]})
    names.insert(0, "firm_id", cast()["renamed"])
    return replace(data, statements=reports[~late], ratios=ratios, firms=firms, names=names)


@cache
def listed():
    return scored(troubled(), (*VIEWS, "report", "edition", "market_list", "watchlist_csv"))


def codes(page, name="forecasts"):
    return page.locator(f"#{name} tbody button")


def first_found(page):
    """The code that is highest on the screen, whichever list it is in."""
    shown = page.locator(".list:visible tbody tr:first-child button").all()
    return min(shown, key=lambda button: button.bounding_box()["y"]).inner_text()


def test_facts_have_a_list_of_their_own_and_no_risk(show):
    page, table = show(listed()["report"]), listed()["watchlist"]
    expect(codes(page)).to_have_text(list(forecasts(listed())["firm_id"][:10]))
    expect(codes(page, "facts")).to_have_text(list(table.query("status != 'forecast'")["firm_id"]))
    row = page.locator("#facts tr", has_text=cast()["ruined"])
    expect(row).to_contain_text("Test failed")
    expect(row).to_contain_text("Negative equity")
    expect(page.locator("#facts tr", has_text=cast()["late"])).to_contain_text("Report overdue")
    expect(page.locator("#facts thead")).not_to_contain_text("Risk")
    alerts = page.locator(".tile", has_text="Forecasts on alert").locator("b")
    expect(alerts).to_have_text(str(forecasts(listed())["alert"].sum()))


def test_search_finds_every_listed_firm_by_what_people_type(show):
    page, apart = show(listed()["report"]), listed()["set_apart"]
    ranked = forecasts(listed()).set_index("firm_id")
    shenzhen, shanghai = ranked.index.min(), ranked.index[ranked.index.str.startswith("6")][-1]
    typed = {
        shenzhen.lstrip("0"): shenzhen,
        f"SH{shanghai}": shanghai,
        f" {shanghai}.sh": shanghai,
        "旧名": cast()["renamed"],
        "退后名": cast()["renamed"],
        **{firm.lstrip("0"): firm for firm in apart.drop_duplicates("status")["firm_id"]},
    }
    for text, firm in typed.items():
        page.fill("#search", text)
        expect(page.get_by_role("button", name=firm, exact=True)).to_be_visible()
        assert first_found(page) == firm
    expect(page.locator("#apart")).to_contain_text(apart.set_index("firm_id")["status"][firm])
    page.fill("#search", "no such firm")
    expect(page.locator("#no-match")).to_contain_text("No listed firm")
    expect(page.locator(".list:visible")).to_have_count(0)


def test_filters_and_the_open_firm_live_in_the_address(show):
    page, table = show(listed()["report"]), forecasts(listed())
    table = table.merge(troubled().firms[["firm_id", "board"]])
    two = table[table["grade"].isin(["B", "C"])]
    page.get_by_label("B", exact=True).check()
    page.get_by_label("C", exact=True).check()
    page.select_option("#board", "main")
    page.select_option("#industry", "(none)")
    chosen = two[(two["board"] == "main") & two["industry"].isna()]
    assert len(chosen) > 1
    expect(codes(page)).to_have_text(list(chosen["firm_id"][:10]))
    codes(page).first.click()
    page.reload()
    expect(page.locator("#firm-name")).to_contain_text(chosen["firm_id"].iloc[0])
    page.go_back()
    expect(page.locator("#firm")).to_be_hidden()
    page.go_back()
    expect(page.locator("#industry")).to_have_value("")
    on_main = list(two[two["board"] == "main"]["firm_id"][:10])
    expect(codes(page)).to_have_text(on_main)
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#board")).to_have_value("main")
    expect(codes(page)).to_have_text(on_main)
    page.click("#clear")
    page.get_by_role("button", name="In a year").click()
    expect(codes(page).first).to_have_text(table["firm_id"][table["change"].idxmax()])
    page.locator("#forecasts .more").click()
    expect(codes(page)).to_have_count(110)


def test_an_export_is_the_selected_rows_of_the_csv_file(show):
    page = show(listed()["report"])
    page.select_option("#industry", AWKWARD[1])
    with page.expect_download() as download:
        page.click("#export")
    raw = Path(download.value.path()).read_bytes()
    exported, whole = (
        pd.read_csv(io.BytesIO(csv), dtype={"firm_id": str}).set_index("firm_id")
        for csv in (raw, listed()["watchlist_csv"])
    )
    expected = whole[whole["industry"] == "'=1+1"]
    apart = listed()["set_apart"].query("industry == '=1+1'")["firm_id"]
    assert raw.startswith(b"\xef\xbb\xbf")
    assert set(exported.index) == {*expected.index, *apart}
    assert expected["name"].str.startswith("'@").any()
    found = exported.loc[expected.index, expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_a_firms_page_tells_its_story(show):
    page = show(listed()["report"], f"?firm={cast()['ruined']}")

    def row(table, heading):
        return page.locator(f"#firm-{table} tr", has_text=heading)

    expect(page.locator("#firm-years thead")).to_have_text("20162017201820192020")
    expect(row("years", "Owners' profit").locator("td").last).to_have_text("−3.06bn")
    expect(row("years", "Audit opinion").locator("td").last).to_have_text("disclaimed")
    expect(page.locator("#firm-quarters th.number").last).to_have_text("2021Q1")
    expect(row("tests", "Negative equity")).to_contain_text("Failed; ¥559m below the limit")
    expect(page.locator("#firm-status")).to_contain_text("a fact and not a forecast")
    expect(page.locator("#firm-tiles")).to_be_hidden()
    past = listed()["past_lists"].query(f"firm_id == '{cast()['ruined']}' and fiscal_year == 2018")
    expect(page.locator("#firm-history")).to_contain_text(
        f"{chance(past['probability'].item())}2019"
    )


def test_a_forecasts_page_agrees_with_its_row_and_its_statements(show):
    firm = forecasts(listed()).iloc[0]
    page = show(listed()["report"], f"?firm={firm['firm_id']}")
    expect(page.locator("#firm-name")).to_contain_text(firm["name"])
    expect(page.locator("#firm-tiles")).to_contain_text(chance(firm["risk"]))
    expect(page.locator("#firm-tiles")).to_contain_text(
        f"{firm['rank']} of {listed()['edition']['firms'][0]}"
    )
    expect(page.locator("#firm-reasons li")).to_have_text(
        firm.filter(like="reason").dropna().tolist()
    )
    annual = troubled().statements.query("period_end.dt.month == 12")
    revenue = annual.loc[annual["firm_id"] == firm["firm_id"], "revenue"].tail(5)
    cells = page.locator("#firm-years tr", has_text="Revenue").locator("td")
    expect(cells).to_have_text(revenue.map(Words().number).tolist())
    expect(page.locator("#firm-ratios")).to_contain_text(OWN_NAME)
    # As with the risk itself, a high percentile is bad: this firm has about the worst return.
    place = page.locator("#firm-ratios tr", has_text="Net profit to assets").locator("td").last
    assert int(place.inner_text()) > 80
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("firm="))
    page = show(listed()["report"], f"?firm={cast()['renamed']}")
    expect(page.locator("#firm-name")).to_contain_text("今名科技")
    expect(page.locator("#firm-about")).to_contain_text(re.compile("Formerly 旧名股份\\s*$"))


def pages_of(page):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="Letter")))


def test_paper_gets_the_whole_selection_or_one_page_for_a_firm(show):
    page = show(listed()["report"], "?grade=A&grade=B&grade=C")
    expect(codes(page)).to_have_count(10)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(codes(page)).to_have_count(int(forecasts(listed())["grade"].le("C").sum()))
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(codes(page)).to_have_count(10)
    page = show(listed()["report"], f"?firm={forecasts(listed())['firm_id'].iloc[0]}")
    expect(page.locator("#firm")).to_be_visible()
    assert pages_of(page) == 1


def test_nothing_is_off_a_phones_screen_or_over_its_neighbour(show):
    page = show(listed()["report"])
    page.set_viewport_size({"width": 390, "height": 800})
    risk = page.locator("#forecasts tbody b").first.bounding_box()
    assert risk["x"] + risk["width"] <= 390
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    codes(page).first.click()
    spilt = "nodes => nodes.filter(n => n.scrollWidth > n.clientWidth + 2).map(n => n.innerText)"
    assert page.locator("#firm, #firm td").evaluate_all(spilt) == []


def test_changes_lead_when_there_is_a_last_list(show):
    now, words = listed()["market_list"], Words()
    top = forecasts(listed())["firm_id"].iloc[0]
    last = as_last_list(now).assign(as_of=pd.Timestamp("2021-01-31"))
    last.loc[last["firm_id"] == top, ["risk", "grade", "alert"]] = [0.001, "A", False]
    table = listed()["watchlist"].assign(
        last_risk=0.001, change_since_last=lambda t: t["risk"] - 0.001
    )
    data, moved = troubled(), changes(now, last, words)
    tables = {name: listed()[name] for name in VIEWS} | {"watchlist": table, "changes": moved}
    views = FirmViews(
        **tables,
        firms=data.firms,
        names=data.names,
        statements=data.statements,
        rules=exchange_rules(),
    )
    edition = Edition.from_frame(listed()["edition"])
    report = Page(edition, ReportConfig(), AlertConfig(), words)
    page = show(report.whole([sections.watchlist(report, views, portfolio=False)]).encode())
    expect(page.locator("#changes")).to_contain_text("Against the list of 2021-01-31")
    expect(page.locator("#changes tbody tr")).to_have_text(
        [re.compile(f"{top}.*new alert.*0.10% →")]
    )
    expect(page.locator("#forecasts thead")).to_contain_text("Since last list, ptsIn a year")
    page.select_option("#show", "changed")
    expect(codes(page)).to_have_text([top])
    book = to_xlsx(table, listed()["set_apart"], edition, [0.1], words, changes=moved)
    assert "new alert" in list(openpyxl.load_workbook(io.BytesIO(book))["Changes"].values)[2]


def test_a_change_gives_a_failed_test_no_risk_or_grade():
    now, ruined = listed()["market_list"], cast()["ruined"]
    last = as_last_list(now)
    last.loc[last["firm_id"] == ruined, ["risk", "grade"]] = [0.001, "A"]
    assert changes(now, last, Words()).empty
    last.loc[last["firm_id"] == ruined, "status"] = "forecast"
    (moved,) = changes(now, last, Words()).dropna(axis=1).to_dict("records")
    assert (moved["kind"], moved["risk_before"]) == ("test_failed", 0.001)
    assert not {"risk", "grade"} & set(moved)


@pytest.mark.parametrize(("day", "said"), [("2021-03-04", "2021-03-04"), ("2020-12-31", "2020")])
def test_a_new_event_is_dated_no_finer_than_it_is_known(day, said):
    then = listed()["market_list"].query("status == 'forecast'").head(1)
    now = then.assign(status="already in distress", since=pd.Timestamp(day))
    assert changes(now, as_last_list(then), Words())["detail"].tolist() == [f"Since {said}"]


@cache
def held():
    safe = forecasts(listed())["firm_id"].iloc[-1]
    under_st = listed()["set_apart"].query("status == 'already in distress'")["firm_id"].iloc[0]
    rows = [f"{cast()['ruined']},300,=cmd", f"{safe},500,x", "BABA,120,y", f"{under_st},80,z"]
    with TemporaryDirectory() as folder:
        files = {name: Path(folder, f"{name}.csv") for name in ("portfolio", "what_if")}
        files["portfolio"].write_text("\n".join(["code,market value,share", *rows]))
        files["what_if"].write_text(f"code,item,change\n{safe},net_profit,-900000000000")
        outputs = ("report", "watchlist", "watchlist_xlsx", "what_if")
        return scored(troubled(), outputs, score={name: str(path) for name, path in files.items()})


def test_a_portfolios_report_has_exposure_market_ranks_the_record_and_what_if(show):
    page = show(held()["report"])
    expect(page.locator(".tile", has_text="position is on alert")).to_contain_text("30.0%")
    expect(page.locator(".tile", has_text="already in distress")).to_contain_text("8.0%")
    expect(page.locator("#exposure tbody tr")).to_have_text(
        [
            re.compile(r"\s+".join(row))
            for row in (
                ["Already in distress", "1", "80.0", "8.0%", "0"],
                ["Test failed", "1", "300.0", "30.0%", "300.0"],
                ["[AB]", "1", "500.0", "50.0%", "0"],
                ["Not ranked", "1", "120.0", "12.0%", "0"],
                ["Total", "4", "1,000", "100.0%", "300.0"],
            )
        ]
    )
    expect(page.locator("#forecasts thead")).to_contain_text(
        f"Rank of {listed()['edition']['firms'][0]}"
    )
    expect(page.locator("#apart")).to_contain_text(re.compile("BABA.*unknown code"))
    record = trained()["slice_metrics"].query("slice == 'all'").iloc[0]
    expect(page.locator("#answer")).to_contain_text(
        f"{record['recall']:.0%} of {record['events']:.0f}"
    )
    expect(page.locator("#checks")).to_contain_text("Only surviving firms")
    before, after = held()["what_if"]["risk"].map(chance)
    expect(page.locator("#what_if tr", has_text="Risk").locator("td")).to_have_text([before, after])
    expect(page.locator("#what_if")).to_contain_text("Test failed")
    expect(page.locator("#what_if")).to_contain_text("net_profit −¥900bn")


def test_a_portfolios_workbook_keeps_the_users_columns_as_they_are():
    book = openpyxl.load_workbook(io.BytesIO(held()["watchlist_xlsx"]))
    _, headings, first, _ = book["Watchlist"].values
    assert (headings[-3:], first[-3:]) == (
        ("Position", "market value", "share"),
        (300, 300, "=cmd"),
    )
    assert {"In 2021 alone", "In 2022 alone"} < set(headings)
    assert first[headings.index("As of")] == pd.Timestamp("2021-04-30")
    assert list(book["Exposure"].values)[-1] == pytest.approx(("Total", 4, 1000, 1, 300))
    assert [row[2] for row in book["What if"].values][2:] == ["As reported", "After the changes"]
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
