"""A fitted model, and the lists that it makes."""

import datetime
from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from forewarn.disk import atomic
from forewarn.errors import ForewarnError
from forewarn.parameters import changed
from forewarn.reporting.changes import as_last_list, changes
from forewarn.reporting.notes import log_cautions
from forewarn.reporting.watchlist import Listing, holdings_in
from forewarn.reporting.what_if import what_if
from forewarn.sources.codes import stock_code
from forewarn.watchlist import model_file
from forewarn.watchlist.compatibility import check_dated, check_inputs
from forewarn.watchlist.forecaster import Forecaster
from forewarn.watchlist.market_day import MarketDay
from forewarn.watchlist.scoring import Scoring
from forewarn.watchlist.what_if import parse_change
lazy from forewarn.study.study import Study

Day = str | datetime.date | None


class Model:
    """A final fit with all that it needs to score, from ``Study.fit`` or ``load_model``.

    Its methods take a ``Study``, which need not be the one that it was fitted on, and ``as_of``:
    the list's day, as ``"2022-01-31"``. Without one, that is the study's ``score.as_of``, or else
    the latest day that its data supports.

    Examples
    --------
    >>> model
    <forewarn.Model: logit, horizons [2], for lists from 2023-04-30 on>
    """

    def __init__(self, forecaster: Forecaster) -> None:
        self._forecaster = forecaster
        self._last: tuple[Study, datetime.date | None, Scoring] | None = None

    def __repr__(self) -> str:
        own = self._forecaster
        horizons, first = [h for h in own.horizons if h], own.opens or own.scoring_date
        day = f"{own.fiscal_year + 1}-{first}"
        return f"<forewarn.Model: {own.name}, horizons {horizons}, for lists from {day} on>"

    def save(self, path: str | Path) -> None:
        """Write the model to a file, in the format of a pipeline's ``model.skops``.

        Parameters
        ----------
        path : str or Path

        Examples
        --------
        >>> model.save(folder / "model.skops")
        """
        with atomic(Path(path)) as scratch:
            model_file.save_model(self._forecaster, scratch)

    def _scoring(self, study: Study, as_of: Day) -> Scoring:
        """The last one is kept, so that further questions about the same day are quick."""
        settings = changed(study.parameters, score={"as_of": as_of}) if as_of else study.parameters
        day = settings.score.as_of
        if self._last is None or self._last[:2] != (study, day):
            check_dated(self._forecaster, study.market.provenance.dated)
            scoring = Scoring(
                MarketDay(self._forecaster, study.market, study.recipe, settings.text, day)
            )
            check_inputs(self._forecaster, scoring.inputs)
            log_cautions(scoring.edition(), scoring.view.recipe.indicators)
            self._last = study, day, scoring
        return self._last[2]

    def _market_list(
        self, study: Study, as_of: Day, explained: bool = True
    ) -> tuple[Listing, pd.DataFrame]:
        scoring, settings = self._scoring(study, as_of), study.parameters
        listing = Listing.of(scoring, settings.report.language)
        table = listing.rank(scoring.forecasts(), settings.report.grades, settings.alerts)
        if explained:
            drivers, weights = listing.explain(
                scoring.contributions(), scoring.inputs, scoring.view.market.statements
            )
            table = listing.with_reasons(table, drivers, scoring.inputs, weights)
        return listing, table

    def _with_last_list(
        self, study: Study, as_of: Day, since: Day
    ) -> tuple[Listing, pd.DataFrame, pd.DataFrame]:
        earlier, last = self._market_list(study, since, explained=False) if since else (None, None)
        listing, table = self._market_list(study, as_of)
        if earlier and earlier.edition.scored_on > listing.edition.scored_on:
            raise ForewarnError(
                f"since is {earlier.edition.scored_on}, which is after the list's day, "
                f"{listing.edition.scored_on}. Give the day of an earlier list."
            )
        return listing, table, as_last_list(last)

    def watchlist(self, study: Study, as_of: Day = None, *, since: Day = None) -> pd.DataFrame:
        """The ranked firms, from all that was public on the day and nothing later.

        Parameters
        ----------
        study : Study
        as_of : str or date, optional
        since : str or date, optional
            The day of an earlier list, for the columns ``last_risk`` and ``change_since_last``.

        Returns
        -------
        DataFrame
            The columns of ``watchlist.csv``. With ``score.portfolio``, only the holdings.

        Examples
        --------
        >>> ranked = model.watchlist(study, as_of="2023-08-31")
        >>> print(ranked["covers_until"].max().date())
        2024-12-31
        """
        listing, table, last_list = self._with_last_list(study, as_of, since)
        return listing.split(table, last_list, _portfolio(study))[0]

    def set_apart(self, study: Study, as_of: Day = None) -> pd.DataFrame:
        """The listed firms that are not on the watchlist, each with the reason.

        Parameters
        ----------
        study, as_of
            As in ``watchlist``.

        Examples
        --------
        >>> "already in distress" in set(model.set_apart(study)["status"])
        True
        """
        listing, table = self._market_list(study, as_of, explained=False)
        return listing.split(table, as_last_list(None), _portfolio(study))[1]

    def changes(self, study: Study, since: Day, as_of: Day = None) -> pd.DataFrame:
        """What changed between the lists of two days, with the columns of ``changes.csv``.

        Parameters
        ----------
        study, since, as_of
            As in ``watchlist``.

        Examples
        --------
        >>> "new alert" in set(model.changes(study, since="2023-04-30")["change"])
        True
        """
        listing, table, last_list = self._with_last_list(study, as_of, since)
        return changes(table, last_list, listing.words, _portfolio(study))

    def what_if(
        self, study: Study, firm: str, changes: Mapping[str, float | str], as_of: Day = None
    ) -> pd.DataFrame:
        """One firm's risk, tests and reasons, before and after changes to its annual report.

        Parameters
        ----------
        study : Study
        firm : str
            Its code, as the watchlist's ``firm_id`` or ``ticker`` spells it.
        changes : dict
            For each statement item, an amount to add, or a percentage as text.
        as_of : str or date, optional

        Returns
        -------
        DataFrame
            Two rows, whose ``case`` is "before" and "after".

        Examples
        --------
        >>> firm = model.watchlist(study)["firm_id"].iloc[-1]
        >>> model.what_if(study, firm, {"net_profit": -9e11, "revenue": "-30%"})["status"].tolist()
        ['forecast', 'test failed']
        """
        code = firm if firm in study.market.firms["firm_id"].array else stock_code(str(firm))
        asked = [parse_change(code, item, by) for item, by in changes.items()]
        scoring, settings = self._scoring(study, as_of), study.parameters
        return what_if(
            scoring, asked, settings.report.language, settings.report.grades, settings.alerts
        )


def _portfolio(study: Study) -> pd.DataFrame:
    return holdings_in(study.parameters.score.portfolio, study.market.firms)


def load_model(path: str | Path, trusted: Collection[str] = ()) -> Model:
    """Open a model that ``Model.save`` or a pipeline wrote. No code is run from the file.

    Parameters
    ----------
    path : str or Path
    trusted : list of str
        The import paths of any classes of your own that the model holds.

    Examples
    --------
    >>> model.save(folder / "model.skops")
    >>> forewarn.load_model(folder / "model.skops").watchlist(study).equals(model.watchlist(study))
    True
    """
    if not Path(path).is_file():
        raise ForewarnError(
            f"{path} is not a file. A run's model is 06_models/model.skops/<run id>/model.skops."
        )
    found = model_file.load_model(path, trusted)
    if not isinstance(found, Forecaster):
        raise ForewarnError(f"{path} holds only a part of a model. Open the run's model.skops.")
    return Model(found)
