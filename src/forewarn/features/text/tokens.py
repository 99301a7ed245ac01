"""Chinese and English documents as arrays of words."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
lazy from rjieba import Jieba

from forewarn.features.text.config import LATEST_VERSION
from forewarn.features.text.word_lists import WordLists, is_chinese

# These patterns see lower-case text with Western punctuation and single spaces.
_ANNOUNCEMENT = re.compile(
    r"风险警示|特别处理|退市|[暂终][停止]上市|恢复上市|[戴摘]帽|[披摘]星|保壳|\*st"
    r"|破产重整|预重整|申请破产|破产申请"
    r"|special treatment|risk warning|delist|chapter (?:11|7)\b|bankruptcy (?:petition|protection)"
    r"|fil(?:e|ed|ing) for bankruptcy"
    # The bare mark, and not Main St or 21st.
    r"|st(?<![a-z0-9]st)(?:(?= ?[\u4e00-\u9fff])|(?<=[\u4e00-\u9fff\"“]st)(?![a-z]))"
)
# Text version 2 adds these wordings. Each is tried only where its key occurs, which is far quicker.
_PROCEEDINGS = {
    key: re.compile(pattern)
    for key, pattern in {
        "破产": r"破产(?:清算|程序|和解|重组|管理人|案)"
        r"|(?:申请|受理|裁定|宣告)[^,]{0,20}破产",
        # Not 注重整体, or a refinery's 重整装置.
        "重整": r"重整(?:计划|程序|申请|投资|管理人|方案|期间)|司法重整"
        r"|(?:法院|申请|受理|裁定|债权人)[^,]{0,20}重整(?![体合改治顿理个装])",
        "摘牌": r"(?:被|予以|强制)摘牌|股票[^,]{0,15}摘牌|摘牌的?风险",
        "票上市": r"[暂终][停止][^,]{0,6}股票上市",
        "bankruptcy": r"bankruptcy (?:court|code|filing|case|proceeding)"
        r"|(?:into|enter(?:ed|ing)?|declared?|emerg\w+ from|seek|sought|our) bankruptcy"
        r"|(?:protection|relief|reorgani\w+) under [^,]{0,40}bankruptcy",
        " petition": r"voluntary petition"
        r"|\bpetitions? (?:for|seeking) (?:relief|reorg|bankr|liquid)",
        "possession": r"debtors?.in.possession",
    }.items()
}
# The clause so far speaks of another party or of land, and has not come back to the firm.
_OF_ANOTHER = re.compile(
    r"(?:客户|供应商|经销商|欠款方|土地|地块|customer|supplier|tenant|borrower|counterpart)"
    r"(?:(?!公司|company|\b(?:we|us|our bankruptcy)\b)[^,])*$"
)
_SENTENCE_END = re.compile(r"[。!?;]|\.(?= |$)")
# A PDF breaks its lines in the middle of Chinese words.
_GAP_IN_CHINESE = re.compile(r" (?<=[\u4e00-\u9fff] )(?=[\u4e00-\u9fff])")
# Full-width forms, and the radicals and ligatures of PDFs. Normalising all of a text is slow.
_VARIANTS = re.compile(r"[\u2f00-\u2fdf\uf900-\ufb06\uff00-\uffef]+")
TIMES = "×"
_STOP = "。"
_PAUSES = {_STOP, ",", ":", "but", "但", "但是"}


def _plain(variant: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", variant[0])


def _tells_of_proceedings(sentence: str, keys: list[str]) -> bool:
    return any(
        not _OF_ANOTHER.search(sentence, 0, found.end())
        for key in keys
        if key in sentence
        for found in _PROCEEDINGS[key].finditer(sentence)
    )


@dataclass(frozen=True)
class Words:
    """The words of several documents in a row, without numbers or punctuation.

    Attributes
    ----------
    vocabulary
        The distinct tokens.
    ids, document, sentence, clause
        For each word, its place in the vocabulary, and the numbers of the parts that it is in.
    """

    vocabulary: list[str]
    ids: np.ndarray
    document: np.ndarray
    sentence: np.ndarray
    clause: np.ndarray
    n_documents: int

    def among(self, wanted: set[str]) -> np.ndarray:
        """Whether each word is one of those wanted."""
        return np.array([token in wanted for token in self.vocabulary], bool)[self.ids]

    def built_on(self, wanted: set[str]) -> np.ndarray:
        """The same, counting a Chinese compound such as 稳步增长 for either of its halves."""
        return self.among(wanted | {c for c in self._compounds if {c[:2], c[2:]} & wanted})

    @cached_property
    def _compounds(self) -> list[str]:
        return [token for token in self.vocabulary if len(token) == 4 and is_chinese(token)]

    def count(self, marked: np.ndarray) -> np.ndarray:
        """The marked words of each document."""
        return np.bincount(self.document[marked], minlength=self.n_documents)

    def counts(self, marked: np.ndarray) -> sparse.csr_array:
        """The same by word, shape (n_documents, len(vocabulary))."""
        shape = (self.n_documents, len(self.vocabulary))
        places = (self.document[marked], self.ids[marked])
        return sparse.csr_array((np.ones(marked.sum()), places), shape=shape)

    def joined(self, marked: np.ndarray, *, condensed: bool = False) -> pa.Array:
        """Each document's marked words, with single spaces between them.

        When ``condensed``, a word stands only where it first occurs, with any count: ``亏损 ×3``.
        """
        places, counts = np.flatnonzero(marked), np.ones(marked.sum(), int)
        if condensed:
            pairs = self.document[places] * len(self.vocabulary) + self.ids[places]
            _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
            places, counts = places[np.sort(first)], counts[np.argsort(first)]
        suffixes = [f" {TIMES}{n}" if n > 1 else "" for n in range(counts.max(initial=0) + 1)]
        words = pa.array(self.vocabulary, pa.string()).take(self.ids[places])
        words = pc.binary_join_element_wise(words, pa.array(suffixes).take(counts), "")
        starts = np.searchsorted(self.document[places], np.arange(self.n_documents + 1))
        return pc.binary_join(pa.ListArray.from_arrays(starts, words), " ")


class Tokeniser:
    """Segments with jieba, which is taught the listed words so that it keeps each in one piece."""

    def __init__(
        self, lists: WordLists, version: int = LATEST_VERSION, *, keep_announcements: bool = False
    ) -> None:
        self._version, self._keep_announcements = version, keep_announcements
        self._jieba = Jieba()
        for word in sorted(filter(is_chinese, set().union(*lists.values()))):
            if self._jieba.cut(word, False) != [word]:
                self._jieba.add_word(word, None, None)

    def _sentences(self, text: str) -> Iterable[str]:
        text = " ".join(_VARIANTS.sub(_plain, text).lower().split())
        text = text.replace("’", "'").replace("can't", "cannot").replace("won't", "will not")
        text = text.replace("n't", " not").replace("not only", "both")
        text = _GAP_IN_CHINESE.sub("", text)
        if self._keep_announcements:
            return _SENTENCE_END.split(text)
        keys = [key for key in _PROCEEDINGS if key in text and self._version > 1]
        if "bankruptcy" in keys:
            # Its full stop would cut the announcement in two.
            text = text.replace("u.s. bankruptcy", "u.s bankruptcy")
        sentences = _SENTENCE_END.split(text)
        if keys:
            sentences = [own for own in sentences if not _tells_of_proceedings(own, keys)]
        return (sentence for sentence in sentences if not _ANNOUNCEMENT.search(sentence))

    def __call__(self, texts: Sequence[str]) -> Words:
        # Without its hidden Markov model, jieba cuts a phrase the same way wherever it stands.
        cut = [self._jieba.cut(_STOP.join([*self._sentences(text), ""]), False) for text in texts]
        tokens = pa.array(list(chain.from_iterable(cut)), pa.string()).dictionary_encode()
        vocabulary, ids = tokens.dictionary.to_pylist(), tokens.indices.to_numpy()
        is_word = np.array([token.isalpha() for token in vocabulary], bool)[ids]
        stops = np.array([token == _STOP for token in vocabulary], bool)[ids]
        pauses = np.array([token in _PAUSES for token in vocabulary], bool)[ids]
        document = np.repeat(np.arange(len(texts)), [len(own) for own in cut])
        parts = (ids, document, stops.cumsum(), pauses.cumsum())
        ids, document, sentence, clause = (part[is_word] for part in parts)
        return Words(vocabulary, ids, document, sentence, clause, len(texts))
