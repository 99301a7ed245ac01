"""report.html, in a real browser where there is one."""

import os
import re
import shutil
from string import Formatter

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from forewarn.reporting.words import wording
from forewarn.sources import SourceConfig, read_market
from tests.reporting.reports import AWKWARD, OWN_NAME, run, scored, trained, until


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("chromium is not on the PATH")
    assert chromium, "CI needs chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, and fails the test on any console error or request."""
    page, problems = browser.new_page(offline=True), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.is_navigation_request() or problems.append(r.url[:80]))

    def opened(report):
        (tmp_path / "report.html").write_bytes(report)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield opened
    assert page.locator("img").count() == 0
    page.close()
    assert problems == []


def codes(page):
    return page.locator("#firms tbody button")


def test_search_sort_filter_and_open_a_firm(show):
    watchlist, page = trained()["watchlist"], show(trained()["report"])
    expect(codes(page)).to_have_text(list(watchlist["firm_id"][:10]))

    page.get_by_role("columnheader", name="Change").click()
    expect(codes(page).first).to_have_text(watchlist["firm_id"][watchlist["change"].idxmax()])
    page.locator("#firms th", has_text="Rank").click()
    page.select_option("#industry", AWKWARD[0])
    same_industry = watchlist[watchlist["industry"] == AWKWARD[0]]
    expect(codes(page)).to_have_text(list(same_industry["firm_id"][:10]))
    page.select_option("#industry", "")
    page.select_option("#show", "alert")
    expect(codes(page)).to_have_count(int(watchlist["alert"].sum()))
    page.select_option("#show", "all")

    firm = watchlist[watchlist["name"].str.startswith(AWKWARD[0])].iloc[10]
    page.fill("#search", firm["firm_id"])
    expect(codes(page)).to_have_text([firm["firm_id"]])
    codes(page).click()
    expect(page.locator("#firm-name")).to_contain_text(firm["name"])
    expect(page.locator("#firm-rank")).to_have_text(str(firm["rank"]))
    expect(page.locator("#firm-horizons > div")).to_have_count(2)
    expect(page.locator("#firm-history > div").last).to_contain_text("2020")
    expect(page.locator("#firm-drivers td").first).to_have_text(firm["reason_1"].split(": ")[0])
    expect(page.locator("#firm-ratios")).to_contain_text(OWN_NAME)
    page.keyboard.press("Escape")
    expect(page.locator("#firm")).to_be_hidden()


def test_the_validation_shows_the_catalogs_figures(show):
    page = show(trained()["report"])
    record = trained()["slice_metrics"].query("slice == 'all'").iloc[0]
    assert record["events"] == trained()["shown_rankings"].query("reported")["label"].sum()
    expect(page.locator("#answer")).to_contain_text(
        f"caught {record['recall']:.0%} of {record['events']:.0f} cases"
    )
    expect(page).to_have_title(re.compile("simulated"))
    for horizon, tab in ((1, "Horizon 1 (not a forecast)"), (2, "Horizon 2")):
        panel = page.get_by_role("tabpanel", name=tab, include_hidden=True)
        expect(panel).to_be_visible(visible=horizon == 2)
        for row in trained()["metrics"].query(f"horizon == {horizon}").itertuples():
            expect(panel).to_contain_text(f"{row.auc:.3f} [{row.auc_low:.3f}, {row.auc_high:.3f}]")
    page.get_by_role("tab", name="Industry").click()
    expect(page.get_by_role("tabpanel", name="Industry")).to_contain_text(AWKWARD[0])
    expect(page.locator("#own")).to_contain_text(OWN_NAME)
    expect(page.locator("#card")).to_contain_text("<i>.csv 0123abcd")
    expect(page.locator("#appendix")).to_contain_text("Cascade levels")
    assert trained()["roc_plot"].startswith(b"\x89PNG")


def test_a_saved_models_report_in_chinese(show):
    page = show(scored(until(2020), report={"language": "zh"})["report"])
    expect(page.locator("h1")).to_contain_text("预警名单")
    expect(page.locator("#firms tbody tr").first).to_contain_text("同业中位数")
    expect(page.locator("#drivers svg")).to_contain_text("盈利能力")
    expect(page.locator("#answer")).to_contain_text("training-run")
    expect(page.locator("#drift")).to_contain_text("PSI")
    codes(page).first.click()
    expect(page.locator("#firm-ratios")).to_contain_text("资产负债率")


def test_a_flat_table_gets_held_out_risks_and_a_warning(show, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 2)), columns=["x", "<y>"])
    table["kind"] = np.where(table["x"] > 1, AWKWARD[0], "plain")
    (folder := tmp_path / "raw").mkdir()
    table.assign(failed=(table["x"] + rng.normal(size=300) > 1.5) * 1).to_csv(folder / "flat.csv")
    (folder / "other.csv").write_text("a,b\n1,2\n")
    described = {"file": "flat.csv", "event": "failed", "categorical": ["kind"]}
    data = read_market(folder, SourceConfig(tables=[described]))
    results = run("cascade", data, ["watchlist", "scores", "metrics", "report"])
    held_out = results["scores"].query("model == 'cascade'").groupby("firm_id")["probability"]
    risk = results["watchlist"].set_index("firm_id")["risk"]
    np.testing.assert_allclose(risk, held_out.mean()[risk.index])
    assert set(results["metrics"]["rows"]) == {300}
    page = show(results["report"])
    expect(page.locator("#caution-flat")).to_contain_text("not out of time")
    expect(page.locator(".skipped").first).to_contain_text("Altman Z'' was skipped")
    expect(page.locator("#unused")).to_contain_text("other.csv")
    expect(page.locator("#firms")).to_have_count(0)


def test_both_languages_fill_in_the_same_values():
    for key, pair in wording()["words"].items():
        english, chinese = ({part[1] for part in Formatter().parse(text)} - {None} for text in pair)
        assert english == chinese, key
