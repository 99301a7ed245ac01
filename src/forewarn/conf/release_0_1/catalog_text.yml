_text_features: &text_features
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: features}}

sentiment: {<<: *text_features, filepath: "${_out}/04_feature/sentiment.parquet"}
tokens: {<<: *text_features, filepath: "${_out}/04_feature/tokens.parquet"}
