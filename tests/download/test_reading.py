"""The reader understands what the download writes."""

import pandas as pd
import pytest

from forewarn.sources import read_market
from forewarn.tables import DESIGNATED, LEFT


@pytest.mark.parametrize("token", [None, "secret"], ids=["baostock", "tushare"])
def test_a_download_is_a_labelled_market(download, tmp_path, token):
    download(token=token, max_firms=4)
    (tmp_path / ".download" / "downloaded_balance_sheet_000.parquet.partial").write_bytes(b"PAR1")
    market = read_market(tmp_path)

    assert sorted(market.files["file"]) == sorted(path.name for path in tmp_path.glob("[!.]*"))
    assert market.files["layout"].notna().all()
    assert market.provenance.observed_through == (2019 if token else 2021)
    statements = market.statements
    assert statements["firm_id"].value_counts().tolist() == [24] * 4
    items = statements[["total_assets", "net_profit", "operating_cash_flow"]]
    assert (items == [9e8, 3e7, 5e7]).all(axis=None)
    firms = market.firms.set_index("firm_id").loc[statements["firm_id"].unique()]
    assert firms["labelled"].all()
    assert (firms["listed_on"] == "2015-06-01").all()
    assert market.events.query("firm_id in @firms.index").to_numpy().tolist() == [
        ["000001", pd.Timestamp("2019-05-06"), DESIGNATED],
        ["605050", pd.Timestamp("2020-05-06"), DESIGNATED],
        ["605050", pd.Timestamp("2021-07-01"), LEFT],
    ]
