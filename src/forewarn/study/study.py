"""One folder of data with its settings, and what can be learned from it."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT
from forewarn.errors import ForewarnError
from forewarn.evaluation import validation
from forewarn.evaluation.backtest import measured_folds
from forewarn.evaluation.folds import REST_OF_YEAR, headline, plan_folds, scored_years
from forewarn.features.imputer import PanelImputer
from forewarn.features.recipe import Recipe
from forewarn.features.text.features import text_tables
from forewarn.models.building import ModelConfig, build_estimator
from forewarn.panel.labelling import Labelling, label_rows
from forewarn.panel.lag_panels import lag_panel
from forewarn.panel.restated import further_targets
from forewarn.panel.rows import annual_reports, firm_years
from forewarn.panel.sample import restrict_sample
from forewarn.panel.status import statuses
from forewarn.parameters import Parameters, changed
from forewarn.research.ablation import Ablation, ablate
from forewarn.research.regression import Regression, regress
from forewarn.study.backtest import Backtest
from forewarn.study.model import Model
from forewarn.tables import KEY, Market
from forewarn.watchlist import training
from forewarn.watchlist.any_day import History, for_any_day
from forewarn.watchlist.forecaster import FittedModel
from forewarn.watchlist.ranking import rankings
from forewarn.watchlist.training import Trainer


class Study:
    """A market and its parameters, from ``load``. Each table is made when it is first needed.

    Attributes
    ----------
    market : Market
        The canonical tables: ``firms``, ``statements``, ``events`` and the others.
    parameters : Parameters
        Every parameter, defaults included.

    Examples
    --------
    >>> study
    <forewarn.Study: 200 firms, fiscal 2011-2022, simulated, labels from dated ST events>
    """

    def __init__(self, market: Market, parameters: Parameters, recipe: Recipe) -> None:
        self.market, self.parameters, self.recipe = market, parameters, recipe

    def __repr__(self) -> str:
        years, about = self._firm_years["fiscal_year"], self.market.provenance
        parts = [
            f"{len(self.market.firms):,} firms, fiscal {years.min()}-{years.max()}"
            if about.dated
            else f"{len(years):,} rows",
            *["simulated"] * about.simulated,
            f"labels from {about.label_source}" if about.label_source else "no labels",
        ]
        return f"<forewarn.Study: {', '.join(parts)}>"

    @cached_property
    def _firm_years(self) -> pd.DataFrame:
        market = self.market
        reports = annual_reports(market.statements, market.ratios)
        return firm_years(market.firms, reports, market.events, self.parameters.scoring_date)

    @cached_property
    def _sample_rows(self) -> pd.DataFrame:
        return restrict_sample(self._firm_years, self.market.firms, self.parameters.sample)

    @cached_property
    def _indicators(self) -> pd.DataFrame:
        return self.recipe.indicator_table(self._firm_years, self.market)[0]

    @cached_property
    def _tables(self) -> dict[str, pd.DataFrame]:
        """One for each feature set."""
        settings = self.parameters
        sentiment, tokens = text_tables(self.market.documents, settings.scoring_date, settings.text)
        panel = self.recipe.panel_of(self._indicators)
        return {FINANCIAL: panel, SENTIMENT: sentiment, TEXT: tokens}

    def _labelling(self, settings: Parameters) -> Labelling:
        return label_rows(
            self._sample_rows,
            self.market,
            settings.labels,
            settings.scoring_date,
            indicators=self._indicators,
            known=self.recipe.indicators,
            scored_years=partial(scored_years, config=settings.backtest),
            seed=settings.seed,
        )

    def _within(
        self,
        horizon: int | Sequence[int] | None,
        first_year: int | None = None,
        last_year: int | None = None,
    ) -> Parameters:
        """The parameters with one call's horizons, by default the headline, and years."""
        given, about = self.parameters, self.market.provenance
        st_event = about.event == "st" and given.labels.source == "events"
        horizon = horizon or (headline(given.horizons, st_event) if about.dated else 1)
        years = {"first_year": first_year, "last_year": last_year}
        return changed(
            given,
            horizons=list(horizon) if isinstance(horizon, tuple | range) else horizon,
            backtest={key: year for key, year in years.items() if year is not None},
        )

    def panel(self, horizon: int | None = None) -> tuple[pd.DataFrame, pd.Series]:
        """The labelled rows of ``panel_t<horizon>``, for methods of your own.

        Parameters
        ----------
        horizon : int, optional
            Years ahead, from 1 to 5. By default 2 for ST, where 1 is no forecast, and otherwise 1.

        Returns
        -------
        X : DataFrame
            The indicators, and earlier years as ``roa__t1``, indexed by ``firm_id`` and
            ``fiscal_year``. Nothing is imputed.
        y : Series
            1 if the firm's next event falls in fiscal year + horizon, else 0.

        Examples
        --------
        >>> X, y = study.panel(horizon=2)
        >>> {"roa", "roa__t1"} <= set(X), sorted(y.unique().tolist())
        (True, [0, 1])
        """
        horizon, *others = self._within(horizon).horizons
        if others:
            raise ForewarnError("A panel is of one horizon. Ask for each in turn.")
        outcomes = self._labelling(self.parameters).outcomes
        table = lag_panel(outcomes, self._tables[FINANCIAL], horizon).set_index(KEY)
        return table.drop(columns=["horizon", "label"]), table["label"]

    def _entry(self, model: str | BaseEstimator) -> tuple[str, ModelConfig]:
        models = self.parameters.models
        if not isinstance(model, str):
            name = type(model).__name__
            config = ModelConfig(estimator="sklearn.base.clone", settings={"estimator": model})
        elif model in models:
            name, config = model, models[model]
        else:
            raise ForewarnError(
                f"No model is named '{model}'. Pass a classifier, or one of {', '.join(models)}."
            )
        build_estimator(name, config)
        return name, config

    def _folds(self, labelling: Labelling, settings: Parameters) -> pd.DataFrame:
        dated = labelling.target.dated
        return plan_folds(
            labelling.to_learn, dated, settings.horizons, settings.backtest, settings.seed
        )

    def _trainer(self, labelling: Labelling) -> Trainer:
        settings, st_event = self.parameters, labelling.target.event == "st"
        return Trainer(
            imputer=PanelImputer(**dict(settings.imputation)),
            statuses=statuses(self._firm_years, self.market, settings.rules, st_event),
            targets=further_targets(
                self.market.statements,
                self.market.firms,
                labelling.target,
                rules=settings.rules,
                scoring_date=settings.scoring_date,
            ),
            seed=settings.seed,
            n_jobs=settings.n_jobs,
            cluster=settings.cluster,
        )

    def _train(
        self,
        name: str,
        config: ModelConfig,
        labelling: Labelling,
        folds: pd.DataFrame,
        trainer: Trainer,
    ) -> tuple[pd.DataFrame, FittedModel]:
        rows = pd.concat([labelling.outcomes, labelling.vintages])
        X = training.model_inputs(config, rows, self._tables, self.recipe.indicators)
        scores, fitted = trainer.backtest(name, config, X, folds)
        return training.gather_scores([name], {name: config}, {name: scores}, trainer.statuses)[
            0
        ], fitted

    def backtest(
        self,
        model: str | BaseEstimator = "cascade",
        horizon: int | Sequence[int] | None = None,
        first_year: int | None = None,
        last_year: int | None = None,
    ) -> Backtest:
        """Walk forward: each year is scored by a fit that knew nothing later.

        Parameters
        ----------
        model : str or classifier
            An entry of the parameter ``models``, or any scikit-learn classifier with
            ``predict_proba``. A classifier is cloned for each fit, behind the imputer.
        horizon : int or list of int, optional
            As in ``panel``.
        first_year, last_year : int, optional
            The fiscal years to score. By default those of the parameter ``backtest``.

        Returns
        -------
        Backtest
            Its scores are exactly those of the pipeline with the same parameters.

        Examples
        --------
        >>> from sklearn.naive_bayes import GaussianNB
        >>> result = study.backtest(GaussianNB(), horizon=2, first_year=2019, last_year=2020)
        >>> sorted(result.scores["fiscal_year"].unique().tolist())
        [2019, 2020]
        """
        settings = self._within(horizon, first_year, last_year)
        name, config = self._entry(model)
        labelling = self._labelling(settings)
        folds = self._folds(labelling, settings)
        folds = measured_folds(folds[folds["horizon"] != REST_OF_YEAR])
        if not folds.loc[~folds["training"], "label"].any():
            raise ForewarnError(
                "The backtest's years hold no event whose outcome is known. Choose an earlier "
                "first_year or a shorter horizon."
            )
        scores, _ = self._train(name, config, labelling, folds, self._trainer(labelling))
        rows = validation.backtest_rows(scores, settings.alerts)
        metrics = validation.leaderboard(
            rows, self.market.firms, name, settings.seed, settings.alerts
        )
        return Backtest(training.publish_scores(scores)[1], metrics)

    def fit(self, model: str | BaseEstimator = "cascade") -> Model:
        """Fit a model on all outcomes known by the end of the latest fiscal year.

        It covers the parameter ``horizons``, and gives the same watchlists as the pipeline's. It
        keeps a track record only if ``backtest.first_year`` is set, as that costs a fit a year.

        Parameters
        ----------
        model : str or classifier
            As in ``backtest``.

        Returns
        -------
        Model

        Examples
        --------
        >>> study.fit("altman_z2")
        <forewarn.Model: altman_z2, horizons [2], for lists from 2023-04-30 on>
        """
        (name, config), settings = self._entry(model), self.parameters
        if not settings.backtest.first_year:
            latest = int(self._sample_rows.query("at_risk")["fiscal_year"].max())
            settings = changed(settings, backtest={"first_year": latest, "last_year": latest})
        labelling = self._labelling(settings)
        folds, trainer = self._folds(labelling, settings), self._trainer(labelling)
        scores, fitted = self._train(name, config, labelling, folds, trainer)
        forecaster = training.choose_model(
            {name: fitted},
            rankings(scores, labelling.target.event == "st"),
            folds=folds,
            outcomes=labelling.outcomes,
            panel=self._tables[FINANCIAL],
            target=labelling.target,
            recipe=self.recipe,
            scoring_date=settings.scoring_date,
            sample=settings.sample,
            sample_rows=self._sample_rows,
            graders=labelling.graders,
            text_version=settings.text.version,
        )
        history = History(
            self.market,
            self.recipe,
            self._firm_years,
            labelling.to_learn,
            self._tables,
            settings.backtest,
        )
        return Model(for_any_day(forecaster, scores.iloc[:0], history, trainer, {name: config})[0])

    def ablation(
        self,
        variables: str | Sequence[str],
        model: str | BaseEstimator | None = None,
        horizon: int | Sequence[int] | None = None,
        first_year: int | None = None,
        last_year: int | None = None,
        **options: Any,
    ) -> Ablation:
        """Whether some variables add anything: a model with and without them, on the same folds.

        Parameters
        ----------
        variables : str or list of str
            Indicators, sets, groups, signals, feature sets, or columns of your own.
        model, horizon, first_year, last_year
            As in ``backtest``. By default the models and horizons are those of the pipeline.
        **options
            Further keys of the parameter ``ablation``.

        Returns
        -------
        Ablation
            Its ``verdict`` is a sentence, and its ``differences`` are ``ablation.parquet``.

        Examples
        --------
        >>> found = study.ablation("interim", "logit", first_year=2020, seeds=1)
        >>> {"auc", "average_precision"} <= set(found.differences["measure"])
        True
        """
        models, asked = self.parameters.models, {"variables": variables, **options}
        if model is not None:
            name, config = self._entry(model)
            models, asked = models | {name: config}, {"models": [name]} | asked
        settings, labelling = self._testing("ablation", asked, horizon, first_year, last_year)
        return ablate(
            settings.ablation,
            models=models,
            trainer=self._trainer(labelling),
            folds=self._folds(labelling, settings),
            alerts=settings.alerts,
            **self._research_inputs(labelling),
        )

    def regression(
        self,
        variables: str | Sequence[str],
        horizon: int | Sequence[int] | None = None,
        **options: Any,
    ) -> Regression:
        """A logit on the variables and controls, in nested columns, with errors clustered by firm.

        Parameters
        ----------
        variables : str or list of str
            As in ``ablation``.
        horizon : int or list of int, optional
            By default those of the pipeline.
        **options
            Further keys of the parameter ``regression``, such as ``controls``.

        Returns
        -------
        Regression
            Its ``coefficients``, and ``tables`` that can be saved for Excel, Word or LaTeX.

        Examples
        --------
        >>> found = study.regression("interim_roa", controls=["size"])
        >>> len(found.coefficients) > 0
        True
        """
        asked = {"variables": variables, **options}
        settings, labelling = self._testing("regression", asked, horizon)
        inputs = self._research_inputs(labelling)
        return regress(settings.regression, horizons=settings.horizons, **inputs)

    def _testing(
        self,
        key: str,
        asked: dict[str, Any],
        horizon: int | Sequence[int] | None,
        *years: int | None,
    ) -> tuple[Parameters, Labelling]:
        """The parameters for a test of variables, holding only the horizons that it tests."""
        settings = changed(self._within(horizon, *years), **{key: asked})
        labelling, test = self._labelling(settings), getattr(settings, key)
        tested = test.tested_horizons(self.parameters.horizons, labelling.target)
        whole = {"horizons": settings.horizons if horizon else tested, key: {"every_horizon": True}}
        return changed(settings, **whole), labelling

    def _research_inputs(self, labelling: Labelling) -> dict[str, Any]:
        return {
            "outcomes": labelling.outcomes,
            "tables": self._tables,
            "firms": self.market.firms,
            "provenance": labelling.target,
            "indicators": self.recipe.indicators,
            "signals": self.parameters.sources.signals,
            "language": self.parameters.report.language,
        }
