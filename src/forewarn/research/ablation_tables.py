"""An ablation in words and tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from forewarn.columns import TEXT, Column
from forewarn.evaluation.metrics import AlertConfig
from forewarn.exhibits import Exhibit
from forewarn.features.text.features import TOKENS_COLUMN
from forewarn.reporting.config import Language
from forewarn.reporting.words import Words, percent
from forewarn.research.booklet import Booklet
from forewarn.research.booklet.layout import GROUP, figure
from forewarn.research.config import AblationConfig
from forewarn.research.description import listed, no_forecast, panel_name, source_notes
from forewarn.research.matching import Matching
from forewarn.research.paired import MEASURES, with_interval
from forewarn.research.variables import Tables, values_of
from forewarn.tables import KEY, Provenance

_INTERVAL = ["difference", "low", "high"]


def ablation_booklet(
    exhibits: Sequence[Exhibit], tests: pd.DataFrame, provenance: Provenance, language: Language
) -> Booklet:
    """The verdicts come first."""
    words = Words(language)
    notes = [*tests["verdict"], words("ablation_reading"), *source_notes(provenance, words)]
    return Booklet(words("ablation_booklet"), exhibits, notes, provenance.simulated, language)


def _places(measure: str) -> int:
    """With rare events, a Brier score is small throughout."""
    return 5 if measure == "brier" else 3


@dataclass(frozen=True)
class AblationTables:
    """Writes up what ``ablate`` computes. The gaps of the ``telling`` foretell the event."""

    config: AblationConfig
    variables: Sequence[Column]
    telling: Sequence[Column]
    provenance: Provenance
    alerts: AlertConfig
    matching: Matching | None
    words: Words

    @staticmethod
    def _column(variable: Column) -> str:
        return TOKENS_COLUMN if variable.feature_set == TEXT else str(variable)

    def _subject(self) -> str:
        if len(self.variables) == 1:
            return self.words.name(self._column(self.variables[0]))
        names = " + ".join(map(self.words.group, self.config.variables))
        return self.words("ablation_several", names=names, count=len(self.variables))

    def _panel(self, horizon: int) -> str:
        name = self.words.phrase(panel_name(horizon, self.provenance))
        if no_forecast(horizon, self.provenance):
            name = self.words("thesis_panel_no_forecast", panel=name)
        return name

    def verdicts(self, differences: pd.DataFrame, tests: pd.DataFrame) -> list[str]:
        """A sentence for each row of ``tests``."""
        gaps = differences.set_index(["model", "horizon", "measure"])[_INTERVAL]
        sentences = []
        for test in tests.itertuples():
            panel = self._panel(test.horizon)
            claim = self.words(
                f"ablation_{test.finding}",
                variables=self._subject(),
                model=self.words.known("model", test.model),
                panel=self.matching.titled(panel, self.words) if self.matching else panel,
            )
            figures = {
                m: with_interval(list(gaps.loc[test.model, test.horizon, m])) for m in MEASURES
            }
            counts = {"events": test.events, "seeds": self.config.seeds}
            sentences.append(self.words("ablation_verdict", claim=claim, **figures, **counts))
        return sentences

    def _exhibit(self, key: str, rows: pd.DataFrame, columns: dict, *notes: str) -> Exhibit:
        """``columns`` maps keys of the translations to values, to stand after the rows' names."""
        words = self.words
        named = {"model": [words.known("model", name) for name in rows["model"]]}
        if self.provenance.dated:
            named["panel"] = [self._panel(horizon) for horizon in rows["horizon"]]
        table = {
            GROUP.join(words(f"thesis_{part}") for part in heading.split(GROUP)): list(values)
            for heading, values in (named | columns).items()
        }
        title = words(f"ablation_{key}", variables=self._subject())
        title = self.matching.titled(title, words) if self.matching else title
        return Exhibit(title, pd.DataFrame(table), " ".join(notes))

    def _method(self, plan: pd.DataFrame) -> list[str]:
        words, scored = self.words, plan[~plan["training"]].dropna(subset="label")
        years = {"first": scored["fiscal_year"].min(), "last": scored["fiscal_year"].max()}
        notes = [words("ablation_walk" if self.provenance.dated else "ablation_random", **years)]
        notes.append(words("ablation_method", seeds=self.config.seeds))
        if self.alerts.cost_ratio:
            notes.append(words("ablation_above", risk=percent(1 / (1 + self.alerts.cost_ratio))))
        else:
            notes.append(words("ablation_capacity", share=percent(self.alerts.capacity)))
        if self.telling:
            names = listed([self._column(variable) for variable in self.telling], words)
            notes.append(words("ablation_telling_gaps", names=names))
        elif self.config.rows == "known":
            notes.append(words("ablation_known_only"))
        elif (share := scored["known"].mean()) < 0.99:
            notes.append(words("ablation_partly_known", share=percent(share, 0)))
        if self.matching:
            notes.append(self.matching.note(words))
        if len(self.variables) > 1:
            names = listed([self._column(variable) for variable in self.variables], words)
            notes.append(words("ablation_names", names=names))
        return notes

    def _differences(self, rows: pd.DataFrame, plan: pd.DataFrame) -> Exhibit:
        places = [_places(measure) for measure in rows["measure"]]

        def span(low: str, high: str) -> list[str]:
            ends = zip(rows[low], rows[high], places, strict=True)
            return [f"[{figure(a, n, '+')}, {figure(b, n, '+')}]" for a, b, n in ends]

        columns = {"measure": [self.words(f"thesis_{measure}") for measure in rows["measure"]]}
        for name, sign in {"with": "", "without": "", "difference": "+"}.items():
            columns[name] = [figure(v, n, sign) for v, n in zip(rows[name], places, strict=True)]
        columns |= {"interval": span("low", "high"), "seed_range": span("lowest", "highest")}
        return self._exhibit("differences", rows, columns, *self._method(plan))

    def _by_year(self, by_year: pd.DataFrame) -> Exhibit:
        rows = by_year[by_year["measure"] == MEASURES[0]]
        columns = {"year": rows["fiscal_year"].astype(str), "events": rows["events"]}
        for measure in MEASURES:
            gaps = by_year.loc[by_year["measure"] == measure, _INTERVAL].to_numpy()
            columns[f"difference{GROUP}{measure}"] = [
                with_interval(g, _places(measure)) for g in gaps
            ]
        return self._exhibit("by_year", rows, columns, self.words("ablation_by_year_note"))

    def exhibits(
        self,
        differences: pd.DataFrame,
        by_year: pd.DataFrame,
        tests: pd.DataFrame,
        plan: pd.DataFrame,
    ) -> list[Exhibit]:
        """The differences, DeLong's test, and the differences by year."""
        columns = dict(tests[["rows", "events", "auc_gain", "z", "p", "clustered_p"]].items())
        shown = [
            self._differences(differences, plan),
            self._exhibit("delong", tests, columns, self.words("ablation_delong_note")),
        ]
        return [*shown, self._by_year(by_year)] if self.provenance.dated else shown

    def balance(self, folds: pd.DataFrame, plan: pd.DataFrame, tables: Tables) -> list[Exhibit]:
        """For a matched sample, each horizon's scored rows before and after matching."""
        if self.matching is None:
            return []
        shown = []
        for horizon, matched in plan[~plan["training"]].groupby("horizon"):
            scored = folds["fold"].isin(matched["fold"]) & ~folds["training"]
            rows = folds[scored & (folds["horizon"] == horizon)].dropna(subset="label")
            rows = rows.drop_duplicates(KEY)
            values = values_of(self.variables, rows, tables)
            index = rows.index.intersection(matched.index)
            shown.append(
                self.matching.balance(self._panel(horizon), rows, index, values, self.words)
            )
        return shown
