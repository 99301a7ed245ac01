import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.indicators import INDICATORS
from forewarn.reporting.words import Words
from forewarn.research.config import MatchConfig
from forewarn.research.matching import Matching, nearest
from tests.replication import setups


def _matching(panel, k, industries=3):
    firms = panel[["firm_id"]].drop_duplicates()
    firms["industry"] = [str(n % industries) if industries else None for n in range(len(firms))]
    config, tables = MatchConfig(match=k, match_on="a"), {"financial": panel}
    return Matching.of(config, tables, firms, INDICATORS, "regression"), firms


def test_every_event_gets_one_match_before_any_gets_two():
    event, control = nearest(np.array([0.0, 100.0]), np.array([1.0, 2.0]), k=2)
    assert sorted(event) == sorted(control) == [0, 1]


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 4), st.sampled_from([0, 3, 12]))
def test_each_industry_and_year_holds_its_events_and_k_healthy_rows_each(seed, k, industries):
    panel = setups.panel(40, seed)
    matching, firms = _matching(panel, k, industries)
    sample = matching.sample(panel)

    def counts(rows):
        cells = rows.merge(firms).groupby(["fiscal_year", "industry"], dropna=False)["label"]
        return cells.agg(events="sum", healthy=lambda labels: (labels == 0).sum())

    offered = counts(panel).query("events > 0 and healthy > 0")
    taken = counts(sample)
    assert sample.index.is_unique
    assert list(taken["events"]) == list(offered.min(axis=1))
    assert list(taken["healthy"]) == list(np.minimum(offered["healthy"], k * offered["events"]))
    assert matching.sample(panel[::-1]).sort_index().equals(sample)


def test_later_years_do_not_choose_earlier_matches():
    panel = setups.panel(60)
    changed = panel.assign(
        label=panel["label"].mask(panel["fiscal_year"] > 2005, 1 - panel["label"])
    )
    before, after = (_matching(p, 1)[0].sample(setups.folds(p)) for p in (panel, changed))
    pd.testing.assert_frame_equal(before.query("fold == 2005"), after.query("fold == 2005"))


def test_the_balance_table_by_hand():
    panel = pd.DataFrame({"firm_id": list("ABCDEF"), "fiscal_year": 2020})
    panel = panel.assign(a=[1.0, 3, 1, 3, 7, 9], label=[1, 1, 0, 0, 0, 0])
    matching, _ = _matching(panel, 1, industries=0)
    shown = matching.balance("T-2", panel, matching.sample(panel).index, panel[[]], Words())
    # The variances are 2 and 40/3.
    expected = [2, 5, -3 / (23 / 3) ** 0.5, 2, 2, 0]
    assert list(shown.table.iloc[0, 1:]) == pytest.approx(expected)
    assert "no industry to match on" in shown.note
    assert "2 of 2 events" in shown.note
