"""Words for dated signals, and for results that are announced ahead of their report."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from forewarn.features.signals import column_names
from forewarn.reporting.words import Words
from forewarn.rules import TESTS
from forewarn.sources.signal_config import SignalTable
from forewarn.tables import ANNOUNCED_ITEMS, FLASH_REPORT


def signal_titles(described: Sequence[SignalTable], words: Words) -> dict[str, str]:
    """What a reader should see in place of the name of each of the signals' columns."""
    return {
        name: words(f"signal_{measure}", signal=signal.words(words.language))
        for signal in described
        for measure, name in column_names(signal).items()
    }


def _sentence(result: dict[Any, Any], words: Words) -> str:
    figures = [
        words(f"announced_{item}", amount=words.money(result[item], in_yuan=True))
        for item in (*ANNOUNCED_ITEMS, "deducted_revenue")
        if pd.notna(result[item])
    ]
    if pd.isna(result["parent_profit"]) and result["loss"] == 1:
        figures.append(words("announced_loss"))
    if pd.isna(result["parent_equity"]) and pd.notna(per_share := result["equity_per_share"]):
        figures.append(words("announced_per_share", amount=words.money(per_share, in_yuan=True)))
    told = words.joined(figures)
    if result["implied_equity"] < 0:
        left = words.money(result["implied_equity"], in_yuan=True)
        told = words("announced_implied_equity", figures=told, amount=left)
    return words(
        "announced_flash" if result["kind"] == FLASH_REPORT else "announced_early",
        day=f"{result['announced_on']:%Y-%m-%d}",
        year=int(result["announced_year"]),
        figures=told,
        tests=words.joined(words(f"test_{test}") for test in TESTS if result[test]),
    )


def announced_sentences(results: pd.DataFrame, words: Words) -> pd.Series:
    """For each row of ``announced_results`` that would fail a test, a sentence with its figures."""
    failing = results[results["would_fail"]]
    sentences = [_sentence(result, words) for result in failing.to_dict("records")]
    return pd.Series(sentences, failing.index, dtype="str").reindex(results.index)
