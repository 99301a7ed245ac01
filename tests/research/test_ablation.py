import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

import forewarn
from forewarn.errors import ForewarnError
from forewarn.evaluation.metrics import FirmBootstrap
from forewarn.features.imputer import PanelImputer
from forewarn.features.inputs import FeatureConfig
from forewarn.indicators import INDICATORS
from forewarn.models.building import ModelConfig
from forewarn.research.ablation import ablate, gap_z
from forewarn.research.config import AblationConfig
from forewarn.research.paired import delong, finding, paired_differences
from forewarn.research.variables import choose_variables
from forewarn.tables import KEY, Provenance
from forewarn.watchlist.training import Trainer
from tests.in_memory import compute

LOGIT = ModelConfig(
    estimator="forewarn.models.baselines.logit",
    features=FeatureConfig(indicators=["roa", "debt_ratio", "made_a_loss"], lags=0),
)


def _ablate(demo, columns=None, language="en", **config):
    tables = demo["tables"] | {"financial": demo["tables"]["financial"].assign(**columns or {})}
    return ablate(
        AblationConfig(**{"variables": "planted", "models": "logit", "seeds": 1} | config),
        models={"logit": LOGIT},
        folds=demo["folds"],
        tables=tables,
        firms=demo["firms"],
        provenance=demo["target"],
        trainer=Trainer(PanelImputer(), demo["statuses"], None),
        outcomes=demo["outcomes"],
        language=language,
    )


def _scores(label, probability, firms=None, seed=0):
    rows = pd.DataFrame({"label": label, "probability": probability, "seed": seed})
    firms = rows.index if firms is None else firms
    return rows.assign(firm_id=firms, fiscal_year=rows.index, alert=rows["probability"] > 0.5)


def test_delongs_test_by_hand():
    """The first model is perfect. Under the second, the events beat 3/3 and 1/3 of the healthy
    rows, which are beaten by 1/2, 1/2 and 2/2 of the events.

    The gaps are (0, 2/3) and (1/2, 1/2, 0), so the variance is (2/9)/2 + (1/12)/3 = 5/36.
    """
    label = [1, 1, 0, 0, 0]
    test = delong(_scores(label, [5, 4, 3, 2, 1]), _scores(label, [5, 2, 4, 3, 1]))
    z = (1 / 3) / (5 / 36) ** 0.5
    assert [test["auc_gain"], test["z"], test["p"]] == pytest.approx(
        [1 / 3, z, 2 * stats.norm.sf(z)]
    )


def test_repeating_a_firms_rows_adds_no_clustered_evidence():
    rng = np.random.default_rng(0)
    label = rng.random(300) < 0.2
    sides = [label * shift + rng.normal(size=300) for shift in (1.5, 1.2)]
    once, fivefold = (
        delong(*(_scores(np.tile(label, n), np.tile(s, n), [*range(300)] * n) for s in sides))
        for n in (1, 5)
    )
    assert fivefold["z"] == pytest.approx(once["z"] * 5**0.5, rel=0.01)
    assert fivefold["clustered_p"] == pytest.approx(once["clustered_p"])
    assert once["clustered_p"] == pytest.approx(once["p"], abs=0.01)


def test_one_lucky_seed_is_no_finding():
    rng = np.random.default_rng(0)
    label, noise = (rng.random(2000) < 0.2) * 1, rng.normal(size=2000)

    def found(*shifts):
        with_, without = (
            pd.concat([_scores(label, label * s + noise, seed=n) for n, s in enumerate(side)])
            for side in (shifts, [1] * len(shifts))
        )
        return finding(paired_differences(with_, without, FirmBootstrap(range(2000))))

    assert [found(1.5), found(0.5)] == ["helps", "harms"]
    assert found(1.5, 0.95, 1.02) == "unproven"
    assert found(1.5, 1.4, 1.3) == "helps"


