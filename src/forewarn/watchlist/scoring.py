"""A fitted model applied to the latest year. Training and ``score`` both come this way."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from forewarn.columns import FINANCIAL, Column
from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import REST_OF_YEAR, headline
from forewarn.events import events_by_year, nearest_event
from forewarn.exhibits import Exhibit
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.indicators import Indicator
from forewarn.indicators.reports import scoring_dates
from forewarn.models import one_thread
from forewarn.panel.kmeans_labels import at_risk_of_warning, grade_rows, rows_to_grade
from forewarn.panel.labels import HORIZONS
from forewarn.panel.rows import IN_DISTRESS
from forewarn.panel.sample import SampleConfig, only_firms, restrict_sample
from forewarn.tables import DEADLINES, DESIGNATED, KEY, LEFT, Provenance
from forewarn.watchlist.drift import drift
from forewarn.watchlist.edition import Edition
from forewarn.watchlist.explanations import explain_risk
from forewarn.watchlist.forecaster import Forecaster
from forewarn.watchlist.ranking import cumulative, ranking_horizons, risk

RANKED = "ranked"
NEWLY_DESIGNATED = "designated by the scoring date"
# The statuses of the firms that are listed apart.
DISTRESSED = (IN_DISTRESS, NEWLY_DESIGNATED, "already in the warning cluster")
_NAMED = 8


def _within_sample(
    model: Forecaster, firm_years: pd.DataFrame, firms: pd.DataFrame
) -> pd.DataFrame:
    """The firm-years, with those that the model was not made for no longer at risk."""
    if listed := model.sample.get("firms"):
        firm_years = only_firms(firm_years, listed)
    industries = SampleConfig(industries=tuple(model.sample.get("industries", ())))
    return restrict_sample(firm_years, firms, industries)


def population(
    model: Forecaster,
    firm_years: pd.DataFrame,
    firms: pd.DataFrame,
    events: pd.DataFrame,
    indicators: pd.DataFrame,
) -> pd.DataFrame:
    """The last two years' firms, with ``status``: ``RANKED``, or why not, and ``since`` when."""
    rows = _within_sample(model, firm_years, firms)
    if grader := model.grader:
        rows = at_risk_of_warning(rows, grade_rows(rows_to_grade(rows, indicators), grader))
        events = events[events["kind"] == LEFT]
    return _statuses(rows, events, model.scoring_date)


def _statuses(firm_years: pd.DataFrame, events: pd.DataFrame, scoring_date: str) -> pd.DataFrame:
    latest = firm_years.loc[firm_years["at_risk"], "fiscal_year"].max()
    rows = firm_years[firm_years["fiscal_year"].between(latest - 1, latest)]
    if rows.empty:
        raise ForewarnError(
            "No firm in the input folder is at risk: all are financial, unlisted, already in "
            "distress or outside the model's sample. Check the stock list and the events."
        )
    scored_on = scoring_dates(rows["fiscal_year"], scoring_date)
    onsets = events_by_year(events, DESIGNATED)
    designated = nearest_event(rows, onsets, later=True)["date"].where(lambda d: d <= scored_on)
    left = nearest_event(rows, events_by_year(events, LEFT), later=True)["date"] <= scored_on
    reasons = [
        (~rows["at_risk"], rows["status"]),
        (designated.notna(), NEWLY_DESIGNATED),
        (left, "left the market by the scoring date"),
    ]
    status = pd.Series(RANKED, index=rows.index).case_when(reasons)
    since = designated.mask(status == IN_DISTRESS, nearest_event(rows, onsets, later=False)["date"])
    return rows[KEY].assign(status=status, since=since).reset_index(drop=True)


def chances(hazards: pd.DataFrame, st_event: bool) -> pd.DataFrame:
    """The ``risk``, and the chance of distress within 1 to 5 years.

    The first year counts from the scoring date. If some horizons were not fitted, the fitted
    hazards are given instead.
    """
    overall = risk(hazards, st_event).rename("risk")
    if REST_OF_YEAR in hazards:
        hazards = hazards.drop(columns=1).rename(columns={REST_OF_YEAR: 1})
    if tuple(hazards.columns) == HORIZONS:
        return pd.concat([overall, cumulative(hazards).rename(columns="within_{}y".format)], axis=1)
    return pd.concat([overall, hazards.rename(columns="hazard_{}y".format)], axis=1)


