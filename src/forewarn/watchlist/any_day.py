"""The further fits that let one model score on any day, and how its accuracy grows in the year.

A half-year loss means more than a first-quarter one, so each interim report has fits of its own.
"""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from forewarn.columns import FINANCIAL
from forewarn.evaluation.folds import BacktestConfig, chosen_folds, headline
from forewarn.evaluation.metrics import FirmBootstrap, with_intervals
from forewarn.features.recipe import Recipe
from forewarn.indicators.reports import scoring_dates
from forewarn.models.building import ModelConfig
from forewarn.panel.restated import further_targets
from forewarn.panel.status import latest_interim
from forewarn.rules import Rule
from forewarn.sources.codes import among
from forewarn.tables import DEADLINES, KEY, Market, Provenance
from forewarn.watchlist.forecaster import INTERIM_DUE, Forecaster, blend
from forewarn.watchlist.ranking import ranking_horizons
from forewarn.watchlist.training import Trainer

# The scoring dates are compared on this many years, as each year costs a fit for each date.
YEARS_COMPARED = 3
_MEASURES = [
    f"{name}{end}" for name in ("auc", "average_precision") for end in ("", "_low", "_high")
]


def date_of(interim: int) -> str:
    """The day by which the interim report for that month is due. 0 stands for the annual one."""
    return DEADLINES[interim or 12][1]


def _interim_months(rows: pd.DataFrame, statements: pd.DataFrame) -> list[int]:
    """The interim reports that most firms gave in the last year whose outcomes the fits learn."""
    last = rows[rows["at_risk"] & (rows["fiscal_year"] == rows["fiscal_year"].max() - 1)]
    return [
        month
        for date, month in INTERIM_DUE.items()
        if latest_interim(_on(last, date), statements).eq(month).mean() > 0.5
    ]


def _on(rows: pd.DataFrame, scoring_date: str) -> pd.DataFrame:
    return rows.assign(scored_on=scoring_dates(rows["fiscal_year"], scoring_date))


def _horizons_by_month(
    model: Forecaster, months: Sequence[int], st_event: bool
) -> dict[int, list[int]]:
    """Later reports refit only the hazards that make up the risk: distant ones gain little.

    A firm that files early in the year is a year nearer to each horizon, and has no interim report.
    """
    ranked = ranking_horizons(model.horizons, st_event)
    plan = {month: ranked for month in months if month != INTERIM_DUE[model.scoring_date]}
    own, nearer = set(model.horizons), {h - 1 for h in model.horizons if h > 1}
    annual_only = sorted(own | nearer if months else nearer - own)
    return plan | {0: annual_only} if annual_only else plan


@dataclass(frozen=True)
class History:
    """What the backtest was made from. ``tables`` holds the sentiment and text sets."""

    market: Market
    recipe: Recipe
    rows: pd.DataFrame
    outcomes: pd.DataFrame
    tables: Mapping[str, pd.DataFrame]
    config: BacktestConfig

    def tables_with(self, interim: int) -> dict[str, pd.DataFrame]:
        panel = self.recipe.panel(_on(self.rows, date_of(interim)), self.market, interim)
        return {**self.tables, FINANCIAL: panel}

    def folds_with(self, interim: int, years: Mapping[int, Sequence[int]]) -> pd.DataFrame:
        table = self.outcomes
        day = scoring_dates(table["fiscal_year"], date_of(interim))
        early = {f"{kind}_early": table[f"{kind}_on"] <= day for kind in ("designated", "left")}
        return chosen_folds(table.assign(**early), years, self.config)

    def targets_on(
        self, scoring_date: str, model: Forecaster, rules: Sequence[Rule]
    ) -> pd.DataFrame:
        market, target = self.market, Provenance(**model.provenance)
        return further_targets(
            market.statements, market.firms, target, rules=rules, scoring_date=scoring_date
        )

    def reforms(self, model: Forecaster) -> dict[str, list[Rule]]:
        """By each day of the model's first year that brought new rules for its firms' boards: the
        rules then public, as if announced on its first day.
        """
        first = datetime.date.fromisoformat(f"{model.fiscal_year + 1}-{model.opens}")
        firms = self.market.firms
        boards = set(firms.loc[among(firms["firm_id"], self.outcomes["firm_id"]), "board"])
        rules = sorted(self.recipe.rules, key=lambda rule: rule.announced)
        return {
            str(new.announced): [
                rule.model_copy(update={"announced": min(rule.announced, first)})
                for rule in rules
                if rule.announced <= new.announced
            ]
            for new in rules
            if new.announced > first and model.learned(new) and boards & set(new.boards)
        }

    def event_days(self, through: int) -> dict[str, int]:
        table = self.outcomes.drop_duplicates(KEY, keep="last").query("fiscal_year < @through")
        days = table.loc[
            table["designated_on"].dt.year == table["fiscal_year"] + 1, "designated_on"
        ]
        return days.dt.strftime("%m-%d").value_counts().sort_index().to_dict()


