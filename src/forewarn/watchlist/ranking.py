"""The watchlist's ranking: from hazards to one risk, and which model's risk is shown each year."""

from collections.abc import Collection, Sequence

import pandas as pd
from sklearn.metrics import average_precision_score

from forewarn.evaluation.folds import REST_OF_YEAR, headline
from forewarn.tables import KEY
from forewarn.watchlist.forecaster import BLEND, blend

# On fewer events than this, which model did best is mostly luck.
MIN_RECORD = 30


def ranking_horizons(horizons: Collection[int], st_event: bool) -> list[int]:
    """The hazards that make up the risk: from the scoring date to the end of t + 2, if fitted."""
    if {REST_OF_YEAR, 2} <= set(horizons):
        return [REST_OF_YEAR, 2]
    lead = headline(list(horizons), st_event)
    return [REST_OF_YEAR if lead == 1 and REST_OF_YEAR in horizons else lead]


def cumulative(hazards: pd.DataFrame) -> pd.DataFrame:
    """The chance of distress by the end of each column's year.

    >>> cumulative(pd.DataFrame([[0.5, 0.5]])).to_numpy().tolist()
    [[0.5, 0.75]]
    """
    return 1 - (1 - hazards).cumprod(axis=1, skipna=False)


def with_blend(scores: pd.DataFrame, members: Sequence[str]) -> pd.DataFrame:
    """The scores, and the blend of the members if there are several. All share their rows."""
    if len(members) < 2:
        return scores
    parts = [scores[scores["model"] == name] for name in members]
    probability = blend([part["probability"].to_numpy() for part in parts])
    blended = parts[0].assign(model=BLEND, probability=probability)
    return pd.concat([scores, blended], ignore_index=True)


def rankings(scores: pd.DataFrame, st_event: bool) -> pd.DataFrame:
    """Each model's risk for the firms that a watchlist would rank, and how it turned out.

    The result has the columns of ``scores``. ``horizon`` is the last year that the risk covers.
    """
    parts = ranking_horizons(set(scores["horizon"]), st_event)
    ranked = scores[~scores["apart"] & scores["horizon"].isin(parts)]
    # Random folds score a row once per repeat.
    ranked = ranked.assign(repeat=ranked.groupby(["model", *KEY, "horizon"]).cumcount())
    by_row = ranked.set_index(["model", *KEY, "repeat"])
    first, table = (by_row[by_row["horizon"] == h] for h in (parts[0], parts[-1]))
    if len(parts) > 1:
        first = first.reindex(table.index)
        hazards = pd.concat([first["probability"], table["probability"]], axis=1)
        # While the second year is open, first-year events alone would be the only labels.
        closed = table["label"].notna().groupby("fiscal_year").transform("any")
        # The first year settles it for a firm that was designated in it, or left: an alert on a
        # firm that left without an event did not come true.
        label = table["label"].fillna(first["label"].where(closed))
        table = table.assign(probability=cumulative(hazards).iloc[:, -1], label=label)
    table = table.assign(horizon=max(parts[-1], 1)).dropna(subset="probability")
    return table.reset_index().drop(columns="repeat")


def best_before(ranked: pd.DataFrame, candidates: Sequence[str], year: int) -> str:
    """The candidate with the highest average precision on outcomes known by the end of ``year``.

    It is the first one in a tie, and until those outcomes hold ``MIN_RECORD`` events.
    """
    known = ranked[ranked["label"].notna() & (ranked["fiscal_year"] + ranked["horizon"] <= year)]
    events = known.loc[known["model"] == candidates[0], "label"].sum()
    if len(candidates) == 1 or events < MIN_RECORD:
        return candidates[0]
    records = dict(list(known.groupby("model")))
    return max(
        candidates,
        key=lambda name: average_precision_score(
            records[name]["label"], records[name]["probability"]
        ),
    )


def as_shown(ranked: pd.DataFrame, candidates: Sequence[str]) -> pd.DataFrame:
    """The ranking that the watchlist would have shown in each year, with the model behind it."""
    leaders = {
        year: best_before(ranked, candidates, year) for year in ranked["fiscal_year"].unique()
    }
    return ranked[ranked["model"] == ranked["fiscal_year"].map(leaders)].reset_index(drop=True)
