"""Whether variables add anything: a model with and without them, on the same folds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from forewarn.columns import FINANCIAL, TEXT, Column
from forewarn.errors import ForewarnError
from forewarn.evaluation.backtest import measured_folds
from forewarn.evaluation.metrics import AlertConfig, FirmBootstrap
from forewarn.evaluation.validation import backtest_rows, measurable
from forewarn.features.signals import column_names
from forewarn.indicators import INDICATORS, Indicator
from forewarn.models import SingleScoreClassifier
from forewarn.models.building import ModelConfig, build_estimator
from forewarn.reporting.config import Language
from forewarn.reporting.watchlist import readers_words
from forewarn.research.ablation_tables import AblationTables, ablation_booklet
from forewarn.research.booklet import Booklet
from forewarn.research.config import AblationConfig
from forewarn.research.matching import Matching
from forewarn.research.paired import delong, finding, paired_differences
from forewarn.research.variables import Tables, choose_variables, values_of
from forewarn.sources.signal_config import SignalTable
from forewarn.tables import KEY, Provenance
from forewarn.watchlist.training import Trainer, model_inputs

MIN_EVENTS = 10
RESAMPLES = 1000
# In standard errors: the two-sided test at 5%.
TELLING = 1.96
WITH, WITHOUT = "with", "without"
_KEY_TYPES = {"firm_id": "str", "fiscal_year": "int64"}
_DIFFERENCES = ["measure", WITH, WITHOUT, "difference", "low", "high"]


@dataclass(frozen=True)
class Ablation:
    """What ``ablate`` found.

    Attributes
    ----------
    differences
        A row per ``model``, ``horizon`` and ``measure``: its value ``with`` and ``without`` the
        variables, their ``difference``, and the ``low`` and ``high`` ends of its 95% interval.
    by_year
        The same for each ``fiscal_year``, with its ``events``.
    tests
        A row per ``model`` and ``horizon``: the ``verdict`` in a sentence, its ``finding``
        (helps, weak, unproven, harms or mixed), and DeLong's test.
    scores
        Every labelled row's ``probability``, by ``model``, ``side`` and ``seed``.
    tables
        All of this for a paper. ``tables.save(path)`` writes them.
    """

    differences: pd.DataFrame
    by_year: pd.DataFrame
    tests: pd.DataFrame
    scores: pd.DataFrame
    tables: Booklet

    @property
    def verdict(self) -> str:
        """A sentence for each model and horizon."""
        return "\n".join(self.tests["verdict"])

    def _repr_html_(self) -> str:
        return self.tables._repr_html_()


def learnable_folds(folds: pd.DataFrame) -> pd.DataFrame:
    """The folds that train on enough of each outcome, and score a row that has a label."""
    folds = measured_folds(folds)
    fold = [folds["horizon"], folds["fold"]]
    counts = [
        ((folds["label"] == y) & folds["training"]).groupby(fold).transform("sum") for y in (0, 1)
    ]
    return folds[(counts[0] >= MIN_EVENTS) & (counts[1] >= MIN_EVENTS)]


def _is_among(variables: Sequence[Column], columns: pd.Index) -> list[bool]:
    """Whether each column of an X is one of the variables, in any year."""
    named = {(variable.feature_set, variable.name) for variable in variables}
    parsed = map(Column.parse, columns)
    return [(c.feature_set, TEXT if c.feature_set == TEXT else c.name) in named for c in parsed]


def _entries(config: AblationConfig, models: Mapping[str, ModelConfig]) -> dict[str, ModelConfig]:
    """The named models, each built once so that a mistake shows before any fit."""
    for name in config.models:
        if name not in models:
            raise ForewarnError(f"ablation.models names {name}, which has no entry under `models`.")
        if isinstance(build_estimator(name, models[name]), SingleScoreClassifier):
            raise ForewarnError(
                f"{name} is a fixed score, which no variable can join. Test with a model that "
                "learns, such as logit."
            )
    # Further targets would bring back the rows that were left out.
    changes = {} if config.rows == "all" and not config.match else {"further_targets": False}
    return {name: models[name].model_copy(update=changes) for name in config.models}


def _widened(entry: ModelConfig, variables: Sequence[Column], tables: Tables) -> ModelConfig:
    """The entry with the variables among its inputs, if it does not read them already."""
    usual = entry.features_for(tables)
    sets = [*usual.sets, *(variable.feature_set for variable in variables)]
    ids = [variable.name for variable in variables if variable.feature_set == FINANCIAL]
    wider = {"sets": list(dict.fromkeys(sets)), "indicators": [*usual.indicators, *ids]}
    changes = {"features": usual.model_copy(update=wider), "own_if_needed": False}
    return entry.model_copy(update=changes)


def _known_rows(variables: Sequence[Column], tables: Tables) -> pd.MultiIndex:
    """The firm-years that have a value of at least one of the variables."""
    rows = tables[FINANCIAL][KEY]
    keys = pd.MultiIndex.from_frame(rows)
    known = values_of(variables, rows, tables).notna().any(axis=1)
    if any(variable.feature_set == TEXT for variable in variables):
        documents = tables.get(TEXT, ())
        known |= keys.isin(pd.MultiIndex.from_frame(documents[KEY])) if len(documents) else True
    return keys[known]


def gap_z(rows: pd.DataFrame) -> float:
    """Mantel and Haenszel's z for whether ``known`` goes with the ``label``, year by year."""
    years = rows.assign(both=rows["known"] * rows["label"]).groupby("fiscal_year")
    size, (known, event, both) = years.size(), (years[c].mean() for c in ("known", "label", "both"))
    variance = size**2 / (size - 1).clip(lower=1) * known * (1 - known) * event * (1 - event)
    return (size * (both - known * event)).sum() / variance.sum() ** 0.5 if variance.any() else 0