def test_a_gain_that_only_the_95_percent_interval_bears_out_is_weak():
    ends = {"low": 0.001, "strict_low": -0.001, "lowest": 0.01, "strict_high": 1, "highest": 1}
    assert finding(pd.DataFrame({"measure": ["auc"]} | ends)) == "weak"


def test_a_planted_variable_is_found(demo):
    found = _ablate(demo, seeds=2)
    assert found.verdict.startswith("Adding planted improves Logit at T-2: AUC changes by +0.")
    table = found.differences.set_index("measure")
    assert (table.loc[["auc", "average_precision", "recall"], "low"] > 0).all()
    assert table.loc["brier", "high"] < 0
    assert found.tests["p"].item() < 0.01
    measures = {"auc": roc_auc_score, "average_precision": average_precision_score}
    for (side, _), rows in found.scores.groupby(["side", "seed"]):
        for name, measure in (measures | {"brier": brier_score_loss}).items():
            assert table.loc[name, side] == pytest.approx(
                measure(rows["label"], rows["probability"])
            )
    by_year = found.by_year.query("measure == 'auc'")
    assert list(by_year["fiscal_year"]) == sorted(set(found.scores["fiscal_year"]))
    assert by_year["events"].sum() == found.tests["events"].item()


def test_noise_is_not_found_and_the_other_side_is_the_same(demo):
    noise, tone = (
        _ablate(demo, variables="noise", language="zh"),
        _ablate(demo, variables="net_tone"),
    )
    assert noise.tests["finding"].item() == "unproven"
    assert "没有证据" in noise.verdict
    # Naming one measure of sentiment must not bring the others to either side.
    assert list(noise.differences["without"]) == list(tone.differences["without"])
    assert (noise.differences["with"] != tone.differences["with"]).any()


def test_noise_gets_no_credit_for_gaps_that_betray_the_outcome(demo):
    gappy = {"x": lambda table: table["noise"].where(table["planted"] > 0.8)}
    whole = _ablate(demo, gappy, variables="x", rows="all")
    assert whole.tests["finding"].item() == "helps"
    assert "ablation.rows=known" in whole.tables.exhibits[0].note
    for variables in ("x", "x+noise"):
        found = _ablate(demo, gappy, variables=variables)
        assert found.tests["finding"].item() == "unproven"
        assert "foretells the event by itself" in found.tables.exhibits[0].note


def test_gaps_that_tell_nothing_cost_no_rows(demo):
    gappy = {"x": lambda table: table["planted"].where(table["noise"] > 0)}
    found, whole = _ablate(demo, gappy, variables="x"), _ablate(demo)
    assert found.tests["rows"].item() == whole.tests["rows"].item()


def test_mantel_and_haenszels_z_by_hand():
    """In 2000 the two known rows of four hold both events, where one is expected, with a variance
    of 2 * 2 * 2 * 2 / (16 * 3). Nothing is known in 2001, which so says nothing."""
    rows = pd.DataFrame(
        {"fiscal_year": [2000] * 4 + [2001] * 2, "known": [True] * 2 + [False] * 4}
    ).assign(label=[1, 1, 0, 0, 1, 0])
    assert gap_z(rows) == pytest.approx(3**0.5)
    assert gap_z(rows.assign(known=True)) == 0


def test_text_is_tested_as_a_whole(demo):
    found = _ablate(demo, variables="text", rows="known")
    assert "Wording of the firm's documents" in found.verdict
    assert found.differences["difference"].abs().max() > 0


def test_a_flat_table_gets_random_folds_and_counts_each_row_once(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 3)), columns=["x", "y", "z"])
    table["failed"] = (table["x"] + table["y"] + rng.normal(size=300) > 1.5) * 1
    table.to_csv(tmp_path / "flat.csv", index=False)
    study = forewarn.load(
        tmp_path, n_jobs=1, sources={"tables": [{"file": "flat.csv", "event": "failed"}]}
    )
    found = study.ablation("x", "logit", seeds=1)
    assert found.tests[["finding", "rows"]].to_numpy().tolist() == [["helps", 300]]
    assert found.by_year.empty
    assert "not out of time" in found.tables.exhibits[0].note
    assert study.regression("x", controls="y").fits["rows"].tolist() == [300] * 3


