"""The simulated exchange, which designates, restores and delists firms."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.rules import TESTS, Rule, failed_tests, limits_in_force
from forewarn.sources.simulation.income import Items

# CSMAR's letters for a firm's state.
NORMAL, ST, STAR_ST, DELISTED = "A", "B", "D", "X"
# These bring the plain ST mark, and no risk of delisting.
LESSER_TESTS = ["equity_below_par", "three_losses_with_doubt"]
RESTORATION_CHANCE = 0.7
DELISTING_CHANCE = 0.3
MERGER_CHANCE = 0.003
DAY = np.timedelta64(1, "D")


class Exchange:
    """Holds each firm's state, and changes it at most once a calendar year."""

    def __init__(
        self, firms: pd.DataFrame, rules: Sequence[Rule], rng: np.random.Generator
    ) -> None:
        self.firms = firms
        self.rng = rng
        self.rules = rules
        self._reports: dict[int, pd.DataFrame] = {}
        self.state = np.full(len(firms), NORMAL)

    def review(self, year: int, report: pd.DataFrame, closing: bool) -> Items:
        """The events of ``year + 1``, given every firm's annual report for ``year``.

        The ``closing`` year has a surprise in December, from which a reader of the events can
        tell that the year is complete.
        """
        limits = limits_in_force(self.rules, self.firms["board"], year)
        tests = self._failed_tests(limits, year, report)
        failed, ruled = tests.any(axis=1).to_numpy(), (limits > 0).any(axis=1).to_numpy()
        grave = tests.drop(columns=LESSER_TESTS).any(axis=1).to_numpy()
        first_failed = np.array(TESTS)[tests.to_numpy().argmax(axis=1)]
        listed = (self.firms["listed_on"].dt.year <= year).to_numpy()
        normal, warned = listed & (self.state == NORMAL), np.isin(self.state, [ST, STAR_ST])
        exposed = normal & ruled & ~failed
        surprised = exposed & self._happens(expit(-6.3 - 1.0 * report["quality"].to_numpy()))
        any_day = np.datetime64(f"{year + 1}-01-01") + self._days(0, 365)
        if closing and exposed.any():
            last = self.rng.choice(np.flatnonzero(exposed))
            surprised[last], any_day[last] = True, np.datetime64(f"{year + 1}-12-20")
        published = report["published_on"].to_numpy()
        soon, later = published + DAY, published + self._days(10, 90)
        # Who, new state, date and reason. The first outcome that applies to a firm holds.
        outcomes = [
            (normal & grave, STAR_ST, soon, first_failed),
            (normal & failed, ST, soon, first_failed),
            (surprised, ST, any_day, "surprise"),
            (normal & self._happens(MERGER_CHANCE), DELISTED, any_day, "merger"),
            (warned & ~failed & self._happens(RESTORATION_CHANCE), NORMAL, later, "recovery"),
            ((self.state == ST) & grave, STAR_ST, soon, "failed_again"),
            (warned & grave & self._happens(DELISTING_CHANCE), DELISTED, later, "failed_again"),
        ]
        return self._apply(outcomes)

    def _failed_tests(self, limits: pd.DataFrame, year: int, report: pd.DataFrame) -> pd.DataFrame:
        self._reports[year] = report
        unknown = pd.DataFrame(np.nan, report.index, report.columns)
        years_listed = year - self.firms["listed_on"].dt.year
        return failed_tests(limits, lambda k: self._reports.get(year + k, unknown), years_listed)

    def _apply(self, outcomes: list[tuple]) -> Items:
        affected, *choices = zip(*outcomes, strict=True)
        (firm,) = np.any(affected, axis=0).nonzero()
        first = np.argmax(affected, axis=0)[firm]
        after, date, reason = (
            np.stack(np.broadcast_arrays(*options, self.state)[:-1])[first, firm]
            for options in choices
        )
        before, self.state[firm] = self.state[firm], after
        events = {"firm": firm, "before": before, "after": after, "reason": reason}
        return events | {"date": date.astype("datetime64[us]")}

    def _happens(self, chance: float | np.ndarray) -> np.ndarray:
        return self.rng.random(len(self.firms)) < chance

    def _days(self, fewest: int, most: int) -> np.ndarray:
        return self.rng.integers(fewest, most, len(self.firms)) * DAY
