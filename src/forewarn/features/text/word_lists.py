"""The words behind the sentiment measures: forewarn's own, or the user's copies of others."""

import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path

import pandas as pd
import yaml

from forewarn.errors import ForewarnError
from forewarn.sources.formats.cells import CellError, numbers
from forewarn.sources.formats.files import RawFile, opening
from forewarn.sources.formats.sheets import FORMATS, Sheet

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
# Yao et al. have further sheets for social media, whose slang is not that of reports.
_INFORMAL = "社媒"


def is_chinese(word: str) -> bool:
    return not word.isascii()


def load_word_lists(paths: Sequence[Path] = ()) -> WordLists:
    """The words of each category. The user's replace forewarn's, by category and language."""
    built_in = yaml.safe_load(files("forewarn.features.text").joinpath("words.yml").read_bytes())
    lists = {category: set(words.split()) for category, words in built_in.items()}
    given: WordLists = {}
    for path in paths:
        for category, words in _read(path):
            given.setdefault(category, set()).update(words)
    for category, words in given.items():
        languages = set(map(is_chinese, words))
        lists[category] = words | {w for w in lists[category] if is_chinese(w) not in languages}
    return lists


def _read(path: Path) -> list[tuple[str, set[str]]]:
    file = RawFile(path.name, path.read_bytes)
    if not path.is_file() or file.suffix not in FORMATS:
        raise ForewarnError(
            f"text.word_lists names {path}, which is not a csv, txt or Excel file. "
            "A relative path starts at the project folder."
        )
    with opening(str(path)):
        try:
            found = [pair for sheet in FORMATS[file.suffix](file) for pair in _lists_in(sheet)]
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


def _lists_in(sheet: Sheet) -> Iterator[tuple[str, set[str]]]:
    """A table with a column of flags per category, or else one list in the first column."""
    if not any(sheet.top):
        return
    rows = [[str(cell).strip().casefold() for cell in row] for row in sheet.top]
    for number, header in enumerate(rows):
        flags = {at: name for at, title in enumerate(header) if (name := _category(title))}
        if "word" in header and flags:
            table = sheet.cells(number, [header.index("word"), *flags])
            # Loughran and McDonald give the year a word was added, negative if it was removed.
            for at, category in flags.items():
                yield category, set(_cleaned(table.iloc[:, 0][numbers(table[at], ".") > 0]))
            return
    if named := _category(sheet.name.rpartition(" [")[2]):
        first = [cell for cell in rows[0][:1] if not re.fullmatch(_HEADING, cell)]
        yield named, {*first, *_cleaned(sheet.cells(0, [0])[0])} - {""}
