"""The tables for a thesis, and the formats they are written in."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from forewarn.errors import ForewarnError
from forewarn.exhibits import Exhibit
from forewarn.indicators import INDICATORS
from forewarn.replication import exports
from forewarn.replication.config import ReplicateConfig
from forewarn.replication.thesis import Description, clustered_difference
from tests.replication import studies

ODD_NAMES = ["=1+1", "{=A1}", "<b>R&D</b> 5%", r"\input{x}_$#", "*ST 净利率", "[a]~^"]


def _described(panel, **config):
    return Description("T-1", panel.assign(horizon=1), INDICATORS, ReplicateConfig(**config))


@pytest.fixture(scope="module")
def booklet():
    table = pd.DataFrame({"Variable": ODD_NAMES, "ST: Mean": [1234.5, -0.25, np.nan, 0, 1, 2]})
    return exports.Booklet([Exhibit("Odd / names?", table, ODD_NAMES[0])], ODD_NAMES, True)


def test_the_clustered_t_is_that_of_the_sandwich_formula():
    panel = studies.panel(40)
    X, y = np.column_stack([np.ones(len(panel)), panel["label"]]), panel["b"].to_numpy()
    bread = np.linalg.inv(X.T @ X)
    slopes = bread @ X.T @ y
    by_firm = pd.DataFrame(X * (y - X @ slopes)[:, None]).groupby(panel["firm_id"]).sum().to_numpy()
    variance = bread @ by_firm.T @ by_firm @ bread * 40 / 39 * 319 / 318
    expected = slopes[1] / np.sqrt(variance[1, 1])
    found = clustered_difference(panel["b"], panel["label"], panel["firm_id"])
    assert found == pytest.approx((expected, 2 * stats.t.sf(abs(expected), 39)))


def test_repeating_each_firm_year_adds_no_evidence():
    panel = studies.panel(100)
    once, tenfold = (
        clustered_difference(own["a"], own["label"], own["firm_id"])[0]
        for own in (panel, pd.concat([panel] * 10, ignore_index=True))
    )
    assert tenfold == pytest.approx(once, rel=0.01)


def test_statistics_are_winsorised_but_flags_are_not():
    panel = studies.panel(13).head(101).assign(a=[*range(100), 1e9], b=[1.0] + [0.0] * 100, c=7)
    table = _described(panel).statistics().table.set_index("Variable")
    assert table.loc["a", ["N", "Min", "Median", "Max"]].tolist() == [101, 1, 50, 99]
    assert table["Max"].to_dict() == {"a": 99, "b": 1}
    assert _described(panel, winsorise=0).statistics().table["Max"].iloc[0] == 1e9


def test_variables_that_the_data_lacks_are_refused():
    with pytest.raises(ForewarnError, match="none of roa to describe"):
        _described(studies.panel(5), variables="roa")


def test_pearson_is_below_the_diagonal_and_spearman_above():
    panel = studies.panel(20).assign(b=lambda own: np.exp(3 * own["a"]))
    table = _described(panel, winsorise=0).correlations().table
    assert table.loc[0, "(2)"] == 1
    assert table.loc[1, "(1)"] == round(np.corrcoef(panel["a"], panel["b"])[0, 1], 2) < 0.7


def test_differences_star_the_signal_only():
    panel = studies.panel().assign(c=lambda own: own["a"].where(own["label"] == 0))
    table = _described(panel, winsorise=0).differences("ST").table.set_index("Variable")
    means = panel.groupby("label")["a"].mean()
    assert table.loc["a", "Difference: Means"] == pytest.approx(means[1] - means[0])
    assert table["Difference: Level"].fillna("none").tolist() == ["***", "", "none"]


def test_text_never_becomes_a_formula(booklet):
    book = openpyxl.load_workbook(io.BytesIO(exports.to_xlsx(booklet)))
    sheet = book.worksheets[1]
    assert [cell.value for cell in sheet["A"][5:]] == ODD_NAMES
    assert [cell.value for cell in sheet["B"][3:8]] == ["ST", "Mean", 1234.5, -0.25, None]
    assert all(cell.data_type != "f" for own in book for row in own for cell in row)
    assert all("simulated" in own["A1"].value for own in book)


def test_text_is_escaped_in_latex_and_html(booklet):
    archive = zipfile.ZipFile(io.BytesIO(exports.to_latex(booklet)))
    main, table = (archive.read(name).decode() for name in ("main.tex", "01-odd-names-.tex"))
    assert r"{\textless{}b\textgreater{}R\&D\textless{}/b\textgreater{} 5\%} & {}" in table
    assert r"{\textbackslash{}input\{x\}\_\$\#}" in table
    assert "{*ST 净利率} & {1.00}" in table
    assert "(simulated)" in table
    assert r"\input{01-odd-names-.tex}" in main
    assert "ctex" in main
    page = exports.to_html(booklet).decode()
    assert "&lt;b&gt;R&amp;D" in page
    assert "<b>" not in page


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text("ab_ 1净%²" + "x" * 3, max_size=40), max_size=6))
def test_stata_names_are_valid_and_distinct(columns):
    names = exports.stata_names(columns + columns)
    assert len(set(names)) == 2 * len(columns)
    assert all(name.isidentifier() and len(name) <= 32 for name in names)


@pytest.mark.filterwarnings("error")
def test_stata_keeps_codes_chinese_and_gaps():
    table = pd.DataFrame(
        {"firm_id": ["000651", "000002"], "净利率 (%)": [0.5, np.nan], "long": ["制造业", None]}
    )
    with pd.read_stata(
        io.BytesIO(exports.to_stata(table, "panel", True, {})), iterator=True
    ) as file:
        read = file.read()
        assert file.data_label == "panel (simulated)"
        assert file.variable_labels()["净利率"] == "净利率 (%)"
    assert read[["firm_no", "firm_id", "v_long"]].to_numpy().tolist() == [
        [2, "000651", "制造业"],
        [1, "000002", ""],
    ]
    np.testing.assert_array_equal(read["净利率"], [0.5, np.nan])
