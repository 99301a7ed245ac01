"""What must be said beside a watchlist, in the page and the workbook alike."""

import logging
from collections.abc import Mapping, Sequence
from itertools import pairwise

from forewarn.indicators import Indicator
from forewarn.panel.labels import HORIZONS
from forewarn.reporting.peers import LEAST_PEERS
from forewarn.reporting.words import Words
from forewarn.sources.events.rule_labels import RULE_SOURCE
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.grades import letters

logger = logging.getLogger(__name__)


def grade_bands(limits: Sequence[float]) -> dict[str, str]:
    """
    >>> grade_bands([0.01, 0.1])
    {'A': '<1%', 'B': '1–10%', 'C': '≥10%'}
    """
    ends = [f"{100 * limit:g}" for limit in limits]
    between = [f"{low}–{high}%" for low, high in pairwise(ends)]
    return dict(zip(letters(limits), [f"<{ends[0]}%", *between, f"≥{ends[-1]}%"], strict=True))


def meaning_of_risk(edition: Edition, words: Words) -> str:
    if not edition.data.dated:
        return words("risk_held_out")
    key = "risk_until" if edition.covers_from == edition.scored_on else "risk_during"
    return words(key, start=edition.covers_from, end=edition.covers_until)


def cautions(edition: Edition, words: Words) -> dict[str, str]:
    """What would mislead a reader who did not know it."""
    missing, age = edition.missing_inputs, edition.fiscal_year - edition.trained_for
    applies = {
        "simulated": edition.simulated,
        "flat": not edition.data.dated,
        "rule_labels": edition.target.label_source == RULE_SOURCE,
        "circular": edition.clustered,
        "no_forecast": edition.st_event and edition.horizons == [1],
        "missing_inputs": bool(missing),
        "on_last_report": edition.on_last_report > 0,
        "interim_lacking": edition.interim_behind,
        "borrowed_horizon": edition.borrowed_horizon,
        "status_behind": edition.status_behind,
        "uncovered": bool(
            edition.uncovered and edition.data.label_source and not edition.clustered
        ),
        "thin": edition.thin,
        "new_rules": edition.new_rules,
        "old_model": age > 1,
    }
    values = {
        "count": len(missing),
        "names": words.joined(map(words.name, missing)),
        "firms": f"{edition.firms:,}",
        "then": f"{edition.firms_in_training:,}",
        "behind": f"{edition.on_last_report:,}",
        "uncovered": f"{edition.uncovered:,}",
        "due": edition.due_year,
        "years": age,
        "date": edition.scored_on,
    }
    return {key: words(f"caution_{key}", **values) for key, holds in applies.items() if holds}


def log_cautions(edition: Edition, indicators: Mapping[str, Indicator]) -> None:
    for name, caution in cautions(edition, Words(indicators=indicators)).items():
        # Earlier stages have said these two.
        if name not in ("simulated", "flat"):
            logger.warning(caution)


def list_notes(edition: Edition, limits: Sequence[float], words: Words) -> dict[str, str]:
    """The list's title, the cautions, and what its columns mean."""
    bands = words.joined(f"{letter} {band}" for letter, band in grade_bands(limits).items())
    title = words("list_title", date=edition.scored_on, year=edition.fiscal_year)
    notes = {
        "title": title if edition.data.dated else words("flat_title"),
        **cautions(edition, words),
        "risk": meaning_of_risk(edition, words),
        "grades": words("note_grades", bands=bands),
    }
    if not edition.data.dated:
        return notes
    every_horizon = tuple(edition.horizons) == HORIZONS
    return notes | {
        "horizons": words(
            "note_within_years" if every_horizon else "note_hazards",
            year=edition.fiscal_year + 1,
            date=edition.scored_on,
        ),
        "peers": words("note_peers", least=LEAST_PEERS),
        "change": words("note_change"),
        "reasons": words("note_reasons"),
    }
