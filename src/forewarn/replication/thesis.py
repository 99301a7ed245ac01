"""The tables that describe a sample, before any model."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

from forewarn.errors import ForewarnError
from forewarn.exhibits import Exhibit
from forewarn.features.inputs import select
from forewarn.indicators import Indicator
from forewarn.replication.config import ReplicateConfig
from forewarn.replication.results import GROUP
from forewarn.tables import KEY

MAX_CORRELATED = 100


def clustered_difference(
    values: pd.Series, event: pd.Series, firms: pd.Series
) -> tuple[float, float]:
    """The t and p of the difference in means, with errors clustered by firm as Stata's are.

    A firm's years are not independent, so a plain t-test would overstate the evidence.
    """
    by_outcome = values.groupby(event)
    sign = np.where(event == 1, 1, -1)
    influence = sign * (values - by_outcome.transform("mean")) / by_outcome.transform("size")
    by_firm, n = influence.groupby(firms).sum(), len(values)
    if len(by_firm) < 2 or n < 3 or not by_firm.any():
        return np.nan, np.nan
    variance = (by_firm**2).sum() * len(by_firm) / (len(by_firm) - 1) * (n - 1) / (n - 2)
    t = by_outcome.mean().diff().iloc[-1] / np.sqrt(variance)
    return t, 2 * stats.t.sf(abs(t), len(by_firm) - 1)


def _stars(p: float) -> str:
    return "*" * sum(p < level for level in (0.1, 0.05, 0.01))


class Description:
    """The chosen variables of one horizon's labelled rows, winsorised."""

    def __init__(
        self,
        name: str,
        panel: pd.DataFrame,
        known: Mapping[str, Indicator],
        config: ReplicateConfig,
    ) -> None:
        self._name, self._panel, self._known = name, panel, known
        numbers = panel.drop(columns=[*KEY, "horizon", "label"]).select_dtypes("number")
        # The panel leaves out indicators that the data lacks, and naming one is no mistake.
        chosen = select(config.variables, numbers.columns.union(known, sort=False), known)
        values = numbers[numbers.columns.intersection(chosen)].astype(float)
        values = values.loc[:, values.nunique() > 1]
        if values.columns.empty:
            raise ForewarnError(
                f"The data has none of {', '.join(config.variables)} to describe at {name}. Choose "
                "others in replicate.variables; docs/indicators.md lists them."
            )
        low, high = (values.quantile(q) for q in (config.winsorise, 1 - config.winsorise))
        # Winsorising would wipe out a rare flag.
        spared = (values.nunique() == 2) | (low == high)
        self._values = values.clip(low.mask(spared, -np.inf), high.mask(spared, np.inf), axis=1)
        self._labels = [known[c].english if c in known else c for c in values]
        self._note = f"The {len(panel):,} labelled firm-years of {name}. Nothing is imputed."
        if config.winsorise:
            self._note += f" Winsorised at {100 * config.winsorise:g}% in each tail, except flags."

    def variables(self) -> Exhibit:
        fields = {"Chinese": "chinese", "Formula": "formula", "CSMAR code": "csmar_code"}
        table = pd.DataFrame({"Variable": self._labels, "Id": list(self._values)})
        for heading, field in fields.items():
            table[heading] = [getattr(self._known.get(c), field, None) for c in self._values]
        note = "Where the data has a vendor's figure, it takes the place of the formula."
        return Exhibit("Variables", table.dropna(axis=1, how="all"), note)

    def events_by_year(self) -> Exhibit:
        counts = self._panel.groupby("fiscal_year")["label"]
        table = counts.agg(Firms="size", Events="sum", Share="mean")
        table = table.rename(index=str).rename_axis("Fiscal year").reset_index()
        return Exhibit(
            f"Events by year, {self._name}", table, "By the fiscal year of the accounts."
        )

    def statistics(self) -> Exhibit:
        values = self._values
        table = {"N": values.count(), "Mean": values.mean(), "SD": values.std()}
        quantiles = {"Min": 0, "P25": 0.25, "Median": 0.5, "P75": 0.75, "Max": 1}
        table |= {heading: values.quantile(q) for heading, q in quantiles.items()}
        table = {"Variable": self._labels} | table
        return Exhibit("Descriptive statistics", pd.DataFrame(table), self._note)

    def correlations(self) -> Exhibit:
        values = self._values.iloc[:, :MAX_CORRELATED]
        numbers = [f"({n + 1})" for n in range(values.shape[1])]
        below = np.tri(len(numbers), dtype=bool)
        matrix = np.where(below, values.corr(), values.rank().corr())
        table = pd.DataFrame(matrix.round(2), columns=numbers)
        table.insert(
            0, "Variable", [" ".join(pair) for pair in zip(numbers, self._labels, strict=False)]
        )
        note = (
            "Pearson below the diagonal and Spearman above, on the rows that have both variables. "
            "Each variable is ranked once, over all its rows."
        )
        if self._values.shape[1] > MAX_CORRELATED:
            note += f" The first {MAX_CORRELATED} variables; replicate.variables chooses others."
        return Exhibit("Correlations", table, f"{note} {self._note}")

    def _difference(self, values: pd.Series, event_name: str) -> dict[str, float | str]:
        rows = self._panel.loc[values.index]
        groups = {event_name: values[rows["label"] == 1], "Healthy": values[rows["label"] == 0]}
        cells: dict[str, float | str] = {}
        for name, own in groups.items():
            figures = {"N": len(own), "Mean": own.mean(), "Median": own.median()}
            cells |= {name + GROUP + heading: value for heading, value in figures.items()}
        if all(map(len, groups.values())):
            t, p = clustered_difference(values, rows["label"], rows["firm_id"])
            gap = groups[event_name].mean() - groups["Healthy"].mean()
            tests = {"Means": gap, "t": round(t, 2), "p": p, "Level": _stars(p)}
            tests["Rank-sum p"] = stats.mannwhitneyu(*groups.values()).pvalue
            cells |= {f"Difference{GROUP}{heading}": value for heading, value in tests.items()}
        return cells

    def differences(self, event_name: str) -> Exhibit:
        rows = [
            {"Variable": label} | self._difference(values.dropna(), event_name)
            for label, (_, values) in zip(self._labels, self._values.items(), strict=True)
        ]
        note = (
            "The t-test clusters by firm; *, ** and *** mark p below 0.1, 0.05 and 0.01. The "
            f"Mann-Whitney rank-sum test takes rows as independent. {self._note}"
        )
        return Exhibit(f"{event_name} against healthy, {self._name}", pd.DataFrame(rows), note)
