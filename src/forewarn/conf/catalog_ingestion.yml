_canonical: &canonical
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: canonical}}

raw_files:
  type: forewarn.datasets.InputFolder
  path: ${runtime_params:input_dir,${globals:input_dir}}
  demo_if_empty: {path: data/01_raw}
  metadata: {kedro-viz: {layer: raw}}

firms: {<<: *canonical, filepath: "${_out}/02_intermediate/firms.parquet"}
statements: {<<: *canonical, filepath: "${_out}/02_intermediate/statements.parquet"}
ratios: {<<: *canonical, filepath: "${_out}/02_intermediate/ratios.parquet"}
events: {<<: *canonical, filepath: "${_out}/02_intermediate/events.parquet"}
documents: {<<: *canonical, filepath: "${_out}/02_intermediate/documents.parquet"}
unobserved: {<<: *canonical, filepath: "${_out}/02_intermediate/unobserved.parquet"}
names: {<<: *canonical, filepath: "${_out}/02_intermediate/names.parquet"}
prices: {<<: *canonical, filepath: "${_out}/02_intermediate/prices.parquet"}
announcements: {<<: *canonical, filepath: "${_out}/02_intermediate/announcements.parquet"}
signals: {<<: *canonical, filepath: "${_out}/02_intermediate/signals.parquet"}
files: {<<: *canonical, filepath: "${_out}/02_intermediate/files.parquet"}
rows_read: {<<: *canonical, filepath: "${_out}/02_intermediate/rows_read.parquet"}
provenance: {<<: *canonical, filepath: "${_out}/02_intermediate/provenance.json", type: forewarn.datasets.ProvenanceDataset}
