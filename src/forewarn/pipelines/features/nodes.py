from typing import Any

import pandas as pd

from forewarn.panel.rows import annual_reports, firm_years
from forewarn.pipelines.market import market_of, recipe_of


def list_firm_years(
    firms: pd.DataFrame,
    statements: pd.DataFrame,
    ratios: pd.DataFrame,
    events: pd.DataFrame,
    scoring_date: str,
) -> pd.DataFrame:
    return firm_years(firms, annual_reports(statements, ratios), events, scoring_date)


def compute_indicators(
    firm_years: pd.DataFrame, **inputs: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    return recipe_of(inputs).indicator_table(firm_years, market_of(inputs))
