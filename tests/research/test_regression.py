import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from forewarn.errors import ForewarnError
from forewarn.research.config import RegressionConfig
from forewarn.research.logit import ClusteredLogit
from forewarn.research.regression import regress
from tests.replication import setups


def _regress(demo, columns=None, language="en", **config):
    tables = demo["tables"] | {"financial": demo["tables"]["financial"].assign(**columns or {})}
    return regress(
        RegressionConfig(**{"variables": "planted"} | config),
        outcomes=demo["outcomes"],
        tables=tables,
        firms=demo["firms"],
        provenance=demo["target"],
        language=language,
    )


def test_coefficients_and_clustered_errors_by_hand():
    """Four firms have two rows on each side of a flag. The event rates are 2/8 and 4/8.

    The firms' residuals sum to (3, -1, -1, -1)/2 on the first side and (1, 0, 0, -1) on the second.
    Over np(1 - p), which is 3/2 and 2, they move the two log-odds by (3, -1, -1, -1)/3 and
    (1, 0, 0, -1)/2, and so the slope by (-3, 2, 2, -1)/6. A variance is the sum of squares × 4/3.
    """
    flag = pd.DataFrame({"flag": [0.0] * 8 + [1.0] * 8})
    label = pd.Series([1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0])
    model = ClusteredLogit(flag, label, pd.Series(list("AABBCCDD" * 2)))
    table = model.coefficients()
    assert list(table["coefficient"]) == pytest.approx([np.log(3), -np.log(3)])
    assert list(table["std_error"]) == pytest.approx([(2 / 3) ** 0.5, 4 / 3])
    assert table["p"].iloc[0] == pytest.approx(2 * stats.norm.sf(np.log(3) / (2 / 3) ** 0.5))
    assert model.joint_p(["flag"]) == pytest.approx(table["p"].iloc[0])
    effect = model.marginal_effects({"flag": ["flag"]}).iloc[0]
    assert list(effect[:2]) == pytest.approx([1 / 4, (1 / 48) ** 0.5])
    fitted = 2 * np.log(1 / 4) + 6 * np.log(3 / 4) + 8 * np.log(1 / 2)
    assert model.pseudo_r2 == pytest.approx(1 - fitted / (6 * np.log(3 / 8) + 10 * np.log(5 / 8)))


def test_marginal_effects_are_those_of_statsmodels_in_any_unit():
    panel = setups.panel(60)
    X, firms = panel[["a", "b"]], pd.factorize(panel["firm_id"])[0]
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": firms, "use_correction": False}}
    theirs = sm.Logit(panel["label"], sm.add_constant(X)).fit(disp=0, **clustered).get_margeff()
    model = ClusteredLogit(1e10 * (X + 5), panel["label"], panel["firm_id"])
    ours = 1e10 * model.marginal_effects({"a": ["a"], "b": ["b"]})
    assert list(ours["marginal_effect"]) == pytest.approx(theirs.margeff, rel=1e-5)
    errors = theirs.margeff_se * (60 / 59) ** 0.5
    assert list(ours["marginal_std_error"]) == pytest.approx(errors, rel=1e-5)


def test_nested_columns_share_their_rows_and_star_the_planted_variable(demo):
    found = _regress(demo, variables="planted+noise", controls="size+roa")
    table = found.tables.exhibits[0].table.set_index("Variable")
    assert table.loc["planted"].str.count(r"\*").tolist() == [0, 3, 3, 3, 3]
    assert not table.loc["noise"].str.contains(r"\*\*").any()
    assert table.loc["Industry effects"].tolist() == ["Yes", "No", "No", "Yes", ""]
    assert set(found.fits["horizon"]) == {2}
    assert found.fits["rows"].nunique() == 1
    assert found.fits["pseudo_r2"][1:].is_monotonic_increasing
    terms = found.coefficients.groupby("column")["term"].agg(list)
    assert terms[1] == ["size", "roa", "constant"]
    assert terms[4] == ["planted", "noise", "size", "roa", "constant"]


def test_a_matched_hazard_in_chinese_is_named_as_such(demo):
    found = _regress(demo, language="zh", variables="net_tone", model="hazard", match=2)
    titles = [exhibit.title for exhibit in found.tables.exhibits]
    assert all("1:2 配对样本" in title for title in titles)
    assert titles[-1].startswith("平衡性检验")
    assert {"净语调", "存续年数的对数"} <= set(found.tables.exhibits[0].table["变量"])
    assert 2 * found.fits["events"][0] < found.fits["rows"][0] <= 3 * found.fits["events"][0]


def test_a_category_gets_a_flag_for_each_value_and_a_copy_is_omitted(demo):
    planted = demo["tables"]["financial"]["planted"]
    kind = pd.Series(np.select([planted > 1.5, planted > 0.7], ["high", "mid"], "low"))
    columns = {"kind": kind.set_axis(planted.index), "copy": lambda table: 2 * table["noise"]}
    found = _regress(demo, columns, variables="kind+noise+copy", controls=[], effects=[])
    effects = found.coefficients.set_index("term")["marginal_effect"].dropna()
    assert set(effects.index) == {"kind = high", "kind = mid", "noise"}
    assert effects["kind = high"] > 0.1
    assert "collinear: copy" in found.tables.exhibits[0].note


@pytest.mark.parametrize(
    ("column", "config", "message"),
    [
        (lambda table: table["fiscal_year"] ** 2.0, {}, "no variable is left.*collinear: x"),
        (lambda table: (table["planted"] < -2) * 1.0, {}, "no variable is left.*one outcome: x"),
        (lambda table: table["planted"].clip(upper=-2), {"winsorise": 0}, "x parts the outcomes"),
        (lambda table: table["noise"].where(table["noise"] > 2.3), {}, "most often of x"),
        (lambda table: table["firm_id"], {}, "a category may have 30"),
        (0, {"variables": "text"}, "a regression cannot take"),
        (0, {"variables": "plantd"}, "did you mean planted"),
    ],
)
def test_what_cannot_be_estimated_is_refused(demo, column, config, message):
    with pytest.raises(ForewarnError, match=message):
        _regress(demo, {"x": column}, **{"variables": "x"} | config)
