"""Which rows and terms a regression takes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from forewarn.columns import FINANCIAL, TEXT, Column
from forewarn.errors import ForewarnError
from forewarn.indicators import Indicator
from forewarn.reporting.words import Words
from forewarn.research.config import RegressionConfig
from forewarn.research.logit import CONSTANT, ClusteredLogit, Separated, repeated_terms
from forewarn.research.matching import Matching
from forewarn.research.variables import Tables, choose_variables
from forewarn.tables import KEY

USUAL_CONTROLS = ("size", "debt_ratio", "roa", "current_ratio", "asset_turnover")
MIN_EVENTS = 10
MAX_CATEGORIES = 30

# The roles of a term. Of two terms that repeat each other, that of the later role is omitted.
_ROLES = YEAR, INDUSTRY, DURATION, CONTROL, VARIABLE = (
    "year",
    "industry",
    "duration",
    "control",
    "variable",
)


def choose_roles(
    config: RegressionConfig, tables: Tables, indicators: Mapping[str, Indicator]
) -> dict[Column, str]:
    """The variables, then the controls. One that is named as both is a variable."""
    variables = choose_variables(config.variables, tables, indicators, "regression.variables")
    names = config.controls
    if names is None:
        known = tables[FINANCIAL].filter(USUAL_CONTROLS).notna().mean()
        names = list(known.index[known >= 0.5])
    controls = choose_variables(names, tables, indicators, "regression.controls")
    if any(column.feature_set == TEXT for column in (*variables, *controls)):
        raise ForewarnError(
            "The text set is a vocabulary, which a regression cannot take. Name `sentiment` or "
            "one of its measures, or test the text with --pipeline=ablation."
        )
    roles = dict.fromkeys(variables, VARIABLE)
    return roles | {column: CONTROL for column in controls if column not in roles}


def context_of(
    config: RegressionConfig,
    outcomes: pd.DataFrame,
    tables: Tables,
    firms: pd.DataFrame,
    dated: bool,
) -> pd.DataFrame:
    """Each row's year and industry, as far as they are effects, and a hazard's duration."""
    industry = outcomes["firm_id"].map(firms.set_index("firm_id")["industry"])
    present = {YEAR: dated, INDUSTRY: industry.notna().any()}
    effects = (
        [name for name in present if present[name]] if config.effects is None else config.effects
    )
    if absent := [name for name in effects if not present[name]]:
        raise ForewarnError(f"The data gives no {absent[0]}. Take it out of regression.effects.")
    year = outcomes["fiscal_year"]
    context = pd.DataFrame({YEAR: year.astype("str"), INDUSTRY: industry.fillna("").astype("str")})
    context = context[[name for name in present if name in effects]]
    if config.model == "hazard":
        if not dated:
            raise ForewarnError("A hazard needs firms and years. Set regression.model to logit.")
        seen = year - year.groupby(outcomes["firm_id"]).transform("min")
        age = outcomes[KEY].merge(tables[FINANCIAL].reindex(columns=[*KEY, "age"]), how="left")
        context[DURATION] = np.log1p(age["age"].astype(float).fillna(seen))
    return context


def _with_both_outcomes(values: pd.DataFrame, labels: pd.Series) -> tuple[pd.Index, list[str]]:
    """The rows left, and the columns to blame, once no flag or category decides the outcome.

    Such a category's coefficient would be infinite, and its rows say nothing of the others.
    """
    numbers = values.select_dtypes("number")
    grouping = values.columns.difference(numbers.columns[numbers.nunique() > 2], sort=False)
    blamed: list[str] = []
    while True:
        before = len(labels)
        for column in grouping:
            mixed = labels.groupby(values[column]).transform("nunique") > 1
            if not mixed.all():
                labels, blamed = labels[mixed], [*blamed, column]
        if len(labels) == before:
            return labels.index, list(dict.fromkeys(blamed))


class RegressionSample:
    """One horizon's rows, which all columns of its table share, and their terms.

    ``notes`` say what was left out and why. ``about`` describes each column of ``terms``.
    """

    def __init__(
        self,
        name: str,
        rows: pd.DataFrame,
        values: pd.DataFrame,
        roles: Mapping[str, str],
        matching: Matching | None,
        words: Words,
    ) -> None:
        self.name, self._roles, self._words = name, roles, words
        self.notes, self.balance = [], []
        complete = rows[values.notna().all(axis=1)]
        if len(complete) < len(rows):
            gaps = {"rows": len(rows) - len(complete), "name": self.label(values.count().idxmin())}
            self.notes.append(words("regression_incomplete", **gaps))
        self.rows = self._enough(complete)
        if matching:
            self.rows = self._enough(matching.sample(complete))
            shown = values.loc[complete.index].drop(columns=DURATION, errors="ignore")
            self.balance = [matching.balance(name, complete, self.rows.index, shown, words)]
            self.notes += [matching.note(words), words("regression_matched")]
        index, blamed = _with_both_outcomes(values.loc[self.rows.index], self.rows["label"])
        if blamed:
            dropped = {"rows": len(self.rows) - len(index), "names": self._listed(blamed)}
            self.notes.append(words("regression_one_outcome", **dropped))
        self.rows, self.values = self._enough(self.rows.loc[index]), values.loc[index]
        self._make_terms()

    def label(self, column: str) -> str:
        is_context = column in (YEAR, INDUSTRY, DURATION, CONSTANT)
        return self._words(f"regression_{column}") if is_context else self._words.name(column)

    def _listed(self, columns: Sequence[str]) -> str:
        return self._words.joined(map(self.label, columns))

    def _refusal(self, problem: str) -> ForewarnError:
        return ForewarnError(" ".join([f"At {self.name}, {problem}", *self.notes]))

    def _enough(self, rows: pd.DataFrame) -> pd.DataFrame:
        events = int(rows["label"].sum())
        if min(events, len(rows) - events) < MIN_EVENTS or rows["firm_id"].nunique() < MIN_EVENTS:
            raise self._refusal(
                f"the regression is left with {len(rows):,} rows and {events} events, and needs "
                f"{MIN_EVENTS} firms and {MIN_EVENTS} rows of each outcome. Name other variables "
                "or fewer controls."
            )
        return rows

    def _make_terms(self) -> None:
        """A category becomes one flag for each value but the commonest."""
        terms, about = {}, []
        for column, values in self.values.items():
            role, name, title = self._roles[column], Column.parse(column).name, self.label(column)
            levels = [None] if values.dtype.kind == "f" else values.value_counts().index[1:]
            if role in (VARIABLE, CONTROL) and len(levels) >= MAX_CATEGORIES:
                raise self._refusal(
                    f"{name} is text with {len(levels) + 1} values, and a category may have "
                    f"{MAX_CATEGORIES}. Leave it out, or give it as a number."
                )
            for level in levels:
                suffix = "" if level is None else f" = {level}"
                terms[column + suffix] = values if level is None else (values == level) * 1.0
                about.append((column, role, name + suffix, title + suffix))
        self.terms = pd.DataFrame(terms, self.rows.index)
        self.about = pd.DataFrame(about, list(terms), ["source", "role", "term", "title"])
        order = self.about["role"].map(_ROLES.index).sort_values(kind="stable").index
        omitted = self.about.loc[repeated_terms(self.terms[order])]
        self.about = self.about.drop(omitted.index)
        if titles := list(omitted.loc[~omitted["role"].isin([YEAR, INDUSTRY]), "title"]):
            self.notes.append(self._words("regression_omitted", names=self._words.joined(titles)))
        if VARIABLE not in set(self.about["role"]):
            raise self._refusal(
                "no variable is left to test. Name others, or change regression.controls or "
                "regression.effects."
            )

    def fit(self, roles: set[str]) -> tuple[pd.DataFrame, dict[str, float]]:
        """One column of the table: its coefficients by term, and its figures as a whole."""
        about, rows = self.about[self.about["role"].isin([*roles, DURATION])], self.rows
        try:
            model = ClusteredLogit(self.terms[about.index], rows["label"], rows["firm_id"])
        except Separated as error:
            raise self._refusal(
                f"{about.loc[str(error), 'term']} parts the outcomes perfectly, alone or with "
                "other terms, so no estimate exists. Check that it does not give the outcome "
                "away, or name fewer variables or regression.effects."
            ) from None
        shown = about[~about["role"].isin([YEAR, INDUSTRY])]
        table = pd.concat([shown, model.coefficients().loc[[*shown.index, CONSTANT]]], axis=1)
        table.loc[CONSTANT, ["role", "term", "title"]] = CONSTANT, CONSTANT, self.label(CONSTANT)
        if len(shown):
            sources = shown["source"]
            siblings = {term: list(sources.index[sources == sources[term]]) for term in shown.index}
            table = table.join(model.marginal_effects(siblings))
        tested = list(about.index[about["role"] == VARIABLE])
        return table, {
            "rows": len(rows),
            "events": int(rows["label"].sum()),
            "firms": rows["firm_id"].nunique(),
            "log_likelihood": model.log_likelihood,
            "pseudo_r2": model.pseudo_r2,
            "joint_p": model.joint_p(tested) if tested else np.nan,
        }
