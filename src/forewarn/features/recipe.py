"""How a panel is made from the canonical tables, so that it can be made again for any day."""

import ast
import hashlib
import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd
from pandas.api.types import is_integer_dtype

from forewarn.errors import ForewarnError
from forewarn.features.indicators import finite, indicator_table
from forewarn.features.inputs import with_earlier_years
from forewarn.features.signals import signal_features
from forewarn.indicators import Indicator
from forewarn.indicators.reports import scoring_dates
from forewarn.rules import Rule
from forewarn.sources.signal_config import SignalTable
from forewarn.tables import KEY, Market

PanelStep = Callable[[pd.DataFrame], pd.DataFrame]


def step_version(step: PanelStep) -> str:
    """Its name, and a hash of its own code without comments or layout, where that is at hand."""
    try:
        code = ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(step))))
    except OSError, SyntaxError, TypeError:
        return step.__name__
    return f"{step.__name__} {hashlib.sha256(code.encode()).hexdigest()[:8]}"


def apply_step(step: PanelStep, panel: pd.DataFrame) -> pd.DataFrame:
    """The panel as a user's function changes it. A firm that it dropped would be scored blank."""
    changed = step(panel.copy())
    if not (isinstance(changed, pd.DataFrame) and changed.filter(KEY).equals(panel[KEY])):
        raise ForewarnError(
            f"The panel step {step.__name__} must return the panel's rows in their order, with "
            "firm_id and fiscal_year as they were. To leave firms out, use the parameter `sample`."
        )
    return finite(changed)


@dataclass(frozen=True)
class Recipe:
    """The definitions behind a panel, with the user's ``signals``, ``sources`` and ``steps``."""

    indicators: Mapping[str, Indicator]
    rules: Sequence[Rule]
    signals: Sequence[SignalTable] = ()
    sources: Sequence[pd.DataFrame] = ()
    steps: Sequence[PanelStep] = ()

    def vouched_for(self, scoring_date: str) -> Self:
        """For use on other days. A source without dates is known to be public only by that one."""
        dated = [
            table
            if "available_on" in table or not is_integer_dtype(table.get("fiscal_year"))
            else table.assign(available_on=scoring_dates(table["fiscal_year"], scoring_date))
            for table in self.sources
        ]
        return replace(self, sources=dated)

    def indicator_table(
        self, rows: pd.DataFrame, market: Market, through: int = 9
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each row's indicators and triggers, with the interim reports ``through`` a month."""
        signals = [signal_features(rows, market.signals, self.signals)] if self.signals else []
        return indicator_table(
            rows,
            market,
            [*signals, *self.sources],
            indicators=self.indicators,
            rules=self.rules,
            through=through,
        )

    def panel(self, rows: pd.DataFrame, market: Market, through: int = 9) -> pd.DataFrame:
        """What the features and lag_panels stages make of the rows, as the dataset ``panel``."""
        return self.panel_of(self.indicator_table(rows, market, through)[0])

    def panel_of(self, indicators: pd.DataFrame) -> pd.DataFrame:
        panel = with_earlier_years(indicators, self.indicators)
        for step in self.steps:
            panel = apply_step(step, panel)
        return panel
