_features: &features
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: features}}

firm_years: {<<: *features, filepath: "${_out}/04_feature/firm_years.parquet"}
indicators: {<<: *features, filepath: "${_out}/04_feature/indicators.parquet"}
triggers: {<<: *features, filepath: "${_out}/04_feature/triggers.parquet"}
sentiment: {<<: *features, filepath: "${_out}/04_feature/sentiment.parquet"}
tokens: {<<: *features, filepath: "${_out}/04_feature/tokens.parquet"}
