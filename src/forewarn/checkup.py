"""What ``forewarn check`` says of an input folder, without training anything."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import headline
from forewarn.panel import quality
from forewarn.panel.labels import HORIZONS, outcomes
from forewarn.panel.rows import annual_reports, firm_years
from forewarn.reporting.words import Words
from forewarn.rules import Rule
from forewarn.sources import SourceConfig, read_market
from forewarn.sources.events.code_ranges import unlabelled_codes
from forewarn.sources.events.gaps import year_spans
from forewarn.sources.events.rule_labels import RULE_SOURCE
from forewarn.sources.events.spells import last_complete_year
from forewarn.sources.folder import first_few, suggest_tables
from forewarn.sources.reader import DEFAULT_CONFIG
from forewarn.tables import DESIGNATED, KEY, Market, periods_of, statutory_deadline

WIDTH = 100


@dataclass(frozen=True)
class Checkup:
    """The findings on a folder, a sentence each. Print it to read them.

    Attributes
    ----------
    recognised, unused
        The layouts with their files and rows, and the other files with the reason.
    suggestion
        YAML that would describe those of the other files that are tables, if any are.
    coverage
        The firms and years of each canonical table, and the source of the labels.
    flagged
        The data checks that fail.
    wanted
        The tables that the folder lacks, the most useful first.
    """

    recognised: list[str]
    unused: list[str]
    suggestion: str
    coverage: list[str]
    flagged: list[str]
    wanted: list[str]

    def __str__(self) -> str:
        sections = {
            "Recognised": self.recognised,
            "Not used": [*self.unused, *filter(None, [self.suggestion])],
            "Coverage": self.coverage,
            "Flagged": self.flagged or ["Nothing."],
            "Would help most": self.wanted[:1],
            "Also missing": self.wanted[1:],
        }
        return "\n\n".join(
            "\n".join([title, *map(_indented, lines)]) for title, lines in sections.items() if lines
        )


def _indented(text: str) -> str:
    """A note of several lines holds YAML to copy, which must not be wrapped."""
    if "\n" in text:
        return textwrap.indent(text, "  ")
    return textwrap.fill(
        text, WIDTH, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False
    )


def check_folder(
    folder: Path | str,
    sources: SourceConfig = DEFAULT_CONFIG,
    rules: Sequence[Rule] | None = None,
) -> Checkup:
    """Read a folder as a run would, and say what it holds, what is wrong and what is missing.

    Parameters
    ----------
    folder
        The input folder, which is left as it is.
    sources, rules
        The parameters of those names.

    Returns
    -------
    Checkup

    Raises
    ------
    ForewarnError
        If a run could not read the folder either.
    """
    market = read_market(Path(folder), sources, rules)
    used = market.files["layout"].notna()
    flagged = dict([*_part_year(market), *_unlabelled(market), *_flagged(market)])
    return Checkup(
        recognised=list(_recognised(market.files[used])),
        unused=[
            f"{first_few(files)}: {note}"
            for note, files in market.files[~used].groupby("note")["file"]
        ],
        suggestion=suggest_tables(Path(folder), sources, market.files.loc[~used, "file"].tolist()),
        coverage=list(_coverage(market)),
        flagged=list(flagged.values()),
        wanted=list(_wanted(market, set(flagged))),
    )


def _recognised(files: pd.DataFrame) -> Iterator[str]:
    for layout, of in files.groupby("layout", sort=False):
        notes = of.loc[of["note"] != "", "note"].dropna().drop_duplicates()
        noted = f" ({first_few(notes)})" if len(notes) else ""
        yield f"{layout}: {of['rows'].sum():,} rows in {first_few(of['file'])}{noted}"


def _extent(name: str, firm_id: pd.Series, when: pd.Series, years: str = "fiscal") -> Iterator[str]:
    if len(when):
        if pd.api.types.is_integer_dtype(when):
            span = f"{years} {year_spans(when.unique())}"
        else:
            span = f"{when.min():%Y-%m-%d} to {when.max():%Y-%m-%d}"
        yield f"{name}: {len(when):,}, for {firm_id.nunique():,} firms, {span}"


def _coverage(market: Market) -> Iterator[str]:
    about, firms = market.provenance, market.firms
    if about.simulated:
        yield "The files are a simulated market."
    events = market.events[market.events["kind"] == DESIGNATED]
    if not about.dated:
        yield f"A flat table of {len(firms):,} rows with {len(events):,} events, without years"
        return
    by_exchange = ", ".join(f"{name} {n:,}" for name, n in firms["exchange"].value_counts().items())
    yield f"Firms: {len(firms):,}" + (f" ({by_exchange})" if by_exchange else "")
    periods = periods_of(market.statements, market.ratios)
    ends = periods["period_end"]
    annual = ends.dt.month == 12
    yield from _extent("Annual reports", periods["firm_id"][annual], ends[annual].dt.year)
    yield from _extent("Interim reports", periods["firm_id"][~annual], ends[~annual])
    yield from _extent("Documents", market.documents["firm_id"], market.documents["fiscal_year"])
    dated = {"Monthly prices": market.prices, "Announced results": market.announcements}
    signals = market.signals.dropna(subset="firm_id").groupby("signal")
    dated |= {f"Signal {name}": records for name, records in signals}
    for name, table in dated.items():
        yield from _extent(name, table["firm_id"], table["date"])
    yield from _extent("Events of distress", events["firm_id"], events["date"].dt.year, "in")
    if about.label_source:
        yield (
            f"Labels: {about.label_source}, for {firms['labelled'].sum():,} firms, observed "
            f"through {about.observed_through}"
        )


def _findings(market: Market) -> list[quality.Finding]:
    """The report's checks. Those for leaks see the folder's own columns, and no indicator."""
    about, firms, events = market.provenance, market.firms, market.events
    reports = annual_reports(market.statements, market.ratios)
    rows = firm_years(firms, reports, events, "04-30")
    found = [
        *quality.statement_findings(market.statements),
        *quality.survivor_findings(firms, rows, events, reports),
    ]
    if about.observed_through is None:
        return found
    table = outcomes(rows, firms, events, "04-30", about.observed_through, market.unobserved)
    own = market.ratios.assign(fiscal_year=market.ratios["period_end"].dt.year.astype("int64"))
    own = own.drop(columns=["period_end", "available_on"])
    if own.shape[1] > len(KEY):
        horizon = headline(HORIZONS, about.event == "st")
        found += quality.leak_findings(quality.profile_indicators(own, table, horizon))
    return found + quality.label_findings(table)


def _part_year(market: Market) -> Iterator[tuple[str, str]]:
    ends = periods_of(market.statements, market.ratios)["period_end"]
    ends = ends[ends.dt.month == 12]
    if len(ends) and (complete := last_complete_year(ends)) < (last := ends.max().year):
        firms = ends.dt.year.value_counts()
        message = (
            f"Fiscal {last} has {firms[last]:,} annual reports, against {firms[complete]:,} in "
            f"{complete}, so the download is early or incomplete. Fetch the rest when they are out."
        )
        yield "part_year", message


def _unlabelled(market: Market) -> Iterator[tuple[str, str]]:
    if message := unlabelled_codes(market.firms, periods_of(market.statements, market.ratios)):
        yield "unlabelled", message


def _flagged(market: Market) -> Iterator[tuple[str, str]]:
    """Each failed check by its name. What would stop a run after the reading is one of them."""
    try:
        table = quality.findings_table(_findings(market))
    except ForewarnError as error:
        yield "stops", str(error)
        return
    words = Words(st_event=market.provenance.event == "st")
    for found in table[table["flagged"]].to_dict("records"):
        check, examples = found["check"], found["examples"]
        count = f"{found['found']:,} of {found['checked']:,}"
        count += f", such as {examples}" if examples else ""
        yield check, f"{words(f'check_{check}')}: {count}. {words(f'check_{check}_note')}"


def _wanted(market: Market, flagged: set[str]) -> Iterator[str]:
    """First what a run needs, then what makes its results true, then what makes them better."""
    about, firms, statements = market.provenance, market.firms, market.statements
    a_share = firms["exchange"].notna().any()
    record = "CSMAR SPT_Trdchg, or dated name changes" if a_share else "see docs/labels.md"
    if about.label_source is None:
        yield f"Events of distress ({record}). No model can be trained without them."
    if statement := quality.missing_statement(statements):
        yield f"The {statement}, which many indicators need."
    if a_share and statements.empty:
        yield "Balance sheets and income statements, which the exchanges' tests need."
    if about.label_source == RULE_SOURCE:
        yield f"Real designations ({record}). Labels from the rules miss ST for fraud and the like."
    elif about.label_source and a_share:
        reporting = firms[firms["firm_id"].isin(statements["firm_id"])]
        covered = reporting.groupby("exchange")["labelled"].any()
        if not covered.all():
            absent = " and ".join(covered.index[~covered])
            yield f"Designations on {absent} ({record}). Those firms are scored, but have no label."
        elif "unlabelled" in flagged:
            yield f"Designations of the firms that are flagged as having no label ({record})."
    if "label_gaps" in flagged:
        yield f"The missing events of {year_spans(market.unobserved['year'].unique())}."
    if flagged & {"events_without_statements", "only_survivors", "st_years_missing"}:
        yield "The statements of failed and delisted firms, which are the cases to learn from."
    if a_share:
        yield from (table for table, lacking in _extras(market).items() if lacking)


def _extras(market: Market) -> dict[str, bool]:
    """The optional tables of an A-share market, and whether each is lacking."""
    statements = market.statements
    lacks = statements.isna().all()
    by_deadline = statements["available_on"] == statutory_deadline(statements["period_end"])
    return {
        "A stock list (TRD_Co or stock_basic), to tell listed years from the years before.": (
            market.firms["listed_on"].isna().all()
        ),
        "Quarterly and half-year reports, which make a list later in the year much sharper.": (
            statements["period_end"].dt.month.eq(12).all()
        ),
        "Audit opinions (FIN_Audit), on which the exchanges designate.": lacks["audit_opinion"],
        "Profit after non-recurring items (FI_T2), which the loss test uses from 2020.": (
            lacks["recurring_profit"]
        ),
        "Monthly prices (TRD_Mnth or daily_basic), for market values and returns.": (
            market.prices.empty
        ),
        "Pre-announcements (业绩预告), for January's warnings.": market.announcements.empty,
        "Cash-flow statements, for the cash-flow indicators.": lacks["operating_cash_flow"],
        "Publication dates (IAR_Rept), to date each report by its own day.": by_deadline.all(),
    }
