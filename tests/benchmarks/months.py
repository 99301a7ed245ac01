"""Accuracy through the year: one model a year, trained in April, against one trained for October.

usage: python -m tests.benchmarks.months ASHARE

Each list is judged on its firms that have a label at horizon 2, for fiscal 2012 to 2019.
"""

import sys

import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import forewarn
from forewarn.parameters import changed
from forewarn.tables import KEY
from forewarn.watchlist.population import public_on

YEARS = range(2012, 2020)
# Years after the fiscal year, and the day. The data dates its reports by their deadlines.
DAYS = [(1, "04-30"), (1, "08-31"), (1, "10-31"), (2, "01-31")]


def lists_of(study, year):
    known = public_on(study.market, pd.Timestamp(f"{year + 1}-04-30"))
    model = forewarn.Study(known, study.parameters, study.recipe).fit("cascade")
    for later, day in DAYS:
        yield model._scoring(study, f"{year + later}-{day}").risks().assign(day=day)


def show(name, rows, score):
    measures = (
        measure(rows["label"], rows[score]) for measure in (roc_auc_score, average_precision_score)
    )
    print(
        f"{name:22} {int(rows['label'].sum()):4} events  "
        + " / ".join(f"{m:.3f}" for m in measures)
    )


def main(folder):
    study = forewarn.load(folder, horizons=2)
    october = forewarn.Study(
        study.market, changed(study.parameters, scoring_date="10-31"), study.recipe
    )
    scores = october.backtest("cascade", 2, YEARS[0], YEARS[-1]).scores
    lists = pd.concat(table for year in YEARS for table in lists_of(study, year)).merge(
        scores, on=KEY
    )
    for day, rows in lists.groupby("day", sort=False):
        show(day, rows, "risk")
    show("10-31, trained for it", lists[lists["day"] == "10-31"], "probability")


if __name__ == "__main__":
    main(sys.argv[1])
