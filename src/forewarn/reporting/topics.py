"""What an input is about, so that a firm's reasons do not say one thing three times."""

import re
from collections.abc import Iterator, Mapping

from forewarn.columns import FINANCIAL, Column
from forewarn.indicators import INDICATORS, Indicator

_NAMES = {
    "earnings": "net_profit parent_profit recurring_profit operating_profit pretax_profit ebit "
    "total_cost admin_expense income_tax",
    "sales": "revenue total_revenue cost_of_sales cash_from_sales",
    "equity": "equity parent_equity retained_earnings undistributed_profit capital_reserve "
    "surplus_reserve",
    "debt": "total_liabilities current_liabilities short_loans long_loans other_payables "
    "finance_expense",
    "liquidity": "cash cash_equivalents current_assets operating_cash_flow net_cash_flow",
    "assets": "receivables other_receivables prepayments inventory goodwill impairment "
    "intangibles fixed_assets",
    "audit": "audit_opinion audit_disclaimed",
    "market": "market_value",
    "tests": "rule tests_failed",
    "history": "earlier_spells years_since_spell",
}
_TOPICS = {name: topic for topic, names in _NAMES.items() for name in names.split()}


def formula_names(name: str, indicators: Mapping[str, Indicator]) -> Iterator[str]:
    """The names in an indicator's formula, in order, with other indicators' formulas opened.

    >>> list(formula_names("roa_percentile", INDICATORS))
    ['percentile', 'net_profit', 'total_assets']
    """
    formula = indicators[name].formula if name in indicators else ""
    for dot, term in re.findall(r"(\.?)\b([a-z]\w*)", formula):
        if term in indicators and term != name and not dot:
            yield from formula_names(term, indicators)
        else:
            yield term


def topic_of(column: str) -> str:
    """That of the first telling item in the formula. Each input of the user's is its own topic.

    >>> [topic_of(f"financial__{name}__t0") for name in ("eps", "interim_roa", "cash_ratio")]
    ['earnings', 'earnings', 'liquidity']
    """
    feature_set, name, *_ = Column.parse(column)
    if feature_set != FINANCIAL:
        return feature_set
    if name not in INDICATORS:
        return str(Column(FINANCIAL, name))
    topics = (_TOPICS[term] for term in formula_names(name, INDICATORS) if term in _TOPICS)
    return next(topics, INDICATORS[name].group)


def needs_an_exchange(name: str) -> bool:
    """Whether an indicator means something only on the Chinese exchanges' boards."""
    return not {"rule", "tests_failed", "growth_board"}.isdisjoint(formula_names(name, INDICATORS))
