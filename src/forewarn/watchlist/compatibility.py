"""Whether a saved model fits the data at hand, and the definitions that it needs."""

from dataclasses import replace

import pandas as pd

from forewarn.columns import FINANCIAL, Column
from forewarn.errors import ForewarnError
from forewarn.features.recipe import Recipe, step_version
from forewarn.indicators import Indicator
from forewarn.indicators.formulas import is_arithmetic
from forewarn.rules import Rule, exchange_rules
from forewarn.watchlist.forecaster import Forecaster

_NAMED = 8


def recipe_of(model: Forecaster, given: Recipe) -> Recipe:
    """The ``given`` recipe with the formulas and rules that the model learned under.

    Rules that the user has changed stand, so that a reform reaches a saved model's triggers.
    """
    if model.steps != (steps := list(map(step_version, given.steps))):
        raise ForewarnError(
            f"The model was trained with the panel steps {model.steps}, and this project has "
            f"{steps}. List the same ones in its registry, with the same code, or train a new "
            "model."
        )
    indicators = dict(given.indicators)
    for name, formula in model.formulas.items():
        if name in indicators and indicators[name].formula == formula:
            continue
        if not is_arithmetic(formula):
            raise ForewarnError(
                f"The model learned the indicator {name} as `{formula}`, which is more than "
                "arithmetic, and no code is run from a model's file. Define it so under "
                "`indicators` again, or train a new model."
            )
        known = indicators.get(name) or Indicator(id=name, formula=formula, english=name)
        indicators[name] = known.model_copy(update={"formula": formula})
    bundled = list(given.rules) == exchange_rules()
    rules = [Rule(**entry) for entry in model.rules] if bundled else given.rules
    return replace(given.vouched_for(model.scoring_date), indicators=indicators, rules=rules)


def _learned_from(model: Forecaster, inputs: pd.DataFrame) -> list[str]:
    """The fiscal year's own columns, less the indicators that training had no data for."""
    never = model.formulas.keys() - model.reference.keys()
    columns = {name: Column.parse(name) for name in inputs}
    return [
        name
        for name, column in columns.items()
        if column.lag == 0 and not (column.feature_set == FINANCIAL and column.name in never)
    ]


def missing_inputs(model: Forecaster, inputs: pd.DataFrame) -> list[str]:
    """Columns that the model learned from and that no scored firm has."""
    return [name for name in _learned_from(model, inputs) if inputs[name].isna().all()]


def check_inputs(model: Forecaster, inputs: pd.DataFrame) -> None:
    """Refuse data that a saved model would score wrongly."""
    used = _learned_from(model, inputs)
    for column in used:
        name, values = Column.parse(column).name, inputs[column].dropna().infer_objects()
        if name in model.reference and len(values) and not pd.api.types.is_numeric_dtype(values):
            raise ForewarnError(
                f"The column {name} held numbers in training, and now holds text such as "
                f"{values.iloc[0]!r}. Correct it, or train a new model."
            )
    absent = [Column.parse(name).name for name in missing_inputs(model, inputs)]
    if len(absent) > len(used) / 2:
        raise ForewarnError(
            f"The data lacks {len(absent)} of the model's {len(used)} inputs, such as "
            f"{', '.join(absent[:_NAMED])}. Bring the same tables as in training, or train a "
            "model on this data."
        )


def check_dated(model: Forecaster, dated: bool) -> None:
    if not (dated and model.provenance["dated"]):
        raise ForewarnError(
            "Scoring needs firms and years, in the model's training data and in the input folder. "
            "In a flat table, new rows cannot be told from those that the model was trained on."
        )
