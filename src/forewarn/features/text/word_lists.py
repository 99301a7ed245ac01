"""The words behind the sentiment measures: forewarn's own, or the user's copies of others."""

import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import takewhile
from pathlib import Path

import pandas as pd
import yaml

from forewarn.errors import ForewarnError
from forewarn.features.text.config import LATEST_VERSION
from forewarn.sources.formats.cells import CellError, numbers
from forewarn.sources.formats.files import RawFile, opening
from forewarn.sources.formats.grids import GRID_SUFFIXES, read_grids

WordLists = dict[str, set[str]]

# What the published dictionaries call each category, in a column, sheet or file name.
_TITLES = {
    "positive": r"\bpos\b|positive|正面|积极",
    "negative": r"\bneg\b|negative|负面|消极",
    "uncertain": "uncertain|不确定",
    "litigious": "litigious|诉讼",
    "constraining": "constraining|约束",
    "hedging": "hedging|weak.?modal|modal.?weak",
    "forward": "forward|前瞻",
}
_HEADING = r"(?:pos|neg|(?:\w+ )?words?|positive|negative|词语?|词汇)"
_TITLE_ROW = (
    r"^[#;]|^(?:pos|neg|terms?)$|\b(?:positive|negative|words?|list|lexicon|dictionary|weight)\b"
    r"|词[语汇表典库]|(?<!其)词$|权重"
)
_SEPARATORS = r"[,;|、/]"
_WEIGHT = r"[\s:]+[-+]?[\d.]+$"
HEADER_ROWS = 20
MANY_WORDS = 50
# Yao et al. have further sheets for social media, whose slang is not that of reports.
_INFORMAL = "社媒"


def is_chinese(word: str) -> bool:
    return not word.isascii()


def load_word_lists(paths: Sequence[Path] = (), version: int = LATEST_VERSION) -> WordLists:
    """The words of each category. The user's replace forewarn's, by category and language."""
    built_in = yaml.safe_load(files("forewarn.features.text").joinpath("words.yml").read_bytes())
    lists: WordLists = {}
    for added_in, additions in built_in.items():
        for category, words in additions.items():
            lists.setdefault(category, set()).update(words.split() if added_in <= version else ())
    given = [pair for path in paths for pair in _read(path, version)]
    language = _has_hanzi if version > 1 else is_chinese
    for category, words in given:
        replaced = _languages(words) if version > 1 else set(map(is_chinese, words))
        lists[category] = {word for word in lists[category] if language(word) not in replaced}
    for category, words in given:
        lists[category] |= words
    return lists


def _has_hanzi(word: str) -> bool:
    return bool(re.search(r"[\u4e00-\u9fff]", word))


def _languages(words: set[str]) -> set[bool]:
    """The languages that a list is written in, True for Chinese. A few stray words make none."""
    chinese = sum(map(_has_hanzi, words))
    # Chinese borrows abbreviations, such as ST and GDP.
    english = sum(not _has_hanzi(word) and (len(word) > 3 or not chinese) for word in words)
    enough = min((chinese + english) / 3, MANY_WORDS)
    return {key for key, count in ((True, chinese), (False, english)) if count and count >= enough}


def _read(path: Path, version: int) -> list[tuple[str, set[str]]]:
    file = RawFile(path.name, path.read_bytes)
    if not path.is_file() or file.suffix not in GRID_SUFFIXES:
        raise ForewarnError(
            f"text.word_lists names {path}, which is not a csv, txt or Excel file. "
            "A relative path starts at the project folder."
        )
    with opening(str(path)):
        try:
            grids = read_grids(file).items()
            found = [pair for name, grid in grids for pair in _lists_in(name, grid, version)]
        except CellError as error:
            raise ForewarnError(f"{path}, row {error.row}: {error}") from None
    if not any(words for _, words in found):
        raise ForewarnError(
            f"{path} holds no word list. Name each sheet, or the file, for its category: "
            f"{', '.join(_TITLES)}. docs/text.md describes the layouts."
        )
    return found


def _category(title: str) -> str | None:
    title = title.casefold().replace("_", " ")
    found = [name for name, pattern in _TITLES.items() if re.search(pattern, title)]
    return found[0] if len(found) == 1 and _INFORMAL not in title else None


def _cleaned(cells: pd.Series) -> pd.Series:
    return cells.dropna().astype("str").str.normalize("NFKC").str.strip().str.lower()


def _lists_in(name: str, grid: pd.DataFrame, version: int) -> Iterator[tuple[str, set[str]]]:
    """A table with a column of flags per category, or else one list that its name describes."""
    for number, row in grid.head(HEADER_ROWS).iterrows():
        header = _cleaned(row)
        flags = {at: category for at, title in header.items() if (category := _category(title))}
        if flags and header.eq("word").any() and len(body := grid.loc[number + 1 :]):
            words = body[header.eq("word").idxmax()]
            # Loughran and McDonald give the year a word was added, negative if it was removed.
            for at, category in flags.items():
                yield category, set(_cleaned(words[numbers(body[at], ".") > 0]))
            return
    if named := _category(name.rpartition(" [")[2]):
        yield named, _words(_under_titles(grid)) if version > 1 else _first_column(grid)


def _first_column(grid: pd.DataFrame) -> set[str]:
    """Each cell whole, as models of text version 1 learned their lists."""
    cells = _cleaned(grid.iloc[:, 0])
    return set(cells[1:] if re.fullmatch(_HEADING, cells.iloc[0]) else cells)


def _under_titles(grid: pd.DataFrame) -> pd.DataFrame:
    """The rows under any titles: their column that is headed as the words, or else all."""

    def is_title(row: pd.Series) -> bool:
        # In a list on one line, such a word as "negative" is one among many.
        return len(grid) > 1 and row.str.contains(_TITLE_ROW).any() and len(row) < HEADER_ROWS

    titles = list(takewhile(is_title, (_cleaned(row) for _, row in grid.iterrows())))
    headed = [at for row in titles[-1:] for at in row.index[row.str.fullmatch(_HEADING)]]
    body = grid.iloc[len(titles) :]
    if headed and len(titles[-1]) > 1:
        return body[headed[:1]]
    # A later column that repeats itself holds tags, such as the part of speech.
    is_tag = (2 * body.nunique() <= body.count()) & (body.columns != body.columns[0])
    return body.loc[:, ~is_tag] if len(body) > 1 else body


def _words(grid: pd.DataFrame) -> set[str]:
    """The words however they are separated, without weights or row numbers."""
    entries = _cleaned(grid.stack()).str.split(_SEPARATORS).explode().astype("str").str.strip()
    entries = entries.str.replace(_WEIGHT, "", regex=True).str.replace("’", "'")
    is_phrase = entries.str.fullmatch(r"[a-zà-ÿ'-]+(?: [a-zà-ÿ'-]+)+")
    # Text is matched word by word, and the parts of "going concern" do not share its sense.
    if is_phrase.mean() <= 0.5:
        entries = entries[~is_phrase]
    return {word for entry in entries for word in entry.split() if re.search(r"[^\W\d_]", word)}
