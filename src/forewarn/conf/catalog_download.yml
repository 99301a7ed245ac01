_canonical: &canonical
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: canonical}}

download_log: {<<: *canonical, filepath: "${_out}/02_intermediate/download_log.parquet"}
