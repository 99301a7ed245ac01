import pandas as pd

from forewarn.features.indicators import indicator_table
from forewarn.indicators import Indicator, with_own
from forewarn.panel.rows import annual_reports, firm_years
from forewarn.rules import Rule


def list_firm_years(
    firms: pd.DataFrame,
    statements: pd.DataFrame,
    ratios: pd.DataFrame,
    events: pd.DataFrame,
    scoring_date: str,
) -> pd.DataFrame:
    return firm_years(firms, annual_reports(statements, ratios), events, scoring_date)


def compute_indicators(
    own: list[Indicator], rules: list[Rule], scoring_date: str, *tables: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    return indicator_table(
        *tables, indicators=with_own(own), rules=rules, scoring_date=scoring_date
    )
