"""The counts lead from the files to the panels, with no step left out."""

from forewarn.panel.labels import outcomes
from forewarn.panel.rows import annual_reports, firm_years
from forewarn.panel.sample_selection import NOT_PUBLIC, OWED, sample_selection
from forewarn.sources import read_market
from tests.sources.markets import write

YEARS = [f"{firm},{year}-12-31,1" for firm in range(1, 5) for year in (2017, 2018, 2019)]


def test_every_row_is_accounted_for(tmp_path):
    # Firm 4 lacks its income statement of 2019, and firm 3 publishes that year late.
    extra = ["1,2019-06-30,1", "200001,2019-12-31,1"]
    write(tmp_path, "balance.csv", "Stkcd,Accper,A001000000\n" + "\n".join(YEARS + extra))
    write(tmp_path, "income.csv", "Stkcd,Accper,B002000000\n" + "\n".join(YEARS[:-1]))
    write(tmp_path, "dates.csv", "Stkcd,Accper,Reptyp,Annodt\n3,2019-12-31,4,2020-06-30")
    write(tmp_path, "co.csv", "Stkcd,Listdt\n1,2000\n2,2000\n3,2000\n4,2000")
    write(tmp_path, "st.csv", "Stkcd,Chgtype,Execudt\n2,AB,2019-05-06\n1,AB,2020-12-07")
    market = read_market(tmp_path)
    reports = annual_reports(market.statements, market.ratios)
    rows = firm_years(market.firms, reports, market.events, "04-30")
    followed = outcomes(rows, market.firms, market.events, "04-30", 2020, market.unobserved)
    table = sample_selection(market.selection, rows, followed)

    counts = table.groupby("table", sort=False)["rows"].agg(list)
    assert counts["CSMAR FS_Combas"] == [14, 1, 1, 12]
    assert counts["CSMAR FS_Comins"] == [11, 11]
    assert counts["Reports"] == [12 + 11, 11, 1, 11]
    due = table[table["table"] == "Reports due"].set_index("reason")
    assert due["rows"].to_dict() == {"annual reports": 11, NOT_PUBLIC: 1, OWED: 2, "known": 12}
    assert due["step"].tolist() == ["start", "dropped", "added", "result"]
    assert counts["firm-years"] == [12, 1, 11]
    assert counts["T-1 panel"] == [11, 11]
    assert list(counts.index[-8:-4]) == ["Reports", "Reports due", "firm-years", "T-1 panel"]
