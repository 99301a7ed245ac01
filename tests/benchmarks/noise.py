"""How often the tests of a variable are fooled by noise, on the demo market.

python -m tests.benchmarks.noise [how many variables]
"""

import logging
import sys
from collections import Counter
from tempfile import TemporaryDirectory

import numpy as np

from forewarn.evaluation.store import FitStore
from forewarn.features.imputer import PanelImputer
from forewarn.panel.labels import label
from forewarn.research.ablation import ablate
from forewarn.research.config import AblationConfig, RegressionConfig
from forewarn.research.regression import regress
from forewarn.tables import KEY
from forewarn.watchlist.training import Trainer
from tests.in_memory import compute, demo_market, parameters

# By this many standard deviations, the planted variable is higher before an event.
SHIFT = 1.5


def main(count=40):
    logging.disable(logging.INFO)
    market = demo_market()
    names = ["outcomes", "folds", "panel", "target", "statuses", "further_targets"]
    made = compute(names, market, horizons=2, backtest={"first_year": 2019})
    panel, outcomes = made["panel"], made["outcomes"]
    event = panel[KEY].merge(outcomes[KEY].assign(y=label(outcomes, 2)), how="left")["y"].fillna(0)
    findings, rejections = Counter(), Counter()
    with TemporaryDirectory() as folder:
        # The side without the variable is the same each time, and comes from the store.
        store = FitStore(folder)
        trainer = Trainer(PanelImputer(), made["statuses"], made["further_targets"], store)
        for seed in range(int(count) + 1):
            values = np.random.default_rng(seed).normal(size=len(panel))
            values += SHIFT * event.to_numpy() * (seed == 0)
            data = {"outcomes": outcomes, "firms": market.firms, "provenance": made["target"]}
            data["tables"] = {"financial": panel.assign(x=values)}
            fitting = {"models": parameters().models, "trainer": trainer, "folds": made["folds"]}
            found = ablate(AblationConfig(variables="x"), **data, **fitting)
            fitted = regress(RegressionConfig(variables="x"), **data)
            print("noise" if seed else "planted", found.verdict, flush=True)
            if seed:
                (test,) = found.tests.itertuples()
                findings[test.finding] += 1
                auc = found.differences.set_index("measure").loc["auc"]
                rejections["AUC interval"] += int(auc["low"] > 0 or auc["high"] < 0)
                rejections["DeLong"] += int(test.p < 0.05)
                rejections["regression"] += int(fitted.fits["joint_p"].iloc[-1] < 0.05)
    print(f"Of {count} noise variables: {dict(findings)}. Rejected at 5%: {dict(rejections)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
