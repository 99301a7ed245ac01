_reporting: &reporting
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

metrics: {<<: *reporting, filepath: "${_out}/08_reporting/metrics.parquet"}
watchlist: {<<: *reporting, filepath: "${_out}/08_reporting/watchlist.parquet"}
watchlist_csv: {<<: *reporting, filepath: "${_out}/08_reporting/watchlist.csv", type: forewarn.datasets.FileDataset}
