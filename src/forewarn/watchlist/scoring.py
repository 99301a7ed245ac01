"""A fitted model applied to the market on one day. Training and ``score`` both come this way."""

import datetime
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.pipeline import Pipeline

from forewarn.columns import FINANCIAL, Column
from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import REST_OF_YEAR, headline
from forewarn.exhibits import Exhibit
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.models import one_thread
from forewarn.panel.labels import HORIZONS
from forewarn.tables import KEY, Provenance
from forewarn.watchlist.compatibility import missing_inputs
from forewarn.watchlist.drift import drift
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.explanations import BASELINE, combine_horizons, explain_risk
from forewarn.watchlist.forecaster import INTERIM_DUE, FittedModel, blend, log_odds
from forewarn.watchlist.market_day import MarketDay
from forewarn.watchlist.ranking import cumulative, ranking_horizons


def chances(hazards: pd.DataFrame, ranked_by: Sequence[int]) -> pd.DataFrame:
    """The ``risk``, and the chance of distress by the end of each of five years.

    ``hazards`` has a column for each year after the list's fiscal year, blank for one that is
    over. If some years were not fitted, their hazards are given instead.
    """
    overall = cumulative(hazards[list(ranked_by)]).iloc[:, -1].rename("risk")
    if tuple(hazards.columns) != HORIZONS:
        return pd.concat([overall, hazards.rename(columns="hazard_{}y".format)], axis=1)
    within = cumulative(hazards.fillna(0)).where(hazards.notna())
    return pd.concat([overall, within.rename(columns="within_{}y".format)], axis=1)


class _Hazard(NamedTuple):
    """One year's hazard for firms with the same reports: each member's fit and X, by its name."""

    fits: dict[str, Pipeline]
    inputs: dict[str, pd.DataFrame]
    shift: float

    @property
    def keys(self) -> pd.MultiIndex:
        return next(iter(self.inputs.values())).index

    def probability(self) -> np.ndarray:
        own = [fit.predict_proba(self.inputs[name])[:, 1] for name, fit in self.fits.items()]
        return expit(log_odds(blend(own)) + self.shift) if self.shift else blend(own)

    def contributions(self, firm_ids: Collection[str]) -> pd.DataFrame:
        members = [FittedModel(name, {}, [], {1: fit}) for name, fit in self.fits.items()]
        wanted = self.keys[self.keys.isin(firm_ids, level="firm_id")]
        # A model without its own contributions is explained against the other firms.
        inputs = {
            name: X.loc[wanted] if hasattr(self.fits[name][-1], "contributions") else X
            for name, X in self.inputs.items()
        }
        parts = explain_risk(members, inputs, [1]).loc[wanted]
        return parts.assign(**{BASELINE: parts[BASELINE] + self.shift})


