"""Letter grades: fixed bands of risk, whether they kept their promise, and how firms moved."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
import pandas as pd
from scipy.special import betainc, betaincinv

from forewarn.evaluation.metrics import repeats
from forewarn.panel.status import FORECAST
from forewarn.tables import KEY

SIGNIFICANCE = 0.05
# Where a firm is, if it has no grade on the next year's list.
FACT, DISTRESSED, GONE = "fact", "distressed", "gone"


def letters(limits: Sequence[float]) -> list[str]:
    return list(ascii_uppercase[: len(limits) + 1])


def grade(risk: pd.Series, limits: Sequence[float]) -> pd.Series:
    """A is the safest. A risk on a limit takes the worse grade.

    >>> grade(pd.Series([0.001, 0.01, 0.5]), [0.01, 0.1]).tolist()
    ['A', 'B', 'C']
    """
    bands = pd.cut(risk, [-np.inf, *limits, np.inf], right=False, labels=letters(limits))
    return bands.astype("str")


def jeffreys_tests(rows: pd.DataFrame, limits: Sequence[float]) -> pd.DataFrame:
    """By grade, the risk ``predicted``, the rate ``observed`` with its interval, and the test.

    The p-value is the Beta(D + 1/2, N - D + 1/2) distribution at the predicted risk. A small one
    says that the risk was understated.
    """
    grades = rows.groupby(grade(rows["probability"], limits).rename("grade"))
    table = grades.agg(
        rows=("label", "size"), events=("label", "sum"), predicted=("probability", "mean")
    ).astype(float)
    table[["rows", "events"]] /= repeats(rows)
    shape = table["events"] + 0.5, table["rows"] - table["events"] + 0.5
    p_value = betainc(*shape, table["predicted"])
    verdict = np.select(
        [p_value < SIGNIFICANCE, p_value > 1 - SIGNIFICANCE], ["understated", "overstated"], "held"
    )
    return table.assign(
        observed=table["events"] / table["rows"],
        observed_low=betaincinv(*shape, 0.025).where(table["events"] > 0, 0),
        observed_high=betaincinv(*shape, 0.975),
        p_value=p_value,
        verdict=verdict,
    ).reset_index()


def migration(lists: pd.DataFrame, limits: Sequence[float]) -> pd.DataFrame:
    """By grade, the ``rows`` and the share that had each grade on the next year's list.

    ``lists`` holds the ranked firms of successive years, with ``lists_left`` before an event.
    A firm that had failed a test or was overdue is ``FACT`` in place of a grade.
    """
    grades = grade(lists["probability"], limits).where(lists["status"] == FORECAST, FACT)
    graded = lists[KEY].assign(grade=grades)
    following = graded.assign(fiscal_year=graded["fiscal_year"] - 1).rename(columns={"grade": "to"})
    moves = graded.assign(last=lists["lists_left"] == 1).merge(following, on=KEY, how="left")
    moves = moves[moves["fiscal_year"].isin(following["fiscal_year"]) & (moves["grade"] != FACT)]
    to = moves["to"].fillna(moves["last"].map({True: DISTRESSED, False: GONE}))
    places = [*letters(limits), *[FACT] * bool((to == FACT).any()), DISTRESSED, GONE]
    counts = pd.crosstab(moves["grade"], to).reindex(columns=places, fill_value=0)
    table = counts.div(counts.sum(axis=1), axis=0).rename_axis(index="grade", columns=None)
    table.insert(0, "rows", counts.sum(axis=1))
    return table.reset_index()
