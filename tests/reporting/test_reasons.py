import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.columns import Column
from forewarn.indicators import INDICATORS
from forewarn.indicators.reports import PublicReports
from forewarn.reporting import reasons
from forewarn.reporting.peers import Peers
from forewarn.reporting.sentences import Sentences, risky_sides
from forewarn.reporting.words import Words, wording
from forewarn.tables import ITEMS, KEY
from forewarn.watchlist.explanations import BASELINE

IDS = [f"f{at}" for at in range(41)]
KEYS = pd.MultiIndex.from_product([IDS, [2020]], names=KEY)
FIRMS = pd.DataFrame({"firm_id": IDS, "industry": "steel", "exchange": "SSE"})
# From 0 to 10% across the other firms, so that their median is about 5%.
SPREAD = np.arange(41) / 400


def column(name):
    return name if "__" in name else str(Column("financial", name))


def sentences(keys, language="en", told=None, **items):
    periods = pd.to_datetime(["2018-12-31", "2019-12-31", "2020-12-31", "2020-03-31", "2021-03-31"])
    statements = pd.DataFrame({"firm_id": "f0", "period_end": periods, "available_on": periods})
    statements = statements.assign(**dict.fromkeys(ITEMS, np.nan) | items)
    rows = keys.to_frame(index=False)
    reports = PublicReports(statements, rows.assign(scored_on=pd.Timestamp("2021-04-30")))
    return Sentences(rows.assign(**told or {}), reports, Words(language), in_yuan=True)


def explained(parts, inputs, rows=slice(None), **given):
    own = parts.iloc[rows]
    return reasons.drivers(own, inputs, parts.sum(axis=1), FIRMS, sentences(own.index, **given))


def drivers(first_firm, language="en", **items):
    """``first_firm`` has each input's value and contribution. The other firms are all alike."""
    inputs = pd.DataFrame({column(name): SPREAD for name in first_firm}, KEYS)
    parts = pd.DataFrame(0.0, KEYS, [*inputs, BASELINE])
    for name, (value, contribution) in first_firm.items():
        inputs.loc["f0", column(name)], parts.loc["f0", column(name)] = value, contribution
    return explained(parts, inputs, [0], language=language, **items)


def test_three_ways_of_losing_money_are_one_reason_and_each_reason_has_its_amounts():
    losses = {"roa": (-0.6, 0.2), "eps": (-4, 0.9), "interim_roa": (-0.01, 0.1)}
    others = {"debt_ratio": (1.1, 0.5), "other_receivables_share": (0.3, 0.3)}
    amounts = {"net_profit": -3.06e9, "total_liabilities": 5.61e9, "other_receivables": 1.53e9}
    table = drivers(losses | others, **amounts)
    assert table["contribution"].tolist() == pytest.approx([1.2, 0.5, 0.3])
    assert reasons.main_reasons(table).loc["f0"].tolist() == [
        "It lost ¥3.06bn in 2020, a return on assets of −60.0% against 5.0% for its peers.",
        "Liabilities of ¥5.61bn are 110.0% of assets, against 5.2% for its peers.",
        "Other receivables of ¥1.53bn are 30.0% of assets, against 5.2% for its peers.",
    ]
    assert drivers(losses, "zh", **amounts)["sentence"][0].startswith("2020 年亏损 30.6亿元")


@pytest.mark.parametrize(
    ("value", "contribution"),
    [(-2.67, -0.5), (0.32, 0.5), (0.05, 0.5), (np.nan, 0.5)],
    ids=["a ruinous loss lowers", "a fine return raises", "the median", "missing"],
)
def test_what_no_analyst_would_quote_is_no_driver(value, contribution):
    assert drivers({"roa": (value, contribution)}, net_profit=1e6).empty


def test_an_input_without_amounts_or_of_an_earlier_year_is_still_named():
    table = drivers(
        {"financial__roa__t1": (-0.2, 0.6), "cash_share": (-0.01, 0.4), "mine": (7, 0.3)}
    )
    assert table["sentence"].tolist() == [
        "Net profit to assets in 2019 is −20.0%, against 5.0% for its peers.",
        "Cash to assets is −1.0%, against 5.0% for its peers.",
        "mine is 7, against 0.0525 for its peers.",
    ]


@pytest.mark.parametrize(
    ("disclaimed", "english", "chinese"),
    [
        (1, "disclaimed", "无法表示意见"),
        (0, "adverse", "否定意见"),
        (np.nan, "adverse or disclaimed", "否定或无法表示意见"),
    ],
)
def test_each_opinion_is_named_rightly(disclaimed, english, chinese):
    firm, item = {"audit_grade": (3, 1)}, {"audit_disclaimed": disclaimed}
    assert drivers(firm, **item)["sentence"][0] == f"The auditor's opinion on 2020 was {english}."
    assert drivers(firm, "zh", **item)["value"][0] == chinese


