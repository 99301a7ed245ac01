"""The tables for a thesis, and the formats they are written in."""

import io
import shutil
import subprocess
import zipfile

import docx
import numpy as np
import openpyxl
import pandas as pd
import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from forewarn.errors import ForewarnError
from forewarn.exhibits import Exhibit
from forewarn.indicators import INDICATORS
from forewarn.reporting.words import Words
from forewarn.research import stata
from forewarn.research.booklet import Booklet, layout
from forewarn.research.description import Description, clustered_difference
from forewarn.research.variables import winsorised
from forewarn.tables import KEY, Provenance
from tests.replication import setups

ODD_NAMES = ["=1+1", "{=A1}", "<b>R&D</b> 5%", r"\input{x}_$#", "*ST 净利率", "[a]~^"]


def _described(panel, winsorise=0.01, language="en"):
    values = winsorised(panel.drop(columns=[*KEY, "label"]), winsorise)
    return Description("T-1", panel, values, Words(language), winsorise)


@pytest.fixture(scope="module")
def booklet():
    table = pd.DataFrame({"Variable": ODD_NAMES, "ST: Mean": [1234.5, -0.25, np.nan, 0, 1, 2]})
    return Booklet("Tables", [Exhibit("Odd / names?", table, ODD_NAMES[0])], ODD_NAMES, True)


def test_the_clustered_t_is_that_of_the_sandwich_formula():
    panel = setups.panel(40)
    X, y = np.column_stack([np.ones(len(panel)), panel["label"]]), panel["b"].to_numpy()
    bread = np.linalg.inv(X.T @ X)
    slopes = bread @ X.T @ y
    by_firm = pd.DataFrame(X * (y - X @ slopes)[:, None]).groupby(panel["firm_id"]).sum().to_numpy()
    variance = bread @ by_firm.T @ by_firm @ bread * 40 / 39 * 319 / 318
    expected = slopes[1] / np.sqrt(variance[1, 1])
    found = clustered_difference(panel["b"], panel["label"], panel["firm_id"])
    assert found == pytest.approx((expected, 2 * stats.t.sf(abs(expected), 39)))


def test_repeating_each_firm_year_adds_no_evidence():
    panel = setups.panel(100)
    once, tenfold = (
        clustered_difference(own["a"], own["label"], own["firm_id"])[0]
        for own in (panel, pd.concat([panel] * 10, ignore_index=True))
    )
    assert tenfold == pytest.approx(once, rel=0.01)


def test_statistics_are_winsorised_but_flags_are_not():
    panel = setups.panel(13).head(101).assign(a=[*range(100), 1e9], b=[1.0] + [0.0] * 100)
    table = _described(panel).statistics().table.set_index("Variable")
    assert table.loc["a", ["N", "Min", "Median", "Max"]].tolist() == [101, 1, 50, 99]
    assert table["Max"].to_dict() == {"a": 99, "b": 1}
    assert _described(panel, winsorise=0).statistics().table["Max"].iloc[0] == 1e9


def test_pearson_is_below_the_diagonal_and_spearman_above():
    panel = setups.panel(20).assign(b=lambda own: np.exp(3 * own["a"]))
    table = _described(panel, winsorise=0).correlations().table
    assert table.loc[0, "(2)"] == "1.000***"
    assert table.loc[1, "(1)"] == f"{np.corrcoef(panel['a'], panel['b'])[0, 1]:.3f}***"


def test_correlations_fit_a_page_and_keep_the_users_variable_and_every_group():
    paper = [name for name, indicator in INDICATORS.items() if "paper" in indicator.sets]
    panel = setups.panel(5).drop(columns=["a", "b"])
    panel[[*paper, "mine"]] = np.random.default_rng(0).normal(size=(len(panel), len(paper) + 1))
    shown = _described(panel).correlations()
    names = {label.partition(" ")[2] for label in shown.table["Variable"]}
    groups = [INDICATORS[name].group for name in paper if INDICATORS[name].english in names]
    assert shown.table.shape == (12, 13)
    assert "mine" in names
    assert set(groups) == {INDICATORS[name].group for name in paper}
    assert "12 of the 47" in shown.note


def test_differences_star_the_signal_only():
    panel = setups.panel().assign(c=lambda own: own["a"].where(own["label"] == 0))
    table = _described(panel, winsorise=0).differences(Provenance()).table.set_index("Variable")
    means = panel.groupby("label")["a"].mean()
    assert table.loc["a", "Difference: Means"] == pytest.approx(means[1] - means[0])
    assert table["Difference: t"].str.count(r"\*").fillna(-1).tolist() == [3, 0, -1]


