"""Run the simulated market year by year."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.rules import Rule, exchange_rules
from forewarn.sources.simulation.balance import balance_sheets, draw_habits, opening_balance
from forewarn.sources.simulation.disclosure import (
    audit_opinions,
    early_results,
    market_values,
    monthly_prices,
    publication_dates,
    stacked,
)
from forewarn.sources.simulation.exchange import DELISTED, NORMAL, Exchange
from forewarn.sources.simulation.firms import Business, draw_firms, found_businesses, next_year
from forewarn.sources.simulation.income import YEAR_END, Items, income_statements
from forewarn.sources.simulation.settings import DemoConfig

# Unpublished years at the start, so that the first reports already show firms under ST.
WARM_UP_YEARS = 4
PROSPECTUS_YEARS = 3
RESCUE_CHANCE = 0.45


@dataclass(frozen=True)
class SimulatedMarket:
    """The truth behind the demo's files, with nothing missing.

    Attributes
    ----------
    firms
        ``firm_id``, ``name``, ``market``, ``board``, ``industry``, ``listed_on``, ``left_on``
        and the last ``state``.
    reports
        One row per published report: ``firm_id``, ``period_end``, ``published_on`` (missing for
        the years in a prospectus), the statement items, and the firm's hidden ``quality`` in that
        year, which is roughly standard normal and higher for healthier firms.
    events
        ``firm_id``, ``date``, the states ``before`` and ``after`` in CSMAR's letters, and the
        ``reason``, which is the test failed when a report caused a designation.
    prices
        ``firm_id``, ``date``, ``close``, ``total_return`` and ``market_value`` for each month end.
    announcements
        ``firm_id``, ``period_end``, ``date``, ``kind``, the figures announced, and the
        ``previous_profit`` of a year earlier.
    """

    firms: pd.DataFrame
    reports: pd.DataFrame
    events: pd.DataFrame
    prices: pd.DataFrame
    announcements: pd.DataFrame


def simulate_market(config: DemoConfig, rules: Sequence[Rule] | None = None) -> SimulatedMarket:
    """The same settings always give the same market, whatever the file format.

    Its exchange applies ``rules``, which by default are the real exchanges'.
    """
    rng = np.random.default_rng(config.seed)
    firms = draw_firms(config, rng)
    exchange = Exchange(firms, exchange_rules() if rules is None else rules, rng)
    # A stream of its own, so that the news cannot change the accounts.
    news = np.random.default_rng([config.seed, 2])
    reports, events, prices, notices = [], [], [], []
    for year, items, opening in _trading_years(config, exchange, rng):
        if year >= config.first_year:
            reports.append(_issued_reports(year, items, firms))
            prices.append(monthly_prices(year, items, opening, news))
            notices.append(early_results(year, _annual(items), opening, news))
        if year <= config.last_year:
            annual = pd.DataFrame(_annual(items))
            events.append(exchange.review(year, annual, year == config.last_year))
    history = _identified(_table(events), firms, "date")
    left_on = history[history["after"] == DELISTED].set_index("firm_id")["date"]
    firms["left_on"] = left_on.reindex(firms["firm_id"]).to_numpy()
    firms["state"] = exchange.state
    last_day = firms["left_on"].fillna(pd.Timestamp(f"{config.last_year + 1}-12-31")).to_numpy()

    def while_listed(rows: pd.DataFrame, since: str, until: str) -> pd.DataFrame:
        listed = rows[since] >= firms["listed_on"].to_numpy()[rows["firm"]]
        return _identified(rows[listed & (rows[until] <= last_day[rows["firm"]])], firms, until)

    issued = _table(reports)
    published = issued[~(issued["published_on"] > last_day[issued["firm"]])]
    return SimulatedMarket(
        firms,
        _identified(published, firms, "period_end"),
        history,
        while_listed(_table(prices), "date", "date"),
        while_listed(_table(notices), "period_end", "date"),
    )


def _trading_years(
    config: DemoConfig, exchange: Exchange, rng: np.random.Generator
) -> Iterator[tuple[int, Items, Items]]:
    """Each year, its four reports for every firm, and the annual report of the year before."""
    firms = exchange.firms
    listing_year = firms["listed_on"].dt.year.to_numpy()
    business = found_businesses(firms, rng)
    habits = draw_habits(len(firms), rng)
    opening = opening_balance(business, habits, rng)
    for year in range(config.first_year - WARM_UP_YEARS, config.last_year + 2):
        business = next_year(business, firms, listing_year < year, rng)
        supported = (listing_year == year) | _finds_capital(business, opening, exchange, rng)
        items = income_statements(business, firms, opening, rng)
        items |= balance_sheets(business, habits, opening, items, supported, rng)
        items |= _disclosures(year, business, _annual(items), rng)
        # The first quarter's report never comes out ahead of the annual report.
        first_quarter = items["published_on"][0]
        first_quarter[:] = np.maximum(first_quarter, opening.get("published_on", first_quarter))
        yield year, items, opening
        opening = _annual(items)


def _finds_capital(
    business: Business, opening: Items, exchange: Exchange, rng: np.random.Generator
) -> np.ndarray:
    """Good firms sell shares, and the listing of a failing one attracts a rescuer."""
    failing = (exchange.state != NORMAL) | (opening["equity"] < 0)
    chance = np.where(failing, RESCUE_CHANCE, expit(-1.6 + 0.6 * business.quality))
    return rng.random(len(chance)) < chance


def _disclosures(year: int, business: Business, annual: Items, rng: np.random.Generator) -> Items:
    return {
        "audit_opinion": np.where(YEAR_END, audit_opinions(business, annual, rng), np.nan),
        "market_value": np.where(YEAR_END, market_values(business, annual, rng), np.nan),
        "published_on": publication_dates(year, business.quality, rng),
        "quality": np.tile(business.quality, (4, 1)),
    }


def _annual(items: Items) -> Items:
    return {item: quarters[-1] for item, quarters in items.items()}


def _issued_reports(year: int, items: Items, firms: pd.DataFrame) -> Items:
    """The year's reports by listed firms, and the annual ones that a prospectus will show."""
    ends = pd.date_range(f"{year}-01-01", periods=4, freq="QE", unit="us").to_numpy()
    listed = ends[:, None] >= firms["listed_on"].to_numpy()
    lists_soon = (firms["listed_on"].dt.year <= year + PROSPECTUS_YEARS).to_numpy()
    issued = listed | (lists_soon & (YEAR_END == 1))
    quarter, firm = issued.nonzero()
    reports = {item: quarters[issued] for item, quarters in items.items()}
    reports["published_on"][~listed[issued]] = None
    reports["market_value"][~listed[issued]] = np.nan
    return {"firm": firm, "period_end": ends[quarter]} | reports


def _table(years: list[Items]) -> pd.DataFrame:
    return pd.DataFrame(stacked(years))


def _identified(rows: pd.DataFrame, firms: pd.DataFrame, date: str) -> pd.DataFrame:
    """Replace each row's firm number by its code, and sort as CSMAR does."""
    place = firms["firm_id"].rank().to_numpy()
    rows = rows.take(np.lexsort([rows[date], place[rows["firm"]]])).reset_index(drop=True)
    return rows.assign(firm_id=firms["firm_id"].array.take(rows.pop("firm").to_numpy()))
