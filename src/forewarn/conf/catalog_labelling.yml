_panel: &panel
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: panels}}
_model: &model
  type: forewarn.datasets.ModelDataset
  versioned: true

outcomes: {<<: *panel, filepath: "${_out}/05_model_input/outcomes.parquet"}
further_targets: {<<: *panel, filepath: "${_out}/05_model_input/further_targets.parquet"}
statuses: {<<: *panel, filepath: "${_out}/05_model_input/statuses.parquet"}
sample_rows: {<<: *panel, filepath: "${_out}/05_model_input/sample_rows.parquet"}
sample_selection: {<<: *panel, filepath: "${_out}/05_model_input/sample_selection.parquet"}
target: {<<: *panel, filepath: "${_out}/05_model_input/target.json", type: forewarn.datasets.ProvenanceDataset}

# These are empty unless labels.source is kmeans.
clusters: {<<: *panel, filepath: "${_out}/05_model_input/clusters.parquet"}
outcome_vintages: {<<: *panel, filepath: "${_out}/05_model_input/outcome_vintages.parquet"}
cluster_model: {<<: *model, filepath: "${_out}/06_models/cluster_model.skops"}