def test_the_pipelines_write_their_tables_in_the_reports_language(demo):
    settings = {"horizons": 2, "backtest": {"first_year": 2020}, "report": {"language": "zh"}}
    settings["ablation"] = {"variables": "made_a_loss", "models": "logit", "seeds": 1}
    settings["regression"] = {"variables": "made_a_loss"}
    made = compute(["ablation", "ablation_report"], demo["market"], "ablation", **settings)
    columns = ["model", "horizon", "measure", "with", "without", "difference", "low", "high"]
    assert list(made["ablation"]) == columns
    assert "DeLong 检验（模拟数据 simulated）" in made["ablation_report"].decode()
    made = compute(["regression_report"], demo["market"], "regression", **settings)
    assert "年度固定效应" in made["regression_report"].decode()


def test_a_matched_ablation_is_named_as_such(demo):
    found = _ablate(demo, match=1)
    assert found.scores["label"].mean() == 0.5
    assert "matched 1:1" in found.verdict
    assert found.tables.exhibits[-1].title == "Balance at T-2, matched 1:1"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"variables": "financial"}, "no input left"),
        ({"variables": "late"}, "must be known in earlier years"),
        ({"variables": "empty"}, "no value of empty"),
        ({"variables": "solvancy"}, "did you mean solvency"),
        ({"models": "lasso"}, "no entry under `models`"),
        ({"match": 1, "match_on": "solvency"}, "must name one variable"),
    ],
)
def test_what_cannot_be_tested_is_refused(demo, config, message):
    late = lambda table: table["noise"].where(table["fiscal_year"] >= 2020)  # noqa: E731
    with pytest.raises(ForewarnError, match=message):
        _ablate(demo, {"late": late, "empty": np.nan}, **config)


def test_names_stand_for_ids_sets_groups_signals_and_feature_sets(demo):
    financial = demo["tables"]["financial"].assign(growth=1, pledged_latest=1, pledged_count=1)

    def chosen(*names):
        tables = demo["tables"] | {"financial": financial}
        return [variable.name for variable in choose_variables(names, tables, INDICATORS, "")]

    assert chosen("roa", "net_tone", "roa") == ["roa", "net_tone"]
    assert chosen("growth") == ["growth"]
    assert chosen("pledged") == ["pledged_latest", "pledged_count"]
    assert {"planted", "noise", "growth"} <= set(chosen("own"))
    assert {INDICATORS[name].group for name in chosen("solvency")} == {"solvency"}
    assert all("core" in INDICATORS[name].sets for name in chosen("core"))
    assert chosen("sentiment", "text") == [*demo["sentiment"].columns[2:], "text"]


@pytest.mark.parametrize(
    ("of_run", "config", "event", "expected"),
    [
        (range(6), {}, "st", [2]),
        (range(6), {}, "other", [1]),
        ([0, 1, 2, 3], {}, "st", [1, 2, 3]),
        (range(6), {"every_horizon": True}, "st", [1, 2, 3, 4, 5]),
    ],
)
def test_horizons(of_run, config, event, expected):
    assert AblationConfig(**config).tested_horizons(of_run, Provenance(event=event)) == expected


def test_k_means_labels_can_be_ablated(demo):
    """Earlier years' clusters put firms at risk that the final clusters do not."""
    names = ["outcomes", "folds", "target"]
    settings = {"horizons": 1, "labels": {"source": "kmeans"}, "backtest": {"first_year": 2014}}
    made = compute(names, demo["market"], **settings)
    at_risk = pd.MultiIndex.from_frame(made["outcomes"][KEY])
    assert not pd.MultiIndex.from_frame(made["folds"][KEY]).isin(at_risk).all()
    found = _ablate(demo | made, variables="noise")
    assert found.tests["events"].item() > 0
    assert found.differences["difference"].notna().all()
