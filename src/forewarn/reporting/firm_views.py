"""The data behind the page's lists of firms, and behind the page of each firm."""

import base64
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from forewarn.columns import Column
from forewarn.indicators import INDICATORS
from forewarn.panel.status import FORECAST
from forewarn.reporting.accounts import Accounts
from forewarn.reporting.cells import dates
from forewarn.reporting.page import Page
from forewarn.reporting.peers import Peers, market_sides
from forewarn.reporting.sentences import risky_sides
from forewarn.reporting.spreadsheets import FORMULA, own_columns
from forewarn.reporting.words import Words, in_yuan
from forewarn.rules import Rule
from forewarn.sources.codes import among
from forewarn.tables import KEY

# What a credit analyst reads first.
KEY_RATIOS = (
    *("roa", "operating_margin", "revenue_growth", "debt_ratio", "current_ratio"),
    *("operating_cash_to_assets", "market_to_liabilities", "altman_z2"),
    *("other_receivables_share", "recurring_roa", "retained_share"),
)
RATIOS_SHOWN, OWN_SHOWN = 8, 3
YEARS_SHOWN = 8
_EDITION = ("fiscal_year", "firms", "scored_on", "simulated")
_SCRIPTS_WORDS = ("js_", "column_", "status_", "group_", "item_", "opinion_", "yuan", "separator")
# Of zlib. More makes the page little smaller, and takes several times as long.
_EFFORT = 2