def _with_telling_gaps(
    variables: Sequence[Column], tables: Tables, folds: pd.DataFrame, signals: Sequence[SignalTable]
) -> list[Column]:
    """Those whose gaps foretell the event, as in a database that has dropped its failed firms.

    The gaps of bundled indicators and of signals are those of the scoring date, and so are fair.
    """
    fair = {*INDICATORS, *(name for own in signals for name in column_names(own).values())}
    rows = folds.dropna(subset="label").drop_duplicates(["horizon", *KEY]).astype({"label": int})
    keys = pd.MultiIndex.from_frame(rows[KEY])

    def tells(variable: Column) -> bool:
        marked = rows.assign(known=keys.isin(_known_rows([variable], tables)))
        return any(abs(gap_z(own)) > TELLING for _, own in marked.groupby("horizon"))

    return [variable for variable in variables if variable.name not in fair and tells(variable)]


def _measured(folds: pd.DataFrame, horizons: Sequence[int]) -> pd.DataFrame:
    """The backtest's folds at these horizons. One without an event to score is refused."""
    folds = folds[folds["horizon"].isin(horizons)]
    for horizon in horizons:
        measurable(folds[(folds["horizon"] == horizon) & folds["reported"] & ~folds["training"]])
    return measured_folds(folds).astype(_KEY_TYPES)


def _plan(
    folds: pd.DataFrame, known: pd.MultiIndex, config: AblationConfig, matching: Matching | None
) -> pd.DataFrame:
    """The backtest's folds, cut to the rows that were asked for, and marked where ``known``."""
    folds = folds.assign(known=pd.MultiIndex.from_frame(folds[KEY]).isin(known))
    plan = folds[folds["known"]] if config.rows == "known" else folds
    if matching:
        plan = matching.sample(plan)
    if len(plan) < len(folds):
        plan = learnable_folds(plan)
    for horizon in folds["horizon"].unique():
        sides = plan[(plan["horizon"] == horizon) & plan["known"]]["training"]
        if sides.nunique() < 2:
            raise ForewarnError(
                f"{', '.join(config.variables)} cannot be tested at horizon {horizon}: it must be "
                f"known in earlier years, with {MIN_EVENTS} events to learn from, and in the years "
                "of the backtest. Add more years of it, or change backtest.first_year."
            )
    return plan


def _score_sides(
    name: str,
    entry: ModelConfig,
    variables: Sequence[Column],
    inputs: Callable[[ModelConfig], pd.DataFrame],
    tables: Tables,
    plan: pd.DataFrame,
    trainers: Sequence[Trainer],
) -> Iterator[pd.DataFrame]:
    """One model's scores, for each seed's trainer and each side."""
    wide = _widened(entry, variables, tables)
    X = inputs(wide)
    named = np.array(_is_among(variables, X.columns))
    # Naming one measure of sentiment must not bring the others along.
    sets = entry.features_for(tables).sets
    usual = np.array([Column.parse(column).feature_set in sets for column in X])
    sides = {WITH: X.loc[:, usual | named], WITHOUT: X.loc[:, usual & ~named]}
    if sides[WITHOUT].isna().all(axis=None):
        raise ForewarnError(
            f"Without these variables, {name} has no input left to compare with. Name fewer in "
            "ablation.variables."
        )
    for trainer, (side, X) in product(trainers, sides.items()):
        scores, _ = trainer.backtest(f"{name} {side}, seed {trainer.seed}", wide, X, plan)
        yield scores.assign(model=name, side=side, seed=trainer.seed)