@settings(derandomize=True, max_examples=8, deadline=None)
@given(st.integers(0, 10_000))
def test_a_driver_is_on_the_side_that_the_market_finds_risky(seed):
    rng = np.random.default_rng(seed)
    names = [column(name) for name in ("eps", "quick_ratio", "mine")]
    inputs = pd.DataFrame(rng.normal(size=(41, 3)), KEYS, names)
    # Low is risky, but each contribution has noise that can turn its sign.
    parts = (rng.normal(0, 0.5, inputs.shape) - inputs).assign(**{BASELINE: -4})
    table = explained(parts, inputs)
    distance = (inputs - inputs.median()).droplevel(1).stack()
    assert len(table) > 20
    assert not table.duplicated(["firm_id", "topic"]).any()
    shown = distance[list(zip(table["firm_id"], table["column"], strict=True))]
    assert (shown.to_numpy() * table["contribution"] < 0).all()


def test_one_firms_drivers_are_those_that_it_has_among_the_whole_market():
    rng = np.random.default_rng(0)
    inputs = pd.DataFrame(rng.normal(size=(41, 3)), KEYS, map(column, ("eps", "mine", "yours")))
    parts = (rng.normal(0, 1, inputs.shape) - inputs).assign(**{BASELINE: -4})
    singly = pd.concat([explained(parts, inputs, [row]) for row in range(41)], ignore_index=True)
    pd.testing.assert_frame_equal(singly, explained(parts, inputs))


def test_peers_by_hand():
    firms = FIRMS.assign(industry=["steel"] * 10 + ["rare"] * 2 + [None] * 29)
    values = pd.DataFrame({"all": np.arange(41) // 2, "few": [1, 2, 3, *[np.nan] * 35, 7, 8, 9]})
    peers = Peers(firms["firm_id"], firms, np.array([10, 2]))
    np.testing.assert_allclose(peers.median(values), [[10, 5], [2, 5]])
    np.testing.assert_allclose(peers.percentile(values), [[12 / 41, np.nan], [0.4, 1]])
    np.testing.assert_allclose(peers.percentile(values, ties=0.5)[:, 0], [11.5 / 41, 0.35])


def test_a_ratio_that_can_be_read_either_way_is_no_driver():
    assert drivers({"price_to_earnings": (-5, -0.5), "interim_cash_change": (9, 0.5)}).empty


def test_a_model_with_no_number_among_its_inputs_has_drivers():
    inputs = pd.DataFrame({column("kind"): ["shell"] + ["plain"] * 40}, KEYS)
    parts = (inputs == "shell").astype(float).assign(**{BASELINE: -4})
    assert explained(parts, inputs)["sentence"].tolist() == ["kind is shell."]


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("made_a_loss", 1, "Made a loss: yes, unlike most of its peers."),
        ("worst_earlier_opinion", 2, "is qualified, against unqualified for its peers."),
        ("losses_in_three_years", 1, "Profit was −¥4m, ¥5m and, in 2020, ¥6m."),
    ],
)
def test_a_code_is_put_in_words_and_a_loss_that_is_counted_is_shown(name, value, said):
    profits = [-4e6, 5e6, 6e6, 0, 0]
    assert drivers({name: (value, 1)}, parent_profit=profits)["sentence"][0].endswith(said)


def test_every_sentence_is_of_an_indicator_and_finds_its_amounts():
    writer = sentences(KEYS[:1], **dict.fromkeys(ITEMS, 1e6))
    found = [re.fullmatch(r"reason_(?:low|high)_(\w+?)(_negative)?", k) for k in wording()["words"]]
    for match in filter(None, found):
        assert match[1] in INDICATORS
        values = np.array([-1.0 if match[2] else 1.0])
        assert writer.keys_for(column(match[1]), values)[0] == match[0]
    assert set(risky_sides()) <= set(INDICATORS)


def test_a_ratio_that_complete_statements_leave_blank_is_no_gap():
    inputs = pd.DataFrame({column("cash_share"): SPREAD, column("roe"): SPREAD}, KEYS)
    inputs.iloc[0] = np.nan
    gaps = reasons.data_gaps(inputs, pd.DataFrame({"name": inputs.columns}), Words())
    assert gaps.dropna().to_dict() == {"f0": "Cash to assets"}


def test_a_signal_is_one_reason_in_its_own_words():
    names = ["probe_count", "probe_recency"]
    inputs = pd.DataFrame(0.0, KEYS, [column(name) for name in names])
    inputs.iloc[0] = [1, 0.9]
    told = {name: ["Investigation opened 2021-03-04"] + [None] * 40 for name in names}
    table = explained(inputs.assign(**{BASELINE: -4}), inputs, told=told)
    assert table["sentence"].tolist() == ["Investigation opened 2021-03-04."]
    assert table["contribution"].tolist() == pytest.approx([1.9])