@dataclass(frozen=True)
class FirmViews:
    """The catalog's tables of these names. ``list_indicators`` holds the whole market."""

    watchlist: pd.DataFrame
    set_apart: pd.DataFrame
    changes: pd.DataFrame
    drivers: pd.DataFrame
    importance: pd.DataFrame
    list_indicators: pd.DataFrame
    past_lists: pd.DataFrame
    firms: pd.DataFrame
    names: pd.DataFrame
    statements: pd.DataFrame
    rules: Sequence[Rule]

    @cached_property
    def listed(self) -> pd.DataFrame:
        """The ``board`` and ``industry`` of each firm on either list."""
        both = pd.concat(
            [table[["firm_id", "industry"]] for table in (self.watchlist, self.set_apart)]
        )
        return both.drop_duplicates("firm_id").merge(self.firms[["firm_id", "board"]], how="left")

    def _own(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[among(table["firm_id"], self.listed["firm_id"])]

    def _ratio_sides(self, values: pd.DataFrame) -> dict[str, int]:
        """The key ratios that the data has, then the weightiest of the user's own.

        The risky side of the user's is the one that goes with the risk, or 0 among few firms.
        """
        weighty = self.importance.loc[self.importance["level"] == "indicator", "name"]
        own = [c.name for c in weighty.map(Column.parse) if c.name not in INDICATORS]
        numbers = values.filter([*KEY_RATIOS, *own]).select_dtypes("number")
        varied = numbers.columns[numbers.nunique() > 2]
        key = [name for name in KEY_RATIOS if name in varied][:RATIOS_SHOWN]
        own = [name for name in own if name in varied][: max(OWN_SHOWN, RATIOS_SHOWN - len(key))]
        risks = self.watchlist.groupby("firm_id")["risk"].first()
        sides = {name: risky_sides()[name] for name in key}
        return sides | market_sides(values[own], risks).to_dict()

    def _ratios(self, words: Words) -> pd.DataFrame:
        """Each firm's ``value``, the peers' ``median``, and a ``place``, where 1 is riskiest."""
        values = self.list_indicators.set_index("firm_id").drop(columns="fiscal_year")
        sides = pd.Series(self._ratio_sides(values), dtype=int)
        values, peers = values[sides.index].astype(float), Peers(values.index, self.firms)
        place = peers.percentile(values * sides.where(sides != 0)).round(2)
        parts = {"value": values.to_numpy(), "median": peers.median(values), "place": place}
        rows = pd.MultiIndex.from_product([values.index, sides.index], names=["firm_id", "name"])
        table = pd.DataFrame({name: part.ravel() for name, part in parts.items()}, rows)
        table = self._own(table.round(4).reset_index())
        units = {name: words.unit(name) for name in sides.index}
        return table.assign(unit=table["name"].map(units), name=table["name"].map(words.name))

    def _history(self, page: Page) -> pd.DataFrame:
        """The ``risk`` on each earlier year's list, by the ``year`` of that list's date."""
        edition, this_year = page.edition, int(page.edition.scored_on[:4])
        points = [self.watchlist.assign(risk=self.watchlist["previous_risk"], fact=False)]
        # A model of release 0.1 kept no lists but last year's.
        if len(past := self.past_lists):
            known = {"risk": past["probability"], "fact": past["status"] != FORECAST}
            points.insert(0, past.assign(fiscal_year=past["fiscal_year"] + 1, **known))
        table = pd.concat(points)[["firm_id", "fiscal_year", "risk", "fact"]].dropna()
        table = self._own(table.drop_duplicates(KEY)).rename(columns={"fiscal_year": "year"})
        shown = table["year"].astype("str") + f"-{edition.scoring_date}" < edition.scored_on
        return table[shown & (table["year"] > this_year - YEARS_SHOWN)].round(6).sort_values("year")

    def _lists(self, page: Page) -> dict[str, Any]:
        edition, words = page.edition, page.words
        names = pd.concat([self.names, self.firms[["firm_id", "name"]].dropna()])
        names = names.assign(past=names.pop("date") <= edition.scored_on)
        with_peers = Peers(self.list_indicators["firm_id"], self.firms).industry.dropna().index
        about = {
            "words": words.starting(*_SCRIPTS_WORDS),
            "magnitudes": list(words.magnitudes.items()),
            "formula": FORMULA,
            "in_yuan": in_yuan(self.firms),
            "columns": list(self.watchlist),
            "own_columns": own_columns(self.watchlist),
            **{name: getattr(edition, name) for name in _EDITION},
        }
        return {
            "about": about,
            "watchlist": self.watchlist,
            "set_apart": self.set_apart,
            "changes": self.changes,
            "listed": self.listed.assign(own_peers=self.listed["firm_id"].isin(with_peers)),
            "names": self._own(names),
        }

    def _details(self, page: Page) -> dict[str, pd.DataFrame]:
        words = page.words
        accounts = Accounts(self.listed["firm_id"], self.statements, page.edition.scored_on)
        drivers = self._own(self.drivers).drop(columns=["column", "sentence"]).round(3)
        topics = {topic: words.topic(topic) for topic in drivers["topic"].unique()}
        tables = {
            "drivers": drivers.assign(topic=drivers["topic"].map(topics)),
            "ratios": self._ratios(words),
            "history": self._history(page),
            "years": accounts.years(words).round(2),
            "quarters": accounts.quarters().round(2),
        }
        if page.edition.st_event:
            tables["tests"] = accounts.tests(self.firms, self.rules, words).round(2)
        return tables

    def packed(self, page: Page) -> dict[str, str]:
        """What the page's script reads, as JSON, deflated and in base 64."""
        parts = {"lists": self._lists(page), "details": self._details(page)}
        return {
            name: base64.b64encode(zlib.compress(_as_json(part).encode(), _EFFORT)).decode()
            for name, part in parts.items()
        }


def _as_json(value: Any) -> str:
    """A table is an object of columns, which is quicker to write than rows, and packs smaller."""
    if isinstance(value, dict | pd.DataFrame):
        return "{" + ",".join(f"{json.dumps(k)}:{_as_json(v)}" for k, v in value.items()) + "}"
    if not isinstance(value, pd.Series):
        return json.dumps(value)
    if value.dtype.kind == "M":
        value = dates(value) if value.name == "since" else value.astype("str")
    if value.dtype.kind == "f":
        # Enough digits for a small risk, and no noise behind a large amount.
        digits = 12 if value.abs().max() < 1000 else 4
        return value.to_json(orient="values", double_precision=digits)
    return value.astype(object).to_json(orient="values", force_ascii=False, default_handler=str)
