_labelling: &labelling
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: panels}}

sample_rows: {<<: *labelling, filepath: "${_out}/05_model_input/sample_rows.parquet"}
target: {<<: *labelling, filepath: "${_out}/05_model_input/target.json", type: forewarn.datasets.ProvenanceDataset}

# These are empty unless labels.source is kmeans.
clusters: {<<: *labelling, filepath: "${_out}/05_model_input/clusters.parquet"}
outcome_vintages: {<<: *labelling, filepath: "${_out}/05_model_input/outcome_vintages.parquet"}
cluster_model:
  type: forewarn.datasets.ModelDataset
  filepath: "${_out}/06_models/cluster_model.skops"
  versioned: true