class Scoring:
    """One model and one market, as of one day.

    Each firm is scored on its own latest reports, by the fit that learned from such reports.
    """

    def __init__(self, view: MarketDay) -> None:
        self.view, self.model, self.rows = view, view.model, view.rows
        self.day, self.year, self.st_event = view.day, view.year, view.st_event
        self.target = Provenance.model_validate(self.model.provenance)
        self._inputs_of, self._chances = cache(self._gather), cache(self._make_chances)

    def _gather(self, year: int, interim: int, through: int) -> dict[str, pd.DataFrame]:
        rows = self.rows[(self.rows["fiscal_year"] == year) & (self.rows["interim"] == interim)]
        tables = {FINANCIAL: self.view.panel(year, through), **self.view.text(year)}
        return {member.name: member.inputs(rows, tables) for member in self.model.members}

    def _groups(self) -> list[tuple[int, int]]:
        return sorted(
            set(zip(self.rows["fiscal_year"].tolist(), self.rows["interim"].tolist(), strict=True))
        )

    @cached_property
    def years_ranked(self) -> list[int]:
        """The years, counted from the list's fiscal year, whose hazards make up the risk."""
        years = [max(h, 1) for h in ranking_horizons(self.model.horizons, self.st_event)]
        return [k for k in years if self.year + k >= self.day.year] or [self.day.year - self.year]

    def _horizon(self, year: int, years_on: int) -> int:
        """The horizon from that fiscal year to the list's year + ``years_on``."""
        horizon, opens = self.year + years_on - year, self.model.opens or self.model.scoring_date
        if horizon == 1 and self.day >= pd.Timestamp(f"{year + 1}-{opens}"):
            return REST_OF_YEAR if REST_OF_YEAR in self.model.horizons else 1
        return horizon

    def _hazard(self, year: int, interim: int, years_on: int) -> _Hazard:
        model = self.model
        through, horizon = model.nearest_fit(interim, self._horizon(year, years_on))
        day = f"{self.day:%Y-%m-%d}"
        fits = {own.name: model.fits_of(own, day)[through][horizon] for own in model.members}
        shift = 0.0
        if horizon == REST_OF_YEAR:
            # The fit covers the events after its own date. Fewer are left as the year goes on.
            left, fitted = (
                sum(count for day, count in model.event_days.items() if day > start) + 0.5
                for start in (f"{self.day:%m-%d}", self.view.date_of_fit(through))
            )
            shift = float(np.log(left / fitted))
        return _Hazard(fits, self._inputs_of(year, interim, through), shift)

    def _by_group(self, years: Sequence[int]) -> Iterator[list[_Hazard]]:
        return ([self._hazard(*group, k) for k in years] for group in self._groups())

    def risks(self) -> pd.DataFrame:
        """Each scored firm's ``risk`` alone, which needs fewer fits than ``forecasts``."""
        return self._chances(tuple(self.years_ranked))[[*KEY, "risk"]]

    def _make_chances(self, years: tuple[int, ...]) -> pd.DataFrame:
        to_come = [k for k in years if self.year + k >= self.day.year]
        with one_thread():
            parts = [
                pd.DataFrame(
                    np.column_stack([hazard.probability() for hazard in hazards]),
                    hazards[0].keys,
                    to_come,
                    dtype=float,
                )
                for hazards in self._by_group(to_come)
            ]
        hazards = pd.concat(parts).sort_index().reindex(columns=list(years))
        return chances(hazards, self.years_ranked).reset_index()

    def forecasts(self) -> pd.DataFrame:
        """The ``chances``, and the ``previous_risk`` on the scoring date a year earlier.

        For the year that the model was fitted for, that is the risk shown at the time, since this
        model has seen what followed. For a flat table it has seen every row, and the risks are
        those of the folds that held each out.
        """
        if not self.target.dated:
            held_out = self.past_lists().groupby(KEY, as_index=False)["probability"].mean()
            return held_out.rename(columns={"probability": "risk"}).assign(previous_risk=np.nan)
        previous = self.model.previous_risk
        if self.year > self.model.fiscal_year:
            previous = self._risk_on(
                datetime.date.fromisoformat(f"{self.year}-{self.model.scoring_date}")
            )
        table = self._chances(
            tuple(sorted({*(max(h, 1) for h in self.model.horizons), *self.years_ranked}))
        )
        return table.assign(previous_risk=table["firm_id"].map(previous).astype(float))

    def _risk_on(self, day: datetime.date) -> dict[str, float]:
        try:
            earlier = Scoring(self.view.again(self.view.market, day))
        except ForewarnError:
            # The folder holds too little of that year to rank anyone.
            return {}
        return earlier.risks().set_index("firm_id")["risk"].to_dict()

    def past_lists(self) -> pd.DataFrame:
        return pd.DataFrame(self.model.past_lists)

    def contributions(self, firm_ids: Collection[str] | None = None) -> pd.DataFrame:
        """To the log-odds of the risk, of the given firms or of all that are scored."""
        wanted = self.rows["firm_id"] if firm_ids is None else firm_ids
        with one_thread():
            parts = [
                combine_horizons([hazard.contributions(wanted) for hazard in hazards])
                for hazards in self._by_group(self.years_ranked)
                if hazards[0].keys.isin(wanted, level="firm_id").any()
            ]
        return pd.concat(parts).sort_index()

    @cached_property
    def inputs(self) -> pd.DataFrame:
        """What the model saw. A document is reduced to whether there is one."""
        parts = [
            pd.concat(h.inputs.values(), axis=1) for (h,) in self._by_group(self.years_ranked[:1])
        ]
        inputs = pd.concat(part.loc[:, ~part.columns.duplicated()] for part in parts).sort_index()
        documents = inputs.filter([TOKENS_COLUMN]).notna()
        return inputs.assign(**documents.astype(float).where(documents))

    def indicators(self) -> pd.DataFrame:
        """The scored firms' rows of the panel, each as its latest reports make it."""
        parts = []
        for (year, interim), rows in self.rows.groupby(["fiscal_year", "interim"]):
            through, _ = self.model.nearest_fit(interim, self._horizon(year, self.years_ranked[0]))
            parts.append(rows[KEY].merge(self.view.panel(year, through), on=KEY))
        return pd.concat(parts).sort_values(KEY, ignore_index=True)

    def drift(self) -> pd.DataFrame:
        """On the reports that the training rows' reference was taken from."""
        used = {Column.parse(name).name for name in self.inputs}
        reference = {name: bins for name, bins in self.model.reference.items() if name in used}
        panel = self.view.panel(self.year, INTERIM_DUE[self.model.scoring_date])
        return drift(reference, self.rows[KEY].merge(panel, on=KEY, how="left"))

    def edition(self) -> Edition:
        model, rows = self.model, self.rows
        wanted = {(m, self._horizon(y, k)) for y, m in self._groups() for k in self.years_ranked}
        return Edition(
            model=model.name,
            members=[member.name for member in model.members],
            horizons=[h for h in model.horizons if h != REST_OF_YEAR],
            ranked_by=ranking_horizons(model.horizons, self.st_event),
            trained_for=model.fiscal_year,
            fiscal_year=self.year,
            scoring_date=model.scoring_date,
            as_of=f"{self.day:%Y-%m-%d}",
            years_ranked=self.years_ranked,
            target=self.target,
            data=self.view.market.provenance,
            missing_inputs=self._missing_inputs(),
            interim_behind=self.view.lacks_interim_reports(),
            events_behind=self.view.lacks_recent_events(),
            uncovered=self.view.uncovered_firms(),
            new_rules=self.view.has_new_rules(),
            on_last_report=int((rows["fiscal_year"] < self.view.due_year).sum()),
            due_year=self.view.due_year,
            borrowed_horizon=any(model.nearest_fit(*fit)[1] != fit[1] for fit in wanted),
            firms=len(rows),
            firms_in_training=len(model.previous_risk),
        )

    def _missing_inputs(self) -> list[str]:
        """Early in the year, an input that needs a later report is no gap to the fits then used."""
        missing, known = missing_inputs(self.model, self.inputs), self.view.recipe.indicators
        if self.model.opens and self.rows["interim"].max() < INTERIM_DUE[self.model.scoring_date]:
            later = {name for name, indicator in known.items() if indicator.group == "interim"}
            return [column for column in missing if Column.parse(column).name not in later]
        return missing

    def exhibits(self) -> list[Exhibit]:
        """Those of each member's classifier at the headline horizon."""
        horizon = headline(self.model.horizons, self.st_event)
        exhibits = []
        for member in self.model.members:
            for own in getattr(member.fits[horizon][-1], "exhibits", list)():
                title, source = own.title, f" ({member.name}, T-{horizon})"
                chinese = (
                    own.chinese | {title + source: own.chinese[title] + source}
                    if title in own.chinese
                    else own.chinese
                )
                exhibits.append(replace(own, title=title + source, chinese=chinese))
        return exhibits

    def tables(self) -> dict[str, Any]:
        """All that the list and the report need of the model, by its name in the catalog."""
        return {
            "edition": self.edition().to_frame(),
            "population": self.view.population,
            "forecasts": self.forecasts(),
            "contributions": self.contributions(),
            "model_inputs": self.inputs,
            "list_indicators": self.indicators(),
            "past_lists": self.past_lists(),
            "drift": self.drift(),
            "exhibits_of_model": self.exhibits(),
        }
