"""Some firms' risk, tests and reasons before and after changes to their statements."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forewarn.evaluation.metrics import AlertConfig
from forewarn.indicators.reports import PublicReports
from forewarn.reporting import reasons
from forewarn.reporting.config import Language
from forewarn.reporting.watchlist import Listing
from forewarn.reporting.words import in_yuan
from forewarn.tables import KEY
from forewarn.watchlist.scoring import Scoring
from forewarn.watchlist.what_if import Change, with_changes

AMOUNTS = ["revenue", "net_profit", "equity", "total_assets"]
_STANDING = ["risk", "grade", "alert", "status", "triggers", "warning"]
COLUMNS = ["firm_id", "name", "case", "changes", *AMOUNTS, *_STANDING, *reasons.REASON_COLUMNS]


def _asked(changes: list[Change], firm_id: str, listing: Listing) -> str:
    """A firm's changes, under the names that the user gave them."""
    words = listing.words

    def size(change: Change) -> str:
        # A spreadsheet stores -30% as -0.3.
        if change.relative or abs(change.by) <= 1:
            return words.number(100 * change.by) + "%"
        return words.money(change.by, in_yuan(listing.population))

    own = (change for change in changes if change.firm_id == firm_id)
    return words.joined(f"{c.item} {'+' * (c.by > 0)}{size(c)}" for c in own)


def what_if(
    scoring: Scoring,
    changes: list[Change],
    language: Language,
    grades: Sequence[float],
    alerts: AlertConfig,
) -> pd.DataFrame:
    """Two rows for each changed firm, whose ``case`` is "before" or "after"."""
    if not changes:
        return pd.DataFrame(columns=COLUMNS)
    firm_ids = list(dict.fromkeys(change.firm_id for change in changes))
    changed = with_changes(scoring.view.market, scoring.rows, changes)
    after = Scoring(scoring.view.again(changed, scoring.day.date()))
    cases = []
    for case, scored in {"before": scoring, "after": after}.items():
        listing = Listing.of(scored, language)
        statements = scored.view.market.statements
        own = statements[statements["firm_id"].isin(firm_ids)]
        risks = scored.risks()
        table = listing.rank(risks.assign(previous_risk=np.nan), grades, alerts)
        table = table.set_index("firm_id").loc[firm_ids].reset_index()
        # Under K-means labels, a change can put a firm in the warning cluster, and off the list.
        if ranked := table.loc[table["risk"].notna(), "firm_id"].tolist():
            market = scored.inputs, risks.set_index(KEY)["risk"]
            drivers = listing.drivers(scored.contributions(ranked), *market, own)
            table = table.join(reasons.main_reasons(drivers), on="firm_id")
        amounts = PublicReports(own, table.assign(scored_on=scored.day)).annual[AMOUNTS]
        cases.append(table.assign(case=case, **amounts).reindex(columns=COLUMNS))
    cases[-1]["changes"] = [_asked(changes, firm_id, listing) for firm_id in firm_ids]
    return pd.concat(cases).astype({"changes": "str"}).sort_index(kind="stable", ignore_index=True)