def test_text_never_becomes_a_formula(booklet):
    book = openpyxl.load_workbook(io.BytesIO(booklet.to_xlsx()))
    sheet = book.worksheets[1]
    assert [cell.value for cell in sheet["A"][5:]] == ODD_NAMES
    assert [cell.value for cell in sheet["B"][3:8]] == ["ST", "Mean", 1234.5, -0.25, None]
    assert all(cell.data_type != "f" for own in book for row in own for cell in row)
    assert all("simulated" in own["A1"].value for own in book)


def test_text_is_escaped_in_latex_and_html(booklet):
    archive = zipfile.ZipFile(io.BytesIO(booklet.to_latex()))
    main, table = (archive.read(name).decode() for name in ("main.tex", "01-odd-names.tex"))
    assert r"{\textless{}b\textgreater{}R\&D\textless{}/b\textgreater{} 5\%} & {}" in table
    assert r"{\textbackslash{}input\{x\}\_\$\#}" in table
    assert "{*ST 净利率} & {1.00}" in table
    assert "(simulated)" in table
    assert r"\input{01-odd-names.tex}" in main
    assert "ctex" in main
    page = booklet.to_html().decode()
    assert "&lt;b&gt;R&amp;D" in page
    assert "<b>" not in page


def test_word_gets_real_tables_with_raised_stars(booklet, tmp_path):
    booklet.save(tmp_path / "odd.docx")
    (table,) = docx.Document(tmp_path / "odd.docx").tables
    rows = [[cell.text for cell in row.cells] for row in table.rows]
    assert rows[:4] == [["", "ST"], ["Variable", "Mean"], ["=1+1", "1,234"], ["{=A1}", "−0.25"]]
    assert [row[0] for row in rows[2:]] == ODD_NAMES
    starred = Exhibit("Stars", pd.DataFrame({"x\x01": ["0.12**"]}))
    (table,) = docx.Document(io.BytesIO(Booklet("", [starred]).to_docx())).tables
    runs = table.cell(1, 0).paragraphs[0].runs
    assert [(run.text, run.font.superscript) for run in runs] == [("0.12", None), ("**", True)]
    with pytest.raises(ForewarnError, match="must end in"):
        booklet.save(tmp_path / "odd.pdf")


def test_a_wide_table_is_cut_between_its_groups():
    columns = ["Model", *(f"{group}: {n}" for group in "abc" for n in range(6))]
    parts = layout.parts(pd.DataFrame(columns=columns))
    assert [list(part) for part in parts] == [columns[:13], ["Model", *columns[13:]]]


@pytest.mark.skipif(not shutil.which("xelatex"), reason="XeLaTeX is not installed")
@pytest.mark.parametrize(("language", "expected"), [("en", "Correlations"), ("zh", "相关系数")])
def test_the_latex_compiles(booklet, tmp_path, language, expected):
    described, words = _described(setups.panel(30), language=language), Words(language)
    chart = Exhibit("ROC", pd.DataFrame({"x": [0, 1], "y": [0, 1]}), "Recall", chart="line")
    formulas = _described(setups.panel(5).assign(roic=1.0), language=language).variables()
    tables = [formulas, described.correlations(), described.differences(Provenance()), chart]
    notes = [words("regression_measures"), words("replicate_also")]
    tables += booklet.exhibits if language == "zh" else []
    latex = Booklet(words("replicate_booklet"), tables, notes, True, language).to_latex()
    zipfile.ZipFile(io.BytesIO(latex)).extractall(tmp_path)
    command = ["xelatex", "-halt-on-error", "-interaction=batchmode", "main.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    log = (tmp_path / "main.log").read_text(encoding="utf-8", errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert "Missing character" not in log
    with pypdfium2.PdfDocument(tmp_path / "main.pdf") as pdf:
        assert expected in "".join(page.get_textpage().get_text_bounded() for page in pdf)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text("ab_ 1净%²" + "x" * 3, max_size=40), max_size=6))
def test_stata_names_are_valid_and_distinct(columns):
    names = stata.stata_names(columns + columns)
    assert len(set(names)) == 2 * len(columns)
    assert all(name.isidentifier() and len(name) <= 32 for name in names)


@pytest.mark.filterwarnings("error")
def test_stata_keeps_codes_chinese_and_gaps():
    table = pd.DataFrame(
        {"firm_id": ["000651", "000002"], "净利率 (%)": [0.5, np.nan], "long": ["制造业", None]}
    )
    with pd.read_stata(io.BytesIO(stata.to_stata(table, "panel", True, {})), iterator=True) as file:
        read = file.read()
        assert file.data_label == "panel (simulated)"
        assert file.variable_labels()["净利率"] == "净利率 (%)"
    assert read[["firm_no", "firm_id", "v_long"]].to_numpy().tolist() == [
        [2, "000651", "制造业"],
        [1, "000002", ""],
    ]
    np.testing.assert_array_equal(read["净利率"], [0.5, np.nan])
