_reporting: &reporting
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
_file: &file
  type: forewarn.datasets.FileDataset
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

edition: {<<: *reporting, filepath: "${_out}/08_reporting/edition.parquet"}
population: {<<: *reporting, filepath: "${_out}/08_reporting/population.parquet"}
portfolio: {<<: *reporting, filepath: "${_out}/08_reporting/portfolio.parquet"}
forecasts: {<<: *reporting, filepath: "${_out}/08_reporting/forecasts.parquet"}
contributions: {<<: *reporting, filepath: "${_out}/08_reporting/contributions.parquet"}
model_inputs: {<<: *reporting, filepath: "${_out}/08_reporting/model_inputs.parquet"}
drivers: {<<: *reporting, filepath: "${_out}/08_reporting/drivers.parquet"}
importance: {<<: *reporting, filepath: "${_out}/08_reporting/importance.parquet"}
drift: {<<: *reporting, filepath: "${_out}/08_reporting/drift.parquet"}
watchlist: {<<: *reporting, filepath: "${_out}/08_reporting/watchlist.parquet"}
set_apart: {<<: *reporting, filepath: "${_out}/08_reporting/set_apart.parquet"}
list_indicators: {<<: *reporting, filepath: "${_out}/08_reporting/list_indicators.parquet"}
past_lists: {<<: *reporting, filepath: "${_out}/08_reporting/past_lists.parquet"}
market_list: {<<: *reporting, filepath: "${_out}/08_reporting/market_list.parquet"}
notices: {<<: *reporting, filepath: "${_out}/08_reporting/notices.parquet"}
last_list: {<<: *reporting, filepath: "${_out}/08_reporting/last_list.parquet"}
changes: {<<: *reporting, filepath: "${_out}/08_reporting/changes.parquet"}
what_if: {<<: *reporting, filepath: "${_out}/08_reporting/what_if.parquet"}
changes_csv: {<<: *file, filepath: "${_out}/08_reporting/changes.csv"}
what_if_csv: {<<: *file, filepath: "${_out}/08_reporting/what_if.csv"}
watchlist_csv: {<<: *file, filepath: "${_out}/08_reporting/watchlist.csv"}
set_apart_csv: {<<: *file, filepath: "${_out}/08_reporting/set_apart.csv"}
watchlist_xlsx: {<<: *file, filepath: "${_out}/08_reporting/watchlist.xlsx"}
