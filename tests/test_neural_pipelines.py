"""The two neural systems and K-means labels, through the real pipelines."""

from dataclasses import replace

import pandas as pd
import pytest

from forewarn.errors import ForewarnError
from forewarn.models import building
from forewarn.sources.simulation import DemoConfig, write_demo_market
from forewarn.tables import Provenance
from tests.in_memory import compute, demo_market, parameters
from tests.running import kedro_run, saved_path, saved_table
from tests.test_leakage import YEAR, scores_of, with_another_future

QUICK_HYBRID = {"hybrid": {"settings": {"max_epochs": 1, "trees": {"n_estimators": 5}}}}


@pytest.fixture(scope="module")
def market():
    return demo_market(firms=300, first_year=2009, last_year=2019)


@pytest.mark.parametrize(
    ("pipeline", "source"), [("hybrid", "events"), ("factor_bp", "events"), ("factor_bp", "kmeans")]
)
def test_the_future_changes_no_probability(market, pipeline, source):
    settings = {"horizons": 2, "models": QUICK_HYBRID, "labels": {"source": source}}
    settings["with_targets_and_prices"] = pipeline == "hybrid"
    day = pd.Timestamp(f"{YEAR + 1}-04-30")
    expected = scores_of(market, pipeline, **settings)
    assert expected.nunique() > 100
    found = scores_of(with_another_future(market, day), pipeline, **settings)
    pd.testing.assert_series_equal(found, expected, check_exact=True)


def test_the_warning_cluster_holds_the_firms_about_to_be_designated(market):
    found = compute(["exhibits_of_clusters"], market, "factor_bp", labels={"source": "kmeans"})
    cross = found["exhibits_of_clusters"][-1].table.set_index("Grade")
    shares = cross.loc["warning"] / cross.sum()
    assert shares["Event in the next year"] > 2 * shares["Neither"]


def test_kmeans_labels_need_no_events_of_any_kind(market):
    bare = replace(market, events=market.events[:0], provenance=Provenance())
    settings = {"labels": {"source": "kmeans"}, "horizons": 2, "backtest": {"first_year": YEAR}}
    found = compute(["folds", "exhibits_of_clusters"], bare, "factor_bp", **settings)
    assert set(found["folds"]["label"].dropna()) == {0, 1}
    assert not any("against" in exhibit.title for exhibit in found["exhibits_of_clusters"])


def test_recorded_events_get_no_clusters(market):
    found = compute(["exhibits_of_clusters", "target"], market, "factor_bp")
    assert (found["exhibits_of_clusters"], found["target"]) == ([], market.provenance)


def test_a_whole_run_without_the_st_table_keeps_to_the_sample(tmp_path):
    raw, out, listed = tmp_path / "raw", tmp_path / "out", tmp_path / "firms.txt"
    config = {"firms": 300, "first_year": 2009, "last_year": 2019}
    write_demo_market(raw, DemoConfig(**config, file_format="csv"))
    for path in [*raw.rglob("SPT_Trdchg*")]:
        path.unlink()
    firms = set(demo_market(**config).firms["firm_id"][:200])
    listed.write_text("\n".join(code.lstrip("0") for code in sorted(firms)))
    settings = {"input_dir": raw, "labels.source": "kmeans", "sample.firms_file": listed}
    kedro_run("factor_bp", out, settings | {"backtest.first_year": 2016})

    for name in ("scores", "clusters", "watchlist"):
        assert set() < set(saved_table(out, name)["firm_id"]) <= firms
    steps = saved_table(out, "sample_selection").query("table == 'firm-years'")
    counts = steps.set_index("reason")["rows"]
    assert min(counts["not in the list of firms"], counts["already in the warning cluster"]) > 0
    assert counts["known"] == counts.drop("known").sum()
    report = saved_path(out, "report").read_text(encoding="utf-8")
    for title in ("K-means cluster profiles", "Rotated loadings", "Training curve"):
        assert title in report


def test_without_torch_only_the_hybrid_asks_for_it(monkeypatch):
    monkeypatch.setattr(building, "find_spec", lambda name: None)
    models = parameters().models
    assert building.build_estimator("factor_bp", models["factor_bp"]).n_factors == 7
    with pytest.raises(ForewarnError, match="pip install torch"):
        building.build_estimator("hybrid", models["hybrid"])
