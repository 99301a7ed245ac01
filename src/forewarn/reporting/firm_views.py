"""The data behind the page's table of firms and the view that a click opens."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.columns import Column
from forewarn.indicators import INDICATORS
from forewarn.reporting.reasons import Peers
from forewarn.reporting.words import Words, chance
from forewarn.tables import KEY
from forewarn.watchlist.explanations import BASELINE, by_group

# What a credit analyst reads first.
KEY_RATIOS = (
    *("roa", "recurring_roa", "operating_margin", "revenue_growth", "debt_ratio"),
    *("current_ratio", "operating_cash_to_assets", "market_to_liabilities", "altman_z2"),
    *("other_receivables_share", "cash_share", "retained_share", "asset_turnover"),
)
RATIOS_SHOWN, OWN_SHOWN = 10, 4
YEARS_SHOWN = 8
_TEXT = [
    "firm_id",
    "ticker",
    "name",
    "industry",
    "grade",
    "previous_grade",
    "triggers",
    "data_gaps",
]


def _plain(table: pd.DataFrame) -> list[list[Any]]:
    """Rows for JSON, which has no NaN."""
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def _by_firm(firm_ids: pd.Series, table: pd.DataFrame) -> dict[str, list[list[Any]]]:
    rows = defaultdict(list)
    for firm, row in zip(firm_ids.tolist(), _plain(table), strict=True):
        rows[firm].append(row)
    return rows


def _ratio_columns(values: pd.DataFrame, importance: pd.DataFrame) -> list[str]:
    """The key ratios that the data has, then the weightiest of the user's own."""
    varied = values.select_dtypes("number").nunique().loc[lambda distinct: distinct > 2].index
    weighty = importance.loc[importance["level"] == "indicator", "name"].map(Column.parse)
    own = [c.name for c in weighty if c.name in varied and c.name not in INDICATORS]
    key = [name for name in KEY_RATIOS if name in varied][:RATIOS_SHOWN]
    return key + own[: max(OWN_SHOWN, RATIOS_SHOWN - len(key))]


def _ratios(
    values: pd.DataFrame, columns: list[str], peers: Peers, words: Words
) -> dict[str, list[list[Any]]]:
    """By firm, for each column: its value, the peer median, and its percentile among the peers."""
    tables = [
        pd.DataFrame(
            {
                "value": words.values(name, values[name]),
                "median": words.values(name, peers.median(values[name])),
                "percentile": peers.percentile(values[name]).round(2),
            }
        )
        for name in columns
    ]
    stacked = pd.concat(tables) if tables else pd.DataFrame()
    return _by_firm(stacked.index.to_series(), stacked)


def _history(watchlist: pd.DataFrame, past: pd.DataFrame | None) -> dict[str, list[list[Any]]]:
    """By firm, the risk shown in each fiscal year."""
    now = watchlist[[*KEY, "risk"]]
    before = now.assign(fiscal_year=now["fiscal_year"] - 1, risk=watchlist["previous_risk"])
    earlier = [] if past is None else [past.rename(columns={"probability": "risk"})[now.columns]]
    table = pd.concat([now, before, *earlier]).dropna().drop_duplicates(KEY).sort_values(KEY)
    table = table[table["fiscal_year"] > table["fiscal_year"].max() - YEARS_SHOWN]
    points = table[["fiscal_year"]].assign(**_with_text(table["risk"]))
    return _by_firm(table["firm_id"], points)


def _with_text(risk: pd.Series) -> dict[str, pd.Series]:
    return {"risk": risk.round(6), "text": risk.map(chance)}


def firm_views(tables: Mapping[str, Any], words: Words) -> dict[str, Any]:
    """``firms`` has a record for each row of the watchlist. The other keys name their parts."""
    watchlist, drivers = tables["watchlist"], tables["drivers"]
    ranked = tables["forecasts"][KEY]
    values = ranked.merge(tables["list_indicators"], how="left").set_index("firm_id")
    columns = _ratio_columns(values.drop(columns="fiscal_year"), tables["importance"])
    peers = Peers(values.index, tables["firms"])
    horizons = list(watchlist.filter(regex=r"^(within|hazard)_"))
    contributions = tables["contributions"].droplevel("fiscal_year")
    groups = by_group(contributions, words.groups(contributions)).round(2)
    ids = watchlist["firm_id"]
    table = watchlist[[*_TEXT, "rank", "alert"]].assign(
        **_with_text(watchlist["risk"]),
        previous=watchlist["previous_risk"].map(chance),
        change=watchlist["change"].round(6),
        percentile=np.floor(100 * watchlist["peer_percentile"] + 1e-9).astype(int),
        own_peers=ids.map(peers.industry.notna()),
        reason=watchlist["reason_1"],
        start=ids.map(expit(contributions[BASELINE])).map(chance),
        groups=groups.loc[ids].to_numpy().tolist(),
    )
    parts = drivers[["name", "value", "peer_median"]].assign(size=drivers["contribution"].round(3))
    by_horizon = watchlist.melt("firm_id", horizons)
    lists = {
        "horizons": _by_firm(by_horizon["firm_id"], pd.DataFrame(_with_text(by_horizon["value"]))),
        "history": _history(watchlist, tables.get("shown_rankings")),
        "drivers": _by_firm(drivers["firm_id"], parts),
        "ratios": _ratios(values, columns, peers, words),
    }
    return {
        "fields": [*table.columns, *lists],
        "firms": [
            [*row, *(by_firm[firm] for by_firm in lists.values())]
            for firm, row in zip(ids, _plain(table), strict=True)
        ],
        "horizons": [int(ranked["fiscal_year"].iloc[0]) + int(name[-2]) for name in horizons],
        "groups": [words.group(name) for name in groups],
        "ratios": [words.name(name) for name in columns],
    }
