"""Documents to the firm-year tables of F2 and F3. Nothing here is learned."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from forewarn.columns import TEXT, Column
from forewarn.features.text.config import TextConfig
from forewarn.features.text.measures import NAMES, changes, levels
from forewarn.features.text.tokens import Tokeniser
from forewarn.features.text.word_lists import WordLists, load_word_lists
from forewarn.indicators.reports import scoring_dates
from forewarn.tables import KEY

TOKENS = "tokens"
TOKENS_COLUMN = str(Column(TEXT, TOKENS))
# Only this much text is ever held as separate words, which bounds the memory.
CHARACTERS_AT_ONCE = 500_000
# The tokens of a larger corpus are condensed, or they would take more memory than its text.
LARGE_CORPUS = 100_000_000
_KEY_TYPES = {"firm_id": "str", "fiscal_year": "int64"}


def text_tables(
    documents: pd.DataFrame, scoring_date: str, config: TextConfig
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sentiment measures and the ``tokens`` of each firm-year that has words to go by.

    A firm-year's text is all of its documents that were public on its scoring date.
    """
    lists = load_word_lists(config.word_lists, config.version)
    measures = [pd.DataFrame(columns=[*KEY, *NAMES])]
    tokens = []
    if len(documents):
        tokenise = Tokeniser(lists, config.version, keep_announcements=config.keep_announcements)
        # Python cannot reuse what Arrow has kept from reading the files.
        pa.default_memory_pool().release_unused()
        rows = _public(documents, scoring_date)
        condensed = not config.keep_order and rows["size"].sum() > LARGE_CORPUS
        for texts in _batches(rows, documents["text"].array):
            measured, joined = _measure(texts, tokenise, lists, condensed)
            measures.append(measured)
            tokens.append(joined)
    types = _KEY_TYPES | dict.fromkeys(NAMES, "float32")
    sentiment = pd.concat([table.astype(types) for table in measures], ignore_index=True)
    column = pd.array(pa.chunked_array(tokens, pa.large_string()), dtype="str")
    return sentiment, sentiment[KEY].assign(**{TOKENS: column})


def _public(documents: pd.DataFrame, scoring_date: str) -> pd.DataFrame:
    """The key and ``size`` of each document that counts, in order, indexed by its position."""
    size = documents["text"].str.len()
    rows = documents[[*KEY, "available_on"]].assign(size=size).reset_index(drop=True)
    rows = rows[rows["available_on"] <= scoring_dates(rows["fiscal_year"], scoring_date)]
    return rows.sort_values([*KEY, "available_on"], kind="stable")


def _batches(rows: pd.DataFrame, texts: pd.api.extensions.ExtensionArray) -> Iterator[pd.Series]:
    """The text by firm and year, for some whole firms at a time."""
    batch = rows["size"].cumsum().groupby(rows["firm_id"]).transform("first") // CHARACTERS_AT_ONCE
    for _, part in rows.groupby(batch):
        joined: dict[tuple[str, int], list[str]] = {}
        for at, firm, year in part[KEY].itertuples():
            # One by one, because Arrow would copy the whole column to take several.
            joined.setdefault((firm, year), []).append(texts[at])
        index = pd.MultiIndex.from_tuples(joined, names=KEY)
        yield pd.Series(["。".join(own) for own in joined.values()], index, dtype=object)


def _measure(
    texts: pd.Series, tokenise: Tokeniser, lists: WordLists, condensed: bool
) -> tuple[pd.DataFrame, pa.Array]:
    words, keys = tokenise(texts.tolist()), texts.index.to_frame(index=False)
    content = ~words.among(lists["function"])
    table = levels(words, lists)
    last_year = pd.MultiIndex.from_arrays([keys["firm_id"], keys["fiscal_year"] - 1])
    previous = texts.index.get_indexer(last_year)
    changed = changes(table["net_tone"].to_numpy(), words.counts(content), previous)
    has_words = words.count(content) > 0
    joined = words.joined(content, condensed=condensed).filter(has_words).cast(pa.large_string())
    return pd.concat([keys, table, changed], axis=1)[has_words], joined
