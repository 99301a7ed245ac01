"""From a folder of raw files to a study."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from forewarn.conf import default_parameters
from forewarn.errors import ForewarnError
from forewarn.features.recipe import PanelStep, Recipe
from forewarn.indicators import with_own
from forewarn.parameters import parse_parameters
from forewarn.sources import read_market
from forewarn.sources.simulation import write_demo_market
from forewarn.study.study import Study


def load(
    folder: str | Path | None = None,
    *,
    features: pd.DataFrame | Sequence[pd.DataFrame] = (),
    steps: Sequence[PanelStep] = (),
    **parameters: Any,
) -> Study:
    """Read a folder of raw files. No Kedro project is needed, and nothing is written.

    Parameters
    ----------
    folder : str or Path, optional
        The files, as downloaded. Without it or ``input_dir``, the study is of the simulated demo
        market.
    features : DataFrame or list of DataFrame
        Variables of your own: tables of ``firm_id``, ``fiscal_year``, perhaps ``available_on``,
        and any further columns.
    steps : list of callable
        Functions from the panel to a changed panel.
    **parameters
        Any of the pipelines' parameters. A nested one is a dictionary of the keys to change.

    Returns
    -------
    Study

    Examples
    --------
    >>> import forewarn
    >>> small = forewarn.load(demo={"firms": 60, "first_year": 2018}, scoring_date="10-31")
    >>> len(small.market.firms)
    60
    """
    settings = parse_parameters(default_parameters(**parameters))
    folder = folder or parameters.get("input_dir")
    if isinstance(features, pd.DataFrame):
        features = [features]
    if folder is None:
        with TemporaryDirectory() as scratch:
            write_demo_market(Path(scratch), settings.demo, settings.rules)
            market = read_market(Path(scratch), rules=settings.rules)
    elif Path(folder).is_dir():
        market = read_market(Path(folder), settings.sources, settings.rules)
    else:
        raise ForewarnError(f"{folder} is not a folder. Name the one that holds your downloads.")
    return Study(
        market,
        settings,
        Recipe(
            with_own(settings.indicators), settings.rules, settings.sources.signals, features, steps
        ),
    )