def _compared_rows(model: Forecaster, scores: pd.DataFrame, horizon: int) -> pd.DataFrame:
    own = (scores["model"] == model.name) & (scores["horizon"] == horizon) & scores["reported"]
    rows = scores[own].dropna(subset="label")
    return rows[rows["fiscal_year"] > rows["fiscal_year"].max() - YEARS_COMPARED]


def _accuracy(rows: pd.DataFrame, by_date: Mapping[str, pd.DataFrame], seed: int) -> pd.DataFrame:
    """Each date's probabilities, measured on the same ``rows``."""
    columns = ["scoring_date", "horizon", "first_year", "last_year", "rows", "events", *_MEASURES]
    if len(by_date) < 2 or not rows["label"].any():
        return pd.DataFrame(columns=columns)
    bootstrap, years = FirmBootstrap(rows["firm_id"], seed), rows["fiscal_year"]
    sample = [
        rows["horizon"].iloc[0],
        years.min(),
        years.max(),
        len(rows),
        int(rows["label"].sum()),
    ]
    measured = []
    for date, scores in sorted(by_date.items()):
        same = rows[[*KEY, "horizon", "label"]].merge(scores[[*KEY, "horizon", "probability"]])
        figures = with_intervals(bootstrap.ranking(same))
        measured.append([date, *sample, *(figures[name] for name in _MEASURES)])
    return pd.DataFrame(measured, columns=columns)


def _learn_reforms(
    model: Forecaster, history: History, trainer: Trainer, configs: Mapping[str, ModelConfig]
) -> None:
    """Fit again what learns from restated history, for each reform in the model's first year."""
    members = [member for member in model.members if configs[member.name].takes_targets]
    for day, rules in history.reforms(model).items() if members else ():
        reformed = replace(trainer, targets=history.targets_on(str(model.opens), model, rules))
        for month, fits in model.fits_of(members[0]).items():
            # At horizon 1 there is nothing to restate.
            if not (years := {horizon: [model.fiscal_year] for horizon in fits if horizon > 1}):
                continue
            tables, folds = history.tables_with(month), history.folds_with(month, years)
            for member in members:
                X = member.inputs(history.outcomes.drop_duplicates(KEY), tables)
                _, fitted = reformed.backtest(member.name, configs[member.name], X, folds)
                member.reform_fits.setdefault(day, {})[month] = fitted.fits


def for_any_day(
    model: Forecaster,
    scores: pd.DataFrame,
    history: History,
    trainer: Trainer,
    configs: Mapping[str, ModelConfig],
) -> tuple[Forecaster, pd.DataFrame]:
    """The model with fits for the other reports of the year, and its accuracy on each date.

    ``scores`` are the backtest's. The dates are compared at the headline horizon.
    """
    st_event = model.provenance["event"] == "st"
    lead = headline(model.horizons, st_event)
    compared = _compared_rows(model, scores, lead)
    by_date = {model.scoring_date: compared}
    # A firm's entry into a cluster is known only from its annual report, whatever the day.
    if not model.grader:
        model = replace(model, event_days=history.event_days(model.fiscal_year))
    if model.grader or not (history.config.any_day and model.provenance["dated"]):
        return model, _accuracy(compared, by_date, trainer.seed)
    history = replace(history, recipe=history.recipe.vouched_for(model.scoring_date))
    months = _interim_months(history.rows, history.market.statements)
    opens = date_of(0) if months else model.scoring_date
    if opens != model.scoring_date:
        # These fits serve lists from that day on, and so may learn only what was public by then.
        trainer = replace(trainer, targets=history.targets_on(opens, model, history.recipe.rules))
    members = [replace(member, other_fits={}, reform_fits={}) for member in model.members]
    for month, horizons in _horizons_by_month(model, months, st_event).items():
        years = {horizon: [model.fiscal_year] for horizon in horizons}
        # The text is that of the scoring date, which an earlier date must not be credited with.
        comparing = month and not (model.text_lags and date_of(month) < model.scoring_date)
        if comparing:
            years[lead] = sorted({*compared["fiscal_year"], model.fiscal_year})
        tables, folds = history.tables_with(month), history.folds_with(month, years)
        probabilities = []
        for member in members:
            X = member.inputs(history.outcomes.drop_duplicates(KEY), tables)
            own, fitted = trainer.backtest(member.name, configs[member.name], X, folds)
            member.other_fits[month] = fitted.fits
            probabilities.append(own["probability"].to_numpy())
        if comparing:
            by_date[date_of(month)] = own.assign(probability=blend(probabilities))
    ready = replace(model, members=members, opens=opens)
    if st_event:
        _learn_reforms(ready, history, trainer, configs)
    return ready, _accuracy(compared, by_date, trainer.seed)