@dataclass
class Scoring:
    """One model, and the ``population`` and feature tables of one folder."""

    model: Forecaster
    population: pd.DataFrame
    tables: Mapping[str, pd.DataFrame]
    known: Mapping[str, Indicator]

    def __post_init__(self) -> None:
        self.year = int(self.population["fiscal_year"].max())
        self.target = Provenance.model_validate(self.model.provenance)
        self.st_event = self.target.event == "st"
        self.rows = self._ranked(self.year)
        if self.rows.empty:
            raise ForewarnError(
                f"Every firm of fiscal {self.year} was designated or gone by its scoring date, so "
                "none is left to rank. Add the rest of the market to the input folder."
            )
        self._by_member = {
            member.name: member.inputs(self.rows, self.tables, self.known)
            for member in self.model.members
        }
        joined = pd.concat(self._by_member.values(), axis=1)
        self._inputs = joined.loc[:, ~joined.columns.duplicated()]

    def _ranked(self, year: int) -> pd.DataFrame:
        rows = self.population
        return rows[(rows["fiscal_year"] == year) & (rows["status"] == RANKED)]

    def _learned_from(self) -> list[str]:
        """The fiscal year's own columns, less the indicators that training had no data for."""
        never = self.model.formulas.keys() - self.model.reference.keys()
        columns = {name: Column.parse(name) for name in self._inputs}
        return [
            name
            for name, column in columns.items()
            if column.lag == 0 and not (column.feature_set == FINANCIAL and column.name in never)
        ]

    def missing_inputs(self) -> list[str]:
        return [name for name in self._learned_from() if self._inputs[name].isna().all()]

    def check_data(self) -> None:
        """Refuse data that a saved model would score wrongly."""
        model, used = self.model, [Column.parse(name) for name in self._learned_from()]
        if self.year < model.fiscal_year:
            raise ForewarnError(
                f"The data ends with fiscal {self.year}, but the model learned from outcomes up to "
                f"the end of {model.fiscal_year}, so it has seen these firms' future. Add later "
                "statements, or read that year in the training run's scores.parquet."
            )
        for column in (c for c in used if c.feature_set == FINANCIAL):
            then, now = model.formulas.get(column.name), self.known.get(column.name)
            if then and (now is None or now.formula != then):
                raise ForewarnError(
                    f"The model learned the indicator {column.name} as `{then}`. Define it so "
                    "under `indicators` again, or train a new model."
                )
            values = self._inputs[str(column)].dropna().infer_objects()
            is_text = len(values) and not pd.api.types.is_numeric_dtype(values)
            if column.name in model.reference and is_text:
                raise ForewarnError(
                    f"The column {column.name} held numbers in training, and now holds text such "
                    f"as {values.iloc[0]!r}. Correct it, or train a new model."
                )
        absent = [Column.parse(name).name for name in self.missing_inputs()]
        if len(absent) > len(used) / 2:
            raise ForewarnError(
                f"The data lacks {len(absent)} of the model's {len(used)} inputs, such as "
                f"{', '.join(absent[:_NAMED])}. Bring the same tables as in training, or train a "
                "model on this data."
            )

    def _interim_behind(self, statements: pd.DataFrame) -> bool:
        """Whether most ranked firms have an interim report, but not the latest that is due."""
        day, ends = self.model.scoring_date, statements["period_end"].dt
        due = max(month for month, deadline in DEADLINES.items() if deadline <= (0, day))
        interim = (ends.year == self.year + 1) & (ends.month <= due)
        latest = ends.month[interim].groupby(statements["firm_id"]).max()
        return bool(0 < latest.reindex(self.rows["firm_id"], fill_value=0).median() < due)

    def edition(self, data: Provenance, statements: pd.DataFrame) -> Edition:
        model = self.model
        return Edition(
            model=model.name,
            members=[member.name for member in model.members],
            horizons=[h for h in model.horizons if h != REST_OF_YEAR],
            ranked_by=ranking_horizons(model.horizons, self.st_event),
            trained_for=model.fiscal_year,
            fiscal_year=self.year,
            scoring_date=model.scoring_date,
            target=self.target,
            data=data,
            missing_inputs=self.missing_inputs(),
            interim_behind=self._interim_behind(statements),
            firms=len(self.rows),
            firms_in_training=len(model.previous_risk),
        )

    def _chances(self, rows: pd.DataFrame) -> pd.DataFrame:
        with one_thread():
            hazards = self.model.hazards(rows, self.tables, self.known)
        return chances(hazards, self.st_event).reset_index()

    def forecasts(self) -> pd.DataFrame:
        """Each ranked firm's ``chances``, and its ``previous_risk`` of a year earlier.

        For the year that the model was fitted for, that is the risk shown at the time, since this
        model has seen what followed.
        """
        previous = self.model.previous_risk
        if self.year > self.model.fiscal_year:
            earlier = self._ranked(self.year - 1)
            previous = self._chances(earlier).set_index("firm_id")["risk"] if len(earlier) else {}
        table = self._chances(self.rows)
        return table.assign(previous_risk=table["firm_id"].map(previous).astype(float))

    def contributions(self) -> pd.DataFrame:
        horizons = ranking_horizons(self.model.horizons, self.st_event)
        with one_thread():
            return explain_risk(self.model.members, self._by_member, horizons)

    def inputs(self) -> pd.DataFrame:
        """What the model saw. A document is reduced to whether there is one."""
        documents = self._inputs.filter([TOKENS_COLUMN]).notna()
        return self._inputs.assign(**documents.astype(float).where(documents))

    def drift(self) -> pd.DataFrame:
        used = {Column.parse(name).name for name in self._inputs}
        reference = {name: bins for name, bins in self.model.reference.items() if name in used}
        return drift(reference, self.rows[KEY].merge(self.tables[FINANCIAL], how="left"))

    def exhibits(self) -> list[Exhibit]:
        """Those of each member's classifier at the headline horizon."""
        horizon = headline(self.model.horizons, self.st_event)
        exhibits = []
        for member in self.model.members:
            for own in getattr(member.fits[horizon][-1], "exhibits", list)():
                title, source = own.title, f" ({member.name}, T-{horizon})"
                chinese = own.chinese | {title + source: own.chinese.get(title, title) + source}
                exhibits.append(replace(own, title=title + source, chinese=chinese))
        return exhibits
