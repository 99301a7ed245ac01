_labelling: &labelling
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: panels}}

sample_rows: {<<: *labelling, filepath: "${_out}/05_model_input/sample_rows.parquet"}
target: {<<: *labelling, filepath: "${_out}/05_model_input/target.json", type: forewarn.datasets.ProvenanceDataset}