def _compare(scores: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The differences, those of each year, and the tests."""
    bootstrap = FirmBootstrap(scores["firm_id"], seed, RESAMPLES)
    overall, yearly, tests = [], [], []

    def sides(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        return rows[rows["side"] == WITH], rows[rows["side"] == WITHOUT]

    for (model, horizon), rows in scores.groupby(["model", "horizon"], sort=False):
        keys = {"model": model, "horizon": horizon}
        differences = paired_differences(*sides(measurable(rows)), bootstrap, seed)
        overall.append(differences.assign(**keys))
        tests.append(keys | {"finding": finding(differences)} | delong(*sides(rows)))
        for year, part in rows.groupby("fiscal_year"):
            counts = {"fiscal_year": year, "events": int(part.drop_duplicates(KEY)["label"].sum())}
            yearly.append(
                paired_differences(*sides(part), bootstrap, seed).assign(**keys, **counts)
            )
    return (
        pd.concat(overall, ignore_index=True),
        pd.concat(yearly, ignore_index=True)[[*keys, *counts, *_DIFFERENCES]],
        pd.DataFrame(tests),
    )


def ablate(
    config: AblationConfig,
    *,
    models: Mapping[str, ModelConfig],
    trainer: Trainer,
    outcomes: pd.DataFrame,
    folds: pd.DataFrame,
    tables: Tables,
    firms: pd.DataFrame,
    provenance: Provenance,
    indicators: Mapping[str, Indicator] = INDICATORS,
    alerts: AlertConfig | None = None,
    signals: Sequence[SignalTable] = (),
    language: Language = "en",
) -> Ablation:
    """Backtest models with and without the chosen variables, and say whether those help.

    Parameters
    ----------
    config
        The variables, the models' names and the number of seeds.
    models
        The entries of the ``models`` parameter.
    trainer
        Makes the fits. Its seed is the first of the seeds.
    outcomes
        A row for each firm-year at risk.
    folds
        The backtest's, which both sides share.
    tables
        A firm-year table for each feature set.
    firms
        Gives each firm's ``industry``, for a matched sample.
    provenance
        Of the labels.
    indicators
        The bundled indicators and the user's, by id.
    alerts
        Where recall is measured. In a matched sample, as many rows are alerts as are events.
    signals
        The entries of ``sources.signals``, which give their columns' titles.
    language
        Of the verdict and the tables.
    """
    variables = choose_variables(config.variables, tables, indicators, "ablation.variables")
    matching = Matching.of(config, tables, firms, indicators, "ablation")
    alerts = AlertConfig(capacity=1 / (1 + matching.k)) if matching else alerts or AlertConfig()
    folds = _measured(folds, config.tested_horizons(folds["horizon"].unique(), provenance))
    known = _known_rows(variables, tables)
    telling = [] if config.rows == "all" else _with_telling_gaps(variables, tables, folds, signals)
    for variable in telling:
        known = known.intersection(_known_rows([variable], tables))
    if config.rows == "auto":
        config = config.model_copy(update={"rows": "known" if telling else "all"})
    entries, plan = _entries(config, models), _plan(folds, known, config, matching)
    seeds = range(trainer.seed, trainer.seed + config.seeds)
    trainers = [replace(trainer, seed=seed, final_fits=False) for seed in seeds]
    # An earlier year's K-means clusters can put firms at risk that the final ones do not.
    rows = pd.concat([outcomes[KEY], plan[KEY].drop_duplicates()])
    inputs = partial(model_inputs, rows=rows, tables=tables, known=indicators)
    scores = pd.concat(
        backtest_rows(part, alerts)
        for name, entry in entries.items()
        for part in _score_sides(name, entry, variables, inputs, tables, plan, trainers)
    ).reset_index(drop=True)
    differences, by_year, tests = _compare(scores, trainer.seed)
    words = readers_words(language, indicators, signals, provenance.event == "st")
    shown = AblationTables(config, variables, telling, provenance, alerts, matching, words)
    tests["verdict"] = shown.verdicts(differences, tests)
    exhibits = shown.exhibits(differences, by_year, tests, plan)
    exhibits += shown.balance(folds, plan, tables)
    return Ablation(
        differences[["model", "horizon", *_DIFFERENCES]],
        by_year if provenance.dated else by_year.iloc[:0],
        tests,
        scores[["model", "side", "seed", *KEY, "horizon", "label", "probability"]],
        ablation_booklet(exhibits, tests, provenance, language),
    )
