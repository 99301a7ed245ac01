"""The report's first screen and validation, in a real browser where there is one."""

import re
from dataclasses import replace
from string import Formatter

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from forewarn.reporting.words import wording
from forewarn.sources import SourceConfig, read_market
from tests.reporting.reports import AWKWARD, OWN_NAME, run, scored, trained, until

WITHOUT_SCRIPTS = """nodes => nodes.map(node => {
    const copy = node.cloneNode(true);
    copy.querySelectorAll("script, style").forEach(script => script.remove());
    return copy.textContent;
})"""


def test_the_validation_shows_the_catalogs_figures(show):
    page = show(trained()["report"])
    record = trained()["slice_metrics"].query("slice == 'all'").iloc[0]
    forecasts = trained()["shown_rankings"].query("reported and status == 'forecast'")
    assert record["events"] == forecasts["label"].sum()
    expect(page.locator("#answer")).to_contain_text(
        f"caught {record['recall']:.0%} of {record['events']:.0f} cases"
    )
    expect(page).to_have_title(re.compile("simulated"))
    for horizon, tab in ((1, "Horizon 1 (not a forecast)"), (2, "Horizon 2")):
        panel = page.get_by_role("tabpanel", name=tab, include_hidden=True)
        expect(panel).to_be_visible(visible=horizon == 2)
        for row in trained()["metrics"].query(f"horizon == {horizon}").itertuples():
            expect(panel).to_contain_text(f"{row.auc:.3f} [{row.auc_low:.3f}, {row.auc_high:.3f}]")
    second = trained()["metrics"].query("horizon == 2 and model == 'cascade'").iloc[0]
    expect(page.locator("#second-figure")).to_contain_text(
        f"{second['average_precision']:.3f} here and {record['average_precision']:.3f} on the first"
    )
    expect(page.locator("#standing")).to_contain_text(re.compile(r"fewer.*Plain LightGBM \(\d+\)"))
    page.get_by_role("tab", name="Industry").click()
    expect(page.get_by_role("tabpanel", name="Industry")).to_contain_text(AWKWARD[0])
    expect(page.locator("#own")).to_contain_text(OWN_NAME)
    expect(page.locator("#card")).to_contain_text("<i>.csv 0123abcd")
    expect(page.locator("#appendix")).to_contain_text("(cascade, T-2)")
    assert trained()["roc_plot"].startswith(b"\x89PNG")


def test_a_saved_models_report_in_chinese(show):
    page = show(scored(until(2020), ["report"], report={"language": "zh"})["report"])
    expect(page.locator("h1")).to_contain_text("预警名单")
    expect(page.locator("#forecasts tbody tr").first).to_contain_text("元")
    expect(page.locator("#groups")).to_contain_text("盈利能力")
    expect(page.locator("#validation")).to_contain_text("training-run")
    expect(page.locator("#drift")).to_contain_text("PSI")
    page.locator("#forecasts tbody button").first.click()
    expect(page.locator("#firm-years")).to_contain_text(re.compile(r"营业收入[\d.,]+[亿万]"))
    expect(page.locator("#firm-ratios")).to_contain_text("资产负债率")


def test_a_saved_model_keeps_the_figure_without_the_events_of_a_lists_first_week():
    data = until(2020)
    every_third = (data.events["kind"] == "designated") & (data.events.index % 3 == 0)
    soon_after = data.events["date"].dt.year.astype(str) + "-05-03"
    dates = data.events["date"].mask(every_third, pd.to_datetime(soon_after))
    data = replace(data, events=data.events.assign(date=dates))
    training = run("cascade", data, ("model", "slice_metrics"))
    saved = run("score", data, ["slice_metrics"], training["model"])["slice_metrics"]
    figures = [
        table.query("slice == 'notice'")[["events", "average_precision"]].to_numpy()
        for table in (training["slice_metrics"], saved)
    ]
    assert len(figures[0]) == 1
    np.testing.assert_allclose(*figures)


def test_a_model_that_kept_no_past_lists_points_to_its_training_run(show):
    model = replace(trained()["model"], past_lists={})
    page = show(run("score", until(2020), ["report"], model)["report"])
    expect(page.locator("#answer")).to_contain_text("training-run")
    expect(page.locator("#validation")).to_have_count(0)
    page.locator("#forecasts tbody button").first.click()
    expect(page.locator("#firm-history span")).to_have_text(["2020", "Now"])


def test_another_market_hears_nothing_of_the_exchanges_or_of_days_that_it_lacks(show):
    data = until(2020)
    year_end = data.events["date"] + pd.offsets.YearEnd(0)
    source = {"event": "other", "label_source": "the column failed of firms.csv"}
    data = replace(
        data,
        firms=data.firms.assign(exchange=None, board=None, name="Acme", financial=False),
        statements=data.statements.query("period_end.dt.month == 12"),
        events=data.events.assign(date=year_end.astype("datetime64[us]")),
        provenance=data.provenance.model_copy(update=source),
        **{name: getattr(data, name).iloc[:0] for name in ("files", "selection")},
    )
    page = show(run("cascade", data, ["report"], horizons=1)["report"])
    page.locator("#forecasts tbody button").first.click()
    expect(page.locator("#firm-years")).to_contain_text("Revenue")
    text = " ".join(page.locator("header, section, dialog").evaluate_all(WITHOUT_SCRIPTS))
    assert (
        re.findall(r"(?:\bST\b|ChiNext|(?i:exchange|trigger|designat|yuan|months)|¥).{,30}", text)
        == []
    )
    misses = page.locator("#validation td.date").all_inner_texts()
    assert misses
    assert all(re.fullmatch(r"\d{4}", day) for day in misses)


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
    expect(page.locator("#lists")).to_have_count(0)


def test_both_languages_fill_in_the_same_values():
    for key, pair in wording()["words"].items():
        english, chinese = ({part[1] for part in Formatter().parse(text)} - {None} for text in pair)
        assert english == chinese, key
