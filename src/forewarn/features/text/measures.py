"""The twelve sentiment measures (F2). ``docs/text.md`` defines them."""

import numpy as np
import pandas as pd
from scipy import sparse

from forewarn.features.text.tokens import Words
from forewarn.features.text.word_lists import WordLists

NAMES = {
    "positive_share": ("Share of positive words", "积极词占比"),
    "negative_share": ("Share of negative words", "消极词占比"),
    "uncertain_share": ("Share of uncertain words", "不确定性词占比"),
    "litigious_share": ("Share of litigious words", "诉讼类词占比"),
    "constraining_share": ("Share of constraining words", "约束类词占比"),
    "hedging_share": ("Share of hedging words", "模糊语气词占比"),
    "net_tone": ("Net tone", "净语调"),
    "forward_share": ("Share of forward-looking sentences", "前瞻性语句占比"),
    "sentence_length": ("Words per sentence", "平均句长"),
    "log_length": ("Length of the discussion (log of words)", "文本长度（词数的对数）"),
    "tone_change": ("Change in net tone from last year", "净语调较上年的变化"),
    "wording_change": ("Change in wording from last year", "措辞较上年的变化"),
}
# A negation reaches this many words ahead, within its clause.
NEGATION_REACH = 3


def _follows(words: Words, trigger: np.ndarray) -> np.ndarray:
    """Whether each word is within the reach of a triggering word."""
    reached = np.zeros(len(trigger), bool)
    for gap in range(1, NEGATION_REACH + 1):
        reached[gap:] |= trigger[:-gap] & (words.clause[gap:] == words.clause[:-gap])
    return reached


def _first_of_each(numbers: np.ndarray) -> np.ndarray:
    return np.diff(numbers, prepend=-1) != 0


def levels(words: Words, lists: WordLists) -> pd.DataFrame:
    """The ten measures that each document has by itself. They are missing if it has no words."""
    listed = {category: words.built_on(wanted) for category, wanted in lists.items()}
    denied, unable = (_follows(words, words.among(lists[key])) for key in ("negation", "inability"))
    reversed_praise = listed["positive"] & (denied | unable)
    default = (listed["duty"] & unable) | (listed["punctual"] & (denied | unable))
    counted = {
        "positive": listed["positive"] & ~reversed_praise,
        # "No losses" is routine wording, so it counts for neither side.
        "negative": (listed["negative"] & ~denied) | reversed_praise | default,
        "uncertain": listed["uncertain"],
        "litigious": listed["litigious"] & ~denied,
        "constraining": listed["constraining"] & ~denied,
        "hedging": listed["hedging"],
    }
    counts = pd.DataFrame({name: words.count(marked) for name, marked in counted.items()})
    length = pd.Series(words.count(np.ones(len(words.ids), bool))).replace(0, np.nan)
    opens_sentence = _first_of_each(words.sentence)
    sentences = pd.Series(words.count(opens_sentence)).replace(0, np.nan)
    looks_ahead = np.isin(words.sentence, words.sentence[listed["forward"]])
    good, bad = counts["positive"], counts["negative"]
    return (
        counts.div(length, axis=0)
        .add_suffix("_share")
        .assign(
            net_tone=((good - bad) / (good + bad).clip(lower=1)).where(length.notna()),
            forward_share=words.count(opens_sentence & looks_ahead) / sentences,
            sentence_length=length / sentences,
            log_length=np.log(length),
        )
    )


def changes(tone: np.ndarray, counts: sparse.csr_array, previous: np.ndarray) -> pd.DataFrame:
    """The two measures of change. ``previous`` is last year's document, or -1 if there is none."""
    size = np.sqrt((counts * counts).sum(axis=1))
    with np.errstate(invalid="ignore"):
        cosine = (counts * counts[previous]).sum(axis=1) / (size * size[previous])
    table = pd.DataFrame({"tone_change": tone - tone[previous], "wording_change": 1 - cosine})
    return table.where(pd.Series(previous >= 0), axis=0)
